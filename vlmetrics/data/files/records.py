"""JSON and JSON Lines.

The standard parser is used because it reads Python's NaN, and coerces no value.
"""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

import polars as pl

from vlmetrics.data.files.part import Part, tidy_headers
from vlmetrics.errors import InputError


def read_json(text: str, name: str) -> Part:
    if not text.strip():
        raise InputError(f"{name} is empty.")
    document, lines = _parse(text, name)

    def place(row: int) -> str:
        return f"line {lines[row]}" if lines else f"record {row + 1}"

    columns = _columns(document, name, place)
    keys = list(columns)
    cells, stored = {}, {}
    for position, header in tidy_headers(keys, name).items():
        values = columns[keys[position]]
        try:
            cells[header] = _series(values)
        except UnicodeError:
            raise InputError(f"{name}: column {header!r} has half of a Unicode escape.") from None
        if cells[header].dtype == pl.String and any(type(value) is float for value in values):
            floats = [value if type(value) is float else None for value in values]
            stored[header] = pl.Series(floats, dtype=pl.Float64)
    return Part(name, pl.DataFrame(cells), place, stored)


def _parse(text: str, name: str) -> tuple[Any, list[int]]:
    """One document, or else a list of them and the line of each."""
    decoder = json.JSONDecoder(object_pairs_hook=_object)
    documents, lines = [], []
    line = 1
    try:
        text = text.rstrip()
        start = len(text) - len(text.lstrip())
        line += text.count("\n", 0, start)
        while start < len(text):
            document, end = decoder.raw_decode(text, start)
            documents.append(document)
            lines.append(line)
            while end < len(text) and text[end].isspace():
                end += 1
            line += text.count("\n", start, end)
            start = end
    except json.JSONDecodeError as error:
        raise InputError(f"{name}, line {error.lineno}: not valid JSON ({error.msg}).") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name}, from line {line}: {error}.") from None
    return (documents[0], []) if len(documents) == 1 else (documents, lines)


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        keys = [key for key, _ in pairs]
        raise ValueError(f"a record has the key {max(keys, key=keys.count)!r} more than once")
    return record


def _columns(document: Any, name: str, place: Callable[[int], str]) -> dict[str, list[Any]]:
    """Columns from records, from a wrapper round them, or from the layouts that pandas writes."""
    if isinstance(document, dict) and document:
        values = list(document.values())
        lists = [value for value in values if isinstance(value, list)]
        tables = [value for value in lists if value and isinstance(value[0], dict)]
        if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
            return _split(document["columns"], document["data"], name)
        if len(tables) == len(lists) == 1:
            document = tables[0]
        elif len(lists) == len(values):
            if len({len(value) for value in lists}) > 1:
                sizes = ", ".join(f"{key!r} has {len(value)}" for key, value in document.items())
                raise InputError(f"{name}: the columns differ in length: {sizes}.")
            return document
        elif all(isinstance(value, dict) for value in values):
            index = dict.fromkeys(key for value in values for key in value)
            return {key: [value.get(row) for row in index] for key, value in document.items()}
        else:
            document = [document]
    if not isinstance(document, list) or not document:
        raise InputError(f'{name} holds no records. Use a list such as [{{"actual": 1}}].')
    for row, record in enumerate(document):
        if not isinstance(record, dict):
            raise InputError(f'{name}, {place(row)}: expected a record such as {{"actual": 1}}.')
    keys = dict.fromkeys(key for record in document for key in record)
    return {key: [record.get(key) for record in document] for key in keys}


def _split(headers: list[Any], rows: list[Any], name: str) -> dict[str, list[Any]]:
    for number, row in enumerate(rows, 1):
        if not isinstance(row, list) or len(row) != len(headers):
            raise InputError(f"{name}, record {number}: expected a list of {len(headers)} cells.")
    names = tidy_headers([str(header) for header in headers], name)
    return {header: [row[position] for row in rows] for position, header in names.items()}


def _series(values: list[Any]) -> pl.Series:
    kinds = set(map(type, values)) - {type(None)}
    if kinds == {bool}:
        return pl.Series(values, dtype=pl.Boolean)
    if kinds and kinds <= {int, float}:
        # A whole number too long for its column's type keeps its digits as text.
        limit, dtype = (2**53, pl.Float64) if float in kinds else (2**63, pl.Int64)
        if all(abs(value) < limit for value in values if type(value) is int):
            return pl.Series(values, dtype=dtype)
    return pl.Series([_text(value) for value in values], dtype=pl.String)


def _text(value: Any) -> str | None:
    # pandas marks a missing text with NaN, which differs from itself.
    if value is None or value != value:
        return None
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
