"""A search of any shape, as its best candidates in order with their parameters in columns."""

from __future__ import annotations

from itertools import accumulate

from vlmetrics.charts.parts import text
from vlmetrics.charts.parts.marks import column_headings, layer, linear
from vlmetrics.charts.parts.plot import Plot
from vlmetrics.charts.selection import folds, ranks
from vlmetrics.charts.selection.page import row_bands
from vlmetrics.charts.selection.ranks import failed, is_best, mean, rank, spread
from vlmetrics.charts.selection.strip import ROW_HEIGHT, Strip, cell, row_in_section
from vlmetrics.data.selection.parameters import short_names
from vlmetrics.data.selection.scorers import Scorer
from vlmetrics.data.selection.searches import Search
from vlmetrics.vega.expr import Field, formatted, where
from vlmetrics.vega.keys import key_of
from vlmetrics.vega.transforms import calculate, keep, row_number

_LONGEST_VALUE = 36
_RANK_WIDTH, _GAP, _AXIS_WIDTH, _FIGURE_WIDTH = 44, 18, 260, 90


def ranking(search: Search, scorer: Scorer, top: int) -> Plot:
    names = short_names([each.name for each in search.parameters])
    widths = [
        max(text.width_of(each.levels, _LONGEST_VALUE), text.width_of([name], 80)) + _GAP
        for name, each in zip(names, search.parameters, strict=True)
    ]
    edges = list(accumulate([_RANK_WIDTH, *widths, _AXIS_WIDTH, 2 * _GAP, _FIGURE_WIDTH]))
    *columns, start, end, figure, _ = (round(edge / edges[-1], 4) for edge in edges)
    transforms = [
        row_number("place", (), "rank", "candidate"),
        keep(Field("place") <= top),
        *ranks.each_split(search, scorer),
        calculate("fold", key_of("" + Field("split"))),
        calculate("section", "0"),
        calculate("row", row_in_section(formatted(Field("place"), "06d"), "")),
        calculate("hue", where(is_best, 0, -1)),
    ]
    weight = where(is_best, "bold", "normal")
    shown_mean = folds.shown(mean, scorer)
    texts = [
        cell(0, text.count(rank), fontWeight=weight),
        *(
            cell(x, text.shortened(ranks.setting_of(each), _LONGEST_VALUE), fontWeight=weight)
            for x, each in zip(columns, search.parameters, strict=True)
        ),
        cell(figure, folds.figure(shown_mean, spread, failed), fontWeight=weight),
    ]
    score = folds.shown(Field("split_score"), scorer)
    strip = Strip(score, shown_mean, spread, {"Parameters": Field("params")}, start, end)
    titles = {0: "Rank", **dict(zip(columns, names, strict=True))}
    headings = column_headings({**titles, start: "Score in each split", figure: "Mean ± SD"})
    return Plot(
        layer([strip.view(*texts)], transforms),
        linear(0, 1, {**headings, "labelLimit": 0}),
        {**row_bands(), "axis": None},
        edges[-1],
        {"step": ROW_HEIGHT},
        top=18,
    )
