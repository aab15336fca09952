"""Custom charts in Weights & Biases."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from vlmetrics.data.live import Caution, Delivery, Live
from vlmetrics.data.roles import Roles
from vlmetrics.errors import InputError
from vlmetrics.hosts.experiments import kept_apart, varies
from vlmetrics.hosts.templates import columns_of, copy_cells
from vlmetrics.vega.derived import Total
from vlmetrics.vega.expr import Field, Literal, is_valid, where
from vlmetrics.vega.transforms import derive

ROW_LIMIT = 10_000
_id, _name = Field("id"), Field("name")


@dataclass(frozen=True)
class Wandb(Live):
    """A chart preset whose fields are named after the roles. Runs are compared."""

    name = "wandb"
    host = "Weights & Biases"
    fills_panel = True
    series = "run"

    def deliver(self, roles: Roles, options: Mapping[str, Any]) -> Delivery:
        for column in roles.columns.values():
            if column in (_id.name, _name.name):
                raise InputError(
                    f"Weights & Biases puts each run's {column} in a column called {column!r}, "
                    "and the chart compares runs by itself. Give your column another name."
                )
        fields = {role: f"${{field:{role}}}" for role in roles.columns}
        copy, cells = copy_cells(roles, fields)
        # Two runs may have the same name.
        run = (_name | "run") + where(varies("id", _name), " (" + _id + ")", "")
        run_rows = Total("run_rows", Literal(1), within=(_id,))
        unnamed = Total("unnamed_rows", where(is_valid(_name), 0, 1))
        cautions = [
            Caution(
                Total("longest_run", Field(run_rows.name), "max") >= ROW_LIMIT,
                f"A run hit the limit of {ROW_LIMIT:,} rows: data may be cut",
            ),
            Caution(unnamed > 0, "Runs may be pooled: add id and name to the query"),
        ]
        mapping = json.dumps(roles.columns, ensure_ascii=False)
        delivery = Delivery(
            {"name": self.name},
            roles,
            [copy, *derive([run, run_rows])],
            cells,
            cautions,
            placeholders=columns_of(roles, fields),
            note=f"Give wandb.plot_table these fields: {mapping}",
        )
        return kept_apart(delivery, run, options)
