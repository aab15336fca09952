"""Turns rows and summaries into the flat records that a spec embeds."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping, Sequence
from typing import Any

import narwhals as nw
import polars as pl

from vlmetrics.data.levels import NO_LABEL
from vlmetrics.data.progress import progress
from vlmetrics.data.rows import Rows
from vlmetrics.data.runners import runner_for
from vlmetrics.data.tables import collect
from vlmetrics.errors import InputError
from vlmetrics.vega.derived import Measure
from vlmetrics.vega.expr import Literal

MOST_BYTES = 50_000_000
_SAMPLE = 200


def row_records(rows: Rows) -> list[dict[str, Any]]:
    """The used columns, under the user's names."""
    frame = rows.frame.select(*rows.roles.columns)
    check_size(_user_table(rows, collect(frame.head(_SAMPLE))), rows.count)
    table = collect(frame)
    if isinstance(frame, nw.LazyFrame):
        table = table.sort(table.columns)
    return to_records(_user_table(rows, table))


def counted_records(rows: Rows, count_name: str) -> list[dict[str, Any]]:
    """Each distinct row of labels once, with its total weight."""
    frame, keys = rows.frame, list(rows.texts)
    if rows.roles.weight:
        # A row without a weight is left out, and counts once among those that are.
        lost = nw.when(nw.col("weight").is_null()).then(NO_LABEL).otherwise(nw.col("actual"))
        frame = frame.with_columns(actual=lost, weight=nw.col("weight").fill_null(1.0))
    with progress(f"Counting {rows.count:,} rows"):
        runner = runner_for(frame, rows.count)
        weighted = runner if rows.roles.weight else runner.derive("weight", Literal(1))
        table = weighted.aggregate(keys, [Measure("sum", "weight", "weight")]).collect().sort(keys)
    named = _user_table(rows, table.drop("weight")).with_columns(table["weight"].alias(count_name))
    check_size(named, len(named))
    return to_records(named)


def to_records(table: pl.DataFrame, sparse: bool = False) -> list[dict[str, Any]]:
    """With `sparse`, a record leaves out the values that it does not have."""
    columns = [_plain(series) for series in table]
    names, rows = table.columns, zip(*columns, strict=True)
    if sparse and any(None in column for column in columns):
        return [{k: v for k, v in zip(names, row, strict=True) if v is not None} for row in rows]
    return [dict(zip(names, row, strict=True)) for row in rows]


def check_size(sample: pl.DataFrame, count: int, already: float = 0) -> float:
    """Refuse, before building them, `count` records like these. Returns the bytes so far."""
    records = to_records(sample.gather_every(len(sample) // _SAMPLE + 1), sparse=True)
    text = json.dumps(records, ensure_ascii=False).encode()
    size = already + (len(text) / max(len(records), 1) + 6) * count
    if size > MOST_BYTES:
        raise InputError(
            f"The spec would take at least {size / 1e6:,.0f} MB, and the limit is "
            f"{MOST_BYTES / 1e6:.0f} MB. Set embed to 'summary', use fewer filters or groups, or "
            "leave the rows outside the spec with a Dataset or a Url."
        )
    return size


def decoded(table: pl.DataFrame, texts: Mapping[str, Sequence[str]]) -> pl.DataFrame:
    """Codes as their text, and the code of a missing label as null."""
    return table.with_columns(
        pl.Series(name, [*texts[name], None], pl.String).gather(table[name].cast(pl.Int64))
        for name in table.columns
        if name in texts
    )


def _user_table(rows: Rows, table: pl.DataFrame) -> pl.DataFrame:
    # One column can have two roles, and is then embedded once.
    fields = {rows.roles.columns[name]: name for name in table.columns}
    texts = decoded(table, rows.texts)
    return pl.DataFrame([texts[name].alias(column) for column, name in fields.items()])


def _plain(series: pl.Series) -> list[Any]:
    """JSON values: whole numbers without a point, dates as text and nothing that is not finite."""
    if not series.dtype.is_float():
        return (series if series.dtype.is_integer() else series.cast(pl.String)).to_list()
    return [
        None
        if value is None or not math.isfinite(value)
        else int(value)
        if value.is_integer() and abs(value) < 2**53
        else value
        for value in series.to_list()
    ]
