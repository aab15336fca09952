"""Numbers, however they are spelled."""

from __future__ import annotations

import polars as pl

from vlmetrics.data.files.part import Part
from vlmetrics.errors import InputError

_MISSING = ["", "na", "n/a", "#n/a", "#na", "<na>", "nan", "null", "none", r"\n"]
# Full-width digits and signs, the real minus, and the spaces and apostrophe between thousands.
_TYPOGRAPHY = {chr(ord(plain) + 0xFEE0): plain for plain in "0123456789.,+-"}
_TYPOGRAPHY |= {"\u2212": "-", "\u00a0": " ", "\u202f": " ", "\u2009": " ", "\u2019": "'"}
# 1,234 and 1.234 are either a thousand or about one.
_AMBIGUOUS = r"^[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}$"
_OTHER = {".": ",", ",": "."}


def decimal_mark(part: Part) -> str | None:
    """The decimal mark that most of the first rows' numbers leave no doubt about."""
    if part.separator is None:
        return None
    cells = pl.concat(part.cells.lazy().head(1000).collect().get_columns()).alias("cell")
    text = pl.col("cell").str.strip_chars()
    # Where commas separate cells, a quoted "1,2" is more likely a list than a number.
    if part.separator == ",":
        text = text.filter(~text.str.contains("^[0-9]+,[1-9]$"))
    points, commas = (
        cells.to_frame().select(_proves(text, mark).sum().alias(mark) for mark in ".,").row(0)
    )
    if points == commas:
        return None
    return "." if points > commas else ","


def with_decimal_points(labels: pl.Expr) -> pl.Expr:
    return labels.str.replace(r"^(\s*[-+]?[0-9]+),([0-9]+\s*)$", "${1}.${2}")


def number_column(part: Part, column: str, decimal: str | None, usual: str | None) -> pl.Expr:
    """An expression for the column as floats, once every cell is known to be a number.

    `decimal` is the user's choice of mark, and `usual` is the one that the file mostly uses.
    """
    dtype = part.cells.collect_schema()[column]
    cell = pl.col(column)
    if dtype.is_numeric() or dtype == pl.Null:
        return cell.cast(pl.Float64).fill_nan(None)
    if dtype not in (pl.String, pl.Categorical, pl.Enum, pl.Boolean):
        raise InputError(f"{part.name}: column {column!r} holds {dtype} values, not numbers.")
    # Semicolons often come with decimal commas, so they give no reason to assume a point.
    usual = usual or (None if part.separator == ";" else ".")
    cell = cell.cast(pl.String)
    if column in part.stored:
        stored = pl.lit(part.stored[column])
        text = pl.when(stored.is_null()).then(cell)
        return stored.fill_null(_parse(part, column, text, decimal, usual)).fill_nan(None)
    if isinstance(part.cells, pl.DataFrame) and (decimal or usual) == ".":
        plain = part.cells.select(cell.cast(pl.Float64, strict=False)).to_series()
        if plain.null_count() == part.cells[column].null_count():
            return pl.lit(plain.fill_nan(None))
    return _parse(part, column, cell, decimal, usual).fill_nan(None)


def _parse(
    part: Part, column: str, cell: pl.Expr, decimal: str | None, usual: str | None
) -> pl.Expr:
    cells = part.cells.lazy()
    text = cell.str.replace_many(_TYPOGRAPHY).str.strip_chars()
    if isinstance(part.cells, pl.DataFrame):
        # The passes below would each tidy the text again.
        text = pl.lit(part.cells.select(text).to_series())
    mark = decimal or _column_mark(cells, text)
    settled = pl.lit(True)
    if mark is None:
        # Other columns may vouch for a decimal mark, but not for making a value 1,000 times larger.
        mark = usual or "."
        settled = text.str.contains(mark, literal=True) & (usual is not None)
    ambiguous = text.str.contains(_AMBIGUOUS)
    value: pl.Expr = pl.when(settled | ~ambiguous).then(
        pl.coalesce(_read(text, mark), _read(text, _OTHER[mark]))
    )
    if isinstance(part.cells, pl.DataFrame):
        value = pl.lit(part.cells.select(value).to_series())
    faults = (
        cells.select(cell=cell, ambiguous=ambiguous, text=text, value=value)
        .with_row_index()
        .filter(pl.col("value").is_null() & ~pl.col("text").str.to_lowercase().is_in(_MISSING))
    )
    for row, typed, unclear, *_ in faults.head(1).collect(engine="streaming").rows():
        where = f"{part.name}, {part.place(row)}: {typed!r} in column {column!r}"
        if unclear:
            raise InputError(
                f"{where} may have a decimal mark or a thousands mark. Set `decimal` to '.' or ','."
            )
        raise InputError(f"{where} is not a number. Correct the cell or leave it empty.")
    return value


def _column_mark(cells: pl.LazyFrame, text: pl.Expr) -> str | None:
    proofs = cells.select(_proves(text, mark).any().alias(mark) for mark in ".,")
    point, comma = proofs.collect(engine="streaming").row(0)
    return None if point == comma else "." if point else ","


def _pattern(mark: str) -> str:
    whole = rf"[0-9]*|[1-9][0-9]{{0,2}}(?:[{_OTHER[mark]} '][0-9]{{3}})+"
    return rf"^[-+]?(?:{whole})(?:[{mark}][0-9]*)?(?:[eE][-+]?[0-9]+)?$"


def _proves(text: pl.Expr, mark: str) -> pl.Expr:
    """Whether a cell is a number with this decimal mark, and with the other is not."""
    fits, fits_other = (text.str.contains(_pattern(each)) for each in (mark, _OTHER[mark]))
    return fits & ~fits_other & text.str.contains("[0-9]")


def _read(text: pl.Expr, mark: str) -> pl.Expr:
    digits = text.str.replace_many({_OTHER[mark]: "", " ": "", "'": "", mark: "."})
    # The cast alone also reads "inf".
    plain = pl.when(text.str.contains(_pattern(mark))).then(digits).otherwise(text)
    return plain.cast(pl.Float64, strict=False)
