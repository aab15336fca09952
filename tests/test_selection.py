"""Folds, searches and curves equal what scikit-learn reports."""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets
from sklearn import model_selection as ms
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import roc_auc_score
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import vlmetrics as vm
from examples import model_selection as examples
from tests.engines import ENGINES

X, Y = datasets.load_iris(return_X_y=True)
CV = ms.StratifiedKFold(4, shuffle=True, random_state=0)
TREE = DecisionTreeClassifier(random_state=0)


def column(rows, key, **where):
    found = [row.get(key) for row in rows if where.items() <= row.items()]
    return np.array(found, dtype=float)


def assert_same(found, wanted):
    np.testing.assert_allclose(found, wanted, rtol=1e-9, atol=1e-12)
    assert len(found)


def printed(spec):
    return spec.render("svg").decode()


@pytest.mark.parametrize("embed", ["rows", "summary"])
def test_folds_of_out_of_fold_predictions(embed):
    scorers = ["accuracy", "f1_macro", "roc_auc_ovr", "neg_log_loss"]
    models = {"bayes": GaussianNB(), "linear": LogisticRegression(C=0.05)}
    table = vm.out_of_fold(models, X[:, :2], Y, CV)
    rows = vm.cv_scores(table, metrics=scorers, embed=embed).values()
    for name, model in models.items():
        results = ms.cross_validate(model, X[:, :2], Y, cv=CV, scoring=scorers)
        for scorer in scorers:
            scores, where = results[f"test_{scorer}"], {"model": name, "metric": scorer}
            assert_same(column(rows, "value", **where), scores)
            assert_same(column(rows, "mean", **where), scores.mean())
            assert_same(column(rows, "spread", **where), scores.std())


@pytest.mark.parametrize("model", [GaussianNB(), Ridge()], ids=["stratified", "plain"])
def test_a_number_of_folds_splits_as_scikit_learn_does(model):
    order = np.random.default_rng(0).permutation(len(Y))[:101]
    table = vm.out_of_fold(model, X[order], Y[order], 3).sort("id")
    assert_same(table["predicted"], ms.cross_val_predict(model, X[order], Y[order], cv=3))


def test_leave_one_out_shows_the_pooled_value():
    table = vm.out_of_fold(GaussianNB(), X[70:130], Y[70:130] - 1, ms.LeaveOneOut())
    [row, *_] = vm.cv_scores(table, metrics=["roc_auc"]).values()
    assert (row["value"], row.get("mean")) == (None, None)
    assert row["pooled"] == pytest.approx(roc_auc_score(table["actual"], table["proba_1"]))


def test_finished_scores_in_memory_and_in_a_file(tmp_path):
    scoring = ["r2", "neg_mean_absolute_error"]
    results = ms.cross_validate(Ridge(), X, X[:, 0] + Y, scoring=scoring, return_train_score=True)
    pd.DataFrame(results).to_csv(tmp_path / "scores.csv")
    for data in (results, pd.DataFrame(results), tmp_path / "scores.csv"):
        spec = vm.cv_scores(data)
        for name in scoring:
            rows = [row for row in spec.values() if row["metric"] == name]
            assert_same(column(rows, "value"), results[f"test_{name}"])
            assert_same(column(rows, "train_mean"), results[f"train_{name}"].mean())
    assert f">{-results['test_neg_mean_absolute_error'].mean():.3f} ±" in printed(spec)


def test_a_failed_fold_leaves_no_mean():
    rows = vm.cv_scores({"good": [0.5, 0.7], "bad": [0.9, np.nan]}).values()
    assert {row["model"]: row.get("mean") for row in rows} == {"good": 0.6, "bad": None}


SPLITTERS = [
    ms.KFold(4),
    ms.StratifiedKFold(3),
    ms.ShuffleSplit(3, train_size=0.5, test_size=0.2, random_state=0),
    ms.GroupKFold(3),
    ms.LeaveOneOut(),
]


@pytest.mark.filterwarnings("ignore:The groups parameter")
@pytest.mark.parametrize("cv", SPLITTERS, ids=lambda cv: type(cv).__name__)
def test_splits(cv):
    y, groups = Y[::4], np.arange(38) // 3
    rows, splits = vm.cv_splits(cv, y=y, groups=groups).values(), list(cv.split(y, y, groups))
    sizes = [len(side) for split in splits for side in split]
    assert_same(column(rows, "value", metric="rows"), sizes)
    shares = column(rows, "value", metric="class_share", subset="test", label="1")
    assert_same(shares, [np.mean(y[test] == 1) for _, test in splits])
    leaks = [len({*groups[train]} & {*groups[test]}) for train, test in splits]
    assert_same(column(rows, "value", metric="groups_on_both_sides"), leaks)


def test_splits_without_classes_or_groups():
    assert [row["value"] for row in vm.cv_splits(ms.KFold(2), X=X[:5]).values()] == [2, 3, 3, 2]


SEARCHES = {
    "line": ms.GridSearchCV(TREE, {"max_depth": [1, 2, 3, None]}, cv=10),
    "text": ms.GridSearchCV(SVC(), {"kernel": ["rbf", "linear"], "class_weight": [None, {0: 2}]}),
    "grids": ms.GridSearchCV(SVC(), [{"kernel": ["linear"]}, {"gamma": [1, 9], "C": [1, 5]}]),
    "failures": ms.GridSearchCV(SVC(), {"C": [-1, 1, 10], "gamma": [0.1, 1]}),
    "scorers": ms.GridSearchCV(
        GaussianNB(), {"var_smoothing": [1e-9, 0.1, 1]}, scoring=["f1_macro", "neg_log_loss"],
        refit=False,
    ),
    "random": ms.RandomizedSearchCV(
        TREE, {"max_depth": range(1, 6), "max_features": range(1, 5), "ccp_alpha": [0, 0.1]},
        n_iter=20, cv=3, random_state=0,
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", SEARCHES)
def test_means_spreads_and_ranks_of_a_search(name, tmp_path):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        search = SEARCHES[name].fit(X, Y)
    results = search.cv_results_
    pd.DataFrame(results).to_csv(tmp_path / "results.csv")
    in_memory = vm.grid_search(search).values()
    assert in_memory == vm.grid_search(results).values()
    assert in_memory == vm.grid_search(tmp_path / "results.csv").values()
    for scorer in search.scoring or ["score"]:
        for ours, theirs in (("mean", "mean"), ("spread", "std"), ("rank", "rank")):
            assert_same(column(in_memory, ours, metric=scorer), results[f"{theirs}_test_{scorer}"])


def test_the_iris_grid_outlines_its_five_winners():
    path = Path(examples.__file__).with_name("cv_results.csv")
    spec = vm.grid_search(path)
    assert_same(column(spec.values(), "rank"), pd.read_csv(path)["rank_test_score"])
    assert printed(spec).count('stroke-width="3"') == 5


@pytest.mark.parametrize("retype", [str.upper, lambda name: name.replace("_", " ").title()])
def test_retyped_headers_of_saved_results(retype, tmp_path):
    results = pd.read_csv(Path(examples.__file__).with_name("cv_results.csv"), dtype=str)
    results.rename(columns=retype).to_csv(tmp_path / "results.csv", index=False)
    rows = vm.grid_search(tmp_path / "results.csv").values()
    assert_same(column(rows, "rank", metric="score"), results["rank_test_score"].astype(int))


def test_nested_folds():
    search = ms.GridSearchCV(SVC(), {"C": [0.1, 10]}, cv=2)
    results = ms.cross_validate(search, X, Y, cv=CV, return_estimator=True)
    rows, searches = vm.nested_cv(results).values(), results["estimator"]
    assert_same(column(rows, "value"), results["test_score"])
    assert_same(column(rows, "inner"), [each.best_score_ for each in searches])
    assert [row["params"] for row in rows] == [f"C={each.best_params_['C']}" for each in searches]


def test_nested_scores_of_two_kinds_are_refused():
    search = ms.GridSearchCV(Ridge(), {"alpha": [1]}, scoring="neg_mean_squared_error", cv=2)
    results = ms.cross_validate(search, X, Y, cv=CV, scoring="r2", return_estimator=True)
    with pytest.raises(vm.InputError, match="the same scoring"):
        vm.nested_cv(results)


def test_learning_and_validation_curves():
    sizes, *by_size = ms.learning_curve(TREE, X, Y, cv=CV, shuffle=True, random_state=0)
    settings = {"param_name": "max_depth", "param_range": [1, 2, 10, None]}
    by_depth = ms.validation_curve(TREE, X, Y, cv=CV, **settings)
    learning = vm.learning_curve((sizes, *by_size))
    assert_same(column(learning.values(), "train_size", subset="test"), sizes)
    for spec, scores in (
        (learning, by_size),
        (vm.validation_curve(by_depth, **settings), by_depth),
    ):
        for subset, folds in zip(("train", "test"), scores, strict=True):
            assert_same(column(spec.values(), "mean", subset=subset), folds.mean(axis=1))
            assert_same(column(spec.values(), "spread", subset=subset), folds.std(axis=1))
        assert ">Training<" in printed(spec)


def test_every_engine_prints_the_same(engines):
    ranking = vm.grid_search(SEARCHES["random"].fit(X, Y))
    for spec in (*examples.charts().values(), ranking, vm.cv_scores([0.5, 0.75])):
        document = spec.to_dict()
        assert engines.schema_errors(document, "5.2") == []
        renders = [engines.run(document, each, interpreter=each == "6")[0] for each in ENGINES]
        assert [render.warnings for render in renders] == [[]] * len(ENGINES)
        assert len({tuple(sorted(render.texts)) for render in renders}) == 1


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: vm.grid_search(ms.GridSearchCV(SVC(), {"C": [1]})), "after its fit"),
        (lambda: vm.grid_search({"mean_test_score": [1], "param_C": [1]}), "split0_test_score"),
        (lambda: vm.cv_scores([np.nan, np.nan]), "every fit failed"),
        (lambda: vm.cv_scores({"actual": [0], "predicted": [0]}), "No fold column"),
        (lambda: vm.cv_splits(ms.KFold(3)), "needs rows"),
        (lambda: vm.cv_splits(ms.GroupKFold(3), y=Y), "Check y and groups"),
        (lambda: vm.nested_cv({"test_score": [0.5]}), "return_estimator"),
        (lambda: vm.learning_curve(([1, 2], [0.5, 0.6], [0.4, 0.5])), "a column for each fold"),
        (lambda: vm.out_of_fold(SVC, X, Y), "such as SVC"),
    ],
)
def test_bad_input_names_its_remedy(attempt, message):
    with pytest.raises(vm.InputError, match=message):
        attempt()
