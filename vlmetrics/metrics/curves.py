"""Reduces scores to curves: one row per distinct score, then as few bins as a chart needs."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal as Choice

from vlmetrics.metrics.fields import (
    actual,
    fractional,
    neg,
    negatives,
    pos,
    positives,
    running_fp,
    running_tp,
    threshold,
    weight,
)
from vlmetrics.metrics.scoring import Scoring, Slider
from vlmetrics.vega.derived import Named, Total, name_of
from vlmetrics.vega.expr import Expr, Field, Label, Literal, floor, log, substitute, where
from vlmetrics.vega.reduction import Reduction, Unpivot

Contrast = Choice["binary", "one_vs_rest", "micro", "hand_till"]

hit = Field("hit")
class_counts = (Total("pos", where(hit, weight, 0)), Total("neg", where(hit, 0, weight)))
bin_counts = (Total("threshold", threshold, "min"), Total("pos", pos), Total("neg", neg))
any_fractional = Total("any_fractional", Field("fractional"), "max")


def contrast(scoring: Scoring, kind: Contrast) -> Unpivot:
    """Each row as a `hit` or not, with its score as `threshold`, for every class in question."""
    if kind == "binary":
        case = (where(scoring.is_positive, 1, 0), scoring.positive_score)
        return Unpivot(("hit", "threshold"), (case,))
    labels = [Label(text) for text in scoring.classes.scored]
    cases: list[tuple[Expr, ...]] = [
        (where(actual.eq(label), 1, 0), score, label)
        for label, score in zip(labels, scoring.class_scores, strict=True)
    ]
    if kind == "micro":
        return Unpivot(("hit", "threshold"), tuple(case[:2] for case in cases))
    names: tuple[str, ...] = ("hit", "threshold", "label")
    if kind == "hand_till":
        # The mean over one-against-one pairs equals one-against-rest with equally heavy classes.
        size = Total("class_size", weight, within=(actual,))
        names, cases = (*names, "balanced_weight"), [(*case, weight / size) for case in cases]
    return Unpivot(names, tuple(cases), scope=("label",))


def distinct_scores(scoring: Scoring, kind: Contrast) -> Reduction:
    weights: dict[Expr, Expr] = {weight: Field("balanced_weight")} if kind == "hand_till" else {}
    totals = [Total(total.name, substitute(total.term, weights)) for total in class_counts]
    totals += [fractional] if scoring.weighted else []
    return Reduction("scores", tuple(totals), (threshold,), source=contrast(scoring, kind))


def binned(source: Reduction, totals: Iterable[Total], bins: tuple[Field, ...]) -> Reduction:
    """Bins of a curve, each with its class counts and its part of each curve-wide total."""
    parts = (Total(name_of(of_bins(total).term), total.term, total.op) for total in totals)
    return Reduction("curve", tuple(dict.fromkeys((*bin_counts, *parts))), bins=bins, source=source)


def of_bins(total: Total) -> Total:
    """The same curve-wide total, taken of the bins."""
    if total in (positives, negatives, any_fractional):
        return total
    return Total(total.name, Field(f"{total.name}_part"), total.op)


TENTHS = (Named("tenth", where(positives > 0, floor(running_tp / positives * -10), 0)),)
"""Bins for a summary of a curve that is not drawn. They rise with the threshold."""


def stretches(count: int, tails: bool = False) -> tuple[Field, ...]:
    """Bins that keep the first and last point of `count` equal stretches of the curve.

    A bin never splits a tie. With `tails`, length is measured on logit axes. A curve with few
    enough points keeps them all.
    """

    def along(passed: Expr, whole: Total) -> Expr:
        if not tails:
            return passed * where(whole > 0, count / 2 / whole, 0)
        rate = passed * where(whole > 0, 1 / whole, 0)
        return log((rate + 1e-4) / (1.0001 - rate)) * round(count / 37, 6)

    def stretch(tp: Expr, fp: Expr) -> Expr:
        return floor(along(tp, positives) + along(fp, negatives))

    now = Named("stretch", stretch(running_tp, running_fp))
    entered = now > stretch(running_tp - pos, running_fp - neg)
    points = Total("points", Literal(1))
    # Steps rise with the threshold, so that rows sorted by one are sorted by the other.
    return (Named("step", where(points > 2 * count, where(entered, 1, 0) - 2 * now, threshold)),)


def stop_below(score: Expr, exponent: int) -> Named:
    """The number of the highest multiple of 10 to this power that the score reaches."""
    scale = 10 ** abs(exponent)
    nearest = Named("nearest_stop", floor((score * scale if exponent < 0 else score / scale) + 0.5))
    # Dividing whole numbers gives the very double that the browser reads from "0.017".
    value = nearest / scale if exponent < 0 else nearest * scale
    return Named("stop", where(score >= value, nearest, nearest - 1))


def slider_stops(scoring: Scoring, slider: Slider, every_score: bool) -> Reduction:
    """Class counts between the places where the slider can stand."""
    stop = stop_below(threshold, slider.exponent)
    past_start = Named("past_start", where(threshold >= slider.initial, 1, 0))
    totals = (*class_counts, *([fractional] if scoring.weighted else []))
    source = contrast(scoring, "binary")
    if every_score:
        return Reduction("stops", totals, (threshold,), source=source)
    return Reduction("stops", (bin_counts[0], *totals), bins=(stop, past_start), source=source)


def corners(scoring: Scoring) -> Reduction:
    """The points of the ROC curve among which the cheapest lies, whatever the costs."""
    totals = (Total("tp", running_tp, "max"), Total("fp", running_fp, "max"))
    source = distinct_scores(scoring, "binary")
    return Reduction("corners", totals, (threshold,), source=source, hull=("fp", "tp"))
