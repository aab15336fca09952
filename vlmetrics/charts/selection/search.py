"""The results of a parameter search, in the view that suits its shape."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Literal

from typing_extensions import Unpack

from vlmetrics.charts.declare import chart
from vlmetrics.charts.options import Data, Looks
from vlmetrics.charts.parts import text, theme
from vlmetrics.charts.parts.marks import layer, readout
from vlmetrics.charts.parts.plot import Plot
from vlmetrics.charts.selection import folds, ranks
from vlmetrics.charts.selection.heat_map import fits, heat_map
from vlmetrics.charts.selection.lines import Line, Settings, lines
from vlmetrics.charts.selection.page import Scoring, counted, remark, results_page, subtitled
from vlmetrics.charts.selection.ranking import ranking
from vlmetrics.charts.selection.ranks import failed, is_best, mean, spread
from vlmetrics.classes import is_number
from vlmetrics.data.selection.scorers import Scorer
from vlmetrics.data.selection.searches import Search, read_search
from vlmetrics.errors import InputError
from vlmetrics.spec import Spec
from vlmetrics.vega.derived import Total
from vlmetrics.vega.expr import Field, is_finite, lift, where
from vlmetrics.vega.transforms import calculate, row_number

_REPORTED = ("metric", "value", "mean", "spread", "rank", "candidate", "params", "index")


@chart
def grid_search(
    data: Data = None,
    *,
    metrics: Annotated[
        Sequence[str] | None, "Which of several scores to show. Default: all."
    ] = None,
    scoring: Scoring = None,
    view: Annotated[
        Literal["auto", "ranking"],
        "'auto' is a line for one parameter, a heat map for two, and else the ranking.",
    ] = "auto",
    top: Annotated[int, "How many candidates the ranking lists."] = 15,
    **options: Unpack[Looks],
) -> Spec:
    """A grid or random search's mean scores and ranks, from the search or its cv_results_."""
    if not isinstance(top, int) or top < 1:
        raise InputError(f"top must be a whole number from 1 up, not {top!r}.")
    search = read_search(data, scoring, metrics)
    plots = [_plot(search, scorer, view, top) for scorer in search.scorers]
    return results_page("Parameter search", plots, search.records, options, search.notes)


def _plot(search: Search, scorer: Scorer, view: str, top: int) -> Plot:
    if view != "ranking" and _is_line(search):
        plot, key = _line(search, scorer), "band: ± SD · ring: best"
    elif view != "ranking" and fits(search):
        plot, key = heat_map(search, scorer), "darker: nearer the best, which is outlined"
    else:
        plot, key = ranking(search, scorer, top), "dots: splits · bars: mean ± SD"
        key += f" · showing the best {top:,}" * (len(search.candidates) > top)
    first_index = search.scorers.index(scorer) * (search.candidates[-1] + 1)
    reported = [
        calculate("metric", scorer.name),
        calculate("value", mean),
        calculate("index", Field("candidate") + first_index),
    ]
    numbers = readout(layer([_summarised(plot, search, scorer, key).view]), _REPORTED, reported)
    return replace(plot, view=layer([numbers], ranks.ranked(search, scorer)))


def _is_line(search: Search) -> bool:
    first, *others = search.parameters
    distinct = len(first.levels) == len(first.texts)
    return not others and distinct and sum(map(is_number, first.levels)) > 1


def _line(search: Search, scorer: Scorer) -> Plot:
    [parameter] = search.parameters
    plot = lines(
        Settings(parameter, parameter.name),
        [Line(scorer.name, theme.PALETTE[0])],
        scorer,
        ranks.details(scorer),
        ringed=is_best,
    )
    fields = [calculate("setting", ranks.setting_of(parameter)), calculate("series", 0)]
    return replace(plot, view=layer([plot.view], fields))


def _summarised(plot: Plot, search: Search, scorer: Scorer, key: str) -> Plot:
    """Of tied winners the subtitle names the first, which is scikit-learn's `best_params_`."""
    figure = folds.figure(folds.shown(mean, scorer), spread, failed)
    winner = figure + " at " + text.shortened(ranks.described(search), 90)
    best = Total("winner", where(Field("standing").eq(1) & is_best, winner, None), "max")
    candidates = Total("candidates", lift(1))
    winners = Total("winners", where(is_best, 1, 0))
    failures = Total("failures", where(is_finite(mean), 0, 1))
    splits = len(search.splits(scorer))
    size = counted(candidates, "candidate") + f" × {splits:,} split{'s' * (splits != 1)}"
    ties = where(winners > 1, " · " + text.count(winners) + " tied", "")
    return subtitled(
        plot,
        [row_number("standing", (), "rank", "candidate")],
        [best, candidates, winners, failures],
        [folds.heading(scorer), size + remark(failures, "failed")],
        [where(winners > 0, "best: " + best + ties, "no best: each candidate had a failed fit")],
        [key],
    )
