"""A whole evaluation in one spec: the headline numbers, then the charts that suit the task."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from typing_extensions import Unpack

from vlmetrics.charts import confusion, defaults, regression
from vlmetrics.charts.build import build, needs_of
from vlmetrics.charts.calibration import calibration_plot
from vlmetrics.charts.declare import chart
from vlmetrics.charts.explorer import (
    CURVE_SIZE,
    Explorer,
    FalseNegativeCost,
    FalsePositiveCost,
    slider_for,
)
from vlmetrics.charts.feeds.feed import Feed
from vlmetrics.charts.options import Averaging, Data, Metrics, ReportOptions
from vlmetrics.charts.over_time import is_timeline, over_time
from vlmetrics.charts.parts import curve_kinds
from vlmetrics.charts.parts.curve_plot import curve_plot
from vlmetrics.charts.parts.plot import Page, Plot
from vlmetrics.charts.parts.status import metric_phrases
from vlmetrics.charts.per_class import report_rows
from vlmetrics.charts.table import table, table_phrases
from vlmetrics.data.roles import Needs
from vlmetrics.data.source import Source
from vlmetrics.metrics.catalog import metric_set
from vlmetrics.metrics.metric import Family, Metric
from vlmetrics.metrics.scoring import Scoring
from vlmetrics.spec import Spec

IMBALANCED = 0.2
"""Below this share of positives, precision-recall comes before ROC."""


@chart
def report(
    data: Data = None,
    *,
    metrics: Metrics = None,
    average: Averaging = None,
    cost_fp: FalsePositiveCost = 1,
    cost_fn: FalseNegativeCost = 1,
    **options: Unpack[ReportOptions],
) -> Spec:
    """A complete evaluation of a binary, multiclass or regression model."""
    source = Source(data, options)
    chosen = defaults.chosen_metrics(metrics, source)
    needs = needs_of(chosen, source)
    if Needs.NUMBERS not in needs:
        needs |= Needs.LABELS | (Needs.SCORES if source.has_usable_scores() else Needs(0))

    def draw(feed: Feed) -> Page:
        whole = feed.without("by")
        if Needs.NUMBERS in needs:
            rows = [[regression.error_plot(whole, ())], [regression.residual_plot(whole, ())]]
            page = Page("Regression report", rows, ["regression"])
            return _with_headline(page, feed, feed.scoring, chosen, average)
        classes = feed.classes
        if feed.roles.scores and classes.positive is not None and len(classes.scored) <= 2:
            explorer = Explorer(whole, slider_for(feed, options.get("threshold")), cost_fp, cost_fn)
            scoring = feed.scoring if feed.scoring.has_predicted else explorer.scoring
            return _with_headline(_binary(whole, explorer), feed, scoring, chosen, average)
        page = Page(
            "Classification report", _classes(whole, average), metric_phrases(feed, chosen, average)
        )
        return _with_headline(page, feed, feed.scoring, chosen, average)

    return build(source, needs, draw)


def _with_headline(
    page: Page, feed: Feed, scoring: Scoring, metrics: Sequence[Metric], average: str | None
) -> Page:
    overall = [metric for metric in metrics if not metric.compares_slices]
    heading = "Headline"
    if page.params and scoring.has_predicted and any(m.family is Family.LABELS for m in metrics):
        heading += f", with labels from {feed.roles.classes['predicted']}"
    rows = [
        [
            replace(
                table(feed.without("by"), scoring, overall, average, across=True), heading=heading
            )
        ]
    ]
    slices = []
    if is_timeline(feed, metrics, average):
        slices = [[over_time(feed, scoring, metrics, average)]]
    elif "by" in feed.groups:
        slices = [[replace(table(feed, scoring, metrics, average), heading="By slice")]]
    phrases = [*page.phrases, *table_phrases(feed, metrics, intervals=True)]
    return replace(page, rows=[*rows[: bool(overall)], *page.rows, *slices], phrases=phrases)


def _binary(feed: Feed, explorer: Explorer) -> Page:
    rare = feed.share_of_positives < IMBALANCED
    last = [explorer.costs(), *_calibration(feed)]
    rows = [
        explorer.outcomes(metric_set(("precision", "recall", "f1"))),
        explorer.curves(rare),
        *([plot] for plot in last),
    ]
    return Page("Binary classification report", rows, explorer.phrases, explorer.params)


def _classes(feed: Feed, average: str | None) -> list[list[Plot]]:
    many = len(feed.classes.known) > confusion.MOST_READABLE_CLASSES
    plots = [report_rows(feed, sort="worst" if many else "label"), confusion.overview(feed)]
    side_by_side = len(feed.classes.known) <= 12 and "model" not in feed.groups
    rows = [plots] if side_by_side else [[plot] for plot in plots]
    if feed.roles.scores:
        kinds = (curve_kinds.ROC, curve_kinds.PRECISION_RECALL)
        rows.append([curve_plot(feed, kind, average=average, size=CURVE_SIZE) for kind in kinds])
        rows += [[plot] for plot in _calibration(feed)]
    return rows


def _calibration(feed: Feed) -> list[Plot]:
    """Nothing where the scores are known not to be probabilities."""
    ranges = [feed.ranges.get(name, (0, 1)) for name in feed.roles.scores]
    return [calibration_plot(feed)] if all(low >= 0 and high <= 1 for low, high in ranges) else []
