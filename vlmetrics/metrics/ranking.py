"""Metrics of how well scores rank positives above negatives. Scores need not be probabilities."""

from __future__ import annotations

from dataclasses import replace

from vlmetrics.metrics.distributions import NORMAL_CRITICAL
from vlmetrics.metrics.fields import neg, negatives, pos, positives
from vlmetrics.metrics.fields import running_fp as fp
from vlmetrics.metrics.fields import running_tp as tp
from vlmetrics.metrics.metric import Metric, declare, require
from vlmetrics.metrics.statistics import estimate
from vlmetrics.vega.derived import Named, Total
from vlmetrics.vega.expr import Expr, clamp, greatest, least, sqrt, where

_UNIT = (0, 1)
_ONE_CLASS = where(positives > 0, "no negatives", "no positives")

# A tie counts as half a correctly ordered pair.
_positives_above = tp - pos / 2
_negatives_below = negatives - fp + neg / 2
_area = Total("concordant", neg * _positives_above) / (positives * negatives)
_precision = tp / (tp + fp)


def _delong_margin() -> Expr:
    of_positives = Total("positive_placements", pos * _negatives_below**2) / negatives**2
    of_negatives = Total("negative_placements", neg * _positives_above**2) / positives**2
    variance = (of_positives / positives - _area**2) / (positives - 1)
    variance += (of_negatives / negatives - _area**2) / (negatives - 1)
    margin = NORMAL_CRITICAL * sqrt(greatest(variance, 0))
    return Named("auc_margin", where((positives > 1) & (negatives > 1), margin))


@declare("roc_auc", title="ROC AUC", range=_UNIT, undefined=_ONE_CLASS)
def roc_auc(max_fpr: float = 1) -> Expr:
    """Below 1, `max_fpr` gives scikit-learn's partial area, with McClish's correction."""
    require(0 < max_fpr <= 1, "max_fpr must be above 0 and at most 1.")
    if max_fpr == 1:
        margin = _delong_margin()
        return estimate(_area, (greatest(_area - margin, 0), least(_area + margin, 1)))
    width = Named("width", clamp(max_fpr * negatives - (fp - neg), 0, neg))
    strip = where(neg > 0, width * (tp - pos + pos * width / neg / 2), 0)
    partial = Total("concordant_before_limit", strip) / (positives * negatives)
    chance = max_fpr**2 / 2
    return (1 + (partial - chance) / (max_fpr - chance)) / 2


roc_aunu = replace(roc_auc, name="roc_aunu", title="AUNU", average="macro")
roc_aunp = replace(roc_auc, name="roc_aunp", title="AUNP", average="weighted")
average_precision = Metric(
    "average_precision",
    Total("precisions", pos * _precision) / positives,
    title="Average precision",
    range=_UNIT,
    undefined="no positives",
)

_alerts_before = (tp - pos) + (fp - neg)
_precision_before = where(_alerts_before > 0, (tp - pos) / _alerts_before, 1)
pr_auc = Metric(
    "pr_auc",
    Total("trapezoids", pos * (_precision + _precision_before) / 2) / positives,
    title="PR AUC",
    range=_UNIT,
    undefined="no positives",
)
gain_capture = Metric(
    "gain_capture", 2 * _area - 1, title="Gain capture", range=(-1, 1), undefined=_ONE_CLASS
)
ks_statistic = Metric(
    "ks_statistic",
    Total("separation", abs(tp * negatives - fp * positives), "max") / (positives * negatives),
    title="KS statistic",
    range=_UNIT,
    undefined=_ONE_CLASS,
    aliases={"ks": "", "kolmogorov_smirnov": ""},
)
