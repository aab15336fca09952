"""Every chart on the oldest, the usual and the newest Vega-Lite."""

import pytest

import vlmetrics as vm
from tests import predictions
from tests.engines import ENGINES

BINARY, MULTICLASS, REGRESSION = (
    predictions.binary(),
    predictions.multiclass(),
    predictions.regression(),
)
SCORED = {"score": "score", "model": "model"}
CLASSES = {"score": "proba_*", "labels": [0, 1, 2]}
CASES = {
    "class_metrics": (vm.class_metrics, BINARY, SCORED),
    "class_metrics flat": (vm.class_metrics, MULTICLASS, {"by": "region", "orient": "horizontal"}),
    "classification_report": (vm.classification_report, MULTICLASS, {"sort": "worst"}),
    "confusion_matrix": (vm.confusion_matrix, BINARY, {**SCORED, "by": "fold"}),
    "confused pairs": (vm.confusion_matrix, MULTICLASS, {"view": "pairs"}),
    "metric_table": (vm.metric_table, BINARY, {**SCORED, "by": "fold"}),
    "over time": (
        vm.metric_table,
        BINARY,
        {**SCORED, "by": "day", "unit": "month", "metrics": ["recall", "roc_auc"]},
    ),
    "roc_curve": (vm.roc_curve, BINARY, {**SCORED, "fold": "fold"}),
    "pr_curve": (vm.pr_curve, MULTICLASS, CLASSES),
    "det_curve": (vm.det_curve, BINARY, SCORED),
    "gain_curve": (vm.gain_curve, BINARY, {**SCORED, "by": "fold"}),
    "lift_curve": (vm.lift_curve, BINARY, SCORED),
    "calibration_curve": (vm.calibration_curve, BINARY, {**SCORED, "strategy": "quantile"}),
    "decision_curve": (vm.decision_curve, BINARY, {**SCORED, "by": "fold"}),
    "threshold_explorer": (vm.threshold_explorer, BINARY, SCORED),
    "prediction_error": (vm.prediction_error, REGRESSION, {"model": "model"}),
    "residuals": (vm.residuals, REGRESSION.query("model == 'new'"), {}),
    "compare_models": (
        vm.compare_models,
        predictions.side_by_side(BINARY, "score"),
        {"score": ["old", "new"], "metrics": ["accuracy", "roc_auc", "log_loss"]},
    ),
    "cv_scores": (vm.cv_scores, BINARY, {**SCORED, "metrics": ["recall", "roc_auc"]}),
    "report": (vm.report, MULTICLASS, {**CLASSES, "predicted": "predicted"}),
}
every_case = pytest.mark.parametrize("case", CASES)


def build(case, data=None, **more):
    chart, frame, options = CASES[case]
    return chart(frame if data is None else data, **options, **more).to_dict()


def words(render):
    """Everything printed, in a fixed order, and with nothing logged on the way."""
    assert render.warnings == []
    text = sorted(render.texts)
    assert not [line for line in text if "NaN" in line or "null" in line or ": undefined" in line]
    return text


@every_case
def test_every_engine_and_every_form_of_data_prints_the_same(case, engines):
    rows, summary = (build(case, embed=embed) for embed in ("rows", "summary"))
    expected = words(engines.run(rows, "5.23")[0])
    assert any("n = " in line for line in expected)
    for engine in ENGINES:
        assert engines.schema_errors(rows, engine) == []
        assert words(engines.run(summary, engine)[0]) == expected
        assert words(engines.run(rows, engine, interpreter=engine != "5.2")[0]) == expected


@every_case
@pytest.mark.parametrize(("embed", "engine"), [("rows", "5.2"), ("summary", "6")])
def test_moving_a_filter_gives_what_a_fresh_chart_gives(case, embed, engine, engines):
    spec = build(case, embed=embed, filters=["region"])
    regions = [*sorted(set(CASES[case][1]["region"])), ""]
    steps = [{"params": {"filter_1": region}} for region in regions]
    first, *moved = engines.run(spec, engine, steps=steps)
    assert words(moved[-1]) == words(first)
    for region, render in zip(regions[:-1], moved, strict=False):
        spec["params"][0]["value"] = region
        assert words(render) == words(engines.run(spec, engine)[0]) != words(first)


@every_case
@pytest.mark.parametrize("engine", ["5.2", "6"])
def test_a_live_chart_follows_its_rows_from_none_to_none(case, engine, engines):
    spec, records = build(case, vm.Dataset("rows")), CASES[case][1].to_dict("records")
    feeds = [records[::2], records, []]
    steps = [{"datasets": {"rows": rows}} for rows in feeds]
    empty, half, whole, emptied = engines.run(spec, engine, datasets={"rows": []}, steps=steps)
    assert words(whole) == words(engines.run(spec, engine, datasets={"rows": records})[0])
    assert words(half) != words(whole)
    assert words(emptied) == words(empty)
    assert any("no rows" in line for line in words(empty))
