"""Wraps a spec as an Altair chart."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from vlmetrics.vega.transforms import Json
from vlmetrics.vega.views import rebuilt

if TYPE_CHECKING:
    import altair

# Altair refuses to compose a chart that has any of these.
_TOP_LEVEL_ONLY = ("$schema", "config", "autosize", "usermeta")


def altair_chart(document: Json) -> altair.LayerChart | altair.VConcatChart:
    import altair

    # Two of our charts side by side would otherwise have views of the same name.
    spec = rebuilt(document, lambda view: {key: view[key] for key in view if key != "name"})
    rest: dict[str, Any] = {
        key: value for key, value in spec.items() if key not in (*_TOP_LEVEL_ONLY, "data")
    }
    kind = altair.LayerChart if "layer" in rest else altair.VConcatChart
    chart: altair.LayerChart | altair.VConcatChart = kind.from_dict(rest, validate=False)
    # Rows bypass from_dict, which takes seconds to wrap a few thousand.
    chart.data = document["data"]
    return chart
