"""The splits of a cross-validation: from a splitter, its index pairs or a table of folds."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from vlmetrics.classes import label_text, looks_continuous, natural_order
from vlmetrics.data.file import File
from vlmetrics.data.live import Live
from vlmetrics.data.roles import MISSING, find_column
from vlmetrics.data.selection.columns import Columns, as_list
from vlmetrics.data.selection.splitters import Indices, common_count, index_pairs, is_splitter
from vlmetrics.errors import InputError, listing

MOST_SPLITS = 200
_MOST_CLASSES = 100
_USUAL_NAMES = {
    "fold": ("fold", "split"),
    "y": ("actual", "y_true", "truth", "y", "target"),
    "groups": ("group", "groups"),
}


@dataclass(frozen=True)
class Coded:
    """A label for each row, as its place among `texts`."""

    texts: list[str]
    codes: Indices

    @classmethod
    def of(cls, values: Any, name: str) -> Coded:
        cells = as_list(values, name)
        if cells and isinstance(cells[0], list):
            raise InputError(f"{name} must have one value for each row.")
        spelled = {cell: label_text(cell) or MISSING for cell in set(cells)}
        texts = natural_order(set(spelled.values()))
        places = {text: place for place, text in enumerate(texts)}
        return cls(texts, np.array([places[spelled[cell]] for cell in cells], np.intp))


@dataclass(frozen=True)
class Splits:
    pairs: dict[str, tuple[Indices, Indices]]
    """The training and the test rows of each split, by its name."""
    count: int
    classes: Coded | None
    groups: Coded | None
    has_more: bool
    notes: list[str]


def read_splits(data: Any, given: Mapping[str, Any]) -> Splits:
    cv, X, y, groups = (given[name] for name in ("cv", "X", "y", "groups"))
    if isinstance(data, Mapping) and "indices" in data:
        data = zip(data["indices"]["train"], data["indices"]["test"], strict=True)
    if cv is None and not _is_table(data):
        cv, data = data, None
    notes: list[str] = []
    named: Iterable[tuple[str, tuple[Indices, Indices]]] | None = None
    if _is_table(data):
        columns = Columns(data)
        notes = columns.notes
        y, groups = _values(columns, y, "y"), _values(columns, groups, "groups")
        if cv is None:
            named, rows = _from_folds(columns, given["fold"], y=y, groups=groups)
            y, groups = (v if v is None else [v[row] for row in rows] for v in (y, groups))
            X = rows
        elif X is None:
            X = columns.cells(columns.names[0])
    elif cv is None:
        raise InputError("No splits. Pass a splitter with X and y, its splits, or a fold column.")
    elif X is None:
        X = data
    count = common_count(X=X, y=y, groups=groups)
    classes = None if y is None else Coded.of(y, "y")
    if classes and (looks_continuous(classes.texts) or len(classes.texts) > _MOST_CLASSES):
        notes.append("y is continuous or has over 100 classes, so no class balance is shown.")
        classes = None
    if named is None:
        pairs = index_pairs(cv, X, y, groups, stratify=classes is not None)
        named = ((str(number), pair) for number, pair in enumerate(pairs))
    first = list(islice(named, MOST_SPLITS + 1))
    count = count or 1 + max(int(side.max(initial=0)) for _, pair in first for side in pair)
    coded_groups = None if groups is None else Coded.of(groups, "groups")
    has_more = len(first) > MOST_SPLITS
    return Splits(dict(first[:MOST_SPLITS]), count, classes, coded_groups, has_more, notes)


def _is_table(data: Any) -> bool:
    if isinstance(data, list | tuple):
        return bool(data) and isinstance(data[0], Mapping)
    named = isinstance(data, str | os.PathLike | File | Live | Mapping)
    return named or (hasattr(data, "columns") and not is_splitter(data))


def _values(columns: Columns, given: Any, keyword: str) -> list[Any] | None:
    if isinstance(given, str):
        return columns.cells(find_column(given, columns.names, keyword))
    if given is not None:
        return as_list(given, keyword)
    column = columns.find(*_USUAL_NAMES[keyword])
    if column:
        columns.notes.append(f"Using {column!r} as {keyword}.")
    return columns.cells(column) if column else None


def _from_folds(
    columns: Columns, fold: Any, **others: Any
) -> tuple[Iterator[tuple[str, tuple[Indices, Indices]]], Indices]:
    """The splits, and for each row of the data the first line of the table that describes it."""
    cells = _values(columns, fold, "fold")
    if cells is None:
        raise columns.missing("fold column", "Name it with fold, or pass a splitter as cv.")
    if not common_count(fold=cells, **others):
        raise InputError("The data has no rows.")
    folds, lines = Coded.of(cells, "fold"), np.arange(len(cells))
    if model := columns.find("model"):
        models = Coded.of(columns.cells(model), model)
        lines = lines[models.codes == 0]
        columns.notes.append(f"Showing the splits of the model {models.texts[0]!r}.")
    identity, subset = columns.find("row", "id"), columns.find("subset")
    if subset and not identity:
        raise columns.missing("row column", "With subset, each line must say which row it means.")
    ids = Coded.of(columns.cells(identity), identity).codes[lines] if identity else lines
    _, first_lines, rows = np.unique(ids, return_index=True, return_inverse=True)
    sides = np.array([text.lower() for text in columns.texts(subset)])[lines] if subset else None
    if sides is None:
        columns.notes.append("Taking each split to train on every row that it does not test.")
    elif unknown := sorted(set(sides.tolist()) - {"train", "test"}):
        raise InputError(f"subset holds {listing(unknown)}. It must say 'train' or 'test'.")

    def pairs() -> Iterator[tuple[str, tuple[Indices, Indices]]]:
        for code, name in enumerate(folds.texts):
            here = folds.codes[lines] == code
            # As in PredefinedSplit, a row of fold -1 is never tested.
            if name in ("-1", MISSING) or not here.any():
                continue
            if sides is None:
                yield name, (np.setdiff1d(np.arange(len(first_lines)), rows[here]), rows[here])
            else:
                yield name, (rows[here & (sides == "train")], rows[here & (sides == "test")])

    if set(folds.texts) <= {"-1", MISSING}:
        raise InputError("No row has a fold. Fill the column with each row's test fold.")
    return pairs(), lines[first_lines]
