"""Curves that sweep a threshold over the scores."""

from __future__ import annotations

from typing import Annotated

from typing_extensions import Unpack

from vlmetrics.charts.build import build
from vlmetrics.charts.declare import chart
from vlmetrics.charts.feeds.feed import Feed
from vlmetrics.charts.options import Averaging, CurveOptions, Data
from vlmetrics.charts.parts import curve_kinds
from vlmetrics.charts.parts.curve_plot import curve_plot
from vlmetrics.charts.parts.plot import Page
from vlmetrics.charts.parts.status import score_phrases
from vlmetrics.data.roles import Needs
from vlmetrics.data.source import Source
from vlmetrics.metrics.metric import Metric
from vlmetrics.metrics.ranking import roc_auc
from vlmetrics.spec import Spec


@chart
def roc_curve(
    data: Data = None,
    *,
    average: Averaging = None,
    max_fpr: Annotated[
        float | None, "Report the partial area up to this false positive rate."
    ] = None,
    **options: Unpack[CurveOptions],
) -> Spec:
    """True against false positive rate, with the area under the curve."""
    if max_fpr is None:
        return _curve(curve_kinds.ROC, data, average, options)
    partial = roc_auc.tweak("roc_auc", max_fpr=max_fpr)
    return _curve(
        curve_kinds.ROC, data, average, options, partial, f"AUC up to FPR {max_fpr:g}, standardised"
    )


@chart
def pr_curve(
    data: Data = None, *, average: Averaging = None, **options: Unpack[CurveOptions]
) -> Spec:
    """Precision against recall, with the average precision."""
    return _curve(curve_kinds.PRECISION_RECALL, data, average, options)


@chart
def det_curve(
    data: Data = None, *, average: Averaging = None, **options: Unpack[CurveOptions]
) -> Spec:
    """False negative against false positive rate, on normal deviate axes."""
    return _curve(curve_kinds.DET, data, average, options)


@chart
def gain_curve(
    data: Data = None, *, average: Averaging = None, **options: Unpack[CurveOptions]
) -> Spec:
    """The share of positives found among the highest-scored rows."""
    return _curve(curve_kinds.GAIN, data, average, options)


@chart
def lift_curve(
    data: Data = None, *, average: Averaging = None, **options: Unpack[CurveOptions]
) -> Spec:
    """How many times richer in positives the highest-scored rows are than all rows."""
    return _curve(curve_kinds.LIFT, data, average, options)


def _curve(
    kind: curve_kinds.CurveKind,
    data: Data,
    average: str | None,
    options: CurveOptions,
    metric: Metric | None = None,
    *phrases: str,
) -> Spec:
    def draw(feed: Feed) -> Page:
        plot = curve_plot(feed, kind, metric, average)
        folds = ["thin: folds"] * ("fold" in feed.groups and not feed.classes.scored)
        return Page(kind.title, [[plot]], [*score_phrases(feed, average), *folds, *phrases])

    return build(Source(data, options), Needs.SCORES, draw)
