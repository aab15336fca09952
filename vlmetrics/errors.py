"""The error for a user's mistake, and the wording that such errors share."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from difflib import get_close_matches


class InputError(ValueError):
    """The data or the arguments cannot give a right chart. The message names the remedy."""


def listing(names: Sequence[object], most: int = 8) -> str:
    shown = ", ".join(repr(name) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def unknown(kind: str, name: object, known: Iterable[str]) -> InputError:
    """An error that suggests the nearest known name, or else lists them."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    nearest = get_close_matches(str(name).casefold(), by_folded, n=1)
    if nearest:
        return InputError(f"Unknown {kind} {name!r}. Did you mean {by_folded[nearest[0]]!r}?")
    return InputError(f"Unknown {kind} {name!r}. Choose from {listing([*by_folded.values()], 20)}.")


def check_choice(keyword: str, value: object, choices: Sequence[str]) -> None:
    if value not in choices:
        raise unknown(keyword, value, choices)
