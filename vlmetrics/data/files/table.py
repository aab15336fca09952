"""One table from one or more files."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from vlmetrics.data.file import File
from vlmetrics.data.files.columnar import damaged, scan_columnar
from vlmetrics.data.files.decoding import decode
from vlmetrics.data.files.delimited import read_delimited
from vlmetrics.data.files.excel import read_excel
from vlmetrics.data.files.numbers import decimal_mark, number_column, with_decimal_points
from vlmetrics.data.files.part import Part
from vlmetrics.data.files.paths import expand, fetch
from vlmetrics.data.files.records import read_json
from vlmetrics.errors import InputError, listing, unknown

_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')


class FileTable:
    """Parsed files, whose columns get their types when their roles are known."""

    def __init__(self, name: str, parts: Sequence[Part], decimal: str | None) -> None:
        self.name = name
        self.columns = parts[0].cells.collect_schema().names()
        # What the user should be told was guessed.
        self.notes = [note for part in parts for note in part.notes]
        self._decimal = decimal
        self._parts = [(part, decimal_mark(part)) for part in parts]

    def load(self, labels: Sequence[str], numbers: Sequence[str]) -> pl.LazyFrame:
        """Just these columns. One that is in both lists comes back once, as numbers."""
        for column in (*labels, *numbers):
            if column not in self.columns:
                raise unknown("column", column, self.columns)
        frames = [self._select(part, usual, labels, numbers) for part, usual in self._parts]
        return frames[0] if len(frames) == 1 else _stack(frames)

    def _select(
        self, part: Part, usual: str | None, labels: Sequence[str], numbers: Sequence[str]
    ) -> pl.LazyFrame:
        columns = {label: pl.col(label) for label in labels}
        if part.separator is not None and (self._decimal or usual) == ",":
            columns = {label: with_decimal_points(cells) for label, cells in columns.items()}
        try:
            for column in numbers:
                columns[column] = number_column(part, column, self._decimal, usual)
        except (pl.exceptions.PolarsError, OSError) as error:
            raise damaged(part.name, error) from None
        return part.cells.select(cells.alias(name) for name, cells in columns.items()).lazy()


def open_table(file: File) -> FileTable:
    path = os.fspath(file.path)
    first, *rest = parts = [_read(each, file) for each in expand(path)]
    expected = set(first.cells.collect_schema())
    if not expected:
        raise InputError(f"{first.name} has no named columns.")
    for part in rest:
        if differing := expected.symmetric_difference(part.cells.collect_schema()):
            raise InputError(
                f"{first.name} and {part.name} differ in their columns: only one has "
                f"{listing(sorted(differing))}. Narrow the glob to parts of one table."
            )
    return FileTable(path if rest else first.name, parts, file.decimal)


def _read(path: str, file: File) -> Part:
    content = fetch(path)
    if not isinstance(content.data, bytes) or content.format not in ("excel", "json", "text"):
        return scan_columnar(content)
    if content.format == "excel":
        return read_excel(content.data, content.name, file.sheet)
    text, notes = decode(content.data, content.name, file.encoding)
    if content.format == "json" or _JSON_START.match(text):
        return replace(read_json(text, content.name), notes=notes)
    return replace(read_delimited(text, content.name, file.separator), notes=notes)


def _stack(frames: Sequence[pl.LazyFrame]) -> pl.LazyFrame:
    """Numbers widen. Labels of unlike types become text, as in a JSON column that mixes them."""
    schemas = [frame.collect_schema() for frame in frames]
    mixed = []
    for name in schemas[0]:
        dtypes = {schema[name] for schema in schemas} - {pl.Null()}
        if len(dtypes) > 1 and not all(dtype.is_numeric() for dtype in dtypes):
            mixed.append(pl.col(name).cast(pl.String))
    return pl.concat([frame.with_columns(mixed) for frame in frames], how="vertical_relaxed")
