"""Joins stacked models on their id, in the data's own engine."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import narwhals as nw

from vlmetrics.classes import natural_order
from vlmetrics.data import levels
from vlmetrics.data.comparison.source import MOST_MODELS
from vlmetrics.data.roles import Roles
from vlmetrics.data.tables import Frame, Table, collect
from vlmetrics.errors import InputError


class PairedTable(Table):
    """One row for each id, with a copy of each of `outputs` for every model."""

    def __init__(
        self, table: Table, roles: Roles, ids: Sequence[str], outputs: Sequence[str]
    ) -> None:
        self.file, self._table = table.file, table
        numbers = list(dict.fromkeys([*roles.numbers.values(), *filter(None, [roles.weight])]))
        used = dict.fromkeys([*ids, *roles.columns.values()])
        frame = table.load([column for column in used if column not in numbers], numbers)
        self._ids = ids = [*map(self.loaded_name, ids)]
        model = self.loaded_name(roles.groups["model"])
        frame = frame.with_columns(levels.comparable(frame, model))
        spellings = levels.spellings(frame, model)
        self.models = natural_order({name for name in spellings.values() if name})
        levels.check_count(len(self.models), MOST_MODELS, f"models in {model!r}", "Compare fewer.")
        if len(self.models) < 2 or None in spellings.values():
            raise InputError(
                f"The column {model!r} must name two models or more, one in every row."
            )
        self.outputs = {
            column: {name: f"{column} of {name}" for name in self.models} for column in outputs
        }
        taken = (*ids, model, *map(self.loaded_name, outputs))
        self._shared = [column for column in map(self.loaded_name, used) if column not in taken]
        parts = []
        for name in self.models:
            own = frame.filter(
                nw.col(model).is_in([raw for raw, text in spellings.items() if text == name])
            )
            names = {self.loaded_name(c): self.loaded_name(self.outputs[c][name]) for c in outputs}
            parts.append(own.drop(model).rename(names))
            self._check_ids(parts[-1], name)
        joined = parts[0]
        for name, part in zip(self.models[1:], parts[1:], strict=True):
            joined = self._joined(joined, part, name)
        self._frame = joined.sort(ids) if isinstance(joined, nw.DataFrame) else joined
        self.columns = [*used, *(each for own in self.outputs.values() for each in own.values())]

    def loaded_name(self, column: str) -> str:
        return self._table.loaded_name(column)

    def _select(self, labels: Sequence[str], numbers: Sequence[str]) -> Frame:
        return self._frame.select(*labels, *numbers)

    def _check_ids(self, part: Frame, model: str) -> None:
        times = part.group_by(self._ids).agg(nw.len().alias("times seen"))
        if repeated := self._first_id(times.filter(nw.col("times seen") > 1)):
            raise InputError(
                f"The models' rows do not pair up: {model!r} has {repeated} more than once. "
                "Give id the columns that together tell its rows apart."
            )

    def _joined(self, joined: Any, part: Any, model: str) -> Frame:
        first, ids = self.models[0], list(self._ids)
        paired = joined.join(part, on=ids, suffix=" again")
        if len({collect(each.select(nw.len())).item() for each in (joined, part, paired)}) > 1:
            for has, lacks, left, right in (
                (first, model, joined, part),
                (model, first, part, joined),
            ):
                if lone := self._first_id(left.join(right, on=ids, how="anti")):
                    raise InputError(
                        f"The models' rows do not pair up: {has!r} has {lone} and {lacks!r} does "
                        "not. Keep only the rows that every model has."
                    )
        for column in self._shared:
            own, again = nw.col(column), nw.col(f"{column} again")
            differs = (own.is_null() != again.is_null()) | (own != again).fill_null(False)
            if row := self._first_id(paired.filter(differs)):
                raise InputError(
                    f"The models' rows do not pair up: for {row}, {first!r} and {model!r} differ "
                    f"in {column!r}. Check that id names the same row for every model."
                )
        result: Frame = paired.drop(*(f"{column} again" for column in self._shared))
        return result

    def _first_id(self, frame: Frame) -> str:
        """Names a row of the frame, if it has any."""
        rows = collect(frame.select(self._ids).head(1)).to_dicts()
        return ", ".join(f"{name} {value}" for row in rows for name, value in row.items())
