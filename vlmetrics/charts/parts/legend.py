"""Colours for series, and a legend whose text the chart computes."""

from __future__ import annotations

from collections.abc import Iterable

from vlmetrics.charts.feeds.feed import Feed
from vlmetrics.charts.parts.marks import hue, layer, mark, pixels
from vlmetrics.charts.parts.text import in_order, shortened
from vlmetrics.charts.parts.theme import PALETTE
from vlmetrics.vega.derived import Named, Running
from vlmetrics.vega.expr import Expr, Field, Label, Literal, Operand, lift, op, position
from vlmetrics.vega.keys import text_of
from vlmetrics.vega.transforms import Json, calculate, derive

ROW_HEIGHT = 17


def model_index(feed: Feed) -> Expr:
    """Each model's place from 0. With embedded data it holds when a filter hides a model."""
    if "model" not in feed.groups:
        return Literal(0)
    if "model" in feed.texts:
        return position(Field("model"), map(Label, feed.texts["model"]))
    order = Named("model_order", in_order(Field("model")))
    return Running("model_rank", order, order, op="dense_rank", across=(*feed.groups, "label")) - 1


def class_index(feed: Feed) -> Expr:
    return position(Field("label"), map(Label, feed.classes.scored))


def hue_of(index: Expr) -> Named:
    return Named("hue", op("%", index, len(PALETTE)))


def model_prefix(feed: Feed) -> Expr | str:
    return shortened(text_of(Field("model")), 30) + "  " if "model" in feed.groups else ""


def legend(
    feed: Feed,
    transforms: Iterable[Json],
    row: Operand,
    text: Operand,
    color: Field | None,
    **style: object,
) -> Json:
    """One entry per row of data, to the right of the plot. `row` counts lines from the top."""
    line = Named("legend_row", lift(row))
    offset = Field("legend_row") * ROW_HEIGHT + 6
    words = mark(
        "text",
        (),
        {**pixels("width"), "text": "legend_text"},
        align="left",
        dx=34 if color is not None else 14,
        yOffset=offset,
        lineHeight=14,
        **style,
    )
    swatch = mark(
        "point",
        (),
        {**pixels("width"), "color": hue()},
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
