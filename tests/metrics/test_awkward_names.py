"""No label, group, column or metric name changes a number."""

import pytest

import vlmetrics as vm
from tests.metrics import samples
from tests.metrics.answers import expected
from tests.metrics.reading import FEEDS, chart
from vlmetrics import formulas as f

TEXTS = [
    ["x|y", "x", "y|x", "y"],
    ["constructor", "__proto__", "toString", "null"],
    ['say "no"', "it's", "back\\slash", "two\nlines"],
    ["陽性", "😀", "</script>", "*"],
    ["1:a", "y.true", "a[0]", "datum"],
]
OUR_FIELDS = [
    ["predicted", "actual", "by", "weight", "model"],
    ["weight", "score", "actual", "given_weight", "count"],
    ["tp", "usable", "n", "cells", "value"],
    ["by_text", "threshold", "actual_text", "part", "rows"],
]
NAMES = ["accuracy", "mcc", "kap(weighting=linear)", "f1", "roc_auc", "log_loss"]


@pytest.mark.parametrize("feed", FEEDS)
@pytest.mark.parametrize("texts", TEXTS, ids=range(len(TEXTS)))
def test_labels_and_groups(texts, feed):
    frame = samples.multiclass(rows=300).drop(columns="method")
    frame["method"] = frame["split"].map(dict(enumerate(texts)))
    frame["region"] = [texts[0], texts[2], texts[3]] * 100
    wanted = expected(frame, NAMES, "macro", ["method", "region"])
    for role in ("actual", "predicted"):
        frame[role] = frame[role].map(dict(enumerate(texts)))
    chart(frame, feed, metrics=NAMES, labels=texts, model="method", by="region").check(wanted)


@pytest.mark.parametrize("feed", FEEDS)
@pytest.mark.parametrize(
    "columns", [[*texts, "if"] for texts in TEXTS] + OUR_FIELDS, ids=lambda names: ascii(names[0])
)
def test_columns(columns, feed):
    frame = samples.binary(rows=60)[["actual", "predicted", "score", "weight", "method"]]
    wanted = expected(frame, NAMES, groups=["method"])
    # Vega cannot read a column of the first name, and a data frame takes the second as a pattern.
    columns = [name.replace("__proto__", "valueOf").replace("*", "a*") for name in columns]
    frame.columns = columns
    roles = dict(zip(["actual", "predicted", "score", "weight", "by"], columns, strict=True))
    chart(frame, feed, metrics=NAMES, positive=1, **roles).check(wanted)


@pytest.mark.parametrize("feed", FEEDS)
@pytest.mark.parametrize("average", ["macro", "per_class"])
def test_metric_names(average, feed):
    names = [text for texts in TEXTS + OUR_FIELDS for text in texts]
    names += ["support", "label", "fractional", "positives", "pos", "if", "reading_list", "2"]
    frame = samples.multiclass(rows=40)
    originals = dict(zip(names, ["jaccard", "specificity", "roc_auc"] * len(names), strict=False))
    answers = expected(frame, {*originals.values()}, average)
    wanted = {
        (name, key[1]) if average == "per_class" else name: value
        for name, original in originals.items()
        for key, value in answers.items()
        if original in (key, key[0])
    }
    metrics = [vm.metric(original, name=name) for name, original in originals.items()]
    chart(frame, feed, metrics=metrics, average=average).check(wanted)


@pytest.mark.parametrize("feed", FEEDS)
def test_names_of_per_row_terms(feed):
    frame = samples.unweighted(samples.regression(rows=21))
    names = ["a.b", "it's", "weight", "actual", "by", "n", "if", "誤差", "part", "usable"]
    metrics = [vm.Metric(x, f.mean(f.error + index, x)) for index, x in enumerate(names)]
    bias = (frame["actual"] - frame["predicted"]).groupby(frame["method"]).mean()
    wanted = {(x, by): bias[by] + index for index, x in enumerate(names) for by in bias.index}
    chart(frame, feed, metrics=metrics, by="method").check(wanted)
