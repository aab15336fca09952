"""Which rows train and which test in each split, with class balance and leaking groups."""

from __future__ import annotations

from typing import Annotated, Any

from typing_extensions import Unpack

from vlmetrics.charts.declare import chart
from vlmetrics.charts.options import Column, Data, Looks
from vlmetrics.charts.parts import text
from vlmetrics.charts.parts.marks import column_headings, layer, linear
from vlmetrics.charts.parts.plot import Plot
from vlmetrics.charts.selection.page import counted, remark, results_page, row_bands, subtitled
from vlmetrics.charts.selection.split_lanes import Lanes, on_both_sides, part
from vlmetrics.errors import InputError
from vlmetrics.spec import Spec
from vlmetrics.vega.derived import Total
from vlmetrics.vega.expr import Field, Operand, formatted, position, where
from vlmetrics.vega.keys import key_of
from vlmetrics.vega.transforms import calculate

_ROW_HEIGHT, _DENSE_HEIGHT = 24, 480
_MOST_LABELLED_SPLITS = 30


@chart
def cv_splits(
    data: Data = None,
    *,
    cv: Annotated[int | Any, "A number of folds, or in Python any splitter."] = None,
    X: Annotated[Any, "In Python, the rows to split. Only their number matters."] = None,
    y: Annotated[Column, "Column of classes, or their array."] = None,
    actual: Annotated[Column, "Another name for y."] = None,
    groups: Annotated[Column, "Column of groups that should stay on one side."] = None,
    fold: Annotated[Column, "Column of each row's test fold, if there is no cv."] = None,
    **options: Unpack[Looks],
) -> Spec:
    """Which rows train and test in each split, with class balance and groups on both sides."""
    # Imported here so that help and live specs need no NumPy.
    from vlmetrics.data.selection.split_counts import split_records
    from vlmetrics.data.selection.splits import read_splits

    if y is not None and actual is not None:
        raise InputError("y and actual mean the same. Give one of them.")
    if cv is not None and fold is not None:
        raise InputError("cv and fold both say how to split. Give one of them.")
    given = {"cv": cv, "X": X, "y": actual if y is None else y, "groups": groups, "fold": fold}
    if data is None and fold is not None:
        data, given["fold"] = {"fold": fold}, "fold"
    splits = read_splits(data, given)
    records, block = split_records(splits)
    names = list(splits.pairs)
    dense = len(names) > _MOST_LABELLED_SPLITS
    classes = splits.classes.texts if splits.classes else []
    lanes = Lanes(splits.count, classes, splits.groups is not None, dense)

    split = Field("split")
    lane = text.sorting(
        formatted(position(split, names), "04d"), "Split " + text.shortened(split, 30)
    )
    transforms = [
        calculate("row", where(part.eq("class_runs"), "\tClass", lane)),
        calculate("fold", key_of("" + split)),
    ]
    rows = row_bands()
    rows["scale"] |= {"padding": 0 if dense else 0.2}
    rows["axis"] |= {"labelOverlap": "greedy", "labelSeparation": 8} if dense else {}
    plot = Plot(
        layer(lanes.views(), y={"field": "row"}),
        linear(0, 1, column_headings(lanes.headings)),
        rows,
        lanes.width,
        _DENSE_HEIGHT if dense else {"step": _ROW_HEIGHT},
        top=18,
    )

    count = Total("splits", where(part.eq("sizes"), 1, 0))
    reused = Total("reused", where(part.eq("sizes"), Field("both"), 0), "max")
    leaks = Total("leaks", where(part.eq("groups") & on_both_sides, 1, 0))
    size = ("the first " if splits.has_more else "") + counted(count, "split")
    line: list[Operand] = [f"n = {splits.count:,}", size + remark(reused, "rows on both sides")]
    if splits.groups:
        verdict = where(leaks > 0, "some are on both sides", "none is on both sides")
        line.append(f"{len(splits.groups.texts):,} groups: " + verdict)
    line += [f"rows are sorted within blocks of {block:,}"] * (block > 1)
    plot = subtitled(plot, (), [count, reused, leaks], line)
    title = "Cross-validation splits"
    return results_page(title, [plot], records, options, splits.notes, transforms)
