"""A small table of results as Python lists, from a dict, a data frame or a file."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from vlmetrics.classes import label_text
from vlmetrics.data.live import Live
from vlmetrics.data.roles import MISSING
from vlmetrics.errors import InputError, listing

if TYPE_CHECKING:
    from vlmetrics.data.tables import Table

_SAVED_INDEX = re.compile(r"|Unnamed: \d+|index")
_RESULT_NAME = re.compile(
    r"split\d+[ _](test|train)[ _]|(test|train)(_| (?=score))|param[ _]|(inner|outer) ", re.I
)


class Columns:
    """Cells may be anything that scikit-learn puts in them: dicts, estimators, masked values."""

    def __init__(self, data: Any) -> None:
        # Imported here so that help and live specs need no data frame library.
        from vlmetrics.data.tables import Table, open_table

        if isinstance(data, Live):
            raise InputError("This chart holds its results. Pass them, or their file, as data.")
        self._table: Table | None = None
        self._cells: dict[str, Any] = {}
        if isinstance(data, Mapping) or (hasattr(data, "iloc") and hasattr(data, "columns")):
            self._cells = {str(name): cells for name, cells in data.items()}
        else:
            self._table = data if isinstance(data, Table) else open_table(data, {})
        names = self._table.columns if self._table else self._cells
        self._saved = {_canonical(name): name for name in names if not _SAVED_INDEX.fullmatch(name)}
        self.names = list(self._saved)
        self.notes = list(self._table.notes) if self._table else []

    def find(self, *usual: str) -> str | None:
        """The first of these names that a column has, whatever its letter case."""
        by_folded = {name.strip().casefold(): name for name in self.names}
        return next((by_folded[name] for name in usual if name in by_folded), None)

    def cells(self, name: str) -> list[Any]:
        if self._table is None:
            return as_list(self._cells[self._saved[name]], name)
        return self._loaded([self._saved[name]], [])

    def numbers(self, name: str) -> list[float | None]:
        saved = self._saved[name]
        return as_scores(self._loaded([], [saved]) if self._table else self._cells[saved], name)

    def texts(self, name: str) -> list[str]:
        return [label_text(cell) or MISSING for cell in self.cells(name)]

    def missing(self, what: str, remedy: str) -> InputError:
        return InputError(f"No {what}. {remedy} The columns are {listing(self.names, 12)}.")

    def _loaded(self, labels: Sequence[str], numbers: Sequence[str]) -> list[Any]:
        from vlmetrics.data.tables import collect

        assert self._table is not None
        return collect(self._table.load(labels, numbers)).to_series().to_list()


def _canonical(name: str) -> str:
    """One of scikit-learn's names as it wrote it, after a spreadsheet's user has retyped it."""
    start = _RESULT_NAME.match(name)
    if not start or start[0] == (spelled := start[0].lower().replace(" ", "_")):
        return name
    rest = name[start.end() :].replace(" ", "_")
    return spelled + (rest if spelled == "param_" else rest.lower())


def is_array(value: Any) -> bool:
    """Whether this is a plain sequence of values, as opposed to a table, a path or one value."""
    if isinstance(value, list | tuple | range):
        return not (value and isinstance(value[0], Mapping))
    return bool(getattr(value, "shape", ())) and not hasattr(value, "columns")


def as_list(values: Any, name: str) -> list[Any]:
    if isinstance(values, str | Mapping) or not hasattr(values, "__len__"):
        raise InputError(f"{name} must be a list or an array, not {values!r}.")
    if hasattr(values, "columns"):
        values = values.to_numpy()
    return list(values.tolist() if hasattr(values, "tolist") else values)


def as_scores(values: Any, name: str) -> list[float | None]:
    """Floats, with None for a fit that failed."""
    scores: list[float | None] = []
    for cell in as_list(values, name):
        try:
            score = math.nan if label_text(cell) is None else float(cell)
        except (TypeError, ValueError):
            raise InputError(
                f"{name} must hold one number in each place, but it holds {cell!r:.60}."
            ) from None
        scores.append(score if math.isfinite(score) else None)
    return scores


def check_lengths(columns: Mapping[str, Sequence[Any]]) -> None:
    if len({len(cells) for cells in columns.values()}) > 1:
        by_length = {len(cells): name for name, cells in columns.items()}
        lengths = ", ".join(f"{name} has {length:,}" for length, name in by_length.items())
        raise InputError(f"The lengths differ: {lengths}. Take them all from one run.")
    if not all(map(len, columns.values())):
        raise InputError("The data has no rows.")


def check_any_score(scores: Sequence[float | None]) -> None:
    if all(score is None for score in scores):
        raise InputError(
            "Every score is missing, so every fit failed. Run it again with error_score='raise' "
            "to see why."
        )


def fold_names(columns: Columns, series: Sequence[object], fold: str | None = None) -> list[str]:
    """Each row's fold: from its column, or else counted from 0 among the rows of its series."""
    if fold := fold or columns.find("fold", "split"):
        return columns.texts(fold)
    seen: dict[object, int] = {}
    names = []
    for key in series:
        seen[key] = seen.get(key, -1) + 1
        names.append(str(seen[key]))
    return names
