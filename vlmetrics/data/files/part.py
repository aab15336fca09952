"""What every format's reader returns."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import polars as pl

from vlmetrics.errors import InputError


@dataclass(frozen=True)
class Part:
    """One file's cells under tidy headers. Parquet and Arrow are lazy; the rest are parsed."""

    name: str
    cells: pl.DataFrame | pl.LazyFrame
    # Where a row of `cells` is in the file, such as "line 12". Only errors call it.
    place: Callable[[int], str]
    # Cells stored as numbers, for columns where `cells` holds them as text among other text.
    stored: dict[str, pl.Series] = field(default_factory=dict)
    separator: str | None = None
    notes: tuple[str, ...] = ()


def tidy_headers(headers: Sequence[str | None], where: str) -> dict[int, str]:
    """The names by position. An unnamed column, such as a saved index, cannot be asked for."""
    names = [(header or "").replace("\ufeff", "").strip() for header in headers]
    for name, count in Counter(names).items():
        if name and count > 1:
            raise InputError(
                f"{where}: the header has {count} columns called {name!r}. "
                "Give each column its own name."
            )
    return {position: name for position, name in enumerate(names) if name}
