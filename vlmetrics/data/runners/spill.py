"""Sorts more rows than fit in memory, through temporary files."""

from __future__ import annotations

import shutil
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

import polars as pl

from vlmetrics.data.runners.sorting import in_order

_SAMPLES_IN_A_RANGE = 64


class Stored:
    """Tables that can be read again. Their files go when this object does."""

    def __init__(self, tables: Iterable[pl.DataFrame], row_group: int | None = None) -> None:
        folder = Path(tempfile.mkdtemp(prefix="vlmetrics-"))
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        self.paths: list[Path] = []
        for table in tables:
            self.paths.append(folder / f"{len(self.paths)}.parquet")
            table.write_parquet(self.paths[-1], compression="lz4", row_group_size=row_group)

    def __call__(self) -> Iterator[pl.DataFrame]:
        yield from (pl.read_parquet(path, glob=False) for path in self.paths)


def in_ranges(tables: Iterable[pl.DataFrame], column: str, rows: int) -> Iterator[pl.DataFrame]:
    """The same rows in rising ranges of a column, about `rows` in each. No tie is split."""
    stride, samples = max(rows // _SAMPLES_IN_A_RANGE, 1), []

    def sorted_runs() -> Iterator[pl.DataFrame]:
        for table in tables:
            run = in_order(table, [column])[0]
            samples.append(run[column].gather_every(stride))
            yield run

    # Each row group of a sorted run knows its ends, so a range reads little besides its own rows.
    runs = Stored(sorted_runs(), row_group=stride)
    sample = pl.concat(samples).drop_nulls().sort()
    edges = sample.gather_every(max(rows // stride, 1))[1:].unique(maintain_order=True)
    scan, value = pl.scan_parquet(runs.paths, glob=False), pl.col(column)
    for low, high in pairwise([None, *edges, None]):
        tests = [] if low is None else [value >= low]
        if high is not None:
            tests.append((value < high) | value.is_null() if low is None else value < high)
        yield (scan.filter(tests) if tests else scan).collect()
