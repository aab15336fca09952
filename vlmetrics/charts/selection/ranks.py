"""The mean, spread and rank of each candidate in a search, from the scores of its splits."""

from __future__ import annotations

from collections.abc import Sequence

from vlmetrics.charts.parts import text
from vlmetrics.charts.selection import folds
from vlmetrics.data.selection.parameters import UNSET, Parameter, short_names
from vlmetrics.data.selection.scorers import Scorer
from vlmetrics.data.selection.searches import Search
from vlmetrics.vega.derived import Named, Total
from vlmetrics.vega.expr import Expr, Field, Operand, array, chain, is_finite, op, where
from vlmetrics.vega.transforms import Json, calculate, derive, keep, repeat

mean, spread, failed, rank = map(Field, ("mean", "spread", "failed", "rank"))
is_best = rank.eq(1) & is_finite(mean)
_LANES, _BLOCK = 8, 128


def setting_of(parameter: Parameter) -> Field:
    return Field(f"param_{parameter.name}")


def each_split(search: Search, scorer: Scorer) -> list[Json]:
    """Repeats each candidate with the `split_score` of each `split`."""
    scores = [Field(name) for name in search.splits(scorer)]
    splits = repeat({"split": op("sequence", 0, len(scores)), "given_score": array(scores)})
    return [*splits, calculate("split_score", folds.score_in("given_score"))]


def ranked(search: Search, scorer: Scorer) -> list[Json]:
    """Transforms that give each candidate `mean`, `spread`, `failed`, `rank` and `params`."""
    scores = [Field(name) for name in search.splits(scorer)]
    score = Field("split_score")
    failures = Total("failed", where(is_finite(score), 0, 1))
    average = Named("mean", where(failures.eq(0), Field("total") / len(scores)))
    order = [{"field": "merit", "order": "descending"}]
    return [
        calculate("total", _numpy_sum(scores)),
        *each_split(search, scorer),
        *derive(
            [folds.deviation(score, average, len(scores)), *folds.extremes(score)], ("candidate",)
        ),
        keep(Field("split").eq(0)),
        # Failed candidates share the last rank, as they do in scikit-learn.
        calculate("merit", where(is_finite(mean), mean, -1e308)),
        {"window": [{"op": "rank", "as": "rank"}], "sort": order, "groupby": []},
        calculate("params", described(search, [each.name for each in search.parameters])),
    ]


def described(search: Search, names: Sequence[str] = ()) -> Expr:
    """A candidate's parameters, as in `C=1, gamma=0.1`."""
    names = names or short_names([each.name for each in search.parameters])
    parts = []
    for name, parameter in zip(names, search.parameters, strict=True):
        setting = setting_of(parameter)
        part = f", {name}=" + setting
        parts.append(where(setting.eq(UNSET), "", part) if UNSET in parameter.levels else part)
    return op("slice", chain("+", parts), 2)


def details(scorer: Scorer) -> dict[str, Operand]:
    return {
        "Parameters": Field("params"),
        "Mean ± SD": folds.figure(folds.shown(mean, scorer), spread, failed),
        "Rank": text.count(rank),
    }


def _numpy_sum(terms: Sequence[Expr]) -> Expr:
    """Adds in NumPy's order. scikit-learn's ranks turn on the last bit of each mean."""
    count = len(terms)
    if count < _LANES:
        return chain("+", terms)
    if count > _BLOCK:
        half = count // 2 // _LANES * _LANES
        return _numpy_sum(terms[:half]) + _numpy_sum(terms[half:])
    whole = count // _LANES * _LANES
    sums = [chain("+", terms[lane:whole:_LANES]) for lane in range(_LANES)]
    while len(sums) > 1:
        sums = [a + b for a, b in zip(sums[::2], sums[1::2], strict=True)]
    return chain("+", [*sums, *terms[whole:]])
