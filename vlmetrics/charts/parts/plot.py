"""What a chart draws, before it is laid out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from vlmetrics.charts.parts.marks import layer
from vlmetrics.vega.expr import Operand
from vlmetrics.vega.transforms import Json

Size: TypeAlias = "int | str | Json"


@dataclass(frozen=True)
class Plot:
    """Layers on the scales `x` and `y`, repeated for each value of the groups in `panels`."""

    view: Json
    x: Json
    y: Json
    width: Size
    height: Size
    panels: tuple[str, ...] = ()
    columns: int = 2
    top: int = 0
    """How far an axis or labels reach above the plot, in pixels."""
    right: int = 0
    """The room that a legend takes between panels."""
    heading: str = ""
    """Shown where the plot is one of several."""

    @property
    def layers(self) -> Json:
        return layer([self.view], x=self.x, y=self.y)


@dataclass(frozen=True)
class Page:
    title: str
    rows: Sequence[Sequence[Plot]]
    phrases: Sequence[Operand] = ()
    """For the subtitle."""
    params: Sequence[Json] = field(default_factory=list)
