"""Rows held as columns: float64 for numbers, bool for booleans, objects for anything else."""

from dataclasses import dataclass

import numpy as np

from . import javascript as js


def column(values):
    kinds = set(map(type, values))
    dtype = float if kinds <= {float} else bool if kinds == {bool} else object
    return np.fromiter(values, dtype, len(values))


def constant(value, size):
    return column([value]).repeat(size)


def each(function, *columns):
    """Apply a function of JavaScript values row by row."""
    return column(list(map(function, *(values.tolist() for values in columns))))


def numbers(values):
    return (each(js.number, values) if values.dtype == object else values).astype(float)


def truths(values):
    return values if values.dtype == bool else each(js.truthy, values).astype(bool)


@dataclass(frozen=True)
class Table:
    columns: dict
    size: int

    @classmethod
    def from_rows(cls, rows):
        names = dict.fromkeys(name for row in rows for name in row)
        columns = {name: column([row.get(name, js.UNDEFINED) for row in rows]) for name in names}
        return cls(columns, len(rows))

    def rows(self):
        lists = {name: values.tolist() for name, values in self.columns.items()}
        return [{name: values[i] for name, values in lists.items()} for i in range(self.size)]

    def get(self, name):
        return self.columns[name] if name in self.columns else constant(js.UNDEFINED, self.size)

    def field(self, name):
        """A column named by a transform, where Vega may read punctuation as a path."""
        if set(name) & set(".[]\\'\""):
            raise NotImplementedError(f"the field path {name!r}")
        return self.get(name)

    def take(self, positions):
        columns = {name: values[positions] for name, values in self.columns.items()}
        return Table(columns, len(positions))

    def assign(self, columns):
        return Table(self.columns | columns, self.size)

    def groups(self, fields):
        """Row positions per group, in order of first appearance.

        Keys are joined text, as in Vega, so a spec whose keys collide there is wrong here too.
        """
        parts = [map(js.string, self.field(name).tolist()) for name in fields]
        keys = map("|".join, zip(*parts, strict=True)) if parts else [""] * self.size
        groups = {}
        for position, key in enumerate(keys):
            groups.setdefault(key, []).append(position)
        return [np.array(positions) for positions in groups.values()]
