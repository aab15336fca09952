"""Mean scores along a parameter or the training size, as lines with bands."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from vlmetrics.charts.parts import theme
from vlmetrics.charts.parts.marks import AXIS_VALUE, axis_labels, layer, linear, mark, tooltip
from vlmetrics.charts.parts.plot import Plot
from vlmetrics.charts.selection.folds import heading, shown
from vlmetrics.charts.selection.strip import fitted_axis, place_on
from vlmetrics.classes import is_number
from vlmetrics.data.selection.parameters import Parameter
from vlmetrics.data.selection.scorers import Scorer
from vlmetrics.vega.expr import Expr, Field, Operand, greatest, is_finite, least, op, pick, position
from vlmetrics.vega.transforms import Json, calculate, derive, keep

_WIDTH, _HEIGHT = 420, 280
_MOST_TICKS = 10


@dataclass(frozen=True)
class Line:
    name: str
    color: str
    dashed: bool = False


@dataclass(frozen=True)
class Settings:
    """Where a parameter's values stand on the x axis."""

    parameter: Parameter
    title: str

    @cached_property
    def numbers(self) -> list[float]:
        """Empty unless every value is a number."""
        levels = self.parameter.levels
        return [float(text) for text in levels] if all(map(is_number, levels)) else []

    @cached_property
    def is_logarithmic(self) -> bool:
        """Whether the values lie more evenly on a log scale than on a plain one."""
        numbers = self.numbers
        if len(numbers) < 3 or numbers[0] <= 0 or numbers[-1] < 10 * numbers[0]:
            return False
        return _widest_gap([math.log(number) for number in numbers]) < _widest_gap(numbers)

    @cached_property
    def is_evenly_spaced(self) -> bool:
        """Text has no scale, and nor has a grid such as 0, 0.01, 0.1, 1, 10."""
        numbers = self.numbers
        return len(numbers) < 2 or (
            len(numbers) > 3 and not self.is_logarithmic and _widest_gap(numbers) > 0.75
        )

    def place(self, text: Expr) -> Expr:
        if self.is_evenly_spaced:
            return position(text, self.parameter.levels)
        return op("toNumber", text)

    @cached_property
    def ends(self) -> tuple[float, float]:
        if self.is_evenly_spaced:
            return -0.4, len(self.parameter.levels) - 0.6
        low, high = self.numbers[0], self.numbers[-1]
        if self.is_logarithmic:
            margin = (high / low) ** 0.04
            return float(f"{low / margin:.6g}"), float(f"{high * margin:.6g}")
        return round(low - (high - low) * 0.04, 12), round(high + (high - low) * 0.04, 12)

    @property
    def scale(self) -> Json:
        levels = self.parameter.levels
        axis: Json = {"title": self.title + " " * (" " not in self.title), "labelFlush": False}
        ticks = list(range(len(levels))) if self.is_evenly_spaced else self.numbers
        if self.is_evenly_spaced or len(levels) <= _MOST_TICKS:
            labels = axis_labels(pick(position(AXIS_VALUE, ticks), levels))
            axis |= {"values": ticks, "labelExpr": labels, "labelOverlap": "greedy"}
            if not self.numbers and sum(len(text) + 2 for text in levels) > 60:
                axis |= {"labelAngle": -35, "labelOverlap": len(levels) > 30}
        elif self.is_logarithmic:
            low, high = (math.log10(end) for end in self.ends)
            powers = range(math.ceil(low), math.floor(high) + 1)
            axis |= {"values": [float(f"1e{power}") for power in powers], "format": ",~g"}
        scale = linear(*self.ends, {"labelSeparation": 6, "tickCount": 8, **axis})
        if self.is_logarithmic:
            scale["scale"] = {"type": "log", "domain": list(self.ends), "nice": False}
            scale["axis"]["title"] = f"{self.title} (log scale)"
        return scale


def _widest_gap(numbers: Sequence[float]) -> float:
    return max(b - a for a, b in pairwise(numbers)) / ((numbers[-1] - numbers[0]) or 1)


def lines(
    settings: Settings,
    series: Sequence[Line],
    scorer: Scorer,
    details: Mapping[str, Operand],
    ringed: Expr | None = None,
) -> Plot:
    """Draws rows that have `setting`, `series`, `mean`, `spread` and the `extremes` of folds."""
    spread = Field("spread")
    mean, worst, best = (shown(Field(name), scorer) for name in ("mean", "lowest", "highest"))
    # No band reaches beyond every fold, so that an accuracy's axis ends at 1.
    low = greatest(mean - spread, best if scorer.negated else worst)
    high = least(mean + spread, worst if scorer.negated else best)
    axis = fitted_axis("y", low, high)
    places = [
        place_on(axis, "centre_place", mean),
        place_on(axis, "band_low", mean - spread),
        place_on(axis, "band_high", mean + spread),
    ]
    transforms = [
        calculate("along", settings.place(Field("setting"))),
        calculate("tint", Field("series") + len(series)),
        *derive(places),
    ]
    point = {"x": "along", "y": "centre_place"}
    colors = _by_series([line.color for line in series])
    dashes = _by_series([[5, 4] if line.dashed else [1, 0] for line in series])
    legend: Json | None = None
    if len(series) > 1:
        names = axis_labels(pick(AXIS_VALUE, [line.name for line in series]))
        legend = {"title": None, "labelExpr": names, "labelLimit": 0, "symbolType": "stroke"}
        legend |= {"symbolSize": 300, "symbolStrokeWidth": 2.5}
    stroke = {"stroke": {**colors, "legend": legend}, "strokeDash": {**dashes, "legend": legend}}
    # With the same field or domain, Vega-Lite would merge this hidden legend into the other.
    tints = _by_series([line.color for line in series], "tint", first=len(series))
    fill = {"fill": {**tints, "legend": None}}
    band = {"x": "along", "y": {"field": "band_low", "stack": None}, "y2": "band_high", **fill}
    hover = tooltip(details)
    size = 40 if len(settings.parameter.levels) <= 30 else 12
    drawn = [
        mark("area", (), band, opacity=0.16, orient="vertical"),
        mark("line", (), {**point, **stroke}, strokeWidth=2),
        mark("circle", (), {**point, **fill}, size=size, opacity=1, tooltip=hover),
    ]
    if ringed is not None:
        ring: Json = {"size": 190, "strokeWidth": 2, "opacity": 1, "color": theme.PALETTE[5]}
        drawn.append(mark("point", [keep(ringed)], point, **ring, tooltip=hover))
    failed = mark(
        "text",
        [keep(~is_finite(mean))],
        {"x": "along", "y": {"datum": 0}},
        text="n/a",
        dy=Field("series") * -11 - 8,
        color=pick(Field("series"), [line.color for line in series]),
        tooltip=hover,
    )
    views = [
        axis.guide("y", heading(scorer), (), settings.ends),
        layer(drawn, [keep(is_finite(mean))]),
    ]
    return Plot(
        layer([*views, failed], transforms), settings.scale, linear(0, 1, None), _WIDTH, _HEIGHT
    )


def _by_series(looks: Sequence[object], field: str = "series", first: int = 0) -> Json:
    scale = {"domain": list(range(first, first + len(looks))), "range": list(looks)}
    return {"field": field, "type": "nominal", "scale": scale}
