"""Find the views named values_1, values_2, ... and run the transforms that lead to each."""

import re

from . import javascript as js
from .expressions import compute
from .table import Table
from .transforms import apply


def evaluate(spec, *, datasets=None, params=None):
    """The rows of every `values_*` view, by name. Numbers are floats, and undefined is None.

    `datasets` and `params` replace the spec's own. Facets are not partitioned, so a facet's
    field has to be in every groupby.
    """
    datasets = spec.get("datasets", {}) | (datasets or {})
    params = _params(spec, params or {})
    found = {}

    def visit(view, table):
        if not _leads_to_values(view):
            return
        if "repeat" in view:
            raise NotImplementedError("repeat")
        if "data" in view:
            table = _load(view["data"], datasets)
        for step in view.get("transform", []):
            table = apply(table, step, params)
        if _holds_values(view):
            if view["name"] in found:
                raise ValueError(f"two views are named {view['name']}")
            found[view["name"]] = js.to_python(table.rows())
        for child in _children(view):
            visit(child, table)

    visit(spec, Table({}, 0))
    return found


def _children(view):
    listed = [c for key in ("layer", "vconcat", "hconcat", "concat") for c in view.get(key, [])]
    return [*listed, view["spec"]] if "spec" in view else listed


def _holds_values(view):
    return re.fullmatch(r"values_\d+", view.get("name", "")) is not None


def _leads_to_values(view):
    return _holds_values(view) or any(map(_leads_to_values, _children(view)))


def _params(spec, overrides):
    declared = {param["name"]: param for param in spec.get("params", []) if "select" not in param}
    if unknown := overrides.keys() - declared.keys():
        raise KeyError(f"the spec has no param named {sorted(unknown)}")
    values = {}
    for name, param in declared.items():
        if name in overrides:
            values[name] = js.from_python(overrides[name])
        elif "expr" in param:
            values[name] = compute(param["expr"], Table({}, 1), values).item()
        else:
            values[name] = js.from_python(param["value"]) if "value" in param else js.UNDEFINED
    return values


def _load(data, datasets):
    if not data or not set(data) <= {"name", "values"}:
        raise NotImplementedError(f"data given by {sorted(data or [])}")
    rows = data["values"] if "values" in data else datasets[data["name"]]
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise NotImplementedError("data that is not a list of records")
    return Table.from_rows(js.from_python(rows))
