"""A metric's formula as text for people, generated from its declaration."""

from __future__ import annotations

from collections.abc import Callable

from vlmetrics.metrics import fields
from vlmetrics.metrics.metric import Metric
from vlmetrics.metrics.notation import Written
from vlmetrics.vega.derived import Named, Running, Total
from vlmetrics.vega.expr import UNDEFINED, Expr, Field, Literal, Op, lift, op, rewriter, walk
from vlmetrics.vega.printer import to_vega

TERMS = {
    "n": "the number of rows, or their total weight",
    "tp": "true positives of one class; on a curve, those down to the current score",
    "fp": "false positives, likewise",
    "fn": "false negatives",
    "tn": "true negatives",
    "tpr": "`tp / (tp + fn)`",
    "tnr": "`tn / (tn + fp)`",
    "fpr": "`fp / (tn + fp)`",
    "hit_rate": "`tpr`, kept 1e-9 away from 0 and 1",
    "alarm_rate": "`fpr`, kept 1e-9 away from 0 and 1",
    "support": "the rows that belong to a class",
    "predicted_count": "the rows predicted as a class",
    "pos": "the positives that have the current score",
    "neg": "the negatives that have the current score",
    "positives": "all positives",
    "negatives": "all negatives",
    "is_actual": "1 for the row's actual class, 0 for the others",
    "probability": "the row's probability for a class",
    "cumulative_probability": "the row's probability for a class and those before it",
    "probability_of_actual": "the row's probability for its actual class",
    "score_of_actual": "the row's score for its actual class",
    "best_other_score": "the row's highest score for any other class",
    "classes_ahead": "the classes that score above the actual one; the later class wins a tie",
    "class_count": "the number of classes",
    "class_index": "a class's place in the order of classes",
    "outcome": "the actual class's place in that order",
    "class_share": "the share of all rows that have the row's actual class",
    "confidence": "the positive class's probability, or among many classes the highest one",
    "confident_hit": "1 if that class is the actual one, else 0",
    "eps": "2^-52, the precision of a double",
    "actual": "the true value",
    "predicted": "the predicted value",
    "error": "`actual - predicted`",
    "earlier_actual": "the true value `m` rows earlier",
    "mae_over": "the mean absolute error of the rows with a negative error",
    "mae_under": "the mean absolute error of the other rows",
}
"""The names that formulas use as they stand."""

_EPSILON = Literal(2.0**-52)
_OVER_CLASSES = {"+": "class_sum", "max": "class_max", "min": "class_min"}
_N = Field("n")


def formula_text(metric: Metric) -> str:
    """The formula as a textbook has it, without weights or checks for undefined cases."""

    def rule(expr: Expr) -> Expr | None:
        if expr == fields.is_actual:
            return Field("is_actual")
        if isinstance(expr, Written):
            return spelled(expr.notation)
        if isinstance(expr, Field):
            return _field(expr, spelled)
        if isinstance(expr, Op):
            return _operation(expr.name, [spelled(arg) for arg in expr.args])
        return Field("eps") if expr == _EPSILON else _ONE_LESS_EPSILON.get(expr)

    spelled = rewriter(rule)
    return _text(spelled(metric.expr)).replace("===", "==")


_ONE_LESS_EPSILON: dict[Expr, Expr] = {Literal(1 - 2.0**-52): 1 - Field("eps")}


def names_text(metric: Metric) -> list[str]:
    """The name with its parameters, and then the other names."""
    parameters = ", ".join(f"{name}={value}" for name, value in metric.parameters.items())
    return [metric.name + f"({parameters})" * bool(parameters), *metric.aliases]


def reasons(metric: Metric) -> list[str]:
    """Every reason that the metric can give for having no value."""
    leaves = walk([lift(metric.undefined)], stop=lambda expr: isinstance(expr, Field))
    texts = (leaf.value for leaf in leaves if isinstance(leaf, Literal))
    return [text for text in texts if isinstance(text, str)]


def _field(field: Field, spelled: Callable[[Expr], Expr]) -> Expr:
    if field == fields.all_rows:
        return _N
    if field.name in TERMS or isinstance(field, Running) or not field.children:
        return Field(field.name)
    assert isinstance(field, Named | Total)
    return op(field.op, spelled(field.term)) if isinstance(field, Total) else spelled(field.term)


def _operation(name: str, args: list[Expr]) -> Expr:
    if not args:
        return Field(name)
    first, last = args[0], args[-1]
    if name == "?":
        if last == UNDEFINED:
            return args[1]
        return first if args[1:] == [Literal(1), Literal(0)] else op("where", *args)
    if name == "*" and first == fields.weight:
        return last
    if name == "/" and last == _N and _is_call(first, "sum") and _is_of_rows(first):
        return op("mean", *first.children)
    if name == "pow":
        return Field(f"{_bracketed(first)}^{_bracketed(last)}")
    if name.startswith("over_classes"):
        return op(_OVER_CLASSES[name.split()[1]], first)
    return op(name, *args)


def _is_call(expr: Expr, name: str) -> bool:
    return isinstance(expr, Op) and expr.name == name


def _is_of_rows(total: Expr) -> bool:
    """A sum over the classes, divided by the number of rows, is no mean."""
    return Field("tp") not in walk([total])


def _bracketed(expr: Expr) -> str:
    text = _text(expr)
    is_call = isinstance(expr, Op) and text.startswith(f"{expr.name}(")
    return text if is_call or text.replace(".", "_").replace("_", "").isalnum() else f"({text})"


def _text(expr: Expr) -> str:
    return to_vega(expr, row="")
