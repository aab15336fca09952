"""Metrics that charge each row for the scores it gave to the classes."""

from __future__ import annotations

import math
import sys
from collections.abc import Iterable, Mapping
from typing import Any

from vlmetrics.metrics.fields import (
    class_count,
    class_index,
    class_score,
    confidence,
    confident_hit,
    cumulative_probability,
    is_actual,
    n,
    outcome,
    over_classes,
    probability,
    probability_of_actual,
    weight,
)
from vlmetrics.metrics.metric import Metric, declare, require, require_whole
from vlmetrics.metrics.notation import written
from vlmetrics.metrics.statistics import mean, proportion
from vlmetrics.vega.derived import Named, Total
from vlmetrics.vega.expr import Expr, Field, chain, clamp, floor, greatest, least, log, op, where

_EPSILON = sys.float_info.epsilon
_LOWEST = -sys.float_info.max
_UNIT = (0, 1)

_log_loss = mean(-log(clamp(probability_of_actual, _EPSILON, 1 - _EPSILON)), "surprise")
_squared_distance = over_classes("+", (where(is_actual, 1, 0) - probability) ** 2)
_class_share = Named("class_share", Total("class_size", weight, within=(outcome,)) / n)
_several_classes = Total("outcome_max", outcome, "max") > Total("outcome_min", outcome, "min")
_score_of_actual = Named("score_of_actual", over_classes("+", where(is_actual, class_score, 0)))


def _loss(name: str, formula: Expr, title: str, most: float = 1, **traits: Any) -> Metric:
    return Metric(name, formula, title=title, direction="minimize", range=(0, most), **traits)


def _skill(name: str, loss: Expr, loss_of_shares: Expr, title: str) -> Metric:
    """The part of the loss saved against always predicting the classes' shares."""
    formula = where(_several_classes, 1 - loss / loss_of_shares)
    return Metric(name, formula, title=title, range=(-math.inf, 1), undefined="one class only")


log_loss = _loss("log_loss", _log_loss, "Log loss", math.inf, aliases={"mn_log_loss": ""})
brier_class = _loss("brier_class", mean(_squared_distance / 2, "brier"), "Brier score")
brier_score_loss = _loss(
    "brier_score_loss",
    # Halved for two classes only, as in scikit-learn.
    mean(_squared_distance * least(class_count - 1, 2) / 2, "brier"),
    "Brier score",
    2,
    aliases={"brier_score": ""},
)
d2_log_loss = _skill("d2_log_loss", _log_loss, mean(-log(_class_share), "entropy"), "D² log loss")
d2_brier = _skill(
    "d2_brier", mean(_squared_distance, "distance"), mean(1 - _class_share, "impurity"), "D² Brier"
)
ranked_prob_score = _loss(
    "ranked_prob_score",
    mean(
        over_classes("+", (cumulative_probability - where(outcome <= class_index, 1, 0)) ** 2)
        / (class_count - 1),
        "ranked_distance",
    ),
    "Ranked probability score",
)
_best_rival = written(
    over_classes("max", where(is_actual, _LOWEST, class_score)), Field("best_other_score")
)
hinge_loss = _loss(
    "hinge_loss",
    mean(greatest(1 - (_score_of_actual - _best_rival), 0), "hinge"),
    "Hinge loss",
    math.inf,
)


@declare("classification_cost", title="Expected cost", direction="minimize", range=(0, math.inf))
def classification_cost(costs: Mapping[Any, Any] | Iterable[Any] | None = None) -> Expr:
    """`costs` maps (actual, predicted) to a cost, or is yardstick's table as records."""
    if costs is None:
        return mean(over_classes("+", where(is_actual, 0, probability)), "cost")
    entries = _cost_entries(costs)
    require(bool(entries), "costs must hold at least one (actual, predicted) pair.")
    charges = (
        where(outcome.eq(op("class_position", str(truth))), float(cost) * _probability_of(guess), 0)
        for truth, guess, cost in entries
    )
    return mean(chain("+", charges), "cost")


def _probability_of(label: object) -> Expr:
    return op("for_class", op("class_position", str(label)), probability)


def _cost_entries(costs: Mapping[Any, Any] | Iterable[Any]) -> list[tuple[Any, Any, Any]]:
    if not isinstance(costs, Mapping):
        rows = list(costs)
        columns = {"truth", "estimate", "cost"}
        valid = all(isinstance(row, Mapping) and columns <= row.keys() for row in rows)
        require(valid, "Each record of costs needs the keys truth, estimate and cost.")
        return [(row["truth"], row["estimate"], row["cost"]) for row in rows]
    valid = all(isinstance(pair, tuple) and len(pair) == 2 for pair in costs)
    require(valid, "The keys of costs must be (actual, predicted) pairs.")
    return [(truth, guess, cost) for (truth, guess), cost in costs.items()]


@declare("top_k_accuracy", title="Top-k accuracy", range=_UNIT)
def top_k_accuracy(k: int = 2) -> Expr:
    require_whole("k", k)
    # As in scikit-learn, the later class wins a tie.
    tied_and_later = class_score.eq(_score_of_actual) & (class_index > outcome)
    ahead = over_classes("+", where((class_score > _score_of_actual) | tied_and_later, 1, 0))
    is_hit = where(Named("classes_ahead", ahead) < k, 1, 0)
    return proportion(Total("top_hits", weight * is_hit), n)


def uniform_bin(score: Expr, bins: int) -> Named:
    """scikit-learn's calibration bins, which are closed on the right, down to the last bit."""
    edge = Named("nearest_edge", floor(score * bins + 0.5))
    return Named("bin", clamp(edge - where(score <= edge * (1 / bins), 1, 0), 0, bins - 1))


@declare(
    "expected_calibration_error",
    title="Calibration error",
    direction="minimize",
    range=_UNIT,
    aliases={"ece": ""},
)
def expected_calibration_error(bins: int = 10) -> Expr:
    """Of the positive class's probability, or with several scores of the highest one."""
    require_whole("bins", bins)
    miss = weight * (confident_hit - confidence)
    bin_miss = Total("bin_miss", miss, within=(uniform_bin(confidence, bins),))
    gaps = Total("calibration_gaps", miss * (1 - 2 * where(bin_miss < 0, 1, 0)))
    return written(gaps / n, op("bin_sum", abs(op("sum", miss))) / n)
