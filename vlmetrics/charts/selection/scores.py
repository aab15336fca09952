"""Each fold's score, with the mean and the spread, from predictions or from finished scores."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

from typing_extensions import Unpack

from vlmetrics.charts.build import build, needs_of
from vlmetrics.charts.declare import chart
from vlmetrics.charts.defaults import chosen_metrics
from vlmetrics.charts.feeds.feed import Feed
from vlmetrics.charts.options import AnyOptions, Averaging, Data, Looks, Metrics
from vlmetrics.charts.parts import readings, text, theme
from vlmetrics.charts.parts.legend import hue_of, model_index
from vlmetrics.charts.parts.marks import column_headings, layer, linear
from vlmetrics.charts.parts.plot import Page, Plot
from vlmetrics.charts.parts.readings import index, is_pooled, label, value
from vlmetrics.charts.parts.status import metric_phrases
from vlmetrics.charts.selection.given_scores import given_scores
from vlmetrics.charts.selection.page import Scoring, counted, row_bands
from vlmetrics.charts.selection.strip import (
    ASIDE,
    FIGURE,
    ROW_HEIGHT,
    WIDTH,
    Strip,
    cell,
    row_in_section,
)
from vlmetrics.data.selection.fold_scores import holds_only_scores, read_fold_scores
from vlmetrics.data.source import Source
from vlmetrics.errors import InputError, listing
from vlmetrics.metrics.measure import Branch, measure
from vlmetrics.metrics.metric import Metric
from vlmetrics.spec import Spec
from vlmetrics.vega.expr import Expr, Field, Operand, formatted, is_finite, pick, where
from vlmetrics.vega.keys import ALL, order_of, text_of
from vlmetrics.vega.transforms import Json, calculate, derive, keep

_FOR_SCORES_TOO = {*Looks.__annotations__, "model", "fold", "metrics", "scoring"}


class _FoldSource(Source):
    """Here, unlike in other charts, a column named fold needs no keyword."""

    def columns(self, role: str, guess: bool = True) -> list[str]:
        return super().columns(role, guess or role == "fold")


@chart
def cv_scores(
    data: Data = None,
    *,
    metrics: Metrics = None,
    average: Averaging = None,
    scoring: Scoring = None,
    **options: Unpack[AnyOptions],
) -> Spec:
    """Each fold's score with mean and spread, from out-of-fold predictions or cross_validate."""
    given = {**options, "metrics": metrics, "average": average, "scoring": scoring}
    names_a_role = any(given.get(role) is not None for role in ("actual", "predicted", "score"))
    if not names_a_role and holds_only_scores(data):
        return _from_scores(data, given)
    source = _FoldSource(data, options)
    if not (names_a_role or source.live or source.has("actual") or source.has("predicted")):
        return _from_scores(source.table, given)
    source.required("fold", ", or make the table with out_of_fold")
    if scoring is not None:
        raise InputError("scoring names finished scores. With predictions, use metrics.")
    chosen = chosen_metrics(metrics, source)

    def draw(feed: Feed) -> Page:
        branches = measure([(metric, average) for metric in chosen], feed.scoring, feed.groups)
        view = layer(_rows(feed, branch, chosen) for branch in branches)
        columns = linear(0, 1, column_headings({FIGURE: "Mean ± SD", ASIDE: "Pooled"}))
        plot = Plot(view, columns, row_bands(), WIDTH, {"step": ROW_HEIGHT}, top=18)
        phrases = [*metric_phrases(feed, chosen, average), "dots: folds", "bars: mean ± SD"]
        return Page("Cross-validation scores", [[plot]], phrases)

    return build(source, needs_of(chosen, source), draw)


def _from_scores(data: Any, given: Mapping[str, Any]) -> Spec:
    unused = [name for name in given if given[name] is not None and name not in _FOR_SCORES_TOO]
    if unused:
        raise InputError(
            f"{listing(unused)} can only apply to predictions, and the data has no actual column. "
            "Name it with actual, or make a table of predictions with out_of_fold."
        )
    return given_scores(read_fold_scores(data, given), given)


def _rows(feed: Feed, branch: Branch, metrics: Sequence[Metric]) -> Json:
    mean, spread, pooled, folds = readings.over_folds()
    transforms = [
        *readings.rows_of(feed, branch, "fold"),
        *([calculate("by", ALL)] if branch.compares_slices else []),
        *derive([mean, spread, pooled], feed.groups),
        keep(~is_pooled),
        calculate("index", index),
    ]
    order: Expr = formatted(index, "04d")
    title = readings.full_title
    if branch.per_class:
        order += order_of(label, feed.classes.declared) + label + " "
        title += " of " + text.shortened(text_of(label), 40)
    keys = [Field(group) for group in ("by", "model") if group in feed.groups]
    row = row_in_section("", title)
    if keys:
        names = text.joined(text.shortened(text.slice_name(key), 40) for key in keys)
        row = row_in_section(text.groups_order(keys) + text.joined(keys, ""), names)
    places = [
        calculate("section", order),
        calculate("row", row),
        *derive([hue_of(model_index(feed))]),
    ]
    titles = {"by": "Slice", "model": "Model"}
    details: dict[str, Operand] = {titles[key.name]: text.slice_name(key) for key in keys}
    strip = Strip(
        value,
        Field("mean"),
        Field("spread"),
        {**details, "Metric": title},
        pooled=Field("pooled"),
        bounds=_ranges(metrics) if feed.choices else None,
    )
    lacking = "n/a in " + counted(folds - Field("defined_folds"), "fold")
    figure = where(is_finite(mean), readings.shown(mean) + " ± " + readings.shown(spread), lacking)
    overall = where(is_finite(pooled), readings.shown(pooled), "n/a: " + (readings.note | ""))
    view = strip.view(
        cell(FIGURE, figure, opacity=where(is_finite(mean), 1, theme.MUTED)),
        cell(ASIDE, overall, opacity=where(is_finite(mean), theme.MUTED, 1)),
        headings=title + where(readings.sign.eq(-1), ", lower is better", "") if keys else None,
    )
    return readings.numbers(
        feed, [layer([view], places)], transforms, "index", "mean", "spread", "pooled"
    )


def _ranges(metrics: Sequence[Metric]) -> tuple[Expr, Expr]:
    """Each metric's whole range, so that its axis holds still under filters."""
    low, high = (
        pick(index, (end if math.isfinite(end) else math.nan for end in ends))
        for ends in zip(*(metric.range for metric in metrics), strict=True)
    )
    return low, high
