"""Keys: users' text with its length in front, as in `3:cat`.

Vega joins group values with `|` and looks them up in plain objects. Bare text would merge
(`x|y`, `z`) with (`x`, `y|z`) and would break on `constructor`.
"""

from __future__ import annotations

from collections.abc import Sequence

from vlmetrics.vega.expr import Expr, Label, formatted, is_finite, op, position, replaced, where

ALL = "*"
"""Stands for every value of a group together. It has no colon, so no text has this key."""


def encode(text: str) -> str:
    # JavaScript counts UTF-16 units.
    return f"{len(text.encode('utf-16-le', 'surrogatepass')) // 2}:{text}"


def decode(key: str) -> str | None:
    return None if key == ALL else key.partition(":")[2]


def key_of(text: Expr) -> Expr:
    return op("length", text) + ":" + text


def text_of(key: Expr) -> Expr:
    return op("slice", key, op("indexof", key, ":") + 1)


def place_of(key: Expr) -> Expr:
    """Counted from 0, in a key that starts with its place and its group's size: `0/2:cat`."""
    return op("parseInt", key)


def count_of(key: Expr) -> Expr:
    return op("parseInt", op("slice", key, op("indexof", key, "/") + 1))


def order_of(key: Expr, first: Sequence[str] = ()) -> Expr:
    """Text that sorts keys naturally, 2 before 10, after those listed `first`. It has no tab."""
    text = text_of(key)
    number = op("toNumber", text)
    padded = replaced(replaced(op("lower", text), r"\d+", "0" * 11 + "$&"), r"0*(\d{12})", "$1")
    natural = where(
        is_finite(number),
        "1" + formatted(1e9 + number, "030.6f"),
        "2" + replaced(padded, r"\s", " "),
    )
    if not first:
        return natural
    index = position(key, map(Label, first))
    return where(index < 0, natural, formatted(index, "06d"))
