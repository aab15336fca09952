"""The feed in which a data frame reduces the rows, and the spec holds only the results."""

from __future__ import annotations

from itertools import combinations

import polars as pl

from vlmetrics.charts.feeds.feed import ROW_COUNTS, Feed
from vlmetrics.data.records import check_size, to_records
from vlmetrics.data.rows import Rows
from vlmetrics.data.source import Source
from vlmetrics.data.summary import CLASS_FIELDS, summarise
from vlmetrics.vega.derived import Measure
from vlmetrics.vega.expr import Expr, Field, chain, where
from vlmetrics.vega.keys import ALL, key_of
from vlmetrics.vega.reduction import Reduction
from vlmetrics.vega.transforms import Json, aggregate, calculate, keep

_part = Field("part")


class SummaryFeed(Feed):
    """Each reduction is a `part` of the one data set, present for every choice of the filters.

    Areas and medians do not add up across groups, so no choice can be made from the others.
    """

    summarised = True

    def __init__(self, source: Source, rows: Rows) -> None:
        super().__init__(source, rows.roles, rows.classes, rows)
        self._rows = rows
        self._names: dict[object, str] = {}
        self._parts: dict[str, pl.DataFrame] = {}
        if rows.roles.filters:
            # With each choice as its own group, Vega starts afresh and never adjusts a sum.
            self.groups += ("selection",)

    @property
    def record_count(self) -> int:
        return sum(map(len, self._parts.values()))

    def reduce(self, reduction: Reduction, margin: str | None = None) -> list[Json]:
        name = self._run(reduction, margin)
        labelled = self._parts[name].columns if self.roles.classes else ()
        return [
            keep(_part.eq(name)),
            *(
                calculate(field, key_of(Field(field)))
                for field in CLASS_FIELDS
                if field in labelled
            ),
            *([keep(self._selected)] if self.choices else []),
        ]

    def counts(self, margin: str | None = None) -> list[Json]:
        transforms = [keep(_part.eq(self._run(ROW_COUNTS, margin)))]
        if not self.choices:
            return transforms
        names = [total.name for total in ROW_COUNTS.totals]
        return [
            *transforms,
            *(calculate(f"chosen_{name}", where(self._selected, Field(name), 0)) for name in names),
            aggregate(
                (Measure("sum", f"chosen_{name}", name) for name in names), self._stored_groups
            ),
        ]

    def root(self) -> Json:
        size, records = 0.0, []
        for table in self._parts.values():
            size = check_size(table, len(table), size)
        for table in self._parts.values():
            records += to_records(table, sparse=True)
        keys = [
            calculate(name, where(Field(name), key_of(Field(name)), ALL))
            for name in self.roles.groups
        ]
        if self.choices:
            chosen = chain("+", (key_of(Field(name) | "") for name in self.choices))
            keys.append(calculate("selection", chosen))
        return {"data": {"values": records}, "transform": [*keys, *self._numbering()]}

    @property
    def _selected(self) -> Expr:
        return Field("selection").eq(chain("+", map(key_of, self.choices.values())))

    @property
    def _stored_groups(self) -> tuple[str, ...]:
        return tuple(group for group in self.groups if group != "selection")

    def _run(self, reduction: Reduction, margin: str | None) -> str:
        """The name of the part that holds the reduction, which is computed once."""
        groups = self._stored_groups
        groupings = dict.fromkeys([groups, tuple(group for group in groups if group != margin)])
        request = (reduction, *groupings)
        if request not in self._names:
            frame = self._rows.weighted if reduction is ROW_COUNTS else self._rows.usable
            tables = [
                summarise(self._rows, frame, reduction, (*chosen, *grouping))
                for size in range(len(self.choices) + 1)
                for chosen in combinations(self.choices, size)
                for grouping in groupings
            ]
            earlier = sum(name.partition(" ")[0] == reduction.name for name in self._parts)
            name = self._names[request] = (
                f"{reduction.name} {earlier + 1}" if earlier else reduction.name
            )
            table = pl.concat(tables, how="diagonal_relaxed")
            self._parts[name] = table.select(pl.lit(name).alias("part"), pl.all())
        return self._names[request]
