"""One metric under one averaging, as the formulas of its value, interval and remarks."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeAlias

from vlmetrics.errors import InputError
from vlmetrics.metrics import averaging, fields
from vlmetrics.metrics.curves import any_fractional
from vlmetrics.metrics.metric import Family, Metric
from vlmetrics.metrics.ranking import roc_auc
from vlmetrics.metrics.scoring import Scoring
from vlmetrics.metrics.statistics import Estimate
from vlmetrics.vega.derived import Named, Total
from vlmetrics.vega.expr import (
    Expr,
    Field,
    Label,
    Op,
    Operand,
    array,
    chain,
    is_finite,
    lift,
    position,
    rewriter,
    where,
)
from vlmetrics.vega.printer import plain_name

Reading: TypeAlias = dict[str, Operand]

_SIGN = {"maximize": 1, "minimize": -1, "zero": 0, "none": None}
_EVERY_GROUP = ("model", "by", "fold")


def settle_average(metric: Metric, asked: str | None, scoring: Scoring) -> str | None:
    """The averaging that applies. "auto" leaves it to the chart, which alone sees live classes."""
    classes = scoring.classes
    if not (metric.is_per_class or metric.compares_slices):
        return None
    if metric.family is Family.RANKING and not classes.scored:
        return "binary"
    average = metric.average or {"macro_weighted": "weighted"}.get(asked or "", asked)
    if average == "hand_till" and metric.expr != roc_auc.expr:
        average = "macro"
    if average == "per_class" and metric.compares_slices:
        average = None
    if average == "binary" and classes.positive is None:
        raise InputError("average='binary' needs the positive class. Name it with positive.")
    if average:
        return average
    if classes.positive is not None:
        return "binary"
    return "macro" if classes.complete or classes.known else "auto"


def read(
    metric: Metric, average: str | None, scoring: Scoring, index: int, intervals: bool
) -> Reading:
    name = plain_name(metric.name)
    head: Reading = {
        "metric": metric.name,
        "title": metric.title or metric.name,
        "index": index,
        "sign": _SIGN[metric.direction],
    }
    if metric.format:
        head["format"] = metric.format
    if metric.compares_slices:
        return {**head, **_across_slices(metric, name, average, scoring)}
    return {**head, **_averaged(metric, name, average, scoring, intervals)}


def _averaged(
    metric: Metric, name: str, average: str | None, scoring: Scoring, intervals: bool
) -> Reading:
    labels = metric.family is Family.LABELS
    if average == "auto":
        return _binary_or_macro(metric, name, scoring, intervals)
    if average in ("macro", "weighted", "hand_till"):
        share = (fields.support if labels else fields.positives) if average == "weighted" else None
        as_zero = metric.undefined_counts_as_zero and not scoring.skip_undefined
        mean, remark = averaging.mean_over_classes(Named(name, metric.expr), share, as_zero)
        value = Named(f"{name}_{average}", mean)
        return {
            "average": average,
            "value": value,
            "note": where(is_finite(value), remark, "undefined for every class"),
        }
    if average == "micro":
        pooled = averaging.of_pooled_counts() if labels else _unchanged
        return {"average": average, **_direct(metric, f"{name}_micro", pooled, scoring, False)}
    if average == "binary":
        positive = scoring.classes.positive or ""
        own = averaging.of_positive_class(positive) if labels else _unchanged
        return {"label": Label(positive), **_direct(metric, name, own, scoring, intervals)}
    reading = _direct(metric, name, _unchanged, scoring, intervals)
    if not average:
        return reading
    if labels:
        return {"label": fields.actual, "support": fields.support, **reading}
    return {"label": Field("label"), "support": fields.positives, **reading}


def _direct(
    metric: Metric,
    name: str,
    rewrite: Callable[[Expr], Expr],
    scoring: Scoring,
    intervals: bool,
) -> Reading:
    formula, reason = metric.expr, lift(metric.undefined)
    guarded = formula
    if not scoring.classes.complete and needs_probabilities(metric):
        # With embedded data this was refused when the chart was built.
        scores = scoring.class_scores or [scoring.positive_score]
        outside = chain("||", ((score < 0) | (score > 1) for score in scores))
        valid = Total("improbable", where(outside, 1, 0), "max").eq(0)
        guarded, reason = where(valid, formula), where(valid, reason, "a score is outside 0 to 1")
    value = Named(name, rewrite(guarded))
    reading: Reading = {"value": value, "note": where(is_finite(value), None, rewrite(reason))}
    if isinstance(formula, Estimate) and formula.counts:
        reading["counts"] = array(map(rewrite, formula.counts))
    if isinstance(formula, Estimate) and intervals:
        sound = is_finite(value)
        if scoring.weighted:
            of_rows = metric.family in (Family.PROBABILITIES, Family.REGRESSION)
            whole = (fields.fractional if of_rows else any_fractional).eq(0)
            sound &= whole
            reading["note"] = where(whole | ~is_finite(value), reading["note"], "interval n/a")
        for side, bound in zip(("low", "high"), formula.interval, strict=True):
            reading[side] = Named(f"{name}_{side}", where(sound, rewrite(bound)))
    return reading


def needs_probabilities(metric: Metric) -> bool:
    return metric.reads(fields.probability, fields.cumulative_probability, fields.confidence)


def _binary_or_macro(metric: Metric, name: str, scoring: Scoring, intervals: bool) -> Reading:
    """For live classes: 1 is the positive one if the only other is 0 or -1."""

    def has_only(negative: str, name: str) -> Expr:
        is_other = where(position(fields.actual, [Label(negative), Label("1")]) < 0, 1, 0)
        anywhere = Total(f"{name}_anywhere", is_other, "max", across=_EVERY_GROUP)
        return Total(name, anywhere, "max").eq(0)

    is_binary = Named("is_binary", has_only("0", "not_bits") | has_only("-1", "not_signs"))
    own = averaging.of_positive_class("1")
    binary = {"label": Label("1"), **_direct(metric, f"{name}_binary", own, scoring, intervals)}
    macro = _averaged(metric, name, "macro", scoring, intervals)
    return {key: where(is_binary, binary.get(key), macro.get(key)) for key in {**binary, **macro}}


def _across_slices(metric: Metric, name: str, average: str | None, scoring: Scoring) -> Reading:
    def rule(expr: Expr) -> Expr | None:
        if not (isinstance(expr, Op) and expr.name == "gap"):
            return None
        inner = Metric("rate", expr.args[0])
        own_average = average if inner.is_per_class else None
        rate = lift(_averaged(inner, "rate", own_average, scoring, False)["value"])
        defined = where(is_finite(rate), rate, None)
        spread = Total("highest", defined, "max") - Total("lowest", defined, "min")
        return where(Total("slices", where(is_finite(rate), 1, 0)) > 1, spread)

    value = Named(name, rewriter(rule)(metric.expr))
    reading: Reading = {"value": value, "note": where(is_finite(value), None, metric.undefined)}
    if average == "binary":
        return {"label": Label(scoring.classes.positive or ""), **reading}
    return reading if average == "auto" else {"average": average, **reading}


def _unchanged(expr: Expr) -> Expr:
    return expr
