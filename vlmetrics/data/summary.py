"""Runs a reduction in a data frame, so that only its small result goes into the spec."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import narwhals as nw
import polars as pl

from vlmetrics.data import in_engine, in_memory
from vlmetrics.data.frame_printer import to_narwhals
from vlmetrics.data.rows import Rows
from vlmetrics.data.tables import Frame, collect
from vlmetrics.vega.derived import Measure, Named, Step, plan
from vlmetrics.vega.reduction import Reduction, Unpivot

CLASS_FIELDS = ("actual", "predicted", "label")


def summarise(
    rows: Rows, frame: Frame, reduction: Reduction, groups: tuple[str, ...]
) -> pl.DataFrame:
    """The reduction of one of the rows' frames, in a fixed order and with labels as text."""
    classes = tuple(dict.fromkeys((*rows.classes.known, rows.classes.negative)))
    codes = {text: code for code, text in enumerate(classes)}
    parts = [collect(part) for part in _reduced(reduction, frame, groups, codes)]
    keys = reduction.grouping(groups)
    table = pl.concat(parts, how="vertical_relaxed")
    table = table.sort(keys) if keys else table
    if reduction.hull:
        table = in_memory.hull(nw.from_native(table), groups, *reduction.hull).to_polars()
    texts = {**rows.texts, **dict.fromkeys(CLASS_FIELDS if rows.roles.classes else (), classes)}
    return decoded(table.drop(key.name for key in reduction.bins), texts)


def decoded(table: pl.DataFrame, texts: Mapping[str, Sequence[str]]) -> pl.DataFrame:
    """Codes as their text, and the code of a missing label as null."""
    return table.with_columns(
        pl.Series(name, [*texts[name], None], pl.String).gather(table[name].cast(pl.Int64))
        for name in table.columns
        if name in texts
    )


def aggregate(frame: Frame, keys: Sequence[str], measures: Sequence[Measure]) -> Frame:
    result: Frame = _engine(frame).aggregate(frame, keys, measures)
    return result


def _reduced(
    source: Reduction | Unpivot | None,
    frame: Frame,
    groups: tuple[str, ...],
    codes: Mapping[str, int],
) -> Iterator[Frame]:
    """The source's rows, in parts that can each be reduced without the others."""
    if source is None:
        yield frame
    elif isinstance(source, Unpivot):
        frame = _stepped(frame, plan((v for case in source.cases for v in case), groups), codes)
        cases = (
            frame.select(
                *groups,
                "weight",
                **{
                    name: to_narwhals(v, codes) for name, v in zip(source.fields, case, strict=True)
                },
            )
            for case in source.cases
        )
        yield from cases if source.scope or len(source.cases) == 1 else [nw.concat(cases)]
    else:
        steps, measures = source.steps(groups)
        for part in _reduced(source.source, frame, groups, codes):
            yield aggregate(_stepped(part, steps, codes), source.grouping(groups), measures)


def _stepped(frame: Frame, steps: Iterable[Step], codes: Mapping[str, int]) -> Frame:
    for step in steps:
        if isinstance(step, Named):
            frame = frame.with_columns(to_narwhals(step.term, codes).alias(step.name))
        else:
            frame = _engine(frame).run_pass(frame, step)
    return frame


def _engine(frame: Frame) -> Any:
    return in_engine if isinstance(frame, nw.LazyFrame) else in_memory
