"""Running sums over rows that are cut into ranges of their order, each summed by itself."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import narwhals as nw
import polars as pl

from vlmetrics.data.runners.in_memory import InMemory
from vlmetrics.vega.derived import Measure, Pass

RANGE = "range_of_order"


def lags_and_sums(step: Pass) -> tuple[Pass, Pass]:
    """The pass in two parts, as each crosses from one range to the next in its own way."""
    lags = tuple(each for each in step.measures if each.lag)
    sums = tuple(each for each in step.measures if not each.lag)
    return replace(step, measures=lags), replace(step, measures=sums)


def offsets(totals: pl.DataFrame, step: Pass) -> pl.DataFrame:
    """What the ranges before each one add up to, from each one's total of the pass's measures."""
    names = [measure.name for measure in step.measures]
    before = Pass(
        tuple(Measure("lag", name, f"{name}_before", 1) for name in names),
        step.partition,
        RANGE,
        step.descending,
    )
    summed = Pass(
        tuple(Measure("sum", name, name) for name in names), step.partition, RANGE, step.descending
    )
    table = InMemory.of(totals).run_pass(summed).run_pass(before).collect()
    return table.select(
        *step.partition, RANGE, *(pl.col(f"{name}_before").fill_null(0) for name in names)
    )


def with_offsets(frame: Any, before: Any, step: Pass) -> Any:
    """Turns sums within each range into sums from the very start."""
    names = [measure.name for measure in step.measures]
    joined = frame.join(before, on=[*step.partition, RANGE], how="left")
    summed = joined.with_columns(nw.col(name) + nw.col(f"{name}_before") for name in names)
    return summed.drop(RANGE, *(f"{name}_before" for name in names))
