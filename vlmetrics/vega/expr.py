"""An immutable expression tree. Nodes are data; printers live elsewhere."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TypeAlias, TypeVar

from typing_extensions import dataclass_transform

Operand: TypeAlias = "Expr | float | str | None"
_CONDITIONS = ("<", "<=", ">", ">=", "===", "!==", "&&", "||", "!", "isFinite", "isValid")
_Node = TypeVar("_Node", bound="Expr")


@dataclass_transform(frozen_default=True)
def node(cls: type[_Node]) -> type[_Node]:
    """Declare a node class, compared by value."""
    return dataclass(frozen=True, eq=False)(cls)


class Expr:
    """A formula. Arithmetic, `<`, `&`, `|` and `~` build larger ones; equality is `eq`."""

    __match_args__: tuple[str, ...] = ()

    @property
    def children(self) -> tuple[Expr, ...]:
        return ()

    def with_children(self, children: tuple[Expr, ...]) -> Expr:
        return self

    def _parts(self) -> tuple[object, ...]:
        return tuple(getattr(self, name) for name in self.__match_args__)

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, Expr)
            and type(self) is type(other)
            and hash(self) == hash(other)
            and self._parts() == other._parts()
        )

    def __hash__(self) -> int:
        # Formulas share subtrees, so hashing afresh each time would take exponential time.
        known: int | None = self.__dict__.get("_hash")
        if known is None:
            known = self.__dict__["_hash"] = hash(self._parts())
        return known

    def __bool__(self) -> bool:
        raise TypeError("A formula has no truth value. Use where(), & and | instead.")

    def __add__(self, other: Operand) -> Expr:
        return op("+", self, other)

    def __radd__(self, other: Operand) -> Expr:
        return op("+", other, self)

    def __sub__(self, other: Operand) -> Expr:
        return op("-", self, other)

    def __rsub__(self, other: Operand) -> Expr:
        return op("-", other, self)

    def __mul__(self, other: Operand) -> Expr:
        return self if other == 1 else op("*", self, other)

    def __rmul__(self, other: Operand) -> Expr:
        return self if other == 1 else op("*", other, self)

    def __truediv__(self, other: Operand) -> Expr:
        return self if other == 1 else op("/", self, other)

    def __rtruediv__(self, other: Operand) -> Expr:
        return op("/", other, self)

    def __pow__(self, other: Operand) -> Expr:
        return op("pow", self, other)

    def __rpow__(self, other: Operand) -> Expr:
        return op("pow", other, self)

    def __neg__(self) -> Expr:
        return op("negate", self)

    def __abs__(self) -> Expr:
        return op("abs", self)

    def __lt__(self, other: Operand) -> Expr:
        return op("<", self, other)

    def __le__(self, other: Operand) -> Expr:
        return op("<=", self, other)

    def __gt__(self, other: Operand) -> Expr:
        return op(">", self, other)

    def __ge__(self, other: Operand) -> Expr:
        return op(">=", self, other)

    def __and__(self, other: Operand) -> Expr:
        return op("&&", self, other)

    def __or__(self, other: Operand) -> Expr:
        return op("||", self, other)

    def __invert__(self) -> Expr:
        return op("!", self)

    def eq(self, other: Operand) -> Expr:
        return op("===", self, other)

    def ne(self, other: Operand) -> Expr:
        return op("!==", self, other)


@node
class Literal(Expr):
    value: float | str | None


@node
class Label(Expr):
    """A class or a group's value: a key in the chart, a code in a data frame."""

    text: str


@node
class Field(Expr):
    """A field of the current row."""

    name: str


@node
class Param(Expr):
    """A chart parameter, such as the value of a slider."""

    name: str


@node
class Op(Expr):
    """An operator or a function, under its Vega name, applied to arguments."""

    name: str
    args: tuple[Expr, ...]

    @property
    def children(self) -> tuple[Expr, ...]:
        return self.args

    def with_children(self, children: tuple[Expr, ...]) -> Expr:
        return replace(self, args=children)


UNDEFINED = Literal(float("nan"))


def lift(value: Operand) -> Expr:
    if isinstance(value, bool):
        # Taken as a constant, `actual == predicted` would be false on every row.
        raise TypeError("A formula cannot hold True or False. For == and !=, use .eq() and .ne().")
    return value if isinstance(value, Expr) else Literal(value)


def op(name: str, *args: Operand) -> Expr:
    return Op(name, tuple(lift(arg) for arg in args))


def where(condition: Expr, then: Operand, otherwise: Operand = UNDEFINED) -> Expr:
    """`then` where the condition holds; elsewhere `otherwise`, by default undefined."""
    return op("?", condition, then, otherwise)


def log(value: Operand) -> Expr:
    return op("log", value)


def exp(value: Operand) -> Expr:
    return op("exp", value)


def sqrt(value: Operand) -> Expr:
    return op("sqrt", value)


def floor(value: Operand) -> Expr:
    return op("floor", value)


def ceil(value: Operand) -> Expr:
    return op("ceil", value)


def least(*values: Operand) -> Expr:
    return op("min", *values)


def greatest(*values: Operand) -> Expr:
    return op("max", *values)


def clamp(value: Operand, low: Operand, high: Operand) -> Expr:
    return op("clamp", value, low, high)


def is_finite(value: Operand) -> Expr:
    return op("isFinite", value)


def is_valid(value: Operand) -> Expr:
    return op("isValid", value)


def is_condition(expr: Operand) -> bool:
    return isinstance(expr, Op) and expr.name in _CONDITIONS


def formatted(value: Operand, specifier: Operand) -> Expr:
    return op("format", value, specifier)


def replaced(text: Expr, pattern: str, replacement: str) -> Expr:
    return op("replace", text, op("regexp", pattern, "g"), replacement)


def member(owner: Expr, name: str) -> Expr:
    return op("member", owner, name)


def array(items: Iterable[Operand]) -> Expr:
    return op("array", *items)


def record(items: Mapping[str, Operand]) -> Expr:
    return op("record", *(part for pair in items.items() for part in pair))


def position(value: Operand, items: Iterable[Operand]) -> Expr:
    """The index of a value among constants, or -1."""
    return op("indexof", array(items), value)


def pick(index: Operand, items: Iterable[Operand]) -> Expr:
    """The constant at an index."""
    return op("pick", array(items), index)


def chain(operator: str, operands: Iterable[Operand]) -> Expr:
    """Join one or more operands with an operator, in a flat node."""
    first, *rest = operands
    return op(operator, first, *rest) if rest else lift(first)


def walk(roots: Iterable[Expr], stop: Callable[[Expr], bool] = lambda _: False) -> Iterator[Expr]:
    """Each distinct node once, children first, not looking inside nodes where `stop` holds."""
    seen: set[Expr] = set()

    def visit(expr: Expr) -> Iterator[Expr]:
        seen.add(expr)
        if not stop(expr):
            for child in expr.children:
                if child not in seen:
                    yield from visit(child)
        yield expr

    for root in roots:
        if root not in seen:
            yield from visit(root)


def rewriter(rule: Callable[[Expr], Expr | None]) -> Callable[[Expr], Expr]:
    """A function that replaces, from the top down, each node for which `rule` gives another."""
    done: dict[Expr, Expr] = {}

    def rewrite(expr: Expr) -> Expr:
        if expr not in done:
            result = rule(expr)
            if result is None:
                children = tuple(rewrite(child) for child in expr.children)
                result = expr if children == expr.children else expr.with_children(children)
            done[expr] = result
        return done[expr]

    return rewrite


def substitute(expr: Expr, replacements: Mapping[Expr, Expr]) -> Expr:
    return rewriter(replacements.get)(expr)
