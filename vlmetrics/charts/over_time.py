"""Metrics period by period: a strip for each, above the number of rows."""

from __future__ import annotations

from collections.abc import Sequence

from vlmetrics.charts.feeds.feed import Feed
from vlmetrics.charts.parts import readings, text, theme
from vlmetrics.charts.parts.axes import Axis
from vlmetrics.charts.parts.legend import hue_of, legend, model_index, model_prefix
from vlmetrics.charts.parts.marks import at, hue, layer, linear, mark, tooltip
from vlmetrics.charts.parts.plot import Plot
from vlmetrics.charts.parts.readings import high, low, note, value
from vlmetrics.metrics.measure import Branch, measure
from vlmetrics.metrics.metric import Metric
from vlmetrics.metrics.scoring import Scoring
from vlmetrics.vega.derived import Named, Running, Total
from vlmetrics.vega.expr import Field, Literal, ceil, is_finite, op, where
from vlmetrics.vega.keys import ALL, text_of
from vlmetrics.vega.transforms import Json, calculate, derive, keep

_STRIP, _COUNTS, _GAP = 110, 44, 34
_MOST_TICKS = 7
_by = Field("by")
_SERIES = ("by", "model")
# A date alone is read as UTC, but one with an hour would be read in the viewer's time zone.
_time = Named("time", op("toDate", text_of(_by) + where(op("length", text_of(_by)) > 10, "Z", "")))
_first = Total("first_time", _time, "min", across=_SERIES)
_last = Total("last_time", _time, "max", across=_SERIES)
_x = Named("x", where(_last > _first, 0.02 + 0.96 * (_time - _first) / (_last - _first), 0.5))
_is_dated = op("test", op("regexp", r"^\d{4}-"), text_of(_by))


def is_timeline(feed: Feed, metrics: Sequence[Metric], average: str | None) -> bool:
    """Whether the slices are periods, in each of which a model has one value per metric."""
    one_value = average != "per_class" and not any(metric.compares_slices for metric in metrics)
    return bool(feed.options.get("unit")) and one_value and "fold" not in feed.groups


def over_time(
    feed: Feed,
    scoring: Scoring,
    metrics: Sequence[Metric],
    average: str | None,
    intervals: bool = True,
) -> Plot:
    height = len(metrics) * (_STRIP + _GAP) + _COUNTS
    views = [_periods(feed, _COUNTS / height)]
    for index, metric in enumerate(metrics):
        top = 1 - index * (_STRIP + _GAP) / height
        [branch] = measure([(metric, average)], scoring, feed.groups, intervals=intervals)
        views.append(_strip(feed, branch, index, (top - _STRIP / height, top)))
    unit = linear(0, 1, None)
    return Plot(layer(views), unit, unit, 600, height, top=20, heading="Over time")


def _strip(feed: Feed, branch: Branch, index: int, span: tuple[float, float]) -> Json:
    bottom, top = (round(end, 6) for end in span)
    lower, upper = (
        where(is_finite(bound), bound, where(is_finite(value), value, None))
        for bound in (low, high)
    )
    least, most = (
        Total("y_least", lower, "min", across=_SERIES),
        Total("y_most", upper, "max", across=_SERIES),
    )
    axis = Axis("y", least, most, bottom, top, steps=3)
    heights = [Named(f"{field.name}_place", axis.place(field)) for field in (value, low, high)]
    color = hue_of(model_index(feed))
    path = {"x": "x", "y": "value_place", "color": hue()}
    # A line breaks at each period that has no value.
    breaks = Running("breaks", where(is_finite(value), 0, 1), _time, across=("by",))
    stretch = Named("stretch", model_index(feed) + ":" + breaks)
    series = {"detail": {"field": stretch.name, "type": "nominal"}}
    band = {**path, **series, "y": {"field": "low_place", "stack": None}, "y2": "high_place"}
    details = readings.details(feed, Interval=readings.interval_text | "n/a")
    defined = [
        mark("area", [keep(is_finite(low))], band, opacity=0.14),
        mark("line", (), {**path, **series}, strokeWidth=1.8),
        mark("circle", (), path, size=22, opacity=1, tooltip=details),
    ]
    undefined = mark(
        "text",
        [keep(~is_finite(value))],
        {**path, **at(y=bottom)},
        text="×",
        dy=-5,
        tooltip=details,
    )
    periods = layer(
        [axis.guide("y", "", ()), layer(defined, [keep(is_finite(value))]), undefined],
        [keep(_is_dated), *derive([_x, *heights, color, stretch], feed.groups)],
    )
    entry = model_prefix(feed) + readings.shown() + " overall" + where(note, ": " + note, "")
    gaps = Total("undefined_periods", where(_by.ne(ALL) & ~is_finite(value), 1, 0), across=_SERIES)
    name = readings.full_title + where(gaps > 0, " (×: n/a)", "")
    is_first = model_index(feed).eq(
        Total("first_model", model_index(feed), "min", across=("model",))
    )
    overall = [
        legend(feed, (), model_index(feed), entry, color, level=top),
        mark(
            "text",
            [*derive([is_first], feed.groups), keep(is_first)],
            at(x=0, y=top),
            text=name,
            align="left",
            dy=-12,
            fontWeight="bold",
        ),
    ]
    transforms = [*readings.rows_of(feed, branch, "by"), calculate("index", index)]
    views = [periods, layer(overall, [*derive([gaps], feed.groups), keep(_by.eq(ALL))])]
    return readings.numbers(feed, views, transforms, "index", only=[keep(_by.ne(ALL))])


def _periods(feed: Feed, top: float) -> Json:
    """The time axis, and how many rows each period has."""
    size = Field("n")
    rows = Total("period_rows", size, "max", across=("model",))
    axis = Axis(
        "rows",
        Literal(0),
        Total("most_rows", size, "max", across=_SERIES),
        0,
        round(top, 6),
        steps=1,
    )
    number = Running("period", _time, _time, op="dense_rank", across=_SERIES)
    periods = Total("periods", number, "max", across=_SERIES)
    one_model = Running(
        "model_number",
        model_index(feed),
        Named("model_place", model_index(feed)),
        op="dense_rank",
        across=("model",),
    )
    transforms = [
        *feed.counts(),
        keep(_is_dated & (size > 0)),
        *derive([_x, Named("bar_top", axis.place(rows)), periods, one_model], feed.groups),
        keep(one_model.eq(1)),
    ]
    ticks = [keep(op("%", number - 1, ceil(periods / _MOST_TICKS)).eq(0))]
    details = tooltip({"Period": text_of(_by), "Rows": text.count(rows)})
    views = [
        axis.guide("y", "", ()),
        mark(
            "rule",
            (),
            {"x": "x", "y": "bar_top", **at(y2=0)},
            color=theme.NEUTRAL,
            strokeWidth=op("clamp", 360 / periods, 0.5, 16),
            tooltip=details,
        ),
        mark(
            "text",
            [keep(number.eq(1))],
            at(x=0, y=top),
            text="Rows",
            align="left",
            dy=-10,
            fontWeight="bold",
        ),
        mark(
            "text",
            ticks,
            {"x": "x", **at(y=0)},
            text=op("replace", text_of(_by), "T", " "),
            **theme.TICK_LABELS["x"],
        ),
    ]
    return layer(views, transforms)
