"""Parquet and Arrow, which stay on disk."""

from __future__ import annotations

import polars as pl

from vlmetrics.data.files.part import Part, tidy_headers
from vlmetrics.data.files.paths import Content
from vlmetrics.errors import InputError


def scan_columnar(content: Content) -> Part:
    try:
        if content.format == "parquet":
            scan = pl.scan_parquet(content.data, glob=False)
        elif content.format == "arrow":
            scan = pl.scan_ipc(content.data, glob=False)
        else:
            # A stream has no index of its batches, so it cannot be scanned.
            scan = pl.read_ipc_stream(content.data).lazy()
        headers = scan.collect_schema().names()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise damaged(content.name, error) from None
    names = tidy_headers(headers, content.name)
    cells = scan.select(pl.nth(position).alias(name) for position, name in names.items())
    return Part(content.name, cells, lambda row: f"row {row + 1}")


def damaged(name: str, error: BaseException) -> InputError:
    cause = str(error).partition("\n")[0]
    return InputError(f"{name} is damaged or in another format ({cause}). Save it again.")
