"""The label pipeline: count pairs, pad the diagonal, join the totals, keep the diagonal."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from vlmetrics.metrics import curves
from vlmetrics.metrics.fields import (
    CellTotal,
    actual,
    count,
    fractional,
    neg,
    pos,
    predicted,
    threshold,
    weight,
)
from vlmetrics.metrics.scoring import Scoring, Slider
from vlmetrics.vega.derived import Measure, Named, Total
from vlmetrics.vega.expr import Expr, Field, Label, Param, array, pick, walk, where
from vlmetrics.vega.reduction import Reduction
from vlmetrics.vega.transforms import Json, aggregate, calculate, derive, keep, repeat, row_number

_MARGINS = (
    Total("support", count, within=(actual,)),
    Total("predicted_count", count, within=(predicted,)),
    Total("all_rows", count),
)


def cells(scoring: Scoring, groups: tuple[str, ...]) -> tuple[Reduction, list[Json]]:
    """A reduction, and what makes of it `actual`, `predicted` and `count` with a full diagonal."""
    classes, cut = scoring.classes, scoring.threshold
    carried = [Measure("max", "fractional", "fractional")] if scoring.weighted else []
    padding = _pad_diagonal(classes.declared if cut is None else (), groups, carried)
    positive, negative = Label(classes.positive or ""), Label(classes.negative)
    if isinstance(cut, Slider):
        every_score = classes.complete and not scoring.summarised
        counts = [Measure("sum", name, name) for name in ("pos", "neg")]
        return curves.slider_stops(scoring, cut, every_score), [
            calculate("predicted", where(threshold >= Param("threshold"), positive, negative)),
            aggregate([*counts, *carried], (*groups, "predicted")),
            *repeat({"actual": array([positive, negative]), "count": array([pos, neg])}),
            keep(count > 0),
            *padding,
        ]
    keys: tuple[Field, ...] = (actual, predicted)
    if cut is not None:
        keys = (
            Named("actual", where(scoring.is_positive, positive, negative)),
            Named("predicted", where(scoring.positive_score >= cut, positive, negative)),
        )
    elif not scoring.has_predicted:
        keys = (actual, Named("predicted", pick(scoring.best_class, map(Label, classes.scored))))
    totals = (Total("count", weight), *([fractional] if scoring.weighted else []))
    return Reduction("pairs", totals, keys), padding


def _pad_diagonal(
    declared: Sequence[str], groups: tuple[str, ...], carried: Sequence[Measure]
) -> list[Json]:
    """Give every class a diagonal cell, or one that is never predicted correctly would vanish."""
    diagonal, own = Field("diagonal"), [None, actual, predicted]
    numbering, classes = [], array(own)
    if declared:
        numbering = [row_number("pair", groups, "actual", "predicted")]
        classes = where(Field("pair").eq(1), array([*own, *map(Label, declared)]), classes)
    return [
        *numbering,
        *repeat({"diagonal": classes}),
        calculate("actual", diagonal | actual),
        calculate("predicted", diagonal | predicted),
        calculate("count", where(diagonal, 0, count)),
        aggregate([Measure("sum", "count", "count"), *carried], (*groups, "actual", "predicted")),
    ]


def margins(groups: tuple[str, ...]) -> list[Json]:
    """Join to each cell its row's total, its column's total and the grand total."""
    return derive(_MARGINS, groups)


def class_rows(formulas: Iterable[Expr], groups: tuple[str, ...]) -> tuple[list[Json], set[Expr]]:
    """From cells to one row per class, and the derived fields that those rows then have."""
    of_cells = [expr for expr in walk(formulas) if isinstance(expr, CellTotal)]
    transforms = [*margins(groups), *derive(of_cells, groups), keep(actual.eq(predicted))]
    return transforms, set(walk(of_cells))
