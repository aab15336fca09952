"""What a chart knows of its rows, and how it asks for a reduction of them."""

from __future__ import annotations

from collections.abc import Mapping
from copy import copy
from typing import TYPE_CHECKING, Any

from typing_extensions import Self

from vlmetrics.classes import Classes, label_text
from vlmetrics.data.roles import Roles
from vlmetrics.data.source import Source
from vlmetrics.metrics.fields import n
from vlmetrics.metrics.scoring import Scoring
from vlmetrics.vega.derived import Named, Running, Total
from vlmetrics.vega.expr import Expr, Field, Param, where
from vlmetrics.vega.keys import ALL, count_of, order_of, place_of, text_of
from vlmetrics.vega.reduction import Reduction
from vlmetrics.vega.transforms import Json, calculate, derive

if TYPE_CHECKING:
    from vlmetrics.data.rows import Rows

ROW_COUNTS = Reduction("rows", (n, Total("left_out_rows", Field("left_out"))))


class Feed:
    """Subclasses differ in where a reduction runs: in the chart, or in the user's data frame."""

    summarised = False

    def __init__(self, source: Source, roles: Roles, classes: Classes, rows: Rows | None) -> None:
        self.source, self.roles, self.classes, self.rows = source, roles, classes, rows
        self.options = source.options
        self.texts = rows.texts if rows else {}
        """The values of each group and filter; unknown with live data."""
        self.ranges = rows.ranges if rows else {}
        self.groups = tuple(roles.groups)
        """The fields that belong in every groupby."""
        self._numbered: dict[str, None] = {}

    @property
    def scoring(self) -> Scoring:
        threshold = self.options.get("threshold")
        has_predicted = "predicted" in self.roles.classes
        if has_predicted or (threshold is None and self.classes.scored):
            threshold = None
        elif threshold is None:
            threshold = 0.5
        return Scoring(
            self.classes,
            threshold,
            has_predicted,
            weighted=self.roles.weight is not None,
            summarised=self.summarised,
            skip_undefined=self.options.get("undefined") == "skip",
        )

    @property
    def fitted_sides(self) -> list[str]:
        """Those of a single plot's width and height that follow its container."""
        default = "container" if self.source.live and self.source.live.fills_panel else None
        sides = ("width", "height")
        return [side for side in sides if (self.options.get(side) or default) == "container"]

    @property
    def share_of_positives(self) -> float:
        """For choosing a layout only. Live data is taken to be balanced."""
        return self.rows.share_of(self.classes.positive or "") if self.rows else 0.5

    def without(self, *groups: str) -> Self:
        """The same rows, with these groups pooled."""
        pooled = copy(self)
        pooled.groups = tuple(group for group in self.groups if group not in groups)
        return pooled

    def reduce(self, reduction: Reduction, margin: str | None = None) -> list[Json]:
        """Transforms that give the reduction per group, and with `margin` pooled as `ALL` too."""
        raise NotImplementedError

    def counts(self, margin: str | None = None) -> list[Json]:
        """Transforms that give `n` and `left_out_rows` per group, even where filters leave none."""
        raise NotImplementedError

    def place(self, group: str) -> Expr:
        """The place of a row's model or slice among them all, whatever the filters hide."""
        self._numbered[group] = None
        return place_of(Field(group))

    def count(self, group: str) -> Expr:
        """How many models or slices there are."""
        self._numbered[group] = None
        return count_of(Field(group))

    def _numbering(self) -> list[Json]:
        """Writes the places into the keys, so that they outlive every aggregation."""
        transforms = []
        for group in self._numbered:
            key = Field(group)
            order = Named(f"{group}_order", where(key.eq(ALL), "~", order_of(key) + text_of(key)))
            rank = Running(f"{group}_rank", order, order, op="dense_rank")
            count = Total(f"{group}_count", where(key.eq(ALL), 0, rank), "max")
            numbered = where(key.eq(ALL), ALL, rank - 1 + "/" + count + ":" + text_of(key))
            transforms += [*derive([numbered]), calculate(group, numbered)]
        return transforms

    def root(self) -> Json:
        """The spec's `data` and first `transform`, once every reduction has been asked for."""
        raise NotImplementedError

    def filter_params(self) -> list[Json]:
        return [self._filter_param(name, column) for name, column in self.roles.filters.items()]

    def _filter_param(self, name: str, column: str) -> Json:
        filters: Any = self.options["filters"]
        given = filters.get(column) if isinstance(filters, Mapping) else None
        values = self.texts.get(name) if given is None else [label_text(each) for each in given]
        bind: Json = {"input": "text", "placeholder": "All"}
        if values is not None:
            bind = {"input": "select", "options": ["", *values], "labels": ["All", *values]}
        return {"name": name, "value": "", "bind": {**bind, "name": f"{column} "}}

    @property
    def choices(self) -> dict[str, Param]:
        """Each filter's field, and the parameter that holds its text, which is empty for all."""
        return {name: Param(name) for name in self.roles.filters}
