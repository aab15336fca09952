"""Prints expression trees as narwhals expressions: the data frame's half of each formula."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import narwhals as nw

from vlmetrics.vega.expr import UNDEFINED, Expr, Field, Label, Literal, Op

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
    # polars would multiply by a constant's reciprocal, which can differ in the last bit.
    "/": lambda top, bottom: top / (nw.when(bottom != 0).then(bottom) + top * 0.0),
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


def to_narwhals(expr: Expr, codes: Mapping[str, int]) -> nw.Expr:
    """`codes` gives the integer that stands for each class in the frame."""

    def constant(leaf: Expr) -> Any:
        if isinstance(leaf, Label):
            return codes[leaf.text]
        assert isinstance(leaf, Literal)
        return None if leaf.value is None or leaf == UNDEFINED else float(leaf.value)

    def convert(node: Expr) -> nw.Expr:
        if isinstance(node, Field):
            return nw.col(node.name)
        if not isinstance(node, Op):
            return nw.lit(constant(node), nw.Int32 if isinstance(node, Label) else nw.Float64)
        name = node.name
        if name in ("indexof", "pick"):
            items = [constant(item) for item in node.args[0].children]
            indexes, value = list(range(len(items))), convert(node.args[1]).cast(nw.Int32)
            old, new = (items, indexes) if name == "indexof" else (indexes, items)
            return value.replace_strict(old, new, default=-1, return_dtype=nw.Int32)
        args = [convert(arg) for arg in node.args]
        if name == "pow" and node.args[1] == Literal(2):
            return args[0] ** 2
        if name in ("min", "max"):
            extreme = (nw.min_horizontal if name == "min" else nw.max_horizontal)(*args)
            # These skip nulls, whereas in the chart one undefined argument undefines the result.
            open_ended = [
                a for a, n in zip(args, node.args, strict=True) if not isinstance(n, Literal)
            ]
            if len(args) > _FEW or not open_ended:
                return extreme
            return nw.when(~reduce(operator.add, open_ended).is_null()).then(extreme)
        if name in _FOLDED:
            return _balanced(_FOLDED[name], args)
        return _FUNCTIONS[name](*args)

    return convert(expr)


def _balanced(combine: Callable[[Any, Any], nw.Expr], args: list[nw.Expr]) -> nw.Expr:
    """A sum over a thousand classes would overflow the stack as one chain."""
    if len(args) <= _FEW:
        return reduce(combine, args)
    middle = len(args) // 2
    return combine(_balanced(combine, args[:middle]), _balanced(combine, args[middle:]))
