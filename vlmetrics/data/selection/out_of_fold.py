"""The public face of `predictions`, which needs no data frame library until it is called."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import polars as pl


def out_of_fold(
    estimator: Any,
    X: Any,
    y: Any,
    cv: Any = 5,
    *,
    groups: Any = None,
    positive: Any = None,
    keep: Sequence[str] | Mapping[str, Any] | None = None,
) -> pl.DataFrame:
    """Each row's prediction by a model that did not train on it, as a table for any chart.

    `estimator` may be a dict of them by name. `cv` is a splitter, a number of folds or
    (train, test) pairs. `keep` adds columns to slice by: names in `X`, or a dict of arrays.

    The columns are `id` (the row's position), `model`, `fold`, `actual`, `predicted` and the
    scores: one column if there are two classes and the `positive` one is known, else one per class.
    """
    from vlmetrics.data.selection.predictions import predict_folds

    return predict_folds(estimator, X, y, cv, groups, positive, keep)
