"""Checks the user's rows and brings them to one form, in their own engine."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import narwhals as nw

from vlmetrics.classes import Classes, is_number, natural_order
from vlmetrics.data import levels
from vlmetrics.data.progress import progress
from vlmetrics.data.roles import MISSING, Needs, Roles
from vlmetrics.data.scores import settle_classes
from vlmetrics.data.source import Source
from vlmetrics.data.tables import Frame, collect
from vlmetrics.errors import InputError


@dataclass(frozen=True)
class Rows:
    """A frame whose columns are our fields: labels and groups as codes, the rest as floats."""

    frame: Frame
    roles: Roles
    classes: Classes
    texts: Mapping[str, tuple[str, ...]]
    """For each coded field, the text of each code."""
    count: int
    ranges: Mapping[str, tuple[float, float]]
    complete: bool
    """Whether no row lacks a value."""
    whole_weights: bool

    @cached_property
    def weighted(self) -> Frame:
        """Every row, with a `weight` of 0 and its weight in `left_out` if it lacks a value."""
        given = nw.col("weight").fill_null(1.0) if self.roles.weight else nw.lit(1.0)
        if self.complete:
            return self.frame.with_columns(weight=given, left_out=nw.lit(0.0))
        whole = nw.all_horizontal(
            *(nw.col(name) != levels.NO_LABEL for name in self.roles.classes),
            *(~nw.col(name).is_null() for name in self.ranges),
            ignore_nulls=False,
        )
        return self.frame.with_columns(
            weight=nw.when(whole).then(given).otherwise(0.0),
            left_out=nw.when(whole).then(0.0).otherwise(given),
        )

    @cached_property
    def usable(self) -> Frame:
        frame = self.weighted.drop("left_out")
        untouched = self.complete and self.ranges.get("weight", (1, 1))[0] > 0
        return frame if untouched else frame.filter(nw.col("weight") > 0)

    def share_of(self, label: str) -> float:
        is_label = nw.col("actual") == self.classes.known.index(label)
        return float(collect(self.frame.select(is_label.cast(nw.Float64).mean())).item())


@progress("Checking the rows")
def load_rows(source: Source, needs: Needs) -> Rows:
    assert source.table is not None
    roles = source.roles(needs)
    numeric = {**roles.numbers, **({"weight": roles.weight} if roles.weight else {})}
    # Read as text, a file's 10 would come before its 9.
    if roles.order and all(is_number(str(value)) for value in source.table.peek(roles.order, 20)):
        numeric["order"] = roles.order
    numbers = list(dict.fromkeys(numeric.values()))
    labels = [column for column in dict.fromkeys(roles.columns.values()) if column not in numbers]
    loaded = source.table.load(labels, numbers)
    coded = {**roles.groups, **roles.filters, **roles.classes}
    units = {"by": source.options.get("unit")}
    plain = {**({"order": roles.order} if roles.order else {}), **numeric}
    frame = loaded.select(
        **{
            name: levels.comparable(loaded, source.table.loaded_name(column), units.get(name))
            for name, column in coded.items()
        },
        **{name: nw.col(source.table.loaded_name(column)) for name, column in plain.items()},
    )
    facts = _facts(frame, numeric)
    if not facts["count"]:
        raise InputError("The data has no rows.")
    ranges = {name: (facts[f"{name} min"], facts[f"{name} max"]) for name in numeric}
    for name, (low, high) in ranges.items():
        _check_range(name, numeric[name], low, high, needs)

    found = _spellings(source, frame, roles)
    classes = Classes()
    if roles.classes:
        classes, ordered = settle_classes(source, roles, needs, *_observed(found, roles))
        levels.check_count(len(classes.known), levels.MOST_CLASSES, "classes", "Merge rare ones.")
        moved = {column: name for name, column in ordered.scores.items()}
        names = {name: moved[column] for name, column in roles.scores.items()}
        frame, roles = frame.rename(names), ordered
    texts = {
        name: classes.known if name in roles.classes else _slices(found[name]) for name in coded
    }
    if coded:
        frame = frame.with_columns(
            _codes(frame, name, found[name], texts[name], roles) for name in coded
        )
    _check_group_count(frame, texts, roles)
    if Needs.ORDER in needs:
        frame = _in_order(frame, roles, facts["count"])
    complete = not any(facts[f"{name} missing"] for name in numeric) and not any(
        None in found[name].values() for name in roles.classes
    )
    whole_weights = not facts.get("fractional")
    return Rows(frame, roles, classes, texts, facts["count"], ranges, complete, whole_weights)


def _facts(frame: Frame, numeric: Mapping[str, str]) -> dict[str, Any]:
    facts = {"count": nw.len()}
    for name in numeric:
        column = nw.col(name)
        facts |= {f"{name} min": column.min(), f"{name} max": column.max()}
        facts[f"{name} missing"] = column.null_count()
    if "weight" in numeric:
        facts["fractional"] = (nw.col("weight") - nw.col("weight").floor()).max()
    return collect(frame.select(**facts)).row(0, named=True)


def _check_range(
    name: str, column: str, low: float | None, high: float | None, needs: Needs
) -> None:
    if low is None or high is None:
        raise InputError(f"The column {column!r} is empty.")
    if math.isinf(low) or math.isinf(high):
        raise InputError(f"The column {column!r} holds an infinite value. Clip it or remove it.")
    if name == "weight" and low < 0:
        raise InputError(f"The weight column {column!r} holds {low:g}. Weights cannot be negative.")
    if name.startswith("score") and Needs.PROBABILITIES in needs and (low < 0 or high > 1):
        raise InputError(
            f"This needs probabilities, but {column!r} holds {low if low < 0 else high}, which is "
            "outside 0 to 1. Use predict_proba, or a ranking metric such as roc_auc."
        )


def _spellings(source: Source, frame: Frame, roles: Roles) -> dict[str, levels.Spellings]:
    assert source.table is not None
    file, unit = source.table.file, source.options.get("unit")
    found = {name: levels.spellings(frame, name) for name in roles.classes}
    for name, column in roles.classes.items():
        declared = source.options.get("labels") is not None
        levels.check_classes(found[name], column, declared, from_file=file is not None)
        if not any(found[name].values()):
            raise InputError(f"The column {column!r} is empty.")
    for name, column in {**roles.groups, **roles.filters}.items():
        timed = name == "by" and unit
        found[name] = levels.spellings(frame, name, 10**6 if timed else levels.MOST_GROUPS)
        if timed:
            days = found[name].items()
            found[name] = {
                raw: text and levels.period(text, str(unit), column) for raw, text in days
            }
        count = len(set(found[name].values()))
        levels.check_count(count, levels.MOST_GROUPS, f"groups in {column!r}", "Use fewer values.")
    for names in (list(roles.classes), *([name] for name in (*roles.groups, *roles.filters))):
        unified = levels.unifier((t for name in names for t in found[name].values() if t), file)
        for name in names:
            found[name] = {raw: text and unified(text) for raw, text in found[name].items()}
    return found


def _observed(found: Mapping[str, levels.Spellings], roles: Roles) -> tuple[list[str], list[str]]:
    """The actual classes, sorted by raw value as scikit-learn does, and those of any model."""
    actual = sorted((raw, text) for raw, text in found["actual"].items() if text is not None)
    outputs = (found[role].values() for role in roles.classes if role != "actual")
    predicted = [text for texts in outputs for text in texts if text is not None]
    return list(dict.fromkeys(text for _, text in actual)), predicted


def _slices(found: levels.Spellings) -> tuple[str, ...]:
    return tuple(natural_order({text or MISSING for text in found.values()}))


def _codes(
    frame: Frame, name: str, found: levels.Spellings, texts: Sequence[str], roles: Roles
) -> Any:
    codes = {text: code for code, text in enumerate(texts)}
    missing = levels.NO_LABEL if name in roles.classes else codes.get(MISSING, levels.NO_LABEL)
    return levels.recoded(frame, name, found, codes, missing)


def _check_group_count(frame: Frame, texts: Mapping[str, tuple[str, ...]], roles: Roles) -> None:
    names = [*roles.groups, *roles.filters]
    if math.prod(len(texts[name]) for name in names) > levels.MOST_GROUPS:
        count = collect(frame.select(names).unique().select(nw.len())).item()
        what = "groups of " + " × ".join(repr(roles.columns[name]) for name in names)
        levels.check_count(count, levels.MOST_GROUPS, what, "Use fewer columns or values.")


def _in_order(frame: Frame, roles: Roles, count: int) -> Frame:
    if roles.order is None:
        if isinstance(frame, nw.LazyFrame):
            raise InputError(
                "Lazy data has no row order. Name a column with order, or set mae_train."
            )
        return frame.with_row_index("order")
    if collect(frame.select(nw.col("order").null_count())).item():
        raise InputError(f"The order column {roles.order!r} has missing values.")
    if isinstance(frame, nw.DataFrame):
        return frame
    if collect(frame.select(*roles.groups, "order").unique().select(nw.len())).item() < count:
        raise InputError(
            f"The order column {roles.order!r} repeats a value, and lazy data has no row order to "
            "settle the tie. Give a column that does not, or set mae_train."
        )
    dtype = frame.collect_schema()["order"]
    if dtype.is_numeric():
        return frame
    if dtype not in (nw.Date, nw.Datetime):
        raise InputError(
            f"In lazy data, the order column {roles.order!r} must be numbers or dates."
        )
    # Not every engine has a timestamp, and the count of microseconds only has to rise.
    when = nw.col("order").cast(nw.Datetime).dt
    parts = (when.ordinal_day(), when.hour(), when.minute(), when.second(), when.microsecond())
    moment = when.year().cast(nw.Float64) - 2000
    for part, size in zip(parts, (367, 24, 60, 60, 10**6), strict=True):
        moment = moment * size + part
    return frame.with_columns(order=moment)
