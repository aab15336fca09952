"""Vega panels in Kibana."""

from __future__ import annotations

from dataclasses import dataclass

from vlmetrics.data.live import Delivery
from vlmetrics.hosts.search import SearchDashboard
from vlmetrics.vega.transforms import Json


@dataclass(frozen=True)
class Kibana(SearchDashboard):
    """A spec with its own query, which follows the dashboard's filters and time range."""

    host = "Kibana"

    def finish(self, document: Json, delivery: Delivery) -> Json:
        config = document["config"]
        # Kibana would give every area a line, a gradient and a fainter fill.
        area = {"line": False, "fillOpacity": 1, "color": config["text"]["color"]}
        return {**super().finish(document, delivery), "config": {**config, "area": area}}
