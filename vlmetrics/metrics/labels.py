"""Metrics of predicted labels."""

from __future__ import annotations

import math
from dataclasses import replace

from vlmetrics.errors import check_choice
from vlmetrics.metrics.fields import (
    CellTotal,
    actual,
    all_rows,
    count,
    fn,
    fp,
    predicted,
    predicted_count,
    support,
    tn,
    tp,
)
from vlmetrics.metrics.metric import Metric, declare, require, require_flag
from vlmetrics.metrics.notation import written
from vlmetrics.metrics.statistics import proportion
from vlmetrics.vega.derived import Named, Running, Total
from vlmetrics.vega.expr import Expr, Field, clamp, greatest, is_finite, log, op, sqrt, where

_UNIT, _SIGNED = (0, 1), (-1, 1)
_NO_POSITIVES, _NO_NEGATIVES = "no positives", "no negatives"
_ONE_CLASS = where((tp + fn).eq(0), _NO_POSITIVES, _NO_NEGATIVES)

_n = Total("n", support)
_correct = Total("correct", tp)
_sensitivity = Named("tpr", tp / (tp + fn))
_specificity = Named("tnr", tn / (tn + fp))
_false_alarms = Named("fpr", fp / (tn + fp))
_agreement_by_chance = Total("chance_products", support * predicted_count)

accuracy = Metric("accuracy", proportion(_correct, _n), title="Accuracy", range=_UNIT)
zero_one_loss = Metric(
    "zero_one_loss",
    proportion(_n - _correct, _n),
    title="Error rate",
    direction="minimize",
    range=_UNIT,
    aliases={"hamming_loss": ""},
)


@declare(
    "precision",
    title="Precision",
    range=_UNIT,
    undefined=where((tp + fp).eq(0), "never predicted", "one class only"),
    aliases={"ppv": "PPV"},
    undefined_counts_as_zero=True,
)
def precision(prevalence: float | None = None) -> Expr:
    if prevalence is None:
        return proportion(tp, tp + fp)
    return _predictive_value(_sensitivity, _specificity, prevalence)


@declare(
    "npv",
    title="NPV",
    range=_UNIT,
    undefined=where((tn + fn).eq(0), "always predicted", "one class only"),
)
def npv(prevalence: float | None = None) -> Expr:
    if prevalence is None:
        return proportion(tn, tn + fn)
    return _predictive_value(_specificity, _sensitivity, 1 - prevalence)


def _predictive_value(own_rate: Expr, other_rate: Expr, share: float) -> Expr:
    require(0 <= share <= 1, "prevalence must be between 0 and 1.")
    return own_rate * share / (own_rate * share + (1 - other_rate) * (1 - share))


recall = Metric(
    "recall",
    proportion(tp, tp + fn),
    title="Recall",
    range=_UNIT,
    undefined=_NO_POSITIVES,
    aliases={"sens": "Sensitivity", "sensitivity": "Sensitivity"},
    undefined_counts_as_zero=True,
)
specificity = Metric(
    "specificity",
    proportion(tn, tn + fp),
    title="Specificity",
    range=_UNIT,
    undefined=_NO_NEGATIVES,
    aliases={"spec": ""},
)
fall_out = Metric(
    "fall_out",
    proportion(fp, tn + fp),
    title="Fall-out",
    direction="minimize",
    range=_UNIT,
    undefined=_NO_NEGATIVES,
)
miss_rate = Metric(
    "miss_rate",
    proportion(fn, tp + fn),
    title="Miss rate",
    direction="minimize",
    range=_UNIT,
    undefined=_NO_POSITIVES,
)
detection_prevalence = Metric(
    "detection_prevalence",
    proportion(tp + fp, tp + fp + fn + tn),
    title="Detection prevalence",
    direction="none",
    range=_UNIT,
)


@declare(
    "f_meas",
    title="F-measure",
    range=_UNIT,
    undefined=_NO_POSITIVES,
    aliases={"fbeta": ""},
    undefined_counts_as_zero=True,
)
def f_meas(beta: float = 1) -> Expr:
    require(0 <= beta < math.inf, "beta must be finite and not negative.")
    return (1 + beta**2) * tp / ((1 + beta**2) * tp + beta**2 * fn + fp)


f1 = replace(f_meas, name="f1", formula=f_meas.expr, title="F1", aliases={})
jaccard = Metric(
    "jaccard",
    tp / (tp + fp + fn),
    title="Jaccard",
    range=_UNIT,
    undefined=_NO_POSITIVES,
    undefined_counts_as_zero=True,
)
bal_accuracy = Metric(
    "bal_accuracy",
    (_sensitivity + _specificity) / 2,
    title="Balanced accuracy",
    range=_UNIT,
    undefined=_ONE_CLASS,
)


@declare("balanced_accuracy", title="Mean recall", range=_UNIT, undefined="one class only")
def balanced_accuracy(adjusted: bool = False) -> Expr:
    require_flag("adjusted", adjusted)
    classes = Total("actual_classes", where(support > 0, 1, 0))
    recalls = Total("recalls", where(support > 0, tp / support, 0))
    mean_recall = written(recalls / classes, op("mean", _sensitivity))
    return (mean_recall - 1 / classes) / (1 - 1 / classes) if adjusted else mean_recall


j_index = Metric(
    "j_index", _sensitivity + _specificity - 1, title="J index", range=_SIGNED, undefined=_ONE_CLASS
)
markedness = Metric(
    "markedness",
    tp / (tp + fp) + tn / (tn + fn) - 1,
    title="Markedness",
    range=_SIGNED,
    undefined="one class predicted",
)
roc_dist = Metric(
    "roc_dist",
    sqrt((1 - _sensitivity) ** 2 + (1 - _specificity) ** 2),
    title="ROC distance",
    direction="minimize",
    range=(0, math.sqrt(2)),
    undefined=_ONE_CLASS,
)

# yardstick keeps both rates this far from 0 and 1, where the logarithms have no value.
_hit = Named("hit_rate", clamp(_sensitivity, 1e-9, 1 - 1e-9))
_alarm = Named("alarm_rate", clamp(_false_alarms, 1e-9, 1 - 1e-9))
sedi = Metric(
    "sedi",
    (log(_alarm) - log(_hit) - log(1 - _alarm) + log(1 - _hit))
    / (log(_alarm) + log(_hit) + log(1 - _alarm) + log(1 - _hit)),
    title="SEDI",
    range=_SIGNED,
    undefined=_ONE_CLASS,
)
positive_likelihood_ratio = Metric(
    "positive_likelihood_ratio",
    _sensitivity / _false_alarms,
    title="LR+",
    range=(0, math.inf),
    undefined=where(is_finite(_sensitivity), "no false positives", _NO_POSITIVES),
)
negative_likelihood_ratio = Metric(
    "negative_likelihood_ratio",
    (1 - _sensitivity) / _specificity,
    title="LR−",
    direction="minimize",
    range=(0, math.inf),
    undefined=where(is_finite(_sensitivity), "no true negatives", _NO_POSITIVES),
)
mcc = Metric(
    "mcc",
    (_correct * _n - _agreement_by_chance)
    / sqrt(
        Total("actual_spread", support * (all_rows - support))
        * Total("predicted_spread", predicted_count * (all_rows - predicted_count))
    ),
    title="MCC",
    range=_SIGNED,
    undefined="one class only",
    aliases={"matthews_corrcoef": ""},
)


@declare(
    "kap", title="Kappa", range=_SIGNED, undefined="one class only", aliases={"cohen_kappa": ""}
)
def kap(weighting: str | None = None, weights: str | None = None) -> Expr:
    """yardstick calls the parameter `weighting`, and scikit-learn calls it `weights`."""
    kind = weighting or weights or "none"
    check_choice("weighting", kind, ("none", "linear", "quadratic"))
    if kind == "none":
        return (_correct * _n - _agreement_by_chance) / (_n * _n - _agreement_by_chance)
    rank = _class_rank(actual)
    steps = abs(rank - _class_rank(predicted))
    if kind == "linear":
        # Each boundary between neighbours is crossed by the pairs that lie on either side of it.
        actual_below = Running("actual_below", support, rank)
        predicted_below = Running("predicted_below", predicted_count, rank)
        crossings = actual_below * (all_rows - predicted_below)
        expected: Expr = Total("expected", crossings + predicted_below * (all_rows - actual_below))
    else:
        steps = steps**2
        expected = _n * Total("rank_squares", rank**2 * (support + predicted_count)) - 2 * Total(
            "actual_ranks", rank * support
        ) * Total("predicted_ranks", rank * predicted_count)
    observed = Total("disagreement", CellTotal("steps", count * steps, within=(actual,)))
    return 1 - observed * _n / expected


def _class_rank(role: Field) -> Running:
    order = Named(f"{role.name}_order", op("class_order", role) + role)
    return Running(f"{role.name}_rank", order, order, op="dense_rank")


def gap(formula: Expr) -> Expr:
    """The largest difference in a per-class formula between the slices of `by`."""
    return op("gap", formula)


def _fairness(name: str, formula: Expr) -> Metric:
    title = name.replace("_", " ").capitalize()
    reason = "needs two slices"
    return Metric(name, formula, title=title, direction="minimize", range=_UNIT, undefined=reason)


demographic_parity = _fairness("demographic_parity", gap(detection_prevalence.expr))
equal_opportunity = _fairness("equal_opportunity", gap(recall.expr))
equalized_odds = _fairness("equalized_odds", greatest(gap(recall.expr), gap(specificity.expr)))
