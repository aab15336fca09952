"""Lays plots out under a title and a subtitle, as one spec."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

from vlmetrics.charts.feeds.feed import Feed
from vlmetrics.charts.parts import theme
from vlmetrics.charts.parts.marks import AXIS_VALUE, axis_labels, layer, mark, pixels
from vlmetrics.charts.parts.status import status
from vlmetrics.charts.parts.text import caption, count, groups_order, joined, sorting
from vlmetrics.errors import InputError
from vlmetrics.spec import Spec
from vlmetrics.vega.expr import Field, Operand
from vlmetrics.vega.keys import text_of
from vlmetrics.vega.schema import SCHEMA_URL
from vlmetrics.vega.transforms import Json, calculate, keep
from vlmetrics.vega.views import share_transforms

Size: TypeAlias = "int | str | Json"


@dataclass(frozen=True)
class Plot:
    """Layers on one pair of scales, repeated for each value of the groups in `panels`."""

    view: Json
    width: Size
    height: Size
    panels: tuple[str, ...] = ()
    columns: int = 2
    left: int = 44
    """How far the axis reaches to the left, in pixels; `top` likewise."""
    top: int = 0
    heading: str = ""
    """Shown where the plot is one of several."""
    independent: tuple[str, ...] = ()
    """The channels on which each panel has its own scale."""


@dataclass(frozen=True)
class Page:
    title: str
    rows: Sequence[Sequence[Plot]]
    phrases: Sequence[Operand] = ()
    """For the subtitle."""
    params: Sequence[Json] = field(default_factory=list)


def panels_of(feed: Feed, *groups: str) -> tuple[str, ...]:
    return tuple(group for group in groups if group in feed.groups)


def compose(feed: Feed, page: Page) -> Spec:
    options = feed.options
    [first, *others] = [plot for row in page.rows for plot in row]
    sizes = {side: options[side] for side in ("width", "height") if options.get(side) is not None}
    _check_sizes(sizes, single=not (others or first.panels))
    if others or first.panels:
        # The size asked for is that of each panel; a page of several plots keeps its layout.
        rows = page.rows if others else [[replace(first, **sizes)]]
        views = [_row(feed, row, headed=bool(others)) for row in rows]
        header = {"width": 1, "height": 1, **status(feed, page.phrases, first.left, 0)}
        body: Json = {"spacing": 18, "vconcat": [header, *views]}
    else:
        subtitle = status(feed, page.phrases, first.left, first.top + 10)
        body = {
            "width": first.width,
            "height": first.height,
            **sizes,
            **layer([first.view, subtitle]),
        }
    root = feed.root()
    params = [*feed.filter_params(), *page.params]
    document = {
        **heading(page.title, options),
        **({"params": params} if params else {}),
        **({"transform": root["transform"]} if root["transform"] else {}),
        **share_transforms(body),
        "config": theme.config(options.get("theme") or ("auto" if feed.source.live else "light")),
        "data": root["data"],
    }
    return Spec(document, feed.source.notes, holds_rows=not (feed.summarised or feed.source.live))


def heading(title: str, options: Mapping[str, Any]) -> Json:
    """The first keys of every spec."""
    text = options["title"] if options.get("title") is not None else title
    # The space keeps a title such as "constructor" from being looked up as a property.
    shown = {"title": text if " " in text else text + " "} if text else {}
    return {"$schema": SCHEMA_URL, **shown}


def _check_sizes(sizes: Mapping[str, Any], single: bool) -> None:
    for side, size in sizes.items():
        if size == "container" and not single:
            raise InputError(
                f"Vega-Lite cannot fit a chart of several panels to its container. Give {side} "
                "in pixels, or offer the slices as filters."
            )
        if size != "container" and not (isinstance(size, int | float) and 0 < size < math.inf):
            raise InputError(f"{side} must be a number of pixels or 'container', not {size!r}.")


def _row(feed: Feed, plots: Sequence[Plot], headed: bool) -> Json:
    views = [_placed(feed, plot) for plot in plots]
    if headed:
        views = [
            {"title": {"text": plot.heading, "fontSize": 12}, **view} if plot.heading else view
            for plot, view in zip(plots, views, strict=True)
        ]
    return views[0] if len(views) == 1 else {"spacing": 28, "hconcat": views}


def _placed(feed: Feed, plot: Plot) -> Json:
    size = {"width": plot.width, "height": plot.height}
    if not plot.panels:
        return {**size, **layer([plot.view])}
    keys = [Field(panel) for panel in plot.panels]
    pooled = feed.without(*(group for group in ("model", "by", "fold") if group not in plot.panels))
    per_model = "model" in feed.groups and "model" not in plot.panels
    rows = Field("n")
    note = mark(
        "text",
        [*pooled.counts(), calculate("panel_size", "n = " + count(rows) + " in all" * per_model)],
        {**pixels("width"), "text": "panel_size"},
        align="right",
        dy=-plot.top - 12,
        opacity=theme.MUTED,
    )
    header = {
        "title": None,
        "labelExpr": axis_labels(caption(AXIS_VALUE)),
        "labelAnchor": "start",
        "labelPadding": 2,
    }
    return {
        "transform": [
            keep(feed.in_panels(plot.panels)),
            calculate("panel", sorting(groups_order(keys), joined(map(text_of, keys)))),
        ],
        "facet": {"field": "panel", "type": "nominal", "header": header},
        "columns": plot.columns,
        "spacing": 24,
        "spec": {**size, **layer([plot.view, note])},
        "resolve": {
            "scale": dict.fromkeys(plot.independent, "independent"),
            "axis": {"x": "independent", "y": "independent"},
        },
    }
