"""Seeded predictions for the chart tests."""

import numpy as np
import pandas as pd


def binary(rows=240, share=0.35, decimals=2, seed=0):
    """Two models on the same rows. The region "calm" has no positives."""
    rng = np.random.default_rng(seed)
    shared = pd.DataFrame(
        {
            "id": np.arange(rows),
            "actual": (rng.random(rows) < share).astype(int),
            "region": rng.choice(["calm", "north", "x|y"], rows),
            "fold": np.arange(rows) % 3,
            "day": [
                f"2026-{month:02}-{day:02}" for month, day in rng.integers(1, [7, 29], (rows, 2))
            ],
        }
    )
    shared.loc[shared["region"] == "calm", "actual"] = 0
    base = np.log(share / (1 - share))
    models = []
    for name, skill in (("new", 2.5), ("old", 1.5)):
        logit = base + skill * (shared["actual"] - 0.5) + rng.normal(size=rows)
        models.append(shared.assign(model=name, score=(1 / (1 + np.exp(-logit))).round(decimals)))
    return pd.concat(models, ignore_index=True)


def multiclass(rows=150, seed=0):
    rng = np.random.default_rng(seed)
    actual = rng.integers(0, 3, rows)
    odds = np.exp(rng.normal(size=(rows, 3)) + 1.5 * np.eye(3)[actual])
    scores = pd.DataFrame(odds / odds.sum(axis=1, keepdims=True)).add_prefix("proba_")
    return scores.assign(
        actual=actual, predicted=odds.argmax(axis=1), region=rng.choice(["north", "x|y"], rows)
    )


def regression(rows=120, seed=0):
    rng = np.random.default_rng(seed)
    shared = pd.DataFrame(
        {
            "id": np.arange(rows),
            "actual": rng.normal(50, 10, rows),
            "region": rng.choice(["north", "x|y"], rows),
        }
    )
    return pd.concat(
        [
            shared.assign(model=name, predicted=shared["actual"] + rng.normal(0, noise, rows))
            for name, noise in (("new", 4), ("old", 5))
        ],
        ignore_index=True,
    )


def side_by_side(stacked, output):
    wide = stacked.pivot(index=["id", "actual", "region"], columns="model", values=output)
    return wide.reset_index()
