"""The same work, done the usual ways."""

import io
import json

import matplotlib
import pandas as pd
from dvc_render.vega import VegaRenderer
from sklearn import metrics
from sklearn.calibration import CalibrationDisplay

matplotlib.use("agg")

REPORT_SCRIPT = """
import sys
import pandas as pd
from sklearn.metrics import classification_report
frame = pd.read_csv(sys.argv[1])
print(classification_report(frame["actual"], frame["predicted"], digits=3))
"""


def naive_recipe(frame):
    """Join three counts onto every row, keep the diagonal, and draw a mark for each row left."""
    groups = {"support": ["actual"], "alerts": ["predicted"], "hits": ["actual", "predicted"]}
    formulas = {
        "recall": "datum.hits / datum.support",
        "precision": "datum.hits / datum.alerts",
        "f1": "2 / (1 / datum.recall + 1 / datum.precision)",
    }
    series = {"repeat": "layer"}
    spec = {
        "data": {"values": frame.astype(str).to_dict("records")},
        "transform": [
            *(
                {"joinaggregate": [{"op": "count", "as": name}], "groupby": by}
                for name, by in groups.items()
            ),
            *({"calculate": formula, "as": name} for name, formula in formulas.items()),
            {"filter": "datum.predicted == datum.actual"},
        ],
        "repeat": {"layer": list(formulas)},
        "spec": {
            "mark": "rect",
            "encoding": {
                "x": {"field": "predicted", "type": "nominal"},
                "y": {"field": series, "type": "quantitative"},
                "color": {"datum": series},
                "xOffset": {"datum": series},
            },
        },
    }
    return json.dumps(spec)


def dvc_confusion(frame):
    rows = frame.astype(str).assign(rev="workspace").to_dict("records")
    renderer = VegaRenderer(rows, "plot", template="confusion", x="predicted", y="actual")
    return json.dumps(renderer.get_filled_template())


def saved(display, image_format="svg"):
    import matplotlib.pyplot as plt

    display.figure_.savefig(io.BytesIO(), format=image_format)
    plt.close(display.figure_)


def confusion_matrix(frame, image_format="svg"):
    display = metrics.ConfusionMatrixDisplay.from_predictions(frame["actual"], frame["predicted"])
    saved(display, image_format)


def of_scores(display):
    return lambda frame: saved(display.from_predictions(frame["actual"], frame["score"]))


roc_curve = of_scores(metrics.RocCurveDisplay)
pr_curve = of_scores(metrics.PrecisionRecallDisplay)
det_curve = of_scores(metrics.DetCurveDisplay)


def calibration_curve(frame):
    saved(CalibrationDisplay.from_predictions(frame["actual"], frame["score"], n_bins=10))


def prediction_error(frame, kind="actual_vs_predicted"):
    display = metrics.PredictionErrorDisplay.from_predictions
    saved(display(frame["actual"], frame["predicted"], kind=kind, subsample=None))


def residuals(frame):
    prediction_error(frame, "residual_vs_predicted")


def regression_summary(frame):
    for metric in (
        metrics.root_mean_squared_error,
        metrics.mean_absolute_error,
        metrics.r2_score,
        metrics.median_absolute_error,
    ):
        metric(frame["actual"], frame["predicted"])
    prediction_error(frame)


def sliced_metrics(frame):
    def of_group(group):
        actual, predicted = group["actual"], group["score"] >= 0.5
        precision, recall, f1, _ = metrics.precision_recall_fscore_support(
            actual, predicted, average="binary"
        )
        accuracy = metrics.accuracy_score(actual, predicted)
        return pd.Series(
            [accuracy, precision, recall, f1, metrics.roc_auc_score(actual, group["score"])]
        )

    frame.groupby(["model", "region"])[["actual", "score"]].apply(of_group)
