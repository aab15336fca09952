"""Prints expression trees as narwhals expressions: a SQL engine's half of each formula."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

import narwhals as nw

from vlmetrics.vega.expr import UNDEFINED, Expr, Field, Literal, Op, is_condition, where

_FOLDED: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "===": operator.eq,
    "!==": operator.ne,
    "&&": operator.and_,
    "||": operator.or_,
}
# Null stands for undefined. Outside its domain a function gets null, because SQL engines raise.
_FUNCTIONS: dict[str, Callable[..., nw.Expr]] = {
    "?": lambda condition, then, otherwise: nw.when(condition).then(then).otherwise(otherwise),
    "/": lambda top, bottom: top / nw.when(bottom != 0).then(bottom),
    "!": lambda value: ~value.fill_null(False),
    "negate": lambda value: 0.0 - value,
    "abs": lambda value: value.abs(),
    "floor": lambda value: value.floor(),
    "ceil": lambda value: value.ceil(),
    "exp": lambda value: value.exp(),
    "log": lambda value: nw.when(value > 0).then(value).log(),
    "sqrt": lambda value: nw.when(value >= 0).then(value).sqrt(),
    "pow": lambda base, power: (base**power).fill_nan(None),
    "clamp": lambda value, low, high: value.clip(low, high),
    "isFinite": lambda value: value.is_finite().fill_null(False),
    "isValid": lambda value: ~value.is_null(),
}
_FEW = 8


def to_narwhals(expr: Expr) -> nw.Expr:
    if isinstance(expr, Field):
        return nw.col(expr.name)
    if not isinstance(expr, Op):
        return nw.lit(_constant(expr), nw.Float64)
    name = expr.name
    if name in ("indexof", "pick"):
        items = [int(_constant(item) or 0) for item in expr.args[0].children]
        indexes, value = list(range(len(items))), to_narwhals(expr.args[1]).cast(nw.Int32)
        old, new = (items, indexes) if name == "indexof" else (indexes, items)
        return value.replace_strict(old, new, default=-1, return_dtype=nw.Int32)
    # SQL takes neither a truth value as a number nor a number as one.
    truths = {"&&": len(expr.args), "||": len(expr.args), "!": 1, "?": 1}.get(name, 0)
    args = [_as_truth(a) if at < truths else _as_number(a) for at, a in enumerate(expr.args)]
    if name == "pow" and expr.args[1] == Literal(2):
        return args[0] ** 2
    if name in ("min", "max"):
        extreme = (nw.min_horizontal if name == "min" else nw.max_horizontal)(*args)
        # These skip nulls, whereas in the chart one undefined argument undefines the result.
        open_ended = [a for a, n in zip(args, expr.args, strict=True) if not isinstance(n, Literal)]
        if len(args) > _FEW or not open_ended:
            return extreme
        return nw.when(~reduce(operator.add, open_ended).is_null()).then(extreme)
    if name in _FOLDED:
        return _balanced(_FOLDED[name], args)
    return _FUNCTIONS[name](*args)


def _constant(leaf: Expr) -> float | None:
    assert isinstance(leaf, Literal)
    return None if leaf.value is None or leaf == UNDEFINED else float(leaf.value)


def _as_truth(expr: Expr) -> nw.Expr:
    return to_narwhals(expr) if is_condition(expr) else to_narwhals(expr) != 0


def _as_number(expr: Expr) -> nw.Expr:
    return to_narwhals(where(expr, 1, 0) if is_condition(expr) else expr)


def _balanced(combine: Callable[[Any, Any], nw.Expr], args: list[nw.Expr]) -> nw.Expr:
    """A sum over a thousand classes would overflow the stack as one chain."""
    if len(args) <= _FEW:
        return reduce(combine, args)
    middle = len(args) // 2
    return combine(_balanced(combine, args[:middle]), _balanced(combine, args[middle:]))
