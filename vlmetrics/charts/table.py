"""Any metrics in a table: models side by side, or a row for each slice."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

from typing_extensions import Unpack

from vlmetrics.charts.build import build, needs_of
from vlmetrics.charts.declare import chart
from vlmetrics.charts.defaults import chosen_metrics
from vlmetrics.charts.feeds.feed import Feed
from vlmetrics.charts.options import AnyOptions, Averaging, Data, Metrics
from vlmetrics.charts.over_time import is_timeline, over_time
from vlmetrics.charts.parts import readings, text, theme
from vlmetrics.charts.parts.marks import AXIS_VALUE, axis_labels, bands, layer, mark
from vlmetrics.charts.parts.plot import Page, Plot
from vlmetrics.charts.parts.readings import ONE_READING, index, is_pooled, label, note, sign, value
from vlmetrics.charts.parts.status import metric_phrases
from vlmetrics.data.source import Source
from vlmetrics.metrics.measure import Branch, measure
from vlmetrics.metrics.metric import Metric
from vlmetrics.metrics.scoring import Scoring
from vlmetrics.metrics.statistics import Estimate
from vlmetrics.spec import Spec
from vlmetrics.vega.derived import Named, Total
from vlmetrics.vega.expr import (
    Expr,
    Field,
    Operand,
    formatted,
    is_finite,
    is_valid,
    lift,
    op,
    where,
)
from vlmetrics.vega.keys import ALL, order_of, text_of
from vlmetrics.vega.transforms import Json, calculate, derive, keep

SMALL_SLICE = 30
_by, _model = Field("by"), Field("model")


@chart
def metric_table(
    data: Data = None,
    *,
    metrics: Metrics = None,
    average: Averaging = None,
    intervals: Annotated[bool, "Show 95% intervals where a sound one exists."] = True,
    **options: Unpack[AnyOptions],
) -> Spec:
    """Any metrics in a table, by model, slice or fold."""
    source = Source(data, options)
    chosen = chosen_metrics(metrics, source)

    def draw(feed: Feed) -> Page:
        phrases = metric_phrases(feed, chosen, average)
        if is_timeline(feed, chosen, average):
            phrases += [
                f"by {options['unit']}",
                *["bands: 95% intervals"] * _has_intervals(chosen, intervals),
            ]
            return Page(
                "Metrics over time",
                [[over_time(feed, feed.scoring, chosen, average, intervals)]],
                phrases,
            )
        plot = table(feed, feed.scoring, chosen, average, intervals)
        return Page("Metrics", [[plot]], [*phrases, *table_phrases(feed, chosen, intervals)])

    return build(source, needs_of(chosen, source), draw)


def table_phrases(feed: Feed, metrics: Sequence[Metric], intervals: bool) -> list[str]:
    if "fold" in feed.groups:
        return ["mean ± SD over folds"]
    ranges = ["ranges: 95% intervals"] * _has_intervals(metrics, intervals)
    return ranges + ["best in bold"] * ("model" in feed.groups)


def _has_intervals(metrics: Sequence[Metric], asked: bool) -> bool:
    return asked and any(isinstance(metric.expr, Estimate) for metric in metrics)


def table(
    feed: Feed,
    scoring: Scoring,
    metrics: Sequence[Metric],
    average: str | None = None,
    intervals: bool = True,
    row_height: int = 34,
    across: bool = False,
) -> Plot:
    """Metrics run down the table, or `across` it, as they always do where there are slices."""
    sliced, folded = "by" in feed.groups, "fold" in feed.groups
    across |= sliced
    requests = [(metric, average) for metric in metrics]
    branches = measure(requests, scoring, feed.groups, intervals=intervals and not folded)
    views = [_cells(feed, branch, across) for branch in branches]
    if sliced and folded:
        pooled = feed.without("by")
        overall = measure([r for r in requests if not r[0].compares_slices], scoring, pooled.groups)
        views += [_cells(pooled, branch, across, as_overall=True) for branch in overall]
    if sliced:
        views.append(_slice_sizes(feed))
    lines = axis_labels(op("split", text.caption(AXIS_VALUE), "\n"))
    named_average = average or feed.classes.positive is None
    qualified = any(m.compares_slices or (m.is_per_class and named_average) for m in metrics)
    header_height = 30 if across and qualified else 18
    header = {
        "title": None,
        "orient": "top",
        "labelExpr": lines,
        "labelAngle": 0,
        "labelFontWeight": "bold",
        "labelPadding": header_height - 12,
        "labelLimit": 0,
    }
    names = {"title": None, "labelExpr": lines, "labelLimit": 0, "grid": True, "tickBand": "extent"}
    view = layer(views, x={"field": "column"}, y={"field": "row"})
    titles = [metric.title or metric.name for metric in metrics]
    column_width = text.width_of(titles if across else feed.texts.get("model", ()), 40)
    step = {"step": max(112 if across else 136, column_width + 16)}
    x, y = bands(header, padding=0), bands(names, padding=0)
    return Plot(view, x, y, step, {"step": row_height}, top=header_height, heading="Metrics")


def _cells(feed: Feed, branch: Branch, across: bool, as_overall: bool = False) -> Json:
    groups, folded = feed.groups, "fold" in feed.groups
    margin = "fold" if folded else None if branch.compares_slices else "by"
    transforms = readings.rows_of(feed, branch, margin)
    if as_overall or branch.compares_slices:
        transforms.append(calculate("by", ALL))
    figure: Expr = value
    main, detail = readings.shown(), readings.interval_text
    extra: list[Field] = []
    reported: list[Json] = []
    shown: list[Json] = []
    if folded:
        mean, spread, pooled, _ = readings.over_folds()
        extra, reported, shown = [mean, spread, pooled], [keep(~is_pooled)], [keep(is_pooled)]
        figure = where(is_finite(mean), mean, value)
        main = readings.shown(figure) + where(is_finite(mean), " ± " + readings.shown(spread), "")
        detail = where(is_finite(mean), "pooled " + readings.shown(), "pooled; n/a in a fold")
    elif margin in groups:
        is_overall = _by.eq(ALL)
        of_all = where(is_overall & is_finite(value), value, None)
        extra = [Total("overall", of_all, "max", within=ONE_READING, across=("by",))]
        reported = [keep(~is_overall)]
    transforms += [*derive(extra, groups), calculate("index", index)]

    is_best: Operand = 0
    if "model" in groups:
        merit = Named(
            "merit",
            where(
                is_finite(figure) & is_valid(sign), where(sign, sign * figure, -abs(figure)), None
            ),
        )
        best = Total("best", merit, "max", within=ONE_READING, across=("model",))
        worst = replace(best, name="worst", op="min")
        shown += derive([best, worst], groups, extra)
        is_best = is_finite(merit) & merit.eq(best) & (best > worst)
    row, column = _position(feed, branch, across, as_overall)
    shown += [
        calculate("row", row),
        calculate("column", column),
        calculate("figure", main),
        calculate("detail", where(is_finite(figure), detail | note | "", note | "")),
    ]
    under = Field("detail")
    texts = [
        mark(
            "text",
            (),
            {"text": "figure"},
            fontSize=12,
            dy=where(under, -6, 0),
            fontWeight=where(lift(is_best), "bold", "normal") if "model" in groups else "normal",
            tooltip=readings.details(feed, figure),
        ),
        mark("text", (), {"text": "detail"}, fontSize=9, dy=8, opacity=theme.MUTED),
    ]
    if as_overall:
        return layer(texts, [*transforms, *shown])
    names = [field.name for field in extra]
    if branch.follows_slider:
        names, reported = [*names, "threshold"], [*reported, readings.AT_THRESHOLD]
    return readings.numbers(feed, [layer(texts, shown)], transforms, "index", *names, only=reported)


def _position(feed: Feed, branch: Branch, across: bool, as_overall: bool) -> tuple[Expr, Expr]:
    """The cell's row and column."""
    sliced = "by" in feed.groups or as_overall
    order: Expr = formatted(index, "04d")
    qualifier = where(readings.average, "(" + readings.average + ")", "")
    if branch.per_class:
        order += order_of(label, feed.classes.declared) + label
        qualifier = "of " + text.shortened(text_of(label), 24)
    if branch.compares_slices:
        qualifier = lift("(largest gap)")
    name = readings.title + where(qualifier, ("\n" if across else " ") + qualifier, "")
    metric = text.sorting(order, name)
    if sliced:
        return _slice_row(feed), metric
    model = lift("\t" if across else "\tValue")
    if "model" in feed.groups:
        model = text.sorting(order_of(_model) + _model, text.shortened(text_of(_model), 30))
    return (model, metric) if across else (metric, model)


def _slice_row(feed: Feed) -> Expr:
    keys = [_by, _model] if "model" in feed.groups else [_by]
    names = (text.shortened(text.slice_name(key), 60) for key in keys)
    return text.sorting(text.groups_order(keys) + text.joined(keys, ""), text.joined(names))


def _slice_sizes(feed: Feed) -> Json:
    size = Field("n")
    small = (size < SMALL_SLICE) & _by.ne(ALL)
    transforms = [
        *feed.without("fold").counts("by"),
        keep(size > 0),
        calculate("row", _slice_row(feed)),
        calculate("column", "\tn"),
    ]
    figure = mark("text", (), None, text=text.count(size), fontSize=12, dy=where(small, -6, 0))
    flag = mark(
        "text", [keep(small)], None, text="small slice", fontSize=9, dy=8, color=theme.CAUTION
    )
    return layer([figure, flag], transforms)
