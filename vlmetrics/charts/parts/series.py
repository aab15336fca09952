"""For charts with a line per model, or where every class has scores, a line per class."""

from __future__ import annotations

from dataclasses import dataclass

from vlmetrics.charts.feeds.feed import Feed
from vlmetrics.charts.parts import text, theme
from vlmetrics.charts.parts.legend import class_index, hue_of, legend, model_index
from vlmetrics.charts.parts.panels import panels_of
from vlmetrics.metrics import curves
from vlmetrics.vega.derived import Named
from vlmetrics.vega.expr import Expr, Field, Operand, where
from vlmetrics.vega.keys import text_of
from vlmetrics.vega.transforms import Json, keep


@dataclass(frozen=True)
class Series:
    feed: Feed

    @property
    def by_class(self) -> bool:
        return bool(self.feed.classes.scored) and self.feed.classes.positive is None

    @property
    def contrast(self) -> curves.Contrast:
        return "one_vs_rest" if self.by_class else "binary"

    @property
    def groups(self) -> tuple[str, ...]:
        return (*self.feed.groups, "label") if self.by_class else self.feed.groups

    @property
    def panels(self) -> tuple[str, ...]:
        """Colour can tell models or classes apart, but not both."""
        return panels_of(self.feed, "by", "model") if self.by_class else panels_of(self.feed, "by")

    @property
    def index(self) -> Expr:
        return class_index(self.feed) if self.by_class else model_index(self.feed)

    @property
    def hue(self) -> Named:
        """Classes beyond the palette are grey."""
        index = self.index
        return hue_of(where(index < len(theme.PALETTE), index, -1) if self.by_class else index)

    @property
    def detail(self) -> Json:
        field = "label" if self.by_class else "model" if "model" in self.groups else "hue"
        return {"field": field, "type": "nominal"}

    @property
    def names(self) -> dict[str, Operand]:
        """Tooltip lines that name a row's series."""
        titles = {"model": "Model", "label": "Class"}
        return {title: text_of(Field(key)) for key, title in titles.items() if key in self.groups}

    def class_legend(self, one_row_each: Expr, first_row: float = 0) -> list[Json]:
        """Names the coloured classes, from rows that already have their hue."""
        if not self.by_class:
            return []
        color = Field("hue")
        name = text.shortened(text_of(Field("label")), 36)
        return [
            legend(self.feed, [keep(one_row_each & (color >= 0))], color + first_row, name, color)
        ]
