"""What a reduction asks of the place where the rows are."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Protocol

import narwhals as nw
import polars as pl

from vlmetrics.vega.derived import Measure, Pass


class Runner(Protocol):
    """Rows, and the steps of a reduction. Each step gives new rows, in any order."""

    def derive(self, name: str, value: nw.Expr) -> Runner: ...

    def reshape(self, change: Callable[[Any], Any]) -> Runner:
        """`change` takes and gives a narwhals frame, and treats each row by itself."""

    def aggregate(self, keys: Sequence[str], measures: Sequence[Measure]) -> Runner: ...

    def run_pass(self, step: Pass) -> Runner:
        """The same rows, each with the pass's measures."""

    def thin(self, groups: Sequence[str], along: str, x: str, y: str) -> Runner:
        """Without many of the points that are no corner of their group's upper hull."""

    def collect(self) -> pl.DataFrame: ...
