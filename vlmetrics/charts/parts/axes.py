"""Axes that fit the data, drawn by the chart itself on a fixed scale from 0 to 1.

A Vega scale that follows the data logs a warning whenever there is none, and some hosts paint
warnings over the chart.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from vlmetrics.charts.parts.marks import layer, mark
from vlmetrics.charts.parts.theme import GRID, TICK_LABELS
from vlmetrics.vega.derived import Named, Total
from vlmetrics.vega.expr import Expr, Field, ceil, floor, formatted, greatest, log, op, where
from vlmetrics.vega.reduction import Reduction
from vlmetrics.vega.transforms import Json, calculate, keep, reduce, repeat


@dataclass(frozen=True)
class Axis:
    """Round numbers around `least` and `most`, laid between `start` and `end` of the panel."""

    name: str
    least: Expr
    most: Expr
    start: float = 0
    end: float = 1
    steps: int = 6
    """The most steps into which the data's range is divided."""

    @cached_property
    def tick(self) -> Named:
        span = where(self.most > self.least, self.most - self.least, greatest(abs(self.most), 1))
        rough = Named(f"{self.name}_rough_tick", span / self.steps)
        # The nudge keeps the chart and a data frame on the same side of an exact power of ten.
        unit = Named(
            f"{self.name}_unit", op("pow", 10, floor(log(rough) / 2.302585092994046 + 1e-9))
        )
        size = rough / unit
        multiple = where(size < 1.001, 1, where(size < 2.001, 2, where(size < 5.001, 5, 10)))
        return Named(f"{self.name}_tick", unit * multiple)

    @cached_property
    def low(self) -> Named:
        return Named(f"{self.name}_low", floor(self.least / self.tick + 1e-9) * self.tick)

    @cached_property
    def high(self) -> Named:
        rounded = ceil(self.most / self.tick - 1e-9) * self.tick
        return Named(f"{self.name}_high", greatest(rounded, self.low + self.tick))

    def share(self, value: Expr | float) -> Expr:
        """How far along the axis a value lies, from 0 to 1."""
        return (value - self.low) / (self.high - self.low)

    def along(self, share: Expr) -> Expr:
        scaled = share * round(self.end - self.start, 6)
        return scaled + self.start if self.start else scaled

    def place(self, value: Expr | float) -> Expr:
        return self.along(self.share(value))

    def guide(
        self,
        channel: Literal["x", "y"],
        title: str,
        groups: Sequence[str],
        across: tuple[float, float] = (0, 1),
        specifier: str = ",.12~g",
    ) -> Json:
        """Grid, labels and title, from rows on which `low` and `high` are already derived."""
        other = "y" if channel == "x" else "x"
        bounds = (self.low, self.high, self.tick)
        one_row = Reduction("", tuple(Total(bound.name, bound, "max") for bound in bounds))
        low, high, tick = (Field(bound.name) for bound in bounds)
        number = Field("tick_number")
        value = (op("round", low / tick) + number) * tick
        ticks = [
            *reduce(one_row, tuple(groups), bounds),
            keep(tick > 0),
            *repeat({"tick_number": op("sequence", 0, op("round", (high - low) / tick) + 1)}),
            calculate("tick_place", self.along(number * tick / (high - low))),
            calculate("tick_text", formatted(value, specifier)),
        ]
        at_edge = {channel: "tick_place", other: {"datum": across[0]}}
        grid = mark("rule", (), {**at_edge, f"{other}2": {"datum": across[1]}}, **GRID)
        labels = mark("text", (), {**at_edge, "text": "tick_text"}, **TICK_LABELS[channel])
        widest = greatest(*(op("length", formatted(v, specifier)) for v in (low, low + tick, high)))
        clear: Json = {"dy": 32} if channel == "x" else {"angle": 270, "dy": widest * -6.2 - 20}
        middle = {**at_edge, channel: {"datum": (self.start + self.end) / 2}}
        name = mark("text", [keep(number.eq(0))], middle, text=title, **clear)
        return layer([grid, labels, *[name] * bool(title)], ticks)


def extent(name: str, *values: Expr) -> tuple[Total, Total]:
    """The least and the most of the values over a whole panel."""
    overlaid = ("model", "fold", "label")
    return (
        Total(
            f"{name}_least",
            op("min", *values) if len(values) > 1 else values[0],
            "min",
            across=overlaid,
        ),
        Total(
            f"{name}_most",
            greatest(*values) if len(values) > 1 else values[0],
            "max",
            across=overlaid,
        ),
    )
