"""Short ways to write marks, layers and channels."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from vlmetrics.charts.parts.theme import NEUTRAL, PALETTE
from vlmetrics.vega.expr import Expr, Field, Operand, pick, position, record
from vlmetrics.vega.printer import to_vega
from vlmetrics.vega.transforms import Json

ONE_ROW: Json = {"data": {"values": [{}]}}
"""Merged into a mark, draws it once whatever the data."""


def mark(
    kind: str,
    transforms: Iterable[Json] = (),
    encoding: Mapping[str, Any] | None = None,
    **style: Any,
) -> Json:
    """A unit view. In `encoding` a string is a field; in `style` a formula is evaluated per row."""
    properties = {
        name: {"expr": to_vega(value)} if isinstance(value, Expr) else value
        for name, value in style.items()
    }
    channels = {
        channel: {"field": value} if isinstance(value, str) else value
        for channel, value in (encoding or {}).items()
    }
    view = {
        "transform": list(transforms),
        "mark": {"type": kind, **properties},
        "encoding": channels,
    }
    return {key: value for key, value in view.items() if value}


def layer(views: Iterable[Json], transforms: Iterable[Json] = (), **encoding: Json) -> Json:
    """Views that share transforms, and scales or fields given per channel."""
    view = {"transform": list(transforms), "encoding": encoding, "layer": list(views)}
    return {key: value for key, value in view.items() if value}


def readout(view: Json, fields: Sequence[str], transforms: Iterable[Json] = ()) -> Json:
    """Mark a layer's rows as the chart's numbers. `values()` runs `transforms` on them first."""
    return {"readout": (tuple(fields), list(transforms)), **view}


def pixels(x: float | str = 0, y: float | str = 0) -> Json:
    """A position on the panel, not on its scales. "width" and "height" are its far edges."""
    return {"x": {"value": x}, "y": {"value": y}}


def at(**data: float) -> Json:
    """Constant positions on the scales."""
    return {channel: {"datum": value} for channel, value in data.items()}


def linear(low: float, high: float, axis: Json | None) -> Json:
    """A fixed scale: it holds still under filters, and does not warn when there is no data."""
    scale = {"domain": [low, high], "nice": False, "zero": False}
    return {"type": "quantitative", "scale": scale, "axis": axis and {"grid": True, **axis}}


def bands(axis: Json | None, **scale: float) -> Json:
    """A discrete scale over values made by `text.sorting`."""
    return {"type": "nominal", "scale": {"type": "band", **scale}, "axis": axis}


def rate_axis(title: str) -> Json:
    return linear(0, 1, {"title": title, "values": [0, 0.2, 0.4, 0.6, 0.8, 1], "format": ".1f"})


def hue(field: str = "hue") -> Json:
    """Colour by a position in the palette; -1 is neutral."""
    scale = {"domain": list(range(-1, len(PALETTE))), "range": [NEUTRAL, *PALETTE]}
    return {"field": field, "type": "nominal", "scale": scale, "legend": None}


def tooltip(lines: Mapping[str, Operand]) -> Expr:
    """Keys are ours, never the user's: the tooltip library gives `title` and `image` a meaning."""
    return record(lines)


def axis_labels(text: Expr) -> str:
    """A `labelExpr` from a formula of `AXIS_VALUE`."""
    return to_vega(text)


AXIS_VALUE = Field("value")


def column_headings(titles: Mapping[float, str]) -> Json:
    """An axis that prints each title above the plot, starting at its place."""
    places = [round(place, 6) for place in titles]
    return {
        "title": None,
        "orient": "top",
        "grid": False,
        "values": places,
        "labelExpr": axis_labels(pick(position(AXIS_VALUE, places), titles.values())),
        "labelAlign": "left",
        "labelFontWeight": "bold",
        "labelFlush": False,
        "labelOverlap": False,
    }
