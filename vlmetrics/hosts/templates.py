"""For hosts that write the user's column names into the spec, in place of placeholders."""

from __future__ import annotations

from collections.abc import Mapping

from vlmetrics.data.roles import Roles
from vlmetrics.vega.expr import Expr, Field, member
from vlmetrics.vega.printer import to_vega
from vlmetrics.vega.transforms import Json

_CELLS = "cells"


def copy_cells(roles: Roles, placeholders: Mapping[str, str]) -> tuple[Json, dict[str, Expr]]:
    """A transform that reads every role at once, and where each then is.

    Any column may turn out to bear the name of one of our fields, so none is read later.
    """

    def reading(role: str) -> str:
        # Hosts substitute without escaping, and names hold apostrophes more often than quotes.
        if role in placeholders:
            return f'datum["{placeholders[role]}"]'
        return to_vega(Field(roles.columns[role]))

    pairs = ", ".join(f"{role}: {reading(role)}" for role in roles.columns)
    cells = {role: member(Field(_CELLS), role) for role in roles.columns}
    return {"calculate": f"{{{pairs}}}", "as": _CELLS}, cells


def columns_of(roles: Roles, placeholders: Mapping[str, str]) -> dict[str, str]:
    """The column for each placeholder, from the placeholder for each role."""
    return {placeholder: roles.columns[role] for role, placeholder in placeholders.items()}
