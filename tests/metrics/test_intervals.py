"""Wilson's and Student's intervals agree with statsmodels and SciPy. For DeLong's, see pROC."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import confusion_matrix
from statsmodels.stats.proportion import proportion_confint

from tests.metrics import samples
from tests.metrics.reading import FEEDS, assert_close, chart

every_feed = pytest.mark.parametrize("feed", FEEDS)


def check_bounds(table, wanted):
    for records in (table.records(), table.reference_records()):
        for side, name in enumerate(("low", "high")):
            found = {key: record.get(name) for key, record in records.items()}
            found = {key: None if x is None or np.isnan(x) else x for key, x in found.items()}
            assert_close(found, {key: pair and pair[side] for key, pair in wanted.items()})


def student(values):
    return stats.ttest_1samp(values, 0).confidence_interval()


@every_feed
def test_wilson(feed):
    frame = samples.with_whole_weights(samples.binary())
    wanted = {}
    for region, rows in samples.repeated(frame).groupby("region"):
        tn, fp, fn, tp = confusion_matrix(rows["actual"], rows["predicted"]).ravel()
        counts = {
            "accuracy": (tp + tn, fp + fn),
            "zero_one_loss": (fp + fn, tp + tn),
            "precision": (tp, fp),
            "recall": (tp, fn),
            "specificity": (tn, fp),
            "npv": (tn, fn),
        }
        for name, (hits, misses) in counts.items():
            trials = hits + misses
            bounds = proportion_confint(hits, trials, method="wilson") if trials else None
            wanted[name, region] = bounds
        wanted["f1", region] = None
    check_bounds(chart(frame, feed, metrics=[*counts, "f1"], by="region"), wanted)


@every_feed
def test_student_for_every_size_of_sample(feed):
    rng = np.random.default_rng(0)
    sizes = [*range(1, 35), 100]
    frame = pd.DataFrame({"size": np.repeat(sizes, sizes), "predicted": 0})
    frame["actual"] = rng.normal(1, 3, len(frame))
    wanted = {
        ("msd", str(size)): student(rows["actual"]) if size > 1 else None
        for size, rows in frame.groupby("size")
    }
    check_bounds(chart(frame, feed, metrics=["msd"], by="size"), wanted)


@every_feed
def test_student_for_weighted_losses(feed):
    frame = samples.with_whole_weights(samples.regression())
    error = samples.repeated(frame).eval("actual - predicted")
    absolute = student(error.abs())
    wanted = {
        "mae": absolute,
        "neg_mean_absolute_error": (-absolute.high, -absolute.low),
        "mse": student(error**2),
        "rmse": tuple(np.sqrt(student(error**2))),
        "r2": None,
    }
    check_bounds(chart(frame, feed, metrics=[*wanted]), wanted)


@every_feed
def test_one_fractional_weight_rules_intervals_out(feed):
    frame = samples.multiclass().assign(weight=1.0)
    frame.loc[frame.query("actual == 3 and predicted == 3").index[0], "weight"] = 1.5
    names = ["accuracy", "specificity", "roc_auc", "log_loss"]
    table = chart(frame, feed, metrics=names, average="per_class")
    assert not any("low" in record for record in table.records().values())
    assert set(table.notes().values()) == {"interval n/a"}
