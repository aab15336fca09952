"""HTML that draws specs with no network."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from html import escape

from vlmetrics.vega import engine
from vlmetrics.vega.transforms import Json

_STYLE = """<style>
.vlmetrics { font: 13px Helvetica, Arial, sans-serif; margin: 0 0 24px; }
.vlmetrics-controls { position: sticky; top: 0; z-index: 1; background: inherit; }
.vlmetrics-controls .vega-bind { display: inline-block; margin: 10px 12px 4px; }
.vlmetrics-controls label { display: inline-flex; align-items: center; gap: 6px; }
.vlmetrics-controls input[type=range] { width: 320px; }
.vlmetrics-controls input[type=number] { width: 72px; }
.vlmetrics .vlmetrics-chart { display: block; box-sizing: border-box; max-height: none; }
</style>"""

# Each script finds its own chart, so that fragments need no ids and can repeat on a page.
_CHART = """<div class="vlmetrics" style="{colours}">
<div class="vlmetrics-controls"></div><div class="vlmetrics-chart" style="{size}"></div>
<script>
{{
  const [controls, chart] = document.currentScript.parentElement.children;
  const actions = {{export: true, source: false, compiled: false, editor: false}};
  vegaEmbed(chart, {spec}, {{mode: "vega-lite", renderer: "svg", bind: controls, actions}});
}}
</script>
</div>"""

_PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<link rel="icon" href="data:,">
</head>
<body style="{colours}">
{body}
</body>
</html>
"""


def page(
    documents: Sequence[Json], title: str = "", fragment: bool = False, scripts: bool = True
) -> str:
    library = [_script(engine.scripts())] if scripts else []
    body = "\n".join([_STYLE, *library, *map(_chart, documents)])
    if fragment:
        return body + "\n"
    first = documents[0] if documents else {}
    name = escape(title or first.get("title", "").strip() or "vlmetrics")
    heading = (
        f'<h1 style="font: bold 20px Helvetica, Arial, sans-serif; margin: 12px">{name}</h1>\n'
    )
    return _PAGE.format(title=name, colours=_colours(first), body=heading * bool(title) + body)


def _chart(document: Json) -> str:
    # The bundled Vega-Lite is newer than the schema that the spec names, and would say so.
    spec = {key: value for key, value in document.items() if key != "$schema"}
    text = json.dumps(spec, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    size = "height: 85vh" if document.get("height") == "container" else ""
    return _CHART.format(spec=text, colours=_colours(document), size=size)


def _script(code: str) -> str:
    return "<script>" + re.sub("</(?=script)", r"<\\/", code, flags=re.IGNORECASE) + "</script>"


def _colours(document: Json) -> str:
    config = document.get("config", {})
    background, ink = config.get("background", ""), config.get("text", {}).get("color", "")
    return escape(f"background: {background}; color: {ink}")
