"""The points that charts draw, against scikit-learn's and SciPy's."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics
from sklearn.calibration import calibration_curve

import vlmetrics as vm
from tests import predictions

TIED = predictions.binary().query("model == 'new'")[["actual", "score"]]
TIED = TIED.assign(weight=np.random.default_rng(1).integers(1, 4, len(TIED)))
every_embedding = pytest.mark.parametrize("embed", ["rows", "summary"])


def items(engines, spec, kind, **run):
    [render] = engines.run(spec.to_dict(), "5.23", marks=True, **run)
    assert render.warnings == []
    return [item for mark in render.marks if mark["type"] == kind for item in mark["items"]]


def vertices(engines, spec, x="x", y="y", kind="line", **run):
    rows = [item["datum"] for item in items(engines, spec, kind, **run)]
    return np.array([(row[x], row[y]) for row in rows if y in row])


def scikit_learns(name, actual, score, weight):
    fpr, tpr, _ = metrics.roc_curve(actual, score, sample_weight=weight, drop_intermediate=False)
    precision, recall, _ = metrics.precision_recall_curve(actual, score, sample_weight=weight)
    share = np.average(actual, weights=weight)
    alerted = tpr * share + fpr * (1 - share)
    return {
        "roc_curve": np.c_[fpr, tpr],
        "pr_curve": np.c_[recall, precision][::-1],
        "det_curve": stats.norm.ppf(np.c_[fpr, 1 - tpr]).clip(-3.3, 3.3),
        "gain_curve": np.c_[alerted, tpr],
        "lift_curve": np.c_[alerted[1:], tpr[1:] / alerted[1:]],
    }[name]


@every_embedding
@pytest.mark.parametrize("name", ["roc_curve", "pr_curve", "det_curve", "gain_curve", "lift_curve"])
def test_a_curve_passes_through_every_point_in_order(name, embed, engines):
    drawn = vertices(engines, getattr(vm, name)(TIED, weight="weight", embed=embed))
    assert drawn == pytest.approx(scikit_learns(name, *TIED.to_numpy().T), abs=1e-9)


def test_vertical_runs_keep_their_order(engines):
    drawn = vertices(engines, vm.roc_curve(actual=[1, 0, 1, 0], score=[0.9, 0.7, 0.5, 0.3]))
    assert drawn.tolist() == [[0, 0], [0, 0.5], [0.5, 0.5], [0.5, 1], [1, 1]]


@pytest.mark.parametrize("live", [False, True])
def test_a_long_curve_is_thinned_to_within_a_pixel(live, engines):
    frame = predictions.binary(20_000, decimals=12).query("model == 'new'")[["actual", "score"]]
    spec = vm.roc_curve(vm.Dataset("rows") if live else frame)
    drawn = vertices(engines, spec, datasets={"rows": frame.to_dict("records")} if live else None)
    exact = scikit_learns("roc_curve", frame["actual"], frame["score"], None)
    assert 500 < len(drawn) < 1_100
    assert len(spec.to_json()) < 200_000
    heights = np.interp(exact.sum(axis=1), drawn.sum(axis=1), drawn[:, 1])
    assert abs(heights - exact[:, 1]).max() * 320 < 1


@every_embedding
@pytest.mark.parametrize("strategy", ["uniform", "quantile"])
@pytest.mark.parametrize("bins", [5, 10])
def test_calibration_bins(bins, strategy, embed, engines):
    spec = vm.calibration_curve(TIED, bins=bins, strategy=strategy, embed=embed)
    expected = calibration_curve(TIED["actual"], TIED["score"], n_bins=bins, strategy=strategy)
    drawn = vertices(engines, spec, "predicted_share", "observed_share")
    assert drawn == pytest.approx(np.c_[expected[1], expected[0]], abs=1e-9)


@every_embedding
def test_net_benefit_at_every_threshold(embed):
    rows = vm.decision_curve(TIED, embed=embed).values()
    assert [row["threshold"] for row in rows] == [step / 100 for step in range(100)]
    for row in rows:
        cut = row["threshold"]
        _, fp, _, tp = metrics.confusion_matrix(TIED["actual"], TIED["score"] >= cut).ravel()
        assert row["value"] == pytest.approx((tp - fp * cut / (1 - cut)) / len(TIED)), cut


def test_density_counts_every_row_and_keeps_the_extreme_one(engines):
    frame = predictions.regression(20_000).query("model == 'new'")[["actual", "predicted"]]
    spec = vm.prediction_error(
        pd.concat([frame, pd.DataFrame({"actual": [140.5], "predicted": [20.25]})])
    )
    cells, points = (
        [item["datum"] for item in items(engines, spec, kind)] for kind in ("rect", "symbol")
    )
    assert sum(row["count"] for row in cells + points) == 20_001
    assert len(points) < 500
    assert (20.25, 140.5) in [(row["x"], row["y"]) for row in points]


def test_each_slice_is_drawn_under_its_own_heading(engines):
    frame = pd.DataFrame(
        {"actual": [0, 1] * 2, "score": [0.1, 0.9, 0.9, 0.1], "site": ["s10", "s10", "s2", "s2"]}
    )
    spec = vm.roc_curve(frame, by="site")
    headings = {
        item["datum"]["by"][-3:]: item["x"]
        for item in items(engines, spec, "text")
        if "by" in item["datum"] and "value" not in item["datum"] and item["y"] < 1
    }
    assert headings[":s2"] < headings["s10"]
    for item in items(engines, spec, "line"):
        assert 0 <= item["x"] - headings[item["datum"]["by"][-3:]] <= 321


@every_embedding
def test_a_metric_over_time_has_a_point_for_each_week(embed, engines):
    frame = predictions.binary().query("model == 'new'").drop(columns="model")
    weeks = pd.to_datetime(frame["day"]).dt.to_period("W").dt.start_time.dt.strftime("%Y-%m-%d")
    expected = (frame["actual"] == (frame["score"] >= 0.5)).groupby(weeks).mean()
    spec = vm.metric_table(frame, metrics=["accuracy"], by="day", unit="week", embed=embed)
    assert {row["by"]: row["value"] for row in spec.values()} == pytest.approx(expected.to_dict())
    assert vertices(engines, spec, "time", "value")[:, 1] == pytest.approx(expected.to_numpy())
