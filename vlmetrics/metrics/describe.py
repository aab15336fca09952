"""A metric's formula as text for people, generated from its declaration."""

from __future__ import annotations

from vlmetrics.metrics import fields
from vlmetrics.metrics.metric import Metric
from vlmetrics.vega.derived import Named, Running, Total
from vlmetrics.vega.expr import UNDEFINED, Expr, Field, Op, op, rewriter
from vlmetrics.vega.printer import to_vega

_SELF_EXPLAINING = (fields.tp, fields.fp, fields.fn, fields.tn, fields.n, fields.error)


def formula_text(metric: Metric) -> str:
    """The formula down to counts and row values, without its checks for undefined cases."""

    def rule(expr: Expr) -> Expr | None:
        if isinstance(expr, Running) or expr in _SELF_EXPLAINING:
            return expr
        if isinstance(expr, Named):
            return spelled(expr.term)
        if isinstance(expr, Total):
            if expr.within or expr.name in ("n", "positives", "negatives"):
                return expr
            return op(expr.op, spelled(expr.term))
        if isinstance(expr, Op) and expr.name == "?" and expr.args[2] == UNDEFINED:
            return spelled(expr.args[1])
        if isinstance(expr, Op) and expr.name.startswith("over_classes"):
            return op("class_max" if "max" in expr.name else "class_sum", spelled(expr.args[0]))
        if expr == fields.is_actual:
            return Field("is_actual")
        return Field(expr.name) if isinstance(expr, Op) and not expr.args else None

    spelled = rewriter(rule)
    return to_vega(spelled(metric.expr), row="")
