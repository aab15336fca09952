"""The metrics that a chart shows when the user names none."""

from __future__ import annotations

from vlmetrics.charts.options import Metrics
from vlmetrics.data.source import Source
from vlmetrics.errors import InputError
from vlmetrics.metrics.catalog import metric_set
from vlmetrics.metrics.metric import Family, Metric

REGRESSION = ("rmse", "mae", "r2")
LABELS = ("accuracy", "precision", "recall", "f1", "mcc")
SCORES = ("roc_auc", "average_precision")


def chosen_metrics(metrics: Metrics, source: Source) -> list[Metric]:
    """The user's metrics, or those that suit the task and the columns."""
    if metrics is not None:
        chosen, task = metric_set(metrics), source.options.get("task")
        if task and (task == "regression") != (chosen[0].family is Family.REGRESSION):
            raise InputError(f"{chosen[0].name!r} is not a {task} metric. Leave task out.")
        return chosen
    if source.task() == "regression":
        return metric_set(REGRESSION)
    return metric_set((*LABELS, *(SCORES if source.has_usable_scores() else ())))
