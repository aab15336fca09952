"""A polars query with more rows than fit in memory, taken a batch at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import narwhals as nw
import polars as pl

from vlmetrics.data.runners.in_memory import InMemory
from vlmetrics.data.runners.ranges import RANGE, offsets, with_offsets
from vlmetrics.data.runners.runner import Runner
from vlmetrics.data.runners.spill import Stored, in_ranges
from vlmetrics.data.tables import batches_of
from vlmetrics.vega.derived import Measure, Pass

BATCH_CELLS = 8_000_000


@dataclass(frozen=True)
class Batches:
    """Tables that are made afresh for each step that reads them all."""

    tables: Callable[[], Iterator[pl.DataFrame]]
    ranged_by: str | None = None
    """The column of which the tables are rising ranges."""

    def derive(self, name: str, value: nw.Expr) -> Runner:
        return self._each(lambda rows: rows.derive(name, value), name != self.ranged_by)

    def reshape(self, change: Callable[[Any], Any]) -> Runner:
        return self._each(lambda rows: rows.reshape(change), still_ranged=False)

    def aggregate(self, keys: Sequence[str], measures: Sequence[Measure]) -> Runner:
        partial = self._each(lambda rows: rows.aggregate(keys, measures))
        if self.ranged_by in keys:
            return partial
        again = [replace(measure, field=measure.name) for measure in measures]
        tables = partial.tables()
        merged = InMemory(next(tables))
        for table in tables:
            merged = InMemory(_stacked([merged.table, table])).aggregate(keys, again)
            if keys and len(merged.table) > _rows_like(table) / 2:
                ranges = in_ranges(chain([merged.table], tables), keys[-1], _rows_like(table))
                whole = (InMemory(each).aggregate(keys, again).table for each in ranges)
                return Batches(Stored(whole), keys[-1])
        return merged

    def run_pass(self, step: Pass) -> Runner:
        if step.order is None:
            return self._with_totals(step)
        rows = self
        if self.ranged_by != step.order:
            tables = self.tables()
            first = next(tables)
            ranges = in_ranges(chain([first], tables), step.order, _rows_like(first))
            rows = Batches(Stored(ranges), step.order)
        lags = replace(step, measures=tuple(each for each in step.measures if each.lag))
        sums = replace(step, measures=tuple(each for each in step.measures if not each.lag))
        rows = rows._with_lags(lags) if lags.measures else rows
        return rows._with_running_sums(sums) if sums.measures else rows

    def thin(self, groups: Sequence[str], along: str, x: str, y: str) -> Runner:
        return self._each(lambda rows: rows.thin(groups, along, x, y))

    def collect(self) -> pl.DataFrame:
        return _stacked(list(self.tables()))

    def _each(self, step: Callable[[InMemory], InMemory], still_ranged: bool = True) -> Batches:
        return Batches(
            lambda: (step(InMemory(table)).table for table in self.tables()),
            self.ranged_by if still_ranged else None,
        )

    def _with_totals(self, step: Pass) -> Batches:
        totals, keys = self.aggregate(step.partition, step.measures).collect(), step.partition
        names = [measure.name for measure in step.measures]

        def joined(rows: InMemory) -> InMemory:
            table = rows.table.drop(names, strict=False)
            if keys:
                return InMemory(table.join(totals, on=keys, how="left", maintain_order="left"))
            values = (pl.lit(each.first(), pl.Float64).alias(each.name) for each in totals)
            return InMemory(table.with_columns(values))

        return self._each(joined)

    def _with_running_sums(self, step: Pass) -> Batches:
        def numbered() -> Iterator[InMemory]:
            for place, table in enumerate(self.tables()):
                yield InMemory(table.with_columns(pl.lit(place).alias(RANGE)))

        keys = (*step.partition, RANGE)
        totals = _stacked([rows.aggregate(keys, step.measures).table for rows in numbered()])
        before = nw.from_native(offsets(totals, step))

        def summed() -> Iterator[pl.DataFrame]:
            for rows in numbered():
                within = nw.from_native(rows.run_pass(step).table)
                yield with_offsets(within, before, step).to_native()

        return Batches(summed, self.ranged_by)

    def _with_lags(self, step: Pass) -> Batches:
        reach = max(measure.lag for measure in step.measures)
        from_end = pl.int_range(pl.len(), 0, -1).over(step.partition or pl.lit(0))

        def lagged() -> Iterator[pl.DataFrame]:
            carried: list[pl.DataFrame] = []
            for table in self.tables():
                own = table.with_columns(carried=pl.lit(False))
                rows = InMemory(_stacked([*carried, own])).run_pass(step).table
                yield rows.filter(~pl.col("carried")).drop("carried")
                last = rows.filter(from_end <= reach).select(table.columns)
                carried = [last.with_columns(carried=pl.lit(True))]

        return Batches(lagged, self.ranged_by)


class Scan(Batches):
    """The query itself, which goes on choosing its columns until a step needs its rows."""

    def __init__(self, frame: nw.LazyFrame[Any]) -> None:
        query: pl.LazyFrame = frame.to_native()
        super().__init__(lambda: batches_of(query, _rows_like(query)))
        self._frame = frame

    def reshape(self, change: Callable[[Any], Any]) -> Runner:
        return Scan(change(self._frame))


def _rows_like(table: pl.DataFrame | pl.LazyFrame) -> int:
    return max(BATCH_CELLS // max(len(table.collect_schema()), 4), 1)


def _stacked(tables: Sequence[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(tables, how="vertical_relaxed")
