"""The columns of `cv_splits`: the rows themselves, the sizes, the classes and the groups."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from vlmetrics.charts.parts import text, theme
from vlmetrics.charts.parts.marks import (
    AXIS_VALUE,
    at,
    axis_labels,
    layer,
    mark,
    readout,
    tooltip,
)
from vlmetrics.charts.selection.strip import cell
from vlmetrics.vega.derived import Named, Running, Total
from vlmetrics.vega.expr import (
    Expr,
    Field,
    array,
    formatted,
    greatest,
    least,
    lift,
    pick,
    position,
    where,
)
from vlmetrics.vega.keys import key_of
from vlmetrics.vega.transforms import Json, calculate, derive, keep, repeat, row_number

part, _train, _test, _subset = map(Field, ("part", "train", "test", "subset"))
on_both_sides = (_train > 0) & (_test > 0)

_ROWS, _BAR, _SIZES, _GROUPS, _GAP = 360, 100, 96, 150, 18
_SUBSETS = {"train": "#C5CAD1", "test": "#5B3F9E"}
_COLOURED_CLASSES = len(theme.PALETTE)


@dataclass(frozen=True)
class Lanes:
    count: int
    classes: Sequence[str]
    has_groups: bool
    dense: bool
    """Whether the lanes are too thin for text."""

    @property
    def _columns(self) -> dict[str, int]:
        sizes = max(_SIZES, text.width_of([f"{self.count:,}"], 20) * 2 + 10) - _GAP
        return {
            f"Rows 0 to {self.count - 1:,}": _ROWS,
            **({} if self.dense else {"Train / test": sizes}),
            **({"Classes in train": _BAR, "Classes in test": _BAR} if self.classes else {}),
            **({"Groups on both sides": _GROUPS} if self.has_groups else {}),
        }

    @property
    def width(self) -> int:
        return sum(width + _GAP for width in self._columns.values()) - _GAP

    @property
    def headings(self) -> dict[float, str]:
        return {self._start(title): title for title in self._columns}

    def _start(self, title: str) -> float:
        before = list(self._columns.values())[: list(self._columns).index(title)]
        return round(sum(width + _GAP for width in before) / self.width, 4)

    def views(self) -> list[Json]:
        balance = [self._balance()] if self.classes else []
        leaks = [self._leaks()] if self.has_groups else []
        return [self._runs(), self._sizes(), *balance, *leaks]

    def _bars(self, rows: Sequence[Json], details: Expr) -> Json:
        """Rectangles from `left` to `right`, coloured by `kind`: a subset, or else a class."""
        named = list(self.classes[:_COLOURED_CLASSES])
        others = len(self.classes) > len(named)
        names = [*_SUBSETS, *(f"class {name}" for name in named), *["other classes"] * others]
        colours = [*_SUBSETS.values(), *theme.PALETTE[: len(named)], *[theme.NEUTRAL] * others]
        labels = axis_labels(text.shortened(pick(AXIS_VALUE, names), 36))
        legend = {"title": None, "labelExpr": labels, "labelLimit": 0, "orient": "bottom"}
        fill = {
            "field": "kind",
            "type": "nominal",
            "scale": {"domain": list(range(len(names))), "range": colours},
            "legend": {**legend, "columns": 6 if sum(map(len, names)) < 130 else 3},
        }
        return mark("rect", rows, {"x": "left", "x2": "right", "fill": fill}, tooltip=details)

    @property
    def _class_kind(self) -> Expr:
        return least(position(Field("class"), self.classes), _COLOURED_CLASSES) + len(_SUBSETS)

    def _runs(self) -> Json:
        start, rows, is_class = Field("start"), Field("rows"), part.eq("class_runs")
        kind = where(is_class, self._class_kind, where(_subset.eq("train"), 0, 1))
        tested = Total("tested", where(kind.eq(1), rows, 0))
        # Leaving one row out of thousands must still show.
        drawn = where(kind.eq(1) & tested.eq(rows), greatest(rows, self.count / _ROWS), rows)
        per_row = _ROWS / self.width / self.count
        transforms = [
            keep(part.eq("runs") | is_class),
            calculate("kind", kind),
            *derive([tested], ("row",)),
            calculate("left", (start + rows - drawn) * per_row),
            calculate("right", (start + rows) * per_row),
        ]
        what = where(is_class, "class " + Field("class"), _subset)
        span = text.count_range(start, start + rows - 1)
        return self._bars(transforms, tooltip({"Rows": span, "Are": what}))

    def _sizes(self) -> Json:
        words = text.count(_train) + " / " + text.count(_test)
        sizes = [
            *repeat({"subset": array(_SUBSETS), "value": array([_train, _test])}),
            calculate("metric", "rows"),
            calculate("index", position(_subset, _SUBSETS)),
        ]
        # Even without text the sizes need a mark, to be read by `values()`.
        view = cell(0, "") if self.dense else cell(self._start("Train / test"), words)
        reported = ("metric", "value", "fold", "subset", "index")
        return readout(layer([view], [keep(part.eq("sizes"))]), reported, sizes)

    def _balance(self) -> Json:
        count = Field("count")
        place = Named("class_place", position(Field("class"), self.classes))
        size = Total("size", count)
        share = Named("value", count / size)
        through = Running("through", count, place) / size
        bar, is_test = _BAR / self.width, _subset.eq("test")
        start = where(is_test, self._start("Classes in test"), self._start("Classes in train"))
        transforms = [
            keep(part.eq("classes")),
            *repeat({"subset": array(_SUBSETS), "count": array([_train, _test])}),
            *derive([share, through], ("fold", "subset")),
            calculate("kind", self._class_kind),
            calculate("left", start + (through - share) * bar),
            calculate("right", start + through * bar),
        ]
        of_all = " (" + text.count(count) + " of " + text.count(size) + ")"
        details = tooltip({"Class": Field("class"), "Share": text.percent(share) + of_all})
        views = [self._bars([keep(count > 0)], details)]
        if not self.dense:
            roomy = [keep(share > 0.27), calculate("middle", (Field("left") + Field("right")) / 2)]
            ink = where(place.eq(0), theme.ON_DARK_SHADE, theme.ON_LIGHT_SHADE)
            words = formatted(share, ".0%")
            views.append(mark("text", roomy, {"x": "middle"}, text=words, color=ink, fontSize=9))
        reported = [
            calculate("metric", "class_share"),
            calculate("label", key_of(Field("class"))),
            calculate("index", 2 + where(is_test, len(self.classes), 0) + place),
        ]
        fields = ("metric", "value", "fold", "subset", "label", "count", "index")
        return readout(layer(views, transforms), fields, reported)

    def _leaks(self) -> Json:
        leaking = Total("value", where(on_both_sides, Field("groups"), 0))
        # Leaking groups sort last and in reverse, so that the last row can look back at them.
        order = Named("order", where(on_both_sides, -Field("place"), -1e15))
        name = Named("name", text.shortened(Field("group"), 12))
        earlier = [Running(f"name_{lag}", name, order, op="lag", lag=lag) for lag in (1, 2)]
        names = lift(name)
        for number, each in enumerate(earlier, 1):
            names += where(leaking > number, ", " + each, "")
        words = text.count(leaking) + " (" + names + where(leaking > 3, ", …)", ")")
        transforms = [
            keep(part.eq("groups")),
            *derive([words], ("fold",)),
            row_number("in_split", ("fold",), "-order"),
            keep(Field("in_split").eq(1)),
        ]
        x = self._start("Groups on both sides")
        if self.dense:
            span = at(x=x, x2=x + 12 / self.width)
            views = [mark("rect", [keep(leaking > 0)], span, color=theme.CAUTION, tooltip=words)]
        else:
            views = [
                layer([cell(x, words, color=theme.CAUTION)], [keep(leaking > 0)]),
                layer([cell(x, "none", opacity=theme.MUTED)], [keep(leaking.eq(0))]),
            ]
        reported = [calculate("metric", "groups_on_both_sides"), calculate("index", 1e6)]
        return readout(layer(views, transforms), ("metric", "value", "fold", "index"), reported)
