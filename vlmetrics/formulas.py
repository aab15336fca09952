"""The pieces from which the built-in metrics, and your own, are declared.

A formula reads either the confusion counts of one class (`tp`, `fp`, `fn`, `tn`), or a statistic
(`mean`, `total`, `median`, ...) of a per-row term: of `actual`, `predicted` and `error` in
regression, or of `probability_of_actual` and `over_classes(...)` in classification.
"""

from vlmetrics.metrics.fields import (
    actual,
    class_score,
    error,
    fn,
    fp,
    is_actual,
    n,
    over_classes,
    predicted,
    probability,
    probability_of_actual,
    tn,
    tp,
)
from vlmetrics.metrics.labels import gap
from vlmetrics.metrics.statistics import (
    largest,
    mean,
    median,
    proportion,
    quantile,
    smallest,
    total,
)
from vlmetrics.vega.expr import Expr, clamp, exp, greatest, least, log, sqrt, where

__all__ = [
    "Expr", "actual", "clamp", "class_score", "error", "exp", "fn", "fp", "gap", "greatest",
    "is_actual", "largest", "least", "log", "mean", "median", "n", "over_classes", "predicted",
    "probability", "probability_of_actual", "proportion", "quantile", "smallest", "sqrt", "tn",
    "total", "tp", "where",
]  # fmt: skip
