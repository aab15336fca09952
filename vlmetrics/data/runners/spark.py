"""Rows on a Spark cluster. A window over a whole group would move it to one partition."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import narwhals as nw
import polars as pl
from typing_extensions import Self

from vlmetrics.data.runners.ranges import RANGE, lags_and_sums, offsets, with_offsets
from vlmetrics.data.runners.sql import Sql
from vlmetrics.vega.derived import Measure, Pass
from vlmetrics.vega.expr import Expr, Field, Literal, where

_ROWS_IN_A_RANGE = 1_000_000
_FEWEST_RANGES, _MOST_RANGES = 8, 512


class Spark(Sql):
    def run_pass(self, step: Pass) -> Self:
        if step.order is None:
            totals = self.aggregate(step.partition, step.measures).collect()
            return self._joined(totals, step.partition)
        rows, (lags, sums) = self, lags_and_sums(step)
        for measure in lags.measures:
            rows = rows._lagged(step, measure)
        if not sums.measures:
            return rows
        ranged, keys = rows._ranged(step.order), (*step.partition, RANGE)
        before = offsets(ranged.aggregate(keys, sums.measures).collect(), sums)
        within = Sql.run_pass(ranged, replace(sums, partition=keys))
        return replace(self, frame=with_offsets(within.frame, self._sent(before), sums))

    def thin(self, groups: Sequence[str], along: str, x: str, y: str) -> Self:
        thinned = Sql.thin(self._ranged(along), (*groups, RANGE), along, x, y)
        return replace(self, frame=thinned.frame.drop(RANGE))

    def _joined(self, totals: pl.DataFrame, keys: Sequence[str]) -> Self:
        """The totals are few, and joining their query instead would double the plan each time."""
        frame = self.frame.drop(
            *(name for name in totals.columns if name not in keys), strict=False
        )
        if keys:
            return replace(self, frame=_opaque(frame, keys).join(self._sent(totals), list(keys)))
        values = (
            nw.lit(each[0] if len(each) else None, nw.Float64).alias(each.name) for each in totals
        )
        return replace(self, frame=frame.with_columns(values))

    def _sent(self, table: pl.DataFrame) -> Any:
        session = self.frame.to_native().sparkSession
        backend: Any = self.frame.implementation
        return nw.from_native(table).lazy(backend, session=session)

    def _ranged(self, order: str) -> Self:
        ranges = min(max(self.count // _ROWS_IN_A_RANGE, _FEWEST_RANGES), _MOST_RANGES)
        shares = [place / ranges for place in range(1, ranges)]
        edges = self.frame.to_native().approxQuantile(order, shares, 0.1 / ranges)
        ranged = self.derive(RANGE, _range_of(Field(order), sorted(set(edges)), 0))
        return replace(self, frame=_opaque(ranged.frame, [RANGE]))

    def _lagged(self, step: Pass, measure: Measure) -> Self:
        """Numbers the rows, and joins each to the one so many places before it."""
        counting = replace(step, measures=(Measure("sum", "one", "place"),))
        frame = self.derive("one", Literal(1)).run_pass(counting).frame
        earlier = frame.group_by(*step.partition, "place").agg(
            nw.col(measure.field).max().alias(measure.name)
        )
        earlier = earlier.with_columns(place=nw.col("place") + measure.lag)
        joined = frame.join(earlier, on=[*step.partition, "place"], how="left")
        return replace(self, frame=joined.drop("one", "place"))


def _opaque(frame: Any, keys: Sequence[str]) -> Any:
    """Hides how join keys were derived. Spark would inline every step, at exponential cost."""
    native = frame.to_native()
    for key in keys:
        others = (f"`{name}`" for name in native.columns if name != key)
        native = native.selectExpr(*others, f"explode(array(`{key}`)) as `{key}`")
    return nw.from_native(native)


def _range_of(value: Expr, edges: Sequence[float], first: int) -> Expr:
    """A binary search, written as an expression."""
    if not edges:
        return Literal(first)
    middle = len(edges) // 2
    below = _range_of(value, edges[:middle], first)
    above = _range_of(value, edges[middle + 1 :], first + middle + 1)
    return where(value < edges[middle], below, above)
