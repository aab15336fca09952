"""Opens whatever users pass as data, and hands out its columns as one narwhals frame."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypeAlias

import narwhals as nw
import numpy as np
import polars as pl
from narwhals.dependencies import is_pandas_dataframe, is_pandas_series

from vlmetrics.classes import label_text
from vlmetrics.data.file import File
from vlmetrics.data.progress import progress
from vlmetrics.errors import InputError

Frame: TypeAlias = "nw.DataFrame[Any] | nw.LazyFrame[Any]"

IN_MEMORY_CELLS = 48_000_000
"""A polars query is streamed beyond this. Working columns make every row count as four or more."""
# SQL engines take a dot in a name as a path into a record. Lookalikes keep our messages readable.
_SQL_LOOKALIKES = str.maketrans(
    '.`"', "\N{ONE DOT LEADER}\N{MODIFIER LETTER GRAVE ACCENT}\N{MODIFIER LETTER DOUBLE PRIME}"
)
_WILDCARD = re.compile(r"\*|\^.*\$", re.DOTALL)


class Table:
    """Named columns, read only when asked for."""

    columns: list[str]
    file: File | None = None
    notes: Sequence[str] = ()

    def load(self, labels: Sequence[str], numbers: Sequence[str]) -> Frame:
        """Just these columns: `labels` in their own type, and `numbers` as floats."""
        for name in filter(_WILDCARD.fullmatch, (*labels, *numbers)):
            raise InputError(
                f"A data frame takes the column name {name!r} as a pattern. Rename it."
            )
        labels, numbers = ([*map(self.loaded_name, names)] for names in (labels, numbers))
        frame = self._select(labels, numbers)
        if isinstance(frame.to_native(), pl.LazyFrame):
            most = IN_MEMORY_CELLS // max(len(labels) + len(numbers), 4)
            head = collect(frame.head(most + 1))
            frame = nw.from_native(head) if len(head) <= most else frame
        return frame.with_columns(_as_number(frame, name) for name in numbers) if numbers else frame

    def peek(self, column: str, rows: int = 2000) -> list[Any]:
        """A column's first values."""
        head = self._select([self.loaded_name(column)], []).head(rows)
        return collect(head).to_series().to_list()

    def loaded_name(self, column: str) -> str:
        """What a column is called in the frame that `load` gives."""
        return column

    def _select(self, labels: Sequence[str], numbers: Sequence[str]) -> Frame:
        raise NotImplementedError


def open_table(data: Any, arrays: Mapping[str, Any]) -> Table:
    """The table in `data`, with `arrays` as further columns."""
    if isinstance(data, str | os.PathLike | File):
        table: Table = _FileTable(data if isinstance(data, File) else File(data))
    else:
        columns = _columns_in_memory(data)
        if columns is not None:
            return _MemoryTable([*columns, *arrays.items()])
        table = _LazyTable(data)
    if arrays:
        raise InputError("With a file or a lazy frame, give each role as a column name.")
    return table


def collect(frame: Frame) -> pl.DataFrame:
    with _reading():
        eager = frame.collect(backend="polars") if isinstance(frame, nw.LazyFrame) else frame
    return eager.to_polars()


def batches_of(query: pl.LazyFrame, rows: int) -> Iterator[pl.DataFrame]:
    """At least one, so that even no rows have their columns."""
    yield query.clear().collect()
    with _reading():
        yield from query.collect_batches(chunk_size=rows)


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.ComputeError, nw.exceptions.ComputeError, OSError) as error:
        raise InputError(f"Cannot read the data: {error}") from error


def split_columns(values: Any, name: str) -> tuple[dict[str, Any], bool]:
    """An array or a frame as named columns, and whether the names are only positions."""
    if hasattr(values, "columns"):
        return dict(_columns_in_memory(values) or ()), False
    if (
        isinstance(values, list | tuple)
        and values
        and isinstance(values[0], list | tuple | np.ndarray)
    ):
        if len({len(row) for row in values}) > 1:
            raise InputError(f"The rows of {name} have different lengths.")
        values = np.asarray(values)
    if getattr(values, "ndim", 1) != 2:
        return {name: values}, False
    if values.shape[1] == 1:
        return {name: values[:, 0]}, False
    return {f"{name}_{index}": values[:, index] for index in range(values.shape[1])}, True


class _FileTable(Table):
    def __init__(self, file: File) -> None:
        from vlmetrics.data import files

        self.file = file
        with progress(f"Reading {os.fspath(file.path)}"):
            self._table = files.open_table(file)
        self.columns, self.notes = self._table.columns, self._table.notes

    def _select(self, labels: Sequence[str], numbers: Sequence[str]) -> Frame:
        return nw.from_native(self._table.load(labels, numbers))


class _LazyTable(Table):
    def __init__(self, data: Any) -> None:
        self._frame: nw.LazyFrame[Any] = nw.from_native(data).lazy()
        self.columns = self._frame.collect_schema().names()
        names = [*map(self.loaded_name, self.columns)]
        if names != self.columns and self._frame.implementation.is_spark_like():
            self._frame = nw.from_native(data.toDF(*names))
        elif names != self.columns:
            renamed = (f'#{place} AS "{name}"' for place, name in enumerate(names, 1))
            self._frame = nw.from_native(data.project(", ".join(renamed)))

    def loaded_name(self, column: str) -> str:
        engine = self._frame.implementation
        is_sql = engine.is_spark_like() or engine.is_duckdb()
        return column.translate(_SQL_LOOKALIKES) if is_sql else column

    def _select(self, labels: Sequence[str], numbers: Sequence[str]) -> Frame:
        return self._frame.select(*labels, *numbers)


class _MemoryTable(Table):
    def __init__(self, columns: Sequence[tuple[str, Any]]) -> None:
        self.columns = [name for name, _ in columns]
        self._values = dict(columns)

    def peek(self, column: str, rows: int = 2000) -> list[Any]:
        values = self._values[column]
        head = values.iloc[:rows] if is_pandas_series(values) else _sized(column, values)[:rows]
        return _series(column, head).to_list()

    def _select(self, labels: Sequence[str], numbers: Sequence[str]) -> Frame:
        series = [_series(name, self._values[name]) for name in (*labels, *numbers)]
        if len({len(each) for each in series}) > 1:
            lengths = ", ".join(f"{each.name} has {len(each):,}" for each in series)
            raise InputError(f"The columns have different lengths: {lengths}.")
        return nw.from_native(pl.DataFrame(series))


def _columns_in_memory(data: Any) -> list[tuple[str, Any]] | None:
    """The columns of anything that is already in memory, or None for a lazy frame."""
    if data is None:
        return []
    if isinstance(data, Mapping) or is_pandas_dataframe(data):
        return [(str(name), values) for name, values in data.items()]
    if isinstance(data, list | tuple) and all(isinstance(row, Mapping) for row in data):
        if not data:
            raise InputError("The data has no rows.")
        names = dict.fromkeys(name for row in data for name in row)
        return [(str(name), [row.get(name) for row in data]) for name in names]
    frame = nw.from_native(data, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        return None
    if not isinstance(frame, nw.DataFrame):
        raise InputError(
            f"Cannot use a {type(data).__name__} as data. Pass a data frame, a dict of columns, "
            "a list of records or a path; or pass arrays by keyword, as in actual=y_true."
        )
    return [(series.name, series) for series in frame.to_polars()]


def _sized(name: str, values: Any) -> Any:
    if isinstance(values, str) or not hasattr(values, "__len__") or getattr(values, "ndim", 1) != 1:
        raise InputError(f"{name} must be a column name or a one-dimensional array.")
    return values


def _series(name: str, values: Any) -> pl.Series:
    values = _sized(name, values)
    if is_pandas_series(values):
        if isinstance(values.dtype, np.dtype) and values.dtype.kind != "O":
            values = values.to_numpy()
        elif values.dtype.kind == "f":
            values = values.to_numpy(float, na_value=np.nan)
        else:
            # The one route that needs no pyarrow and takes every pandas type.
            codes, distinct = values.factorize()
            levels = _series(name, [*distinct.tolist(), None])
            if levels.dtype == pl.String and len(levels) < len(codes) / 100:
                levels = levels.cast(pl.Enum(levels.drop_nulls().unique(maintain_order=True)))
            return levels.gather(codes)
    elif hasattr(values, "__arrow_c_stream__") or hasattr(values, "__arrow_c_array__"):
        return pl.Series(name, values)
    elif hasattr(values, "__array__"):
        values = np.asarray(values)
    if isinstance(values, np.ndarray) and values.dtype.kind in "biufM":
        return pl.Series(name, values)
    items = values.tolist() if isinstance(values, np.ndarray) else list(values)
    try:
        series = pl.Series(name, items)
        if series.dtype != pl.Object and not series.dtype.is_nested():
            return series
    except (TypeError, ValueError, OverflowError, pl.exceptions.PolarsError):
        pass
    texts = [label_text(item) for item in items]
    return pl.Series(name, texts, pl.String)


def _as_number(frame: Frame, name: str) -> nw.Expr:
    column, dtype = nw.col(name), frame.collect_schema()[name]
    if dtype.is_temporal():
        raise InputError(f"The column {name!r} must hold numbers, but it holds dates or times.")
    if not (dtype.is_numeric() or dtype in (nw.Boolean, nw.Unknown)):
        column = column.cast(nw.String).str.strip_chars()
        blank = column.str.to_lowercase().is_in(["", "na", "nan", "null"])
        numeric = column.str.contains(r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$")
        for value in collect(frame.filter(~blank & ~numeric).select(name).head(1))[name]:
            raise InputError(f"The column {name!r} must hold numbers, but it holds {value!r}.")
        column = nw.when(numeric).then(column)
    return column.cast(nw.Float64).fill_nan(None)
