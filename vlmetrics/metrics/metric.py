"""A metric's declaration: its names, formula, range and direction."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from enum import Enum
from functools import cached_property
from numbers import Integral, Real
from typing import Any, Literal, get_args

from vlmetrics.errors import InputError, check_choice, unknown
from vlmetrics.metrics import fields
from vlmetrics.metrics.averaging import Average
from vlmetrics.metrics.statistics import throughout
from vlmetrics.vega.derived import Total
from vlmetrics.vega.expr import Expr, Field, Op, rewriter, walk

Direction = Literal["maximize", "minimize", "zero", "none"]

_COUNTS = frozenset((fields.count, fields.support, fields.predicted_count, fields.all_rows))
_ALL_FOUR_COUNTS: dict[Expr, Expr] = {fields.n: fields.tp + fields.fp + fields.fn + fields.tn}


class Family(Enum):
    """What a formula reads."""

    LABELS = "predicted labels"
    RANKING = "ranked scores"
    PROBABILITIES = "each row's scores"
    REGRESSION = "predicted numbers"


@dataclass(frozen=True, eq=False)
class Metric:
    """A metric, built in or your own: `Metric("profit", 100 * tp - 5 * fp)`.

    The formula is made of the pieces in `vlmetrics.formulas`. A function that returns a formula
    gives the metric parameters, which `tweak` sets.
    """

    name: str
    formula: Expr | Callable[..., Expr]
    _: KW_ONLY
    title: str = ""
    direction: Direction = "maximize"
    range: tuple[float, float] = (-math.inf, math.inf)
    undefined: str | Expr = "not defined here"
    """Why the value is missing, when it is."""
    aliases: Mapping[str, str] = field(default_factory=dict)
    """Other names, each with its own title or an empty one."""
    average: str | None = None
    """An averaging that is part of the metric's meaning."""
    undefined_counts_as_zero: bool = False
    """Whether an average over classes takes an undefined class as 0, as scikit-learn does."""
    format: str = ""
    """A d3 number format, where three decimals do not suit."""
    arguments: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not (isinstance(self.name, str) and self.name):
            raise InputError('A metric needs a name first, as in Metric("hits", tp).')
        check_choice("direction", self.direction, get_args(Direction))
        if self.average is not None:
            check_choice("average", self.average, get_args(Average))

    @property
    def parameters(self) -> dict[str, Any]:
        """Each parameter with its current value."""
        if isinstance(self.formula, Expr):
            return {}
        declared = inspect.signature(self.formula).parameters.values()
        return {each.name: self.arguments.get(each.name, each.default) for each in declared}

    @cached_property
    def expr(self) -> Expr:
        formula = self.formula
        try:
            result = formula(**self.arguments) if callable(formula) else formula
        except InputError:
            raise
        except (TypeError, ValueError, ArithmeticError) as error:
            given = f" from {dict(self.arguments)}" if self.arguments else ""
            raise InputError(f"Cannot build {self.name!r}{given}: {error}") from error
        if not isinstance(result, Expr):
            raise InputError(f"The formula of {self.name!r} must come from vlmetrics.formulas.")
        if _COUNTS.isdisjoint(walk([result])):
            return result
        return throughout(result, rewriter(_ALL_FOUR_COUNTS.get))

    @cached_property
    def family(self) -> Family:
        nodes = set(walk([self.expr]))
        foreign: set[Expr]
        if nodes & _COUNTS:
            family, foreign = Family.LABELS, {fields.weight, fields.outcome, fields.pos}
            foreign |= {fields.error, *fields.OF_ONE_CLASS}
        elif nodes & {fields.pos, fields.neg}:
            family, foreign = Family.RANKING, {fields.weight, fields.outcome}
        elif nodes & {fields.outcome, fields.confidence, *fields.OF_ONE_CLASS}:
            family, foreign = Family.PROBABILITIES, {fields.actual, fields.predicted}
        else:
            family, foreign = Family.REGRESSION, set()
        if nodes & foreign:
            raise InputError(
                f"The formula of {self.name!r} mixes {family.value} with other input. "
                "Declare one metric for each."
            )
        if family is not Family.LABELS and self.compares_slices:
            raise InputError(f"gap() in {self.name!r} takes a formula of tp, fp, fn and tn.")
        if not fields.OF_ONE_CLASS.isdisjoint(walk([self.expr], stop=_names_its_classes)):
            raise InputError(
                f"The formula of {self.name!r} gives a value per class of each row. "
                "Wrap probability, class_score and is_actual in over_classes()."
            )
        if family is not Family.LABELS and self._reads_single_rows:
            raise InputError(
                f"The formula of {self.name!r} gives a value per row. "
                "Wrap it in mean(), total(), median() or largest()."
            )
        return family

    @property
    def is_per_class(self) -> bool:
        """Whether the formula scores one class against the rest, and so needs averaging."""
        if self.family is Family.LABELS:
            return self._reads_single_rows and not self.compares_slices
        return self.family is Family.RANKING

    @property
    def compares_slices(self) -> bool:
        return any(isinstance(expr, Op) and expr.name == "gap" for expr in walk([self.expr]))

    def reads(self, *inputs: Expr) -> bool:
        return not set(inputs).isdisjoint(walk([self.expr]))

    @cached_property
    def _reads_single_rows(self) -> bool:
        outside_totals = walk([self.expr], stop=lambda expr: isinstance(expr, Total))
        return any(type(expr) is Field for expr in outside_totals)

    def tweak(self, name: str | None = None, **arguments: Any) -> Metric:
        """The same metric with other parameters, and optionally a new name."""
        for parameter in arguments.keys() - self.parameters.keys():
            if not self.parameters:
                raise InputError(f"The metric {self.name!r} takes no parameters.")
            raise unknown(f"parameter of {self.name}", parameter, self.parameters)
        shown = [f"{key}={value}" for key, value in arguments.items() if _is_scalar(value)]
        suffix = f"({', '.join(shown)})" if shown else ""
        tweaked = replace(
            self,
            name=name or self.name + suffix,
            title=name or f"{self.title or self.name} {suffix}".strip(),
            arguments={**self.arguments, **arguments},
        )
        # Built now, so that a wrong value is reported where it was given.
        _ = tweaked.expr
        return tweaked


def declare(name: str, **traits: Any) -> Callable[[Callable[..., Expr]], Metric]:
    """Declare a metric whose formula has parameters."""
    return lambda formula: Metric(name, formula, **traits)


def require(condition: bool, message: str) -> None:
    """Refuse a parameter's value."""
    if not condition:
        raise InputError(message)


def require_whole(name: str, value: object) -> None:
    require(
        isinstance(value, Integral) and int(value) >= 1, f"{name} must be a whole number from 1."
    )


def require_flag(name: str, value: object) -> None:
    require(value in (True, False), f"{name} must be True or False.")


def _names_its_classes(expr: Expr) -> bool:
    return isinstance(expr, Op) and expr.name.startswith(("over_classes", "for_class"))


def _is_scalar(value: object) -> bool:
    return isinstance(value, Real | str)
