"""Predicted numbers against actual ones, and the residuals."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated, Literal

from typing_extensions import Unpack

from vlmetrics.charts.build import build, needs_of
from vlmetrics.charts.declare import chart
from vlmetrics.charts.defaults import REGRESSION
from vlmetrics.charts.feeds.feed import Feed
from vlmetrics.charts.options import Data, Metrics, RegressionOptions
from vlmetrics.charts.parts import readings, text
from vlmetrics.charts.parts.axes import Axis
from vlmetrics.charts.parts.legend import hue_of, legend, model_index
from vlmetrics.charts.parts.marks import hue, layer, linear, mark, tooltip
from vlmetrics.charts.parts.panels import panels_of
from vlmetrics.charts.parts.plot import Page, Plot
from vlmetrics.charts.parts.scatter import Span, reference_line, scatter
from vlmetrics.data.source import Source
from vlmetrics.errors import InputError
from vlmetrics.metrics.catalog import metric_set
from vlmetrics.metrics.fields import actual, error, predicted, weight
from vlmetrics.metrics.measure import measure
from vlmetrics.metrics.metric import Family, Metric
from vlmetrics.spec import Spec
from vlmetrics.vega.derived import Named, Running, Total
from vlmetrics.vega.expr import (
    Expr,
    Field,
    clamp,
    floor,
    formatted,
    log,
    op,
    where,
)
from vlmetrics.vega.expr import Literal as Constant
from vlmetrics.vega.reduction import Reduction
from vlmetrics.vega.transforms import Json, calculate, derive, keep, row_number

Kind = Literal["all", "scatter", "histogram", "quantiles"]
RESIDUAL = "Residual (actual − predicted)"
_MOST_QUANTILES, _MANY_ROWS = 600, 10_000
_count = Field("count")


@chart
def prediction_error(
    data: Data = None, *, metrics: Metrics = None, **options: Unpack[RegressionOptions]
) -> Spec:
    """Actual against predicted values on equal axes, with RMSE, MAE and R²."""
    source, chosen = Source(data, options), _regression_set(metrics)

    def draw(feed: Feed) -> Page:
        return Page(
            "Prediction error", [[error_plot(feed, chosen)]], ["dashed: actual = predicted"]
        )

    return build(source, needs_of(chosen, source), draw)


@chart
def residuals(
    data: Data = None,
    *,
    kind: Annotated[
        Kind, "Against the prediction, as a histogram, as a normal quantile plot, or all three."
    ] = "all",
    metrics: Metrics = None,
    **options: Unpack[RegressionOptions],
) -> Spec:
    """Actual minus predicted: against the prediction, as a histogram and as normal quantiles."""
    source, chosen = Source(data, options), _regression_set(metrics)

    def draw(feed: Feed) -> Page:
        return Page(
            "Residuals", [[residual_plot(feed, chosen, kind)]], ["above 0: predicted too low"]
        )

    return build(source, needs_of(chosen, source), draw)


def _regression_set(metrics: Metrics) -> list[Metric]:
    chosen = metric_set(REGRESSION if metrics is None else metrics)
    if chosen[0].family is not Family.REGRESSION:
        raise InputError(f"{chosen[0].name!r} is not a regression metric.")
    return chosen


def error_plot(feed: Feed, metrics: Sequence[Metric]) -> Plot:
    both = Span("value", (actual, predicted), steps=8)
    transforms, marks = scatter(feed, predicted, actual, (both, both), ("Predicted", "Actual"))
    guides = [
        both.axis.guide("x", "Predicted", feed.groups),
        both.axis.guide("y", "Actual", feed.groups),
    ]
    identity = reference_line(_one_row(feed), x=0, y=0, x2=1, y2=1)
    views = [layer([*guides, *marks, identity], transforms)]
    return _plot(feed, views, metrics, (340, 340), 2, "Actual against predicted")


def residual_plot(feed: Feed, metrics: Sequence[Metric], kind: Kind = "all") -> Plot:
    """The parts stand side by side on one residual axis."""
    up = Span("residual", (error,))
    parts = {"scatter": _against_prediction, "histogram": _histogram, "quantiles": _quantiles}
    spans = {"scatter": (0, 0.42), "histogram": (0.47, 0.64), "quantiles": (0.69, 1)}
    shown = spans if kind == "all" else {kind: (0, 1)}
    views: list[Json] = []
    for name, span in shown.items():
        transforms, marks = parts[name](feed, up, span)
        zero = [*_one_row(feed), calculate("zero", clamp(up.axis.place(0), 0, 1))]
        level = (
            [] if name == "quantiles" else [reference_line(zero, x=span[0], x2=span[1], y="zero")]
        )
        guide = [up.axis.guide("y", RESIDUAL, feed.groups)] if not views else []
        views.append(layer([*guide, *marks, *level], transforms))
    wide = kind == "all"
    return _plot(feed, views, metrics, (760 if wide else 340, 280), 1 if wide else 2, "Residuals")


def _plot(
    feed: Feed,
    views: Sequence[Json],
    metrics: Sequence[Metric],
    size: tuple[int, int],
    columns: int,
    heading: str,
) -> Plot:
    layers, unit = list(views), linear(0, 1, None)
    for branch in measure([(metric, None) for metric in metrics], feed.scoring, feed.groups):
        entry = (
            readings.title + " " + readings.shown() + where(readings.note, ": " + readings.note, "")
        )
        figures = legend(feed, (), readings.index, entry, None, fontSize=12)
        layers.append(readings.numbers(feed, [figures], readings.rows_of(feed, branch)))
    return Plot(
        layer(layers),
        unit,
        unit,
        *size,
        panels_of(feed, "by", "model"),
        columns,
        right=130 * bool(metrics),
        heading=heading,
    )


def _one_row(feed: Feed) -> list[Json]:
    return [row_number("row_number", feed.groups, "count"), keep(Field("row_number").eq(1))]


def _against_prediction(
    feed: Feed, up: Span, span: tuple[float, float]
) -> tuple[list[Json], list[Json]]:
    across = Span("predicted", (predicted,), *span)
    transforms, marks = scatter(feed, predicted, error, (across, up), ("Predicted", "Residual"))
    return transforms, [across.axis.guide("x", "Predicted", feed.groups), *marks]


def _histogram(feed: Feed, up: Span, span: tuple[float, float]) -> tuple[list[Json], list[Json]]:
    bins = 80 if feed.rows and feed.rows.count > _MANY_ROWS else 24
    reduction = Reduction(
        "histogram", (Total("count", weight), *up.carried), (up.cell("bin", error, bins),)
    )
    across = Axis("count", Constant(0), Total("most_count", _count, "max"), *span, steps=2)
    place = Field("bin")
    edges = [Named("y_start", (place + 0.05) / bins), Named("y_end", (place + 0.95) / bins)]
    needed = [*edges, Named("x_end", across.place(_count)), up.axis.high, hue_of(model_index(feed))]
    low, high = (
        formatted(up.axis.low + (place + step) / bins * (up.axis.high - up.axis.low), ",.4~g")
        for step in (0, 1)
    )
    bars = mark(
        "rect",
        (),
        {"x": "x_end", "x2": {"datum": span[0]}, "y": "y_start", "y2": "y_end", "color": hue()},
        opacity=0.75,
        tooltip=tooltip({"Residual": low + " to " + high, "Rows": text.count(_count)}),
    )
    transforms = [*feed.reduce(reduction), *derive(needed, feed.groups)]
    return transforms, [across.guide("x", "Rows", feed.groups), bars]


def _quantiles(feed: Feed, up: Span, span: tuple[float, float]) -> tuple[list[Json], list[Json]]:
    """Thinned evenly in the logit of the rank, which keeps every point of the far tails."""
    distinct = Reduction("errors", (Total("weight", weight),), (error,))
    residual = Field("error")
    rank = Named("share", (Running("rank", weight, residual) - weight / 2) / Total("n", weight))
    many = Total("points", Constant(1)) > _MOST_QUANTILES
    step = Named("step", where(many, floor(log(rank / (1 - rank)) * 12), residual))
    totals = (Total("share", rank, "max"), Total("error", residual, "max"), Total("count", weight))
    carried = Span(up.name, (residual,)).carried
    reduction = Reduction("quantiles", (*totals, *carried), bins=(step,), source=distinct)

    normal = Named("normal", op("quantileNormal", Field("share")))
    reach = Total("normal_reach", abs(normal), "max")
    across = Axis("normal", -reach, reach, *span, steps=5)
    # The reference line passes through the quartiles, as R's qqline does.
    lower, upper = (
        [
            Total(f"{side}_{f.name}", where(Field("share") >= share, f, None), "min")
            for f in (normal, residual)
        ]
        for side, share in (("lower", 0.25), ("upper", 0.75))
    )
    slope = Named("slope", (upper[1] - lower[1]) / (upper[0] - lower[0]) | 0)

    def on_line(name: str, end: Expr) -> list[Named]:
        """Where the line leaves the panel, at its side or sooner at its top or bottom."""
        height = clamp(lower[1] + slope * (end - lower[0]), up.axis.low, up.axis.high)
        along = where(slope > 0, lower[0] + (height - lower[1]) / slope, end)
        return [Named(f"{name}_x", across.place(along)), Named(f"{name}_y", up.axis.place(height))]

    needed = [Named("x", across.place(normal)), Named("y", up.axis.place(residual))]
    needed += [
        *on_line("start", across.low),
        *on_line("end", across.high),
        hue_of(model_index(feed)),
    ]
    details = {"Residual": formatted(residual, ",.6~g"), "Percentile": text.percent(Field("share"))}
    views = [
        across.guide("x", "Normal quantile", feed.groups),
        mark(
            "circle",
            (),
            {"x": "x", "y": "y", "color": hue()},
            size=12,
            opacity=0.7,
            tooltip=tooltip(details),
        ),
        reference_line(_one_row(feed), x="start_x", x2="end_x", y="start_y", y2="end_y"),
    ]
    return [*feed.reduce(reduction), *derive(needed, feed.groups)], views
