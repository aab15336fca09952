"""The confusion matrix, and its most confused pairs where it is too large to read."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated, Literal

from typing_extensions import Unpack

from vlmetrics.charts.build import build
from vlmetrics.charts.declare import chart
from vlmetrics.charts.feeds.feed import Feed
from vlmetrics.charts.options import Data, LabelOptions
from vlmetrics.charts.parts import text, theme
from vlmetrics.charts.parts.marks import (
    AXIS_VALUE,
    axis_labels,
    bands,
    layer,
    linear,
    mark,
    pixels,
    readout,
    tooltip,
)
from vlmetrics.charts.parts.panels import panels_of
from vlmetrics.charts.parts.plot import Page, Plot, Size
from vlmetrics.charts.parts.readings import AT_THRESHOLD
from vlmetrics.charts.parts.status import class_phrases
from vlmetrics.data.roles import Needs
from vlmetrics.data.source import Source
from vlmetrics.errors import InputError
from vlmetrics.metrics import confusion
from vlmetrics.metrics.fields import actual, all_rows, count, predicted, predicted_count, support
from vlmetrics.metrics.scoring import Scoring, Slider
from vlmetrics.spec import Spec
from vlmetrics.vega.derived import Named, Total
from vlmetrics.vega.expr import Expr, Field, formatted, least, op, where
from vlmetrics.vega.expr import Literal as Constant
from vlmetrics.vega.keys import encode, text_of
from vlmetrics.vega.transforms import Json, calculate, derive, keep, row_number

Normalize = Literal["actual", "predicted", "all"]

MOST_READABLE_CLASSES = 25
MOST_MATRIX_CLASSES = 500
PAIRS_SHOWN = 20
_WHOLES = {"actual": support, "predicted": predicted_count, "all": all_rows}
_WHOLE_NAMES = {"actual": "the actual class", "predicted": "the predicted class", "all": "all rows"}


@chart
def confusion_matrix(
    data: Data = None,
    *,
    normalize: Annotated[Normalize, "Each cell's share is of this."] = "actual",
    errors_only: Annotated[bool, "Shade only the mistakes."] = False,
    view: Annotated[
        Literal["auto", "matrix", "pairs"],
        "The whole matrix, or the most confused pairs; 'auto' shows pairs above 25 classes.",
    ] = "auto",
    rows: Annotated[
        Literal["actual", "predicted"], "What the rows are; yardstick has 'predicted'."
    ] = "actual",
    **options: Unpack[LabelOptions],
) -> Spec:
    """Count and share of every pair of actual and predicted class."""

    def draw(feed: Feed) -> Page:
        classes = len(_classes(feed, feed.scoring))
        phrases = class_phrases(feed, labels=True, positive=False)
        share = f"share of {_WHOLE_NAMES[normalize]}"
        if view == "pairs" or (view == "auto" and classes > MOST_READABLE_CLASSES):
            return Page("Most confused classes", [[_pairs(feed, normalize)]], [*phrases, share])
        if classes > MOST_MATRIX_CLASSES:
            raise InputError(
                f"A full matrix holds at most {MOST_MATRIX_CLASSES} classes, and there are "
                f"{classes:,}. Set view to 'pairs'."
            )
        plot = matrix(feed, feed.scoring, normalize, errors_only, rows)
        shading = f"shade: {share}" + ", mistakes only" * errors_only
        return Page("Confusion matrix", [[plot]], [*phrases, shading])

    return build(Source(data, options), Needs.LABELS, draw)


def overview(feed: Feed) -> Plot:
    """The matrix if it can be read, else the most confused pairs."""
    many = len(feed.classes.known) > MOST_READABLE_CLASSES
    return _pairs(feed, "actual") if many else matrix(feed, feed.scoring)


def matrix(
    feed: Feed,
    scoring: Scoring,
    normalize: Normalize = "actual",
    errors_only: bool = False,
    rows: str = "actual",
) -> Plot:
    names = _classes(feed, scoring)
    share = Named("share", count / _WHOLES[normalize])
    shaded = where(actual.eq(predicted), 0, share | 0) if errors_only else share | 0
    darkest = Total("darkest", shaded, "max") if errors_only or normalize == "all" else 1
    shade = Named("shade", shaded / darkest | 0)
    # The figures lie over their cell and catch the pointer, so they need its tooltip too.
    details = Named("details", _tooltip(share, normalize))
    cell_count = Total("cell_count", Constant(1))
    down, across = (actual, predicted) if rows == "actual" else (predicted, actual)
    first = feed.classes.declared
    reduction, to_cells = confusion.cells(scoring, feed.groups)
    transforms = [
        *feed.reduce(reduction),
        *to_cells,
        *_zeros(feed, names if scoring.threshold is not None else ()),
        *confusion.margins(feed.groups),
        *derive([share, shade, details, cell_count], feed.groups),
        calculate("row", text.in_order(down, first)),
        calculate("column", text.in_order(across, first)),
    ]
    colours = {"domain": [0, 0.5, 1], "range": list(theme.SHADES), "interpolate": "lab"}
    fill = {"field": "shade", "type": "quantitative", "scale": colours, "legend": None}
    gap = 1 if len(names) <= MOST_READABLE_CLASSES else 0
    cells = mark("rect", (), {"fill": fill}, tooltip=details)
    ink = where(shade > 0.62, theme.ON_DARK_SHADE, theme.ON_LIGHT_SHADE)
    roomy = len(names) <= 12
    counts = mark(
        "text",
        (),
        None,
        text=text.count(count),
        color=ink,
        opacity=where(count > 0, 1, 0.35),
        fontSize=(14 if 0 < len(names) <= 5 else 11) if roomy else 10,
        dy=where(count > 0, -6, 0),
        tooltip=details,
    )
    shares = mark(
        "text",
        [keep(count > 0)],
        None,
        text=text.percent(share),
        color=ink,
        fontSize=9,
        dy=8,
        tooltip=details,
    )
    printed = layer([counts, shares], [keep(cell_count <= MOST_READABLE_CLASSES**2)])

    step = _step(len(names))
    label_width = text.width_of(names, 40)
    caption = text.shortened(text.caption(AXIS_VALUE), 40)

    def classes(role: Field, **axis: object) -> Json:
        style = {
            "title": role.name.capitalize(),
            "labelExpr": axis_labels(caption),
            "labelLimit": 0,
        }
        small = {} if gap else {"labelFontSize": 8}
        return bands({**style, **small, **axis}, paddingInner=0.04 * gap, paddingOuter=0)

    flat = label_width < step if names else False
    view = layer([cells, printed], transforms, x={"field": "column"}, y={"field": "row"})
    size: Size = {"step": step} if feed.classes.complete or scoring.threshold is not None else 400
    return Plot(
        _reported(feed, scoring, view),
        classes(across, labelAngle=0 if flat else -40 if gap else -90),
        classes(down),
        size,
        size,
        panels_of(feed, "by", "model"),
        columns=max(2, len(feed.texts.get("model", ()))) if len(names) > 3 else 4,
        heading="Confusion matrix",
    )


def _pairs(feed: Feed, normalize: Normalize) -> Plot:
    share = Named("share", count / _WHOLES[normalize])
    confused = Total("confused_pairs", Constant(1))
    length = Named("length", count / Total("longest", count, "max"))
    rank = Field("pair_rank")
    names = (text.shortened(text_of(role), 80) for role in (actual, predicted))
    label_width = text.width_of(feed.classes.known, 80)
    two_lines = label_width > 150
    ranked = [
        *confusion.margins(feed.groups),
        keep(actual.ne(predicted) & (count > 0)),
        row_number(rank.name, feed.groups, "-count", "actual", "predicted"),
        *derive([share, confused, length], feed.groups),
        keep(rank <= PAIRS_SHOWN),
        calculate(
            "row",
            text.sorting(
                formatted(rank, "03d"), text.joined(names, "\n→ " if two_lines else " → ")
            ),
        ),
    ]
    lines = op("split", text.caption(AXIS_VALUE), "\n")
    axis = {
        "title": None,
        "labelExpr": axis_labels(lines),
        "labelLimit": 0,
        "labelOffset": -6 * two_lines,
    }
    bars = layer(
        [
            mark("bar", (), None, color=theme.PALETTE[0], tooltip=_tooltip(share, normalize)),
            mark(
                "text",
                (),
                None,
                text=text.count(count) + "  (" + text.percent(share) + ")",
                align="left",
                dx=5,
            ),
        ],
        x={"field": "length"},
        y={"field": "row"},
    )
    shown = text.count(least(confused, PAIRS_SHOWN)) + " of " + text.count(confused)
    place: Json = {"align": "right", "dy": 0 if panels_of(feed, "by", "model") else -9}
    header = mark(
        "text",
        [keep(rank.eq(1))],
        pixels("width"),
        text=shown + " confused pairs, actual → predicted",
        **place,
    )
    mistakes = Total("mistakes", where(actual.eq(predicted), 0, count))
    flawless = [
        *derive([mistakes], feed.groups),
        keep(mistakes.eq(0)),
        row_number("cell", feed.groups, "actual"),
    ]
    none = mark(
        "text", [*flawless, keep(Field("cell").eq(1))], pixels("width"), text="No mistakes", **place
    )
    # Only `values()` needs the padded diagonal: the picture shows mistakes alone.
    pairs, padding = confusion.cells(feed.scoring, feed.groups)
    view = layer([layer([bars, header], ranked), none], feed.reduce(pairs))
    return Plot(
        _reported(feed, feed.scoring, view, [*padding, *_zeros(feed, ())]),
        linear(0, 1.3, None),
        bands(axis, paddingInner=0.3),
        360,
        {"step": 32 if two_lines else 22},
        panels_of(feed, "by", "model"),
        top=14,
        heading="Most confused classes",
    )


def _classes(feed: Feed, scoring: Scoring) -> tuple[str, ...]:
    classes = feed.classes
    return (
        classes.known if scoring.threshold is None else (classes.negative, classes.positive or "")
    )


def _zeros(feed: Feed, classes: tuple[str, ...]) -> list[Json]:
    """Add the empty cells. Each panel gets every class that is known, so that panels line up."""
    known = classes or (feed.classes.known if feed.roles.groups else ())
    keys = {"keyvals": [encode(name) for name in known]} if known else {}
    fills = [("predicted", "actual"), ("actual", "predicted")][: 2 if known or feed.groups else 1]
    return [
        {"impute": "count", "key": key, **keys, "groupby": [*feed.groups, other], "value": 0}
        for key, other in fills
    ]


def _reported(feed: Feed, scoring: Scoring, view: Json, transforms: Sequence[Json] = ()) -> Json:
    fields = (*panels_of(feed, "model", "by"), "actual", "predicted", "count")
    if isinstance(scoring.threshold, Slider):
        return readout(view, (*fields, "threshold"), [*transforms, AT_THRESHOLD])
    return readout(view, fields, transforms)


def _step(classes: int) -> int:
    if classes > MOST_READABLE_CLASSES:
        return 10
    return 84 if classes <= 3 else 64 if classes <= 6 else 46 if classes <= 12 else 38


def _tooltip(share: Expr, normalize: Normalize) -> Expr:
    whole = f" of {_WHOLE_NAMES[normalize]} (" + text.count(_WHOLES[normalize]) + ")"
    return tooltip(
        {
            "Actual": text_of(actual),
            "Predicted": text_of(predicted),
            "Count": text.count(count),
            "Share": text.percent(share) + whole,
        }
    )
