"""Formulas for what charts print: numbers, names, and labels that sort themselves."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable, Sequence

from vlmetrics.charts.parts.theme import CHARACTER_WIDTH
from vlmetrics.vega.expr import Expr, Operand, chain, formatted, is_finite, op, where
from vlmetrics.vega.keys import ALL, order_of, text_of


def number(value: Expr) -> Expr:
    """Three decimals, or three digits where those would all be zeros; "n/a" if undefined."""
    tiny = (abs(value) < 0.0005) & (abs(value) > 1e-12)
    return where(is_finite(value), formatted(value, where(tiny, ".2e", ",.3f")), "n/a")


def count(value: Expr) -> Expr:
    return formatted(value, ",.2~f")


def count_range(fewest: Expr, most: Expr) -> Expr:
    return where(fewest < most, count(fewest) + " to ", "") + count(most)


def percent(share: Expr) -> Expr:
    """Only none reads 0.0%, and only all reads 100.0%."""
    plain = where(is_finite(share), formatted(share, ".1%"), "n/a")
    nearly_all = (share >= 0.9995) & (share < 1 - 1e-12)
    return where((share > 0) & (share < 0.0005), "<0.1%", where(nearly_all, ">99.9%", plain))


def joined(parts: Iterable[Operand], separator: str = " · ") -> Expr:
    return chain("+", [piece for part in parts for piece in (separator, part)][1:])


def shortened(text: Expr, most: int) -> Expr:
    """Cut in the middle: long labels tend to share their start and differ at their end."""
    return op("truncate", text, most, "center")


def slice_name(key: Expr) -> Expr:
    return where(key.eq(ALL), "All", text_of(key))


def sorting(order: Operand, shown: Operand) -> Expr:
    """A value for a discrete scale that sorts by `order` and, through `caption`, reads `shown`.

    Unlike a sort by another field, this holds in layers and facets on every version.
    """
    return chain("+", [order, "\t", shown])


def in_order(key: Expr, first: Sequence[str] = ()) -> Expr:
    return sorting(order_of(key, first), text_of(key))


def groups_order(keys: Sequence[Expr]) -> Expr:
    """Sorts by each group in turn, with the pooled rows first."""
    return joined((where(key.eq(ALL), "0", order_of(key)) for key in keys), " ")


def caption(value: Expr) -> Expr:
    # An axis with lines between its bands has one more tick, which has no value.
    return where(value, op("slice", value, op("indexof", value, "\t") + 1), "")


def width_of(texts: Iterable[str], most: int, unknown: int = 100) -> int:
    """About how many pixels the longest text takes, cut to `most` characters."""

    def cells(text: str) -> float:
        return sum(1.8 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text[:most])

    return round(max((cells(text) * CHARACTER_WIDTH for text in texts), default=unknown))
