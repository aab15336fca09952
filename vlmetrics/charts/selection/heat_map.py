"""A search over two parameters, as a cell for each candidate."""

from __future__ import annotations

from vlmetrics.charts.parts import text, theme
from vlmetrics.charts.parts.marks import AXIS_VALUE, axis_labels, bands, layer, mark, tooltip
from vlmetrics.charts.parts.plot import Plot
from vlmetrics.charts.selection import folds, ranks
from vlmetrics.charts.selection.ranks import is_best, mean
from vlmetrics.data.selection.parameters import Parameter
from vlmetrics.data.selection.scorers import Scorer
from vlmetrics.data.selection.searches import Search
from vlmetrics.vega.derived import Named, Total
from vlmetrics.vega.expr import Field, is_finite, op, pick, position, where
from vlmetrics.vega.transforms import Json, calculate, derive, keep

_MOST_COLUMNS, _MOST_ROWS = 20, 40
_LONGEST_LABEL = 36


def fits(search: Search) -> bool:
    """Whether the candidates fill enough of a grid that is small enough to print."""
    if len(search.parameters) != 2:
        return False
    first, second = search.parameters
    fewer, more = sorted((len(first.levels), len(second.levels)))
    cells = set(zip(first.texts, second.texts, strict=True))
    is_grid = len(cells) == len(search.candidates) >= 0.4 * fewer * more
    return is_grid and fewer <= _MOST_COLUMNS and more <= _MOST_ROWS


def heat_map(search: Search, scorer: Scorer) -> Plot:
    down, across = search.parameters
    if len(across.levels) > _MOST_COLUMNS or _breadth(across) > max(_breadth(down), 900):
        down, across = across, down
    top = Total("top_mean", Field("merit"), "max")
    gap = Named("gap", where(is_finite(mean) & (mean < top), top - mean, None))
    median = {"op": "median", "field": "gap", "as": "usual_gap"}
    # Measured against the usual gap, a few hopeless candidates cannot use up the colours.
    nearness = op("pow", 0.2, gap / Field("usual_gap"))
    transforms = [
        *derive([gap]),
        {"joinaggregate": [median], "groupby": []},
        calculate("shade", where(is_finite(mean), where(is_best, 1, nearness), 0)),
        calculate("row", position(ranks.setting_of(down), down.levels)),
        calculate("column", position(ranks.setting_of(across), across.levels)),
    ]
    colours = {"domain": [0, 0.5, 1], "range": list(theme.SHADES), "interpolate": "lab"}
    fill = {"field": "shade", "type": "quantitative", "scale": colours, "legend": None}
    ink = where(Field("shade") > 0.62, theme.ON_DARK_SHADE, theme.ON_LIGHT_SHADE)
    figure = text.number(folds.shown(mean, scorer))
    views = [
        mark("rect", (), {"fill": fill}, tooltip=tooltip(ranks.details(scorer))),
        mark("rect", [keep(is_best)], None, filled=False, stroke=theme.PALETTE[1], strokeWidth=3),
        mark(
            "text",
            (),
            None,
            text=where(is_finite(mean), figure, "failed"),
            color=ink,
            opacity=where(is_finite(mean), 1, 0.55),
            fontWeight=where(is_best, "bold", "normal"),
        ),
    ]
    largest = max(
        abs(score or 0) for name in search.splits(scorer) for score in search.scores[name]
    )
    figures = text.width_of([f"-{largest:,.3f}"], 30) + 18
    step = max(56, figures, text.width_of(across.levels, _LONGEST_LABEL) + 10)
    view = layer(views, transforms, x={"field": "column"}, y={"field": "row"})
    height = 40 if len(down.levels) <= 10 else 24
    return Plot(view, _scale(across), _scale(down), {"step": step}, {"step": height})


def _breadth(parameter: Parameter) -> int:
    return len(parameter.levels) * max(56, text.width_of(parameter.levels, _LONGEST_LABEL))


def _scale(parameter: Parameter) -> Json:
    labels = text.shortened(pick(AXIS_VALUE, parameter.levels), _LONGEST_LABEL)
    axis = {"title": f"{parameter.name} ", "labelExpr": axis_labels(labels), "labelAngle": 0}
    return bands({**axis, "labelLimit": 0, "titlePadding": 8}, paddingInner=0.04, paddingOuter=0)
