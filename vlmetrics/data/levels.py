"""Finds the distinct values of label columns, and recodes those columns as small integers."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime, timedelta
from typing import Any, TypeAlias
from unicodedata import normalize

import narwhals as nw
import numpy as np
import polars as pl

from vlmetrics.classes import identity, label_text, looks_continuous
from vlmetrics.data.file import File
from vlmetrics.data.tables import Frame, collect
from vlmetrics.errors import InputError, listing

MOST_CLASSES = 5_000
MOST_GROUPS = 10_000
NO_LABEL = -1
_INVISIBLE = dict.fromkeys(map(ord, "\0\N{ZERO WIDTH SPACE}\N{ZERO WIDTH NO-BREAK SPACE}"))
Spellings: TypeAlias = "dict[Any, str | None]"
"""Each distinct value of a column, with the text that it stands for."""


def comparable(frame: Frame, column: str, unit: str | None = None) -> nw.Expr:
    """The column in a type that every engine can match by value; with `unit`, to the hour."""
    values, dtype = nw.col(column), frame.collect_schema()[column]
    if dtype.is_nested():
        raise InputError(f"The column {column!r} holds lists or records, not labels.")
    if dtype.is_float():
        return values.fill_nan(None)
    if dtype == nw.Datetime and unit:
        return values.dt.truncate("1h" if unit == "hour" else "1d")
    if dtype.is_integer() or dtype.is_temporal() or dtype == nw.Boolean:
        return values
    if dtype == nw.Enum and isinstance(frame, nw.DataFrame) and not unit:
        return values
    text = values.cast(nw.String)
    return text.str.strip_chars().str.slice(0, 13) if unit else text


def spellings(frame: Frame, name: str, most: int = MOST_GROUPS) -> Spellings:
    """All of them, or enough to show that the column has far more than `most`."""
    if indexed := _indexed(frame, name, most):
        places, values = indexed
        return {values[at]: label_text(values[at]) for at in np.flatnonzero(np.bincount(places))}
    column = frame.select(name)
    # The first rows give away a continuous column before all of it is read.
    for part in (column.head(4 * most), column):
        values = collect(part.unique().head(3 * most))[name].to_list()
        if len(values) == 3 * most:
            return {value: str(value) for value in values}
    return {value: label_text(value) for value in values}


def check_classes(found: Spellings, column: str, declared: bool, from_file: bool) -> None:
    texts = {text for text in found.values() if text is not None}
    # A few strings such as "1.1" in a frame were made labels on purpose.
    deliberate = (
        not from_file and len(texts) <= 20 and all(isinstance(v, str | None) for v in found)
    )
    if looks_continuous(texts) and not (declared or deliberate):
        example = min(text for text in texts if "." in text or "e" in text)
        raise InputError(
            f"The column {column!r} holds continuous values such as {example}, not labels. "
            "Give scores as score, use a regression chart or metric, or list the classes in labels."
        )
    check_count(len(texts), MOST_CLASSES, f"classes in {column!r}", "Merge rare classes first.")


def check_count(count: int, most: int, what: str, remedy: str) -> None:
    if count > most:
        raise InputError(f"There are more than {most:,} {what}. {remedy}")


def unifier(texts: Iterable[str], file: File | None) -> Callable[[str], str]:
    """Gives all spellings of one label the same text: `true` beside `1`, `Cat` beside `cat`."""
    present = set(texts)
    same = _alike_in_a_file(present, file) if file else {}
    digits = not present.isdisjoint({"0", "1"})
    return lambda text: identity(same.get(text, text)) if digits else same.get(text, text)


def _alike_in_a_file(texts: set[str], file: File) -> dict[str, str]:
    """Spellings that no reader can tell apart are one. Those that one hardly can are ambiguous."""
    seen = {text: " ".join(normalize("NFC", text.translate(_INVISIBLE)).split()) for text in texts}
    alike: dict[str, list[str]] = defaultdict(list)
    for text in sorted(texts, key=lambda each: (not each.isascii(), len(each), each.swapcase())):
        alike[normalize("NFKC", seen[text]).casefold().removesuffix(".")].append(text)
    same: dict[str, str] = {}
    for spelled in alike.values():
        firsts = {seen[text]: text for text in reversed(spelled)}
        if len(firsts) > 1 and file.label_case is None:
            by_case = len({text.casefold() for text in firsts}) == 1
            raise InputError(
                f"The labels {listing(sorted(firsts, reverse=True))} differ only in letter case"
                f"{'' if by_case else ', width or a full stop'}. Set label_case to 'fold' to make "
                "them one, or to 'keep' to keep them apart."
            )
        fold = file.label_case == "fold"
        same |= {text: spelled[0] if fold else firsts[seen[text]] for text in spelled}
    return same


def period(text: str, unit: str, column: str) -> str:
    """The ISO text of the start of the period that holds an ISO date. Weeks start on Monday."""
    try:
        moment = datetime.fromisoformat(text[:13] + ":00" if len(text) > 10 else text)
    except ValueError:
        raise InputError(
            f"unit needs dates, but {column!r} holds {text!r}. Write dates as 2024-01-31."
        ) from None
    if unit == "hour":
        return moment.strftime("%Y-%m-%dT%H:00")
    day = moment.date()
    starts = {
        "day": day,
        "week": day - timedelta(days=day.weekday()),
        "month": day.replace(day=1),
        "quarter": day.replace(day=1, month=day.month - (day.month - 1) % 3),
        "year": day.replace(day=1, month=1),
    }
    return starts[unit].isoformat()


def recoded(
    frame: Frame, name: str, found: Spellings, codes: Mapping[str, int], missing: int
) -> Any:
    """The column's codes, as an expression or a series."""
    known = {value: codes[text] for value, text in found.items() if text is not None}
    if not known:
        return nw.lit(missing, nw.Int32).alias(name)
    if indexed := _indexed(frame, name, MOST_GROUPS):
        places, values = indexed
        lookup = np.array([known.get(value, missing) for value in values], np.int32)
        return nw.from_native(pl.Series(name, lookup.take(places)), series_only=True)
    return nw.col(name).replace_strict(known, default=missing, return_dtype=nw.Int32).alias(name)


def _indexed(frame: Frame, name: str, most: int) -> tuple[Any, list[Any]] | None:
    """Each row's place in a list of values, where the column holds as much. That spares hashing."""
    if not isinstance(frame, nw.DataFrame):
        return None
    column = frame[name].to_polars()
    if isinstance(column.dtype, pl.Enum):
        values = [*column.dtype.categories, None]
        column = column.to_physical()
    elif column.dtype.is_integer() and column.count():
        low, high = (int(str(end)) for end in (column.min(), column.max()))
        if low < 0 or high > most:
            return None
        values = [*range(high + 1), None]
    else:
        return None
    return column.cast(pl.Int64).fill_null(len(values) - 1).to_numpy(), values
