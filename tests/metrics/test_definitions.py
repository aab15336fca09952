"""Small cases, each a kind of fault that users have met elsewhere, worked out by hand."""

import pandas as pd
import pytest

import vlmetrics as vm
from tests.metrics.reading import FEEDS, chart

every_feed = pytest.mark.parametrize("feed", FEEDS)


def frame(**columns):
    def cells(name, text):
        return [float(cell) if name in ("score", "weight") else cell for cell in text.split()]

    return pd.DataFrame({k: cells(k, v) if isinstance(v, str) else v for k, v in columns.items()})


VALUES = {
    "a class with no correct prediction": (
        frame(actual="a b b c d", predicted="a a c a a"),
        {"f1": 0.1},
    ),
    "a class that is never predicted": (
        frame(actual="a a b b c c", predicted="a a b b a b"),
        {"precision": 4 / 9, "f1": 8 / 15},
    ),
    "no true positive": (frame(actual="1 1 0 0", predicted="0 0 1 0"), {"f1": 0}),
    "no predicted positive": (
        frame(actual="1 1 0 0", predicted="0 0 0 0"),
        {"f1": 0, "precision": None},
    ),
    "labels beside scores": (
        frame(actual="1 1 1 0 0", predicted="1 1 0 0 0", score=".4 .35 .1 .2 .05"),
        {"accuracy": 0.8, "precision": 1, "recall": 2 / 3, "roc_auc": 5 / 6},
    ),
    "a constant score": (
        frame(actual="1 0 0 0 0", score=".4 .4 .4 .4 .4"),
        {"average_precision": 0.2, "roc_auc": 0.5},
    ),
    "the positive class is not the first": (
        frame(actual="0 1 0 1", score=".2 .7 .6 .4"),
        {"roc_auc": 0.75},
    ),
    "a score on the threshold": (frame(actual="1 0", score=".5 .4"), {"accuracy": 1}),
    "a sure and wrong score": (frame(actual="1 0", score="0 0"), {"log_loss": 18.021826694558577}),
    "a zero actual value": (frame(actual=[0, 5], predicted=[1, 4]), {"mape": None, "mae": 1}),
    "a constant prediction": (frame(actual=[1, 2, 6], predicted=[3, 3, 3]), {"gini_coef": 0}),
    "a count of zero, foreseen": (
        frame(actual=[0, 1], predicted=[0, 1]),
        {"poisson_log_loss": 0.5},
    ),
    "missing values": (
        frame(actual=[1, None, 4, 9], predicted=[2, 5, 7, None]),
        {"mae": 2, "median_absolute_error": 2},
    ),
    "spellings of one class": (
        frame(actual=["1", "1.0", "01", "NA"], predicted=["1.0", "1", "1", "NA"]),
        {"accuracy": 0.75, "recall": 2 / 3},
    ),
}


@every_feed
@pytest.mark.parametrize(("rows", "wanted"), VALUES.values(), ids=VALUES)
def test_values(rows, wanted, feed):
    chart(rows, feed, metrics=[*wanted]).check(wanted)


@every_feed
def test_eleven_rows(feed):
    rows = frame(predicted="1 1 0 1 1 0 1 1 0 1 0", actual="1 0 1 1 1 1 1 1 1 0 0")
    bars = chart(rows, feed, vm.class_metrics)
    shown = bars.spec.values(bars.rows)
    found = {(row["metric"], row["label"]): row["value"] for row in shown if "label" in row}
    of_one = {("precision", "1"): 5 / 7, ("recall", "1"): 0.625, ("f1", "1"): 2 / 3}
    of_zero = {("precision", "0"): 1 / 4, ("recall", "0"): 1 / 3, ("f1", "0"): 2 / 7}
    assert found == pytest.approx(of_one | of_zero)


MATRICES = {
    "not transposed": (frame(actual="a a a b", predicted="a b b b"), [1, 2, 0, 1]),
    "square": (frame(actual="a a b b c c", predicted="a a b b a b"), [2, 0, 0, 0, 2, 0, 1, 1, 0]),
    "splits apart": (
        frame(actual="a b a b", predicted="a b b b", split="fit fit test test"),
        [1, 0, 0, 1, 0, 1, 0, 1],
    ),
}


@every_feed
@pytest.mark.parametrize(("rows", "counts"), MATRICES.values(), ids=MATRICES)
def test_matrices(rows, counts, feed):
    matrix = chart(rows, feed, vm.confusion_matrix, by="split" if "split" in rows else None)
    cells = matrix.spec.values(matrix.rows)
    cells.sort(key=lambda cell: (cell.get("by"), cell["actual"], cell["predicted"]))
    assert [cell["count"] for cell in cells] == counts


def test_a_curve_keeps_its_vertical_runs(engines):
    spec = chart(frame(actual="1 0 1 0", score=".9 .7 .5 .3"), draw=vm.roc_curve).spec
    [render] = engines.run(spec.to_dict(), "5.23", marks=True)
    line = max((m["items"] for m in render.marks if m["type"] == "line"), key=len)
    (left, bottom), (right, top) = ((point["x"], point["y"]) for point in (line[0], line[-1]))
    drawn = [((p["x"] - left) / (right - left), (bottom - p["y"]) / (bottom - top)) for p in line]
    assert drawn == [(0, 0), (0, 0.5), (0.5, 0.5), (0.5, 1), (1, 1)]


@every_feed
def test_undefined_classes_in_an_average(feed):
    rows = frame(actual="a a b b c c", predicted="a a b b a b")
    as_zero = chart(rows, feed, metrics=["precision"])
    assert as_zero.notes() == {"precision": "1 undefined, taken as 0"}
    skipped = chart(rows, feed, metrics=["precision"], undefined="skip")
    skipped.check({"precision": 2 / 3})
    assert skipped.notes() == {"precision": "1 undefined, left out"}


@every_feed
def test_listed_labels_count_and_set_the_order(feed):
    rows = frame(actual="low low mid high", predicted="low mid mid low")
    names = ["recall", "kap(weighting=linear)"]
    table = chart(rows, feed, metrics=names, labels=["low", "mid", "unseen", "high"])
    # The errors are 1 and 3 steps long, and chance would make 16 / 4 steps too.
    table.check({"recall": 1.5 / 4, "kap(weighting=linear)": 0})
    table = chart(rows, feed, metrics=names[1:], labels=["low", "high", "unseen", "mid"])
    # Now they are 3 and 1 steps long, against 24 / 4.
    table.check({"kap(weighting=linear)": 1 - 4 / 6})


NOT_POSITIVE, CONSTANT = "a value is 0 or negative", "actual is constant"
REASONS = {
    "negatives only": (
        frame(actual="0 0", predicted="0 0", score=".1 .2"),
        {
            **dict.fromkeys(["recall", "f1", "jaccard", "miss_rate", "j_index"], "no positives"),
            **dict.fromkeys(["sedi", "roc_auc", "average_precision", "ks"], "no positives"),
            **dict.fromkeys(["mcc", "kap", "d2_log_loss", "d2_brier"], "one class only"),
            "precision": "never predicted",
            "accuracy": None,
        },
    ),
    "positives only": (
        frame(actual="1 1 1", predicted="1 1 1", score=".1 .2 .3", weight=".1 .2 .7"),
        {
            **dict.fromkeys(["specificity", "fall_out", "roc_dist", "roc_auc"], "no negatives"),
            **dict.fromkeys(["mcc", "kap", "balanced_accuracy(adjusted=True)"], "one class only"),
            "npv": "always predicted",
            "markedness": "one class predicted",
        },
    ),
    "no false alarm": (
        frame(actual="1 0", predicted="1 0"),
        {"positive_likelihood_ratio": "no false positives", "negative_likelihood_ratio": None},
    ),
    "a constant target": (
        frame(actual=[0.1, 0.1, 0.1], predicted=[0.2, 0.3, 0.1]),
        {
            **dict.fromkeys(["r2", "rsq", "explained_variance", "gini_coef", "iic"], CONSTANT),
            **dict.fromkeys(["d2_pinball", "d2_tweedie(power=1)", "rmse_relative"], CONSTANT),
            "rmse": None,
        },
    ),
    "outside the domain": (
        frame(actual=[0, -1, 3], predicted=[0, 2, 1]),
        {
            **dict.fromkeys(["mape", "mpe"], "an actual value is 0"),
            **dict.fromkeys(["msle", "rmsle"], "a value is −1 or less"),
            **dict.fromkeys(["mean_poisson_deviance", "mean_gamma_deviance"], NOT_POSITIVE),
            **dict.fromkeys(["poisson_log_loss", "d2_tweedie(power=1.5)"], NOT_POSITIVE),
            "smape": "a row has two zeros",
            "mae": None,
        },
    ),
    "no error": (
        frame(actual=[1, 2], predicted=[1, 2]),
        {"rpd": "no error", "rpiq": "no error", "iic": "errors of one sign", "r2": None},
    ),
    "weights that are shares": (
        frame(actual=[1, 2, 4, 8], predicted=[2, 2, 3, 9], weight=[0.2, 0.4, 0.3, 0.1]),
        dict.fromkeys(["rpd", "rpiq", "ccc"], "fewer than two rows"),
    ),
}


@every_feed
@pytest.mark.parametrize(("rows", "reasons"), REASONS.values(), ids=REASONS)
def test_undefined_values_give_their_reason(rows, reasons, feed):
    table = chart(rows, feed, metrics=[*reasons])
    assert table.notes() == reasons
    undefined = {name for name, value in table.values().items() if value is None}
    assert undefined == {name for name, reason in reasons.items() if reason}


def test_the_picture_says_why():
    rows = frame(actual=[0, 5], predicted=[1, 4])
    picture = chart(rows, metrics=["mape"]).spec.render("svg").decode()
    assert ">n/a<" in picture
    assert ">an actual value is 0<" in picture


@every_feed
def test_mase_has_no_naive_error_under_fractional_weights(feed):
    rows = frame(actual=[1, 2, 4], predicted=[2, 2, 3], weight=[0.5, 0.3, 0.25], time=[1, 2, 3])
    chart(rows, feed, metrics=["mase"], order="time").check({"mase": None})


def test_live_scores_outside_0_to_1_are_no_probabilities():
    table = chart(frame(actual="1 0", score="1.5 .2"), "live", metrics=["log_loss", "roc_auc"])
    table.check({"log_loss": None, "roc_auc": 1})
    assert table.notes() == {"log_loss": "a score is outside 0 to 1", "roc_auc": None}
