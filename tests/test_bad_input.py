"""Each mistake, and each input past a limit, is refused with its cause."""

import numpy as np
import pytest

import vlmetrics as vm

LABELS = {"actual": [0, 1, 1], "predicted": [0, 1, 0]}
SCORED = {"actual": ["a", "b", "b"], "score": [0.1, 0.9, 0.4]}
MANY = np.arange(10_001)
ZEROS = {"actual": MANY * 0, "predicted": MANY * 0}
MISTAKES = [
    (vm.class_metrics, LABELS, {"actual": "actaul"}, "Did you mean 'actual'"),
    (vm.class_metrics, LABELS, {"wieght": "w"}, "Did you mean 'weight'"),
    (vm.class_metrics, {"actual": [], "predicted": []}, {}, "no rows"),
    (vm.class_metrics, None, {"actual": [0, 1], "predicted": [0]}, "different lengths"),
    (vm.class_metrics, LABELS, {"weight": [1, -1, 1]}, "cannot be negative"),
    (vm.class_metrics, {**LABELS, "predicted": [0.1, 0.9, 0.4]}, {}, "continuous"),
    (vm.class_metrics, {**LABELS, "y_true": [0, 0, 0]}, {}, "could be the actual column"),
    (vm.class_metrics, {"*": [0], "predicted": [0]}, {"actual": "*"}, "as a pattern"),
    (vm.class_metrics, {"__proto__": [0], "predicted": [0]}, {"actual": "__proto__"}, "Rename"),
    (vm.metric_table, LABELS, {"metrics": ["rmse", "f1"]}, "cannot share their input"),
    (vm.roc_curve, SCORED, {}, "positive class"),
    (vm.roc_curve, SCORED, {"positive": "c"}, "Unknown positive class"),
    (vm.roc_curve, {**SCORED, "p_x": [0] * 3, "p_y": [1] * 3}, {"score": "p_*"}, "do not match"),
    (vm.calibration_curve, {**SCORED, "score": [0, 1, 2]}, {"positive": "b"}, "outside 0 to 1"),
    (vm.residuals, {"actual": ["1", "two"], "predicted": [1, 2]}, {}, "'actual'.*'two'"),
    (vm.residuals, {"actual": [1.0, np.inf], "predicted": [1, 2]}, {}, "infinite"),
]
LIMITS = [
    (vm.class_metrics, {"actual": MANY[:5_001], "predicted": MANY[:5_001]}, {}, "5,000 classes"),
    (vm.confusion_matrix, {**ZEROS, "actual": MANY % 501}, {"view": "matrix"}, "500 classes"),
    (vm.metric_table, ZEROS, {"by": MANY}, "10,000 groups"),
    (vm.metric_table, ZEROS, {"by": MANY % 101, "model": MANY // 101}, "10,000 groups"),
    (vm.confusion_matrix, ZEROS, {"by": MANY % 401}, "401 panels"),
    (
        vm.residuals,
        dict.fromkeys(LABELS, np.linspace(0, 1, 1_000_000)),
        {"embed": "rows"},
        "limit is 50 MB. Set embed to 'summary'",
    ),
]


@pytest.mark.parametrize(
    ("chart", "data", "options", "message"),
    MISTAKES + LIMITS,
    ids=[case[-1] for case in MISTAKES + LIMITS],
)
def test_refusal(chart, data, options, message):
    with pytest.raises(vm.InputError, match=message):
        chart(data, **options)


def accuracy_of(pair, folder, **reading):
    (folder / "rows.csv").write_text("actual,predicted\n{},{}\n".format(*pair), encoding="utf-8")
    spec = vm.metric_table(vm.File(folder / "rows.csv", **reading), metrics=["accuracy"])
    return spec.values()[0]["value"]


@pytest.mark.parametrize(
    "pair", [("a b", "a\xa0b"), ("caf\xe9", "cafe\u0301"), ("cat", "cat\u200b")], ids=ascii
)
def test_labels_in_a_file_that_look_the_same_are_one(pair, tmp_path):
    assert accuracy_of(pair, tmp_path) == 1


@pytest.mark.parametrize("other", ["CAT", "cat.", "\uff43\uff41\uff54"], ids=ascii)
def test_labels_in_a_file_that_nearly_do_are_ambiguous(other, tmp_path):
    with pytest.raises(vm.InputError, match="label_case"):
        accuracy_of(("cat", other), tmp_path)
    assert accuracy_of(("cat", other), tmp_path, label_case="fold") == 1
    assert accuracy_of(("cat", other), tmp_path, label_case="keep") == 0
