"""Where the table is in a grid of cells: below any title, and without its empty rows."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise

import polars as pl

from vlmetrics.data.files.part import tidy_headers
from vlmetrics.errors import InputError

Row = Sequence[str | None]

HEAD_ROWS = 100
_NUMBER = re.compile(r"\s*[-+]?\d[\d.,]*([eE][-+]?\d+)?\s*")
_TOTAL = re.compile(r"\s*(grand )?totals?:?\s*", re.IGNORECASE)


def find_header(rows: Sequence[Row], name: str) -> int:
    """The first row that spans the table. Titles and export details stop short of its edge."""
    used = [(index, at) for index, row in enumerate(rows) if (at := _filled(row))]
    if not used:
        raise InputError(f"{name} is empty.")
    edges = Counter(at[-1] for _, at in used if len(at) > 1)
    edge = min(edges, key=lambda position: (-edges[position], position), default=0)
    for (index, at), (below, below_at) in pairwise(used):
        # A short row right above data is a header that lacks a name, and not a title.
        above_data = below == index + 1 and below_at[-1] >= edge and _has_number(rows[below])
        if at[-1] >= edge or (2 * len(at) > len(below_at) and above_data):
            return index
    return used[-1][0]


def take_body(
    grid: pl.DataFrame, name: str, place: Callable[[int], str]
) -> tuple[dict[str, str], pl.Series]:
    """For a grid that starts at its header: each name's column, and which rows hold data."""
    names = tidy_headers(grid.row(0), f"{name}, {place(0)}")
    columns = {header: grid.columns[position] for position, header in names.items()}
    is_data = (~empty_rows(grid)).scatter(0, False)
    # Either of these would pass for one more prediction.
    if len(columns) > 1:
        same = [pl.col(column) == grid[column][0] for column in columns.values()]
        repeats = grid.lazy().select(pl.arg_where(pl.all_horizontal(same))).collect().to_series()
        if len(repeats) > 1:
            raise InputError(
                f"{name}, {place(repeats[1])}: the header appears again. "
                "Delete that row, or pass the parts as a glob."
            )
    last = is_data.arg_true().last()
    if isinstance(last, int) and _is_total(grid, last):
        raise InputError(f"{name}, {place(last)}: this is a row of totals. Delete it.")
    return columns, is_data


def empty_rows(grid: pl.DataFrame) -> pl.Series:
    # Column by column, since the first one usually settles it.
    empty = pl.repeat(True, grid.height, eager=True)
    for column in grid:
        empty &= ~column.str.contains(r"\S").fill_null(False)
        if not empty.any():
            break
    return empty


def _filled(row: Row) -> list[int]:
    return [position for position, cell in enumerate(row) if cell and cell.strip()]


def _has_number(row: Row) -> bool:
    return any(_NUMBER.fullmatch(cell or "") for cell in row)


def _is_total(grid: pl.DataFrame, index: int) -> bool:
    row = grid.row(index)
    first, *rest = _filled(row)
    return bool(
        _TOTAL.fullmatch(row[first])
        and rest
        and all(_NUMBER.fullmatch(row[position]) for position in rest)
        and (grid.to_series(first) == row[first]).sum() == 1
    )
