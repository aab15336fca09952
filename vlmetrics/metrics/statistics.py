"""Weighted statistics that formulas are built from. A whole weight equals repeating the row."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from vlmetrics.errors import InputError
from vlmetrics.metrics.distributions import NORMAL_CRITICAL, t_critical
from vlmetrics.metrics.fields import n, weight
from vlmetrics.metrics.notation import written
from vlmetrics.vega.derived import Named, Running, Total
from vlmetrics.vega.expr import (
    UNDEFINED,
    Expr,
    Field,
    Literal,
    Op,
    Operand,
    floor,
    greatest,
    is_condition,
    is_finite,
    lift,
    node,
    op,
    sqrt,
    walk,
    where,
)
from vlmetrics.vega.printer import plain_name


@node
class Estimate(Op):
    """A formula that knows its 95% interval, and the counts behind it if it is a rate."""

    interval: tuple[Expr, ...]
    counts: tuple[Expr, ...] = ()


def estimate(value: Expr, interval: Iterable[Expr], counts: Iterable[Expr] = ()) -> Estimate:
    assert isinstance(value, Op)
    return Estimate(value.name, value.args, tuple(interval), tuple(counts))


def throughout(formula: Expr, rewrite: Callable[[Expr], Expr]) -> Expr:
    """The formula rewritten, and with it the interval and the counts that it knows."""
    if not isinstance(formula, Estimate):
        return rewrite(formula)
    return estimate(rewrite(formula), map(rewrite, formula.interval), map(rewrite, formula.counts))


def negated(formula: Expr) -> Expr:
    if not isinstance(formula, Estimate):
        return 0 - formula
    return estimate(0 - formula, (0 - bound for bound in reversed(formula.interval)))


def proportion(successes: Expr, trials: Expr) -> Estimate:
    """A share of rows, with Wilson's interval."""
    z = NORMAL_CRITICAL
    centre = successes + z**2 / 2
    margin = z * sqrt(successes * (trials - successes) / trials + z**2 / 4)
    interval = ((centre - margin) / (trials + z**2), (centre + margin) / (trials + z**2))
    return estimate(successes / trials, interval, (successes, trials))


def total(term: Operand, name: str = "loss") -> Expr:
    """The weighted sum of a per-row term; undefined if the term is on any row."""
    per_row = _field(term, name)
    return _defined_on_every_row(per_row, Total(f"{per_row.name}_sum", weight * per_row))


def mean(term: Operand, name: str = "loss") -> Estimate:
    """The weighted mean of a per-row term, with Student's t interval."""
    per_row = _field(term, name)
    value = total(per_row) / n
    margin = Named(f"{per_row.name}_margin", t_critical(n - 1) * sqrt(variance(per_row) / n))
    return estimate(value, (value - margin, value + margin))


def largest(term: Operand, name: str = "loss") -> Expr:
    per_row = _field(term, name)
    return _defined_on_every_row(per_row, Total(f"{per_row.name}_max", per_row, "max"))


def smallest(term: Operand, name: str = "loss") -> Expr:
    per_row = _field(term, name)
    return _defined_on_every_row(per_row, Total(f"{per_row.name}_min", per_row, "min"))


def deviation(field: Field) -> Named:
    return Named(f"{field.name}_deviation", field - Total(f"{field.name}_sum", weight * field) / n)


def comoment(x: Field, y: Field) -> Expr:
    """The sum of products of deviations from the means, accurate far from zero."""
    name = f"{x.name}_squares" if x == y else f"{x.name}_{y.name}_products"
    dx, dy = deviation(x), deviation(y)
    # What is left of each mean after centring is its rounding error, which this takes out.
    drift_x, drift_y = (Total(f"{d.name}_sum", weight * d) for d in (dx, dy))
    products = Total(name, weight * dx * dy)
    centred_x, centred_y = (field - op("mean", field) for field in (x, y))
    notation = op("sum", centred_x**2 if x == y else centred_x * centred_y)
    return written(products - drift_x * drift_y / n, notation)


def variance(field: Field) -> Expr:
    """The sample variance, with n - 1."""
    return written(greatest(comoment(field, field), 0) / (n - 1), op("var", field))


def covariance(x: Field, y: Field) -> Expr:
    """The sample covariance, with n - 1."""
    return written(comoment(x, y) / (n - 1), op("cov", x, y))


def quantile(term: Operand, share: float, name: str = "loss") -> Expr:
    """The value with this share of the weight below it; a midpoint where that is ambiguous."""
    if not 0 <= share <= 1:
        raise InputError(f"A quantile's share must be between 0 and 1, not {share!r}.")
    field = _field(term, name)
    if share in (0, 1):
        return largest(field) if share else smallest(field)
    # The slack lets equal fractional weights meet the share exactly, as whole ones do.
    below, above = (
        _first_past(field, n * (share * (1 + slack)), f"{field.name}_{side}")
        for side, slack in (("lower", -1e-12), ("upper", 1e-12))
    )
    notation = op("median", field) if share == 0.5 else op("quantile", field, share)
    return _defined_on_every_row(field, written((below + above) / 2, notation))


def median(term: Operand, name: str = "loss") -> Expr:
    return quantile(term, 0.5, name)


def interpolated_quantile(field: Field, share: float) -> Expr:
    """R's type 7 quantile, which is also NumPy's default."""
    rank = (n - 1) * share
    name = f"{field.name}_q{round(share * 100)}"
    below = _first_past(field, floor(rank), f"{name}_lower")
    above = _first_past(field, floor(rank) + 1, f"{name}_upper")
    between = where(rank > floor(rank), below + (rank - floor(rank)) * (above - below), below)
    return written(between, op("quantile", field, share))


def _first_past(field: Field, weight_before: Expr, name: str) -> Total:
    cumulative = Running(f"{field.name}_rank", weight, field)
    return Total(name, where(cumulative > weight_before, field, None), "min")


def _field(term: Operand, name: str) -> Field:
    if isinstance(term, Field):
        return term
    if is_condition(term):
        # Vega's aggregates and SQL engines do not take a truth value as a number.
        term = where(lift(term), 1, 0)
    return Named(plain_name(name), lift(term))


def _defined_on_every_row(per_row: Field, value: Expr) -> Expr:
    """Engines skip undefined terms when they aggregate, which would give a wrong number."""
    own_parts = walk([per_row], stop=lambda expr: isinstance(expr, Total))
    if not any(map(_can_be_undefined, own_parts)):
        return value
    undefined = Total(f"{per_row.name}_undefined", where(is_finite(per_row), 0, 1), "max")
    return where(undefined.eq(0), value)


def _can_be_undefined(expr: Expr) -> bool:
    if not isinstance(expr, Op):
        return expr in (UNDEFINED, Literal(None))
    if expr.name == "/":
        return not isinstance(expr.args[1], Literal)
    if expr.name == "pow":
        return expr.args[1] != Literal(2)
    return expr.name in ("log", "sqrt", "exp")
