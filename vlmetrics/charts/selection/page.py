"""Lays out charts of results, which hold scores or splits where other charts hold rows."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any, TypeAlias

from vlmetrics.charts.parts import theme
from vlmetrics.charts.parts.marks import AXIS_VALUE, axis_labels, bands, layer, mark, pixels
from vlmetrics.charts.parts.page import asked_sizes, heading
from vlmetrics.charts.parts.plot import Plot
from vlmetrics.charts.parts.status import LINE_HEIGHT
from vlmetrics.charts.parts.text import caption, count, joined
from vlmetrics.errors import InputError
from vlmetrics.spec import Spec
from vlmetrics.vega.derived import Total
from vlmetrics.vega.expr import Expr, Operand, array, where
from vlmetrics.vega.reduction import Reduction
from vlmetrics.vega.transforms import Json, calculate, reduce

Scoring: TypeAlias = Annotated[
    Any, "The scoring that scikit-learn was given, such as neg_log_loss. It names the scores."
]


def results_page(
    title: str,
    plots: Sequence[Plot],
    records: list[Json],
    options: Mapping[str, Any],
    notes: Sequence[str],
    transforms: Sequence[Json] = (),
) -> Spec:
    sizes = asked_sizes(options)
    if len(plots) > 1 and "container" in sizes.values():
        raise InputError(
            "Vega-Lite cannot fit several plots to a container. Choose one score with metrics."
        )
    views = [{"width": p.width, "height": p.height, **sizes, **p.layers} for p in plots]
    document = {
        **heading(title, options),
        **({"transform": list(transforms)} if transforms else {}),
        **(views[0] if len(views) == 1 else {"spacing": 28, "vconcat": views}),
        "config": theme.config(options.get("theme") or "light"),
        "data": {"values": records},
    }
    return Spec(document, list(dict.fromkeys(notes)))


def subtitled(
    plot: Plot, rows: Sequence[Json], totals: Sequence[Total], *lines: Sequence[Operand]
) -> Plot:
    """Adds lines of phrases, which may read the `totals` of the plot's `rows` by their names."""
    known = [*rows, *reduce(Reduction("", tuple(totals)), ())]
    words = mark(
        "text",
        [*known, calculate("subtitle", array(map(joined, lines)))],
        {**pixels(), "text": "subtitle"},
        align="left",
        baseline="top",
        opacity=theme.MUTED,
        lineHeight=LINE_HEIGHT,
        dy=-plot.top - 10 - LINE_HEIGHT * len(lines),
    )
    return replace(plot, view=layer([plot.view, words]))


def row_bands() -> Json:
    """The scale for a field of `text.sorting` values that runs down a plot."""
    names = {"title": None, "labelExpr": axis_labels(caption(AXIS_VALUE)), "labelLimit": 0}
    return bands(names, padding=0)


def counted(number: Expr, noun: str) -> Expr:
    return count(number) + where(number.eq(1), f" {noun}", f" {noun}s")


def remark(number: Expr, words: str) -> Expr:
    """A further phrase, such as " · 3 failed", or nothing if there are none."""
    return where(number > 0, " · " + count(number) + f" {words}", "")
