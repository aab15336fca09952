"""Two-sided p-values. Expressions have no loops, so a tail is summed over repeated rows."""

from __future__ import annotations

import math

from vlmetrics.metrics.distributions import log_factorial
from vlmetrics.metrics.paired import DELONG, MCNEMAR
from vlmetrics.vega.derived import Named, Running
from vlmetrics.vega.expr import Expr, Field, ceil, exp, is_finite, least, log, op, sqrt, where
from vlmetrics.vega.transforms import Json, derive, keep, repeat

_test, _statistic, _size, _step = (Field(name) for name in ("test", "statistic", "size", "step"))
_NODES, _SPACING = 160, 0.05


def p_values(keys: tuple[str, ...]) -> list[Json]:
    """Adds `p_value` to rows that `keys` tell apart, from their `test`, `statistic` and `size`."""
    exact, normal = _test.eq(MCNEMAR), _test.eq(DELONG)
    # Binomial terms more than eight standard deviations further out add nothing.
    steps = where(exact, least(_statistic, ceil(4 * sqrt(_size))), where(normal, 0, _NODES))
    # A window starts afresh on every update, where a sum that is adjusted would drown a tiny tail.
    tail, half = (
        Running(name, term, _step, descending=True)
        for name, term in (
            ("tail", where(exact, _binomial(_statistic - _step), _t_strip(abs(_statistic)))),
            ("half", _t_strip(0)),
        )
    )
    by_normal = 2 * op("cumulativeNormal", -abs(_statistic))
    p = least(1, where(exact, 2 * tail, where(normal, by_normal, tail / half)))
    known = is_finite(_statistic)
    return [
        *repeat({_step.name: op("sequence", 0, where(known, steps, 0) + 1)}),
        *derive([Named("p_value", where(known, p))], keys),
        keep(_step.eq(0)),
    ]


def _binomial(heads: Expr) -> Expr:
    """The chance of so many heads in `size` fair tosses."""
    counts = (_size, Named("heads", heads), Named("tails", _size - heads))
    whole, some, rest = map(log_factorial, counts)
    return exp(whole - some - rest - _size * math.log(2))


def _t_strip(start: Expr | float) -> Expr:
    """One strip of Student's density beyond `start`, unscaled, by double-exponential quadrature."""
    node = Named("node", (_step - _NODES // 2) * _SPACING)
    distance = Named("distance", exp((exp(node) - exp(-node)) * (math.pi / 4)))
    density = exp(-(_size + 1) / 2 * log(1 + (distance + start) ** 2 / _size))
    return density * distance * (exp(node) + exp(-node))
