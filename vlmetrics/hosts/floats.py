"""Undoes the widening of 32-bit floats, which turns 0.9 into 0.89999998 and so fails `>= 0.9`."""

from __future__ import annotations

from vlmetrics.vega.derived import Named
from vlmetrics.vega.expr import Expr, Field, floor, formatted, log, op, where

FLOAT_ERROR = 6e-8
"""No 32-bit float is further than this share from the number that it stands for."""
_FRACTION_BITS = 23


def as_written(value: Field) -> Expr:
    """The decimal of up to 7 digits that a widened float came from. Other values stay."""
    size = abs(value)
    spacing = Named(f"{value.name}_spacing", 2 ** (floor(log(size) / log(2)) - _FRACTION_BITS))
    # Whole numbers may come from an integer field, where every digit is meant.
    is_widened = op("%", size, 1) & op("%", size, spacing).eq(0)
    written = size
    for digits in (7, 6):
        # Formats print a minus sign that toNumber does not read, hence the absolute value.
        rounded = op("toNumber", formatted(size, f".{digits - 1}e"))
        decimal = Named(f"{value.name}_to_{digits}_digits", rounded)
        written = where(abs(decimal - size) <= spacing / 2, decimal, written)
    return where(is_widened, where(value < 0, -1, 1) * written, value)
