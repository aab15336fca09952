"""Synthetic predictions in the shapes that the benchmarks use."""

from functools import partial

import numpy as np
import pandas as pd


def labels(rng, rows, classes=5, text=False):
    actual = rng.integers(0, classes, rows)
    predicted = np.where(rng.random(rows) < 0.8, actual, rng.integers(0, classes, rows))
    if text:
        names = np.array([f"class {number}" for number in range(classes)], dtype=object)
        actual, predicted = names[actual], names[predicted]
    return pd.DataFrame({"actual": actual, "predicted": predicted})


def scores(rng, rows, tied=False, share=0.2):
    actual = (rng.random(rows) < share).astype(int)
    score = 1 / (1 + np.exp(2 - 2 * actual - rng.normal(size=rows)))
    return pd.DataFrame({"actual": actual, "score": score.round(2) if tied else score})


def numbers(rng, rows):
    predicted = rng.normal(100, 20, rows)
    return pd.DataFrame({"actual": predicted + rng.normal(0, 8, rows), "predicted": predicted})


def two_models(rng, rows):
    frame = scores(rng, rows)
    return frame.assign(rival=(frame["score"] + rng.random(rows)) / 2)


def with_groups(rng, frame, **counts):
    """Adds a text column with so many values for each keyword."""
    columns = {
        name: np.array([f"{name} {i}" for i in range(count)], dtype=object)[
            rng.integers(0, count, len(frame))
        ]
        for name, count in counts.items()
    }
    return frame.assign(**columns)


def grouped(**counts):
    return lambda rng, size: with_groups(rng, scores(rng, size), **counts)


CHARTS = [
    ("class_metrics", "2 classes", partial(labels, classes=2), {}),
    (
        "classification_report",
        "20 text classes",
        partial(labels, classes=20, text=True),
        {},
    ),
    ("confusion_matrix", "1,000 classes", partial(labels, classes=1_000), {}),
    ("metric_table", "200 slices", grouped(region=200), {"by": ["region"]}),
    *(
        (name, "", scores, {})
        for name in (
            "roc_curve",
            "pr_curve",
            "det_curve",
            "gain_curve",
            "lift_curve",
            "calibration_curve",
            "decision_curve",
            "threshold_explorer",
        )
    ),
    ("prediction_error", "", numbers, {}),
    ("residuals", "", numbers, {}),
    ("cv_scores", "5 folds", grouped(fold=5), {}),
    ("compare_models", "", two_models, {"score": ["score", "rival"]}),
    ("report", "3 models", grouped(model=3), {}),
]
"""Every chart that takes rows: its name, the shape's name and maker, and its keywords."""
