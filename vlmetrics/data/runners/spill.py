"""Sorts more rows than fit in memory, through temporary files."""

from __future__ import annotations

import math
import shutil
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

import polars as pl

from vlmetrics.data.runners.in_memory import InMemory
from vlmetrics.errors import InputError

_SAMPLES_IN_A_RANGE = 64


class Stored:
    """Batches that can be read again. Their files go when this object does."""

    def __init__(self, batches: Iterable[InMemory], row_group: int | None = None) -> None:
        folder = Path(tempfile.mkdtemp(prefix="vlmetrics-"))
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        self.paths: list[Path] = []
        for rows in batches:
            self.paths.append(path := folder / f"{len(self.paths)}.parquet")
            try:
                rows.collect().write_parquet(path, compression="lz4", row_group_size=row_group)
            except (OSError, pl.exceptions.ComputeError) as error:
                raise InputError(
                    f"Sorting these rows needs room in {folder.parent}: {error}. "
                    "Set TMPDIR to a folder with more."
                ) from error

    def __call__(self) -> Iterator[InMemory]:
        yield from (InMemory.of(pl.read_parquet(path, glob=False)) for path in self.paths)


def in_ranges(batches: Iterable[InMemory], column: str, rows: int) -> Iterator[InMemory]:
    """The same rows in rising ranges of a column, about `rows` in each. No tie is split."""
    stride, samples = max(rows // _SAMPLES_IN_A_RANGE, 1), []

    def sorted_runs() -> Iterator[InMemory]:
        for batch in batches:
            run = batch.sorted([column])
            samples.extend(run.whole(column)[::stride].astype(float).tolist())
            yield run

    # Each row group of a sorted run knows its ends, so a range reads little besides its own rows.
    runs = Stored(sorted_runs(), row_group=stride)
    spacing = max(rows // stride, 1)
    edges = sorted({*sorted(filter(math.isfinite, samples))[spacing::spacing]})
    scan, value = pl.scan_parquet(runs.paths, glob=False), pl.col(column)
    for low, high in pairwise([None, *edges, None]):
        tests = [] if low is None else [value >= low]
        if high is not None:
            tests.append((value < high) | value.is_null() if low is None else value < high)
        yield InMemory.of((scan.filter(tests) if tests else scan).collect())
