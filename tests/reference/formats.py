"""The common part of d3-format."""

import math
import re
from decimal import ROUND_HALF_UP, Context, Decimal

from . import javascript as js

_SPECIFIER = re.compile(r"([+-]?)(?:0(\d+)|(,))?(?:\.(\d+))?(~?)([defg%]?)")


def format_number(value, specifier):
    match = _SPECIFIER.fullmatch(specifier)
    if not match:
        raise NotImplementedError(f"the number format {specifier!r}")
    if value is None:
        return "null"
    plus, padded_width, comma, precision, trim, kind = match.groups()
    if not kind:
        precision, trim, kind = precision or 12, "~", "g"
    value = js.number(value)
    text = _digits(abs(value), kind, int(precision or 6))
    if trim:
        text = re.sub(r"(\.\d*?)0*(?=e|$)", lambda found: found[1].rstrip("."), text)
    # What rounds to zero loses its minus sign, unless a sign was asked for.
    negative = math.copysign(1, value) < 0 and value == value and (plus == "+" or float(text) != 0)
    if comma:
        text = re.sub(r"^\d+", lambda whole: f"{int(whole[0]):,}", text)
    sign = "\u2212" if negative else plus.strip("-")
    text += "%" if kind == "%" else ""
    return sign + text.rjust(int(padded_width or 0) - len(sign), "0")


def _digits(size, kind, precision):
    """JavaScript rounds a double's exact value half up, where Python would round half to even."""
    size *= 100 if kind == "%" else 1
    if kind == "d" and 2**53 < size < math.inf:
        raise NotImplementedError("the format d beyond the exact integers")
    if not math.isfinite(size) or (kind in "f%" and size >= 1e21):
        return js.string(size)
    if kind in "df%":
        step = Decimal(1).scaleb(0 if kind == "d" else -precision)
        return format(Decimal(size).quantize(step, ROUND_HALF_UP, Context(prec=400)), "f")
    significant = precision + 1 if kind == "e" else max(1, precision)
    rounded = Context(significant, ROUND_HALF_UP).create_decimal_from_float(size)
    exponent = rounded.adjusted()
    if kind == "g" and -7 < exponent < significant:
        return f"{rounded:.{significant - 1 - exponent}f}"
    return f"{rounded.scaleb(-exponent):.{significant - 1}f}e{exponent:+}"
