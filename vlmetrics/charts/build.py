"""The passes that every chart with rows goes through, in order."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from vlmetrics.charts.feeds.feed import Feed
from vlmetrics.charts.feeds.rows import EmbeddedFeed, LiveFeed
from vlmetrics.charts.parts.page import compose
from vlmetrics.charts.parts.plot import Page
from vlmetrics.data.roles import Needs
from vlmetrics.data.source import Source
from vlmetrics.errors import InputError
from vlmetrics.metrics import fields
from vlmetrics.metrics.metric import Family, Metric
from vlmetrics.metrics.probabilities import top_k_accuracy
from vlmetrics.metrics.readings import needs_probabilities
from vlmetrics.spec import Spec

MOST_EMBEDDED_ROWS = 5_000

_FAMILY_NEEDS = {
    Family.LABELS: Needs.LABELS,
    Family.RANKING: Needs.SCORES,
    Family.PROBABILITIES: Needs.SCORES,
    Family.REGRESSION: Needs.NUMBERS,
}


def build(source: Source, needs: Needs, draw: Callable[[Feed], Page]) -> Spec:
    """Read the source, choose where its rows go, and draw the page on them."""
    options = source.options
    if options.get("unit") and options.get("by") is None:
        raise InputError("unit groups the dates in by. Name the column of dates with by.")
    if options.get("threshold") is not None and Needs.LABELS in needs:
        if source.labels_come_from_scores:
            needs |= Needs.POSITIVE
        elif Needs.POSITIVE not in needs:
            source.note("The predicted column is used as it is; threshold does not change it.")
    if source.live:
        feed: Feed = LiveFeed(source, source.live, needs)
        return compose(feed, draw(feed))

    # Imported here so that help and live specs need no data frame library.
    from vlmetrics.charts.feeds.summary import SummaryFeed
    from vlmetrics.data.rows import load_rows

    rows = load_rows(source, needs)
    embed = options.get("embed") or "auto"
    if embed == "rows" or (embed == "auto" and rows.count <= MOST_EMBEDDED_ROWS):
        feed = EmbeddedFeed(source, rows, needs)
    elif not rows.roles.numbers and rows.whole_weights:
        feed = EmbeddedFeed(source, rows, needs, counted=True)
    else:
        reduced = SummaryFeed(source, rows)
        page = draw(reduced)
        if embed == "summary" or len(reduced.summary) <= rows.count:
            return compose(reduced, page)
        feed = EmbeddedFeed(source, rows, needs)
    return compose(feed, draw(feed))


def needs_of(metrics: Iterable[Metric], source: Source) -> Needs:
    """What a chart of these metrics must read."""
    needs = Needs(0)
    for metric in metrics:
        needs |= _FAMILY_NEEDS[metric.family]
        if needs_probabilities(metric):
            needs |= Needs.PROBABILITIES
        if metric.reads(fields.order):
            needs |= Needs.ORDER
        if metric.formula is top_k_accuracy.formula and len(source.columns("score")) == 1:
            raise InputError(f"{metric.name} needs one score column per class.")
    return needs
