"""Whether predicted probabilities come true as often as they say."""

from __future__ import annotations

from typing import Annotated, Literal

from typing_extensions import Unpack

from vlmetrics.charts.build import build
from vlmetrics.charts.declare import chart
from vlmetrics.charts.feeds.feed import Feed
from vlmetrics.charts.options import ClassOptions, Data
from vlmetrics.charts.parts import readings, text, theme
from vlmetrics.charts.parts.legend import LEGEND_WIDTH, hue_of, legend, model_index
from vlmetrics.charts.parts.marks import ONE_ROW, at, hue, layer, linear, mark, rate_axis, tooltip
from vlmetrics.charts.parts.plot import Page, Plot
from vlmetrics.charts.parts.series import Series
from vlmetrics.charts.parts.status import score_phrases
from vlmetrics.data.roles import Needs
from vlmetrics.data.source import Source
from vlmetrics.errors import InputError
from vlmetrics.metrics import curves
from vlmetrics.metrics.fields import fractional, neg, pos, threshold, weight
from vlmetrics.metrics.measure import measure
from vlmetrics.metrics.probabilities import (
    brier_score_loss,
    expected_calibration_error,
    uniform_bin,
)
from vlmetrics.metrics.statistics import proportion
from vlmetrics.spec import Spec
from vlmetrics.vega.derived import Named, Running, Total
from vlmetrics.vega.expr import Field, ceil, clamp, greatest, sqrt, where
from vlmetrics.vega.expr import Literal as Constant
from vlmetrics.vega.keys import text_of
from vlmetrics.vega.reduction import Reduction
from vlmetrics.vega.transforms import Json, calculate, derive, keep

Strategy = Literal["uniform", "quantile"]
_MOST_BINS = 200
# The histogram hangs in a strip below the curve, on the same scales.
_FLOOR, _STRIP = -0.32, 0.2
_bin = Field("bin")
_rows = Named("rows", pos + neg)


@chart
def calibration_curve(
    data: Data = None,
    *,
    bins: Annotated[int, "How many bins."] = 10,
    strategy: Annotated[Strategy, "Bins of equal width, or with equally many rows."] = "uniform",
    **options: Unpack[ClassOptions],
) -> Spec:
    """The observed share of positives against the predicted probability, bin by bin."""
    if not (isinstance(bins, int) and 1 <= bins <= _MOST_BINS):
        raise InputError(f"bins must be a whole number from 1 to {_MOST_BINS}, not {bins!r}.")

    def draw(feed: Feed) -> Page:
        phrases = [*score_phrases(feed), f"{bins} {strategy} bins"]
        phrases += ["lines: 95% intervals"] * (not Series(feed).by_class)
        return Page("Calibration", [[calibration_plot(feed, bins, strategy)]], phrases)

    return build(Source(data, options), Needs.SCORES | Needs.PROBABILITIES, draw)


def calibration_plot(feed: Feed, bins: int = 10, strategy: Strategy = "uniform") -> Plot:
    series = Series(feed)
    uniform = _uniform_bins(series, bins)
    reduction = uniform if strategy == "uniform" else _quantile_bins(series, bins)
    diagonal = {
        **ONE_ROW,
        **mark("rule", (), at(x=0, y=0, x2=1, y2=1), **theme.DASHED),
    }
    y_axis = rate_axis("Observed share of positives")["axis"]
    views = [
        diagonal,
        _histogram(series, uniform, bins),
        _points(series, reduction),
        _figures(series, bins),
    ]
    x, y = rate_axis("Predicted probability"), linear(_FLOOR, 1, y_axis)
    return Plot(
        layer(views), x, y, 320, 420, series.panels, right=LEGEND_WIDTH, heading="Calibration"
    )


def _uniform_bins(series: Series, bins: int) -> Reduction:
    scoring = series.feed.scoring
    totals = (
        *curves.class_counts,
        Total("score_sum", weight * threshold),
        *[fractional] * scoring.weighted,
    )
    source = curves.contrast(scoring, series.contrast)
    return Reduction("bins", totals, (uniform_bin(threshold, bins),), source=source)


def _quantile_bins(series: Series, bins: int) -> Reduction:
    """scikit-learn's bins: an edge lies below a score just if its rank is below the score's."""
    scoring = series.feed.scoring
    below = Running("rows_up_to", _rows, threshold) - _rows
    last_rank = greatest(Total("all_rows", _rows) - 1, 1e-12)
    place = Named("bin", clamp(ceil(below * bins / last_rank) - 1, 0, bins - 1))
    totals = (Total("pos", pos), Total("neg", neg), Total("score_sum", _rows * threshold))
    flag = [Total("fractional", Field("fractional"), "max")] * scoring.weighted
    source = curves.distinct_scores(scoring, series.contrast)
    return Reduction("quantiles", (*totals, *flag), (place,), source=source)


def _points(series: Series, reduction: Reduction) -> Json:
    feed, rate = series.feed, proportion(pos, _rows)
    predicted, observed = (
        Named("predicted_share", Field("score_sum") / _rows),
        Named("observed_share", rate),
    )
    whole = ~Field("fractional")
    low, high = (
        Named(name, where(whole, bound, rate))
        for name, bound in zip(("low", "high"), rate.interval, strict=True)
    )
    largest = Total("largest_bin", _rows, "max", across=("model", "label"))
    area = Named("area", (6 + 50 * sqrt(_rows / largest)) * (1 if series.by_class else 2.5))
    first = Total("first_bin", _bin, "min")
    transforms = [
        *feed.reduce(reduction),
        *derive([predicted, observed, low, high, area, first, series.hue], series.groups),
    ]
    place = {"x": predicted.name, "y": observed.name, "color": hue()}
    lines = {
        **series.names,
        "Mean probability": text.number(predicted),
        "Observed share": text.number(observed)
        + " ("
        + text.count(pos)
        + " of "
        + text.count(_rows)
        + ")",
        "95% interval": where(whole, text.number(low) + " to " + text.number(high), "n/a"),
    }
    views = [
        mark(
            "line",
            (),
            {**place, "detail": series.detail},
            strokeWidth=1.2 if series.by_class else 1.8,
        ),
        mark("circle", (), place, size=area, opacity=1, tooltip=tooltip(lines)),
        *series.class_legend(_bin.eq(first), first_row=2.5),
    ]
    if not series.by_class:
        views.insert(0, mark("rule", (), {**place, "y": "low", "y2": "high"}, opacity=0.55))
    return layer(views, transforms)


def _histogram(series: Series, reduction: Reduction, bins: int) -> Json:
    feed = series.feed
    # Classes share one bar; each model has its own.
    rows = Total("bin_rows", _rows, within=(_bin,), across=("label",))
    slot = Named("slot", Constant(0) if series.by_class else series.index)
    slots = Total("last_slot", slot, "max", across=("model",)) + 1
    start = Named("bar_start", (_bin + 0.06 + 0.88 * slot / slots) / bins)
    end = Named("bar_end", start + 0.88 / slots / bins)
    top = Named(
        "bar_top",
        _FLOOR + _STRIP * sqrt(rows / Total("tallest", rows, "max", across=("model", "label"))),
    )
    color = hue_of(Constant(-1)) if series.by_class else series.hue
    first = Total("first_label", series.index, "min", within=(_bin,), across=("label",))
    transforms = [
        *feed.reduce(reduction),
        *derive([start, end, top, color, *[first] * series.by_class], series.groups),
    ]
    if series.by_class:
        transforms.append(keep(series.index.eq(first)))
    span = text.number(_bin / bins) + " to " + text.number((_bin + 1) / bins)
    bars = mark(
        "rect",
        (),
        {"x": start.name, "x2": end.name, "y": top.name, "y2": {"datum": _FLOOR}, "color": hue()},
        opacity=0.75,
        tooltip=tooltip({"Probability": span, "Rows": text.count(rows)}),
    )
    counts = mark(
        "text",
        [calculate("bar_middle", (start + end) / 2)],
        {"x": "bar_middle", "y": top.name},
        text=text.count(rows),
        angle=270,
        align="left",
        dx=3,
        fontSize=8,
        opacity=theme.MUTED,
    )
    readable = bins * max(len(feed.texts.get("model", ())), 1) <= 36
    return layer([bars, counts] if readable else [bars], transforms)


def _figures(series: Series, bins: int) -> Json:
    feed = series.feed
    error = expected_calibration_error.tweak("expected_calibration_error", bins=bins)
    [branch] = measure([(brier_score_loss, None), (error, None)], feed.scoring, feed.groups)
    name = where(readings.index, "Calibration error ", "Brier score ")
    entry = name + readings.shown() + where(readings.note, ": " + readings.note, "")
    if series.by_class or "model" not in feed.groups:
        views = [legend(feed, (), readings.index, entry, None)]
    else:
        model = model_index(feed)
        heading = text.shortened(text_of(Field("model")), 30)
        views = [
            legend(
                feed,
                [keep(readings.index.eq(0))],
                model * 3.5,
                heading,
                hue_of(model),
                fontWeight="bold",
            ),
            legend(feed, (), model * 3.5 + readings.index + 1, entry, None),
        ]
    return readings.numbers(feed, views, readings.rows_of(feed, branch))
