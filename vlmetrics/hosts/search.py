"""For dashboards over a search index: the spec's own query, and how to read the response."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import reduce
from typing import Annotated, Any

from vlmetrics.data.live import Caution, Delivery, Live
from vlmetrics.data.roles import Roles
from vlmetrics.errors import InputError
from vlmetrics.hosts.floats import FLOAT_ERROR, as_written
from vlmetrics.vega.derived import Named, Total
from vlmetrics.vega.expr import Expr, Field, array, formatted, member, op, where
from vlmetrics.vega.transforms import Json, calculate, derive

SCORE_STEP = 0.001
MOST_BUCKETS = 30_000
"""A server refuses more than 65,535 in all, and a query may hold two aggregations."""
_bucket = Field("bucket")


@dataclass(frozen=True)
class SearchDashboard(Live):
    """Asks for a count of the documents with each combination of values.

    Where those are too many, the chart falls back on a second count, with numbers grouped in steps.
    """

    index: Annotated[str, "The index or pattern to search."] = "predictions"
    time_field: Annotated[str | None, "The field that the time picker filters; '' for none."] = (
        "@timestamp"
    )
    buckets: Annotated[int, "The most combinations of values to ask for."] = 10_000
    step: Annotated[
        float | None, "Beyond those, group numbers in steps of this. Default: 0.001 for one score."
    ] = None

    name = "response"
    fills_panel = True

    def __post_init__(self) -> None:
        if not (isinstance(self.index, str) and self.index.strip()):
            raise InputError(f"index must name an index or a pattern, not {self.index!r}.")
        if not (isinstance(self.buckets, int) and 0 < self.buckets <= MOST_BUCKETS):
            raise InputError(f"buckets must be from 1 to {MOST_BUCKETS:,}, not {self.buckets!r}.")
        step = self.step
        if step is not None and not (isinstance(step, int | float) and 0 < step < math.inf):
            raise InputError(f"step must be a number above 0, not {step!r}.")

    def deliver(self, roles: Roles, options: Mapping[str, Any]) -> Delivery:
        step = self.step or (SCORE_STEP if [*roles.numbers] == ["score"] else None)
        step = step if roles.numbers else None
        aggregations = {
            "all": {"filter": {"match_all": {}}},
            "exact": self._counts(roles, options.get("unit"), None),
            **({"stepped": self._counts(roles, options.get("unit"), step)} if step else {}),
        }
        url = {
            "%context%": True,
            **({"%timefield%": self.time_field} if self.time_field else {}),
            "index": self.index,
            "body": {"size": 0, "aggs": aggregations},
        }
        cells = _cells(roles, bool(step))
        response = op("peek", op("data", self.name))
        when = f", in the time range of {self.time_field!r}" if self.time_field else ""
        return Delivery(
            {"name": self.name, "url": url},
            replace(roles, weight=roles.weight or "doc_count"),
            [*self._bucket_rows(bool(step)), *derive(cells.values())],
            cells,
            _cautions(roles, step),
            has_rows=response
            & _at(response, "aggregations")
            & _at(response, "aggregations", "all", "doc_count"),
            note=f"The chart searches {self.index!r}{when}. Labels must be keyword fields, "
            "booleans or numbers.",
        )

    def finish(self, document: Json, delivery: Delivery) -> Json:
        if "layer" in document and {document["width"], document["height"]} != {"container"}:
            raise InputError(
                f"{self.host} fits a chart to its panel, and warns of any other size. "
                "Leave width and height out."
            )
        return document

    def _counts(self, roles: Roles, unit: str | None, step: float | None) -> Json:
        sources = []
        for role, column in roles.columns.items():
            # Without missing_bucket, a document that lacks a field would vanish uncounted.
            source = {"field": column, "missing_bucket": True}
            if role == "by" and unit:
                sources.append({role: {"date_histogram": {**source, "calendar_interval": unit}}})
            elif step and role in roles.numbers:
                # A float field holds 0.9 as 0.89999998, which belongs in the step from 0.9 up.
                nudge = f"_value + Math.abs(_value) * {FLOAT_ERROR}"
                sources.append({role: {"histogram": {**source, "interval": step, "script": nudge}}})
            elif role != "weight":
                sources.append({role: {"terms": source}})
        summed = [*(roles.numbers if step else ()), *(["weight"] if roles.weight else ())]
        stats = {role: {"stats": {"field": roles.columns[role]}} for role in summed}
        composite = {"size": self.buckets, "sources": sources}
        return {"composite": composite, **({"aggs": stats} if stats else {})}

    def _bucket_rows(self, can_step: bool) -> list[Json]:
        # A pattern that matches no index gives a response without aggregations.
        answers = Field("aggregations")
        buckets = _at(answers, "exact", "buckets")
        if can_step:
            complete = op("length", buckets) < self.buckets
            buckets = where(complete, buckets, _at(answers, "stepped", "buckets"))
        return [
            calculate("buckets", where(answers, buckets, array([]))),
            {"flatten": ["buckets"], "as": [_bucket.name]},
        ]


def _cells(roles: Roles, can_step: bool) -> dict[str, Expr]:
    cells = {role: _at(_bucket, "key", role) for role in roles.columns}
    for role in roles.numbers:
        value = cells[role]
        if can_step:
            # The mean lies within its step, so a threshold on a step's edge still counts exactly.
            stats = _at(_bucket, role)
            mean = where(_is_mixed(stats), _at(stats, "avg"), _at(stats, "min"))
            value = where(stats, mean, value)
        cells[role] = Named(f"written_{role}", as_written(Named(f"stored_{role}", value)))
    weights = _at(_bucket, "weight")
    summed = where(_at(weights, "min") >= 0, _at(weights, "sum"), None)
    return {**cells, "weight": summed if roles.weight else _at(_bucket, "doc_count")}


def _cautions(roles: Roles, step: float | None) -> list[Caution]:
    documents = _at(_bucket, "doc_count")
    counted = Total("counted_documents", documents)
    matched = Total("matched_documents", _at(Field("aggregations"), "all", "doc_count"), "max")
    shortfall = formatted(counted, ",") + " of " + formatted(matched, ",") + " documents"
    failed = Field("timed_out") | _at(Field("_shards"), "failed")
    cautions = [
        Caution(counted < matched, "The response was cut short: " + shortfall),
        Caution(
            Total("failed_search", where(failed, 1, 0), "max") > 0,
            "The search timed out or failed in part: data is missing",
        ),
    ]
    if step:
        mixed = (_at(_bucket, role) & _is_mixed(_at(_bucket, role)) for role in roles.numbers)
        merged = Total("merged_values", where(reduce(Expr.__or__, mixed), 1, 0), "max")
        cautions.append(Caution(merged > 0, f"Approximate: values grouped in steps of {step:g}"))
    if roles.weight:
        weights = _at(_bucket, "weight")
        lost = where(_at(weights, "min") < 0, documents, documents - _at(weights, "count"))
        unweighed = Total("unweighed_documents", lost)
        text = "Documents left out for missing or negative weights: " + formatted(unweighed, ",")
        cautions.append(Caution(unweighed > 0, text))
    return cautions


def _is_mixed(stats: Expr) -> Expr:
    return _at(stats, "min") < _at(stats, "max")


def _at(owner: Expr, *path: str) -> Expr:
    return reduce(member, path, owner)
