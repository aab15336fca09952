"""Grouped and ordered passes over a frame in memory.

These use NumPy on the frame's own buffers. It sorts several times faster than the frame
libraries do, and unlike them adds floats in a fixed order, so the same input gives the same bytes.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, TypeAlias

import narwhals as nw
import numpy as np
import polars as pl

from vlmetrics.vega.derived import Measure, Pass

Array: TypeAlias = "np.ndarray[Any, Any]"
Eager: TypeAlias = "nw.DataFrame[Any]"

_REDUCERS: dict[str, np.ufunc] = {"sum": np.add, "min": np.fmin, "max": np.fmax}


def aggregate(frame: Eager, keys: Sequence[str], measures: Sequence[Measure]) -> Eager:
    needed = list(dict.fromkeys([*keys, *(measure.field for measure in measures)]))
    table, starts = _sorted(frame.to_polars().select(needed), keys)
    if len(starts) == len(table):
        return nw.from_native(table.select(*keys, **{m.name: m.field for m in measures}))
    totals = [_series(measure.name, _reduced(table, measure, starts)) for measure in measures]
    return nw.from_native(pl.DataFrame([*(table[key].gather(starts) for key in keys), *totals]))


def run_pass(frame: Eager, step: Pass) -> Eager:
    """The frame with the pass's measures on each row. Its rows may come back in another order."""
    keys = [*step.partition, *([step.order] if step.order else [])]
    table, starts = _sorted(frame.to_polars(), keys)
    if step.order is None:
        columns = [
            _spread(m.name, _reduced(table, m, starts), starts, len(table)) for m in step.measures
        ]
    else:
        edges = [*_sorted(table, step.partition)[1], len(table)]
        columns = [
            _running(table, measure, edges, starts, step.descending) for measure in step.measures
        ]
    return nw.from_native(table.with_columns(columns))


def hull(frame: Eager, groups: Sequence[str], x: str, y: str) -> Eager:
    """Drop points that are no corner of their group's upper hull. Order is along the curve."""
    table = frame.to_polars()
    group = _combined(table, groups)
    xs, ys, kept = table[x].to_numpy(), table[y].to_numpy(), np.arange(len(table))
    # Each round halves the points of a usual curve. Any left over only make the summary longer.
    for _ in range(64):
        dx, dy = np.diff(xs), np.diff(ys)
        inside = (dx[:-1] * dy[1:] <= dy[:-1] * dx[1:]) & (group[:-2] == group[2:])
        if not inside.any():
            break
        stay = np.flatnonzero(np.concatenate(([True], ~inside, [True])))
        xs, ys, group, kept = xs[stay], ys[stay], group[stay], kept[stay]
    return nw.from_native(table[kept])


def _reduced(table: pl.DataFrame, measure: Measure, starts: Array) -> Array:
    values = table[measure.field].to_numpy().astype(float, copy=False)
    result: Array = _REDUCERS[measure.op].reduceat(values, starts)
    return result


def _series(name: str, values: Array) -> pl.Series:
    return pl.Series(name, values, nan_to_null=True)


def _spread(name: str, values: Array, starts: Array, length: int) -> pl.Series | pl.Expr:
    if len(values) == 1:
        return pl.lit(None if np.isnan(values[0]) else values[0], pl.Float64).alias(name)
    return _series(name, np.repeat(values, np.diff(starts, append=length)))


def _running(
    table: pl.DataFrame, measure: Measure, edges: Sequence[int], ties: Array, descending: bool
) -> pl.Series:
    values = table[measure.field].to_numpy()
    result = np.empty(len(values))
    direction = -1 if descending else 1
    for start, end in pairwise(edges):
        source, target = values[start:end][::direction], result[start:end][::direction]
        if measure.op == "lag":
            target[: measure.lag] = np.nan
            target[measure.lag :] = source[: -measure.lag]
        else:
            np.cumsum(source, out=target)
    if measure.op == "sum" and len(ties) < len(values):
        sizes = np.diff(ties, append=len(values))
        result = np.repeat(result[ties if descending else ties + sizes - 1], sizes)
    return _series(measure.name, result)


def _sorted(table: pl.DataFrame, keys: Sequence[str]) -> tuple[pl.DataFrame, Array]:
    """The table in ascending order of the keys, and the first row of each distinct key."""
    if not keys or table.is_empty():
        return table, np.arange(min(len(table), 1))
    last = _values(table[keys[-1]])
    if _as_codes(last) is not None:
        columns = [_combined(table, keys)]
    else:
        columns = [last] if len(keys) == 1 else [_combined(table, keys[:-1]), last]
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


def _combined(table: pl.DataFrame, keys: Sequence[str]) -> Array:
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
