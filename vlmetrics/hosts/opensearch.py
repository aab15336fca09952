"""Vega panels in OpenSearch Dashboards."""

from __future__ import annotations

from dataclasses import dataclass

from vlmetrics.data.live import Delivery
from vlmetrics.hosts.search import SearchDashboard
from vlmetrics.vega.transforms import Json


@dataclass(frozen=True)
class OpenSearch(SearchDashboard):
    """A spec with its own query, which follows the dashboard's filters and time range."""

    host = "OpenSearch Dashboards"

    def finish(self, document: Json, delivery: Delivery) -> Json:
        document = super().finish(document, delivery)
        if "layer" in document:
            return document
        # The host tries to fit even a page of plots, and prints Vega-Lite's refusal over it.
        return {
            **document,
            "autosize": {**document["autosize"], "type": "pad"},
            "config": {**document["config"], "kibana": {"hideWarnings": True}},
        }
