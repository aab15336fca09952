"""Lets a formula that is long for the engine's sake say how a textbook would write it."""

from __future__ import annotations

from vlmetrics.vega.expr import Expr, Op, node


@node
class Written(Op):
    """Computed as the operation that it is, and described as its `notation`."""

    notation: Expr


def written(value: Expr, notation: Expr) -> Written:
    assert isinstance(value, Op)
    return Written(value.name, value.args, notation)
