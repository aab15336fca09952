"""Checks a spec against the Vega-Lite JSON schema that Altair bundles."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from jsonschema import Draft7Validator

SCHEMA_URL = "https://vega.github.io/schema/vega-lite/v5.json"


def schema_problem(document: Any) -> str | None:
    """Where and how the document breaks the schema, or None if it is valid."""
    from jsonschema.exceptions import best_match

    error = best_match(_validator().iter_errors(_without_records(document)))
    if error is None:
        return None
    # Every view is an "any of" many kinds; the deepest complaint is about the kind that was meant.
    pending, deepest = [error], error
    while pending:
        candidate = pending.pop(0)
        pending += candidate.context or []
        if len(candidate.absolute_path) > len(deepest.absolute_path):
            deepest = candidate
    place = "/".join(map(str, deepest.absolute_path)) or "the top level"
    message = deepest.message
    return f"at {place}: {message if len(message) < 200 else '… ' + message[-200:]}"


@cache
def _validator() -> Draft7Validator:
    import altair
    from jsonschema import Draft7Validator

    return Draft7Validator(altair.load_schema())


def _without_records(document: Any) -> Any:
    """Records are free-form, and checking each of them takes far longer than all the rest."""
    data = document.get("data") if isinstance(document, dict) else None
    if isinstance(data, dict) and isinstance(data.get("values"), list):
        return {**document, "data": {**data, "values": data["values"][:1]}}
    return document
