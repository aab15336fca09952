"""The values of hyperparameters, as text that people can read and in the order they expect."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from vlmetrics.classes import is_number, label_text, natural_order
from vlmetrics.data.selection.columns import Columns

UNSET = "–"
"""Stands for a parameter that a candidate's grid does not have."""
_PREFIX = "param_"
_ADDRESS = re.compile(r"<(?:function )?([\w.<>]+)(?: object)? at 0x[0-9a-fA-F]+>")


@dataclass(frozen=True)
class Parameter:
    name: str
    texts: tuple[str, ...]
    """Its value in each row."""

    @classmethod
    def of(cls, name: str, values: Iterable[Any]) -> Parameter:
        texts = [_text(value) for value in values]
        short = _shortened(set(texts))
        return cls(name, tuple(short[text] for text in texts))

    @cached_property
    def levels(self) -> list[str]:
        """None often means no limit, so it follows the numbers."""
        return sorted(natural_order(set(self.texts)), key=lambda t: (t == UNSET, t == "None"))

    def take(self, rows: Iterable[int]) -> Parameter:
        return Parameter(self.name, tuple(self.texts[row] for row in rows))


def read_parameters(columns: Columns) -> list[Parameter]:
    """From the `param_*` columns, or from `params` where that holds the dicts themselves."""
    whole = columns.find("params", "best_params", "best_params_")
    settings = columns.cells(whole) if whole else []
    if settings and all(isinstance(each, Mapping) for each in settings):
        return from_dicts(settings)
    found = []
    for column in sorted(name for name in columns.names if name.startswith(_PREFIX)):
        name, cells = column.removeprefix(_PREFIX), columns.cells(column)
        # A saved None and a parameter of another grid are both blank. Only `params` can tell.
        for row, text in enumerate(settings[: len(cells)]):
            if label_text(cells[row]) is None and f"{name!r}:".lower() not in str(text).lower():
                cells[row] = UNSET
        found.append(Parameter.of(name, cells))
    return found or ([Parameter.of("params", settings)] if settings else [])


def from_dicts(settings: Sequence[Mapping[str, Any]]) -> list[Parameter]:
    names = sorted({name for each in settings for name in each})
    return [Parameter.of(name, (each.get(name, UNSET) for each in settings)) for name in names]


def short_names(names: Sequence[str]) -> list[str]:
    """Without the steps of a pipeline, where that leaves them distinct."""
    ends = [name.rpartition("__")[2] for name in names]
    return [end if ends.count(end) == 1 else name for name, end in zip(names, ends, strict=True)]


def _text(value: Any) -> str:
    text = label_text(value) or "None"
    if text in ("true", "false"):
        return text.capitalize()
    return _ADDRESS.sub(r"\1", " ".join(text.split()))


def _shortened(texts: set[str]) -> dict[str, str]:
    """Fractions to three digits, or to as many as it takes to keep them apart."""
    fractions = [text for text in texts if is_number(text) and not text.lstrip("+-").isdigit()]
    for digits in range(3, 16):
        short = {text: text for text in texts}
        for text in fractions:
            rounded = f"{float(f'{float(text):.{digits}g}'):.15g}"
            short[text] = re.sub(r"e\+?(-?)0*", r"e\1", rounded)
        if len(set(short.values())) == len(texts):
            return short
    return {text: text for text in texts}
