"""Lays plots out under a title and a subtitle, as one spec."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from vlmetrics.charts.feeds.feed import Feed
from vlmetrics.charts.feeds.rows import LiveFeed
from vlmetrics.charts.parts import theme
from vlmetrics.charts.parts.marks import layer
from vlmetrics.charts.parts.panels import tiled
from vlmetrics.charts.parts.plot import Page, Plot
from vlmetrics.charts.parts.status import status, theme_of
from vlmetrics.errors import InputError
from vlmetrics.spec import Spec
from vlmetrics.vega.schema import SCHEMA_URL
from vlmetrics.vega.transforms import Json
from vlmetrics.vega.views import share_transforms


def compose(feed: Feed, page: Page) -> Spec:
    options = feed.options
    [first, *others] = [plot for row in page.rows for plot in row]
    sizes = asked_sizes(options)
    if others:
        if "container" in sizes.values():
            raise InputError(
                "Vega-Lite cannot fit a page of several plots to its container. Leave width and "
                "height out, or make each plot as a chart of its own."
            )
        header = {"width": 1, "height": 1, **status(feed, page.phrases, 0)}
        body: Json = {"spacing": 18, "vconcat": [header, *(_row(feed, row) for row in page.rows)]}
    else:
        fitted: Json = dict.fromkeys(feed.fitted_sides, "container")
        plot = replace(tiled(feed, replace(first, **fitted)), **sizes)
        subtitle = status(feed, page.phrases, plot.top + 10, narrow="width" in fitted)
        body = {"width": plot.width, "height": plot.height, **layer([plot.layers, subtitle])}
    root = feed.root()
    params = [*feed.filter_params(), *page.params]
    document = {
        **heading(page.title, options),
        # New rows and controls bring longer text, for which Vega must make room again.
        **({"autosize": {"resize": True}} if feed.source.live or params else {}),
        **({"params": params} if params else {}),
        **({"transform": root["transform"]} if root["transform"] else {}),
        **share_transforms(body),
        "config": theme.config(theme_of(feed)),
        "data": root["data"],
    }
    if isinstance(feed, LiveFeed):
        return Spec(
            feed.live.finish(document, feed.delivery),
            feed.source.notes,
            host=feed.live.host,
            placeholders=feed.delivery.placeholders,
        )
    return Spec(document, feed.source.notes, holds_rows=not feed.summarised)


def heading(title: str, options: Mapping[str, Any]) -> Json:
    """The first keys of every spec."""
    text = options["title"] if options.get("title") is not None else title
    # The space keeps a title such as "constructor" from being looked up as a property.
    shown = {"title": text if " " in text else text + " "} if text else {}
    return {"$schema": SCHEMA_URL, **shown}


def asked_sizes(options: Mapping[str, Any]) -> Json:
    sizes = {side: options[side] for side in ("width", "height") if options.get(side) is not None}
    for side, size in sizes.items():
        if size != "container" and not (isinstance(size, int | float) and 0 < size < math.inf):
            raise InputError(f"{side} must be a number of pixels or 'container', not {size!r}.")
    return sizes


def _row(feed: Feed, plots: Sequence[Plot]) -> Json:
    views = [_headed(tiled(feed, plot)) for plot in plots]
    return views[0] if len(views) == 1 else {"spacing": 28, "hconcat": views}


def _headed(plot: Plot) -> Json:
    title = {"title": {"text": plot.heading, "fontSize": 12}} if plot.heading else {}
    return {**title, "width": plot.width, "height": plot.height, **plot.layers}
