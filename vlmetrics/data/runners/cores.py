"""Cuts NumPy's work to the size of a processor's cache, and shares it among the cores."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

BLOCK = 1 << 15
"""So many rows of every step of a formula stay in the cache."""
SHARE = 1 << 20
"""Fewer rows than this are not worth a thread of their own."""
_MOST_THREADS = 4
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def blocks(length: int, size: int = BLOCK) -> Iterator[slice]:
    return (slice(start, start + size) for start in range(0, length, size))


def side_by_side(work: Callable[[_Item], _Result], items: Iterable[_Item]) -> list[_Result]:
    """The results, in the order of the items."""
    if len(listed := list(items)) < 2:
        return list(map(work, listed))
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
        return list(pool.map(work, listed))
