"""Every metric agrees with scikit-learn, SciPy or NumPy, in both engines and on every feed."""

from functools import cache

import numpy as np
import pytest
from sklearn import metrics as sk
from sklearn.datasets import make_classification
from sklearn.linear_model import LinearRegression, LogisticRegression

import vlmetrics as vm
from tests.metrics import answers, samples
from tests.metrics.answers import expected
from tests.metrics.reading import FEEDS, Chart, as_records, assert_close, chart
from vlmetrics.metrics.catalog import BUILT_IN

TASKS = {
    "binary": (samples.binary(), answers.BINARY, "binary"),
    "multiclass": (samples.multiclass(), answers.MULTICLASS, "macro"),
    "regression": (samples.regression(), answers.REGRESSION, None),
}


@cache
def answers_for(task, *groups, average=None):
    frame, names, usual = TASKS[task]
    return expected(frame, answers.PER_CLASS if average else names, average or usual, groups)


def test_every_metric_has_an_outside_answer():
    calls = [*answers.MULTICLASS, *answers.REGRESSION, *answers.OF_UNWEIGHTED_NUMBERS]
    checked = {call.partition("(")[0] for call in (*calls, *answers.OF_SLICES)}
    assert checked == {metric.name for metric in BUILT_IN}


@pytest.mark.parametrize("feed", [*FEEDS, "text"])
@pytest.mark.parametrize("task", TASKS)
def test_weighted_rows_by_model_and_slice(task, feed):
    frame, names, _ = TASKS[task]
    table = chart(frame, feed, metrics=names, model="method", by="region")
    table.check(answers_for(task, "method", "region"))


@pytest.mark.parametrize("task", TASKS)
def test_unweighted_rows(task):
    frame, names, average = TASKS[task]
    frame, order = samples.unweighted(frame), {}
    if task == "regression":
        names, order = [*names, *answers.OF_UNWEIGHTED_NUMBERS], {"order": "time"}
    wanted = expected(frame, names, average)
    assert np.isfinite([*wanted.values()]).all()
    for feed in FEEDS:
        chart(frame.sample(frac=1, random_state=0), feed, metrics=names, **order).check(wanted)


@pytest.mark.parametrize("feed", FEEDS)
@pytest.mark.parametrize("average", ["weighted", "micro", "per_class"])
def test_averages_over_slices_that_lack_a_class(average, feed):
    frame = TASKS["multiclass"][0]
    table = chart(frame, feed, metrics=answers.PER_CLASS, average=average, by="region")
    table.check(answers_for("multiclass", "region", average=average))


@pytest.mark.parametrize("feed", FEEDS)
def test_hand_till(feed):
    frame = TASKS["multiclass"][0]
    table = chart(frame, feed, metrics=["roc_auc"], average="hand_till", by="region")
    table.check(expected(frame, ["roc_auc"], "hand_till", ["region"]))


def test_labels_alone_are_summarised_as_counts():
    frame = samples.with_whole_weights(TASKS["multiclass"][0])[["actual", "predicted", "weight"]]
    table = chart(frame, "summary", metrics=answers.LABELS)
    assert len(table.spec.to_dict()["data"]["values"]) <= 16
    table.check(expected(frame, answers.LABELS, "macro"))


@pytest.mark.parametrize("task", ["binary", "regression"])
def test_a_summary_of_many_rows_is_exact(task):
    frame = getattr(samples, task)(rows=6_000)
    if task == "binary":
        frame["score"] = frame["score"] * 0.99 + np.random.default_rng(0).random(len(frame)) / 100
    _, names, average = TASKS[task]
    table = chart(frame, "summary", metrics=names)
    assert len(table.spec.to_dict()["data"]["values"]) < 100
    table.check(expected(frame, names, average))


@pytest.mark.parametrize("task", TASKS)
def test_a_lazy_frame_is_summarised_in_its_own_engine(task):
    duckdb = pytest.importorskip("duckdb")
    frame, names, _ = TASKS[task]
    if task == "regression":
        # Each pass over the rows is a join, and planning dozens of them takes DuckDB long.
        names = ["rmse", "r2", "median_absolute_error", "smape", "mean_poisson_deviance"]

    def draw(frame, **options):
        return vm.metric_table(duckdb.connect().from_df(frame), **options)

    table = chart(frame, "summary", draw, metrics=names, model="method", by="region")
    wanted = answers_for(task, "method", "region")
    assert_close(table.values(), {key: wanted[key] for key in wanted if key[0] in names})


@pytest.mark.parametrize("feed", FEEDS)
@pytest.mark.parametrize("task", TASKS)
def test_folds_under_a_filter(task, feed):
    frame, names, _ = TASKS[task]
    table = chart(frame, feed, metrics=names, fold="method", filters=["region"])
    [control] = (param["name"] for param in table.spec.to_dict()["params"])
    everywhere = answers_for(task, "method", "region")
    in_calm = {key[:2]: value for key, value in everywhere.items() if key[2] == "calm"}
    table.check(in_calm, **{control: "calm"})


def test_one_live_spec_follows_its_rows():
    names = answers.LABELS
    spec = vm.metric_table(
        vm.Dataset("rows"), actual="actual", predicted="predicted", metrics=names
    )
    two, four = (samples.unweighted(TASKS[task][0]) for task in ("binary", "multiclass"))
    signs = two.assign(actual=2 * two["actual"] - 1, predicted=2 * two["predicted"] - 1)
    three = signs.assign(predicted=signs["predicted"] * two["split"])
    for frame, average in ((two, "binary"), (four, "macro"), (signs, "binary"), (three, "macro")):
        Chart(spec, as_records(frame)).check(expected(frame, names, average))


@pytest.mark.parametrize("feed", FEEDS)
def test_labels_from_scores(feed):
    frame = TASKS["binary"][0].drop(columns="predicted")
    cut = frame["score"].median()
    assert (frame["score"] == cut).any()
    labelled = frame.assign(predicted=(frame["score"] >= cut).astype(int))
    table = chart(frame, feed, metrics=answers.LABELS, threshold=cut)
    table.check(expected(labelled, answers.LABELS))

    frame = TASKS["multiclass"][0].drop(columns="predicted")
    labelled = frame.assign(predicted=frame.filter(like="proba_").to_numpy().argmax(axis=1))
    chart(frame, feed, metrics=answers.LABELS).check(expected(labelled, answers.LABELS, "macro"))


@pytest.mark.parametrize("feed", FEEDS)
def test_scores_need_not_be_probabilities(feed):
    frame = TASKS["binary"][0].assign(score=lambda rows: (rows["score"] - 0.4) * 9)
    wanted = expected(frame, answers.OF_RANKINGS)
    wanted["hinge_loss"] = sk.hinge_loss(frame.actual, frame.score, sample_weight=frame.weight)
    chart(frame, feed, metrics=[*wanted]).check(wanted)


@pytest.mark.parametrize("feed", FEEDS)
def test_values_far_from_zero(feed):
    names = ["rmse", "mae", "msd", "r2", "explained_variance", "rsq", "ccc", "iic", "rpd"]
    names += ["gini_coef", "median_absolute_error", "d2_absolute_error", "d2_pinball(alpha=0.2)"]
    frame = TASKS["regression"][0]
    # The values are multiples of a quarter, so the shift itself loses nothing.
    shifted = frame.assign(actual=frame["actual"] + 1e12, predicted=frame["predicted"] + 1e12)
    chart(shifted, feed, metrics=names).check(expected(frame, names))


def test_many_score_columns():
    frame = samples.multiclass(rows=130, classes=120)
    names = [*answers.OF_PROBABILITIES, *answers.OF_SEVERAL_SCORES, "roc_auc"]
    wanted = expected(frame, names, "micro")
    for feed in ("rows", "summary"):
        table = chart(frame, feed, metrics=names, average="micro")
        assert_close(table.values(), wanted)
    only_ranked = chart(frame, "live", metrics=["ranked_prob_score"]).spec
    assert len(only_ranked.to_json()) < 100_000


@pytest.mark.parametrize("feed", FEEDS)
@pytest.mark.parametrize("task", ["binary", "multiclass"])
def test_fairness_by_model(task, feed):
    frame, _, average = TASKS[task]
    wanted = {
        (name, method): value
        for method, part in frame.groupby("method")
        for name, value in answers.gaps(part, "region", average).items()
    }
    chart(frame, feed, metrics=[*answers.OF_SLICES], model="method", by="region").check(wanted)


NOT_OFFERED = ("mutual_info", "rand_score", "completeness", "homogeneity", "v_measure", "fowlkes")
NOT_OFFERED += ("_samples", "ovo_weighted")


@pytest.mark.filterwarnings("ignore")
def test_scorer_names_mean_what_they_mean_in_scikit_learn():
    waiting = {name for name in sk.get_scorer_names() if not any(x in name for x in NOT_OFFERED)}
    for classes in (None, 4, 2):
        x, y = make_classification(120, n_informative=4, n_classes=classes or 4, random_state=0)
        y = y if classes else y + 20.5
        model = (LogisticRegression() if classes else LinearRegression()).fit(x[::2], y[::2])
        roles = {"actual": y, "predicted": model.predict(x)}
        roles |= {"score": model.predict_proba(x)} if classes else {}
        wanted = {}
        for name in sorted(waiting):
            is_regression = vm.metric(name).family.name == "REGRESSION"
            if is_regression == (classes is None) and _can_score(name, classes):
                wanted[name] = sk.get_scorer(name)(model, x, y)
        assert_close(Chart(vm.metric_table(metrics=[*wanted], **roles), None).values(), wanted)
        waiting -= wanted.keys()
    assert not waiting


def _can_score(name, classes):
    two_only = name in ("precision", "recall", "f1", "jaccard", "roc_auc", "average_precision")
    return classes != 4 or not (two_only or "likelihood" in name)


def test_function_names_are_known():
    functions = {"hamming_loss": "zero_one_loss", "cohen_kappa_score": "kap", "fbeta_score": "f1"}
    functions |= {"root_mean_squared_log_error": "rmsle", "d2_tweedie_score": "r2"}
    for function, name in functions.items():
        assert hasattr(sk, function)
        assert vm.metric(function).expr == vm.metric(name).expr
    frame = samples.unweighted(TASKS["binary"][0])
    ratios = sk.class_likelihood_ratios(frame["actual"], frame["predicted"])
    found = chart(frame, metrics=["class_likelihood_ratios"]).values()
    assert [*found.values()] == pytest.approx(ratios)
