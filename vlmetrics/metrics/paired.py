"""Whether two models differ on the same rows: McNemar's test, DeLong's, and the paired t-test."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from vlmetrics.errors import InputError
from vlmetrics.metrics.distributions import NORMAL_CRITICAL, t_critical
from vlmetrics.metrics.fields import actual, n, predicted, weight
from vlmetrics.metrics.labels import accuracy
from vlmetrics.metrics.metric import Family, Metric
from vlmetrics.metrics.ranking import roc_auc
from vlmetrics.metrics.readings import needs_probabilities
from vlmetrics.metrics.scoring import Scoring
from vlmetrics.metrics.statistics import mean, total, variance
from vlmetrics.vega.derived import Named, Running, Total
from vlmetrics.vega.expr import (
    Expr,
    Field,
    Op,
    Operand,
    greatest,
    least,
    sqrt,
    substitute,
    walk,
    where,
)

MCNEMAR, DELONG, PAIRED_T = "McNemar", "DeLong", "paired t"


@dataclass(frozen=True)
class Contender:
    """The fields that hold one model's output, on rows that all models share."""

    name: str
    predicted: Field
    score: Field


@dataclass(frozen=True)
class Difference:
    """A metric for a model and for the baseline, and what tells whether they differ."""

    value: Expr
    baseline: Expr
    margin: Expr
    """Half the width of the difference's 95% interval."""
    test: str
    statistic: Expr
    """McNemar: the rarer kind of disagreement. Otherwise the difference in standard errors."""
    size: Operand = None
    """McNemar: all disagreements. Paired t: the degrees of freedom."""


def difference(
    metric: Metric, model: Contender, baseline: Contender, scoring: Scoring
) -> Difference:
    return comparison_for(metric)(metric, (model, baseline), scoring)


def comparison_for(metric: Metric) -> Callable[[Metric, Sequence[Contender], Scoring], Difference]:
    if metric.expr == accuracy.expr:
        return _mcnemar
    if metric.expr == roc_auc.expr:
        return _delong
    if _averaged_term(metric) is not None:
        return _paired_t
    raise InputError(
        f"{metric.name!r} has no paired test. Compare accuracy, roc_auc, or a mean loss such as "
        "log_loss, mae or rmse; metric_table shows any metric side by side."
    )


def _mcnemar(metric: Metric, pair: Sequence[Contender], scoring: Scoring) -> Difference:
    def is_right(model: Contender) -> Expr:
        if scoring.has_predicted:
            return actual.eq(model.predicted)
        is_alert = where(model.score >= _fixed_threshold(scoring), 1, 0)
        return is_alert.eq(where(scoring.is_positive, 1, 0))

    own, other = (Named("correct", where(is_right(model), 1, 0)) for model in pair)
    gains = Total("gains", where(own > other, weight, 0))
    losses = Total("losses", where(own < other, weight, 0))
    spread = (gains + losses - (gains - losses) ** 2 / n) / (n - 1)
    margin = t_critical(n - 1) * sqrt(greatest(spread, 0) / n)
    value, baseline = (Total("correct_rows", weight * correct) / n for correct in (own, other))
    return Difference(value, baseline, margin, MCNEMAR, least(gains, losses), gains + losses)


def _delong(metric: Metric, pair: Sequence[Contender], scoring: Scoring) -> Difference:
    pos = Named("pos", where(scoring.is_positive, weight, 0))
    neg = Named("neg", weight - pos)
    positives, negatives = Total("positives", pos), Total("negatives", neg)

    def placement(model: Contender) -> Named:
        """The share of the other class that a row is ranked rightly against; ties count half."""

        def lead(count: Named) -> Expr:
            below = Running(f"{count.name}_below", count, model.score)
            return below - Running(f"{count.name}_above", count, model.score, descending=True)

        share = where(pos > 0, lead(neg) / negatives, -lead(pos) / positives)
        return Named("placement", (1 + share) / 2)

    own, other = map(placement, pair)
    both_classes = (positives > 0) & (negatives > 0)
    areas = [
        where(both_classes, Total("placements", pos * each) / positives) for each in (own, other)
    ]
    gap = areas[0] - areas[1]
    of_positives, of_negatives = (
        (Total(f"{count.name}_squares", count * (own - other) ** 2) / size - gap**2) / (size - 1)
        for count, size in ((pos, positives), (neg, negatives))
    )
    enough = (positives > 1) & (negatives > 1)
    error = Named("auc_error", where(enough, sqrt(greatest(of_positives + of_negatives, 0))))
    return Difference(
        areas[0], areas[1], NORMAL_CRITICAL * error, DELONG, _standardised(gap, error)
    )


def _paired_t(metric: Metric, pair: Sequence[Contender], scoring: Scoring) -> Difference:
    term = _averaged_term(metric)
    assert term is not None
    if metric.family is Family.PROBABILITIES:
        term = scoring.bind(term)

    def loss(model: Contender) -> Named:
        own = substitute(term, {predicted: model.predicted, Field("score"): model.score})
        if needs_probabilities(metric):
            own = where((model.score >= 0) & (model.score <= 1), own)
        return Named("loss", own)

    own, other = map(loss, pair)
    values: list[Expr] = [total(each) / n for each in (own, other)]
    error: Expr = Named("standard_error", sqrt(variance(Named("change", own - other)) / n))
    statistic = _standardised(values[0] - values[1], error)
    if _is_root(metric.expr):
        # The difference of two roots is that of their squares, divided by their sum.
        values = [sqrt(value) for value in values]
        error = error / (values[0] + values[1])
    return Difference(values[0], values[1], t_critical(n - 1) * error, PAIRED_T, statistic, n - 1)


def _standardised(gap: Expr, error: Expr) -> Expr:
    """Models that agree on every row do not differ, though 0 / 0 has no value."""
    return where(gap.eq(0) & error.eq(0), 0, gap / error)


def _averaged_term(metric: Metric) -> Expr | None:
    """The per-row loss, if the metric is its mean or the root of its mean."""
    average = metric.expr.children[0] if _is_root(metric.expr) else metric.expr
    candidates = (expr for expr in walk([average]) if isinstance(expr, Field))
    return next((field for field in candidates if mean(field) == average), None)


def _is_root(formula: Expr) -> bool:
    return isinstance(formula, Op) and formula.name == "sqrt"


def _fixed_threshold(scoring: Scoring) -> float:
    assert isinstance(scoring.threshold, int | float)
    return scoring.threshold
