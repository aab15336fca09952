"""Rows that fit in memory, as NumPy arrays on the frame's own buffers.

Unlike the frame libraries, NumPy adds floats in a fixed order: the same input gives the same bytes.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import polars as pl

from vlmetrics.data.runners.array_printer import evaluate
from vlmetrics.data.runners.cores import SHARE, blocks, side_by_side
from vlmetrics.data.runners.groups import Cells, Runs
from vlmetrics.data.runners.sorting import Array, as_codes, is_sorted, order_by, taken
from vlmetrics.vega.derived import Measure, Pass
from vlmetrics.vega.expr import Expr

_TRIAL = 1 << 13


@dataclass(frozen=True)
class InMemory:
    columns: Mapping[str, Array]
    """One without dimensions has the same value on every row."""
    length: int

    @classmethod
    def of(cls, table: pl.DataFrame) -> InMemory:
        numbers = (each if each.dtype.is_numeric() else each.rank("dense") for each in table)
        return cls(
            {each.name: np.ascontiguousarray(each.to_numpy()) for each in numbers}, len(table)
        )

    @classmethod
    def stacked(cls, parts: Sequence[InMemory]) -> InMemory:
        if len(parts) == 1:
            return parts[0]
        names = parts[0].columns
        columns = {name: np.concatenate([part.whole(name) for part in parts]) for name in names}
        return cls(columns, sum(part.length for part in parts))

    def derive(self, name: str, value: Expr) -> InMemory:
        return self._with({name: evaluate(value, self.columns, self.length)})

    def unpivot(self, cases: Sequence[Mapping[str, Expr]]) -> InMemory:
        tables = (
            {name: evaluate(value, self.columns, self.length) for name, value in case.items()}
            for case in cases
        )
        return self.stacked([InMemory(columns, self.length) for columns in tables])

    def aggregate(self, keys: Sequence[str], measures: Sequence[Measure]) -> InMemory:
        rows, groups = self.select([*keys, *(each.field for each in measures)])._grouped(keys)
        totals = {m.name: groups.total(m.op, rows.columns[m.field]) for m in measures}
        return InMemory({**dict(zip(keys, groups.keys, strict=True)), **totals}, groups.count)

    def combine(self, keys: Sequence[str], measures: Sequence[Measure]) -> InMemory:
        """One row per group, from rows that each hold these measures of a part of it."""
        return self.aggregate(keys, [replace(each, field=each.name) for each in measures])

    def aggregate_after(
        self,
        prepare: Callable[[InMemory], InMemory],
        keys: Sequence[str],
        measures: Sequence[Measure],
    ) -> InMemory:
        """In shares, if these shrink to few groups. `prepare` treats each row by itself."""

        def aggregated(rows: slice) -> InMemory:
            own = {name: each[rows] if each.ndim else each for name, each in self.columns.items()}
            return prepare(InMemory(own, len(range(self.length)[rows]))).aggregate(keys, measures)

        if self.length <= SHARE or aggregated(slice(_TRIAL)).length > _TRIAL / 4:
            return aggregated(slice(None))
        parts = side_by_side(aggregated, blocks(self.length, SHARE))
        return self.stacked(parts).combine(keys, measures)

    def run_pass(self, step: Pass) -> InMemory:
        if step.order is None:
            rows, groups = self._grouped(step.partition)
            totals = {m.name: groups.total(m.op, rows.columns[m.field]) for m in step.measures}
            return rows._with({name: groups.spread(each) for name, each in totals.items()})
        keys = [*step.partition, step.order]
        rows = self.sorted(keys)
        edges, ties = [*rows._runs(step.partition).starts, rows.length], rows._runs(keys)
        return rows._with(
            {
                each.name: _running(rows.whole(each.field), each, edges, ties, step.descending)
                for each in step.measures
            }
        )

    def thin(self, groups: Sequence[str], along: str, x: str, y: str) -> InMemory:
        rows = self.sorted([*groups, along])
        runs = rows._runs(groups)
        group = np.repeat(np.arange(runs.count), runs.sizes)
        xs, ys, kept = rows.whole(x), rows.whole(y), np.arange(rows.length)
        # Each round halves the points of a usual curve. Any left over only make the summary longer.
        for _ in range(64):
            dx, dy = np.diff(xs), np.diff(ys)
            inside = (dx[:-1] * dy[1:] <= dy[:-1] * dx[1:]) & (group[:-2] == group[2:])
            if not inside.any():
                break
            stay = np.flatnonzero(np.concatenate(([True], ~inside, [True])))
            xs, ys, group, kept = xs[stay], ys[stay], group[stay], kept[stay]
        return rows._taken(kept)

    def collect(self) -> pl.DataFrame:
        whole = {name: np.ascontiguousarray(self.whole(name), float) for name in self.columns}
        return pl.DataFrame(whole, nan_to_null=True)

    def select(self, names: Iterable[str]) -> InMemory:
        return InMemory({name: self.columns[name] for name in names}, self.length)

    def sorted(self, keys: Sequence[str]) -> InMemory:
        columns = list(map(self.whole, keys))
        return self if is_sorted(columns) else self._taken(order_by(columns))

    def whole(self, name: str) -> Array:
        column = self.columns[name]
        return column if column.ndim else np.broadcast_to(column, self.length)

    def _grouped(self, keys: Sequence[str]) -> tuple[InMemory, Runs | Cells]:
        columns = list(map(self.whole, keys))
        if is_sorted(columns):
            return self, self._runs(keys)
        if coded := as_codes(columns):
            return self, Cells(*coded)
        rows = self._taken(order_by(columns))
        return rows, rows._runs(keys)

    def _runs(self, keys: Sequence[str]) -> Runs:
        return Runs(list(map(self.whole, keys)), self.length)

    def _with(self, columns: Mapping[str, Array]) -> InMemory:
        return InMemory({**self.columns, **columns}, self.length)

    def _taken(self, rows: Array) -> InMemory:
        columns = {k: taken(each, rows) if each.ndim else each for k, each in self.columns.items()}
        return InMemory(columns, len(rows))


def _running(
    values: Array, measure: Measure, edges: Sequence[int], ties: Runs, descending: bool
) -> Array:
    result = np.empty(len(values))
    direction = -1 if descending else 1
    for start, end in pairwise(edges):
        source, target = values[start:end][::direction], result[start:end][::direction]
        if measure.lag:
            target[: measure.lag] = np.nan
            target[measure.lag :] = source[: -measure.lag]
        else:
            target[:] = source
            np.cumsum(target, out=target)
    if measure.lag or ties.count == len(values):
        return result
    return ties.spread(result[ties.starts if descending else ties.starts + ties.sizes - 1])
