"""What each curve plots against what, in terms of the counts at a threshold."""

from __future__ import annotations

from dataclasses import dataclass

from vlmetrics.charts.parts.marks import AXIS_VALUE, axis_labels, linear, rate_axis
from vlmetrics.metrics import ranking
from vlmetrics.metrics.metric import Metric
from vlmetrics.vega.expr import Expr, Field, clamp, formatted, op, where
from vlmetrics.vega.transforms import Json

# Positives and negatives: those at or above the threshold, and all of them.
tp, fp, positives, negatives = (Field(name) for name in ("tp", "fp", "positives", "negatives"))


@dataclass(frozen=True)
class CurveKind:
    title: str
    x: Expr
    y: Expr
    x_scale: Json
    y_scale: Json | None
    """None where the axis must fit the data."""
    y_title: str
    metric: Metric
    short_name: str
    chance: tuple[float, float, float, float] | None
    """The ends of the line that guessing gives; None where that is the share of positives."""
    interpolate: str = "linear"
    tails: bool = False


_recall, _false_alarms = tp / positives, fp / negatives
_alerted = (tp + fp) / (positives + negatives)
_DET_TICKS = (-3.0902, -2.3263, -1.6449, -0.8416, 0, 0.8416, 1.6449, 2.3263, 3.0902)
_DET_END = 3.3


def _probit(rate: Expr) -> Expr:
    return clamp(op("quantileNormal", clamp(rate, 1e-9, 1 - 1e-9)), -_DET_END, _DET_END)


def _probit_axis(title: str) -> Json:
    labels = axis_labels(formatted(op("cumulativeNormal", AXIS_VALUE), ".1~%"))
    axis = {"title": title, "values": list(_DET_TICKS), "labelExpr": labels, "labelOverlap": False}
    return linear(-_DET_END, _DET_END, {**axis, "labelFontSize": 10})


ROC = CurveKind(
    "ROC curve",
    _false_alarms,
    _recall,
    rate_axis("False positive rate"),
    rate_axis("True positive rate"),
    "True positive rate",
    ranking.roc_auc,
    "AUC",
    chance=(0, 0, 1, 1),
)
PRECISION_RECALL = CurveKind(
    "Precision-recall curve",
    _recall,
    where(tp + fp > 0, tp / (tp + fp), 1),
    rate_axis("Recall"),
    rate_axis("Precision"),
    "Precision",
    ranking.average_precision,
    "AP",
    chance=None,
    interpolate="step-before",
)
DET = CurveKind(
    "Detection error trade-off",
    _probit(_false_alarms),
    _probit(1 - _recall),
    _probit_axis("False positive rate"),
    _probit_axis("False negative rate"),
    "False negative rate",
    ranking.roc_auc,
    "AUC",
    chance=(-_DET_END, _DET_END, _DET_END, -_DET_END),
    tails=True,
)
GAIN = CurveKind(
    "Gain curve",
    _alerted,
    _recall,
    rate_axis("Share of rows, highest scores first"),
    rate_axis("Share of positives found"),
    "Share of positives found",
    ranking.gain_capture,
    "gain capture",
    chance=(0, 0, 1, 1),
)
LIFT = CurveKind(
    "Lift curve",
    _alerted,
    _recall / _alerted,
    rate_axis("Share of rows, highest scores first"),
    None,
    "Lift",
    ranking.gain_capture,
    "gain capture",
    chance=(0, 1, 1, 1),
)
