"""Choosing a model for scikit-learn's iris data. Run it to save the charts as pictures."""

from pathlib import Path

import numpy as np
from sklearn import model_selection
from sklearn.datasets import load_iris
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC

import vlmetrics as vm


def charts() -> dict[str, vm.Spec]:
    iris = load_iris()
    X, y = iris.data, iris.target_names[iris.target]
    cv = model_selection.StratifiedKFold(5, shuffle=True, random_state=0)
    models = {"naive Bayes": GaussianNB(), "SVM": SVC()}
    predictions = vm.out_of_fold(models, X, y, cv).select("model", "fold", "actual", "predicted")

    search = model_selection.GridSearchCV(SVC(), {"C": [1, 10, 100], "gamma": [0.01, 0.1]}, cv=3)
    nested = model_selection.cross_validate(search, X, y, cv=cv, return_estimator=True)
    # Rounded, so that every machine writes the same specs.
    outer_folds = {
        "inner_score": [round(each.best_score_, 4) for each in nested["estimator"]],
        "outer_score": nested["test_score"].round(4),
        "params": [each.best_params_ for each in nested["estimator"]],
    }

    sizes, *by_size = model_selection.learning_curve(
        SVC(), X, y, cv=cv, train_sizes=[12, 30, 60, 90, 120], shuffle=True, random_state=0
    )
    gammas = [0.001, 0.01, 0.1, 1, 10, 100]
    by_gamma = model_selection.validation_curve(
        SVC(), X, y, param_name="gamma", param_range=gammas, cv=cv
    )
    batches = np.arange(len(y)) // 8
    return {
        "cv_scores": vm.cv_scores(predictions, metrics=["accuracy", "f1", "mcc"]),
        "cv_splits": vm.cv_splits(model_selection.StratifiedKFold(5), y=y, groups=batches),
        "grid_search": vm.grid_search(
            Path(__file__).with_name("cv_results.csv"), scoring="accuracy"
        ),
        "nested_cv": vm.nested_cv(outer_folds, scoring="accuracy"),
        "learning_curve": vm.learning_curve((sizes, *np.round(by_size, 4)), scoring="accuracy"),
        "validation_curve": vm.validation_curve(
            np.round(by_gamma, 4), param_name="gamma", param_range=gammas, scoring="accuracy"
        ),
    }


if __name__ == "__main__":
    for name, spec in charts().items():
        spec.save(f"{name}.png")
