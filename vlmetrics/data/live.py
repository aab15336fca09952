"""Sources whose rows reach the chart only when it is shown."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from vlmetrics.data.roles import Roles
from vlmetrics.errors import InputError
from vlmetrics.vega.expr import Expr, Field


class Live:
    """Rows that someone else supplies. A host overrides whatever its contract demands."""

    name: str
    """The name of the data set in the spec."""

    def bind(self, roles: Roles) -> Roles:
        """The roles as the host delivers them, with any weight or group that it adds."""
        return roles

    def data(self, roles: Roles) -> dict[str, Any]:
        """The spec's `data`."""
        return {"name": self.name}

    def read(self, column: str) -> Expr:
        """One cell of a delivered row."""
        return Field(column)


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

    def data(self, roles: Roles) -> dict[str, Any]:
        kind = self.format or urlsplit(self.url).path.rpartition(".")[2].lower()
        if kind not in ("csv", "tsv", "json"):
            raise InputError(
                f"Cannot tell the format of {self.url!r}. Pass format='csv', 'tsv' or 'json'."
            )
        return {"name": self.name, "url": self.url, "format": {"type": kind}}
