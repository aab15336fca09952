"""The scores that `cross_val_score` and `cross_validate` return, for one model or several."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from vlmetrics.classes import is_number, label_text
from vlmetrics.data.roles import conventional, find_column
from vlmetrics.data.selection.columns import (
    Columns,
    check_any_score,
    check_lengths,
    fold_names,
    is_array,
)
from vlmetrics.data.selection.scorers import UNNAMED, Scorer, chosen_scorers
from vlmetrics.errors import InputError

_MOST_UNLABELLED_FOLDS = 100
_NOT_SCORES = ("fold", "split", "fit_time", "score_time")


@dataclass(frozen=True)
class FoldScores:
    records: list[dict[str, Any]]
    """`scorer`, `fold` and `test_score`; `model` and `train_score` where there are any."""
    scorers: list[Scorer]
    notes: list[str]


def holds_only_scores(data: Any) -> bool:
    """Whether these are results in memory, which could not be a table of predictions."""
    if not isinstance(data, Mapping):
        return is_array(data)
    names = [str(name) for name in data]
    if any(conventional(role, names) for role in ("actual", "predicted")):
        return False
    return bool(data) and not {"fold", "split", "model"} & set(names)


def read_fold_scores(data: Any, options: Mapping[str, Any]) -> FoldScores:
    records: list[dict[str, Any]] = []
    notes: list[str] = []
    for model, result in _by_model(data).items():
        columns = Columns({"test_score": result} if is_array(result) else result)
        named = {} if model is None else {"model": model}
        records += [named | record for record in _records(columns, options)]
        notes += columns.notes
    keys = list(dict.fromkeys(record["scorer"] for record in records))
    scorers = chosen_scorers(keys, options.get("scoring"), options.get("metrics"))
    names = {scorer.key: scorer.name for scorer in scorers}
    records = [r | {"scorer": names[r["scorer"]]} for r in records if r["scorer"] in names]
    check_any_score([record["test_score"] for record in records])
    return FoldScores(records, scorers, notes)


def _by_model(data: Any) -> dict[str | None, Any]:
    if not isinstance(data, Mapping) or any(str(name).startswith("test_") for name in data):
        return {None: data}
    return {label_text(name) or str(name): result for name, result in data.items()}


def _records(columns: Columns, options: Mapping[str, Any]) -> list[dict[str, Any]]:
    if columns.find("split0_test_score", "params"):
        raise InputError("These are the results of a parameter search. Use grid_search.")
    model, fold = (_role(columns, role, options.get(role)) for role in ("model", "fold"))
    tested = {n.removeprefix("test_"): n for n in columns.names if n.startswith("test_")}
    if not tested and (lone := columns.find("score", "value")):
        tested = {UNNAMED: lone}
    if not tested:
        return _one_column_per_model(columns, fold)
    scorer = columns.find("metric", "scorer") if list(tested) == [UNNAMED] else None
    records = []
    for key, column in tested.items():
        scores = columns.numbers(column)
        cells: dict[str, list[Any]] = {"model": columns.texts(model)} if model else {}
        cells["scorer"] = columns.texts(scorer) if scorer else [key] * len(scores)
        cells["fold"] = fold_names(columns, list(zip(*cells.values(), strict=False)), fold)
        if len(set(zip(*cells.values(), strict=False))) < len(cells["fold"]):
            raise _neither_shape(columns)
        cells["test_score"] = scores
        if f"train_{key}" in columns.names:
            cells["train_score"] = columns.numbers(f"train_{key}")
        check_lengths(cells)
        records += [dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True)]
    return records


def _role(columns: Columns, role: str, given: Any) -> str | None:
    if isinstance(given, str):
        return find_column(given, columns.names, role)
    return None if given is False else columns.find(role)


def _one_column_per_model(columns: Columns, fold: str | None) -> list[dict[str, Any]]:
    models = [name for name in columns.names if name.lower() not in _NOT_SCORES and name != fold]
    if any(is_number(name) and "." in name for name in models):
        raise InputError("The first line holds a score. Add a line above it that says test_score.")
    try:
        scores = {model: columns.numbers(model) for model in models}
    except InputError:
        raise _neither_shape(columns) from None
    folds = fold_names(columns, [None] * max(map(len, scores.values()), default=0), fold)
    # Many unlabelled rows are more likely predictions under names that we do not know.
    if not models or len(set(folds)) < len(folds) or len(folds) > _MOST_UNLABELLED_FOLDS:
        raise _neither_shape(columns)
    check_lengths(scores)
    columns.notes.append("Taking each column as one model's scores, with a row for each fold.")
    return [
        ({"model": model} if models != ["0"] else {})
        | {"scorer": UNNAMED, "fold": name, "test_score": score}
        for model in models
        for name, score in zip(folds, scores[model], strict=True)
    ]


def _neither_shape(columns: Columns) -> InputError:
    return columns.missing(
        "actual column, and no table of one score per model and fold",
        "For predictions, name the columns with actual, predicted and fold. For scores, call the "
        "column test_score and name the models with model.",
    )
