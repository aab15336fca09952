"""Rows in a SQL engine such as DuckDB, whose windows spill to disk by themselves."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import narwhals as nw
import polars as pl
from typing_extensions import Self

from vlmetrics.data.runners.frame_printer import to_narwhals
from vlmetrics.data.tables import collect
from vlmetrics.vega.derived import Measure, Pass
from vlmetrics.vega.expr import Expr

_FEW_POINTS = 2_000


@dataclass(frozen=True)
class Sql:
    frame: nw.LazyFrame[Any]
    count: int

    def derive(self, name: str, value: Expr) -> Self:
        return replace(self, frame=self.frame.with_columns(to_narwhals(value).alias(name)))

    def unpivot(self, cases: Sequence[Mapping[str, Expr]]) -> Self:
        values = ({name: to_narwhals(value) for name, value in case.items()} for case in cases)
        return replace(self, frame=nw.concat([self.frame.select(**each) for each in values]))

    def aggregate(self, keys: Sequence[str], measures: Sequence[Measure]) -> Self:
        totals = [_total(measure) for measure in measures]
        if keys:
            return replace(self, frame=self.frame.group_by(*keys).agg(totals))
        # SQL gives one row of nulls where there are no rows at all.
        whole = self.frame.select(*totals, rows_seen=nw.len())
        return replace(self, frame=whole.filter(nw.col("rows_seen") > 0).drop("rows_seen"))

    def run_pass(self, step: Pass) -> Self:
        frame, partition, order = self.frame, step.partition, step.order
        if order is None:
            totals = (_total(m).over(*partition) if partition else _total(m) for m in step.measures)
            return replace(self, frame=frame.with_columns(totals))
        frame = frame.with_columns(
            _running(m, step.descending).over(*partition, order_by=order) for m in step.measures
        )
        # Running sums are of weights and so never fall: the last row of a tie has the largest.
        ties = [nw.col(m.name).max().over(*partition, order) for m in step.measures if not m.lag]
        return replace(self, frame=frame.with_columns(ties) if ties else frame)

    def thin(self, groups: Sequence[str], along: str, x: str, y: str) -> Self:
        frame = self.frame
        steps = {
            f"{name}_{side}": nw.col(name).shift(shift).over(*groups, order_by=along)
            for name in (x, y)
            for side, shift in (("before", 1), ("after", -1))
        }
        x_in, y_in = (nw.col(name) - nw.col(f"{name}_before") for name in (x, y))
        x_out, y_out = (nw.col(f"{name}_after") - nw.col(name) for name in (x, y))
        is_corner = (x_in * y_out > y_in * x_out).fill_null(True)
        # Each round halves the points of a usual curve.
        for _ in range(max(math.ceil(math.log2(self.count / _FEW_POINTS)), 1)):
            frame = frame.with_columns(**steps).filter(is_corner).drop(*steps)
        return replace(self, frame=frame)

    def collect(self) -> pl.DataFrame:
        return collect(self.frame)


def _total(measure: Measure) -> nw.Expr:
    total: nw.Expr = getattr(nw.col(measure.field).cast(nw.Float64), measure.op)()
    return total.alias(measure.name)


def _running(measure: Measure, descending: bool) -> nw.Expr:
    values = nw.col(measure.field)
    running = values.shift(measure.lag) if measure.lag else values.cum_sum(reverse=descending)
    return running.alias(measure.name)
