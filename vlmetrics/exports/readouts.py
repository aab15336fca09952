"""Reads a chart's numbers back from Vega, through the very transforms that draw them."""

from __future__ import annotations

from typing import Any, TypeAlias

from vlmetrics.classes import natural_order
from vlmetrics.vega.engine import probe, read_probes
from vlmetrics.vega.keys import decode
from vlmetrics.vega.transforms import Json
from vlmetrics.vega.views import descend, rebuilt

Readouts: TypeAlias = dict[str, tuple[tuple[str, ...], list[Json]]]
"""For each view that holds numbers: its fields to report, and transforms to run before that."""

_KEYS = ("model", "by", "fold", "label", "actual", "predicted", "baseline")
_ALWAYS_PRESENT = ("value",)
_WHOLE = ("count", "support", "rank", "n", "candidate", "train_size")


def name_readouts(document: Json, found: Readouts) -> Json:
    """Name the views that charts marked as readouts `values_1`, `values_2`, and record them."""

    def named(view: Json) -> Json:
        if "readout" not in view:
            return view
        name = f"values_{len(found) + 1}"
        found[name] = view.pop("readout")
        return {"name": name, **view}

    return rebuilt(document, named)


def read_values(document: Json, readouts: Readouts) -> list[dict[str, Any]]:
    layers: list[Json] = []
    shared = len(document.get("transform", ()))
    for view, transforms in descend(document):
        if view.get("name") in readouts:
            fields, extra = readouts[view["name"]]
            exposed = probe(fields)
            layers.append(
                {**exposed, "transform": [*transforms[shared:], *extra, *exposed["transform"]]}
            )
    top: Json = {key: document[key] for key in ("data", "params", "transform") if key in document}
    rows = _sorted(list(map(_tidied, read_probes({**top, "layer": layers})))) if layers else []
    return list({_gist(row): row for row in rows}.values())


def _gist(row: Json) -> tuple[object, ...]:
    """The same for a number that several plots of a page show, whatever its last bits."""
    return tuple((k, f"{v:.11g}" if isinstance(v, float) else v) for k, v in row.items())


def _tidied(row: Json) -> Json:
    tidy = {}
    for name, value in row.items():
        if name in _KEYS and isinstance(value, str):
            value = decode(value)
        elif isinstance(value, int) and name not in _WHOLE:
            value = float(value)
        if value is not None or name in _ALWAYS_PRESENT:
            tidy[name] = value
    return tidy


def _sorted(rows: list[Json]) -> list[Json]:
    """By group and class in natural order, and otherwise as the chart lists its metrics."""
    texts = natural_order({row[key] for row in rows for key in _KEYS if key in row})
    places = {text: place for place, text in enumerate(texts)}

    def place(row: Json) -> list[float]:
        own_class = "label" if "support" in row else ""
        keys = ("model", "by", "fold", own_class, "actual", "predicted")
        *groups, label = (places.get(row.get(key, ""), len(places)) for key in (*keys, "label"))
        return [*groups, row.pop("index", 0), label]

    return sorted(rows, key=place)
