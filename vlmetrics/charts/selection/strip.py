"""Rows of dots, one for each fold, with the mean and the spread of each row."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from vlmetrics.charts.parts import text, theme
from vlmetrics.charts.parts.axes import Axis
from vlmetrics.charts.parts.marks import at, hue, layer, mark, tooltip
from vlmetrics.vega.derived import Named, Total
from vlmetrics.vega.expr import Expr, Field, Operand, clamp, greatest, is_finite, least, lift, where
from vlmetrics.vega.transforms import Json, calculate, derive, keep, row_number

ROW_HEIGHT, WIDTH = 26, 520
START, END, FIGURE, ASIDE = 0.02, 0.62, 0.67, 0.89
"""Where the axis and the columns of text stand, as shares of that width."""
section = Field("section")
"""Text by which sections sort. Each has a heading, then its rows, then its axis."""
_HEADING, _ROWS, _AXIS = "012"


def row_in_section(order: Operand, name: Operand) -> Expr:
    return text.sorting(section + _ROWS + order, name)


def fitted_axis(
    name: str,
    low: Expr,
    high: Expr,
    within: tuple[Expr, ...] = (),
    start: float = 0,
    end: float = 1,
) -> Axis:
    """An axis from the least `low` to the greatest `high`, where undefined ones do not count."""
    bottom = Total(f"{name}_least", where(is_finite(low), low, None), "min", within)
    top = Total(f"{name}_most", where(is_finite(high), high, None), "max", within)
    # Where all are equal the room goes below, so that a perfect score stays at the end.
    room = where(top - bottom > abs(top) * 1e-9, 0, abs(top) * 0.1)
    return Axis(name, where(is_finite(bottom), bottom - room, 0), top | 0, start, end, steps=5)


def place_on(axis: Axis, name: str, value: Expr) -> Named:
    """A spread that reaches beyond every score is cut at the end of the axis."""
    return Named(name, axis.along(clamp(axis.share(value), 0, 1)))


def section_heading(words: Operand, one_row_each: Expr, x: float = 0) -> Json:
    rows = [keep(one_row_each), calculate("heading_row", text.sorting(section + _HEADING, ""))]
    encoding = {**at(x=x), "y": "heading_row"}
    return mark("text", rows, encoding, text=words, align="left", fontWeight="bold", dy=3)


def section_axis(axis: Axis) -> list[Json]:
    """Grid lines through each row, and numbers under each section."""

    def ticks(*groups: str) -> list[Json]:
        return list(axis.guide("x", "", groups)["transform"])

    under = calculate("axis_row", text.sorting(section + _AXIS, ""))
    line: Json = {"size": ROW_HEIGHT, "thickness": 1, "orient": "vertical", **theme.GRID}
    return [
        mark("tick", ticks("row"), {"x": "tick_place"}, **line),
        mark(
            "text",
            [*ticks("section"), under],
            {"x": "tick_place", "y": "axis_row", "text": "tick_text"},
            dy=-3,
        ),
    ]


@dataclass(frozen=True)
class Strip:
    """Draws rows that have `section`, `row`, `hue` and `fold`, one for each fold."""

    score: Expr
    mean: Expr
    spread: Expr
    details: Mapping[str, Operand]
    """Tooltip lines that name the row."""
    start: float = START
    end: float = END
    pooled: Expr | None = None
    """Shown in place of a mean that is undefined."""
    bounds: tuple[Expr, Expr] | None = None
    """Values that the axis always includes."""

    def view(self, *texts: Json, headings: Operand = None) -> Json:
        """`texts` are marks to draw once in each row."""
        centre = self.mean
        if self.pooled is not None:
            centre = where(is_finite(centre), centre, self.pooled)
        score, centre = Named("dot", self.score), Named("centre", centre)
        either = where(is_finite(score), score, centre), where(is_finite(centre), centre, score)
        low, high = least(*either), greatest(*either)
        if self.bounds:
            low, high = (
                where(is_finite(bound), bound, own)
                for bound, own in zip(self.bounds, (low, high), strict=True)
            )
        axis = fitted_axis("x", low, high, (section,), start=self.start, end=self.end)
        spot = Named("spot", text.number(where(is_finite(score), axis.share(score))))
        ties = Total("ties", lift(1), within=(Field("row"), spot))
        places = [
            place_on(axis, "dot_place", score),
            place_on(axis, "centre_place", centre),
            place_on(axis, "spread_start", centre - self.spread),
            place_on(axis, "spread_end", centre + self.spread),
        ]
        transforms = [
            *derive([*places, ties]),
            row_number("tie", ("row", "spot"), "fold"),
            row_number("in_row", ("row",), "fold"),
            row_number("in_section", ("section",), "row", "fold"),
        ]
        once = [keep(Field("in_row").eq(1))]
        views = [*section_axis(axis), layer(self._summary(), once), self._dots(ties)]
        views.append(layer(texts, once))
        if headings is not None:
            views.append(section_heading(headings, Field("in_section").eq(1), self.start))
        return layer(views, transforms, y={"field": "row"})

    def _summary(self) -> list[Json]:
        has_mean = [keep(is_finite(self.mean))]
        figure = text.number(self.mean) + " ± " + text.number(self.spread)
        details = tooltip({**self.details, "Mean ± SD": figure})
        span = {"x": "spread_start", "x2": "spread_end", "color": hue()}
        centre = {"x": "centre_place", "color": hue()}
        views = [
            mark("rule", has_mean, span, strokeWidth=16, opacity=0.2, tooltip=details),
            mark("tick", has_mean, centre, size=22, thickness=2.5, opacity=1, orient="vertical"),
        ]
        if self.pooled is not None:
            rows = [keep(~is_finite(self.mean) & is_finite(self.pooled))]
            details = tooltip({**self.details, "Pooled": text.number(self.pooled)})
            style: Json = {"shape": "diamond", "size": 150, "opacity": 1, "tooltip": details}
            views.append(mark("point", rows, centre, **style))
        return views

    def _dots(self, ties: Expr) -> Json:
        fold = text.slice_name(Field("fold"))
        details = tooltip({**self.details, "Fold": fold, "Value": text.number(Field("dot"))})
        return mark(
            "circle",
            [keep(is_finite(Field("dot")))],
            {"x": "dot_place", "color": hue()},
            size=34,
            opacity=0.75,
            # Equal scores are common in small folds, and would otherwise look like one.
            yOffset=(Field("tie") - (ties + 1) / 2) * least(6, 18 / ties),
            tooltip=details,
        )


def cell(x: float, words: Operand, **style: object) -> Json:
    return mark("text", (), at(x=x), text=words, align="left", **style)
