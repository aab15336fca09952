"""From bytes to text."""

from __future__ import annotations

from vlmetrics.errors import InputError

# A few labels are little evidence. Given every code page, chardet reads "très" as "trčs".
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_CANDIDATES = ("ascii", *_UNICODE, "cp1252", "cp932")


def decode(data: bytes, name: str, encoding: str | None) -> tuple[str, tuple[str, ...]]:
    """The text with plain line ends, and a note where its encoding is only a guess."""
    notes: tuple[str, ...] = ()
    if encoding is None:
        encoding = _detect(data, name)
        if not encoding.lower().startswith(("ascii", "utf")):
            notes = (f"Read {name} as {encoding}. If labels look wrong, set `encoding`.",)
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise InputError(
            f"Unknown `encoding` {encoding!r}. Use a name such as 'utf-8', 'cp1252' or 'shift_jis'."
        ) from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(
            f"{name}, line {line}: the text is not {encoding}. Set `encoding` to the file's own."
        ) from None
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text, notes


def _detect(data: bytes, name: str) -> str:
    import chardet

    # The first accent may be in the last row, so a sample serves only where there is none.
    size = 4096 if data.isascii() else len(data)
    # Among many digits, chardet often sees in Shift-JIS only that no other candidate fits.
    encoding = chardet.detect(
        data, max_bytes=size, include_encodings=_CANDIDATES, no_match_encoding="cp932"
    )["encoding"]
    if encoding is None:
        raise InputError(
            f"{name} is not CSV, JSON, Parquet, Arrow or xlsx, or it is damaged. "
            "If it is text, set `encoding`."
        )
    return encoding
