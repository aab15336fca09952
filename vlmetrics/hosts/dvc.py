"""DVC plots."""

from __future__ import annotations

import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from vlmetrics.data.live import Delivery, Live
from vlmetrics.data.roles import Roles
from vlmetrics.hosts.experiments import kept_apart, varies
from vlmetrics.hosts.templates import columns_of, copy_cells
from vlmetrics.vega.expr import Field, where
from vlmetrics.vega.transforms import derive


@dataclass(frozen=True)
class Dvc(Live):
    """A plots template: x is the prediction, or else the score, and y is the actual value.

    Other columns are read by name. Revisions are compared, as are the files of one plot.
    """

    name = "plot_data"
    host = "DVC"
    series = "revision"

    def deliver(self, roles: Roles, options: Mapping[str, Any]) -> Delivery:
        x = next((role for role in ("predicted", "score") if role in roles.columns), None)
        anchors: dict[str, str] = {x: "<DVC_METRIC_X>"} if x else {}
        anchors["actual"] = "<DVC_METRIC_Y>"
        copy, cells = copy_cells(roles, anchors)
        run = Field("rev") | "workspace"
        for origin in ("filename", "field"):
            run += where(varies(origin), " · " + Field(origin), "")
        flags = f"-x {shlex.quote(roles.columns[x])} " if x else ""
        flags += f"-y {shlex.quote(roles.columns['actual'])}"
        delivery = Delivery(
            {"name": self.name, "values": "<DVC_METRIC_DATA>"},
            roles,
            [copy, *derive([run])],
            cells,
            placeholders=columns_of(roles, anchors),
            note=f"Draw it with: dvc plots show FILE -t TEMPLATE {flags}",
        )
        return kept_apart(delivery, run, options)
