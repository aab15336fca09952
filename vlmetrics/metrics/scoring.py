"""How one chart's rows are scored, and what that makes of the placeholders in formulas."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from vlmetrics.classes import Classes
from vlmetrics.metrics import fields
from vlmetrics.vega.derived import Named
from vlmetrics.vega.expr import (
    Expr,
    Field,
    Label,
    Literal,
    Op,
    chain,
    position,
    rewriter,
    where,
)
from vlmetrics.vega.keys import order_of


@dataclass(frozen=True)
class Slider:
    """A threshold that the reader moves, in steps of 10 to the power `exponent`."""

    initial: float
    low: float
    high: float
    exponent: int


@dataclass(frozen=True)
class Scoring:
    classes: Classes
    threshold: float | Slider | None = None
    """Where predicted labels come from one class's score."""
    has_predicted: bool = True
    weighted: bool = False
    summarised: bool = False
    skip_undefined: bool = False
    """Leave every undefined class out of averages, even where scikit-learn counts it as 0."""

    @property
    def class_scores(self) -> list[Field]:
        """One field per scored class; empty where there is only the positive class's score."""
        return [Field(f"score_{index}") for index in range(len(self.classes.scored))]

    @property
    def positive_score(self) -> Field:
        scored, positive = self.classes.scored, self.classes.positive
        return self.class_scores[scored.index(positive)] if scored else Field("score")

    @property
    def is_positive(self) -> Expr:
        return fields.actual.eq(Label(self.classes.positive or ""))

    @property
    def highest_score(self) -> Named:
        return Named("highest_score", chain("max", self.class_scores))

    @property
    def best_class(self) -> Named:
        """The index of the class with the highest score; the first wins a tie."""
        scores = self.class_scores
        candidates = (
            where(score.eq(self.highest_score), index, len(scores))
            for index, score in enumerate(scores)
        )
        return Named("best_class", chain("min", candidates))

    def bind(self, formula: Expr) -> Expr:
        """The formula with every placeholder spelled out for these classes."""
        scored, score = self.classes.scored, Field("score")
        outcome = Named(
            "outcome",
            position(fields.actual, map(Label, scored))
            if scored
            else where(self.is_positive, 1, 0),
        )
        probabilities: Sequence[Expr] = self.class_scores if scored else [1 - score, score]
        scores: Sequence[Expr] = self.class_scores if scored else [Literal(0), score]
        cumulative = _running_sums(probabilities)
        constants: dict[Expr, Expr] = {
            fields.outcome: outcome,
            fields.class_count: Literal(len(scores)),
            **self._confidence(outcome),
        }

        spelled_out = {outcome, *constants.values()}

        def for_class(index: int, term: Expr) -> Expr:
            own: dict[Expr, Expr] = {
                fields.class_index: Literal(index),
                fields.probability: probabilities[index],
                fields.class_score: scores[index],
                fields.cumulative_probability: cumulative[index],
            }
            # What is the same for every class was spelled out before, and can be very long.
            return rewriter(lambda expr: own.get(expr, expr if expr in spelled_out else None))(term)

        def rule(expr: Expr) -> Expr | None:
            if expr in constants or not isinstance(expr, Op):
                return constants.get(expr)
            if expr.name.startswith("over_classes"):
                term = rewrite(expr.args[0])
                whole = chain(
                    expr.name.split()[1], (for_class(k, term) for k in range(len(scores)))
                )
                spelled_out.add(whole)
                return whole
            if expr.name == "for_class":
                return for_class(self._class_position(expr.args[0]), expr.args[1])
            if expr.name == "class_position":
                return Literal(self._class_position(expr))
            if expr.name == "class_order":
                return order_of(expr.args[0], self.classes.declared)
            return None

        rewrite = rewriter(rule)
        return rewrite(formula)

    def _confidence(self, outcome: Expr) -> dict[Expr, Expr]:
        if len(self.classes.scored) > 2 or self.classes.positive is None:
            if not self.classes.scored:
                return {}
            confidence, hit = self.highest_score, outcome.eq(self.best_class)
            return {fields.confidence: confidence, fields.confident_hit: where(hit, 1, 0)}
        is_hit = where(self.is_positive, 1, 0)
        return {fields.confidence: self.positive_score, fields.confident_hit: is_hit}

    def _class_position(self, placeholder: Expr) -> int:
        [name] = placeholder.children
        assert isinstance(name, Literal)
        classes = self.classes
        order = classes.scored or (classes.negative, classes.positive or "")
        return order.index(Classes(order).find(name.value, "class in costs"))


def _running_sums(terms: Sequence[Expr]) -> list[Expr]:
    """Each sum starts from the last named one, or the spec would grow with the square."""
    stride = max(8, math.isqrt(len(terms)))
    sums: list[Expr] = []
    pending: list[Expr] = []
    for index, term in enumerate(terms):
        pending.append(term)
        if len(pending) > stride:
            pending = [Named(f"probability_to_{index}", chain("+", pending))]
        sums.append(chain("+", pending))
    return sums
