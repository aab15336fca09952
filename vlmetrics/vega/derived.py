"""Fields that carry their own definition, and the order in which to compute them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Literal, TypeAlias

from vlmetrics.vega.expr import Expr, Field, node, rewriter, walk

Aggregate: TypeAlias = Literal["sum", "min", "max"]


@node
class Named(Field):
    """A value computed from the same row."""

    term: Expr

    @property
    def children(self) -> tuple[Expr, ...]:
        return (self.term,)

    def with_children(self, children: tuple[Expr, ...]) -> Expr:
        return replace(self, term=children[0])


@node
class Total(Field):
    """A term aggregated over the row's group: narrowed by `within`, widened `across` keys."""

    term: Expr
    op: Aggregate = "sum"
    within: tuple[Expr, ...] = ()
    across: tuple[str, ...] = ()

    @property
    def children(self) -> tuple[Expr, ...]:
        return (self.term, *self.within)

    def with_children(self, children: tuple[Expr, ...]) -> Expr:
        return replace(self, term=children[0], within=children[1:])


@node
class Running(Field):
    """A value that follows the order of the group's rows.

    `sum` runs up to this row and its ties; `lag` is the term `lag` rows back; `dense_rank`
    numbers the distinct values of the order from 1.
    """

    term: Expr
    order: Expr
    descending: bool = False
    op: Literal["sum", "lag", "dense_rank"] = "sum"
    lag: int = 0
    across: tuple[str, ...] = ()

    @property
    def children(self) -> tuple[Expr, ...]:
        return (self.term, self.order)

    def with_children(self, children: tuple[Expr, ...]) -> Expr:
        return replace(self, term=children[0], order=children[1])


@dataclass(frozen=True)
class Measure:
    """One output of a pass over the rows, from a plain field."""

    op: str
    field: str
    name: str
    lag: int = 0


@dataclass(frozen=True)
class Pass:
    """Measures that one pass over each partition gives, in `order` if there is one."""

    measures: tuple[Measure, ...]
    partition: tuple[str, ...]
    order: str | None = None
    descending: bool = False


Step: TypeAlias = "Named | Pass"


def name_of(expr: Expr) -> str:
    if not isinstance(expr, Field):
        raise TypeError("Only a field can group or order rows; wrap the formula in Named.")
    return expr.name


def outer_totals(exprs: Iterable[Expr]) -> tuple[Total, ...]:
    """The totals that the formulas read directly, as opposed to through another total."""
    nodes = walk(exprs, stop=lambda expr: isinstance(expr, Total | Running))
    return tuple(expr for expr in nodes if isinstance(expr, Total))


def measures_of(fields: Sequence[Total | Running]) -> tuple[list[Named], tuple[Measure, ...]]:
    """Split fields into the terms to calculate first and the measures over those terms."""
    terms: list[Named] = []
    measures: list[Measure] = []
    for field in fields:
        term = field.term
        lag = field.lag if isinstance(field, Running) else 0
        # Before Vega-Lite 5.20, one op on one field twice keeps only the last output.
        if not isinstance(term, Field) or any(
            (taken.op, taken.field) == (field.op, term.name) for taken in measures
        ):
            term = Named(f"{field.name}_term", term)
            terms.append(term)
        measures.append(Measure(field.op, term.name, field.name, lag))
    return terms, tuple(measures)


def plan(exprs: Iterable[Expr], groups: Sequence[str], known: Collection[Expr] = ()) -> list[Step]:
    """The steps that give every derived field in the formulas, in as few passes as possible."""
    present = set(known)
    depth: dict[Expr, int] = {}
    calculated: dict[int, list[Named]] = {}
    passes: dict[int, dict[Pass, list[Total | Running]]] = {}
    for expr in walk(exprs, stop=present.__contains__):
        if expr in present:
            depth[expr] = 0
            continue
        depth[expr] = level = max((depth[child] for child in expr.children), default=0)
        if isinstance(expr, Named):
            calculated.setdefault(level, []).append(expr)
        elif isinstance(expr, Total | Running):
            passes.setdefault(level, {}).setdefault(_pass_of(expr, groups), []).append(expr)
            depth[expr] += 1

    steps: list[Step] = []
    for level in sorted({*calculated, *passes}):
        steps += calculated.get(level, [])
        for shape, fields in passes.get(level, {}).items():
            terms, measures = measures_of(fields)
            steps += [*terms, replace(shape, measures=measures)]
    return steps


def _pass_of(field: Total | Running, groups: Sequence[str]) -> Pass:
    partition = tuple(group for group in groups if group not in field.across)
    if isinstance(field, Total):
        return Pass((), (*partition, *map(name_of, field.within)))
    return Pass((), partition, name_of(field.order), field.descending)


def renamer(exprs: Iterable[Expr], reserved: Collection[str] = ()) -> Callable[[Expr], Expr]:
    """A rewrite that numbers derived fields whose name another definition has taken."""
    nodes = [expr for expr in walk(exprs) if isinstance(expr, Field)]
    taken = {*reserved, *(field.name for field in nodes if not field.children)}
    names: dict[Expr, str] = {}
    for field in nodes:
        if field.children:
            numbered = (f"{field.name}_{number}" for number in count(2))
            name = field.name
            while name in taken:
                name = next(numbered)
            taken.add(name)
            if name != field.name:
                names[field] = name

    def rule(expr: Expr) -> Expr | None:
        if expr not in names or not isinstance(expr, Field):
            return None
        return replace(expr, name=names[expr]).with_children(tuple(map(rename, expr.children)))

    rename = rewriter(rule)
    return rename if names else lambda expr: expr
