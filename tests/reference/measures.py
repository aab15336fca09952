"""Aggregate operations, shared by aggregate, joinaggregate and window."""

import numpy as np

from . import javascript as js
from .table import each, numbers, truths


def _is_missing(value):
    return js.is_nullish(value) or value == ""


def _total(values):
    # Added left to right as in Vega; numpy's own sum adds in pairs.
    return np.add.accumulate(values)[-1]


# Each takes a group's valid numbers, and is undefined for fewer than the stated count.
_STATISTICS = {
    "sum": (_total, 1),
    "mean": (np.mean, 1),
    "median": (np.median, 1),
    "variance": (lambda values: np.var(values, ddof=1), 2),
    "variancep": (np.var, 2),
    "stdev": (lambda values: np.std(values, ddof=1), 2),
    "stdevp": (np.std, 2),
}


def sort_ranks(values):
    """Integers in Vega's ascending order: null, then NaN, then the values."""
    items = values.tolist()
    distinct = [item for item in items if js.is_valid(item)]
    kinds = set(map(type, distinct))
    if not (kinds <= {float, bool} or kinds == {str}):
        raise NotImplementedError("ordering mixed types, which Vega does inconsistently")
    ordered = sorted(set(distinct), key=js.to_units if kinds == {str} else None)
    ranks = {None: -2, js.UNDEFINED: -2} | {item: rank for rank, item in enumerate(ordered)}
    return np.array([ranks.get(item, -1) for item in items], dtype=int)


def measure(table, op, field):
    """A function from the positions of some rows to the operation's value over them."""
    if op == "count":
        return lambda positions: float(len(positions))
    if op == "values":
        rows = table.rows()
        return lambda positions: [rows[i] for i in positions]
    values = table.field(field or "")
    if op == "distinct":
        keys = each(js.string, values)
        return lambda positions: float(len(set(keys[positions])))
    missing = truths(each(_is_missing, values))
    valid = ~missing & truths(each(js.is_valid, values))
    if op in ("valid", "missing"):
        counted = valid if op == "valid" else missing
        return lambda positions: float(np.count_nonzero(counted[positions]))
    if op in _STATISTICS:
        statistic, fewest = _STATISTICS[op]
        coerced = numbers(values)
        return _over_valid(valid, fewest, lambda kept: float(statistic(coerced[kept])))
    if op in ("min", "max", "argmin", "argmax"):
        ranks = sort_ranks(values) * (1 if op.endswith("min") else -1)
        results = table.rows() if op.startswith("arg") else values.tolist()
        return _over_valid(valid, 1, lambda kept: results[kept[ranks[kept].argmin()]])
    raise NotImplementedError(f"the operation {op!r}")


def _over_valid(valid, fewest, reduce):
    def apply(positions):
        kept = positions[valid[positions]]
        return reduce(kept) if len(kept) >= fewest else js.UNDEFINED

    return apply
