"""Runs reductions in the user's data frame, so that only their small results go into the spec."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import polars as pl

from vlmetrics.data.progress import progress
from vlmetrics.data.records import check_size, decoded, to_records
from vlmetrics.data.rows import Rows
from vlmetrics.data.runners import runner_for
from vlmetrics.data.runners.cores import BLOCK, side_by_side
from vlmetrics.data.runners.in_memory import InMemory
from vlmetrics.data.runners.runner import Runner
from vlmetrics.vega.derived import Named, Pass, Step, plan
from vlmetrics.vega.expr import Expr, Field, Label, Literal, rewriter
from vlmetrics.vega.reduction import Reduction, Unpivot

CLASS_FIELDS = ("actual", "predicted", "label")
Groups = tuple[str, ...]


class Summary:
    """Named parts, each one reduction of the rows under several groupings."""

    def __init__(self, rows: Rows) -> None:
        self._rows = rows
        self._classes = tuple(dict.fromkeys((*rows.classes.known, rows.classes.negative)))
        self._codes = {text: code for code, text in enumerate(self._classes)}
        self._names: dict[object, str] = {}
        self._parts: dict[str, pl.DataFrame] = {}
        self._sources: dict[object, list[Runner]] = {}

    def __len__(self) -> int:
        return sum(map(len, self._parts.values()))

    def add(self, reduction: Reduction, groupings: Sequence[Groups], every_row: bool) -> str:
        """The name of the part, which is computed once. Only `every_row` includes unusable ones."""
        request = (reduction, *groupings)
        if request not in self._names:
            rows = self._weighted(every_row)
            with progress(f"Summarising {self._rows.count:,} rows, step {len(self._parts) + 1}"):
                tables = self._tables(rows, reduction, groupings)
            earlier = sum(name.partition(" ")[0] == reduction.name for name in self._parts)
            name = self._names[request] = reduction.name + f" {earlier + 1}" * bool(earlier)
            table = pl.concat(tables, how="diagonal_relaxed")
            self._parts[name] = table.select(pl.lit(name).alias("part"), pl.all())
        return self._names[request]

    def fields(self, name: str) -> list[str]:
        return self._parts[name].columns

    def records(self) -> list[dict[str, Any]]:
        size = 0.0
        for table in self._parts.values():
            size = check_size(table, len(table), size)
        return [row for table in self._parts.values() for row in to_records(table, sparse=True)]

    def _tables(
        self, rows: Runner, reduction: Reduction, groupings: Sequence[Groups]
    ) -> list[pl.DataFrame]:
        table = partial(self._table, rows, reduction)
        # NumPy works on one core, whereas the other engines already use them all.
        if isinstance(rows, InMemory) and rows.length > BLOCK:
            return side_by_side(table, groupings)
        return list(map(table, groupings))

    def _table(self, rows: Runner, reduction: Reduction, groups: Groups) -> pl.DataFrame:
        """In a fixed order, and with labels as text."""
        parts, keys = self._reduced(reduction, rows, groups), reduction.grouping(groups)
        if reduction.hull:
            curve = (groups, keys[-1], *reduction.hull)
            parts = (InMemory.of(part.thin(*curve).collect()).thin(*curve) for part in parts)
        table = pl.concat([part.collect() for part in parts], how="vertical_relaxed")
        table = (table.sort(keys) if keys else table).drop(key.name for key in reduction.bins)
        labelled = dict.fromkeys(CLASS_FIELDS if self._rows.roles.classes else (), self._classes)
        return decoded(table, {**self._rows.texts, **labelled})

    def _reduced(self, reduction: Reduction, rows: Runner, groups: Groups) -> Iterator[Runner]:
        """The reduction in parts, one for each value of its scope."""
        steps, measures = reduction.steps(groups)
        keys = reduction.grouping(groups)
        passed = max((at for at, step in enumerate(steps, 1) if isinstance(step, Pass)), default=0)
        finish = partial(self._stepped, steps=steps[passed:])
        for source in self._source(reduction.source, rows, groups):
            part = self._stepped(source, steps[:passed])
            if isinstance(part, InMemory):
                yield part.aggregate_after(finish, keys, measures)
            else:
                yield finish(part).aggregate(keys, measures)

    def _source(
        self, source: Reduction | Unpivot | None, rows: Runner, groups: Groups
    ) -> Iterable[Runner]:
        if source is None:
            return [rows]
        if isinstance(source, Unpivot):
            return self._unpivoted(source, rows, groups)
        if source.scope:
            return self._reduced(source, rows, groups)
        # Several curves start from the same sorted scores. Every class's are too many to keep.
        if (source, groups) not in self._sources:
            self._sources[source, groups] = list(self._reduced(source, rows, groups))
        return self._sources[source, groups]

    def _unpivoted(self, source: Unpivot, rows: Runner, groups: Groups) -> Iterator[Runner]:
        rows = self._stepped(rows, plan((v for case in source.cases for v in case), groups))
        kept = {name: Field(name) for name in (*groups, "weight")}
        cases = [
            {**kept, **dict(zip(source.fields, map(self._plain, case), strict=True))}
            for case in source.cases
        ]
        return map(rows.unpivot, ([case] for case in cases) if source.scope else [cases])

    def _stepped(self, rows: Any, steps: Iterable[Step]) -> Any:
        """A runner of the same kind, unless a pass is among the steps."""
        for step in steps:
            if isinstance(step, Named):
                rows = rows.derive(step.name, self._plain(step.term))
            else:
                rows = rows.run_pass(step)
        return rows

    def _plain(self, formula: Expr) -> Expr:
        """As runners take it: of bare fields, and with each class as its code."""

        def rule(expr: Expr) -> Expr | None:
            if isinstance(expr, Label):
                return Literal(self._codes[expr.text])
            return Field(expr.name) if isinstance(expr, Field) else None

        return rewriter(rule)(formula)

    def _weighted(self, every_row: bool) -> Runner:
        rows = self._rows
        if rows.complete and not rows.roles.weight:
            runner = runner_for(rows.frame, rows.count).derive("weight", Literal(1))
            return runner.derive("left_out", Literal(0))
        return runner_for(rows.weighted if every_row else rows.usable, rows.count)
