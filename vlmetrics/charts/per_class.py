"""Label metrics for each class: as grouped bars, and as a report with averages."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Annotated, Literal

from typing_extensions import Unpack

from vlmetrics.charts.build import build
from vlmetrics.charts.declare import chart
from vlmetrics.charts.feeds.feed import Feed
from vlmetrics.charts.options import Data, LabelOptions, Metrics
from vlmetrics.charts.parts import readings, text, theme
from vlmetrics.charts.parts.marks import (
    AXIS_VALUE,
    axis_labels,
    bands,
    column_headings,
    layer,
    linear,
    mark,
)
from vlmetrics.charts.parts.panels import panels_of
from vlmetrics.charts.parts.plot import Page, Plot, Size
from vlmetrics.charts.parts.readings import average, index, label, note, support, value
from vlmetrics.charts.parts.status import class_phrases
from vlmetrics.data.roles import Needs
from vlmetrics.data.source import Source
from vlmetrics.errors import InputError
from vlmetrics.metrics.catalog import metric_set
from vlmetrics.metrics.labels import accuracy
from vlmetrics.metrics.measure import measure
from vlmetrics.metrics.metric import Family, Metric
from vlmetrics.spec import Spec
from vlmetrics.vega.derived import Named, Total
from vlmetrics.vega.expr import Expr, Field, formatted, is_finite, op, pick, where
from vlmetrics.vega.keys import order_of, text_of
from vlmetrics.vega.transforms import Json, calculate, derive, keep

_DEFAULT = ("precision", "recall", "f1")
_LONGEST_LABEL, _VALUE_WIDTH = 80, 27
_SMALL_PRINT: Json = {"align": "left", "fontSize": 10, "opacity": theme.MUTED}


@chart
def class_metrics(
    data: Data = None,
    *,
    metrics: Metrics = None,
    orient: Annotated[
        Literal["auto", "vertical", "horizontal"],
        "The bars' direction; 'auto' lays them flat for many classes or long names.",
    ] = "auto",
    **options: Unpack[LabelOptions],
) -> Spec:
    """Precision, recall and F1 of each class, as grouped bars."""
    chosen = _per_class_set(metrics)

    def draw(feed: Feed) -> Page:
        names = feed.classes.known
        panels = math.prod(len(feed.texts.get(group, "_")) for group in ("by", "model"))
        crowded = len(names) * len(chosen) * panels > 30 or text.width_of(names, 80, 0) > 34 * len(
            chosen
        )
        upright = orient == "vertical" or (orient == "auto" and not crowded)
        phrases = class_phrases(feed, labels=True, positive=False)
        return Page("Metrics by class", [[_bars(feed, chosen, upright)]], phrases)

    return build(Source(data, options), Needs.LABELS, draw)


@chart
def classification_report(
    data: Data = None,
    *,
    metrics: Metrics = None,
    sort: Annotated[
        Literal["label", "worst"], "'worst' puts the class with the worst last metric first."
    ] = "label",
    **options: Unpack[LabelOptions],
) -> Spec:
    """A row for each class, then accuracy and the macro and weighted averages."""
    chosen = _per_class_set(metrics)

    def draw(feed: Feed) -> Page:
        phrases = class_phrases(feed, labels=True, positive=False)
        if sort == "worst":
            phrases.append(f"worst {chosen[-1].title or chosen[-1].name} first")
        return Page("Classification report", [[report_rows(feed, chosen, sort)]], phrases)

    return build(Source(data, options), Needs.LABELS, draw)


def _per_class_set(metrics: Metrics) -> list[Metric]:
    chosen = metric_set(_DEFAULT if metrics is None else metrics)
    for metric in chosen:
        if metric.family is not Family.LABELS or not metric.is_per_class:
            raise InputError(
                f"{metric.name!r} does not come from one class's confusion counts. "
                "Show it with metric_table."
            )
    return chosen


def _bar_length(metrics: Sequence[Metric]) -> Named:
    """The value itself, or for a metric that can pass 1, its share of the largest."""
    bounded = [int(all(abs(end) <= 1 for end in metric.range)) for metric in metrics]
    length = where(is_finite(value), value, 0)
    if all(bounded):
        return Named("length", length)
    longest = Total("longest", abs(length), "max", within=(Field("metric"),))
    return Named(
        "length", where(pick(op("%", index, len(metrics)), bounded), length, length / longest | 0)
    )


def _bars(feed: Feed, metrics: Sequence[Metric], upright: bool) -> Plot:
    [branch] = measure([(metric, "per_class") for metric in metrics], feed.scoring, feed.groups)
    length = _bar_length(metrics)
    titles = [f"{metric.title or metric.name} " for metric in metrics]
    size = ("\nn = " if upright else "  (n = ") + text.count(support) + ("" if upright else ")")
    name = text.shortened(text_of(label), 24 if upright else _LONGEST_LABEL) + size
    transforms = [
        *readings.rows_of(feed, branch),
        *derive([length], feed.groups),
        calculate("class", text.sorting(order_of(label, feed.classes.declared) + label, name)),
        calculate("index", index),
        calculate("support", support),
        calculate("printed", readings.shown() + where(note, (": " + note), "")),
        calculate("tip", op("max", length, 0)),
    ]
    along, across = ("y", "x") if upright else ("x", "y")
    series: Json = {
        "field": "index",
        "type": "nominal",
        "scale": {"domain": list(range(len(metrics)))},
    }
    key = {
        "title": None,
        "labelExpr": axis_labels(pick(AXIS_VALUE, titles)),
        "symbolType": "square",
    }
    color = {**series, "scale": {**series["scale"], "range": list(theme.PALETTE)}, "legend": key}
    bars = mark(
        "bar",
        (),
        {along: {"field": "length", "stack": None}, "color": color},
        tooltip=readings.details(feed),
    )
    beside = _above_bars(feed) if upright else {"align": "left", "dx": 4}
    values = mark("text", (), {along: "tip", "text": "printed"}, fontSize=10, **beside)
    bounded = all(abs(end) <= 1 for metric in metrics for end in metric.range)
    lowest = -1 if any(metric.range[0] < 0 for metric in metrics) else 0
    ticks = {"title": None, "tickCount": 5, "format": ".1f"} if bounded else None
    lines = axis_labels(op("split", text.caption(AXIS_VALUE), "\n"))
    classes = {"title": None, "labelExpr": lines, "labelAngle": 0, "labelLimit": 0}
    names, lengths = bands(classes, paddingInner=0.18, paddingOuter=0.08), linear(lowest, 1, ticks)
    encoding: dict[str, Json] = {across: {"field": "class"}, f"{across}Offset": series}
    view = readings.numbers(
        feed, [layer([bars, values], (), **encoding)], transforms, "support", "index"
    )
    panels = panels_of(feed, "by", "model")
    # Headings of panels have no offset within their band, so the step is that of a whole class.
    step: Json = {"step": (39 if upright else 15) * len(metrics), "for": "position"}
    if upright:
        top = _VALUE_WIDTH if "width" in feed.fitted_sides else 12
        width: Size = step if feed.classes.complete else 520
        return Plot(view, names, lengths, width, 260, panels, top=top)
    return Plot(view, lengths, names, 380, step, panels)


def _above_bars(feed: Feed) -> Json:
    """Text that is too long for its bar's width stands on end: a reason, or a squeezed value."""
    on_end = note
    if "width" in feed.fitted_sides:
        on_end |= op("bandwidth", "xOffset") < _VALUE_WIDTH
    return {
        "angle": where(on_end, 270, 0),
        "align": where(on_end, "left", "center"),
        "dx": where(on_end, 4, 0),
        "dy": where(on_end, 0, -7),
    }


def report_rows(feed: Feed, metrics: Sequence[Metric] | None = None, sort: str = "label") -> Plot:
    metrics = metrics or metric_set(_DEFAULT)
    columns = len(metrics)
    requests: list[tuple[Metric, str | None]] = [
        (metric, kind) for kind in ("per_class", "macro", "weighted") for metric in metrics
    ]
    by_class, averaged = measure([*requests, (accuracy, None)], feed.scoring, feed.groups)
    column = Named("column", where(index < 3 * columns, op("%", index, columns), columns - 1))
    order: Expr = order_of(label, feed.classes.declared) + label
    if sort == "worst":
        merit = where(is_finite(value), op("atan", readings.sign * value) + 2, 0)
        last = Total("last_merit", where(column.eq(columns - 1), merit, 0), within=(label,))
        order = formatted(last, ".12f") + order
    class_row = Named(
        "row", text.sorting("1" + order, text.shortened(text_of(label), _LONGEST_LABEL))
    )
    summary_row = Named(
        "row", where(average, text.sorting("3" + average, average + " average"), "2\taccuracy")
    )
    length = _bar_length(metrics)

    def cells(transforms: list[Json], row: Named, bold: bool, *extra: str) -> Json:
        prepared = [
            *transforms,
            *derive([column, row, length], feed.groups),
            calculate("index", index),
            calculate("bar_start", column + 0.4),
            calculate("bar_end", column + 0.4 + 0.52 * abs(length)),
            *(calculate(name, support) for name in extra),
        ]
        bar = mark(
            "bar",
            (),
            {"x": "bar_start", "x2": "bar_end"},
            height=10,
            color=theme.NEUTRAL
            if bold
            else pick(op("%", column, len(theme.PALETTE)), theme.PALETTE),
            tooltip=readings.details(feed),
        )
        weight = "bold" if bold else "normal"
        printed = readings.shown() + where(note & is_finite(value), "*", "")
        figure = mark(
            "text", (), {"x": "bar_start"}, text=printed, align="right", dx=-6, fontWeight=weight
        )
        reason = mark(
            "text", [keep(~is_finite(value))], {"x": "bar_start"}, text=note, **_SMALL_PRINT
        )
        views = [bar, figure, reason]
        if extra:
            end = {"x": {"datum": columns + 0.45}}
            views.append(
                mark("text", [keep(column.eq(0))], end, text=text.count(support), align="right")
            )
        else:
            remark = "* " + readings.title + ": " + note
            remarked = [
                keep(note & average.eq("macro") & is_finite(value)),
                calculate("footnote", text.sorting("4" + index, "")),
            ]
            place = {"x": {"datum": 0}, "y": "footnote"}
            views.append(mark("text", remarked, place, text=remark, **_SMALL_PRINT))
        return readings.numbers(feed, views, prepared, "index", *extra)

    titles = [*(metric.title or metric.name for metric in metrics), "Support"]
    header = column_headings({place + 0.12: title for place, title in enumerate(titles)})
    names = {
        "title": None,
        "labelExpr": axis_labels(text.caption(AXIS_VALUE)),
        "labelLimit": 0,
        "grid": True,
        "tickBand": "extent",
    }
    view = layer(
        [
            cells(readings.rows_of(feed, by_class), class_row, False, "support"),
            cells(readings.rows_of(feed, averaged), summary_row, True),
        ],
        y={"field": "row"},
    )
    return Plot(
        view,
        linear(0, columns + 0.5, header),
        bands(names, padding=0),
        round(140 * (columns + 0.5)),
        {"step": 22},
        panels_of(feed, "by", "model"),
        top=18,
        heading="By class",
    )
