"""Which column plays which part."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Flag, auto
from fnmatch import fnmatchcase

from vlmetrics.errors import InputError, listing, unknown

GROUPS = ("model", "by", "fold")
MISSING = "(missing)"
"""The slice of the rows that have no value in a grouping column."""

_CONVENTIONAL = {
    "actual": ("actual", "y_true", "truth"),
    "predicted": ("predicted", "y_pred", "prediction", "pred", ".pred", ".pred_class"),
    "score": ("score", "y_score", "y_prob", "y_proba", "proba", "probability"),
    "model": ("model",),
    "fold": ("fold",),
}
_CONVENTIONAL_PATTERNS = {"score": ("proba_*", "prob_*", "decision_function_*")}


class Needs(Flag):
    """What a chart reads from each row, besides the actual value."""

    LABELS = auto()
    SCORES = auto()
    PROBABILITIES = auto()
    NUMBERS = auto()
    ORDER = auto()
    POSITIVE = auto()


@dataclass(frozen=True)
class Roles:
    """The user's columns that one chart reads, under the names of our fields."""

    classes: Mapping[str, str] = field(default_factory=dict)
    """`actual` and `predicted`, where they hold labels."""
    numbers: Mapping[str, str] = field(default_factory=dict)
    """Scores, or `actual` and `predicted` in regression."""
    groups: Mapping[str, str] = field(default_factory=dict)
    filters: Mapping[str, str] = field(default_factory=dict)
    weight: str | None = None
    order: str | None = None

    @property
    def columns(self) -> dict[str, str]:
        optional = {"weight": self.weight, "order": self.order}
        given = {name: column for name, column in optional.items() if column is not None}
        return {**self.groups, **self.filters, **self.classes, **self.numbers, **given}

    @property
    def scores(self) -> dict[str, str]:
        return {name: column for name, column in self.numbers.items() if name.startswith("score")}


def find_column(name: str, columns: Sequence[str], keyword: str) -> str:
    """The column of this name, whatever its letter case and the spaces around it."""
    matches = [column for column in columns if column == name] or [
        column for column in columns if _folded(column) == _folded(name)
    ]
    if not matches:
        raise unknown(f"column for {keyword}", name, columns)
    if len(matches) > 1:
        raise InputError(f"{keyword}={name!r} matches the columns {listing(matches)}. Rename one.")
    return matches[0]


def find_columns(name: str, columns: Sequence[str], keyword: str) -> list[str]:
    """Like `find_column`, but a name with `*` that no column has is a pattern."""
    if "*" not in name or name in columns:
        return [find_column(name, columns, keyword)]
    matches = _matching(name, columns)
    if not matches:
        raise InputError(f"No column matches {keyword}={name!r}. There are {listing(columns, 20)}.")
    return matches


def conventional(role: str, columns: Sequence[str]) -> list[list[str]]:
    """Every choice of columns that goes by one of this role's usual names."""
    singles = [[column] for column in columns if _folded(column) in _CONVENTIONAL[role]]
    patterns = (_matching(pattern, columns) for pattern in _CONVENTIONAL_PATTERNS.get(role, ()))
    return [*singles, *filter(None, patterns)]


def _matching(pattern: str, columns: Sequence[str]) -> list[str]:
    literal = _folded(pattern).replace("[", "[[]")
    return [column for column in columns if fnmatchcase(_folded(column), literal)]


def _folded(name: str) -> str:
    return "_".join(name.casefold().split())
