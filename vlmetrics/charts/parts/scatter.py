"""A scatter plot whose points give way to density where they would pile up."""

from __future__ import annotations

from dataclasses import dataclass

from vlmetrics.charts.feeds.feed import Feed
from vlmetrics.charts.parts import text, theme
from vlmetrics.charts.parts.axes import Axis
from vlmetrics.charts.parts.legend import hue_of, model_index
from vlmetrics.charts.parts.marks import hue, layer, mark, tooltip
from vlmetrics.metrics.fields import weight
from vlmetrics.vega.derived import Named, Total
from vlmetrics.vega.expr import (
    Expr,
    Field,
    Literal,
    clamp,
    floor,
    formatted,
    greatest,
    least,
    log,
    where,
)
from vlmetrics.vega.reduction import Reduction
from vlmetrics.vega.transforms import Json, derive, keep

MOST_POINTS = 1_500
CELLS = 50
_FEW_IN_A_CELL = 2


@dataclass(frozen=True)
class Span:
    """An axis over per-row values, which a chart can still rebuild once the rows are reduced."""

    name: str
    values: tuple[Expr, ...]
    start: float = 0
    end: float = 1
    steps: int = 6

    def _ends(self) -> tuple[Expr, Expr]:
        first, *others = self.values
        return (least(first, *others), greatest(first, *others)) if others else (first, first)

    @property
    def on_rows(self) -> Axis:
        low, high = self._ends()
        return self._axis(
            Total(f"{self.name}_least", low, "min"), Total(f"{self.name}_most", high, "max")
        )

    @property
    def carried(self) -> tuple[Total, Total]:
        """The extremes, on only the reduced rows that hold them, which keeps a summary small."""
        (low, high), axis = self._ends(), self.on_rows
        return (
            Total(f"{self.name}_min", where(low.eq(axis.least), low, None), "min"),
            Total(f"{self.name}_max", where(high.eq(axis.most), high, None), "max"),
        )

    @property
    def axis(self) -> Axis:
        """The same axis, on reduced rows that have `carried`."""
        low, high = (Field(total.name) for total in self.carried)
        return self._axis(
            Total(f"{self.name}_least", low, "min"), Total(f"{self.name}_most", high, "max")
        )

    def cell(self, name: str, value: Expr, cells: int = CELLS) -> Named:
        return Named(name, clamp(floor(self.on_rows.share(value) * cells), 0, cells - 1))

    def _axis(self, low: Expr, high: Expr) -> Axis:
        return Axis(self.name, low, high, self.start, self.end, self.steps)


def scatter(
    feed: Feed, x: Expr, y: Expr, spans: tuple[Span, Span], titles: tuple[str, str]
) -> tuple[list[Json], list[Json]]:
    """Transforms, and marks on their rows. A row alone in its cell always stays a point."""
    across, up = spans
    column, row = across.cell("column", x), up.cell("row", y)
    neighbours = Total("cell_rows", Literal(1), within=(column, row))
    crowded = (Total("points", Literal(1)) > MOST_POINTS) & (neighbours > _FEW_IN_A_CELL)
    is_dense = Named("dense", where(crowded, 1, 0))
    keys = (
        is_dense,
        Named("x", where(is_dense > 0, column, x)),
        Named("y", where(is_dense > 0, row, y)),
    )
    totals = tuple(dict.fromkeys((Total("count", weight), *across.carried, *up.carried)))
    dense, x_key, y_key, count = (Field(name) for name in ("dense", "x", "y", "count"))

    def edges(name: str, axis: Axis, key: Field) -> list[Named]:
        start = where(dense, axis.along(key / CELLS), axis.place(key))
        return [Named(f"{name}_start", start), Named(f"{name}_end", axis.along((key + 1) / CELLS))]

    darkest = Total("most_count", count, "max")
    shade = Named("shade", 0.15 + 0.85 * log(1 + count) / log(1 + darkest))
    places = [*edges("x", across.axis, x_key), *edges("y", up.axis, y_key)]
    transforms = [
        *feed.reduce(Reduction("cells", totals, keys)),
        *derive([*places, shade, hue_of(model_index(feed))], feed.groups),
    ]
    corner = {"x": "x_start", "y": "y_start", "color": hue()}
    rows = {"Rows": text.count(count)}
    point = {
        title: formatted(key, ",.8~g") for title, key in zip(titles, (x_key, y_key), strict=True)
    }
    views = [
        mark(
            "rect",
            [keep(dense)],
            {**corner, "x2": "x_end", "y2": "y_end"},
            opacity=shade,
            tooltip=tooltip(rows),
        ),
        mark(
            "circle",
            [keep(~dense)],
            corner,
            size=where(darkest > 50, 10, 22),
            opacity=where(count > 1, 0.85, 0.55),
            tooltip=tooltip({**point, **rows}),
        ),
    ]
    return transforms, views


def reference_line(one_row: list[Json], **ends: object) -> Json:
    """A dashed line whose ends are fields or numbers on the scales."""
    places = {name: end if isinstance(end, str) else {"datum": end} for name, end in ends.items()}
    return layer(
        [
            mark(
                "rule",
                (),
                places,
                strokeWidth=1.3,
                **theme.DASHED,
            )
        ],
        one_row,
    )
