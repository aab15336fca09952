"""Training and validation scores as the training set grows, or as one parameter changes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any, TypeAlias

from typing_extensions import Unpack

from vlmetrics.charts.declare import chart
from vlmetrics.charts.options import Column, Data, Looks
from vlmetrics.charts.parts.marks import layer, readout
from vlmetrics.charts.parts.theme import PALETTE
from vlmetrics.charts.selection import folds
from vlmetrics.charts.selection.lines import Line, Settings, lines
from vlmetrics.charts.selection.page import Scoring, remark, results_page, subtitled
from vlmetrics.data.selection.curves import PARAM_RANGE, TRAIN_SIZES, Curves, read_curves
from vlmetrics.spec import Spec
from vlmetrics.vega.derived import Named, Total
from vlmetrics.vega.expr import Field, Operand, array, is_finite, op, position, where
from vlmetrics.vega.keys import text_of
from vlmetrics.vega.transforms import calculate, derive, keep, repeat, row_number

_TrainScores: TypeAlias = Annotated[Column, "Column of training scores, or their array."]
_TestScores: TypeAlias = Annotated[Column, "Column of validation scores, or their array."]
_Model: TypeAlias = Annotated[str | None, "Column that names each row's model."]
_LONGEST_NAME = 30


@chart
def learning_curve(
    data: Data = None,
    *,
    train_sizes: Annotated[Column, "Column of training sizes, or their array."] = None,
    train_scores: _TrainScores = None,
    test_scores: _TestScores = None,
    model: _Model = None,
    scoring: Scoring = None,
    **options: Unpack[Looks],
) -> Spec:
    """Training and validation scores against the number of training rows."""
    given = {"train_scores": train_scores, "test_scores": test_scores, "model": model}
    curves = read_curves(data, TRAIN_SIZES, {**given, TRAIN_SIZES: train_sizes, "scoring": scoring})
    return _page("Learning curve", curves, "Training rows", options, by_size=True)


@chart
def validation_curve(
    data: Data = None,
    *,
    param_name: Annotated[str | None, "The parameter's name, or its column."] = None,
    param_range: Annotated[Column, "Column of the parameter's values, or their array."] = None,
    train_scores: _TrainScores = None,
    test_scores: _TestScores = None,
    model: _Model = None,
    scoring: Scoring = None,
    **options: Unpack[Looks],
) -> Spec:
    """Training and validation scores against one parameter."""
    given = {"train_scores": train_scores, "test_scores": test_scores, "model": model}
    given |= {"param_name": param_name, PARAM_RANGE: param_range, "scoring": scoring}
    curves = read_curves(data, PARAM_RANGE, given)
    return _page("Validation curve", curves, curves.parameter.name, options, by_size=False)


def _page(
    title: str, curves: Curves, along: str, options: Mapping[str, Any], by_size: bool
) -> Spec:
    models, scorer = folds.models_in(curves.records), curves.scorer
    trained = any("train_score" in record for record in curves.records)
    subsets = ["test", "train"] if trained else ["test"]
    setting, subset, value = Field("setting"), Field("subset"), Field("value")
    mean, spread, failed = folds.summary(Field("score"))
    series = folds.model_place(models) * len(subsets) + position(subset, subsets)
    highest = Total("top_value", where(is_finite(value), value, None), "max")
    is_best = Named("best", subset.eq("test") & value.eq(highest))
    transforms = [
        *folds.as_keys(models),
        *repeat(
            {
                "subset": array(subsets),
                "score": array(folds.score_in(f"{s}_score") for s in subsets),
            }
        ),
        calculate("series", series),
        calculate("level", position(setting, curves.parameter.levels)),
        *derive([mean, spread, *folds.extremes(Field("score"))], ("series", "level")),
        row_number("in_point", ("series", "level"), "fold"),
        keep(Field("in_point").eq(1)),
        calculate("value", Field("mean")),
        *([] if by_size else derive([is_best], ("series",))),
    ]
    details: dict[str, Operand] = {
        **({"Model": text_of(Field("model"))} if models else {}),
        "Training rows" if by_size else "Parameter": setting,
        "Rows scored": where(subset.eq("test"), "validation", "training"),
        "Mean ± SD": folds.figure(folds.shown(value, scorer), spread, failed),
    }
    settings = Settings(curves.parameter, along)
    ringed = None if by_size else Field("best")
    plot = lines(settings, _series(models, trained), scorer, details, ringed)
    named = ("train_size", op("toNumber", setting)) if by_size else ("param_value", setting)
    extra = [
        calculate("metric", scorer.name),
        calculate("index", Field("level") * 2 + position(subset, subsets)),
        calculate(*named),
    ]
    reported = ("metric", "value", "model", named[0], "subset", "mean", "spread", "index")
    plot = replace(plot, view=readout(layer([plot.view]), reported, extra))

    counts, size = folds.fold_counts()
    lost = Total("lost", where(subset.eq("test"), Field("failed"), 0))
    line: list[Operand] = [size + remark(lost, "failed"), "lines: means", "bands: ± SD"]
    line += ["ring: best validation score"] * (not by_size)
    plot = subtitled(plot, (), [*counts, lost], line)
    return results_page(title, [plot], curves.records, options, curves.notes, transforms)


def _series(models: Sequence[str], trained: bool) -> list[Line]:
    if not models:
        return [Line("Validation", PALETTE[0]), *[Line("Training", PALETTE[1], True)] * trained]
    series = []
    for place, model in enumerate(models):
        half, color = _LONGEST_NAME // 2, PALETTE[place % len(PALETTE)]
        name = model if len(model) <= _LONGEST_NAME else f"{model[:half]}…{model[-half:]}"
        series.append(Line(f"{name}: validation" if trained else name, color))
        series += [Line(f"{name}: training", color, True)] * trained
    return series
