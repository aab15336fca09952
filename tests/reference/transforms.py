"""Vega-Lite's transforms. Each takes a table, its step of the spec and the params."""

import numpy as np

from . import javascript as js
from .expressions import compute
from .functions import ROW_BY_ROW
from .measures import measure
from .table import Table, column, truths
from .window import POSITIONAL, window


def apply(table, step, params):
    for name, (transform, options) in _TRANSFORMS.items():
        if name in step and set(step) <= {name, *options}:
            with np.errstate(all="ignore"):
                return transform(table, step, params)
    raise NotImplementedError(f"the transform {step}")


def _calculate(table, step, params):
    return table.assign({step["as"]: compute(step["calculate"], table, params)})


def _filter(table, step, params):
    if not isinstance(step["filter"], str):
        raise NotImplementedError(f"the predicate {step['filter']}")
    return table.take(np.flatnonzero(truths(compute(step["filter"], table, params))))


def _summarise(table, entries, fields):
    groups = table.groups(fields)
    firsts = np.array([group[0] for group in groups], dtype=int)
    keys = {name: table.field(name)[firsts] for name in fields}
    return groups, keys | {
        entry["as"]: column(list(map(measure(table, entry["op"], entry.get("field")), groups)))
        for entry in entries
    }


def _aggregate(table, step, params):
    groups, results = _summarise(table, step["aggregate"], step.get("groupby", []))
    return Table(results, len(groups))


def _joinaggregate(table, step, params):
    groups, results = _summarise(table, step["joinaggregate"], step.get("groupby", []))
    membership = np.empty(table.size, int)
    for number, group in enumerate(groups):
        membership[group] = number
    # The keys are joined back too, so "1" becomes 1 if 1 opened their common group.
    return table.assign({name: values[membership] for name, values in results.items()})


def _window(table, step, params):
    # Vega-Lite compiles whole-frame aggregates to a joinaggregate.
    ops = {entry["op"] for entry in step["window"]}
    if step.get("frame") == [None, None] and ops.isdisjoint(POSITIONAL):
        return _joinaggregate(table, step | {"joinaggregate": step["window"]}, params)
    return window(table, step)


def _flatten(table, step, params):
    fields = step["flatten"]
    names = [*step.get("as", []), *fields[len(step.get("as", [])) :]]
    columns = [table.field(name).tolist() for name in fields]
    if not all(isinstance(cell, list) for cells in columns for cell in cells):
        raise TypeError(f"flatten needs an array in every row of {fields}")
    lengths = [max(map(len, cells)) for cells in zip(*columns, strict=True)]
    outputs = {}
    for name, cells in zip(names, columns, strict=True):
        padded = (cell + [None] * (n - len(cell)) for cell, n in zip(cells, lengths, strict=True))
        outputs[name] = column([None if x is js.UNDEFINED else x for cell in padded for x in cell])
    return table.take(np.arange(table.size).repeat(lengths)).assign(outputs)


def _fold(table, step, params):
    fields = step["fold"]
    key, value = step.get("as", ["key", "value"])
    rows = zip(*(table.field(name).tolist() for name in fields), strict=True)
    outputs = {key: column(fields * table.size), value: column([x for row in rows for x in row])}
    return table.take(np.arange(table.size).repeat(len(fields))).assign(outputs)


def _impute(table, step, params):
    field, key, fields = step["impute"], step["key"], step.get("groupby", [])
    if step.get("method", "value") != "value" or "value" not in step:
        raise NotImplementedError(f"the imputation {step}")
    fill = js.from_python(step["value"])
    listed = js.from_python(step.get("keyvals", []))
    if isinstance(listed, dict):
        listed = ROW_BY_ROW["sequence"](
            listed.get("start", 0.0), listed["stop"], listed.get("step", 1.0)
        )
    domain = {}
    for value in listed + table.field(key).tolist():
        domain.setdefault(js.string(value), value)
    rows, groups = table.rows(), {}
    for row in rows:
        shared = {name: row.get(name, js.UNDEFINED) for name in fields}
        # Unlike the other transforms, this one joins its group keys with commas.
        _, seen = groups.setdefault(js.join(shared.values()), (shared, set()))
        seen.add(js.string(row.get(key, js.UNDEFINED)))
    for shared, seen in groups.values():
        rows += [shared | {key: domain[text], field: fill} for text in domain if text not in seen]
    return Table.from_rows(rows)


_TRANSFORMS = {
    "aggregate": (_aggregate, ["groupby"]),
    "calculate": (_calculate, ["as"]),
    "filter": (_filter, []),
    "flatten": (_flatten, ["as"]),
    "fold": (_fold, ["as"]),
    "impute": (_impute, ["key", "groupby", "value", "keyvals", "method"]),
    "joinaggregate": (_joinaggregate, ["groupby"]),
    "window": (_window, ["sort", "groupby", "frame", "ignorePeers"]),
}
