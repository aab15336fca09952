"""The first transforms of a chart with rows: from the user's columns to our fields."""

from __future__ import annotations

from collections.abc import Mapping

from vlmetrics.classes import Classes
from vlmetrics.data.roles import MISSING, Roles
from vlmetrics.vega.derived import Measure
from vlmetrics.vega.expr import (
    Expr,
    Field,
    Label,
    chain,
    is_finite,
    is_valid,
    member,
    op,
    position,
    record,
    replaced,
    where,
)
from vlmetrics.vega.keys import key_of
from vlmetrics.vega.printer import is_plain_name
from vlmetrics.vega.transforms import Json, aggregate, calculate


def intake(
    roles: Roles,
    classes: Classes,
    cells: Mapping[str, Expr] | None = None,
    untidy: bool = False,
    unit: str | None = None,
) -> list[Json]:
    """Gives every row our fields, from its columns or from the `cells` that a host prepared.

    `untidy` rows may spell labels freely and numbers as text.
    """
    transforms = []
    if not cells:
        cells = {name: Field(column) for name, column in roles.columns.items()}
        if _would_overwrite(roles):
            transforms.append(calculate("cells", record(cells)))
            cells = {name: member(Field("cells"), name) for name in cells}
    for name, cell in cells.items():
        if name in roles.numbers or name == "weight":
            target = "given_weight" if name == "weight" else name
            if untidy or cell != Field(target):
                transforms.append(calculate(target, _number(cell) if untidy else cell))
        elif name == "order":
            transforms.append(calculate(name, where(is_finite(_number(cell)), _number(cell), cell)))
        else:
            is_class = name in roles.classes
            text = "" + cell
            if untidy:
                spelled = _period(cell, unit) if unit and name == "by" else _spelled(text)
                transforms.append(calculate(f"{name}_text", where(is_valid(cell), spelled, "")))
                cell = Field(f"{name}_text")
                text = _one_truth(cell, classes if is_class else None)
            present = cell if untidy else is_valid(cell)
            key = where(present, key_of(text), None if is_class else Label(MISSING))
            transforms.append(calculate(name, key))
    return transforms


def tally(roles: Roles, count_name: str) -> list[Json]:
    """Count equal rows before anything else, which spares a copy of each of them."""
    columns = list(dict.fromkeys(roles.columns.values()))
    return [aggregate([Measure("count", "", count_name)], columns)]


def can_tally(roles: Roles, texts: Mapping[str, tuple[str, ...]]) -> bool:
    """Whether the rows are only labels, which Vega can group as they are (see `keys`)."""
    columns = set(roles.columns.values())
    return (
        not (roles.numbers or roles.weight)
        and len(columns) > 1
        and all(map(is_plain_name, columns))
        and not any("|" in text or text == "null" for each in texts.values() for text in each)
    )


def weights(roles: Roles, classes: Classes, selected: Expr | None) -> list[Json]:
    """A row that lacks a value or is not `selected` weighs 0, and stays to be counted."""
    checks = [is_valid(Field(name)) for name in roles.classes]
    checks += [is_finite(Field(name)) for name in roles.numbers]
    if classes.scored and not classes.complete:
        checks.append(position(Field("actual"), map(Label, classes.scored)) >= 0)
    given: Expr | int = 1
    if roles.weight:
        weighable = is_finite(Field("given_weight")) & (Field("given_weight") >= 0)
        checks.append(weighable)
        given = where(weighable, Field("given_weight"), 1)
    usable = Field("usable")
    used, lost = (usable, ~usable) if selected is None else (selected & usable, selected & ~usable)
    return [
        calculate("usable", chain("&&", checks)),
        # Computed after the filters' parameters, this makes Vega redo each sum and not adjust it.
        calculate("weight", where(used, Field("given_weight") if roles.weight else 1, 0)),
        calculate("left_out", where(lost, given, 0)),
    ]


def _would_overwrite(roles: Roles) -> bool:
    """Whether a column bears the name of a field that is written before that column is read."""
    written: set[str] = set()
    for name, column in roles.columns.items():
        if column in written:
            return True
        written |= {name, f"{name}_text", "given_weight"}
    return False


def _number(cell: Expr) -> Expr:
    # toNumber takes a blank cell as 0.
    return op("toNumber", where(op("isString", cell), op("trim", cell), cell))


def _spelled(text: Expr) -> Expr:
    return replaced(op("trim", text), r"^(-?(0|[1-9]\d*))\.0+$", "$1")


def _one_truth(text: Expr, classes: Classes | None) -> Expr:
    """True and 1 are one class, spelled as the user spelled it in `positive` or `labels`."""
    if classes is None:
        return text
    yes, no = ("true", "false") if {"true", "false"} & {*classes.known} else ("1", "0")
    lower = op("lower", text)
    is_yes, is_no = (position(lower, words) >= 0 for words in (("1", "true"), ("0", "false")))
    return where(is_yes, yes, where(is_no, no, text))


def _period(cell: Expr, unit: str) -> Expr:
    """The start of the period, as `levels.period` spells it. Text is taken at face value."""
    iso = where(op("isString", cell), op("trim", cell), op("utcFormat", cell, "%Y-%m-%dT%H"))
    day = op("slice", iso, 0, 10)
    moment = op("toDate", day)
    monday = moment - op("%", op("utcday", moment) + 6, 7) * 86_400_000
    month = op("utcmonth", moment)
    quarter = op("utc", op("utcyear", moment), month - op("%", month, 3), 1)
    return {
        "hour": day + "T" + (op("slice", iso, 11, 13) | "00") + ":00",
        "day": day,
        "week": op("utcFormat", monday, "%Y-%m-%d"),
        "month": op("slice", iso, 0, 7) + "-01",
        "quarter": op("utcFormat", quarter, "%Y-%m-%d"),
        "year": op("slice", iso, 0, 4) + "-01-01",
    }[unit]
