"""Custom visualizations in Databricks AI/BI dashboards."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from vlmetrics.data.live import Caution, Delivery, Live, pooled_models
from vlmetrics.data.roles import Roles
from vlmetrics.errors import InputError, listing
from vlmetrics.vega.derived import Total
from vlmetrics.vega.expr import Literal


@dataclass(frozen=True)
class Databricks(Live):
    """A spec that reads the widget's query, whose fields bear the names of the columns."""

    row_limit: Annotated[int, "From this many rows on, the chart says that data may be cut."] = (
        10_000
    )

    name = "databricks_query"
    host = "Databricks"
    fills_panel = True

    def __post_init__(self) -> None:
        if not (isinstance(self.row_limit, int) and self.row_limit > 0):
            raise InputError(f"row_limit must be a whole number above 0, not {self.row_limit!r}.")

    def deliver(self, roles: Roles, options: Mapping[str, Any]) -> Delivery:
        cut = Caution(
            Total("delivered_rows", Literal(1)) >= self.row_limit,
            f"The query hit the limit of {self.row_limit:,} rows: data may be cut",
        )
        columns = list(dict.fromkeys(roles.columns.values()))
        return Delivery(
            {"name": self.name},
            roles,
            cautions=[cut, *pooled_models(roles, options)],
            note=f"Add these to the widget's Fields: {listing(columns, len(columns))}.",
        )
