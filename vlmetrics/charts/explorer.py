"""One threshold, linked to the matrix, the metrics, both curves and the cost."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, TypeAlias

from typing_extensions import Unpack

from vlmetrics.charts.build import build, needs_of
from vlmetrics.charts.confusion import matrix
from vlmetrics.charts.declare import chart
from vlmetrics.charts.feeds.feed import Feed
from vlmetrics.charts.options import ClassOptions, Data, Metrics
from vlmetrics.charts.parts import curve_kinds
from vlmetrics.charts.parts.costs import COST_PARAMS, cost_of, cost_plot
from vlmetrics.charts.parts.curve_plot import curve_plot
from vlmetrics.charts.parts.legend import hue_of, model_index
from vlmetrics.charts.parts.marks import hue, mark
from vlmetrics.charts.parts.plot import Page, Plot
from vlmetrics.charts.table import table
from vlmetrics.data.roles import Needs
from vlmetrics.data.source import Source
from vlmetrics.errors import InputError
from vlmetrics.metrics import confusion, fields
from vlmetrics.metrics.catalog import metric_set
from vlmetrics.metrics.metric import Family, Metric
from vlmetrics.metrics.scoring import Scoring, Slider
from vlmetrics.spec import Spec
from vlmetrics.vega.derived import Named, Total
from vlmetrics.vega.expr import Label, Operand, Param, formatted, is_finite, where
from vlmetrics.vega.reduction import Reduction
from vlmetrics.vega.transforms import Json, derive, keep, reduce

FalsePositiveCost: TypeAlias = Annotated[float, "What a false positive costs, to begin with."]
FalseNegativeCost: TypeAlias = Annotated[float, "What a false negative costs, to begin with."]

CURVE_SIZE = 250
_ALERTS = Metric("alerts", fields.tp + fields.fp, title="Alerts", direction="none", format=",.2~f")
_COST = Metric(
    "cost", cost_of(fields.fp, fields.fn), title="Cost", direction="minimize", format=",.2~f"
)


@chart
def threshold_explorer(
    data: Data = None,
    *,
    metrics: Metrics = None,
    threshold: Annotated[float | None, "Where the slider starts. Default: 0.5."] = None,
    cost_fp: FalsePositiveCost = 1,
    cost_fn: FalseNegativeCost = 1,
    score_range: Annotated[
        tuple[float, float] | None, "The slider's ends. Default: the scores', or 0 and 1 if live."
    ] = None,
    **options: Unpack[ClassOptions],
) -> Spec:
    """Choose a threshold: a slider moves the matrix, the metrics, ROC, PR and the cost."""
    source = Source(data, {**options, "predicted": False})
    chosen = metric_set(("precision", "recall", "f1") if metrics is None else metrics)
    if chosen[0].family is Family.REGRESSION:
        raise InputError(f"{chosen[0].name!r} is a regression metric, which no threshold changes.")

    def draw(feed: Feed) -> Page:
        explorer = Explorer(feed, slider_for(feed, threshold, score_range), cost_fp, cost_fn)
        rows = [explorer.outcomes(chosen), explorer.curves(), [explorer.costs()]]
        return Page("Threshold explorer", rows, explorer.phrases, explorer.params)

    return build(source, needs_of(chosen, source) | Needs.SCORES | Needs.POSITIVE, draw)


def slider_for(feed: Feed, start: float | None, ends: tuple[float, float] | None = None) -> Slider:
    """Between 200 and 2,000 round steps over the scores."""
    seen = [feed.ranges[name] for name in feed.roles.scores if name in feed.ranges]
    low, high = ends or (min((r[0] for r in seen), default=0), max((r[1] for r in seen), default=1))
    if ends is None and low >= 0 and high <= 1:
        low, high = 0, 1 if high > 0.1 or high == 0 else high
    if ends and not low < high:
        raise InputError(f"score_range must be a low end and a higher one, not {ends!r}.")
    exponent = math.floor(math.log10((high - low or 1) / 200))
    step = 10.0**exponent
    if start is None:
        start = 0.5 if low <= 0.5 <= high else round((low + high) / 2, -exponent)
    low, high = math.floor(min(low, start) / step) * step, math.ceil(max(high, start) / step) * step
    return Slider(start, round(low, -exponent), round(max(high, low + step), -exponent), exponent)


class Explorer:
    """The plots that follow the slider."""

    def __init__(self, feed: Feed, slider: Slider, cost_fp: float, cost_fn: float) -> None:
        for name, cost in zip(COST_PARAMS, (cost_fp, cost_fn), strict=True):
            if not (isinstance(cost, int | float) and 0 <= cost < math.inf):
                raise InputError(f"{name} must be a number that is not negative, not {cost!r}.")
        self._feed, self._slider, self._costs = feed, slider, (cost_fp, cost_fn)
        self.scoring: Scoring = replace(feed.scoring, threshold=slider)

    @property
    def params(self) -> list[Json]:
        slider = self._slider
        ends = {"min": slider.low, "max": slider.high, "step": float(f"1e{slider.exponent}")}
        names = ("Cost of a false positive ", "Cost of a false negative ")
        return [
            {
                "name": "threshold",
                "value": slider.initial,
                "bind": {"input": "range", **ends, "name": "Threshold "},
            },
            *(
                {"name": param, "value": cost, "bind": {"input": "number", "name": name}}
                for param, cost, name in zip(COST_PARAMS, self._costs, names, strict=True)
            ),
        ]

    @property
    def phrases(self) -> list[Operand]:
        return [
            f"positive class: {self._feed.classes.positive}",
            "threshold: score ≥ " + formatted(Param("threshold"), ".12~g"),
            "costs: FP " + Param("cost_fp") + ", FN " + Param("cost_fn"),
        ]

    def outcomes(self, metrics: Sequence[Metric]) -> list[Plot]:
        feed, names = self._feed, {metric.name for metric in metrics}
        shown = [*metrics, *(extra for extra in (_ALERTS, _COST) if extra.name not in names)]
        figures = table(feed, self.scoring, shown, intervals=False, row_height=26)
        cells = replace(
            matrix(feed, self.scoring), columns=2, heading="Confusion matrix at the threshold"
        )
        return [replace(figures, heading="At the threshold"), cells]

    def curves(self, precision_first: bool = False) -> list[Plot]:
        kinds = [curve_kinds.ROC, curve_kinds.PRECISION_RECALL][:: -1 if precision_first else 1]
        plots = (
            curve_plot(self._feed, kind, overlay=[self._marker(kind)], size=CURVE_SIZE)
            for kind in kinds
        )
        return [replace(plot, columns=1) for plot in plots]

    def costs(self) -> Plot:
        return cost_plot(self._feed, self.scoring, self._slider)

    def _marker(self, kind: curve_kinds.CurveKind) -> Json:
        feed = self._feed
        reduction, to_cells = confusion.cells(self.scoring, feed.groups)
        positive = Label(feed.classes.positive or "")
        is_positive, is_alert = fields.actual.eq(positive), fields.predicted.eq(positive)
        tests = {
            "tp": is_positive & is_alert,
            "fp": ~is_positive & is_alert,
            "positives": is_positive,
            "negatives": ~is_positive,
        }
        counts = Reduction(
            "", tuple(Total(name, where(test, fields.count, 0)) for name, test in tests.items())
        )
        x, y = Named("x", kind.x), Named("y", kind.y)
        transforms = [
            *feed.reduce(reduction),
            *to_cells,
            *reduce(counts, feed.groups),
            *derive([x, y, hue_of(model_index(feed))], feed.groups),
            keep(is_finite(x) & is_finite(y)),
        ]
        place = {"x": "x", "y": "y", "color": hue()}
        return mark(
            "circle", transforms, place, size=130, opacity=1, stroke="white", strokeWidth=1.5
        )
