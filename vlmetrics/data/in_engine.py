"""Grouped and ordered passes over a lazy or distributed frame, in its own engine."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeAlias

import narwhals as nw

from vlmetrics.vega.derived import Measure, Pass

Lazy: TypeAlias = "nw.LazyFrame[Any]"


def aggregate(frame: Lazy, keys: Sequence[str], measures: Sequence[Measure]) -> Lazy:
    totals = {m.name: getattr(nw.col(m.field).cast(nw.Float64), m.op)() for m in measures}
    return frame.group_by(*keys).agg(**totals) if keys else frame.select(**totals)


def run_pass(frame: Lazy, step: Pass) -> Lazy:
    if step.order is None:
        return _joined(frame, aggregate(frame, step.partition, step.measures), step.partition)
    keys = [*step.partition, step.order]
    if step.measures[0].op == "lag":
        return frame.with_columns(
            **{
                m.name: nw.col(m.field).shift(m.lag).over(*step.partition, order_by=step.order)
                for m in step.measures
            }
        )
    running = aggregate(frame, keys, step.measures).with_columns(
        nw.col(m.name).cum_sum(reverse=step.descending).over(*step.partition, order_by=step.order)
        for m in step.measures
    )
    return _joined(frame, running, keys)


def _joined(frame: Lazy, other: Lazy, keys: Sequence[str]) -> Lazy:
    return frame.join(other, on=list(keys)) if keys else frame.join(other, how="cross")
