"""Marks a function as a chart. Its signature then checks calls and shapes its command."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, wraps
from types import UnionType
from typing import Annotated, Any, Literal, ParamSpec, Union, get_args, get_origin

from typing_extensions import get_type_hints

from vlmetrics.errors import InputError, check_choice, unknown
from vlmetrics.spec import Spec

_P = ParamSpec("_P")


@dataclass(frozen=True)
class Keyword:
    help: str
    types: tuple[Any, ...]
    """The members of its type's union, without None."""
    default: Any = None

    @property
    def choices(self) -> tuple[Any, ...]:
        """The only values allowed, or nothing if there is no such list."""
        if all(get_origin(each) is Literal for each in self.types):
            return tuple(value for each in self.types for value in get_args(each))
        return ()


def chart(function: Callable[_P, Spec]) -> Callable[_P, Spec]:
    @wraps(function)
    def checked(*args: _P.args, **kwargs: _P.kwargs) -> Spec:
        if len(args) > 1:
            raise InputError(
                f"{function.__name__} takes only the data by position. Give the rest by keyword, "
                "as in actual=y_true, predicted=y_pred."
            )
        known = keywords(checked)
        for name, value in kwargs.items():
            if name not in known and name != "data":
                raise unknown(f"keyword of {function.__name__}", name, known)
            if name in known and value is not None and known[name].choices:
                check_choice(name, value, known[name].choices)
        return function(*args, **kwargs)

    checked.is_chart = True  # type: ignore[attr-defined]
    return checked


@cache
def keywords(function: Callable[..., Spec]) -> dict[str, Keyword]:
    """Every keyword but `data`: the chart's own first, then those in `**options`."""
    hints = get_type_hints(function, include_extras=True)
    found: dict[str, Keyword] = {}
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            found |= _shared(get_args(hints[name])[0])
        elif parameter.kind is parameter.KEYWORD_ONLY:
            found[name] = _keyword(hints[name], parameter.default)
    return found


@cache
def _shared(options: type) -> dict[str, Keyword]:
    hints = get_type_hints(options, include_extras=True)
    return {name: _keyword(hint) for name, hint in hints.items()}


def _keyword(hint: Any, default: Any = None) -> Keyword:
    assert get_origin(hint) is Annotated, f"{hint} needs its help text"
    kind, help_text = get_args(hint)
    members = get_args(kind) if get_origin(kind) in (Union, UnionType) else (kind,)
    return Keyword(help_text, tuple(each for each in members if each is not type(None)), default)
