"""Evaluates expression trees on NumPy arrays. As in the chart, NaN stands for undefined."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import numpy as np

from vlmetrics.data.runners.cores import blocks
from vlmetrics.data.runners.sorting import Array
from vlmetrics.vega.expr import Expr, Field, Literal, Op

_FOLDED: dict[str, np.ufunc] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "===": np.equal,
    "!==": np.not_equal,
    "&&": np.logical_and,
    "||": np.logical_or,
    "min": np.minimum,
    "max": np.maximum,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "!": np.logical_not,
    "negate": np.negative,
    "abs": np.abs,
    "floor": np.floor,
    "ceil": np.ceil,
    "exp": np.exp,
    "log": np.log,
    "sqrt": np.sqrt,
    "pow": np.power,
    "clamp": np.clip,
    "isFinite": np.isfinite,
    "isValid": lambda value: value == value,
}
_OF_TRUTHS = ("&&", "||", "!")


def evaluate(expr: Expr, columns: Mapping[str, Array], length: int) -> Array:
    """A column without dimensions has the same value on every row, and so may the result."""
    if isinstance(expr, Field):
        return columns[expr.name]
    result = np.empty(0)
    with np.errstate(all="ignore"):
        for rows in blocks(length):
            values = _value(expr, columns, rows)
            if np.ndim(values) == 0:
                return np.array(values, float)
            if not rows.start:
                result = np.empty(length, bool if values.dtype == bool else float)
            result[rows] = values
    return result


def _value(expr: Expr, columns: Mapping[str, Array], rows: slice) -> Any:
    if isinstance(expr, Field):
        column = columns[expr.name]
        return column[rows] if column.ndim else column[()]
    if isinstance(expr, Literal):
        return np.nan if expr.value is None else float(expr.value)
    assert isinstance(expr, Op)
    name, args = expr.name, expr.args

    def operand(arg: Expr) -> Any:
        value = _value(arg, columns, rows)
        is_truth = getattr(value, "dtype", None) == np.bool_
        return value.astype(float) if is_truth and name not in _OF_TRUTHS else value

    if name == "?":
        condition = _value(args[0], columns, rows)
        if np.ndim(condition) == 0:
            return operand(args[1] if condition else args[2])
        return _chosen(condition.astype(bool, copy=False), operand(args[1]), operand(args[2]))
    if name in ("indexof", "pick"):
        return _looked_up(name, [int(operand(item)) for item in args[0].children], operand(args[1]))
    if name == "pow" and args[1] == Literal(2):
        return np.square(operand(args[0]))
    if name == "*" and len(args) == 2:
        left, right = map(operand, args)
        # Most rows weigh 1.
        return right if np.ndim(left) == 0 and left == 1 else left * right
    if name in _FOLDED:
        return reduce(_FOLDED[name], map(operand, args))
    return _FUNCTIONS[name](*map(operand, args))


def _chosen(condition: Array, then: Any, otherwise: Any) -> Any:
    """Ones and zeros stay truth values, which take an eighth of the memory."""
    if np.ndim(then) == np.ndim(otherwise) == 0 and {then, otherwise} == {0, 1}:
        return condition if then else ~condition
    return np.where(condition, then, otherwise)


def _looked_up(name: str, codes: list[int], value: Any) -> Any:
    """The place of each value among the codes, or the code at each place."""
    if name == "pick":
        return np.take(codes, value.astype(np.intp), mode="clip")
    places = np.full(max(codes) + 2, -1.0)
    places[codes] = np.arange(len(codes))
    return np.take(places, value.astype(np.intp), mode="clip")
