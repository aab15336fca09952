"""The feed in which a data frame reduces the rows, and the spec holds only the results."""

from __future__ import annotations

from itertools import combinations

from vlmetrics.charts.feeds.feed import ROW_COUNTS, Feed
from vlmetrics.data.rows import Rows
from vlmetrics.data.source import Source
from vlmetrics.data.summary import CLASS_FIELDS, Summary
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
        self.summary = Summary(rows)
        if rows.roles.filters:
            # With each choice as its own group, Vega starts afresh and never adjusts a sum.
            self.groups += ("selection",)

    def reduce(self, reduction: Reduction, margin: str | None = None) -> list[Json]:
        name = self._run(reduction, margin)
        labelled = self.summary.fields(name) if self.roles.classes else ()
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
        keys = [
            calculate(name, where(Field(name), key_of(Field(name)), ALL))
            for name in self.roles.groups
        ]
        if self.choices:
            chosen = chain("+", (key_of(Field(name) | "") for name in self.choices))
            keys.append(calculate("selection", chosen))
        records = self.summary.records()
        return {"data": {"values": records}, "transform": [*keys, *self._numbering()]}

    @property
    def _selected(self) -> Expr:
        return Field("selection").eq(chain("+", map(key_of, self.choices.values())))

    @property
    def _stored_groups(self) -> tuple[str, ...]:
        return tuple(group for group in self.groups if group != "selection")

    def _run(self, reduction: Reduction, margin: str | None) -> str:
        """The name of the part that holds the reduction."""
        groups = self._stored_groups
        margins = dict.fromkeys([groups, tuple(group for group in groups if group != margin)])
        groupings = [
            (*chosen, *grouping)
            for size in range(len(self.choices) + 1)
            for chosen in combinations(self.choices, size)
            for grouping in margins
        ]
        return self.summary.add(reduction, groupings, every_row=reduction is ROW_COUNTS)
