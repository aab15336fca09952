"""Colours for series, and a legend whose text the chart computes."""

from __future__ import annotations

from collections.abc import Iterable

from vlmetrics.charts.feeds.feed import Feed
from vlmetrics.charts.parts.marks import at, hue, layer, mark, pixels
from vlmetrics.charts.parts.text import shortened
from vlmetrics.charts.parts.theme import PALETTE
from vlmetrics.vega.derived import Named
from vlmetrics.vega.expr import Expr, Field, Label, Literal, Operand, lift, op, position
from vlmetrics.vega.keys import text_of
from vlmetrics.vega.transforms import Json, calculate, derive

ROW_HEIGHT = 17
LEGEND_WIDTH = 190


def model_index(feed: Feed) -> Expr:
    return feed.place("model") if "model" in feed.groups else Literal(0)


def class_index(feed: Feed) -> Expr:
    return position(Field("label"), map(Label, feed.classes.scored))


def hue_of(index: Expr) -> Named:
    return Named("hue", op("%", index, len(PALETTE)))


def model_prefix(feed: Feed) -> Expr | str:
    return shortened(text_of(Field("model")), 30) + ": " if "model" in feed.groups else ""


def legend(
    feed: Feed,
    transforms: Iterable[Json],
    row: Operand,
    text: Operand,
    color: Field | None,
    level: float | None = None,
    **style: object,
) -> Json:
    """One entry per row of data, to the right of the plot. `row` counts lines down from
    the top, or from a `level` on the y scale.
    """
    corner = {**pixels("width"), **({} if level is None else at(y=level))}
    line = Named("legend_row", lift(row))
    offset = Field("legend_row") * ROW_HEIGHT + 6
    words = mark(
        "text",
        (),
        {**corner, "text": "legend_text"},
        align="left",
        dx=34 if color is not None else 14,
        yOffset=offset,
        lineHeight=14,
        **style,
    )
    swatch = mark(
        "point",
        (),
        {**corner, "color": hue()},
        shape="stroke",
        size=200,
        strokeWidth=3,
        opacity=1,
        xOffset=21,
        yOffset=offset,
    )
    needed = [line] if color is None else [line, color]
    prepared = [*transforms, *derive(needed, feed.groups), calculate("legend_text", text)]
    return layer([words] if color is None else [swatch, words], prepared)
