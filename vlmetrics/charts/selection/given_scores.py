"""`cv_scores` where scikit-learn has already scored each fold."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from vlmetrics.charts.parts import text, theme
from vlmetrics.charts.parts.legend import hue_of
from vlmetrics.charts.parts.marks import column_headings, layer, linear, readout
from vlmetrics.charts.parts.plot import Plot
from vlmetrics.charts.selection import folds
from vlmetrics.charts.selection.page import remark, results_page, row_bands, subtitled
from vlmetrics.charts.selection.strip import (
    ASIDE,
    FIGURE,
    ROW_HEIGHT,
    WIDTH,
    Strip,
    cell,
    row_in_section,
)
from vlmetrics.data.selection.fold_scores import FoldScores
from vlmetrics.spec import Spec
from vlmetrics.vega.derived import Named, Total
from vlmetrics.vega.expr import Field, Operand, formatted, is_finite, pick, position, where
from vlmetrics.vega.keys import text_of
from vlmetrics.vega.transforms import calculate, derive


def given_scores(scores: FoldScores, options: Mapping[str, Any]) -> Spec:
    models, scorers = folds.models_in(scores.records), scores.scorers
    trained = any("train_score" in record for record in scores.records)
    index = Named("index", position(Field("scorer"), [each.name for each in scorers]))
    value = Named("value", folds.score_in("test_score"))
    mean, spread, failed = folds.summary(value)
    train_mean = folds.summary(folds.score_in("train_score"), "train_")[0]
    place, name = folds.model_place(models), text_of(Field("model"))
    title = pick(index, [folds.heading(each) for each in scorers])
    row = row_in_section(formatted(place, "04d"), text.shortened(name, 40) if models else title)
    transforms = [
        *folds.as_keys(models),
        *derive([index, hue_of(place)]),
        *derive([mean, spread, *[train_mean] * trained], ["index", *["model"] * bool(models)]),
        calculate("metric", Field("scorer")),
        calculate("sign", pick(index, [-1 if each.negated else 1 for each in scorers])),
        calculate("section", formatted(index, "04d")),
        calculate("row", row),
    ]
    sign, shown_mean = Field("sign"), Field("sign") * Field("mean")
    details: dict[str, Operand] = {**({"Model": name} if models else {}), "Metric": title}
    texts = [cell(FIGURE, folds.figure(shown_mean, spread, failed))]
    if trained:
        texts.append(cell(ASIDE, text.number(sign * train_mean), opacity=theme.MUTED))
    strip = Strip(sign * Field("value"), shown_mean, Field("spread"), details)
    reported = ("metric", "value", "model", "fold", "mean", "spread", "train_mean", "index")
    view = readout(layer([strip.view(*texts, headings=title if models else None)]), reported)
    columns = column_headings({FIGURE: "Mean ± SD", **({ASIDE: "Training"} if trained else {})})
    plot = Plot(view, linear(0, 1, columns), row_bands(), WIDTH, {"step": ROW_HEIGHT}, top=18)

    counts, size = folds.fold_counts()
    missing = Total("missing", where(is_finite(Field("value")), 0, 1))
    line: list[Operand] = [size + remark(missing, "failed"), "dots: folds", "bars: mean ± SD"]
    plot = subtitled(plot, (), [*counts, missing], line)
    return results_page(
        "Cross-validation scores", [plot], scores.records, options, scores.notes, transforms
    )
