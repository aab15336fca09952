"""Rows that fit in memory.

NumPy works on the frame's own buffers. Unlike the frame libraries it adds floats in a fixed order,
so the same input gives the same bytes.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import narwhals as nw
import numpy as np
import polars as pl

from vlmetrics.data.runners.sorting import Array, combined_key, in_order
from vlmetrics.vega.derived import Measure, Pass

_REDUCERS: dict[str, np.ufunc] = {"sum": np.add, "min": np.fmin, "max": np.fmax}


@dataclass(frozen=True)
class InMemory:
    table: pl.DataFrame

    def derive(self, name: str, value: nw.Expr) -> InMemory:
        return self.reshape(lambda frame: frame.with_columns(value.alias(name)))

    def reshape(self, change: Callable[[Any], Any]) -> InMemory:
        return InMemory(change(nw.from_native(self.table)).to_native())

    def aggregate(self, keys: Sequence[str], measures: Sequence[Measure]) -> InMemory:
        needed = list(dict.fromkeys([*keys, *(measure.field for measure in measures)]))
        table, starts = in_order(self.table.select(needed), keys)
        if len(starts) == len(table):
            return InMemory(table.select(*keys, **{m.name: m.field for m in measures}))
        totals = [_series(measure.name, _reduced(table, measure, starts)) for measure in measures]
        return InMemory(pl.DataFrame([*(table[key].gather(starts) for key in keys), *totals]))

    def run_pass(self, step: Pass) -> InMemory:
        keys = [*step.partition, *([step.order] if step.order else [])]
        table, starts = in_order(self.table, keys)
        if step.order is None:
            columns = [
                _spread(m.name, _reduced(table, m, starts), starts, len(table))
                for m in step.measures
            ]
        else:
            edges = [*in_order(table, step.partition)[1], len(table)]
            columns = [_running(table, m, edges, starts, step.descending) for m in step.measures]
        return InMemory(table.with_columns(columns))

    def thin(self, groups: Sequence[str], along: str, x: str, y: str) -> InMemory:
        table = in_order(self.table, [*groups, along])[0]
        group = combined_key(table, groups)
        xs, ys, kept = table[x].to_numpy(), table[y].to_numpy(), np.arange(len(table))
        # Each round halves the points of a usual curve. Any left over only make the summary longer.
        for _ in range(64):
            dx, dy = np.diff(xs), np.diff(ys)
            inside = (dx[:-1] * dy[1:] <= dy[:-1] * dx[1:]) & (group[:-2] == group[2:])
            if not inside.any():
                break
            stay = np.flatnonzero(np.concatenate(([True], ~inside, [True])))
            xs, ys, group, kept = xs[stay], ys[stay], group[stay], kept[stay]
        return InMemory(table[kept])

    def collect(self) -> pl.DataFrame:
        return self.table


def _reduced(table: pl.DataFrame, measure: Measure, starts: Array) -> Array:
    values = table[measure.field].to_numpy().astype(float, copy=False)
    result: Array = _REDUCERS[measure.op].reduceat(values, starts)
    return result


def _series(name: str, values: Array) -> pl.Series:
    return pl.Series(name, values, nan_to_null=True)


def _spread(name: str, values: Array, starts: Array, length: int) -> pl.Series | pl.Expr:
    if len(values) == 1:
        return pl.lit(None if np.isnan(values[0]) else values[0], pl.Float64).alias(name)
    return _series(name, np.repeat(values, np.diff(starts, append=length)))


def _running(
    table: pl.DataFrame, measure: Measure, edges: Sequence[int], ties: Array, descending: bool
) -> pl.Series:
    values = table[measure.field].to_numpy()
    result = np.empty(len(values))
    direction = -1 if descending else 1
    for start, end in pairwise(edges):
        source, target = values[start:end][::direction], result[start:end][::direction]
        if measure.op == "lag":
            target[: measure.lag] = np.nan
            target[measure.lag :] = source[: -measure.lag]
        else:
            np.cumsum(source, out=target)
    if measure.op == "sum" and len(ties) < len(values):
        sizes = np.diff(ties, append=len(values))
        result = np.repeat(result[ties if descending else ties + sizes - 1], sizes)
    return _series(measure.name, result)
