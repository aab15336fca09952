"""Stand-ins for hosts that cannot run here. Each does to a spec what the host is known to do.

All take the spec's JSON text, as a user pastes it, and return the spec that the host would draw.
"""

import json
import re

import numpy as np
import pandas as pd

_PERIODS = {"hour": "h", "day": "D", "week": "W", "month": "M", "quarter": "Q", "year": "Y"}


def records(frame):
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


def power_bi(text, frame, row_limit=30_000):
    """Each field goes to the column of its name. The measure sums such a column, or counts rows."""
    *columns, measure = (field["name"] for field in json.loads(text)["usermeta"]["dataset"])
    for place, name in enumerate([*columns, measure]):
        text = text.replace(f"__{place}__", name)
    spec = json.loads(text)
    del spec["$schema"], spec["usermeta"]
    merged = frame.assign(**{measure: frame.get(measure, 1)})
    merged = merged.groupby(list(dict.fromkeys(columns)), dropna=False)[measure].sum().reset_index()
    return spec | {"datasets": {"dataset": records(merged.head(row_limit))}}


def wandb(text, fields, runs):
    """`runs` holds each run's table under its id and name."""
    spec = json.loads(re.sub(r"\$\{field:(\w+)\}", lambda found: fields[found[1]], text))
    rows = [
        row | {"id": run_id, "name": name}
        for (run_id, name), table in runs.items()
        for row in records(table.head(10_000))
    ]
    return spec | {"datasets": {"wandb": rows}}


def dvc(text, x, y, revisions):
    """`revisions` holds each revision's CSV file as a frame."""
    spec = json.loads(text.replace("<DVC_METRIC_X>", x).replace("<DVC_METRIC_Y>", y))
    assert spec["data"]["values"] == "<DVC_METRIC_DATA>"
    spec["data"]["values"] = [
        {"filename": "predictions.csv", "field": y, "rev": revision}
        | {name: "" if cell is None else str(cell) for name, cell in row.items()}
        for revision, table in revisions.items()
        for row in records(table)
    ]
    return spec


def databricks(text, frame):
    return json.loads(text) | {"datasets": {"databricks_query": records(frame)}}


def dashboard(text, search):
    """Kibana and OpenSearch Dashboards. `search` answers the spec's `url` with a response."""
    spec = json.loads(text)
    url = spec["data"].pop("url")
    assert url["%context%"] is True
    assert "query" not in url["body"], "the host refuses a query beside %context%"
    spec["data"]["values"] = search(url)
    spec["config"].pop("kibana", None)
    if "layer" in spec:
        spec["autosize"] = {"type": "fit", "contains": "padding"} | spec["autosize"]
    return spec


def index_of(frame):
    """A search over these documents, with fractions in 32-bit fields, as by default."""
    stored = frame.apply(
        lambda column: column.astype("float32").astype(float) if column.dtype == float else column
    )

    def search(url):
        answers = {
            name: _composite(stored, request)
            if "composite" in request
            else {"doc_count": len(frame)}
            for name, request in url["body"]["aggs"].items()
        }
        return {"timed_out": False, "_shards": {"failed": 0}, "aggregations": answers}

    return search


def _composite(frame, request):
    keys = pd.DataFrame(
        {
            name: _keys(frame, *next(iter(source.items())))
            for named in request["composite"]["sources"]
            for name, source in named.items()
        }
    )
    groups = [*keys.groupby(list(keys), dropna=False).indices.values()]
    keys, columns = records(keys), {name: frame[name].to_numpy() for name in frame}
    buckets = [
        {"key": keys[places[0]], "doc_count": len(places)}
        | {
            name: _stats(columns[sub["stats"]["field"]][places])
            for name, sub in request.get("aggs", {}).items()
        }
        for places in groups[: request["composite"]["size"]]
    ]
    return {"buckets": buckets}


def _keys(frame, kind, settings):
    assert settings["missing_bucket"] is True
    values = frame[settings["field"]]
    if kind == "histogram":
        nudge = re.fullmatch(r"_value \+ Math.abs\(_value\) \* (.*)", settings["script"])[1]
        step = settings["interval"]
        return np.floor((values + values.abs() * float(nudge)) / step) * step
    if kind == "date_histogram":
        periods = pd.to_datetime(values).dt.to_period(_PERIODS[settings["calendar_interval"]])
        return (periods.dt.start_time - pd.Timestamp(0)) // pd.Timedelta(milliseconds=1)
    assert kind == "terms"
    return values


def _stats(values):
    present = [float(value) for value in values if value == value]
    return {
        "count": len(present),
        "min": min(present, default=None),
        "max": max(present, default=None),
        "avg": sum(present) / len(present) if present else None,
        "sum": sum(present),
    }
