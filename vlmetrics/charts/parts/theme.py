"""Colours and type. Text takes its colour from the config alone, so one view suits any theme."""

from __future__ import annotations

from vlmetrics.vega.transforms import Json

# Okabe and Ito's colours for colour-blind readers, then three of Paul Tol's.
PALETTE = (
    "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9",
    "#D55E00", "#999933", "#AA4499", "#44AA99", "#8C6D31",
)  # fmt: skip
NEUTRAL = "#8A8F98"
CAUTION = "#C96A00"
SHADES = ("#F2F7FC", "#6BAED6", "#08408B")
ON_LIGHT_SHADE, ON_DARK_SHADE = "#1B1F24", "#FFFFFF"
MUTED = 0.8
"""The opacity of secondary text."""
CHARACTER_WIDTH = 6.3
GRID: Json = {"color": NEUTRAL, "opacity": 0.22}
DASHED: Json = {"color": NEUTRAL, "strokeDash": [4, 4]}
TICK_LABELS: dict[str, Json] = {
    "x": {"baseline": "top", "dy": 7},
    "y": {"align": "right", "dx": -7},
}

_BACKGROUND_AND_INK = {
    "light": ("#FFFFFF", "#24292F"),
    "dark": ("#16181D", "#E3E6EA"),
    # The grey with about equal contrast against white and against a dark page.
    "auto": ("transparent", "#7B818A"),
}


def config(theme: str) -> Json:
    background, ink = _BACKGROUND_AND_INK[theme]
    return {
        "background": background,
        "font": "Helvetica, Arial, sans-serif",
        "padding": 12,
        # Generated descriptions would read out internal keys; the text itself stays readable.
        "aria": False,
        "view": {"stroke": None},
        "text": {"color": ink, "fontSize": 11},
        "title": {"color": ink, "fontSize": 15, "anchor": "start", "frame": "group", "offset": 6},
        "legend": {"labelColor": ink, "titleColor": ink, "labelFontSize": 11},
        "axis": {
            "labelColor": ink,
            "titleColor": ink,
            "labelFontSize": 11,
            "titleFontSize": 11,
            "titleFontWeight": "normal",
            "domain": False,
            "ticks": False,
            "labelPadding": 6,
            "gridColor": NEUTRAL,
            "gridOpacity": GRID["opacity"],
        },
    }
