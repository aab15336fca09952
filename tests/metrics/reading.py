"""Feeds a frame to a chart in each of the ways that rows can arrive, and reads the numbers back."""

import math
from dataclasses import dataclass

import vlmetrics as vm
from tests.reference import evaluate

FEEDS = ("rows", "summary", "live")
GROUPS = ("model", "by", "fold")
POOLED = "*"


@dataclass(frozen=True)
class Chart:
    spec: vm.Spec
    rows: list | None
    per_class: bool = False

    def records(self, **params):
        """From the real engine, by `(metric, *groups)`, or by `metric` where there are none."""
        return self._keyed(self.spec.values(self.rows, **params))

    def values(self, **params):
        return {key: record["value"] for key, record in self.records(**params).items()}

    def reference_records(self, **params):
        views = evaluate(self.spec.to_dict(), datasets=self.datasets, params=params)
        return self.records_in(views)

    def reference_values(self, **params):
        return _finite(self.reference_records(**params))

    def values_in(self, views):
        return _finite(self.records_in(views))

    def records_in(self, views):
        rows = [row for view in views.values() for row in view]
        sliced = {row["metric"] for row in rows if row.get("by") != POOLED}
        return self._keyed(
            row | {key: _decoded(row.get(key)) for key in (*GROUPS, "label")}
            for row in rows
            if row.get("fold") != POOLED
            and not (row.get("by") == POOLED and row["metric"] in sliced)
        )

    def notes(self):
        """What the chart prints under each number."""
        return {key: row["reading"]["note"] for key, row in self.reference_records().items()}

    def check(self, expected, **params):
        assert_close(self.values(**params), expected)
        assert_close(self.reference_values(**params), expected)

    @property
    def datasets(self):
        return None if self.rows is None else {"rows": self.rows}

    def _keyed(self, records):
        keyed = {}
        for record in records:
            names = (*GROUPS, "label") if self.per_class else GROUPS
            parts = [record[name] for name in names if record.get(name) is not None]
            key = (record["metric"], *parts) if parts else record["metric"]
            assert key not in keyed, f"{key} is reported twice"
            keyed[key] = record
        return keyed


def chart(frame, feed="rows", draw=vm.metric_table, **options):
    """Roles default to the columns of their own names. "text" is live data as a CSV gives it."""
    scores = [name for name in frame if name.startswith("proba_")]
    roles = {name: name for name in ("actual", "predicted", "score", "weight") if name in frame}
    options = roles | ({"score": scores} if scores else {}) | options
    per_class = options.get("average") == "per_class"
    if feed in ("rows", "summary"):
        return Chart(draw(frame, embed=feed, **options), None, per_class)
    rows = as_records(frame)
    if feed == "text":
        rows = [{key: "" if x is None else str(x) for key, x in row.items()} for row in rows]
    return Chart(draw(vm.Dataset("rows"), **options), rows, per_class)


def as_records(frame):
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


def assert_close(found, expected, tolerance=1e-9):
    """The same keys, and the same values. Whatever is not finite stands for undefined."""

    def agree(left, right):
        if left is None or right is None:
            return left is right
        return math.isclose(left, right, rel_tol=tolerance, abs_tol=tolerance)

    assert found.keys() == expected.keys(), f"only on one side: {found.keys() ^ expected.keys()}"
    wrong = [
        f"{key} is {found[key]}, not {value}"
        for key, value in expected.items()
        if not agree(found[key], _defined(value))
    ]
    assert not wrong, "\n".join(wrong)


def _finite(records):
    return {key: _defined(record["value"]) for key, record in records.items()}


def _defined(value):
    return float(value) if value is not None and math.isfinite(value) else None


def _decoded(key):
    return None if key in (None, POOLED) else key.partition(":")[2]
