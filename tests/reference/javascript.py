"""JavaScript's values and coercions. A number is always a Python float, and null is None."""

import math
import re
from decimal import Decimal

UNDEFINED = type("Undefined", (), {"__repr__": lambda self: "undefined"})()
WHITESPACE = (
    "\t\n\v\f\r \xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff"
    "\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
)
_DECIMAL = re.compile(r"[+-]?((\d+\.?\d*|\.\d+)([eE][+-]?\d+)?|Infinity)", re.ASCII)
_PREFIXED = re.compile(r"0([xX][0-9a-fA-F]+|[oO][0-7]+|[bB][01]+)")


def from_python(value):
    if value is None or isinstance(value, str | bool):
        return value
    if isinstance(value, int | float):
        return float(value)
    if isinstance(value, list | tuple):
        return [from_python(item) for item in value]
    if isinstance(value, dict):
        return {key: from_python(item) for key, item in value.items()}
    raise NotImplementedError(f"{value!r} is not JSON")


def to_python(value):
    if isinstance(value, list):
        return [to_python(item) for item in value]
    if isinstance(value, dict):
        return {key: to_python(item) for key, item in value.items()}
    return None if value is UNDEFINED else value


def is_nullish(value):
    return value is None or value is UNDEFINED


def is_valid(value):
    return not is_nullish(value) and value == value


def truthy(value):
    return isinstance(value, list | dict) or (is_valid(value) and bool(value))


def number(value):
    if isinstance(value, float | bool):
        return float(value)
    if value is None:
        return 0.0
    text = string(value).strip(WHITESPACE)
    if not text:
        return 0.0
    if _PREFIXED.fullmatch(text):
        return float(int(text, 0))
    return float(text) if _DECIMAL.fullmatch(text) else math.nan


def string(value):
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float):
        return _number_to_string(value)
    if isinstance(value, list):
        return join(value)
    if isinstance(value, dict):
        return "[object Object]"
    if is_nullish(value):
        return "null" if value is None else "undefined"
    raise NotImplementedError(f"{value!r} as text")


def _number_to_string(value):
    if math.isnan(value):
        return "NaN"
    if math.isinf(value):
        return "Infinity" if value > 0 else "-Infinity"
    if value.is_integer() and abs(value) < 2**53:
        return str(int(value))
    # Both languages print the shortest digits that round-trip; only the layout differs.
    shortest = Decimal(repr(value)).normalize()
    return format(shortest, "f" if 1e-6 <= abs(value) < 1e21 else "e")


def join(items, separator=","):
    return string(separator).join("" if is_nullish(item) else string(item) for item in items)


def to_units(text):
    """Respell text with one character per UTF-16 code unit, which is how JavaScript counts."""
    if text.isascii():
        return text
    return "".join(map(chr, memoryview(text.encode("utf-16", "surrogatepass")).cast("H")[1:]))


def from_units(units):
    return units.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")


def _primitive(value):
    return string(value) if isinstance(value, list | dict) else value


def add(left, right):
    left, right = _primitive(left), _primitive(right)
    if isinstance(left, str) or isinstance(right, str):
        return string(left) + string(right)
    return number(left) + number(right)


def comparable(left, right):
    """The pair that `<` really compares: two strings, or else two numbers."""
    left, right = _primitive(left), _primitive(right)
    if isinstance(left, str) and isinstance(right, str):
        return to_units(left), to_units(right)
    return number(left), number(right)


def strictly_equal(left, right):
    if isinstance(left, list | dict):
        return left is right
    return type(left) is type(right) and left == right


def loosely_equal(left, right):
    if is_nullish(left) or is_nullish(right):
        return is_nullish(left) and is_nullish(right)
    if isinstance(left, list | dict) and isinstance(right, list | dict):
        return left is right
    left, right = comparable(left, right)
    return left == right


def member(owner, key):
    if is_nullish(owner):
        raise TypeError(f"Cannot read properties of {string(owner)} (reading {string(key)!r})")
    key = string(key)
    if isinstance(owner, dict):
        return owner.get(key, UNDEFINED)
    if isinstance(owner, str | list):
        items = to_units(owner) if isinstance(owner, str) else owner
        if key == "length":
            return float(len(items))
        if key.isdecimal() and key == str(int(key)) and int(key) < len(items):
            return items[int(key)]
    return UNDEFINED
