"""The subtitle, which the chart computes so that a still picture stands alone."""

from __future__ import annotations

from collections.abc import Sequence

from vlmetrics.charts.feeds.feed import Feed
from vlmetrics.charts.feeds.rows import LiveFeed
from vlmetrics.charts.parts.marks import ONE_ROW, layer, mark, pixels
from vlmetrics.charts.parts.text import count, count_range, joined
from vlmetrics.charts.parts.theme import CAUTION, MUTED
from vlmetrics.data.live import Caution
from vlmetrics.metrics.metric import Family, Metric
from vlmetrics.vega.derived import Total, outer_totals
from vlmetrics.vega.expr import Expr, Field, Operand, chain, lift, op, where
from vlmetrics.vega.reduction import Reduction
from vlmetrics.vega.transforms import Json, calculate, keep, reduce

LINE_HEIGHT = 15
_CHARACTERS_A_LINE, _CHARACTERS_A_NARROW_LINE = 84, 56


def status(feed: Feed, phrases: Sequence[Operand], top: float, narrow: bool = False) -> Json:
    """n and the rows left out, then `phrases`, then the filters; `top` clears an axis."""
    lines = _lines(feed, phrases, _CHARACTERS_A_NARROW_LINE if narrow else _CHARACTERS_A_LINE)
    # The grey that suits every background has no contrast to spare.
    opacity = 1 if theme_of(feed) == "auto" else MUTED
    style = {"align": "left", "baseline": "top", "opacity": opacity, "lineHeight": LINE_HEIGHT}
    first_line = -top - LINE_HEIGHT * len(lines)
    place: Json = {"dy": first_line, **style}
    size = Field("n")
    sizes = Reduction(
        "",
        (
            Total("fewest_rows", where(size > 0, size, None), "min"),
            Total("most_rows", size, "max"),
            Total("all_left_out", Field("left_out_rows")),
        ),
    )
    transforms = [
        *feed.without("by", "fold").counts(),
        *reduce(sizes, ()),
        calculate("subtitle", op("array", *lines)),
    ]
    views = [mark("text", transforms, {**pixels(), "text": "subtitle"}, **place)]
    if isinstance(feed, LiveFeed):
        # With no rows at all no transform yields anything, so this mark looks at the source.
        has_rows = feed.delivery.has_rows
        if has_rows is None:
            has_rows = op("length", op("data", feed.live.name))
        empty = mark("text", (), pixels(), text=where(has_rows, "", "n = 0 · no rows"), **place)
        views.append({**ONE_ROW, **empty})
        if feed.delivery.cautions:
            views.append(_cautions(feed.delivery.cautions, first_line))
    return layer(views)


def theme_of(feed: Feed) -> str:
    """Nobody knows the background of a live chart's page."""
    return feed.options.get("theme") or ("auto" if feed.source.live else "light")


def _cautions(cautions: Sequence[Caution], above: float) -> Json:
    """A line for each that applies. Until one does, they take no room."""
    text = chain("+", (where(each.when, lift(each.text) + "\n", "") for each in cautions))
    transforms = [
        *reduce(Reduction("", outer_totals([text])), ()),
        calculate("cautions", op("trim", text)),
        keep(Field("cautions")),
        calculate("caution_lines", op("split", Field("cautions"), "\n")),
    ]
    return mark(
        "text",
        transforms,
        {**pixels(), "text": "caution_lines"},
        dy=above - LINE_HEIGHT * op("length", Field("caution_lines")),
        align="left",
        baseline="top",
        color=CAUTION,
        fontWeight="bold",
        lineHeight=LINE_HEIGHT,
    )


def _lines(feed: Feed, phrases: Sequence[Operand], characters: int) -> list[Expr]:
    fewest, most, left_out = Field("fewest_rows"), Field("most_rows"), Field("all_left_out")
    size = count(most)
    if "model" in feed.groups:
        series = feed.source.live.series if feed.source.live else "model"
        size = count_range(fewest, most) + f" per {series}"
    nothing = "0 · no rows match the filters" if feed.choices else "0 · no usable rows"
    lost = " · " + count(left_out) + " left out for missing values"
    first = "n = " + where(most > 0, size, nothing) + where(left_out > 0, lost, "")
    chosen = [
        f"{feed.roles.filters[name]}: " + (choice | "All") for name, choice in feed.choices.items()
    ]
    lines: list[list[Operand]] = [[first]]
    room = characters - 24
    for phrase in (*phrases, *chosen):
        length = len(phrase) + 3 if isinstance(phrase, str) else 22
        if length > room:
            lines.append([])
            room = characters
        lines[-1].append(phrase)
        room -= length
    return [joined(line) for line in lines]


def class_phrases(feed: Feed, labels: bool = False, positive: bool = True) -> list[Operand]:
    """The positive class, and how predicted labels were made if `labels` are shown."""
    scoring, name = feed.scoring, feed.classes.positive
    by_threshold = labels and scoring.threshold is not None
    phrases: list[Operand] = []
    if name is not None and (positive or by_threshold):
        phrases.append(f"positive class: {name}")
    if by_threshold:
        phrases.append(f"score ≥ {scoring.threshold}")
    elif labels and not scoring.has_predicted:
        phrases.append("predicted: the highest score")
    return phrases


def metric_phrases(feed: Feed, metrics: Sequence[Metric], average: str | None) -> list[Operand]:
    """What a reader must know of how these metrics treat the classes."""
    if any(metric.family is Family.REGRESSION for metric in metrics):
        return ["regression"]
    labels = any(metric.family is Family.LABELS for metric in metrics)
    phrases = class_phrases(feed, labels, positive=average in (None, "binary") or not labels)
    if average is None and not (feed.classes.complete or feed.classes.known):
        phrases.append("positive class: 1, unless an average is named")
    return phrases


def score_phrases(feed: Feed, average: str | None = None) -> list[Operand]:
    """Which class the scores are judged for."""
    classes = feed.classes
    if classes.scored and (classes.positive is None or average not in (None, "binary")):
        return ["each class against the rest"]
    return class_phrases(feed)
