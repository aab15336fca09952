"""Keys: users' text with its length in front, as in `3:cat`.

Vega joins group values with `|` and looks them up in plain objects. Bare text would merge
(`x|y`, `z`) with (`x`, `y|z`) and would break on `constructor`.
"""

from __future__ import annotations

from vlmetrics.vega.expr import Expr, op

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
