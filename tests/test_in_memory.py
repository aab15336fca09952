"""The shortcuts for rows in memory give what a plain group-by gives."""

import numpy as np
import pandas as pd
import pytest

from vlmetrics.data.runners.in_memory import InMemory
from vlmetrics.vega.derived import Measure, Pass

ROWS = 70_000
_rng = np.random.default_rng(0)
KEYS = {
    "codes": _rng.integers(-1, 5, ROWS).astype(np.int32),
    "wide": _rng.integers(0, 10**12, ROWS),
    "rounded": _rng.normal(size=ROWS).round(2),
    "rounded but one": np.append(_rng.random(ROWS - 1).round(1), 0.123456789),
    "continuous": _rng.normal(size=ROWS),
    "some last bits apart": np.append(_rng.random(ROWS - 99), 0.5 + _rng.permutation(99) * 2e-16),
    "all last bits apart": -1 - _rng.integers(0, 999, ROWS) * 2.0**-52,
    "sorted": np.sort(_rng.integers(0, 999, ROWS)) / 7,
}
FRAME = pd.DataFrame({**KEYS, "value": _rng.integers(0, 9, ROWS) / 4, "row": np.arange(ROWS)})
TABLE = InMemory({name: FRAME[name].to_numpy() for name in FRAME}, ROWS)
every_key = pytest.mark.parametrize(
    "keys", [[key] for key in KEYS] + [[a, b] for a in ("codes", "wide") for b in KEYS if a != b],
    ids=", ".join,
)  # fmt: skip


@pytest.fixture(autouse=True)
def small_shares(monkeypatch):
    for module in ("in_memory", "sorting"):
        monkeypatch.setattr(f"vlmetrics.data.runners.{module}.SHARE", 30_000)


@every_key
def test_totals(keys):
    ops = ["sum", "min", "max"]
    measures = [Measure(op, "value", op) for op in ops]
    found = TABLE.aggregate_after(lambda rows: rows, keys, measures).collect()
    wanted = FRAME.groupby(keys)["value"].agg(ops).reset_index()
    np.testing.assert_array_equal(found.to_numpy(), wanted.to_numpy())


@every_key
def test_running_sums_take_in_ties(keys):
    *partition, order = keys
    step = Pass((Measure("sum", "value", "running"),), tuple(partition), order, descending=True)
    found = TABLE.run_pass(step).collect().sort("row")["running"]
    totals = FRAME.groupby(keys)["value"].sum()[::-1]
    running = (totals.groupby(partition) if partition else totals).cumsum().rename("running")
    np.testing.assert_array_equal(found, FRAME.join(running, on=keys)["running"])
