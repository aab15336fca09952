"""Whether one model really does better than another on the same rows."""

from __future__ import annotations

from collections.abc import Sequence

from typing_extensions import Unpack

from vlmetrics.charts.build import build, needs_of
from vlmetrics.charts.declare import chart
from vlmetrics.charts.defaults import chosen_metrics
from vlmetrics.charts.feeds.feed import Feed
from vlmetrics.charts.options import ComparisonOptions, Data, Metrics
from vlmetrics.charts.parts import text, theme
from vlmetrics.charts.parts.marks import (
    AXIS_VALUE,
    at,
    axis_labels,
    bands,
    column_headings,
    layer,
    linear,
    mark,
    readout,
    tooltip,
)
from vlmetrics.charts.parts.panels import panels_of
from vlmetrics.charts.parts.plot import Page, Plot
from vlmetrics.charts.parts.status import class_phrases
from vlmetrics.data.comparison.source import ComparisonSource, output_field
from vlmetrics.data.roles import Needs
from vlmetrics.metrics import fields, paired
from vlmetrics.metrics.metric import Family, Metric
from vlmetrics.metrics.p_values import p_values
from vlmetrics.spec import Spec
from vlmetrics.vega.derived import Named, Total, outer_totals, renamer
from vlmetrics.vega.expr import (
    Expr,
    Field,
    Label,
    Operand,
    array,
    formatted,
    is_finite,
    member,
    op,
    pick,
    record,
    where,
)
from vlmetrics.vega.keys import text_of
from vlmetrics.vega.reduction import Reduction
from vlmetrics.vega.transforms import Json, calculate, derive, keep, repeat

_COLUMNS = (
    "metric",
    "model",
    "baseline",
    "value",
    "difference",
    "margin",
    "test",
    "statistic",
    "size",
    "index",
    "place",
)
_REPORTED = (
    "metric",
    "value",
    "model",
    "baseline",
    "difference",
    "difference_low",
    "difference_high",
    "p_value",
    "test",
    "index",
)
_value, _difference, _margin, _p, _index, _place = (
    Field(name) for name in ("value", "difference", "margin", "p_value", "index", "place")
)
_low, _high = (
    Named("difference_low", _difference - _margin),
    Named("difference_high", _difference + _margin),
)
# Where the columns stand, as shares of the width.
_VALUE, _ZERO, _REACH, _DIFFERENCE, _P_VALUE = 0.01, 0.36, 0.17, 0.56, 0.9
_SIGNIFICANT = 0.05


@chart
def compare_models(
    data: Data = None,
    *,
    metrics: Metrics = None,
    **options: Unpack[ComparisonOptions],
) -> Spec:
    """Each model against a baseline on the same rows: difference, interval and p-value."""
    source = ComparisonSource(data, options)
    chosen = chosen_metrics(_default_metrics(source) if metrics is None else metrics, source)
    for metric in chosen:
        paired.comparison_for(metric)
    needs = needs_of(chosen, source)

    def draw(feed: Feed) -> Page:
        scores = bool(feed.roles.scores)
        phrases = class_phrases(feed, Needs.LABELS in needs) if scores else []
        phrases += [f"baseline: {source.models[0]}", f"filled: p < {_SIGNIFICANT}"]
        return Page("Model comparison", [[_plot(feed, chosen, source.models)]], phrases)

    return build(source, needs, draw)


def _default_metrics(source: ComparisonSource) -> list[str]:
    if source.task() == "regression":
        return ["rmse", "mae"]
    one_score = source.has_usable_scores() and len(source.columns("score")) == 1
    if one_score and source.labels_come_from_scores and source.options.get("threshold") is None:
        return ["roc_auc"]
    return ["accuracy", *["roc_auc"] * one_score]


def _results(feed: Feed, metrics: Sequence[Metric], models: Sequence[str]) -> list[Json]:
    """Transforms that give one row for each metric and model."""
    baseline, *rivals = (
        paired.Contender(
            name, Field(output_field("predicted", place)), Field(output_field("score", place))
        )
        for place, name in enumerate(models)
    )
    results: list[dict[str, Operand]] = []
    for index, metric in enumerate(metrics):
        found = [paired.difference(metric, rival, baseline, feed.scoring) for rival in rivals]
        head: dict[str, Operand] = {"metric": metric.name, "index": index, "test": found[0].test}
        results.append(
            {**head, "place": 0, "model": Label(baseline.name), "value": found[0].baseline}
        )
        for place, (rival, each) in enumerate(zip(rivals, found, strict=True), 1):
            margin, statistic = (
                where(fields.fractional.eq(0), term) if feed.scoring.weighted else term
                for term in (each.margin, each.statistic)
            )
            results.append(
                {
                    **head,
                    "place": place,
                    "model": Label(rival.name),
                    "baseline": Label(baseline.name),
                    "value": each.value,
                    "difference": each.value - each.baseline,
                    "margin": margin,
                    "statistic": statistic,
                    "size": each.size,
                }
            )
    table = array(map(record, results))
    table = renamer([table], (*_COLUMNS, *feed.groups))(table)
    totals = outer_totals([table])
    return [
        *feed.reduce(Reduction("sums", totals)),
        *derive([table], feed.groups, totals),
        *repeat({"result": table}),
        *(calculate(name, member(Field("result"), name)) for name in _COLUMNS),
        *p_values((*feed.groups, "index", "place")),
    ]


def _plot(feed: Feed, metrics: Sequence[Metric], models: Sequence[str]) -> Plot:
    extent = where(is_finite(_margin), abs(_difference) + _margin, abs(_difference) | 0)
    reach = Total("reach", extent, "max", within=(_index,), across=("by",))
    places = [
        Named(name, _ZERO + _REACH * (amount / reach | 0))
        for name, amount in (("dot", _difference), ("start", _low), ("end", _high))
    ]
    name = text.shortened(text_of(Field("model")), 40)
    section = formatted(_index, "03d")
    transforms = [
        *_results(feed, metrics, models),
        *derive(places, feed.groups),
        calculate("row", text.sorting(section + formatted(_place + 1, "03d"), name)),
    ]
    is_baseline, is_tested = _place.eq(0), is_finite(_p)
    titles = pick(_index, [_section_title(metric) for metric in metrics])
    reasons = pick(_index, [_reason(metric) for metric in metrics])
    interval = " (" + _signed(_low) + " to " + _signed(_high) + ")"
    verdict = where(
        is_finite(_difference),
        _signed(_difference) + where(is_finite(_margin), interval, ""),
        "n/a: " + reasons,
    )
    untested = "n/a" + where(
        is_finite(_difference),
        ": too few or fractional rows" if feed.scoring.weighted else ": too few rows",
        "",
    )
    p_text = where(is_tested, where(_p < 0.001, "< 0.001", text.number(_p)), untested)
    color = pick(op("%", _place, len(theme.PALETTE)), theme.PALETTE)
    details = tooltip(
        {
            "Model": text_of(Field("model")),
            "Difference": verdict,
            "p-value": where(is_tested, formatted(_p, ".3~g"), untested),
        }
    )

    def cell(x: float, words: Expr, rows: Expr | None = None, **style: object) -> Json:
        return mark(
            "text", () if rows is None else [keep(rows)], at(x=x), text=words, align="left", **style
        )

    heading = mark(
        "text",
        [keep(is_baseline), calculate("section", text.sorting(section + "000", ""))],
        {**at(x=_VALUE), "y": "section"},
        text=titles + " · " + Field("test") + " test",
        align="left",
        fontWeight="bold",
        dy=3,
    )
    views = [
        heading,
        mark("tick", (), at(x=_ZERO), color=theme.NEUTRAL, size=24, thickness=1, orient="vertical"),
        cell(_VALUE, text.number(_value)),
        cell(
            _DIFFERENCE,
            where(is_baseline, "baseline", verdict),
            opacity=where(is_baseline, theme.MUTED, 1),
        ),
        cell(
            _P_VALUE,
            p_text,
            ~is_baseline,
            fontWeight=where(is_tested & (_p < _SIGNIFICANT), "bold", "normal"),
        ),
        mark(
            "rule",
            [keep(is_finite(_margin))],
            {"x": "start", "x2": "end"},
            color=color,
            strokeWidth=2,
        ),
        mark(
            "point",
            [keep(is_finite(_difference))],
            {"x": "dot"},
            size=70,
            opacity=1,
            stroke=color,
            fill=where(is_tested & (_p < _SIGNIFICANT), color, "white"),
            tooltip=details,
        ),
    ]
    columns = {
        _VALUE: "Value",
        _ZERO - 0.09: "lower ← → higher",
        _DIFFERENCE: "Difference (95% interval)",
        _P_VALUE: "p-value",
    }
    header = column_headings(columns)
    rows = {"title": None, "labelExpr": axis_labels(text.caption(AXIS_VALUE)), "labelLimit": 0}
    view = readout(
        layer(views, transforms, y={"field": "row"}), (*_REPORTED, *panels_of(feed, "by"))
    )
    return Plot(
        view,
        linear(0, 1, header),
        bands(rows, padding=0),
        560,
        {"step": 24},
        panels_of(feed, "by"),
        top=18,
    )


def _signed(value: Expr) -> Expr:
    return where(value > 0, "+", "") + text.number(value)


def _section_title(metric: Metric) -> str:
    better = {"maximize": ", higher is better", "minimize": ", lower is better"}
    return (metric.title or metric.name) + better.get(metric.direction, "")


def _reason(metric: Metric) -> str:
    if metric.family is Family.REGRESSION and isinstance(metric.undefined, str):
        return metric.undefined
    return "one class only" if metric.family is Family.RANKING else "a score is outside 0 to 1"
