"""Turns a per-class formula into one number for all classes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal

from vlmetrics.metrics.fields import actual, fn, fp, support, tn, tp
from vlmetrics.vega.derived import Named, Total
from vlmetrics.vega.expr import Expr, Field, Label, is_finite, lift, rewriter, where

Average = Literal[
    "binary", "macro", "weighted", "macro_weighted", "micro", "hand_till", "per_class"
]


def of_positive_class(positive: str) -> Callable[[Expr], Expr]:
    """Rewrites a formula to read one class's counts, which are zeros where that class is absent."""
    own = {
        count: Total(f"positive_{count.name}", where(actual.eq(Label(positive)), count, 0))
        for count in (tp, fp, fn, tn)
    }
    absent = Total("positive_rows", where(actual.eq(Label(positive)), 1, 0)).eq(0)
    counts: dict[Expr, Expr] = {count: total for count, total in own.items() if count != tn}
    counts[tn] = Named("negatives_passed", where(absent, Total("n", support), own[tn]))
    return rewriter(counts.get)


def of_pooled_counts() -> Callable[[Expr], Expr]:
    """Rewrites a formula to read the counts of all classes together: the micro average."""
    counts: dict[Expr, Expr] = {
        count: Total(f"pooled_{count.name}", count) for count in (tp, fp, fn, tn)
    }
    return rewriter(counts.get)


def mean_over_classes(value: Field, share: Expr | None, as_zero: bool) -> tuple[Expr, Expr]:
    """The mean, weighted by `share` if given, and a remark on any class that is undefined."""
    defined, portion = is_finite(value), lift(1) if share is None else share
    summed = Total(
        f"{value.name}_sum", where(defined, value if share is None else share * value, 0)
    )
    counted = (
        Total("classes" if share is None else "class_weight", portion)
        if as_zero
        else Total(f"{value.name}_classes", where(defined, portion, 0))
    )
    counts = ~defined if share is None else ~defined & (share > 0)
    missing = Total(f"{value.name}_undefined", where(counts, 1, 0))
    outcome = " undefined, taken as 0" if as_zero else " undefined, left out"
    return summed / counted, where(missing > 0, missing + outcome, None)
