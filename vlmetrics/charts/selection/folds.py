"""Transforms over records that each hold one fold's finished score."""

from __future__ import annotations

import re
from collections.abc import Sequence

from vlmetrics.charts.parts import text
from vlmetrics.classes import natural_order
from vlmetrics.data.selection.scorers import Scorer
from vlmetrics.errors import InputError
from vlmetrics.metrics.catalog import metric
from vlmetrics.vega.derived import Named, Total
from vlmetrics.vega.expr import (
    Expr,
    Field,
    Label,
    Literal,
    is_finite,
    is_valid,
    lift,
    position,
    sqrt,
    where,
)
from vlmetrics.vega.keys import key_of
from vlmetrics.vega.transforms import Json, calculate

_QUALIFIED = re.compile(r"(.+?)((?:_(?:ovr|ovo|macro|micro|weighted|samples))*)", re.DOTALL)


def heading(scorer: Scorer) -> str:
    match = _QUALIFIED.fullmatch(scorer.measures)
    base, qualifiers = match.groups() if match else (scorer.measures, "")
    try:
        title = metric(base).title
    except InputError:
        title = base[:1].upper() + base[1:].replace("_", " ")
    title += f" ({qualifiers[1:].replace('_', ', ')})" if qualifiers else ""
    return title + ", lower is better" * scorer.negated


def models_in(records: Sequence[Json]) -> list[str]:
    return natural_order({record["model"] for record in records if "model" in record})


def as_keys(models: Sequence[str]) -> list[Json]:
    names = ["model", "fold"] if models else ["fold"]
    return [calculate(name, key_of("" + Field(name))) for name in names]


def model_place(models: Sequence[str]) -> Expr:
    return position(Field("model"), map(Label, models)) if models else Literal(0)


def score_in(column: str) -> Expr:
    """Undefined for a failed fit, which JSON can only give as null."""
    return where(is_valid(Field(column)), Field(column))


def shown(score: Expr, scorer: Scorer) -> Expr:
    """A loss gets back the sign that scikit-learn changed."""
    return -score if scorer.negated else score


def extremes(score: Expr) -> list[Total]:
    known = Named("known_score", where(is_finite(score), score, None))
    return [Total("lowest", known, "min"), Total("highest", known, "max")]


def fold_counts(noun: str = "fold") -> tuple[list[Total], Expr]:
    """Totals for a subtitle, and its phrase that counts the folds."""
    fewest, most = Total("fewest", Field("folds"), "min"), Total("most", Field("folds"), "max")
    phrase = text.count_range(fewest, most) + where(most > 1, f" {noun}s", f" {noun}")
    return [fewest, most], phrase


def summary(score: Expr, prefix: str = "") -> tuple[Named, Named, Total]:
    """The mean, the standard deviation and the number of failed fits in each group.

    As in scikit-learn, one failed fit leaves the mean undefined, and the deviation divides by
    the number of folds.
    """
    folds = Total("folds", lift(1))
    failed = Total(f"{prefix}failed", where(is_finite(score), 0, 1))
    total = Total(f"{prefix}total", where(is_finite(score), score, 0))
    mean = Named(f"{prefix}mean", where(failed.eq(0), total / folds))
    return mean, deviation(score, mean, folds, prefix), failed


def deviation(score: Expr, mean: Expr, folds: Expr | int, prefix: str = "") -> Named:
    squares = Total(f"{prefix}squares", where(is_finite(mean), (score - mean) ** 2, 0))
    return Named(f"{prefix}spread", where(is_finite(mean), sqrt(squares / folds)))


def figure(mean: Expr, spread: Expr, failed: Expr) -> Expr:
    both = text.number(mean) + " ± " + text.number(spread)
    return where(is_finite(mean), both, "n/a: " + text.count(failed) + " failed")
