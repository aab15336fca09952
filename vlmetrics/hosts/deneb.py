"""Power BI, through the Deneb visual."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from vlmetrics.data.live import Caution, Delivery, Live
from vlmetrics.data.roles import Roles
from vlmetrics.hosts.templates import columns_of, copy_cells
from vlmetrics.vega.derived import Total
from vlmetrics.vega.expr import Literal, formatted, position
from vlmetrics.vega.transforms import Json

ROW_LIMITS = (10_000, 30_000)
"""Up to Deneb 1.9, and from 2.0."""
_LONGEST_NAME, _LONGEST_FIELD_NAME = 100, 30
_MEANINGS = {
    "actual": "The true label or value",
    "predicted": "The predicted label or value",
    "score": "The model's score",
    "rival": "Another model's output",
    "model": "The model's name",
    "by": "The slice",
    "fold": "The cross-validation fold",
    "filter": "What the chart's own filter matches",
    "order": "The order in time",
}


@dataclass(frozen=True)
class Deneb(Live):
    """A template to import. Power BI merges equal rows, so a measure always gives their weight."""

    name = "dataset"
    host = "Deneb"
    fills_panel = True

    def deliver(self, roles: Roles, options: Mapping[str, Any]) -> Delivery:
        roles = replace(roles, weight=roles.weight or "Row count")
        # Deneb goes by a key's place in the list, whatever the key says.
        keys = {role: f"__{place}__" for place, role in enumerate(roles.columns)}
        copy, cells = copy_cells(roles, keys)
        rows = Total("delivered_rows", Literal(1))
        # More rows than a limit mean that the user has lifted it.
        cut = Caution(
            position(rows, ROW_LIMITS) >= 0,
            "Power BI's limit of " + formatted(rows, ",") + " rows was hit: data may be cut",
        )
        return Delivery(
            {"name": self.name},
            roles,
            [copy],
            cells,
            [cut],
            placeholders=columns_of(roles, keys),
            note=f"Power BI merges equal rows. Assign {roles.weight!r} a measure that counts "
            "them with COUNTROWS, or that sums their weights.",
        )

    def finish(self, document: Json, delivery: Delivery) -> Json:
        # Imported here to keep the command's help quick.
        import hashlib
        import uuid

        roles = delivery.roles
        fields = [
            {"key": key, "name": column[:_LONGEST_FIELD_NAME], **_described(role, roles)}
            for role, (key, column) in zip(
                roles.columns, delivery.placeholders.items(), strict=True
            )
        ]
        # The same input must give the same bytes, so the id is a digest and the date is fixed.
        digest = hashlib.sha256(json.dumps([document, fields]).encode()).digest()
        usermeta = {
            "deneb": {
                "build": "1.9.1.0",
                "metaVersion": 1,
                "provider": "vegaLite",
                "providerVersion": "5.2.0",
            },
            "information": {
                "name": document.get("title", "").strip()[:_LONGEST_NAME] or "Model evaluation",
                "author": "vlmetrics",
                "description": "Computes its metrics from the rows that the slicers leave.",
                "uuid": str(uuid.UUID(bytes=digest[:16], version=4)),
                "generated": "1970-01-01T00:00:00.000Z",
            },
            "dataset": fields,
        }
        return {"$schema": document["$schema"], "usermeta": usermeta, **document}


def _described(role: str, roles: Roles) -> Json:
    if role == "weight":
        text = "A measure: COUNTROWS of the table, or the SUM of its weights."
        return {"description": text, "kind": "measure", "type": "numeric"}
    text = f"{_MEANINGS[role.partition('_')[0]]}. Choose Don't summarize."
    kind = "numeric" if role in roles.numbers else "other"
    return {"description": text, "kind": "column", "type": kind}
