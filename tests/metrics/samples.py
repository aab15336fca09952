"""Seeded predictions with tied scores, fractional weights, and slices that lack a class."""

import numpy as np
import pandas as pd


def binary(seed=0, rows=160):
    """The region "calm" has no positives."""
    rng = np.random.default_rng(seed)
    frame = _groups(rng, rows)
    actual = np.where(frame["region"] == "calm", 0, rng.random(rows) < 0.4)
    score = (1 / (1 + np.exp(0.8 - 1.4 * actual - rng.normal(size=rows)))).round(2)
    predicted = (score + rng.normal(0, 0.1, rows) > 0.5).astype(int)
    return frame.assign(actual=actual, predicted=predicted, score=score)


def multiclass(seed=0, rows=200, classes=4):
    """In the region "calm", class 0 never occurs, 1 is only predicted and 2 is never predicted."""
    rng = np.random.default_rng(seed)
    frame = _groups(rng, rows)
    calm = frame["region"] == "calm"
    actual = np.where(calm, rng.integers(2, classes, rows), rng.integers(0, classes, rows))
    odds = np.exp(rng.normal(size=(rows, classes)) + np.eye(classes)[actual])
    votes = rng.multinomial(32, odds / odds.sum(axis=1, keepdims=True))
    predicted = np.where(calm, rng.choice([1, 3], rows), odds.argmax(axis=1))
    scores = pd.DataFrame(votes / 32).add_prefix("proba_")
    return frame.assign(actual=actual, predicted=predicted).join(scores)


def regression(seed=0, rows=120):
    rng = np.random.default_rng(seed)
    actual = rng.gamma(6, 2, rows).round() + 1
    predicted = (actual * rng.lognormal(0, 0.25, rows) * 4).round() / 4
    return _groups(rng, rows).assign(actual=actual, predicted=predicted, time=np.arange(rows))


def unweighted(frame):
    return frame.drop(columns="weight")


def with_whole_weights(frame):
    return frame.assign(weight=np.arange(len(frame)) % 3 + 1)


def repeated(frame):
    return unweighted(frame.loc[frame.index.repeat(frame["weight"])])


def _groups(rng, rows):
    return pd.DataFrame(
        {
            "method": rng.choice(["new", "old"], rows),
            "region": rng.choice(["calm", "north", "x|y"], rows),
            "split": np.arange(rows) % 2,
            "weight": rng.uniform(0.2, 3, rows).round(3),
        }
    )
