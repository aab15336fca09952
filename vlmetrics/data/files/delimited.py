"""CSV and its relatives."""

from __future__ import annotations

import csv
import io
import re
from itertools import islice

import polars as pl

from vlmetrics.data.files.layout import HEAD_ROWS, empty_rows, find_header, take_body
from vlmetrics.data.files.part import Part
from vlmetrics.errors import InputError

_HEAD_SIZE = 1_000_000


def read_delimited(text: str, name: str, separator: str | None) -> Part:
    if declared := re.match(r'"?sep=([\t -~])"?[,;\t ]*\n', text, re.IGNORECASE):
        separator = separator or declared[1]
        # The line stays, empty, so that line numbers hold.
        text = text[declared.end() - 1 :]
    separator = separator or _sniff(text[:_HEAD_SIZE], name)
    first_line = _header_line(text[:_HEAD_SIZE], name, separator)
    if first_line > 1:
        text = text.split("\n", first_line - 1)[-1]
    grid = _parse_regular(text, separator)
    if grid is None:
        grid = _parse_by_row(text, name, separator, first_line)

    def line(row: int) -> str:
        breaks = sum(cells.str.count_matches("\n").sum() for cells in grid.head(row))
        return f"line {first_line + row + breaks}"

    columns, is_data = take_body(grid, name, line)
    # Slicing copies nothing, and a clean file loses only its header.
    body = grid.slice(1) if is_data.slice(1).all() else grid.filter(is_data)
    cells = body.select(pl.col(column).alias(header) for header, column in columns.items())
    return Part(name, cells, lambda row: line(is_data.arg_true()[row]), separator=separator)


def _sniff(head: str, name: str) -> str:
    import clevercsv

    lines = [line for line in head.replace("\0", "").split("\n") if line.strip()]
    if not lines:
        raise InputError(f"{name} is empty.")
    dialect = clevercsv.Sniffer().sniff("\n".join(lines[:30]), delimiters=[",", ";", "\t", "|"])
    if dialect is None:
        raise InputError(f"Cannot tell what separates the columns of {name}. Set `separator`.")
    # A single column has no separator.
    return str(dialect.delimiter or ",")


def _header_line(head: str, name: str, separator: str) -> int:
    # Leading empty lines must not use up the rows that are looked at.
    table = head.lstrip("\n")
    reader = csv.reader(io.StringIO(table.replace("\0", "")), delimiter=separator)
    rows, ends = [], [0]
    try:
        for row in islice(reader, HEAD_ROWS):
            rows.append(row)
            ends.append(reader.line_num)
    except csv.Error as error:
        if not rows:
            raise _bad_quote(name, len(head) - len(table) + 1, error) from None
    return len(head) - len(table) + ends[find_header(rows, name)] + 1


def _parse_regular(text: str, separator: str) -> pl.DataFrame | None:
    """The grid at polars' speed, or None where polars fails or might hide a fault."""
    quoted = '"' in text
    if quoted and f'{separator} "' in text:
        return None
    try:
        grid = pl.read_csv(text.encode(), has_header=False, separator=separator, infer_schema=False)
    except pl.exceptions.PolarsError:
        return None
    # polars pads a short row with nulls. No row is too long, so a count rules short ones out.
    last = grid.to_series(-1)
    if last.has_nulls() and (last.is_null() & ~empty_rows(grid)).any():
        inside = sum(cells.str.count_matches(separator, literal=True).sum() for cells in grid)
        if text.count(separator) - inside != grid.height * (grid.width - 1):
            return None
    return grid.select(pl.when(pl.all() != "").then(pl.all())) if quoted else grid


def _parse_by_row(text: str, name: str, separator: str, first_line: int) -> pl.DataFrame:
    """Slow, but it allows stray quotes and spaces, and knows the line of each fault."""
    mark = re.escape(separator)
    if separator != " " and '"' in text:
        text = re.sub(rf'(?<![^{mark}\n]) *("[^"]*(?:""[^"]*)*") *(?![^{mark}\n])', r"\1", text)
    reader = csv.reader(io.StringIO(text), delimiter=separator, strict=True)
    rows: list[list[str]] = []
    line = first_line
    try:
        for row in reader:
            if rows and len(row) != len(rows[0]):
                if any(cell.strip() for cell in row):
                    raise InputError(
                        f"{name}, line {line}: the row has {len(row)} cell{'s' * (len(row) > 1)}, "
                        f"but the header on line {first_line} has {len(rows[0])}. Mend the row, "
                        f"or set `separator` if it is not {separator!r}."
                    )
                row = [""] * len(rows[0])
            rows.append(row)
            line = first_line + reader.line_num
    except csv.Error as error:
        raise _bad_quote(name, line, error) from None
    grid = pl.DataFrame([list(column) for column in zip(*rows, strict=True)], orient="col")
    return grid.select(pl.when(pl.all() != "").then(pl.all()))


def _bad_quote(name: str, line: int, error: csv.Error) -> InputError:
    return InputError(
        f"{name}, line {line}: cannot split the row into cells ({error}). "
        "Look for a quotation mark that is not closed."
    )
