"""Draws any kind of curve: a line per model, class and fold, with the areas as its legend."""

from __future__ import annotations

from collections.abc import Sequence

from vlmetrics.charts.feeds.feed import Feed
from vlmetrics.charts.parts import readings, text, theme
from vlmetrics.charts.parts.axes import Axis, extent
from vlmetrics.charts.parts.curve_kinds import CurveKind, fp, negatives, positives, tp
from vlmetrics.charts.parts.legend import LEGEND_WIDTH, hue_of, legend, model_index, model_prefix
from vlmetrics.charts.parts.marks import ONE_ROW, at, hue, layer, linear, mark, tooltip
from vlmetrics.charts.parts.panels import panels_of
from vlmetrics.charts.parts.plot import Plot
from vlmetrics.charts.parts.readings import is_pooled, label, note, value
from vlmetrics.metrics import curves, fields
from vlmetrics.metrics.measure import Branch, measure
from vlmetrics.metrics.metric import Metric
from vlmetrics.metrics.readings import settle_average
from vlmetrics.vega.derived import Named, Running, outer_totals
from vlmetrics.vega.expr import (
    Expr,
    Field,
    Literal,
    Operand,
    array,
    floor,
    formatted,
    greatest,
    is_finite,
    substitute,
    where,
)
from vlmetrics.vega.keys import text_of
from vlmetrics.vega.transforms import Json, calculate, derive, keep, repeat, row_number

SIZE = 320
_HOVER_STEPS = 50
_MOST_STRETCHES, _FEWEST_STRETCHES, _STRETCH_BUDGET = 500, 250, 4_000


def curve_plot(
    feed: Feed,
    kind: CurveKind,
    metric: Metric | None = None,
    average: str | None = None,
    overlay: Sequence[Json] = (),
    size: int = SIZE,
) -> Plot:
    """`overlay` is drawn on the same scales, from the fields `x` and `y`."""
    metric, scoring = metric or kind.metric, feed.scoring
    average = settle_average(metric, None if average == "per_class" else average, scoring)
    bins = curves.stretches(_stretch_count(feed), kind.tails)
    [overall] = measure([(metric, average)], scoring, feed.groups, bins=bins)
    if average == "binary":
        lines, entries = _Lines(feed, kind, overall, None), [_model_entries(feed, kind, overall, 0)]
    else:
        [by_class] = measure([(metric, "per_class")], scoring, feed.groups, bins=bins)
        lines = _Lines(feed, kind, by_class, metric)
        entries = [
            _model_entries(feed, kind, overall, lines.picked),
            _class_entries(feed, by_class, lines.picked),
        ]
    y_scale = kind.y_scale or linear(0, 1, None)
    view, panels = layer([*lines.views(), *overlay, *entries]), panels_of(feed, "by")
    return Plot(
        view, kind.x_scale, y_scale, size, size, panels, right=LEGEND_WIDTH + 50, heading=kind.title
    )


def _stretch_count(feed: Feed) -> int:
    """Fewer with many curves, but never so few that a line is a pixel off."""
    count = max(len(feed.classes.scored), 1)
    for name in (*feed.roles.groups, *feed.roles.filters):
        count *= len(feed.texts.get(name, ())) + (name in feed.roles.filters) or 1
    return max(_FEWEST_STRETCHES, min(_MOST_STRETCHES, _STRETCH_BUDGET // count))


def _worst_rank(area: Expr) -> Running:
    """Numbers a model's classes from the worst, with undefined ones last."""
    order = Named("area_order", formatted(where(is_finite(area), area + 1, 9), ".9f") + label)
    return Running("worst_rank", order, order, op="dense_rank", across=("label",))


class _Lines:
    """`metric` ranks the classes where there is a line for each, and is None otherwise."""

    def __init__(self, feed: Feed, kind: CurveKind, branch: Branch, metric: Metric | None) -> None:
        self.feed, self.kind, self.branch, self.metric = feed, kind, branch, metric
        self.groups = (*feed.groups, *branch.reduction.scope)
        self.picked = min(3 if "model" in feed.groups else 5, len(feed.classes.scored))
        """How many of the worst classes stand out."""

    def views(self) -> list[Json]:
        feed, kind = self.feed, self.kind
        style, styling = self._style()
        x, y = Named("x", kind.x), Named("y", kind.y)
        points = [*self._counts(styling), *derive([x, y]), keep(is_finite(x) & is_finite(y))]
        guides, y_field = [], "y"
        if kind.y_scale is None:
            axis = Axis("y", Literal(0), extent("y", y)[1])
            points += derive([Named("y_place", axis.place(y))], self.groups, [y])
            guides, y_field = [axis.guide("y", kind.y_title, panels_of(feed, "by"))], "y_place"
        series = text.joined([Field(group) for group in self.groups] or ["all"], "|")
        points += [calculate("alerts", tp + fp), calculate("series", series)]
        path = {
            "x": "x",
            "y": y_field,
            "color": hue(),
            "detail": {"field": "series", "type": "nominal"},
            "order": {"field": "alerts", "type": "quantitative"},
        }
        lines = [
            mark(
                "line",
                [keep(rows)] if rows is not None else (),
                path,
                interpolate=kind.interpolate,
                **look,
            )
            for rows, look in style
        ]
        hover = mark(
            "point",
            self._hover_rows(),
            {"x": "x", "y": y_field},
            opacity=0,
            size=120,
            tooltip=self._tooltip(),
        )
        first = Field("before_first").eq(1) if kind.y_scale else tp.eq(positives) & fp.eq(negatives)
        chance = self._chance(first, axis if kind.y_scale is None else None)
        fixed = [] if chance or not kind.chance else [_fixed_chance(kind.chance)]
        return [*fixed, layer([*guides, *chance, *lines, hover], points)]

    def _counts(self, styling: Sequence[Expr]) -> list[Json]:
        """The counts at each threshold, after a first row at which nothing is an alert."""
        passed = [
            Running(f"running_{c.name}", c, fields.threshold, descending=True)
            for c in (fields.pos, fields.neg)
        ]
        is_first = passed[0].eq(fields.pos) & passed[1].eq(fields.neg)
        before = Field("before_first")
        return [
            *self.feed.reduce(self.branch.reduction, "fold"),
            *([keep(is_pooled)] if self.metric and "fold" in self.groups else []),
            *derive([*passed, fields.positives, fields.negatives, *styling], self.groups),
            *repeat({before.name: where(is_first, array([1, 0]), array([0]))}),
            calculate("tp", where(before, 0, passed[0])),
            calculate("fp", where(before, 0, passed[1])),
        ]

    def _style(self) -> tuple[list[tuple[Expr | None, Json]], list[Expr]]:
        """Which rows are drawn how, back to front, and the fields that this needs."""
        bold, faint = {"strokeWidth": 2}, {"strokeWidth": 1, "opacity": 0.35}
        model = model_index(self.feed)
        if self.metric is None:
            folded = "fold" in self.groups
            return [(~is_pooled, faint), (is_pooled, bold)] if folded else [(None, bold)], [
                hue_of(model)
            ]
        formula = self.metric.expr
        area = Named(
            "area", substitute(formula, {t: curves.of_bins(t) for t in outer_totals([formula])})
        )
        rank = _worst_rank(area)
        stands_out = rank <= self.picked
        color = hue_of(model if "model" in self.groups else where(stands_out, rank - 1, -1))
        return [(~stands_out, faint), (stands_out, bold)], [color, rank]

    def _chance(self, one_row: Expr, axis: Axis | None) -> list[Json]:
        """A level line that depends on the data."""
        if axis:
            level = axis.place(1)
        elif self.kind.chance is None and self.metric is None:
            level = positives / (positives + negatives)
        else:
            return []
        rows = one_row & is_pooled if "fold" in self.groups else one_row
        ends = {**at(x=0, x2=1), "y": "chance"}
        return [mark("rule", [keep(rows), calculate("chance", level)], ends, **theme.DASHED)]

    def _hover_rows(self) -> list[Json]:
        """One vertex in each small square: a target for every vertex would slow each redraw."""
        length = tp / greatest(positives, 1e-300) + fp / greatest(negatives, 1e-300)
        return [
            calculate("square", floor(length * _HOVER_STEPS)),
            row_number("in_square", (*self.groups, "square"), "-alerts"),
            keep(Field("in_square").eq(1)),
        ]

    def _tooltip(self) -> Expr:
        names = {"model": "Model", "label": "Class", "fold": "Fold"}
        lines: dict[str, Operand] = {
            title: text.slice_name(Field(group))
            for group, title in names.items()
            if group in self.groups
        }
        lines["Threshold"] = where(
            tp + fp > 0, formatted(fields.threshold, ".6~g"), "above all scores"
        )
        for title, part, whole in (
            ("Recall", tp, positives),
            ("False alarms", fp, negatives),
            ("Precision", tp, tp + fp),
        ):
            lines[title] = (
                text.number(part / whole)
                + " ("
                + text.count(part)
                + " of "
                + text.count(whole)
                + ")"
            )
        return tooltip(lines)


def _fixed_chance(ends: tuple[float, float, float, float]) -> Json:
    x, y, x2, y2 = ends
    return {**ONE_ROW, **mark("rule", (), at(x=x, y=y, x2=x2, y2=y2), **theme.DASHED)}


def _model_entries(feed: Feed, kind: CurveKind, branch: Branch, picked: int) -> Json:
    """Each model's figure, with room below it for `picked` classes."""
    transforms = readings.rows_of(feed, branch, "fold")
    average = where(readings.average, readings.average + " ", "")
    name = model_prefix(feed) + average + f"{kind.short_name} "
    entry = name + readings.shown() + where(note, ": " + note, "")
    lines, extra, shown = picked + 1.5 if picked else 1, [], []
    if "fold" in feed.groups:
        mean, spread, _, folds = readings.over_folds()
        of_folds = (
            readings.shown(mean)
            + " ± "
            + readings.shown(spread)
            + " (mean ± SD, "
            + folds
            + " folds)"
        )
        entry = array([entry + " pooled", where(is_finite(mean), of_folds, "n/a in some fold")])
        transforms += derive([mean, spread, folds], feed.groups)
        lines, extra, shown = lines + 1, ["mean", "spread"], [keep(is_pooled)]
    model = model_index(feed)
    color = None if picked and "model" not in feed.groups else hue_of(model)
    weight = "bold" if picked else "normal"
    entries = legend(feed, shown, model * lines, entry, color, fontWeight=weight)
    return readings.numbers(feed, [entries], transforms, *extra)


def _class_entries(feed: Feed, branch: Branch, picked: int) -> Json:
    rank, model, folded = _worst_rank(value), model_index(feed), "fold" in feed.groups
    transforms = [*readings.rows_of(feed, branch, "fold"), calculate("support", readings.support)]
    worst = [
        *([keep(is_pooled)] if folded else []),
        *derive([rank], feed.groups),
        keep(rank <= picked),
    ]
    place = Field(rank.name)
    overlaid = "model" in feed.groups
    entry = "class " + text.shortened(text_of(label), 36) + ": " + readings.shown()
    entry += where(place.eq(1), " (worst)", "") + where(note, ": " + note, "")
    row = model * (picked + 1.5 + folded) + place + int(folded)
    entries = legend(feed, worst, row, entry, None if overlaid else hue_of(place - 1))
    return readings.numbers(feed, [entries], transforms, "support")
