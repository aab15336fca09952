"""Evaluate an expression for every row of a table."""

import math
import operator

import numpy as np

from . import javascript as js
from .functions import NUMERIC, ROW_BY_ROW
from .parser import parse
from .table import column, constant, each, numbers, truths

_CONSTANTS = {"PI": math.pi, "E": math.e}
_ARITHMETIC = {"-": np.subtract, "*": np.multiply, "/": np.divide, "%": np.fmod}
_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def compute(source, table, params):
    # Division by zero and the like are ordinary values in JavaScript.
    with np.errstate(all="ignore"):
        return _Scope(table, _CONSTANTS | params, np.arange(table.size)).value(parse(source))


class _Scope:
    """The rows that reach a part of an expression. A branch not taken must not be able to fail."""

    def __init__(self, table, names, positions):
        self.table, self.names, self.positions = table, names, positions
        self.size = len(positions)

    def value(self, tree):
        return getattr(self, f"_{tree[0]}")(*tree[1:])

    def _where(self, mask, tree):
        return _Scope(self.table, self.names, self.positions[mask]).value(tree)

    def _literal(self, value):
        return constant(value, self.size)

    def _name(self, name):
        if name == "datum":
            return column(self.table.take(self.positions).rows())
        if name not in self.names:
            raise NotImplementedError(f"the name {name!r}, which is no param")
        return self._literal(self.names[name])

    def _member(self, owner, key):
        if owner == ("name", "datum") and key[0] == "literal":
            return self.table.get(js.string(key[1]))[self.positions]
        return each(js.member, self.value(owner), self.value(key))

    def _array(self, items):
        columns = [self.value(item).tolist() for item in items]
        return column([[values[i] for values in columns] for i in range(self.size)])

    def _object(self, entries):
        keys = [key for key, _ in entries]
        rows = self._array([tree for _, tree in entries])
        return each(lambda row: dict(zip(keys, row, strict=True)), rows)

    def _conditional(self, test, then, otherwise):
        mask = truths(self.value(test))
        return _interleave(mask, self._where(mask, then), self._where(~mask, otherwise))

    def _unary(self, symbol, operand):
        values = self.value(operand)
        if symbol == "!":
            return ~truths(values)
        return -numbers(values) if symbol == "-" else numbers(values)

    def _binary(self, symbol, left, right):
        left = self.value(left)
        if symbol in ("&&", "||"):
            settled = truths(left) == (symbol == "||")
            return _interleave(settled, left[settled], self._where(~settled, right))
        right = self.value(right)
        numeric = left.dtype == right.dtype == float
        if symbol in _ARITHMETIC:
            return _ARITHMETIC[symbol](numbers(left), numbers(right))
        if symbol == "+":
            return left + right if numeric else each(js.add, left, right)
        if symbol in _ORDERINGS:
            holds = _ORDERINGS[symbol]
            if numeric:
                return holds(left, right)
            return each(lambda a, b: holds(*js.comparable(a, b)), left, right)
        equal = js.strictly_equal if symbol in ("===", "!==") else js.loosely_equal
        same = left == right if numeric else truths(each(equal, left, right))
        return ~same if symbol.startswith("!") else same

    def _call(self, name, arguments):
        if name == "if":
            return self._conditional(*arguments)
        if not arguments or (name not in NUMERIC and name not in ROW_BY_ROW):
            raise NotImplementedError(f"the function {name} with {len(arguments)} arguments")
        columns = [self.value(argument) for argument in arguments]
        if name in NUMERIC:
            return NUMERIC[name](*map(numbers, columns))
        return each(ROW_BY_ROW[name], *columns)


def _interleave(mask, chosen, others):
    if mask.all():
        return chosen
    merged = np.empty(len(mask), chosen.dtype if chosen.dtype == others.dtype else object)
    merged[mask], merged[~mask] = chosen, others
    return column(merged.tolist()) if merged.dtype == object else merged
