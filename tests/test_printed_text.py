"""What a still picture says, on easy data and on hard."""

import re
from html import unescape
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import vlmetrics as vm
from tests import predictions
from tests.engines import ENGINES

EXAMPLES = Path(__file__).parent.parent / "examples"


def printed(spec):
    return [
        unescape(text)
        for text in re.findall(r">([^<>]+)</t(?:ext|span)>", spec.render("svg").decode())
    ]


@pytest.mark.parametrize("engine", ENGINES)
def test_eleven_rows_give_their_bars(engine, engines):
    spec = vm.class_metrics(actual=list("10111111100"), predicted=list("11011011010"))
    [render] = engines.run(spec.to_dict(), engine)
    assert render.warnings == []
    assert {"0.625", "0.714", "0.667", "n = 8", "n = 11"} <= set(render.texts)


def test_the_subtitle_counts_rows_left_out():
    spec = vm.confusion_matrix(actual=["a", "b", None, "a"] * 5_000, predicted=["a"] * 20_000)
    assert any(line.startswith("n = 15,000 · 5,000 left out") for line in printed(spec))


def test_many_classes_show_their_most_confused_pairs_with_the_part_that_differs():
    names = np.array([f"{'Home and garden > ' * 4}{number}" for number in range(100)])
    actual = np.r_[np.arange(100), [7] * 5]
    text = printed(vm.confusion_matrix(actual=names[actual], predicted=names[(actual + 1) % 100]))
    assert text.count("20 of 100 confused pairs, actual → predicted") == 1
    assert text.index(names[7]) + 1 == text.index(f"→ {names[8]}")


@pytest.mark.parametrize(
    "chart", [vm.roc_curve, vm.pr_curve, vm.lift_curve, vm.decision_curve, vm.threshold_explorer]
)
def test_one_class_only_says_so(chart):
    assert any("no positives" in line for line in printed(chart(actual=[0, 0], score=[0.2, 0.7])))


def test_a_small_slice_is_flagged():
    frame = pd.DataFrame({"actual": 1, "predicted": 1, "site": ["big"] * 30 + ["small"] * 29})
    assert printed(vm.metric_table(frame, by="site")).count("small slice") == 1


@pytest.mark.parametrize(("share", "first"), [(0.02, "Precision-recall curve"), (0.6, "ROC curve")])
def test_the_report_puts_precision_first_on_imbalanced_data(share, first):
    text = printed(vm.report(predictions.binary(600, share)))
    assert next(line for line in text if line.endswith("curve")) == first


@pytest.mark.parametrize(
    ("name", "options", "title"),
    [
        ("binary", {"positive": "malignant"}, "Binary classification report"),
        ("multiclass", {}, "Classification report"),
        ("regression", {}, "Regression report"),
    ],
)
def test_the_report_tells_the_task_and_stays_small(name, options, title):
    spec = vm.report(EXAMPLES / f"{name}.csv", **options)
    assert spec.to_dict()["title"] == title
    assert len(spec.to_html().encode()) < 1_500_000


def test_too_many_panels_are_refused():
    frame = pd.DataFrame({"actual": 1, "predicted": 1, "site": range(401)})
    with pytest.raises(vm.InputError, match="401 panels"):
        vm.confusion_matrix(frame, by="site")
