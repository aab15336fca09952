"""Decision curve analysis: whether acting on a model beats treating everyone or no one."""

from __future__ import annotations

from typing_extensions import Unpack

from vlmetrics.charts.build import build
from vlmetrics.charts.declare import chart
from vlmetrics.charts.feeds.feed import Feed
from vlmetrics.charts.options import ClassOptions, Data
from vlmetrics.charts.parts import text, theme
from vlmetrics.charts.parts.axes import Axis, extent
from vlmetrics.charts.parts.legend import LEGEND_WIDTH, legend
from vlmetrics.charts.parts.marks import hue, layer, linear, mark, rate_axis, readout, tooltip
from vlmetrics.charts.parts.panels import panels_of
from vlmetrics.charts.parts.plot import Page, Plot
from vlmetrics.charts.parts.series import Series
from vlmetrics.charts.parts.status import score_phrases
from vlmetrics.data.roles import Needs
from vlmetrics.data.source import Source
from vlmetrics.metrics import curves, fields
from vlmetrics.spec import Spec
from vlmetrics.vega.derived import Named, Running, Total
from vlmetrics.vega.expr import Field, formatted, lift, where
from vlmetrics.vega.reduction import Reduction
from vlmetrics.vega.transforms import calculate, derive, keep

_STOPS = 100


@chart
def decision_curve(data: Data = None, **options: Unpack[ClassOptions]) -> Spec:
    """Net benefit at each threshold probability, beside treating all and treating none."""

    def draw(feed: Feed) -> Page:
        dashed = ["dashed: treat all", "zero: treat none"][Series(feed).by_class :]
        return Page("Decision curve", [[_plot(feed)]], [*score_phrases(feed), *dashed])

    return build(Source(data, options), Needs.SCORES | Needs.PROBABILITIES, draw)


def _plot(feed: Feed) -> Plot:
    series, stop = Series(feed), Field("stop")
    source = curves.contrast(feed.scoring, series.contrast)
    stops = Reduction(
        "stops", curves.class_counts, (curves.stop_below(fields.threshold, -2),), source=source
    )

    pos, neg = Named("pos_here", fields.pos | 0), Named("neg_here", fields.neg | 0)
    tp, fp = Running("tp", pos, stop, descending=True), Running("fp", neg, stop, descending=True)
    positives, negatives = Total("positives", pos), Total("negatives", neg)
    threshold = Named("threshold", stop / _STOPS)
    odds = threshold / (1 - threshold)
    benefit = Named("value", (tp - fp * odds) / (positives + negatives))
    treat_all = Named("treat_all", (positives - negatives * odds) / (positives + negatives))
    most = extent("y", positives / (positives + negatives))[1]
    axis = Axis("y", most * -0.1, most)
    heights = [Named(f"{line.name}_place", axis.place(line)) for line in (benefit, treat_all)]
    every_stop = {"start": 0, "stop": _STOPS}
    transforms = [
        *feed.reduce(stops),
        {
            "impute": "pos",
            "key": "stop",
            "keyvals": every_stop,
            "groupby": list(series.groups),
            "value": 0,
        },
        *derive([*heights, Named("zero_place", axis.place(0)), series.hue], series.groups),
        keep((stop >= 0) & (stop < _STOPS)),
        calculate("metric", "net_benefit"),
    ]

    path = {"x": "threshold", "y": "value_place", "detail": series.detail}
    details = {
        **series.names,
        "Threshold": formatted(threshold, ".2f"),
        "Net benefit": text.number(benefit),
        "True positives": text.count(tp),
        "False positives": text.count(fp),
    }
    at_start = stop.eq(0)
    views = [
        axis.guide("y", "Net benefit", series.panels),
        mark(
            "rule",
            [keep(at_start)],
            {"x": {"datum": 0}, "x2": {"datum": 1}, "y": "zero_place"},
            color=theme.NEUTRAL,
        ),
        mark("line", (), {**path, "color": hue()}, strokeWidth=2, clip=True),
        mark("point", [keep(heights[0] >= 0)], path, opacity=0, size=80, tooltip=tooltip(details)),
        *series.class_legend(at_start),
    ]
    if not series.by_class:
        dashed = mark(
            "line",
            (),
            {**path, "y": "treat_all_place"},
            **theme.DASHED,
            strokeWidth=1,
            clip=True,
        )
        name = series.names.get("Model", "Model")
        entry = text.shortened(lift(name), 30) + where(positives > 0, "", " (no positives)")
        views[2:2] = [dashed, legend(feed, [keep(at_start)], series.index, entry, Field("hue"))]
    x, y = rate_axis("Threshold probability"), linear(0, 1, None)
    reported = ("metric", "value", "threshold", "label", *panels_of(feed, "model", "by"))
    return Plot(
        readout(layer(views, transforms), (*reported, "index"), [calculate("index", stop)]),
        x,
        y,
        380,
        300,
        series.panels,
        right=LEGEND_WIDTH,
    )
