"""Turns a keyword's type and help text into a flag."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, get_args, get_origin

import click

from vlmetrics.charts.declare import Keyword


def flag_name(name: str) -> str:
    return "--" + name.replace("_", "-")


def is_list(keyword: Keyword) -> bool:
    return any(get_origin(kind) is Sequence for kind in keyword.types)


def flag_for(name: str, keyword: Keyword) -> click.Option:
    [kind, *_] = keyword.types
    settings: dict[str, Any] = {"help": keyword.help, "metavar": "TEXT"}
    spelled = flag_name(name)
    if is_list(keyword):
        spelled = spelled.removesuffix("s")
        settings |= {"multiple": True, "help": f"{keyword.help} Repeatable."}
    elif kind is bool:
        spelled += f"/--no-{spelled[2:]}"
        settings |= {"default": keyword.default, "metavar": None}
    elif keyword.choices:
        settings |= {"type": click.Choice(keyword.choices, case_sensitive=False), "metavar": None}
    elif get_origin(kind) is tuple:
        settings |= {"type": get_args(kind), "metavar": "LOW HIGH"}
    elif kind in (int, float):
        settings |= {
            "type": kind if len(keyword.types) == 1 else _number_or_word,
            "metavar": "NUMBER",
        }
    if keyword.default not in (None, True, False):
        settings["help"] += f" Default: {keyword.default}."
    return click.Option([spelled, name], **settings)


def _number_or_word(text: str) -> int | str:
    return int(text) if text.isdecimal() else text
