"""Sources whose rows reach the chart only when it is shown."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar
from urllib.parse import urlsplit

from vlmetrics.data.roles import Roles
from vlmetrics.errors import InputError
from vlmetrics.vega.derived import Total
from vlmetrics.vega.expr import Expr, Field, is_valid, where
from vlmetrics.vega.transforms import Json


@dataclass(frozen=True)
class Caution:
    """A line that the subtitle gains `when` the delivered rows may mislead.

    `when` and `text` are formulas of totals over all those rows.
    """

    when: Expr
    text: Expr | str


@dataclass(frozen=True)
class Delivery:
    """How the rows of one chart arrive."""

    data: Json
    roles: Roles
    """With any weight or group that the source adds."""
    transforms: Sequence[Json] = ()
    """These run first, and leave one row for each that was delivered."""
    cells: Mapping[str, Expr] = field(default_factory=dict)
    """Each role's value after those transforms. If empty, the role's column holds it."""
    cautions: Sequence[Caution] = ()
    has_rows: Expr | None = None
    """Where the length of the data set does not tell."""
    placeholders: Mapping[str, str] = field(default_factory=dict)
    """The column for which each of a template's placeholders stands."""
    note: str = ""
    """What the user must do for the rows to arrive like this."""


class Live:
    """Rows that someone else supplies. A host overrides whatever its contract demands."""

    name: str
    """The name of the data set in the spec."""
    host: ClassVar[str] = ""
    """The only tool that can draw the spec, if there is one."""
    fills_panel: ClassVar[bool] = False
    """Whether a single plot takes its container's size unless the user gives another."""
    series: ClassVar[str] = "model"
    """What the subtitle calls a value of the `model` group."""

    def deliver(self, roles: Roles, options: Mapping[str, Any]) -> Delivery:
        return Delivery({"name": self.name}, roles, cautions=pooled_models(roles, options))

    def finish(self, document: Json, delivery: Delivery) -> Json:
        """The spec, with whatever else the source wants to find in it."""
        return document


def pooled_models(roles: Roles, options: Mapping[str, Any]) -> list[Caution]:
    """Nobody can know beforehand whether live rows have a `model` column, so the chart looks."""
    if options.get("model") is not None or "model" in roles.columns.values():
        return []
    name = where(is_valid(Field("model")), "" + Field("model"), None)
    first, last = (Total(f"{end}_model", name, end) for end in ("min", "max"))
    return [Caution(first < last, "Several models are pooled: set model to compare them")]


@dataclass(frozen=True)
class Dataset(Live):
    """A named data set that the page or tool around the chart fills."""

    name: str = "dataset"


@dataclass(frozen=True)
class Url(Live):
    """A CSV, TSV or JSON file that the chart loads. `format` overrides its extension."""

    url: str
    format: str | None = None
    name: str = "rows"

    def deliver(self, roles: Roles, options: Mapping[str, Any]) -> Delivery:
        kind = self.format or urlsplit(self.url).path.rpartition(".")[2].lower()
        if kind not in ("csv", "tsv", "json"):
            raise InputError(
                f"Cannot tell the format of {self.url!r}. Pass format='csv', 'tsv' or 'json'."
            )
        data = {"name": self.name, "url": self.url, "format": {"type": kind}}
        return Delivery(data, roles, cautions=pooled_models(roles, options))
