"""From a path, a glob or standard input to content of a known format."""

from __future__ import annotations

import glob
import gzip
import os
import re
import sys
import zlib
from dataclasses import dataclass
from pathlib import Path

from vlmetrics.errors import InputError

_SIGNATURES = {
    b"PAR1": "parquet",
    b"ARROW1": "arrow",
    b"\xff\xff\xff\xff": "arrow stream",
    b"PK\x03\x04": "excel",
    b"\xd0\xcf\x11\xe0": "excel",
}
_EXTENSIONS = {
    "parquet": (".parquet", ".pq"),
    "arrow": (".arrow", ".feather", ".ipc"),
    "excel": (".xlsx", ".xlsm"),
    "json": (".json", ".jsonl", ".ndjson"),
}


@dataclass(frozen=True)
class Content:
    name: str
    format: str
    # A path only for the formats that are scanned in place.
    data: bytes | Path


def expand(path: str) -> list[str]:
    """The files that a path stands for, in a fixed order."""
    if path == "-":
        return [path]
    path = os.path.expanduser(path)
    if os.path.isdir(path):
        example = os.path.join(path, "*.parquet")
        raise InputError(f"{path} is a directory. Name a file, or a glob such as {example!r}.")
    if os.path.exists(path):
        return [path]
    # Brackets may be part of a folder's name, as in "run [2]/part-*.csv".
    for pattern in (path.replace("[", "[[]"), path):
        if found := sorted(filter(os.path.isfile, glob.glob(pattern, recursive=True))):
            return found
    if re.search("[*?]", path):
        raise InputError(f"No file matches {path!r}. Check the pattern.")
    raise InputError(f"The file {path!r} does not exist. Check the path.")


def fetch(path: str) -> Content:
    name = "standard input" if path == "-" else path
    try:
        if os.path.isfile(path) and path != "-":
            with open(path, "rb") as stream:
                format = _format(path, stream.read(8))
            if format in ("parquet", "arrow") and not path.lower().endswith(".gz"):
                return Content(name, format, Path(path).absolute())
        data = sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes()
        if data.startswith(b"\x1f\x8b"):
            data = gzip.decompress(data)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{name} is a damaged gzip file ({error}). Save it again.") from None
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror or error}.") from None
    if not data:
        raise InputError(f"{name} is empty.")
    return Content(name, _format(path, data[:8]), data)


def _format(path: str, start: bytes) -> str:
    """The content decides before the extension: a pipe has none, and exports are misnamed."""
    for signature, format in _SIGNATURES.items():
        if start.startswith(signature):
            return format
    plain = path.lower().removesuffix(".gz")
    return next((format for format, ends in _EXTENSIONS.items() if plain.endswith(ends)), "text")
