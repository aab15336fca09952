"""Draws on the rows that `measure` gives: their names, their text and their tooltips."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from vlmetrics.charts.feeds.feed import Feed
from vlmetrics.charts.parts.marks import layer, readout, tooltip
from vlmetrics.charts.parts.text import count, number, slice_name
from vlmetrics.metrics.measure import Branch
from vlmetrics.vega.derived import Named, Total
from vlmetrics.vega.expr import (
    Expr,
    Field,
    Operand,
    Param,
    formatted,
    is_finite,
    member,
    op,
    sqrt,
    where,
)
from vlmetrics.vega.keys import ALL, text_of
from vlmetrics.vega.transforms import Json, calculate

value, low, high = Field("value"), Field("low"), Field("high")
label, average = Field("label"), Field("average")
title, index, sign, note, support, _counts, _format = (
    member(Field("reading"), name)
    for name in ("title", "index", "sign", "note", "support", "counts", "format")
)
VALUE_FIELDS = ("metric", "value", "average", "label", "low", "high")
ONE_READING = (Field("metric"), Named("which", average + ":" + label))
"""Narrows a total to the rows of one metric, as taken for one class or average."""
AT_THRESHOLD = calculate("threshold", Param("threshold"))


def shown(amount: Expr = value) -> Expr:
    return where(_format & is_finite(amount), formatted(amount, _format), number(amount))


full_title = title + where(average, " (" + average + ")", "")
interval_text = where(is_finite(low), shown(low) + " to " + shown(high), "")
is_pooled = Field("fold").eq(ALL)


def rows_of(feed: Feed, branch: Branch, margin: str | None = None) -> list[Json]:
    return [*feed.reduce(branch.reduction, margin), *branch.transforms]


def numbers(
    feed: Feed,
    views: Iterable[Json],
    transforms: Sequence[Json],
    *extra: str,
    only: Iterable[Json] = (),
) -> Json:
    """A layer over readings that `values()` reports, after the transforms in `only`."""
    groups = [group for group in feed.groups if group != "selection"]
    return readout(layer(views, transforms), (*VALUE_FIELDS, *groups, *extra), only)


def details(feed: Feed, amount: Expr = value, **more: Operand) -> Expr:
    """A tooltip with full names, the interval, and the counts behind a rate."""
    groups = {g.capitalize(): slice_name(Field(g)) for g in ("model", "by") if g in feed.groups}
    successes, trials = op("peek", op("slice", _counts, 0, 1)), op("peek", _counts)
    behind = where(_counts, " (" + count(successes) + " of " + count(trials) + ")", "")
    lines: dict[str, Operand] = {
        **{name.replace("By", "Slice"): text for name, text in groups.items()},
        "Metric": full_title + where(label, " of " + text_of(label), ""),
        "Value": shown(amount) + behind + where(note, ": " + note, ""),
    }
    return tooltip({**lines, **more})


def over_folds() -> tuple[Named, Named, Named, Total]:
    """Mean, standard deviation, pooled value and count, from rows with `fold` as their margin.

    The mean is undefined if any fold's value is. The deviation divides by the number of folds,
    as scikit-learn's `std_test_score` does.
    """

    def total(name: str, term: Operand, pooled: bool = False) -> Total:
        part = where(is_pooled, term, 0) if pooled else where(is_pooled, 0, term)
        return Total(name, part, within=ONE_READING, across=("fold",))

    defined = is_finite(value)
    folds = total("folds", 1)
    all_defined = total("defined_folds", where(defined, 1, 0)).eq(folds)
    mean = Named("mean", where(all_defined, total("fold_sum", where(defined, value, 0)) / folds))
    squares = total("fold_squares", where(is_finite(mean), (value - mean) ** 2, 0))
    spread = Named("spread", where(is_finite(mean), sqrt(squares / folds)))
    has_pooled = total("pooled_defined", where(defined, 1, 0), pooled=True) > 0
    pooled = Named("pooled", where(has_pooled, total("pooled_sum", where(defined, value, 0), True)))
    return mean, spread, pooled, folds
