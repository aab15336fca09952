"""Prints expression trees in Vega's expression language, with only the brackets it needs."""

from __future__ import annotations

import json
import math
import re

from vlmetrics.vega.expr import Expr, Field, Label, Literal, Op, Operand, Param, lift
from vlmetrics.vega.keys import encode

_CONDITIONAL, _PRODUCT, _PREFIX, _ATOM = 1, 7, 8, 9
_INFIX = {
    "||": 2,
    "&&": 3,
    **dict.fromkeys(("===", "!=="), 4),
    **dict.fromkeys(("<", "<=", ">", ">="), 5),
    **dict.fromkeys(("+", "-"), 6),
    **dict.fromkeys(("*", "/", "%"), _PRODUCT),
}
_IDENTIFIER = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
# Vega's parser looks strings up in a plain object, so these fail even inside quotes.
_UNSPEAKABLE = re.compile(
    "if|constructor|to(Locale)?String|valueOf|hasOwnProperty|isPrototypeOf|propertyIsEnumerable"
    "|__proto__|__(define|lookup)[GS]etter__"
)


def to_vega(expr: Operand, row: str = "datum") -> str:
    """The expression as text. With `row=""`, fields print bare, for people to read."""
    return _print(lift(expr), row)[0]


def _print(expr: Expr, row: str) -> tuple[str, int]:
    """The text, and how tightly it binds."""
    if isinstance(expr, Field):
        return (_member(row, expr.name) if row else expr.name), _ATOM
    if isinstance(expr, Op):
        return _operation(expr, row)
    if isinstance(expr, Param):
        return expr.name, _ATOM
    if isinstance(expr, Label):
        return _string(encode(expr.text)), _ATOM
    assert isinstance(expr, Literal)
    value = expr.value
    if value is None:
        return "null", _ATOM
    if isinstance(value, str):
        return _string(value), _ATOM
    if math.isnan(value):
        # The interpreter does not know the NaN literal.
        return ("0 / 0", _PRODUCT) if row else ("undefined", _ATOM)
    if math.isinf(value):
        return ("1 / 0" if value > 0 else "-1 / 0"), _PRODUCT
    return repr(float(value)).removesuffix(".0"), _PREFIX if value < 0 else _ATOM


def _operation(expr: Op, row: str) -> tuple[str, int]:
    def operand(arg: Expr, needed: int = 0) -> str:
        text, binding = _print(arg, row)
        return text if binding >= needed else f"({text})"

    name, args = expr.name, expr.args
    if name in _INFIX:
        level = _INFIX[name]
        parts = [operand(args[0], level), *(operand(arg, level + 1) for arg in args[1:])]
        return f" {name} ".join(parts), level
    if name == "?":
        condition, then = (operand(arg, _CONDITIONAL + 1) for arg in args[:2])
        return f"{condition} ? {then} : {operand(args[2])}", _CONDITIONAL
    if name in ("negate", "!"):
        return ("!" if name == "!" else "-") + operand(args[0], _ATOM), _PREFIX
    if name == "member":
        assert isinstance(args[1], Literal)
        return _member(operand(args[0], _ATOM), str(args[1].value)), _ATOM
    if name == "pick":
        # OpenSearch Dashboards refuses a computed index.
        return f"peek(slice({operand(args[0])}, 0, {operand(args[1] + 1)}))", _ATOM
    parts = [operand(arg) for arg in args]
    if name == "array":
        return f"[{', '.join(parts)}]", _ATOM
    if name == "record":
        pairs = (f"{key}: {value}" for key, value in zip(parts[::2], parts[1::2], strict=True))
        return f"{{{', '.join(pairs)}}}", _ATOM
    return f"{name}({', '.join(parts)})", _ATOM


def is_plain_name(name: str) -> bool:
    """Whether every part of Vega takes this field name as it stands."""
    return bool(_IDENTIFIER.fullmatch(name)) and not _UNSPEAKABLE.fullmatch(name)


def plain_name(text: str) -> str:
    """A field name made from the user's text."""
    name = re.sub(r"[^a-z0-9_]+", "_", text.lower()).strip("_")[:40] or "custom"
    return name if is_plain_name(name) else f"_{name}"


def _member(owner: str, name: str) -> str:
    if is_plain_name(name):
        return f"{owner}.{name}"
    return f"{owner}[{_string(name)}]"


def _string(text: str) -> str:
    if _UNSPEAKABLE.fullmatch(text):
        return f"slice('_{text}', 1)"
    # Single quotes need no escaping inside JSON, so the spec stays readable.
    body = json.dumps(text, ensure_ascii=False)[1:-1].replace('\\"', '"').replace("'", "\\'")
    return "'" + body.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029") + "'"
