"""Excel workbooks."""

from __future__ import annotations

from typing import Literal

import polars as pl

from vlmetrics.data.files.layout import HEAD_ROWS, find_header, take_body
from vlmetrics.data.files.part import Part
from vlmetrics.errors import InputError, listing, unknown


def read_excel(data: bytes, name: str, sheet: str | None) -> Part:
    import fastexcel

    try:
        book = fastexcel.read_excel(data)
        if sheet is None:
            sheets = (book.load_sheet(title, header_row=None) for title in book.sheet_names)
            sheet = _only([s.name for s in sheets if s.height and s.visible == "visible"], name)
        elif sheet not in book.sheet_names:
            raise unknown("sheet", sheet, book.sheet_names)
        kinds: tuple[Literal["string", "float", "boolean"], ...] = ("string", "float", "boolean")
        texts, floats, flags = (
            book.load_sheet(sheet, header_row=None, skip_rows=0, dtypes=kind).to_polars()
            for kind in kinds
        )
    except fastexcel.FastExcelError as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"{name} is not a readable workbook ({cause}). Save it again.") from None

    top = find_header(texts.head(HEAD_ROWS).rows(), name)
    columns, is_data = take_body(texts.slice(top), name, lambda row: f"row {top + row + 1}")
    rows = is_data.arg_true() + top
    cells, stored = {}, {}
    for header, column in columns.items():
        text, number, flag = (frame[column].gather(rows) for frame in (texts, floats, flags))
        # As text, a number is rounded to nine decimals. As a float, the text "01" is 1. Only
        # cells that really are numbers read as a boolean and have digits.
        rounded = text.cast(pl.Float64, strict=False)
        stored[header] = pl.select(
            pl.when(flag.is_not_null() & rounded.is_not_null()).then(number)
        ).to_series()
        exact = pl.when(stored[header] != rounded).then(number.cast(pl.String))
        cells[header] = pl.select(exact.when(text != "").then(text)).to_series()
    return Part(name, pl.DataFrame(cells), lambda row: f"row {rows[row] + 1}", stored)


def _only(sheets: list[str], name: str) -> str:
    if not sheets:
        raise InputError(f"{name} is empty.")
    if len(sheets) > 1:
        raise InputError(f"{name} has the sheets {listing(sheets)}. Pick one with `sheet`.")
    return sheets[0]
