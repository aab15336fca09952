"""Feeds in which the chart reduces the rows itself."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from vlmetrics.charts.feeds.feed import ROW_COUNTS, Feed
from vlmetrics.charts.feeds.intake import can_tally, intake, tally, weights
from vlmetrics.classes import Classes
from vlmetrics.data.live import Live
from vlmetrics.data.roles import Needs
from vlmetrics.data.scores import settle_classes
from vlmetrics.data.source import Source
from vlmetrics.errors import InputError
from vlmetrics.metrics.fields import weight
from vlmetrics.vega.expr import Expr, Field, array, chain
from vlmetrics.vega.keys import ALL, text_of
from vlmetrics.vega.reduction import Reduction
from vlmetrics.vega.transforms import Json, keep, reduce, repeat, row_number

if TYPE_CHECKING:
    from vlmetrics.data.rows import Rows


class _RowFeed(Feed):
    def reduce(self, reduction: Reduction, margin: str | None = None) -> list[Json]:
        return [keep(weight > 0), *self._with_margin(margin), *reduce(reduction, self.groups)]

    def counts(self, margin: str | None = None) -> list[Json]:
        return [*self._with_margin(margin), *reduce(ROW_COUNTS, self.groups)]

    def _with_margin(self, margin: str | None) -> list[Json]:
        return (
            repeat({margin: array([Field(margin), ALL])})
            if margin in self.groups and margin
            else []
        )

    @property
    def _selected(self) -> Expr | None:
        tests = [~choice | choice.eq(text_of(Field(name))) for name, choice in self.choices.items()]
        return chain("&&", tests) if tests else None


class LiveFeed(_RowFeed):
    def __init__(self, source: Source, live: Live, needs: Needs) -> None:
        roles, classes = source.roles(needs), Classes(complete=False)
        if roles.classes:
            classes, roles = settle_classes(source, roles, needs)
        if Needs.ORDER in needs and roles.order is None:
            raise InputError(
                "Live data has no row order. Name a column with order, or set mae_train."
            )
        self.live, self.delivery = live, live.deliver(roles, source.options)
        super().__init__(source, self.delivery.roles, classes, None)
        if self.delivery.note:
            source.note(self.delivery.note)

    def root(self) -> Json:
        unit = self.options.get("unit")
        transforms = [
            *self.delivery.transforms,
            *intake(self.roles, self.classes, self.delivery.cells, untidy=True, unit=unit),
            *self._numbering(),
            *weights(self.roles, self.classes, self._selected),
        ]
        return {"data": self.delivery.data, "transform": transforms}


class EmbeddedFeed(_RowFeed):
    """The rows are in the spec: one record each, or if `counted`, one for each distinct row."""

    def __init__(self, source: Source, rows: Rows, needs: Needs, counted: bool = False) -> None:
        super().__init__(source, rows.roles, rows.classes, rows)
        self._rows, self._needs = rows, needs
        self.summarised = counted

    def root(self) -> Json:
        from vlmetrics.data.records import counted_records, row_records

        roles, first = self.roles, []
        count_name = "rows"
        while count_name in roles.columns.values():
            count_name += "_"
        if self.summarised:
            records = counted_records(self._rows, count_name)
            roles = replace(roles, weight=count_name)
        else:
            records = row_records(self._rows)
            if can_tally(roles, self.texts):
                first, roles = tally(roles, count_name), replace(roles, weight=count_name)
        transforms = [*first, *intake(roles, self.classes), *self._numbering()]
        transforms += weights(roles, self.classes, self._selected)
        if Needs.ORDER in self._needs and roles.order is None:
            transforms.append(row_number("order", ()))
        return {"data": {"values": records}, "transform": transforms}
