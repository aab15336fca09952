"""Vega-Lite charts that compute their own model-evaluation metrics."""

from vlmetrics import formulas, hosts
from vlmetrics.charts.calibration import calibration_curve
from vlmetrics.charts.comparison import compare_models
from vlmetrics.charts.confusion import confusion_matrix
from vlmetrics.charts.curves import det_curve, gain_curve, lift_curve, pr_curve, roc_curve
from vlmetrics.charts.decision import decision_curve
from vlmetrics.charts.explorer import threshold_explorer
from vlmetrics.charts.per_class import class_metrics, classification_report
from vlmetrics.charts.regression import prediction_error, residuals
from vlmetrics.charts.report import report
from vlmetrics.charts.selection.curves import learning_curve, validation_curve
from vlmetrics.charts.selection.nested import nested_cv
from vlmetrics.charts.selection.scores import cv_scores
from vlmetrics.charts.selection.search import grid_search
from vlmetrics.charts.selection.splits import cv_splits
from vlmetrics.charts.table import metric_table
from vlmetrics.data.file import File
from vlmetrics.data.live import Dataset, Url
from vlmetrics.data.selection.out_of_fold import out_of_fold
from vlmetrics.errors import InputError
from vlmetrics.metrics.catalog import metric, metric_set
from vlmetrics.metrics.metric import Metric
from vlmetrics.spec import Spec, save_page

__all__ = [
    "Dataset",
    "File",
    "InputError",
    "Metric",
    "Spec",
    "Url",
    "calibration_curve",
    "class_metrics",
    "classification_report",
    "compare_models",
    "confusion_matrix",
    "cv_scores",
    "cv_splits",
    "decision_curve",
    "det_curve",
    "formulas",
    "gain_curve",
    "grid_search",
    "hosts",
    "learning_curve",
    "lift_curve",
    "metric",
    "metric_set",
    "metric_table",
    "nested_cv",
    "out_of_fold",
    "pr_curve",
    "prediction_error",
    "report",
    "residuals",
    "roc_curve",
    "save_page",
    "threshold_explorer",
    "validation_curve",
]
