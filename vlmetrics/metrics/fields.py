"""The fields that formulas start from, by the kind of input that provides them."""

from __future__ import annotations

from vlmetrics.errors import check_choice
from vlmetrics.vega.derived import Named, Running, Total
from vlmetrics.vega.expr import Expr, Field, Op, floor, node, where

actual = Field("actual")
predicted = Field("predicted")
weight = Field("weight")
n = Total("n", weight)
fractional = Total("fractional", where(weight.eq(floor(weight)), 0, 1), "max")

# Regression: one row per prediction.
error = Named("error", actual - predicted)
order = Field("order")

# Labels: one row per cell of the confusion matrix, and then one per class.
count = Field("count")
support = Field("support")
predicted_count = Field("predicted_count")
all_rows = Field("all_rows")
tp = Named("tp", count)
fp = Named("fp", predicted_count - tp)
fn = Named("fn", support - tp)
# Fractional weights can leave a rounding error where the answer is zero.
tn = Named("tn", where(all_rows - support - fp > all_rows * 1e-13, all_rows - support - fp, 0))


@node
class CellTotal(Total):
    """A total over the whole confusion matrix, taken before only its diagonal is kept."""


# Rankings: one row per distinct score, with the weight of its positives and its negatives.
threshold = Field("threshold")
pos = Field("pos")
neg = Field("neg")
positives = Total("positives", pos)
negatives = Total("negatives", neg)
running_tp = Running("tp", pos, threshold, descending=True)
running_fp = Running("fp", neg, threshold, descending=True)

# Probabilities: one row per prediction. `bind` gives these their meaning once the classes are
# known; those of the second group are for use inside `over_classes`.
outcome = Field("outcome")
class_count = Op("class_count", ())
confidence = Op("confidence", ())
confident_hit = Op("confident_hit", ())

class_index = Op("class_index", ())
probability = Op("probability", ())
cumulative_probability = Op("cumulative_probability", ())
class_score = Op("class_score", ())
OF_ONE_CLASS = frozenset((class_index, probability, cumulative_probability, class_score))
is_actual = outcome.eq(class_index)


def over_classes(operator: str, term: Expr) -> Expr:
    """A per-class term combined across one row's classes with `+`, `max` or `min`."""
    check_choice("operator of over_classes", operator, ("+", "max", "min"))
    return Op(f"over_classes {operator}", (term,))


probability_of_actual = Named(
    "probability_of_actual", over_classes("+", where(is_actual, probability, 0))
)
