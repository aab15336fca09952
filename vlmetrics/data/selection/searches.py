"""The candidates of a parameter search: from the fitted search, `cv_results_` or its file."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

from vlmetrics.data.selection.columns import Columns, check_any_score, check_lengths
from vlmetrics.data.selection.parameters import Parameter, read_parameters
from vlmetrics.data.selection.scorers import Scorer, chosen_scorers
from vlmetrics.errors import InputError

_SPLIT = re.compile(r"split(\d+)_(test|train)_(.+)", re.DOTALL)


@dataclass(frozen=True)
class Search:
    candidates: list[int]
    """Their rows in `cv_results_`."""
    parameters: list[Parameter]
    """Those that vary, or all of them if none does."""
    scorers: list[Scorer]
    scores: dict[str, list[float | None]]
    """The test score of each candidate, under scikit-learn's name for the split's column."""
    notes: list[str]

    def splits(self, scorer: Scorer) -> list[str]:
        return split_columns(list(self.scores), scorer.key)

    @property
    def records(self) -> list[dict[str, Any]]:
        columns = {
            "candidate": self.candidates,
            **{f"param_{each.name}": each.texts for each in self.parameters},
            **self.scores,
        }
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def read_search(data: Any, scoring: Any, metrics: Any) -> Search:
    columns = Columns(results_of(data))
    scorers = search_scorers(data, columns, scoring, metrics)
    if not scorers:
        raise columns.missing(
            "scores of single splits, such as split0_test_score",
            "The chart computes means and ranks from them, so pass all of cv_results_.",
        )
    parameters = read_parameters(columns)
    if not parameters:
        raise columns.missing("parameters, such as param_C", "Pass all of cv_results_.")
    names = [name for scorer in scorers for name in split_columns(columns.names, scorer.key)]
    scores = {name: columns.numbers(name) for name in names}
    check_lengths({**scores, **{each.name: each.texts for each in parameters}})
    rows = _finalists(columns, len(parameters[0].texts))
    scores = {name: [values[row] for row in rows] for name, values in scores.items()}
    check_any_score([score for values in scores.values() for score in values])
    parameters = [each.take(rows) for each in parameters]
    varied = [each for each in parameters if len(each.levels) > 1]
    return Search(rows, varied or parameters, scorers, scores, columns.notes)


def search_in(estimator: Any) -> Any:
    """The estimator itself, or the last step of a pipeline."""
    steps = getattr(estimator, "steps", None)
    return search_in(steps[-1][1]) if isinstance(steps, list) else estimator


def results_of(data: Any) -> Any:
    search = search_in(data)
    if hasattr(search, "cv_results_"):
        return search.cv_results_
    if data is None or hasattr(search, "fit"):
        raise InputError("No search results. Pass a search after its fit, or its cv_results_.")
    return data


def search_scorers(data: Any, columns: Columns, scoring: Any, metrics: Any) -> list[Scorer]:
    """The one by which the search chose its winner comes first."""
    search = search_in(data)
    matches = filter(None, map(_SPLIT.fullmatch, columns.names))
    keys = list(dict.fromkeys(match[3] for match in matches if match[2] == "test"))
    if hasattr(search, "cv_results_"):
        keys.sort(key=lambda key: key != getattr(search, "refit", None))
        if own := getattr(search, "scoring", None):
            scoring, metrics = own, scoring if metrics is None else metrics
            if not (metrics is None or isinstance(metrics, str)):
                metrics = list(metrics)
            if isinstance(own, list | tuple | set):
                scoring = None
    return chosen_scorers(keys, scoring, metrics) if keys else []


def split_columns(names: list[str], key: str, subset: str = "test") -> list[str]:
    matches = (m for m in map(_SPLIT.fullmatch, names) if m and m.group(2, 3) == (subset, key))
    return [match[0] for match in sorted(matches, key=lambda match: int(match[1]))]


def _finalists(columns: Columns, count: int) -> list[int]:
    """The rounds of a halving search train on different resources, so only the last compares."""
    if not {"iter", "n_resources"} <= set(columns.names):
        return list(range(count))
    rounds = [each or 0 for each in columns.numbers("iter")]
    last = max(rounds)
    columns.notes.append("This is a halving search, so only its last round is ranked.")
    return [row for row, each in enumerate(rounds) if each == last]
