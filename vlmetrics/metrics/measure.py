"""Plans the transforms that take a reduction to one row per metric and group.

Each of those rows has `metric`, `value`, `average` and `label`; `low` and `high` if intervals were
asked for; and in `reading`, what a chart needs in order to present it.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from vlmetrics.errors import InputError
from vlmetrics.metrics import confusion, curves
from vlmetrics.metrics.metric import Family, Metric
from vlmetrics.metrics.readings import Reading, read, settle_average
from vlmetrics.metrics.scoring import Scoring, Slider
from vlmetrics.vega.derived import Total, outer_totals, renamer
from vlmetrics.vega.expr import Expr, Field, array, member, record, substitute
from vlmetrics.vega.reduction import Reduction
from vlmetrics.vega.transforms import Json, calculate, derive, reduce, repeat

_COLUMNS = ("metric", "average", "label", "value", "low", "high")
_RESERVED = (*_COLUMNS, "model", "by", "fold", "selection", "reading", "constructor", "__proto__")


@dataclass(frozen=True)
class Branch:
    """Metrics that share one pipeline."""

    reduction: Reduction
    transforms: list[Json]
    per_class: bool
    compares_slices: bool
    follows_slider: bool


@dataclass(frozen=True)
class _Route:
    """What metrics must have in common to share a pipeline."""

    family: Family
    contrast: curves.Contrast | None
    per_class: bool
    over_classes: bool
    compares_slices: bool


def measure(
    requests: Sequence[tuple[Metric, str | None]],
    scoring: Scoring,
    groups: tuple[str, ...],
    *,
    intervals: bool = False,
    bins: tuple[Field, ...] | None = None,
) -> list[Branch]:
    """The pipelines for (metric, average) pairs. `bins` says how finely curves are kept."""
    routes: dict[_Route, list[Reading]] = {}
    for index, (metric, asked) in enumerate(requests):
        average = settle_average(metric, asked, scoring)
        reading = read(metric, average, scoring, index, intervals)
        routes.setdefault(_route(metric, average), []).append(reading)
    if bins is None:
        bins = curves.TENTHS if scoring.summarised else ()
    return [_branch(route, readings, scoring, groups, bins) for route, readings in routes.items()]


def _route(metric: Metric, average: str | None) -> _Route:
    contrasts: dict[str | None, curves.Contrast] = {
        "binary": "binary",
        "micro": "micro",
        "hand_till": "hand_till",
    }
    ranks = metric.family is Family.RANKING
    return _Route(
        metric.family,
        contrasts.get(average, "one_vs_rest") if ranks else None,
        per_class=average == "per_class",
        over_classes=ranks and average in ("macro", "weighted", "hand_till"),
        compares_slices=metric.compares_slices,
    )


def _branch(
    route: _Route,
    readings: list[Reading],
    scoring: Scoring,
    groups: tuple[str, ...],
    bins: tuple[Field, ...],
) -> Branch:
    table = scoring.bind(array(map(record, readings)))
    table = renamer([table], _RESERVED)(table)
    known: Collection[Expr] = ()
    if route.family is Family.LABELS:
        reduction, transforms = confusion.cells(scoring, groups)
        to_classes, known = confusion.class_rows([table], groups)
        transforms = [*transforms, *to_classes]
        stages = [] if route.per_class else [groups]
        if route.compares_slices:
            if "by" not in groups:
                raise InputError("Fairness metrics compare slices. Name their column with by.")
            stages.append(tuple(group for group in groups if group != "by"))
    elif route.contrast:
        source = curves.distinct_scores(scoring, route.contrast)
        stages = [(*groups, *source.scope), *([groups] if route.over_classes else [])]
        of_curve = _totals_by_stage(table, len(stages))[0]
        reduction, transforms = curves.binned(source, of_curve, bins), []
        table = substitute(table, {total: curves.of_bins(total) for total in of_curve})
    else:
        known = totals = outer_totals([table])
        reduction, transforms, stages = Reduction("sums", totals), [], []

    for stage, totals in zip(stages, _totals_by_stage(table, len(stages)), strict=True):
        transforms += reduce(Reduction("", totals), stage, known)
        known = totals
    columns = [name for name in _COLUMNS if any(name in reading for reading in readings)]
    transforms += [
        *derive([table], groups, known),
        *repeat({"reading": table}),
        *(calculate(name, member(Field("reading"), name)) for name in columns),
    ]
    follows_slider = route.family is Family.LABELS and isinstance(scoring.threshold, Slider)
    return Branch(reduction, transforms, route.per_class, route.compares_slices, follows_slider)


def _totals_by_stage(table: Expr, stages: int) -> list[tuple[Total, ...]]:
    """The totals that each successive aggregation must give, the earliest first."""
    found: list[tuple[Total, ...]] = []
    needed = [table]
    for _ in range(stages):
        found.insert(0, outer_totals(needed))
        needed = [total.term for total in found[0]]
    return found
