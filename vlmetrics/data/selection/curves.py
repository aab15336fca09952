"""Training and test scores along the training size or along a parameter."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from vlmetrics.classes import is_number
from vlmetrics.data.roles import find_column
from vlmetrics.data.selection.columns import (
    Columns,
    as_list,
    check_any_score,
    check_lengths,
    fold_names,
    is_array,
)
from vlmetrics.data.selection.parameters import Parameter, read_parameters
from vlmetrics.data.selection.scorers import UNNAMED, Scorer, chosen_scorers
from vlmetrics.data.selection.searches import results_of, search_scorers, split_columns
from vlmetrics.errors import InputError, listing

TRAIN_SIZES, PARAM_RANGE = "train_sizes", "param_range"
_USUAL_NAMES = {
    TRAIN_SIZES: ("train_size", "train_sizes", "train_sizes_abs", "n_samples", "size"),
    PARAM_RANGE: ("param_range", "param_value", "param", "parameter"),
    "train_scores": ("train_score", "train_scores", "train"),
    "test_scores": ("test_score", "test_scores", "validation_score", "valid_score", "test"),
}


@dataclass(frozen=True)
class Curves:
    records: list[dict[str, Any]]
    """`setting`, `fold` and `test_score`; `model` and `train_score` where there are any."""
    parameter: Parameter
    scorer: Scorer
    notes: list[str]


def read_curves(data: Any, along: str, given: Mapping[str, Any]) -> Curves:
    """`along` is the keyword that holds the settings, and `given` has the chart's keywords."""
    given = {name: value for name, value in given.items() if value is not None}
    results = {str(name): each for name, each in data.items()} if _per_model(data) else {None: data}
    records: list[dict[str, Any]] = []
    notes: list[str] = []
    for model, result in results.items():
        own = _attributes(result, along) | given
        if result is None or is_array(result) or hasattr(result, "test_scores"):
            found, name = _from_arrays(own, along), own.get("param_name", "Parameter")
            scorer = chosen_scorers([UNNAMED], own.get("scoring"))[0]
        else:
            columns = Columns(results_of(result))
            found, name, scorer = _from_table(result, columns, own, along)
            notes += columns.notes
        records += [({"model": model} if model else {}) | record for record in found]
    check_any_score([record["test_score"] for record in records])
    parameter = Parameter.of(str(name), (record["setting"] for record in records))
    if along == TRAIN_SIZES and not all(map(is_number, parameter.levels)):
        raise InputError(f"train_sizes must be numbers, not {listing(parameter.levels, 4)}.")
    records = [r | {"setting": text} for r, text in zip(records, parameter.texts, strict=True)]
    return Curves(records, parameter, scorer, notes)


def _per_model(data: Any) -> bool:
    def is_result(value: Any) -> bool:
        parts = isinstance(value, tuple | list) and len(value) > 1 and is_array(value[1])
        return (parts and is_array(next(iter(value[1]), None))) or hasattr(value, "test_scores")

    return isinstance(data, Mapping) and bool(data) and all(map(is_result, data.values()))


def _attributes(result: Any, along: str) -> dict[str, Any]:
    """The parts of a tuple as scikit-learn returns it, or of one of its displays."""
    if not is_array(result):
        names = (along, "train_scores", "test_scores", "param_name")
        if not hasattr(result, "test_scores"):
            return {}
        found = {name: getattr(result, name) for name in names if hasattr(result, name)}
        spelled = (getattr(result, "score_name", None) or UNNAMED).lower().replace(" ", "_")
        return {**found, "scoring": spelled.replace("negative_", "neg_", 1)}
    if len(result) == 2:
        return {"train_scores": result[0], "test_scores": result[1]}
    if len(result) not in (3, 5):
        raise InputError("Pass the whole tuple that scikit-learn returned, as one argument.")
    return {along: result[0], "train_scores": result[1], "test_scores": result[2]}


def _from_arrays(given: Mapping[str, Any], along: str) -> list[dict[str, Any]]:
    if "test_scores" not in given:
        raise InputError("No data. Pass the tuple that scikit-learn returned, or its file.")
    if along not in given:
        raise InputError(f"The scores do not say where they were taken. Add {along}=[...].")
    parts = {name: as_list(given[name], name) for name in _USUAL_NAMES if name in given}
    check_lengths(parts)
    records = []
    for row, setting in enumerate(parts.pop(along)):
        if not all(is_array(scores[row]) for scores in parts.values()):
            raise InputError(
                "The chart computes the means itself. Pass the scores as scikit-learn returned "
                "them, with a column for each fold."
            )
        columns = Columns({name.removesuffix("s"): scores[row] for name, scores in parts.items()})
        scores = {name: columns.numbers(name) for name in columns.names}
        check_lengths(scores)
        for fold, each in enumerate(zip(*scores.values(), strict=True)):
            named = dict(zip(scores, each, strict=True))
            records.append({"setting": setting, "fold": str(fold), **named})
    return records


def _from_table(
    data: Any, columns: Columns, given: Mapping[str, Any], along: str
) -> tuple[list[dict[str, Any]], str, Scorer]:
    """A row per setting and fold; or per setting, with columns as in `cv_results_`."""
    parameter = _settings(columns, given, along)
    model = _column(columns, given, "model")
    shared: dict[str, Any] = {"model": columns.texts(model)} if model else {}
    shared["setting"] = parameter.texts
    if scorers := search_scorers(data, columns, given.get("scoring"), None):
        scorer, parts = scorers[0], []
        for fold, test in enumerate(split_columns(columns.names, scorer.key)):
            train = test.replace("_test_", "_train_", 1)
            parts.append(([str(fold)] * len(parameter.texts), train, test))
    else:
        scorer = chosen_scorers([UNNAMED], given.get("scoring"))[0]
        tested = _column(columns, given, "test_scores")
        if not tested:
            raise columns.missing("test scores", "Name their column with test_scores.")
        folds = fold_names(columns, list(zip(*shared.values(), strict=False)))
        parts = [(folds, _column(columns, given, "train_scores") or "", tested)]
    records = []
    for folds, train, test in parts:
        cells = {**shared, "fold": folds}
        if train in columns.names:
            cells["train_score"] = columns.numbers(train)
        cells["test_score"] = columns.numbers(test)
        check_lengths(cells)
        records += [dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True)]
    if len({(each.get("model"), each["setting"], each["fold"]) for each in records}) < len(records):
        raise InputError(
            f"Some values of {parameter.name} have two scores for one fold. Name the column that "
            "tells them apart with model, or for a search of several parameters use grid_search."
        )
    return records, parameter.name, scorer


def _settings(columns: Columns, given: Mapping[str, Any], along: str) -> Parameter:
    name = given.get("param_name")
    column = _column(columns, given, along) or (name if name in columns.names else None)
    if column:
        return Parameter.of(name or column, columns.cells(column))
    if along == PARAM_RANGE:
        parameters = read_parameters(columns)
        fitting = [p for p in parameters if (p.name == name if name else len(p.levels) > 1)]
        if len(fitting) == 1:
            return fitting[0]
        if fitting:
            names = listing([each.name for each in fitting])
            raise InputError(f"These results vary {names}. Use grid_search for several at once.")
        raise columns.missing("values of the parameter", "Name their column with param_name.")
    raise columns.missing("training sizes", "Name their column with train_sizes.")


def _column(columns: Columns, given: Mapping[str, Any], keyword: str) -> str | None:
    if keyword not in given:
        return columns.find(*_USUAL_NAMES.get(keyword, (keyword,)))
    if not isinstance(given[keyword], str):
        raise InputError(f"With a table as data, give {keyword} as the name of a column.")
    return find_column(given[keyword], columns.names, keyword)
