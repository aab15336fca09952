"""How rows reduce to a small table of sums.

A reduction is only a description. The chart runs it as transforms when it has rows, and a data
frame runs it when the spec is to hold a summary; what follows is the same either way.
"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

from vlmetrics.vega.derived import Measure, Step, Total, measures_of, plan
from vlmetrics.vega.expr import Expr, Field


@dataclass(frozen=True)
class Unpivot:
    """Repeats each row once per case, giving `fields` the values of that case."""

    fields: tuple[str, ...]
    cases: tuple[tuple[Expr, ...], ...]
    scope: tuple[str, ...] = ()
    """Those of `fields` that tell cases apart. Without any, the cases are pooled."""


@dataclass(frozen=True)
class Reduction:
    """One row of `totals` for each group and each value of `keys` and `bins`."""

    name: str
    totals: tuple[Total, ...]
    keys: tuple[Field, ...] = ()
    bins: tuple[Field, ...] = ()
    """Keys that nothing reads afterwards, which a summary therefore leaves out."""
    source: Reduction | Unpivot | None = None
    hull: tuple[str, str] | None = None
    """Two totals that trace a rising curve, of which only the upper hull's corners are read."""

    @property
    def scope(self) -> tuple[str, ...]:
        return self.source.scope if self.source else ()

    def steps(
        self, groups: tuple[str, ...], known: Collection[Expr] = ()
    ) -> tuple[list[Step], tuple[Measure, ...]]:
        """What to derive on the source's rows, and the measures to take of the result."""
        terms, measures = measures_of(self.totals)
        needed = [*self.keys, *self.bins, *(total.term for total in self.totals)]
        return [*plan(needed, (*groups, *self.scope), known), *terms], measures

    def grouping(self, groups: tuple[str, ...]) -> tuple[str, ...]:
        return (*groups, *self.scope, *(key.name for key in (*self.keys, *self.bins)))
