"""Every one of yardstick's metrics agrees with its answers on the example files."""

from pathlib import Path

import pandas as pd
import pytest

from tests.metrics.reading import FEEDS, assert_close, chart
from tests.metrics.samples import with_whole_weights

FIXTURES = Path(__file__).parent / "fixtures"
EXAMPLES = Path(__file__).parents[2] / "examples"
ANSWERS = pd.read_csv(FIXTURES / "yardstick.csv", keep_default_na=False)
FAIRNESS = ["demographic_parity", "equal_opportunity", "equalized_odds"]


def example(file, weights):
    frame = pd.read_csv(EXAMPLES / file)
    if "model" in frame:
        frame = frame[frame["model"].isin(["random_forest", "ridge"])].drop(columns="model")
    names = {"y_true": "actual", "y_pred": "predicted", "y_score": "score", "fold": "part"}
    frame = frame.rename(columns=names).assign(time=range(len(frame)))
    return with_whole_weights(frame) if weights == "whole" else frame


@pytest.mark.parametrize("feed", FEEDS)
@pytest.mark.parametrize("weights", ["none", "whole"])
@pytest.mark.parametrize("file", ANSWERS["file"].unique())
def test_agrees_with_yardstick(file, weights, feed):
    frame = example(file, weights)
    options = {"binary.csv": {"positive": "malignant"}, "regression.csv": {"order": "time"}}
    own = ANSWERS[(ANSWERS["file"] == file) & (ANSWERS["weights"] == weights)]
    for (average, sliced), rows in own.groupby(["average", own["metric"].isin(FAIRNESS)]):
        wanted = dict(zip(rows["metric"], rows["value"], strict=True))
        table = chart(
            frame,
            feed,
            metrics=[*wanted],
            average=average or None,
            by="part" if sliced else None,
            **options.get(file, {}),
        )
        assert_close(table.values(), wanted)


@pytest.mark.parametrize("feed", FEEDS)
@pytest.mark.parametrize("weights", ["none", "whole"])
def test_auc_intervals_agree_with_proc(weights, feed):
    bounds = pd.read_csv(FIXTURES / "delong.csv").query("weights == @weights")
    frame = example("binary.csv", weights)
    found = chart(frame, feed, metrics=["roc_auc"], positive="malignant", by="part").records()
    for side in ("low", "high"):
        wanted = {("roc_auc", str(row.fold)): getattr(row, side) for row in bounds.itertuples()}
        assert_close({key: record[side] for key, record in found.items()}, wanted)
