"""A polars query with more rows than fit in memory, taken a batch at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import narwhals as nw
import polars as pl

from vlmetrics.data.runners.in_memory import InMemory
from vlmetrics.data.runners.ranges import RANGE, lags_and_sums, offsets, with_offsets
from vlmetrics.data.runners.runner import Runner
from vlmetrics.data.runners.spill import Stored, in_ranges
from vlmetrics.data.tables import batches_of
from vlmetrics.vega.derived import Measure, Pass
from vlmetrics.vega.expr import Expr, Field, Literal, walk

BATCH_CELLS = 8_000_000


@dataclass(frozen=True)
class Batches:
    """Rows in batches, which are made afresh for each step that reads them all."""

    batches: Callable[[], Iterator[InMemory]]
    ranged_by: str | None = None
    """The column of which the batches are rising ranges."""

    def derive(self, name: str, value: Expr) -> Runner:
        return self._each(lambda rows: rows.derive(name, value), name != self.ranged_by)

    def unpivot(self, cases: Sequence[Mapping[str, Expr]]) -> Runner:
        return self._each(lambda rows: rows.unpivot(cases), still_ranged=False)

    def aggregate(self, keys: Sequence[str], measures: Sequence[Measure]) -> Runner:
        partial = self._each(lambda rows: rows.aggregate(keys, measures))
        if self.ranged_by in keys:
            return partial
        batches = partial.batches()
        merged = next(batches)
        size = _batch_rows(len(merged.columns))
        for rows in batches:
            merged = InMemory.stacked([merged, rows]).combine(keys, measures)
            if keys and merged.length > size / 2:
                ranges = in_ranges(chain([merged], batches), keys[-1], size)
                return Batches(Stored(each.combine(keys, measures) for each in ranges), keys[-1])
        return merged

    def run_pass(self, step: Pass) -> Runner:
        if step.order is None:
            return self._with_totals(step)
        rows = self
        if self.ranged_by != step.order:
            batches = self.batches()
            first = next(batches)
            size = _batch_rows(len(first.columns))
            rows = Batches(Stored(in_ranges(chain([first], batches), step.order, size)), step.order)
        lags, sums = lags_and_sums(step)
        rows = rows._with_lags(lags) if lags.measures else rows
        return rows._with_running_sums(sums) if sums.measures else rows

    def thin(self, groups: Sequence[str], along: str, x: str, y: str) -> Runner:
        return self._each(lambda rows: rows.thin(groups, along, x, y))

    def collect(self) -> pl.DataFrame:
        return InMemory.stacked(list(self.batches())).collect()

    def _each(self, step: Callable[[InMemory], InMemory], still_ranged: bool = True) -> Batches:
        return Batches(lambda: map(step, self.batches()), self.ranged_by if still_ranged else None)

    def _with_totals(self, step: Pass) -> Batches:
        keys = step.partition
        totals = self.aggregate(keys, step.measures).collect()

        def joined(rows: InMemory) -> InMemory:
            if not keys:
                for total in totals:
                    rows = rows.derive(total.name, Literal(total[0] if len(total) else None))
                return rows
            own = rows.select(keys).collect()
            found = InMemory.of(own.join(totals, keys, "left", maintain_order="left").drop(keys))
            return InMemory({**rows.columns, **found.columns}, rows.length)

        return self._each(joined)

    def _with_running_sums(self, step: Pass) -> Batches:
        def numbered() -> Iterator[InMemory]:
            return (rows.derive(RANGE, Literal(at)) for at, rows in enumerate(self.batches()))

        keys = (*step.partition, RANGE)
        totals = InMemory.stacked([rows.aggregate(keys, step.measures) for rows in numbered()])
        before = nw.from_native(offsets(totals.collect(), step))

        def summed() -> Iterator[InMemory]:
            for rows in numbered():
                within = nw.from_native(rows.run_pass(step).collect())
                yield InMemory.of(with_offsets(within, before, step).to_native())

        return Batches(summed, self.ranged_by)

    def _with_lags(self, step: Pass) -> Batches:
        reach = max(measure.lag for measure in step.measures)
        from_end = pl.int_range(pl.len(), 0, -1).over(step.partition or pl.lit(0))

        def lagged() -> Iterator[InMemory]:
            carried: list[InMemory] = []
            for rows in self.batches():
                own = rows.derive("own", Literal(1))
                table = InMemory.stacked([own, *carried]).run_pass(step).collect()
                yield InMemory.of(table.filter(own=1).drop("own"))
                carried = [InMemory.of(table.filter(from_end <= reach)).derive("own", Literal(0))]

        return Batches(lagged, self.ranged_by)


class Scan(Batches):
    """The query itself, which can still leave the columns of other classes unread."""

    def __init__(self, query: pl.LazyFrame) -> None:
        size = _batch_rows(len(query.collect_schema()))
        super().__init__(lambda: map(InMemory.of, batches_of(query, size)))
        self._query = query

    def derive(self, name: str, value: Expr) -> Runner:
        if isinstance(value, Literal):
            return Scan(self._query.with_columns(pl.lit(value.value, pl.Float64).alias(name)))
        return super().derive(name, value)

    def unpivot(self, cases: Sequence[Mapping[str, Expr]]) -> Runner:
        nodes = walk(value for case in cases for value in case.values())
        used = [node.name for node in nodes if isinstance(node, Field)]
        return Batches.unpivot(Scan(self._query.select(used)), cases)


def _batch_rows(columns: int) -> int:
    return max(BATCH_CELLS // max(columns, 4), 1)
