"""Repeats a plot for each model or slice, by moving its marks along the one pair of scales.

Vega-Lite's own facets miscompile a `flatten` inside them, and cannot fit a container.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import product

from vlmetrics.charts.feeds.feed import Feed
from vlmetrics.charts.parts import text, theme
from vlmetrics.charts.parts.marks import AXIS_VALUE, ONE_ROW, at, layer, linear, mark
from vlmetrics.charts.parts.plot import Plot, Size
from vlmetrics.errors import InputError
from vlmetrics.vega.derived import Total
from vlmetrics.vega.expr import (
    Expr,
    Field,
    Operand,
    array,
    ceil,
    floor,
    formatted,
    greatest,
    least,
    lift,
    op,
    sqrt,
)
from vlmetrics.vega.keys import text_of
from vlmetrics.vega.reduction import Reduction
from vlmetrics.vega.transforms import Json, calculate, keep, reduce, repeat

MOST_PANELS = 400
_GAP_ACROSS, _GAP_DOWN = 68, 72
# As a band, this sorts before every other and has no caption.
_GAP_BAND = "\t"


def panels_of(feed: Feed, *groups: str) -> tuple[str, ...]:
    return tuple(group for group in groups if group in feed.groups)


@dataclass(frozen=True)
class _Run:
    """The panels along one channel."""

    channel: str
    scale: Json
    size: Size
    gap: int
    slot: Expr
    slots: Expr | int
    room_for: int
    """How many panels the plot's size allows for. With live data more of them share that room."""

    @property
    def is_banded(self) -> bool:
        return bool(self.scale["type"] == "nominal")

    @property
    def ends(self) -> tuple[float, float]:
        low, high = self.scale["scale"]["domain"]
        return low, high

    @property
    def whole_size(self) -> Size:
        if not isinstance(self.size, int):
            return self.size
        return self.room_for * (self.size + self.gap) - self.gap

    @property
    def whole_scale(self) -> Json:
        return self.scale if self.is_banded else linear(0, 1, None)

    def share(self, value: Operand) -> Expr:
        low, high = self.ends
        return (lift(value) - low if low else lift(value)) / round(high - low, 12)

    def place(self, position: Json) -> Expr:
        """Where on the whole scale a channel's field, datum or pixel edge lies."""
        slot = Field(f"panel_{self.channel}")
        if "value" in position:
            at_end = position["value"] == "width" or (self.channel, position["value"]) == ("y", 0)
            position = {"datum": _GAP_BAND if self.is_banded else self.ends[at_end]}
        value = Field(position["field"]) if "field" in position else position["datum"]
        if self.is_banded:
            return formatted(slot, "03d") + value
        stride = round(1 + self.gap / (self.size if isinstance(self.size, int) else 320), 3)
        before = slot if self.channel == "x" else self.slots - 1 - slot
        return (before * stride + self.share(value)) / (lift(self.slots) * stride - (stride - 1))


def tiled(feed: Feed, plot: Plot) -> Plot:
    """The same plot without panels, as it now draws them all itself."""
    if not plot.panels:
        return plot
    runs = _runs(feed, plot)
    one_row_each = _panel_sizes(feed, plot)
    guides = [_guide(run, runs) for run in runs.values() if not run.is_banded and run.scale["axis"]]
    views = [layer([*guides, *_headings(plot, runs)], one_row_each), plot.view]
    view = _moved(layer(views), runs, {}, one_row_each)
    changes: Json = {"view": view, "panels": ()}
    if "x" in runs:
        changes |= {"x": runs["x"].whole_scale, "width": runs["x"].whole_size}
    if "y" in runs:
        changes |= {"y": runs["y"].whole_scale, "height": runs["y"].whole_size}
    return replace(plot, **changes, top=plot.top + (0 if _starts_with_gap(runs) else 22))


def _runs(feed: Feed, plot: Plot) -> dict[str, _Run]:
    """Bands along one channel only make a strip, since its labels may differ between panels."""
    first, *rest = plot.panels
    place, count = feed.place(first), feed.count(first)
    for group in rest:
        place, count = place * feed.count(group) + feed.place(group), count * feed.count(group)
    known = math.prod(len(feed.texts[group]) for group in plot.panels) if feed.texts else None
    if known and known > MOST_PANELS:
        raise InputError(
            f"This chart would have {known:,} panels, and the limit is {MOST_PANELS}. "
            "Use metric_table, or offer the slices as filters."
        )
    columns: Expr | int
    if known:
        columns = min(known, max(plot.columns, math.isqrt(known)))
        columns = room_across = len(feed.texts[plot.panels[-1]]) if rest else columns
        rows: Expr | int = math.ceil(known / columns)
        room_down = math.ceil(known / columns)
    else:
        room_across, room_down = plot.columns, 1 if plot.columns > 1 else 2
        columns = greatest(plot.columns, ceil(sqrt(count)))
        if plot.width == "container" or plot.x["type"] == "nominal":
            columns = least(count, columns)
        rows = ceil(count / columns)
    across = _Run(
        "x",
        plot.x,
        plot.width,
        plot.right + _GAP_ACROSS,
        op("%", place, columns),
        columns,
        room_across,
    )
    down = _Run("y", plot.y, plot.height, _GAP_DOWN, floor(place / columns), rows, room_down)
    if across.is_banded != down.is_banded:
        strip = across if across.is_banded else down
        return {strip.channel: replace(strip, slot=place, room_for=known or 2)}
    return {"x": across, "y": down}


def _moved(view: Json, runs: Mapping[str, _Run], inherited: Json, one_row_each: list[Json]) -> Json:
    positions = {name: runs[name[0]] for name in ("x", "x2", "y", "y2") if name[0] in runs}
    own = view.get("encoding", {})
    encoding = {name: value for name, value in own.items() if name not in positions}
    inherited = {**inherited, **{name: own[name] for name in positions if name in own}}
    rest = {key: value for key, value in view.items() if key not in ("encoding", "data")}
    if "layer" in view:
        children = [_moved(child, runs, inherited, one_row_each) for child in view["layer"]]
        return {**rest, **({"encoding": encoding} if encoding else {}), "layer": children}
    transforms = [
        *(one_row_each if view.get("data") == ONE_ROW["data"] else ()),
        *view.get("transform", ()),
    ]
    transforms += [calculate(f"panel_{name}", run.slot) for name, run in runs.items()]
    for name, position in inherited.items():
        run = positions[name]
        if view["mark"].get("clip") and "field" in position and not run.is_banded:
            share = run.share(Field(position["field"]))
            transforms.append(keep((share >= 0) & (share <= 1)))
        transforms.append(calculate(f"{name}_in_panel", run.place(position)))
        kept = {key: position[key] for key in position if key not in ("datum", "value")}
        encoding[name] = {**kept, "field": f"{name}_in_panel"}
    if view["mark"]["type"] in ("line", "area"):
        apart = [{"field": f"panel_{name}", "type": "nominal"} for name in runs]
        encoding["detail"] = [*apart, *([encoding["detail"]] if "detail" in encoding else [])]
    return {"transform": transforms, "mark": view["mark"], "encoding": encoding}


def _panel_sizes(feed: Feed, plot: Plot) -> list[Json]:
    """One row for each panel, with the fewest and the most rows that any of its models has."""
    pooled = (group for group in ("by", "fold") if group not in plot.panels)
    size = Field("n")
    sizes = Reduction("", (Total("fewest_rows", size, "min"), Total("most_rows", size, "max")))
    return [*feed.without(*pooled).counts(), *reduce(sizes, plot.panels)]


def _headings(plot: Plot, runs: Mapping[str, _Run]) -> list[Json]:
    names = (text.shortened(text_of(Field(group)), 40) for group in plot.panels)
    size = text.count_range(Field("fewest_rows"), Field("most_rows"))
    heading = text.joined([*names, "n = " + size])
    style: Json = {"text": heading, "align": "left", "baseline": "bottom", "fontWeight": "bold"}
    style["dy"] = -7 if _starts_with_gap(runs) else -7 - plot.top
    views = []
    for corner in product(*(_starts(channel, runs) for channel in ("x", "y"))):
        rows = [keep(test) for _, test, _ in corner if test is not None]
        encoding = {channel: place for channel, _, place in corner if place}
        edges = {channel: 0 for channel, _, place in corner if not place}
        views.append(mark("text", rows, encoding, **style, **edges))
    return views


def _starts(channel: str, runs: Mapping[str, _Run]) -> list[tuple[str, Expr | None, Json | None]]:
    """Where panels begin along a channel, and which do. No position is the plot's own edge."""
    if channel not in runs or not runs[channel].is_banded:
        return [(channel, None, {"value": 0})]
    after_gap = {"datum": _GAP_BAND, "bandPosition": 1}
    if _starts_with_gap(runs):
        return [(channel, None, after_gap)]
    is_first = runs[channel].slot.eq(0)
    return [(channel, is_first, None), (channel, ~is_first, after_gap)]


def _starts_with_gap(runs: Mapping[str, _Run]) -> bool:
    """In a stack of rows even the first heading has a band, below the axis at the top."""
    return "x" not in runs


def _guide(run: _Run, runs: Mapping[str, _Run]) -> Json:
    """Draws for each panel the axis that Vega draws only once."""
    channel, axis = run.channel, run.scale["axis"]
    other = "y" if channel == "x" else "x"
    start, end = runs[other].ends
    label = calculate("tick_text", formatted(AXIS_VALUE, axis.get("format", "~g")))
    ticks = [
        *repeat({AXIS_VALUE.name: array(axis["values"])}),
        {**label, "calculate": axis.get("labelExpr", label["calculate"])},
    ]
    edge = {channel: AXIS_VALUE.name, **at(**{other: start})}
    grid = mark("rule", (), {**edge, **at(**{f"{other}2": end})}, **theme.GRID)
    labels = mark("text", (), {**edge, "text": "tick_text"}, **theme.TICK_LABELS[channel])
    middle = at(**{channel: (axis["values"][0] + axis["values"][-1]) / 2, other: start})
    clear: Json = {"dy": 32} if channel == "x" else {"angle": 270, "dy": -44}
    return layer(
        [layer([grid, labels], ticks), mark("text", (), middle, text=axis["title"], **clear)]
    )
