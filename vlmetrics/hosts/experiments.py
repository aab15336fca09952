"""For experiment trackers, which deliver the rows of several runs in one data set."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from vlmetrics.data.live import Delivery
from vlmetrics.vega.derived import Total
from vlmetrics.vega.expr import Expr, Field, is_valid, where
from vlmetrics.vega.transforms import calculate


def kept_apart(delivery: Delivery, run: Expr, options: Mapping[str, Any]) -> Delivery:
    """Makes each run a model, or several where its rows have a column of models."""
    roles = delivery.roles
    # A paired comparison has its models side by side in one row, so each run is a slice of it.
    group = "by" if any(role.startswith("rival_") for role in roles.columns) else "model"
    own = delivery.cells.get(group)
    if group == "model" and options.get("model") is None and "model" not in roles.columns.values():
        own = Field("model")
    name = run if own is None else run + where(is_valid(own) & own.ne(""), " · " + own, "")
    return replace(
        delivery,
        roles=replace(roles, groups={group: "run_name", **roles.groups}),
        transforms=[*delivery.transforms, calculate("run_name", name)],
        cells={**delivery.cells, group: Field("run_name")},
    )


def varies(column: str, *within: Field) -> Expr:
    """Whether a column of text has several values."""
    first, last = (
        Total(f"{end}_{column}", Field(column), end, within=within) for end in ("min", "max")
    )
    return first < last
