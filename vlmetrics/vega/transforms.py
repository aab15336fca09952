"""Builds Vega-Lite transforms from expressions, derived fields and reductions."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, TypeAlias

from vlmetrics.vega.derived import Measure, Named, Step, plan
from vlmetrics.vega.expr import Expr, Operand, array, lift
from vlmetrics.vega.printer import to_vega
from vlmetrics.vega.reduction import Reduction, Unpivot

Json: TypeAlias = dict[str, Any]


def calculate(name: str, expr: Operand) -> Json:
    return {"calculate": to_vega(expr), "as": name}


def keep(condition: Expr) -> Json:
    # Always an expression: a field predicate would reparse the column for sibling views too.
    return {"filter": to_vega(condition)}


def aggregate(measures: Iterable[Measure], groups: Sequence[str]) -> Json:
    return {"aggregate": [_measure(measure) for measure in measures], "groupby": list(groups)}


def row_number(name: str, groups: Sequence[str], *order: str) -> Json:
    """Number each group's rows from 1. A leading `-` on a field of `order` reverses it."""
    sort = [_sort(field.removeprefix("-"), field.startswith("-")) for field in order]
    return {"window": [{"op": "row_number", "as": name}], "sort": sort, "groupby": list(groups)}


def repeat(arrays: Mapping[str, Expr]) -> list[Json]:
    """Repeat each row once per item of the arrays, each item under its array's name."""
    lists = [f"{name}_list" for name in arrays]
    return [
        *(calculate(name, items) for name, items in zip(lists, arrays.values(), strict=True)),
        {"flatten": lists, "as": list(arrays)},
    ]


def derive(
    exprs: Iterable[Expr], groups: Sequence[str] = (), known: Collection[Expr] = ()
) -> list[Json]:
    """Add to each row every derived field that the formulas mention, except those `known`."""
    return [_step(step) for step in plan(exprs, groups, known)]


def unpivot(source: Unpivot, groups: Sequence[str]) -> list[Json]:
    before = derive((value for case in source.cases for value in case), groups)
    if len(source.cases) == 1:
        return [*before, *map(calculate, source.fields, source.cases[0])]
    columns = zip(source.fields, zip(*source.cases, strict=True), strict=True)
    return [*before, *repeat({name: array(map(lift, values)) for name, values in columns})]


def reduce(
    reduction: Reduction, groups: tuple[str, ...], known: Collection[Expr] = ()
) -> list[Json]:
    source = reduction.source
    before: list[Json] = []
    if isinstance(source, Reduction):
        before = reduce(source, groups)
    elif source:
        before = unpivot(source, groups)
    steps, measures = reduction.steps(groups, known)
    return [*before, *map(_step, steps), aggregate(measures, reduction.grouping(groups))]


def _step(step: Step) -> Json:
    if isinstance(step, Named):
        return calculate(step.name, step.term)
    measures = [_measure(measure) for measure in step.measures]
    # An empty groupby is written out: a user's facet around the chart would crash without one.
    groupby = list(step.partition)
    if step.order is None:
        return {"joinaggregate": measures, "groupby": groupby}
    return {"window": measures, "sort": [_sort(step.order, step.descending)], "groupby": groupby}


def _measure(measure: Measure) -> Json:
    if measure.op in ("count", "dense_rank"):
        return {"op": measure.op, "as": measure.name}
    offset = {"param": measure.lag} if measure.op == "lag" else {}
    return {"op": measure.op, "field": measure.field, **offset, "as": measure.name}


def _sort(field: str, descending: bool) -> Json:
    return {"field": field, "order": "descending"} if descending else {"field": field}
