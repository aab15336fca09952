"""Nested cross-validation: what each inner search promised, and what its outer fold measured."""

from __future__ import annotations

from typing import Annotated

from typing_extensions import Unpack

from vlmetrics.charts.declare import chart
from vlmetrics.charts.options import Data, Looks
from vlmetrics.charts.parts import text, theme
from vlmetrics.charts.parts.legend import hue_of
from vlmetrics.charts.parts.marks import column_headings, hue, layer, linear, mark, readout, tooltip
from vlmetrics.charts.parts.plot import Plot
from vlmetrics.charts.selection import folds
from vlmetrics.charts.selection.page import Scoring, remark, results_page, row_bands, subtitled
from vlmetrics.charts.selection.strip import (
    ROW_HEIGHT,
    cell,
    fitted_axis,
    place_on,
    row_in_section,
    section_axis,
    section_heading,
)
from vlmetrics.data.selection.nested import Nested, read_nested
from vlmetrics.spec import Spec
from vlmetrics.vega.derived import Named, Total
from vlmetrics.vega.expr import Expr, Field, array, formatted, greatest, is_finite, least, where
from vlmetrics.vega.keys import order_of, text_of
from vlmetrics.vega.transforms import Json, calculate, derive, keep, repeat, row_number

_AXIS_END, _INNER, _GAP = 280, 312, 24
_LONGEST_PARAMETERS = 90
_is_mean = Field("is_mean")


@chart
def nested_cv(
    data: Data = None,
    *,
    inner: Annotated[str | None, "Column of each inner search's best score."] = None,
    outer: Annotated[str | None, "Column of each outer fold's score."] = None,
    model: Annotated[str | None, "Column that names each row's model."] = None,
    scoring: Scoring = None,
    **options: Unpack[Looks],
) -> Spec:
    """Inner against outer score in each fold, with the parameters that its search chose."""
    nested = read_nested(data, {"inner": inner, "outer": outer, "model": model, "scoring": scoring})
    models = folds.models_in(nested.records)
    place = folds.model_place(models)
    value = Named("value", folds.score_in("outer_score"))
    promised = Named("inner", folds.score_in("inner_score"))
    transforms = [
        *folds.as_keys(models),
        calculate("section", formatted(place, "04d")),
        *derive(
            [*folds.summary(value), *folds.summary(promised, "inner_"), hue_of(place)], ("section",)
        ),
        calculate("metric", nested.scorer.name),
    ]
    counts, size = folds.fold_counts("outer fold")
    lost = Total("lost", where(is_finite(Field("value")), 0, 1))
    plot = subtitled(
        _plot(nested, bool(models)),
        (),
        [*counts, lost],
        [folds.heading(nested.scorer), size + remark(lost, "failed")],
        ["hollow: the inner search's best score", "filled: its score on the outer fold"],
    )
    title = "Nested cross-validation"
    return results_page(title, [plot], nested.records, options, nested.notes, transforms)


def _plot(nested: Nested, has_models: bool) -> Plot:
    def shown(name: str, of_fold: str, of_all: str) -> Named:
        score = where(_is_mean, Field(of_all), Field(of_fold))
        return Named(name, folds.shown(score, nested.scorer))

    inner, outer = shown("inside", "inner", "inner_mean"), shown("outside", "value", "mean")
    largest = max(abs(each["outer_score"] or 0) for each in nested.records)
    column = text.width_of([f"{largest:,.3f} ± {largest:,.3f}"], 40) + _GAP
    chosen = ["Chosen parameters", *(each["params"] for each in nested.records)]
    width = _INNER + 2 * column + text.width_of(chosen, _LONGEST_PARAMETERS)
    inner_x, outer_x, params_x = (round((_INNER + n * column) / width, 4) for n in range(3))
    either = where(is_finite(inner), inner, outer), where(is_finite(outer), outer, inner)
    ends = round(10 / width, 4), round(_AXIS_END / width, 4)
    axis = fitted_axis("x", least(*either), greatest(*either), (), *ends)
    fold = Field("fold")
    name = "Fold " + text.shortened(text_of(fold), 30)
    row = where(_is_mean, row_in_section("~", "Mean"), row_in_section(order_of(fold) + fold, name))
    rows = [
        row_number("in_section", ("section",), "fold"),
        *repeat({"is_mean": where(Field("in_section").eq(1), array([0, 1]), array([0]))}),
        calculate("row", row),
        *derive([place_on(axis, "inner_place", inner), place_on(axis, "outer_place", outer)]),
    ]
    gap = outer - inner
    verdict = "outer − inner: " + where(gap > 0, "+", "") + text.number(gap)
    params = where(_is_mean, verdict, Field("params"))
    weight = where(_is_mean, "bold", "normal")
    views = [
        *section_axis(axis),
        *_dumbbell(inner, outer, params),
        cell(inner_x, _figure(inner, Field("inner_spread")), fontWeight=weight),
        cell(outer_x, _figure(outer, Field("spread")), fontWeight=weight),
        cell(params_x, text.shortened(params, _LONGEST_PARAMETERS), opacity=theme.MUTED),
    ]
    if has_models:
        views.append(section_heading(text_of(Field("model")), _is_mean, ends[0]))
    reported = ("metric", "value", "model", "fold", "inner", "mean", "spread", "inner_mean")
    view = readout(layer([layer(views, rows, y={"field": "row"})]), (*reported, "params"))
    headings = column_headings({inner_x: "Inner", outer_x: "Outer", params_x: chosen[0]})
    return Plot(view, linear(0, 1, headings), row_bands(), width, {"step": ROW_HEIGHT}, top=18)


def _figure(score: Expr, spread: Expr) -> Expr:
    return text.number(score) + where(_is_mean & is_finite(score), " ± " + text.number(spread), "")


def _dumbbell(inner: Expr, outer: Expr, params: Expr) -> list[Json]:
    details = {"Inner": text.number(inner), "Outer": text.number(outer), "Chosen": params}
    style: Json = {"size": where(_is_mean, 120, 60), "opacity": 1, "tooltip": tooltip(details)}
    span = {"x": "inner_place", "x2": "outer_place", "color": hue()}
    both = is_finite(inner + outer)
    return [
        mark("rule", [keep(both)], span, strokeWidth=2, opacity=0.35),
        mark("point", [keep(is_finite(inner))], {"x": "inner_place", "color": hue()}, **style),
        mark("circle", [keep(is_finite(outer))], {"x": "outer_place", "color": hue()}, **style),
    ]
