"""What a reduction asks of the place where the rows are."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Protocol

import polars as pl

from vlmetrics.vega.derived import Measure, Pass
from vlmetrics.vega.expr import Expr


class Runner(Protocol):
    """Rows, and the steps of a reduction. Each step gives new rows, in any order."""

    def derive(self, name: str, value: Expr) -> Runner: ...

    def unpivot(self, cases: Sequence[Mapping[str, Expr]]) -> Runner:
        """Each row once for every case, with only that case's fields."""

    def aggregate(self, keys: Sequence[str], measures: Sequence[Measure]) -> Runner: ...

    def run_pass(self, step: Pass) -> Runner:
        """The same rows, each with the pass's measures."""

    def thin(self, groups: Sequence[str], along: str, x: str, y: str) -> Runner:
        """Without many of the points that are no corner of their group's upper hull."""

    def collect(self) -> pl.DataFrame: ...
