"""Fits a copy of each estimator on every split, and tabulates what it says of the test rows."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from copy import deepcopy
from typing import Any

import numpy as np
import polars as pl

from vlmetrics.classes import Classes, conventional_positive, label_text
from vlmetrics.data.selection.splitters import Indices, common_count, index_pairs
from vlmetrics.data.tables import collect, open_table
from vlmetrics.errors import InputError, listing, unknown


def predict_folds(
    estimator: Any, X: Any, y: Any, cv: Any, groups: Any, positive: Any, keep: Any
) -> pl.DataFrame:
    models = dict(estimator) if isinstance(estimator, Mapping) else {None: estimator}
    classifies = _are_classifiers(list(models.values()))
    common_count(X=X, y=y)
    actual = np.asarray(y)
    if actual.ndim != 1 and actual.shape[1:] != (1,):
        raise InputError("y must have one value for each row. Make one table for each target.")
    actual = actual.ravel()
    if any(label_text(value) is None for value in set(actual.tolist())):
        raise InputError("y has missing values. Drop those rows before cross-validating.")
    classes = np.unique(actual).tolist() if classifies else []
    method = _score_method(list(models.values())) if classifies else None
    scored = _score_columns(classes, positive, method) if method else {}
    extra = _kept(X, keep, ["id", "model", "fold", "actual", "predicted", *scored])
    # Split once: a shuffling splitter would give each model different folds.
    pairs = list(index_pairs(cv, X, actual, groups, stratify=classifies))
    parts = []
    for name, model in models.items():
        for fold, (train, test) in enumerate(pairs):
            fitted, rows = _unfitted(model), _take(X, test)
            fitted.fit(_take(X, train), actual[train])
            part = {
                "id": test,
                **({} if name is None else {"model": np.full(len(test), str(name))}),
                "fold": np.full(len(test), fold),
                "actual": actual[test],
                "predicted": np.asarray(fitted.predict(rows)).ravel(),
            }
            if method:
                scores = _scores(fitted, method, rows, classes)
                part |= {column: scores[:, place] for column, place in scored.items()}
            parts.append(part)
    table = _frame({name: np.concatenate([part[name] for part in parts]) for name in parts[0]})
    return table.hstack(extra[table["id"]]) if extra.width else table


def _are_classifiers(models: Sequence[Any]) -> bool:
    if not models or any(
        isinstance(each, type) or not (hasattr(each, "fit") and hasattr(each, "predict"))
        for each in models
    ):
        raise InputError(
            "estimator must be an object with fit and predict, such as SVC(), or a dict of them."
        )
    kinds = {_is_classifier(each) for each in models}
    if len(kinds) > 1:
        raise InputError("Classifiers and regressors cannot share a table. Make one for each.")
    return kinds.pop()


def _is_classifier(model: Any) -> bool:
    if hasattr(model, "__sklearn_tags__") and (kind := model.__sklearn_tags__().estimator_type):
        return bool(kind == "classifier")
    return getattr(model, "_estimator_type", "") == "classifier" or hasattr(model, "predict_proba")


def _score_method(models: Sequence[Any]) -> str | None:
    """The prefix of the score columns: probabilities if all give them, else any ranking."""
    ranked = [each for each in models if not hasattr(each, "predict_proba")]
    if not ranked:
        return "proba"
    return "decision_function" if all(hasattr(m, "decision_function") for m in ranked) else None


def _score_columns(classes: Sequence[Any], positive: Any, method: str) -> dict[str, int]:
    """Each column's name, and the place of its class."""
    texts = [label_text(each) or "" for each in classes]
    chosen = conventional_positive(texts)
    if positive is not None:
        chosen = Classes(tuple(texts)).find(positive, "positive class")
    if len(texts) != 2 or chosen is None:
        return {f"{method}_{text}": place for place, text in enumerate(texts)}
    return {f"proba_{chosen}" if method == "proba" else "score": texts.index(chosen)}


def _scores(fitted: Any, method: str, rows: Any, classes: list[Any]) -> Any:
    """One column for each of `classes`, even those that this fold did not train on."""
    if hasattr(fitted, "predict_proba"):
        own, lowest = np.asarray(fitted.predict_proba(rows), float), 0.0
    else:
        own = np.asarray(fitted.decision_function(rows), float)
        own = np.column_stack([-own, own]) if own.ndim == 1 else own
        lowest = own.min() - 1
    seen = np.asarray(getattr(fitted, "classes_", classes)).tolist()
    if own.shape[1] != len(seen):
        raise InputError(
            f"The estimator gave {own.shape[1]} {method} columns for {len(seen)} classes. It must "
            "give one for each class, as with decision_function_shape='ovr'."
        )
    scores = np.full((len(own), len(classes)), lowest)
    scores[:, [classes.index(each) for each in seen]] = own
    return scores


def _kept(X: Any, keep: Any, taken: Sequence[str]) -> pl.DataFrame:
    if keep is None:
        return pl.DataFrame()
    if not isinstance(keep, Mapping):
        names = [keep] if isinstance(keep, str) else list(keep)
        if not hasattr(X, "columns"):
            raise InputError("X has no column names. Give keep as a dict of names and arrays.")
        for name in names:
            if name not in list(X.columns):
                raise unknown("column for keep", name, map(str, X.columns))
        keep = {name: X[name] for name in names}
    if clashing := [name for name in keep if name in taken]:
        raise InputError(f"The table has its own {listing(clashing)}. Rename that in keep.")
    common_count(X=X, **{f"keep[{name!r}]": values for name, values in keep.items()})
    return _frame(keep)


def _frame(columns: Mapping[str, Any]) -> pl.DataFrame:
    table = open_table(columns, {})
    return collect(table.load(table.columns, []))


def _unfitted(model: Any) -> Any:
    return model.__sklearn_clone__() if hasattr(model, "__sklearn_clone__") else deepcopy(model)


def _take(X: Any, rows: Indices) -> Any:
    if hasattr(X, "iloc"):
        return X.iloc[rows]
    if isinstance(X, list | tuple):
        return [X[row] for row in rows]
    if hasattr(X, "tocsr"):
        return X.tocsr()[rows]
    return X.take(rows) if hasattr(X, "num_rows") else X[rows]
