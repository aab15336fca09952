"""Paired differences and p-values, against SciPy, statsmodels and DeLong's own formula."""

import duckdb
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score
from statsmodels.stats.contingency_tables import mcnemar

import vlmetrics as vm
from tests import predictions
from vlmetrics.charts.comparison import compare_models

every_embedding = pytest.mark.parametrize("embed", ["rows", "summary"])


def rival(spec):
    [row] = [row for row in spec.values() if "baseline" in row]
    return row


def delong(actual, first, second):
    """From every pair of a positive and a negative, as in the 1988 paper."""
    wins = [
        (1 + np.sign(score[actual == 1][:, None] - score[actual == 0][None, :])) / 2
        for score in (first, second)
    ]
    change = wins[0] - wins[1]
    variance = sum(change.mean(axis=a).var(ddof=1) / change.shape[1 - a] for a in (0, 1))
    return change.mean(), np.sqrt(variance)


@every_embedding
@pytest.mark.parametrize(
    ("gains", "losses"), [(0, 0), (1, 0), (9, 2), (40, 40), (700, 30), (2100, 2000)]
)
def test_mcnemar_is_exact(gains, losses, embed):
    new, old = np.repeat([[1, 0, 1, 0], [0, 1, 1, 0]], [gains, losses, 30, 5], axis=1)
    row = rival(
        compare_models(actual=np.ones_like(new), predicted={"old": old, "new": new}, embed=embed)
    )
    assert (row["model"], row["baseline"], row["test"]) == ("new", "old", "McNemar")
    assert row["p_value"] == pytest.approx(
        mcnemar([[30, gains], [losses, 5]]).pvalue, rel=1e-8, abs=0
    )
    assert row["difference"] == pytest.approx(new.mean() - old.mean())
    if gains:
        interval = stats.ttest_rel(new, old).confidence_interval()
        assert (row["difference_low"], row["difference_high"]) == pytest.approx(interval, abs=1e-9)


@every_embedding
def test_delong_with_ties(embed):
    stacked = predictions.binary(decimals=1)
    wide = predictions.side_by_side(stacked, "score")
    gap, error = delong(*(wide[name].to_numpy() for name in ("actual", "new", "old")))
    row = rival(compare_models(stacked.sample(frac=1, random_state=0), baseline="old", embed=embed))
    assert row["value"] == pytest.approx(roc_auc_score(wide["actual"], wide["new"]), abs=1e-9)
    assert row["difference_high"] == pytest.approx(gap + stats.norm.ppf(0.975) * error, abs=1e-9)
    assert row["p_value"] == pytest.approx(2 * stats.norm.sf(abs(gap) / error), rel=1e-7)


@pytest.mark.parametrize("rows", [2, 3, 12, 400, 20_000])
@pytest.mark.parametrize(("metric", "power"), [("mae", 1), ("mse", 2), ("rmse", 2)])
def test_paired_t(rows, metric, power):
    wide = predictions.side_by_side(predictions.regression(rows), "predicted")
    new, old = (abs(wide["actual"] - wide[name]) ** power for name in ("new", "old"))
    expected = stats.ttest_rel(new, old)
    row = rival(compare_models(wide, predicted=["old", "new"], metrics=[metric]))
    scale = np.sqrt(new.mean()) + np.sqrt(old.mean()) if metric == "rmse" else 1
    assert row["p_value"] == pytest.approx(expected.pvalue, rel=1e-7, abs=0)
    interval = np.array(expected.confidence_interval()) / scale
    assert (row["difference_low"], row["difference_high"]) == pytest.approx(interval, abs=1e-7)


def test_stacked_lazy_live_and_weighted_rows_agree():
    stacked, metrics = predictions.binary(), ["accuracy", "roc_auc", "brier_score_loss"]
    wide = predictions.side_by_side(stacked, "score")
    columns = {"score": ["new", "old"], "metrics": metrics, "by": "region"}
    expected = [pytest.approx(row) for row in compare_models(wide, **columns).values()]
    assert (
        compare_models(
            duckdb.from_df(stacked), metrics=metrics, by="region", embed="summary"
        ).values()
        == expected
    )
    assert compare_models(vm.Dataset(), **columns).values(wide.to_dict("records")) == expected
    doubled = compare_models(pd.concat([wide, wide]), **columns).values()
    assert compare_models(wide.assign(w=2), weight="w", **columns).values() == [
        pytest.approx(row) for row in doubled
    ]


def test_fractional_weights_give_a_difference_but_no_test():
    wide = predictions.side_by_side(predictions.binary(), "score").assign(w=0.5)
    row = rival(compare_models(wide, score=["old", "new"], weight="w"))
    assert "difference" in row
    assert row.keys().isdisjoint({"p_value", "difference_low"})


def test_a_class_that_only_a_rival_predicts_is_a_mistake():
    row = rival(
        compare_models(actual=list("aabb"), predicted={"old": list("aabb"), "new": list("aabc")})
    )
    assert row["value"] == 0.75


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda frame: frame.drop(index=3), "'old' has id 3 and 'new' does not"),
        (lambda frame: pd.concat([frame, frame.head(1)]), "id 0 more than once"),
        (
            lambda frame: frame.assign(
                actual=np.where(frame.index == 5, 1 - frame["actual"], frame["actual"])
            ),
            "for id 5.*differ in 'actual'",
        ),
        (lambda frame: frame.drop(columns="id"), "Name it with id"),
        (lambda frame: frame.drop(columns="model"), "one model only"),
    ],
)
def test_rows_that_do_not_pair_up_are_refused(spoil, cause):
    with pytest.raises(vm.InputError, match=cause):
        compare_models(spoil(predictions.binary()))


def test_a_metric_without_a_paired_test_is_refused():
    with pytest.raises(vm.InputError, match="'f1' has no paired test"):
        compare_models(predictions.binary(), metrics=["f1"])
