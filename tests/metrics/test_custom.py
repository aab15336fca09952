"""Metric sets, tweaks, and metrics that users declare."""

import math

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk

import vlmetrics as vm
from tests.metrics import samples
from tests.metrics.reading import FEEDS, Chart, chart
from vlmetrics import formulas as f

every_feed = pytest.mark.parametrize("feed", FEEDS)

PROFIT = vm.Metric("profit", 100 * f.tp - 5 * f.fp)
PER_ROW = vm.Metric("per_row", (100 * f.tp - 5 * f.fp) / f.n)
DOUBT = vm.Metric("doubt", f.mean(1 - f.probability_of_actual), direction="minimize")


def profits(rows):
    cells = sk.multilabel_confusion_matrix(rows.actual, rows.predicted, sample_weight=rows.weight)
    return 100 * cells[:, 1, 1] - 5 * cells[:, 0, 1], cells[:, 1].sum(axis=1)


@every_feed
@pytest.mark.parametrize("average", ["macro", "weighted", "micro"])
def test_counts_are_averaged_in_each_group(average, feed):
    frame, wanted = samples.multiclass(), {}
    for region, rows in frame.groupby("region"):
        each, support = profits(rows)
        mean = np.average(each, weights=support if average == "weighted" else None)
        wanted["profit", region] = each.sum() if average == "micro" else mean
        wanted["per_row", region] = mean / rows["weight"].sum()
    chart(frame, feed, metrics=[PROFIT, PER_ROW], average=average, by="region").check(wanted)


@every_feed
def test_the_explorer_follows_its_slider(feed):
    frame = samples.binary().drop(columns="predicted")
    explorer = chart(frame, feed, vm.threshold_explorer, metrics=[PROFIT, DOUBT])
    doubt = np.average((frame["actual"] - frame["score"]).abs(), weights=frame["weight"])
    for threshold in (0.5, 0.17):
        shown = explorer.spec.values(explorer.rows, threshold=threshold)
        found = {row.get("metric"): row.get("value") for row in shown}
        labelled = frame.assign(predicted=(frame["score"] >= threshold).astype(int))
        assert found["profit"] == pytest.approx(profits(labelled)[0][1], rel=1e-9)
        assert found["doubt"] == pytest.approx(doubt, rel=1e-9)


PER_ROW_LOSSES = {
    "lopsided": (
        f.mean(f.where(f.error > 0, 3 * f.error, -f.error)),
        lambda e: np.where(e > 0, 3 * e, -e).mean(),
    ),
    "close": (f.mean(abs(f.error) <= 2), lambda e: (e.abs() <= 2).mean()),
    "any_over": (f.largest(f.error < -8), lambda e: (e < -8).max()),
    "short": (f.total((f.error > 0) * f.error), lambda e: e[e > 0].sum()),
    "capped": (f.mean(f.clamp(f.error, -math.inf, 1)), lambda e: e.clip(upper=1).mean()),
    "doubling": (f.mean(2**f.error), lambda e: (2**e).mean()),
    "p90": (
        f.quantile(f.error, 0.9),
        lambda e: np.quantile(e, 0.9, method="averaged_inverted_cdf"),
    ),
    "p100": (f.quantile(f.error, 1), lambda e: e.max()),
    "p0": (f.quantile(f.error, 0), lambda e: e.min()),
    "spread": (
        f.median(abs(f.error - f.median(f.error))),
        lambda e: (e - e.median()).abs().median(),
    ),
    "log_of_negative": (f.mean(f.log(f.error)), lambda e: None),
    "with_gaps": (f.mean(f.where(f.error > 0, f.error, None)), lambda e: None),
}


@every_feed
def test_per_row_losses(feed):
    frame = samples.with_whole_weights(samples.regression())
    wanted = {
        (name, region): direct(rows["actual"] - rows["predicted"])
        for region, rows in samples.repeated(frame).groupby("region")
        for name, (_, direct) in PER_ROW_LOSSES.items()
    }
    metrics = [vm.Metric(name, formula) for name, (formula, _) in PER_ROW_LOSSES.items()]
    chart(frame, feed, metrics=metrics, by="region").check(wanted)


@every_feed
def test_a_loss_over_the_classes_of_a_row(feed):
    frame = samples.unweighted(samples.multiclass())
    length = f.sqrt(f.over_classes("+", f.probability**2))
    spherical = vm.Metric("spherical", f.mean(f.probability_of_actual / length))
    scores = frame.filter(like="proba_").to_numpy()
    direct = scores[np.arange(len(frame)), frame["actual"]] / np.linalg.norm(scores, axis=1)
    chart(frame, feed, metrics=[spherical]).check({"spherical": direct.mean()})


@every_feed
def test_gaps_between_slices(feed):
    frame = samples.unweighted(samples.binary())
    slices = [rows for _, rows in frame.groupby("region")]
    wanted = {
        name: np.ptp([score(rows["actual"], rows["predicted"]) for rows in slices])
        for name, score in (("precision", sk.precision_score), ("accuracy", sk.accuracy_score))
    }
    metrics = [vm.Metric(name, f.gap(vm.metric(name).expr)) for name in wanted]
    chart(frame, feed, metrics=metrics, by="region").check(wanted)


def test_tweaks_in_python_and_as_text():
    frame = samples.unweighted(samples.binary())
    gain = vm.Metric("gain", lambda prize=1: prize * f.tp)
    metrics = [vm.metric("f_meas", beta=2, name="F2"), "F3 = fbeta_score(beta=3)"]
    metrics += [gain.tweak(prize=7), gain, "plain=balanced_accuracy(adjusted=false)"]
    t, p = frame["actual"], frame["predicted"]
    wanted = {f"F{beta}": sk.fbeta_score(t, p, beta=beta) for beta in (2, 3)}
    wanted |= {"gain(prize=7)": 7 * (t & p).sum(), "gain": (t & p).sum()}
    chart(frame, metrics=metrics).check(wanted | {"plain": sk.balanced_accuracy_score(t, p)})


def test_costs_as_records_by_class_name():
    costs = [{"truth": "ill", "estimate": "well", "cost": 10}]
    spec = vm.metric_table(
        pd.DataFrame({"actual": ["ill", "well"], "score": [0.75, 0.5]}),
        positive="ill",
        metrics=[vm.metric("classification_cost", costs=costs)],
    )
    Chart(spec, None).check({"classification_cost": 10 * 0.25 / 2})


REFUSED = {
    "one chart for each": lambda: ["rmse", "accuracy"],
    "listed twice": lambda: ["f1", "f1"],
    "is empty": lambda: [],
    "Did you mean 'precision'": lambda: ["precison"],
    "Did you mean 'beta'": lambda: ["f_meas(bta=2)"],
    "takes no parameters": lambda: ["accuracy(k=1)"],
    "Write it like": lambda: ["f_meas(2)"],
    "Cannot build 'huber_loss": lambda: ["huber_loss(delta=wide)"],
    "k must be a whole number": lambda: ["top_k_accuracy(k=1.5)"],
    "adjusted must be True or False": lambda: ["balanced_accuracy(adjusted=no)"],
    "Only a loss takes neg_": lambda: ["neg_accuracy"],
    "is not offered": lambda: ["roc_auc_ovo_weighted"],
    "must come from vlmetrics.formulas": lambda: [vm.Metric("own", "tp / n")],
    "Cannot build 'own'": lambda: [vm.Metric("own", lambda prize: prize * f.tp)],
    "a value per row": lambda: [vm.Metric("own", abs(f.error))],
    "a value per class of each row": lambda: [vm.Metric("own", f.mean(f.probability))],
    "mixes predicted labels": lambda: [vm.Metric("own", f.tp * f.error)],
    "mixes each row's": lambda: [vm.Metric("own", f.mean(f.actual - f.probability_of_actual))],
    "takes a formula of tp": lambda: [vm.Metric("own", f.gap(f.mean(f.error)))],
    "between 0 and 1, not 95": lambda: [vm.Metric("own", f.quantile(f.error, 95))],
}


@pytest.mark.parametrize(("message", "members"), REFUSED.items(), ids=REFUSED)
def test_mistakes_are_refused(message, members):
    with pytest.raises(vm.InputError, match=message):
        vm.metric_set(members())


def test_python_equality_is_not_taken_as_a_constant():
    with pytest.raises(TypeError, match=r"\.eq\(\)"):
        f.mean(f.actual == f.predicted)
