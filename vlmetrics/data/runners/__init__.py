"""Runs the steps of a reduction where the rows are: one file for each kind of place."""

from __future__ import annotations

import narwhals as nw

from vlmetrics.data.runners.in_memory import InMemory
from vlmetrics.data.runners.runner import Runner
from vlmetrics.data.runners.spark import Spark
from vlmetrics.data.runners.sql import Sql
from vlmetrics.data.runners.streamed import Scan
from vlmetrics.data.tables import Frame


def runner_for(frame: Frame, count: int) -> Runner:
    """`count` is about how many rows the frame has."""
    if isinstance(frame, nw.DataFrame):
        return InMemory.of(frame.to_polars())
    if frame.implementation.is_polars():
        return Scan(frame.to_native())
    return Spark(frame, count) if frame.implementation.is_spark_like() else Sql(frame, count)
