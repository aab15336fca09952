"""The cost of mistakes at every threshold, and the cheapest threshold."""

from __future__ import annotations

from vlmetrics.charts.feeds.feed import Feed
from vlmetrics.charts.parts import text, theme
from vlmetrics.charts.parts.axes import Axis, extent
from vlmetrics.charts.parts.legend import hue_of, legend, model_index, model_prefix
from vlmetrics.charts.parts.marks import AXIS_VALUE, axis_labels, hue, layer, linear, mark, readout
from vlmetrics.charts.parts.panels import panels_of
from vlmetrics.charts.parts.plot import Plot
from vlmetrics.metrics import confusion, curves, fields
from vlmetrics.metrics.scoring import Scoring, Slider
from vlmetrics.vega.derived import Named, Total
from vlmetrics.vega.expr import (
    Expr,
    Field,
    Literal,
    Param,
    array,
    clamp,
    exp,
    formatted,
    greatest,
    is_valid,
    least,
    log,
    op,
    where,
)
from vlmetrics.vega.transforms import Json, calculate, derive, keep, repeat, row_number

COST_PARAMS = ("cost_fp", "cost_fn")
# A number box gives text, which is empty while the reader types.
_cost_fp, _cost_fn = (greatest(op("toNumber", Param(name)) | 0, 0) for name in COST_PARAMS)
_LOGIT_TICKS = (-6.9068, -4.5951, -2.9444, -1.3863, 0, 1.3863, 2.9444, 4.5951, 6.9068)
_LOGIT_END = 7.0


def cost_of(false_positives: Expr, false_negatives: Expr) -> Expr:
    return _cost_fp * false_positives + _cost_fn * false_negatives


def cost_plot(feed: Feed, scoring: Scoring, slider: Slider) -> Plot:
    title = "Threshold"
    if (slider.low, slider.high) == (0, 1):
        labels = axis_labels(formatted(1 / (1 + exp(-AXIS_VALUE)), ".3~f"))
        axis = {
            "title": title + " (logit scale)",
            "values": list(_LOGIT_TICKS),
            "labelExpr": labels,
        }
        x_scale = linear(-_LOGIT_END, _LOGIT_END, axis)
    else:
        ticks = [
            round(slider.low + (slider.high - slider.low) * i / 4, -slider.exponent)
            for i in range(5)
        ]
        x_scale = linear(slider.low, slider.high, {"title": title, "values": ticks, "format": "~g"})
    views = [
        _cost_lines(feed, scoring, slider, x_scale["scale"]["domain"]),
        _cheapest(feed, scoring, slider),
    ]
    return Plot(
        layer(views),
        x_scale,
        linear(0, 1, None),
        520,
        170,
        panels_of(feed, "by"),
        columns=1,
        heading="Cost at every threshold",
    )


def _position(threshold: Expr, slider: Slider) -> Expr:
    """Probabilities go on a logit scale, where 0.017 is not squashed against the axis."""
    if (slider.low, slider.high) != (0, 1):
        return clamp(threshold, slider.low, slider.high)
    inside = clamp(threshold, 1e-6, 1 - 1e-6)
    return clamp(log(inside / (1 - inside)), -_LOGIT_END, _LOGIT_END)


def _cost_axis(positives: Expr, negatives: Expr) -> Axis:
    """Up to a little above the better of alerting on everything and on nothing."""
    trivial = least(cost_of(negatives, Literal(0)), cost_of(Literal(0), positives))
    return Axis("cost", Literal(0), extent("cost", trivial * 1.1)[1], steps=4)


def _cost_lines(feed: Feed, scoring: Scoring, slider: Slider, ends: tuple[float, float]) -> Json:
    stops, _ = confusion.cells(scoring, feed.groups)
    axis = _cost_axis(fields.positives, fields.negatives)
    cost = cost_of(fields.running_fp, fields.positives - fields.running_tp)
    x, y = Named("x", _position(fields.threshold, slider)), Named("y", least(axis.place(cost), 2))
    lowest = Total("lowest_threshold", fields.threshold, "min")
    transforms = [
        *feed.reduce(stops),
        *derive([x, y, lowest, hue_of(model_index(feed))], feed.groups),
    ]
    path = {
        "x": "x",
        "y": "y",
        "color": hue(),
        "order": {"field": "threshold", "type": "quantitative"},
    }
    if "model" in feed.groups:
        path["detail"] = {"field": "model", "type": "nominal"}
    current = [
        keep(fields.threshold.eq(lowest)),
        calculate("current", _position(Param("threshold"), slider)),
    ]
    upright = {"x": "current", "y": {"datum": 0}, "y2": {"datum": 1}}
    views = [
        axis.guide("y", "Cost", panels_of(feed, "by"), ends),
        mark("line", (), path, interpolate="step-before", strokeWidth=1.8, clip=True),
        mark("rule", current, upright, color=theme.NEUTRAL, strokeWidth=1.5),
    ]
    return layer(views, transforms)


def _cheapest(feed: Feed, scoring: Scoring, slider: Slider) -> Json:
    tp, fp, silent = Field("tp"), Field("fp"), Field("no_alerts")
    positives, negatives = Total("positives", tp, "max"), Total("negatives", fp, "max")
    highest = Total("highest_threshold", fields.threshold, "max")
    cost = Named("cost", where(silent, cost_of(Literal(0), positives), cost_of(fp, positives - tp)))
    cut = Named("cheapest_threshold", where(silent, None, fields.threshold))
    axis = _cost_axis(positives, negatives)
    x = Named("x", _position(where(silent, slider.high, fields.threshold), slider))
    y = Named("y", axis.place(cost))
    known = (positives, negatives, highest)
    transforms = [
        *feed.reduce(curves.corners(scoring)),
        *derive(known, feed.groups),
        # Raising no alert at all is a choice too, and sometimes the cheapest.
        *repeat({silent.name: where(fields.threshold.eq(highest), array([0, 1]), array([0]))}),
        *derive([cost, cut], feed.groups, known),
        # Of equally cheap thresholds the highest wins, as it raises the fewest alerts.
        row_number("place", feed.groups, "cost", "-no_alerts", "-threshold"),
        keep(Field("place").eq(1)),
        *derive([x, y, hue_of(model_index(feed))], feed.groups, (*known, cost)),
    ]
    where_cheapest = where(
        is_valid(cut), "cheapest at " + formatted(cut, ".4~g"), "cheapest with no alerts"
    )
    entry = model_prefix(feed) + where_cheapest + ": cost " + text.count(cost)
    views = [
        mark(
            "point",
            (),
            {"x": "x", "y": "y", "color": hue()},
            shape="diamond",
            filled=True,
            size=150,
            opacity=1,
            stroke="white",
        ),
        legend(feed, (), model_index(feed), entry, Field("hue")),
    ]
    as_values = repeat({"metric": array([cut.name, "cheapest_cost"]), "value": array([cut, cost])})
    return readout(
        layer(views, transforms), ("metric", "value", *panels_of(feed, "model", "by")), as_values
    )
