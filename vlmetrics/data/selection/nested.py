"""The outer folds of a nested cross-validation, with what the search inside each one chose."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from vlmetrics.data.roles import find_column
from vlmetrics.data.selection.columns import (
    Columns,
    as_scores,
    check_any_score,
    check_lengths,
    fold_names,
    is_array,
)
from vlmetrics.data.selection.parameters import (
    UNSET,
    Parameter,
    from_dicts,
    read_parameters,
    short_names,
)
from vlmetrics.data.selection.scorers import UNNAMED, Scorer, chosen_scorers
from vlmetrics.data.selection.searches import search_in
from vlmetrics.errors import InputError, listing

_REMEDY = (
    "Pass the result of cross_validate(search, X, y, return_estimator=True), or a table with "
    "inner_score, outer_score and params."
)
_USUAL_NAMES = {
    "inner": ("inner_score", "inner", "best_score", "best_score_"),
    "outer": ("outer_score", "outer", "test_score"),
    "model": ("model",),
}


@dataclass(frozen=True)
class Nested:
    records: list[dict[str, Any]]
    """`fold`, `inner_score`, `outer_score` and `params`; `model` where there is one."""
    scorer: Scorer
    notes: list[str]


def read_nested(data: Any, given: Mapping[str, Any]) -> Nested:
    if data is None or is_array(data) or hasattr(data, "fit"):
        raise InputError(f"No outer folds with their searches. {_REMEDY}")
    per_model = isinstance(data, Mapping) and all(isinstance(v, Mapping) for v in data.values())
    records: list[dict[str, Any]] = []
    scorers, notes = [], []
    for model, result in (data if per_model and data else {None: data}).items():
        columns = Columns(result)
        scorer, cells = _from_searches(columns, given) or _from_table(columns, given)
        check_lengths(cells)
        named = {} if model is None else {"model": str(model)}
        rows = zip(*cells.values(), strict=True)
        records += [named | dict(zip(cells, row, strict=True)) for row in rows]
        scorers.append(scorer)
        notes += columns.notes
    if len(names := list(dict.fromkeys(scorer.name for scorer in scorers))) > 1:
        raise InputError(f"The searches are scored by {listing(names)}. Make a chart for each.")
    if len({(each.get("model"), each["fold"]) for each in records}) < len(records):
        raise InputError("A fold has several rows. Name the column of models with model.")
    check_any_score([record["outer_score"] for record in records])
    return Nested(records, scorers[0], notes)


def _from_searches(
    columns: Columns, given: Mapping[str, Any]
) -> tuple[Scorer, dict[str, list[Any]]] | None:
    estimators = columns.cells("estimator") if "estimator" in columns.names else []
    searches = [search_in(each) for each in estimators]
    fitted = next((each for each in searches if hasattr(each, "best_score_")), None)
    if fitted is None:
        return None
    scorer, column = _outer_scorer(columns, fitted, given.get("scoring"))
    inner = as_scores([getattr(each, "best_score_", None) for each in searches], "best_score_")
    outer = columns.numbers(column)
    # scikit-learn does not record the outer scoring, but no negated loss is above 0.
    if scorer.negated and any(score and score > 0 for score in (*inner, *outer)):
        raise InputError(
            f"The inner and the outer scores cannot both be {scorer.name}. Give the search and "
            "cross_validate the same scoring."
        )
    chosen = from_dicts([getattr(each, "best_params_", {}) for each in searches])
    return scorer, {
        "fold": fold_names(columns, [None] * len(searches)),
        "inner_score": inner,
        "outer_score": outer,
        "params": _described(chosen, len(searches)),
    }


def _outer_scorer(columns: Columns, search: Any, scoring: Any) -> tuple[Scorer, str]:
    """Inner and outer scores compare only if one scorer gave both."""
    own, refit = getattr(search, "scoring", None), getattr(search, "refit", None)
    if isinstance(refit, str):
        own = own.get(refit) if isinstance(own, Mapping) else refit
    keys = [name.removeprefix("test_") for name in columns.names if name.startswith("test_")]
    if not keys:
        raise columns.missing("outer scores", _REMEDY)
    if keys == [UNNAMED]:
        return chosen_scorers(keys, own or scoring)[0], "test_score"
    key = scoring or next((name for name in (refit, own) if name in keys), None)
    if key is None:
        raise InputError(
            f"Which of {listing(keys)} did the inner search use? Name it with scoring."
        )
    [scorer, *_] = chosen_scorers(keys, {refit: own}, key)
    return scorer, f"test_{scorer.key}"


def _from_table(columns: Columns, given: Mapping[str, Any]) -> tuple[Scorer, dict[str, list[Any]]]:
    inner, outer, model = (
        find_column(given[role], columns.names, role) if given.get(role) else columns.find(*usual)
        for role, usual in _USUAL_NAMES.items()
    )
    if not (inner and outer):
        raise columns.missing("outer scores" if inner else "inner scores", _REMEDY)
    scores = columns.numbers(outer)
    models = columns.texts(model) if model else None
    return chosen_scorers([UNNAMED], given.get("scoring"))[0], {
        **({"model": models} if models else {}),
        "fold": fold_names(columns, models or [None] * len(scores)),
        "inner_score": columns.numbers(inner),
        "outer_score": scores,
        "params": _described(read_parameters(columns), len(scores)),
    }


def _described(parameters: list[Parameter], count: int) -> list[str]:
    names = short_names([each.name for each in parameters])
    if names == ["params"]:
        return list(parameters[0].texts)
    check_lengths({"outer_score": range(count), **{each.name: each.texts for each in parameters}})
    pairs = list(zip(names, parameters, strict=True))
    return [
        ", ".join(f"{name}={each.texts[row]}" for name, each in pairs if each.texts[row] != UNSET)
        for row in range(count)
    ]
