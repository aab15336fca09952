"""One of each chart, from the sample predictions. Run it to save them as pictures."""

from pathlib import Path

import polars as pl

import vlmetrics as vm

HERE = Path(__file__).parent
BINARY, DIGITS, DIABETES = (HERE / f"{name}.csv" for name in ("binary", "multiclass", "regression"))


def charts() -> dict[str, vm.Spec]:
    cancer = {"data": BINARY, "positive": "malignant"}
    # The sample has no dates, so each row is given one: its id in days.
    dated = pl.read_csv(BINARY).with_columns(day=pl.date(2025, 1, 1) + pl.duration(days="id"))
    return {
        "confusion_matrix": vm.confusion_matrix(DIGITS),
        "class_metrics": vm.class_metrics(BINARY),
        "classification_report": vm.classification_report(DIGITS, sort="worst"),
        "metric_table": vm.metric_table(**cancer),
        "metric_table_by_slice": vm.metric_table(**cancer, by="segment"),
        "metric_table_fairness": vm.metric_table(
            **cancer,
            by="segment",
            metrics=["recall", "demographic_parity", "equal_opportunity", "equalized_odds"],
        ),
        "metric_table_over_time": vm.metric_table(
            dated, positive="malignant", metrics=["recall", "roc_auc"], by="day", unit="quarter"
        ),
        "roc_curve": vm.roc_curve(**cancer, fold="fold"),
        "pr_curve": vm.pr_curve(DIGITS),
        "det_curve": vm.det_curve(**cancer),
        "gain_curve": vm.gain_curve(**cancer),
        "lift_curve": vm.lift_curve(**cancer),
        "calibration_curve": vm.calibration_curve(**cancer),
        "decision_curve": vm.decision_curve(**cancer),
        "threshold_explorer": vm.threshold_explorer(**cancer, cost_fn=5),
        "prediction_error": vm.prediction_error(DIABETES),
        "residuals": vm.residuals(DIABETES),
        "compare_models": vm.compare_models(**cancer, metrics=["accuracy", "roc_auc", "log_loss"]),
        "report": vm.report(**cancer, filters=["segment"]),
    }


if __name__ == "__main__":
    for name, spec in charts().items():
        spec.save(f"{name}.png")
