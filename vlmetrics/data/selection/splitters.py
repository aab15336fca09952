"""Turns whatever scikit-learn takes as `cv` into pairs of training and test rows."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from vlmetrics.errors import InputError

Indices: TypeAlias = NDArray[np.intp]


def is_splitter(value: Any) -> bool:
    return hasattr(value, "split") and hasattr(value, "get_n_splits")


def row_count(values: Any, name: str) -> int:
    if isinstance(values, str) or not (getattr(values, "shape", ()) or hasattr(values, "__len__")):
        raise InputError(f"{name} must be an array or a data frame, not {values!r:.60}.")
    return int(values.shape[0]) if hasattr(values, "shape") else len(values)


def common_count(**arrays: Any) -> int | None:
    """The number of rows in each of the arrays that are given."""
    counts = {name: row_count(each, name) for name, each in arrays.items() if each is not None}
    if len(set(counts.values())) > 1:
        lengths = ", ".join(f"{name} has {count:,}" for name, count in counts.items())
        raise InputError(f"The numbers of rows differ: {lengths}. Give one value for each row.")
    return next(iter(counts.values()), None)


def index_pairs(
    cv: Any, X: Any, y: Any, groups: Any, stratify: bool
) -> Iterator[tuple[Indices, Indices]]:
    """`stratify` applies where `cv` is a number of folds."""
    count = common_count(X=X, y=y, groups=groups)
    if isinstance(cv, type):
        raise InputError(f"cv is the class {cv.__name__}. Pass an instance: {cv.__name__}().")
    if isinstance(cv, Integral) or is_splitter(cv):
        if count is None:
            raise InputError("A splitter needs rows to split. Add X=..., y=... or both.")
        if isinstance(cv, Integral):
            pairs = _k_fold(int(cv), count, y if stratify else None, groups)
        else:
            pairs = _split(cv, np.zeros((count, 1)) if X is None else X, y, groups)
    elif isinstance(cv, Iterable) and not isinstance(cv, str):
        pairs = iter(cv)
    else:
        raise InputError(
            f"cv must be a splitter, a number of folds or (train, test) pairs, not {cv!r:.60}."
        )
    pair = None
    for pair in pairs:
        if not hasattr(pair, "__len__") or len(pair) != 2:
            raise InputError("Each split must be a pair: the training rows and the test rows.")
        yield _indices(pair[0], count), _indices(pair[1], count)
    if pair is None:
        raise InputError("There are no splits. A generator runs only once, so call split again.")


def _split(splitter: Any, X: Any, y: Any, groups: Any) -> Iterator[Any]:
    name = type(splitter).__name__
    # scikit-learn warns when its splitters that ignore groups are given some.
    ignores_groups = type(splitter).__module__.startswith("sklearn.") and "Group" not in name
    try:
        yield from splitter.split(X, y, None if ignores_groups else groups)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} cannot split these rows: {error} Check y and groups.") from error


def _k_fold(folds: int, count: int, y: Any, groups: Any) -> Iterator[Any]:
    """The same folds as scikit-learn makes from a number: consecutive rows, within each class."""
    if not 2 <= folds <= count:
        raise InputError(f"cv must be from 2 to the number of rows, {count:,}, not {folds}.")
    if groups is not None:
        raise InputError(f"A number of folds ignores groups. Pass cv=GroupKFold({folds}).")
    classes = np.zeros(count) if y is None else np.asarray(y)
    _, first_rows, codes = np.unique(classes, return_index=True, return_inverse=True)
    fold_of, dealt = np.empty(count, np.intp), 0
    for code in np.argsort(first_rows):
        rows = np.flatnonzero(codes == code)
        fold_of[rows] = np.sort((dealt + np.arange(len(rows))) % folds)
        dealt += len(rows)
    return ((fold_of != fold, fold_of == fold) for fold in range(folds))


def _indices(rows: Any, count: int | None) -> Indices:
    indices = np.asarray(rows)
    if indices.dtype == bool:
        indices = np.flatnonzero(indices)
    if indices.ndim != 1 or (indices.size and indices.dtype.kind not in "iu"):
        raise InputError("Each side of a split must be a list of row numbers.")
    if indices.size and (indices.min() < 0 or (count is not None and indices.max() >= count)):
        wrong = indices.min() if indices.min() < 0 else indices.max()
        raise InputError(
            f"A split names row {wrong:,}, which the data does not have. Use positions from 0, "
            "in the same rows as were split."
        )
    return indices.astype(np.intp)
