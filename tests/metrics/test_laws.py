"""Laws that hold for every declared metric. A new metric is under them from the start."""

from functools import cache

import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import vlmetrics as vm
from tests.metrics import samples
from tests.metrics.reading import Chart, as_records, assert_close, chart
from vlmetrics.metrics import fields
from vlmetrics.metrics.catalog import BUILT_IN
from vlmetrics.metrics.metric import Family

SCORES = [f"proba_{index}" for index in range(3)]
# Each example runs the engine, so shrinking a failure would take minutes.
quick = settings(max_examples=6, phases=[Phase.generate])


def _classified(classes):
    def row(actual, predicted, votes):
        scores = [vote / sum(votes) for vote in votes]
        columns = dict(zip(SCORES, scores, strict=True)) if classes > 2 else {"score": scores[1]}
        return {"actual": actual, "predicted": predicted, **columns}

    label = st.integers(0, classes - 1)
    return st.builds(row, label, label, st.tuples(*[st.integers(0, 3)] * classes).filter(any))


def _measured(lowest):
    number = st.integers(lowest, 12).map(lambda quarters: quarters / 4)
    return st.fixed_dictionaries({"actual": number, "predicted": number})


ROWS = {
    "binary": _classified(2),
    "multiclass": _classified(3),
    "regression": _measured(1),
    "signed regression": _measured(-6),
}
every_task = pytest.mark.parametrize("task", ROWS)


def metrics_for(task):
    numeric = task.endswith("regression")
    return [
        metric
        for metric in BUILT_IN
        if (metric.family is Family.REGRESSION) == numeric
        and not (task == "binary" and metric.name == "top_k_accuracy")
    ]


def options_for(task):
    roles = {"actual": "actual", "predicted": "predicted", "weight": "weight", "by": "region"}
    own = {"binary": {"score": "score", "positive": 1}, "multiclass": {"score": SCORES}}
    return roles | own.get(task, {"order": "time"}) | {"metrics": metrics_for(task)}


@st.composite
def frames(draw, task):
    size = draw(st.integers(2, 24))
    rows = draw(st.lists(ROWS[task], min_size=size, max_size=size))
    weights = draw(st.lists(st.integers(1, 4), min_size=size, max_size=size))
    regions = [f"r{index % 2}" for index in range(size)]
    return pd.DataFrame(rows).assign(weight=weights, region=regions, time=range(size))


@cache
def live_spec(task):
    return vm.metric_table(vm.Dataset("rows"), model="variant", **options_for(task))


def side_by_side(task, *variants):
    """Each variant's values, from one run of the engine in which the variants are models."""
    stacked = pd.concat(each.assign(variant=index) for index, each in enumerate(variants))
    found = [{} for _ in variants]
    values = Chart(live_spec(task), as_records(stacked)).values()
    for (name, index, *region), value in values.items():
        found[int(index)][(name, *region)] = value
    assert {key[0] for key in found[0]} == {metric.name for metric in metrics_for(task)}
    return found


@every_task
@quick
@given(data=st.data())
def test_row_order_does_not_matter_and_weights_count_rows(task, data):
    frame = data.draw(frames(task))
    shuffled = frame.iloc[data.draw(st.permutations(range(len(frame))))]
    repeated = samples.repeated(frame).assign(weight=1)
    padded = pd.concat([frame, data.draw(frames(task)).assign(weight=0)])
    original, *variants = side_by_side(task, frame, shuffled, repeated, padded)
    for variant in variants:
        assert_close(variant, original)


@every_task
@quick
@given(data=st.data())
def test_values_lie_in_the_declared_range(task, data):
    frame = data.draw(frames(task))
    perfect = frame.assign(predicted=frame["actual"])
    for values in side_by_side(task, frame, perfect, frame.assign(weight=frame["weight"] / 3)):
        for (name, *_), value in values.items():
            low, high = vm.metric(name).range
            assert value is None or low - 1e-9 <= value <= high + 1e-9, name


@every_task
@settings(quick, max_examples=4)
@given(data=st.data())
def test_a_summary_equals_the_rows(task, data):
    frame = data.draw(frames(task))
    [of_rows] = side_by_side(task, frame)
    found = chart(frame, "summary", **options_for(task)).values()
    assert_close({k if isinstance(k, tuple) else (k,): v for k, v in found.items()}, of_rows)


@settings(quick, max_examples=4)
@given(frames("multiclass"), st.sets(st.text("ab |'\"\\.é😀"), min_size=3, max_size=3))
def test_label_spelling_does_not_matter(frame, texts):
    labels = [f"<{text}>" for text in sorted(texts)]
    spelled = frame.assign(
        **{role: frame[role].map(labels.__getitem__) for role in ("actual", "predicted")}
    )
    options = options_for("multiclass")
    assert_close(
        chart(spelled, labels=labels, **options).values(),
        chart(frame, labels=[0, 1, 2], **options).values(),
    )


@pytest.mark.parametrize("task", ["binary", "regression"])
def test_weights_change_every_metric_that_is_no_extreme(task):
    frame = samples.with_whole_weights(getattr(samples, task)())
    frame["region"] = frame["method"]
    error = frame["actual"] - frame["predicted"]
    frame["weight"] += 5 * (error > 0) + 9 * (error > 3)
    weighted, plain = side_by_side(task, frame, frame.assign(weight=1))
    changed = {key[0] for key in plain if weighted[key] != pytest.approx(plain[key], abs=1e-6)}
    extremes = {
        m.name for m in BUILT_IN if m.family is Family.REGRESSION and not m.reads(fields.weight)
    }
    assert extremes == {"max_error"}
    assert changed == {metric.name for metric in metrics_for(task)} - extremes


@pytest.mark.parametrize("task", ["binary", "regression"])
def test_better_predictions_move_each_metric_in_its_declared_direction(task):
    frame = samples.with_whole_weights(getattr(samples, task)()).assign(region="all")
    if task == "binary":
        mended = frame.index % 2 == 0
        better = frame.assign(
            predicted=frame["predicted"].mask(mended, frame["actual"]),
            score=(9 * frame["actual"] + frame["score"]) / 10,
        )
    else:
        better = frame.assign(predicted=(9 * frame["actual"] + frame["predicted"]) / 10)
    before, after = side_by_side(task, frame, better)
    merits = {"maximize": lambda x: x, "minimize": lambda x: -x, "zero": lambda x: -abs(x)}
    for metric in metrics_for(task):
        if metric.direction in merits and not metric.compares_slices:
            merit, key = merits[metric.direction], (metric.name, "all")
            assert merit(after[key]) > merit(before[key]), metric.name
