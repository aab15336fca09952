"""Runs specs in the real Vega engine, through vl-convert."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from vlmetrics.vega.expr import Expr, Field, chain, is_finite, op, replaced, where
from vlmetrics.vega.transforms import Json, calculate

_VEGA_LITE = "5.21"
IMAGE_FORMATS = ("svg", "png", "pdf")


def render(document: Json, image_format: str, scale: float = 2) -> bytes:
    import vl_convert

    options = _options(document)
    if image_format == "svg":
        return vl_convert.vegalite_to_svg(document, **options).encode()
    if image_format == "png":
        return vl_convert.vegalite_to_png(document, scale=scale, **options)
    return vl_convert.vegalite_to_pdf(document, **options)


def editor_url(document: Json) -> str:
    import vl_convert

    return vl_convert.vegalite_to_url(document)


@cache
def scripts() -> str:
    """Vega, Vega-Lite and vega-embed as one script that defines `vegaEmbed`."""
    import vl_convert

    # Every bundle holds Vega 6, which warns about the output of Vega-Lite 5.
    return vl_convert.javascript_bundle(vl_version="6.4")  # type: ignore[call-arg]


def probe(fields: Sequence[str]) -> Json:
    """A view that exposes these fields of its rows to `read_probes`.

    Scenegraphs omit each mark's datum, and text marks round numbers, so the row travels as
    JSON in a point's description.
    """
    pairs = [part for name in fields for part in (f',"{name}":', _json_of(Field(name)))]
    return {
        "transform": [calculate("probed", chain("+", ['{"probe":1', *pairs, "}"]))],
        "mark": "point",
        "encoding": {"description": {"field": "probed"}},
    }


def read_probes(document: Json) -> list[Json]:
    import vl_convert

    scene = vl_convert.vegalite_to_scenegraph(document, **_options(document))
    rows = [json.loads(text, strict=False) for text in _descriptions(scene["scenegraph"])]
    return [{name: value for name, value in row.items() if name != "probe"} for row in rows]


def _json_of(value: Expr) -> Expr:
    escaped = replaced(value, r'["\\]', r"\$&")
    number = where(is_finite(value), "" + value, "null")
    return where(op("isString", value), '"' + escaped + '"', number)


def _descriptions(scene: Any) -> Iterator[str]:
    if scene.get("description", "").startswith('{"probe"'):
        yield scene["description"]
    for item in scene.get("items", ()):
        yield from _descriptions(item)


def _options(document: Json) -> dict[str, Any]:
    # The engine may fetch the one address that the user gave, and nothing else.
    url = document.get("data", {}).get("url")
    return {"vl_version": _VEGA_LITE, "allowed_base_urls": [url] if isinstance(url, str) else []}
