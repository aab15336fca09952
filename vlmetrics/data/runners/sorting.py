"""Puts rows in the order of their keys. NumPy does so several times faster than the frames do."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from vlmetrics.data.runners.cores import SHARE, blocks, side_by_side

Array: TypeAlias = "np.ndarray[Any, Any]"
MOST_CODES = 1 << 20
_GLANCE = 200
# Scores are often rounded to a few decimals.
_SCALES = (1, 10, 100, 1_000, 10_000, 100_000)


def is_sorted(keys: Sequence[Array]) -> bool:
    for end in (_GLANCE, None):
        tied: Any = True
        for place, whole in enumerate(keys, 1):
            key = whole[:end]
            falls = ~(key[1:] >= key[:-1])
            if (falls if tied is True else falls & tied).any():
                return False
            if place < len(keys):
                tied = key[1:] == key[:-1] if tied is True else tied & (key[1:] == key[:-1])
    return True


def order_by(keys: Sequence[Array]) -> Array:
    """A stable order of the rows, by the first key and then by each of the others."""
    for split in range(len(keys), 0, -1):
        if coded := as_codes(keys[:split]):
            first, rest = coded[0], keys[split:]
            break
    else:
        first, rest = keys[0], keys[1:]
    if not rest:
        return _argsort(first)
    order = order_by(rest)
    return taken(order, _argsort(taken(_narrowed(first), order)))


def taken(values: Array, order: Array) -> Array:
    """Scattered reads wait on memory, which several cores can do at once."""
    result = np.empty(len(order), values.dtype)
    shares = blocks(len(order), SHARE)
    side_by_side(lambda rows: values.take(order[rows], 0, result[rows], "clip"), shares)
    return result


def as_codes(keys: Sequence[Array]) -> tuple[Array, list[Array]] | None:
    """One integer per row that sorts as the keys do, and each key's levels; if they are so few."""
    grids, size = [], 1.0
    for key in keys:
        glance = key[:: len(key) // _GLANCE + 1]
        scale = next((s for s in _SCALES if (np.rint(glance * s) / s == glance).all()), None)
        if scale is None:
            return None
        low, high = np.rint(float(key.min()) * scale), np.rint(float(key.max()) * scale)
        if not (size := size * (high - low + 1)) <= MOST_CODES or max(-low, high) > 2**30:
            return None
        grids.append((scale, int(low), int(high) + 1))
    codes = np.zeros(len(keys[0]), np.intp)
    for rows in blocks(len(codes)):
        for place, (key, (scale, low, end)) in enumerate(zip(keys, grids, strict=True)):
            steps = key[rows]
            if steps.dtype.kind == "f":
                steps = np.rint(steps * scale) if scale > 1 else np.rint(steps)
                if not ((steps / scale if scale > 1 else steps) == key[rows]).all():
                    return None
            own = steps.astype(np.intp) - low
            codes[rows] = codes[rows] * (end - low) + own if place else own
    return codes, [np.arange(low, end) / scale for scale, low, end in grids]


def _narrowed(values: Array) -> Array:
    """NumPy's stable sort is a radix sort for these types."""
    if values.dtype.kind != "f" and values.min() >= 0 and (most := values.max()) < 2**16:
        return values.astype(np.uint8 if most < 2**8 else np.uint16, copy=False)
    return values


def _argsort(values: Array) -> Array:
    if (narrow := _narrowed(values)).itemsize <= 2:
        return np.argsort(narrow, kind="stable")
    # Sorting values is far quicker than sorting indexes, so each index rides in its value's
    # lowest bits; a second sort then mends the few neighbours that only those bits told apart.
    mask = (1 << len(values).bit_length()) - 1
    bits = values.astype(np.float64, copy=False).view(np.int64)
    if bits.min() < 0:
        bits = bits ^ ((bits >> 63) & (2**63 - 1))
    low = int(bits.min())
    spare = 64 - max((int(bits.max()) - low).bit_length(), 1)
    packed = np.empty(len(values), np.int64)
    for rows in blocks(len(values)):
        own = ((bits[rows] - low) << spare) & ~mask
        packed[rows] = own | np.arange(rows.start, rows.start + len(own))
    packed.view(np.uint64).sort()
    after, before = packed[1:].view(np.uint64), packed[:-1].view(np.uint64)
    alike = np.concatenate(
        [
            np.flatnonzero(after[rows] ^ before[rows] <= mask) + rows.start
            for rows in blocks(len(packed))
        ]
    )
    packed &= mask
    places = slice(None) if len(alike) > len(values) / 8 else np.union1d(alike, alike + 1)
    close = packed[places]
    nearly = values.take(close)
    if (nearly[1:] < nearly[:-1]).any():
        packed[places] = close[np.argsort(nearly, kind="stable")]
    return packed
