"""Sorts a table in memory by its keys. NumPy does so several times faster than the frames do."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import polars as pl

Array: TypeAlias = "np.ndarray[Any, Any]"


def in_order(table: pl.DataFrame, keys: Sequence[str]) -> tuple[pl.DataFrame, Array]:
    """The table in ascending order of the keys, and the first row of each distinct key."""
    if not keys or table.is_empty():
        return table, np.arange(min(len(table), 1))
    last = _values(table[keys[-1]])
    if _as_codes(last) is not None:
        columns = [combined_key(table, keys)]
    else:
        columns = [last] if len(keys) == 1 else [combined_key(table, keys[:-1]), last]
    changes, falls = _compare_neighbours(columns)
    if falls:
        order = _argsort(columns[-1])
        if len(columns) > 1:
            order = order[_argsort(columns[0][order])]
        table = table[order]
        changes, _ = _compare_neighbours([column[order] for column in columns])
    return table, np.flatnonzero(np.concatenate(([True], changes)))


def _compare_neighbours(columns: Sequence[Array]) -> tuple[Array, bool]:
    """Where a row's key differs from the one before, and whether any is out of order."""
    first = columns[0]
    changes, falls = first[1:] != first[:-1], first[1:] < first[:-1]
    for column in columns[1:]:
        falls |= ~changes & (column[1:] < column[:-1])
        changes |= column[1:] != column[:-1]
    return changes, bool(falls.any())


def _values(series: pl.Series) -> Array:
    return (series if series.dtype.is_numeric() else series.rank("dense")).to_numpy()


def _as_codes(values: Array) -> Array | None:
    """Whole numbers counted from their minimum, if the values are such and close together."""
    sample = values[:100]
    if values.dtype.kind == "f" and (sample != np.floor(sample)).any():
        return None
    low, high = values.min(), values.max()
    if not float(high) - float(low) < 2**20:
        return None
    shifted = values - low if low else values
    codes: Array = shifted.astype(np.int32, copy=False)
    return codes if values.dtype.kind != "f" or np.array_equal(codes, shifted) else None


def combined_key(table: pl.DataFrame, keys: Sequence[str]) -> Array:
    """One integer per row that sorts as the keys do together."""
    combined: Array = np.zeros(len(table), np.int32)
    for index, key in enumerate(keys if len(table) else ()):
        values = _values(table[key])
        codes = _as_codes(values)
        if codes is None:
            codes = np.unique(values, return_inverse=True)[1]
        if index and combined.max() > 2**30:
            combined = np.unique(combined, return_inverse=True)[1]
        combined = combined * np.int64(codes.max() + 1) + codes if index else codes
    return combined


def _argsort(values: Array) -> Array:
    """A stable argsort. NumPy's is quick for 16-bit keys and for nearly sorted ones."""
    if values.dtype.kind != "f" and values.min() >= 0 and values.max() < 2**16:
        return np.argsort(values.astype(np.uint16), kind="stable")
    # Sorting values is far quicker than sorting indexes, so each index rides in its value's
    # lowest bits; a second sort then mends the few neighbours that only those bits told apart.
    mask = (1 << len(values).bit_length()) - 1
    packed = values.astype(np.float64).view(np.int64)
    packed ^= (packed >> 63) & (2**63 - 1)
    packed &= ~mask
    packed |= np.arange(len(values))
    packed.sort()
    packed &= mask
    nearly = values[packed]
    return packed[np.argsort(nearly, kind="stable")] if (nearly[1:] < nearly[:-1]).any() else packed
