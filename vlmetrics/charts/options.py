"""The keywords that mean the same in every chart. Their help text is the command line's too."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, TypeAlias

from typing_extensions import TypedDict

from vlmetrics.metrics.averaging import Average
from vlmetrics.metrics.metric import Metric

Data: TypeAlias = Any
"""A data frame, a dict of columns, a list of records, a path, a File, or a live source."""
Column: TypeAlias = Any
"""A column's name, or an array of its values."""

Metrics: TypeAlias = Annotated[
    Sequence[str | Metric] | None,
    "A metric to show, by name or as a call such as 'F2=f_meas(beta=2)'.",
]
Averaging: TypeAlias = Annotated[
    Average | None, "How to combine classes. Default: the positive class if known, else macro."
]
_Threshold: TypeAlias = Annotated[
    float | None, "Without predicted, a row is positive from this score up. Default: 0.5."
]
_Task: TypeAlias = Annotated[
    Literal["classification", "regression"] | None, "Default: told from the values."
]


class Looks(TypedDict, total=False):
    title: Annotated[str | None, "The chart's title."]
    width: Annotated[int | Literal["container"] | None, "Width in pixels, or 'container'."]
    height: Annotated[int | Literal["container"] | None, "Height in pixels, or 'container'."]
    theme: Annotated[
        Literal["light", "dark", "auto"] | None,
        "Colours. 'auto' is transparent and reads on both; it is the default for live data.",
    ]


class RowOptions(Looks, total=False):
    actual: Annotated[Column, "Column of true labels or values."]
    weight: Annotated[Column, "Column that says how many times each row counts."]
    model: Annotated[Column, "Column that names each row's model."]
    by: Annotated[Column, "Column that splits the rows into slices."]
    unit: Annotated[
        Literal["hour", "day", "week", "month", "quarter", "year"] | None,
        "The period into which to group a column of dates given as by.",
    ]
    filters: Annotated[
        Sequence[str] | Mapping[str, Sequence[Any]] | None, "Column to offer as a drop-down."
    ]
    embed: Annotated[
        Literal["auto", "rows", "summary"],
        "What the spec holds. 'auto' is the rows up to 5,000, then counts and sums.",
    ]


class ClassOptions(RowOptions, total=False):
    score: Annotated[
        Sequence[str] | Column,
        "Column of the positive class's score; or one per class, or a pattern such as 'proba_*'.",
    ]
    positive: Annotated[Any, "The positive class."]
    labels: Annotated[Sequence[Any] | None, "A class, in the order in which to show them."]


class RegressionOptions(RowOptions, total=False):
    predicted: Annotated[Column, "Column of predicted labels or values."]


class LabelOptions(ClassOptions, RegressionOptions, total=False):
    threshold: _Threshold
    undefined: Annotated[
        Literal["zero", "skip"],
        "Whether averages take an undefined precision, recall, F or Jaccard as 0 (default).",
    ]


class CurveOptions(ClassOptions, total=False):
    fold: Annotated[Column, "Column of cross-validation folds, summarised as mean and spread."]


class ReportOptions(LabelOptions, total=False):
    task: _Task
    order: Annotated[Column, "Column that puts the rows in time order, for mase."]


class ComparisonOptions(RowOptions, total=False):
    predicted: Annotated[Sequence[str] | Column, "Column of predictions; or one per model."]
    score: Annotated[
        Sequence[str] | Column, "Column of the positive class's score; or one per model."
    ]
    id: Annotated[Sequence[str] | None, "Column that pairs the rows of stacked models."]
    baseline: Annotated[Any, "The model to compare the others with. Default: the first."]
    positive: Annotated[Any, "The positive class."]
    threshold: _Threshold
    task: _Task


class AnyOptions(ReportOptions, CurveOptions, total=False):
    pass
