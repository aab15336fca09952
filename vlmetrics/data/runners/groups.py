"""Two ways to tell which rows in memory share their keys, and to total each group."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from vlmetrics.data.runners.cores import blocks
from vlmetrics.data.runners.sorting import Array

_REDUCERS: dict[str, np.ufunc] = {"sum": np.add, "min": np.fmin, "max": np.fmax}


class Runs:
    """The rows are sorted, so each group's are neighbours."""

    def __init__(self, keys: Sequence[Array], length: int) -> None:
        self._keys, self._length = keys, length
        self._is_first = np.zeros(length, bool)
        self._is_first[:1] = True
        for key in keys:
            self._is_first[1:] |= key[1:] != key[:-1]
        self.count = int(np.count_nonzero(self._is_first))

    @cached_property
    def starts(self) -> Array:
        return np.flatnonzero(self._is_first if self.count > 1 else self._is_first[:1])

    @cached_property
    def sizes(self) -> Array:
        return np.diff(self.starts, append=self._length)

    @property
    def keys(self) -> list[Array]:
        return [key if self.count == self._length else key[self.starts] for key in self._keys]

    def total(self, op: str, values: Array) -> Array:
        if self.count == self._length:
            return values
        if not values.ndim:
            return values * self.sizes if op == "sum" else values
        with np.errstate(all="ignore"):
            totals: Array = _REDUCERS[op].reduceat(values, self.starts, dtype=float)
        return totals

    def spread(self, totals: Array) -> Array:
        if not totals.ndim or self.count == self._length:
            return totals
        return totals.reshape(()) if self.count == 1 else np.repeat(totals, self.sizes)


class Cells:
    """The keys are a few round numbers, so each group has a place in an array, unsorted."""

    def __init__(self, codes: Array, levels: Sequence[Array]) -> None:
        self._codes, self._levels = codes, levels
        self._size = math.prod(map(len, levels))
        sizes = np.bincount(self._codes, minlength=self._size)
        self._used = np.flatnonzero(sizes)
        self._sizes, self.count = sizes[self._used], len(self._used)

    @property
    def keys(self) -> list[Array]:
        places = np.unravel_index(self._used, [len(each) for each in self._levels])
        return [each[place] for place, each in zip(places, self._levels, strict=True)]

    def total(self, op: str, values: Array) -> Array:
        if not values.ndim:
            return values * self._sizes if op == "sum" else values
        totals = np.full(self._size, 0 if op == "sum" else np.nan)
        if op != "sum":
            _REDUCERS[op].at(totals, self._codes, values.astype(float, copy=False))
            return totals[self._used]
        # Adding up block by block keeps the rounding error of a large group small.
        parts = blocks(len(values)) if self._size < 2**12 else [slice(None)]
        sums = (np.bincount(self._codes[rows], values[rows], self._size) for rows in parts)
        with np.errstate(all="ignore"):
            return sum(sums, totals)[self._used]

    def spread(self, totals: Array) -> Array:
        by_code = np.empty(self._size)
        by_code[self._used] = totals
        return by_code.take(self._codes)
