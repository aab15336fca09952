"""Vega-Lite merges sibling transforms. A table that mixes every pipeline must come out whole."""

import pytest

from tests.engines import ENGINES
from tests.metrics import answers, samples
from tests.metrics.reading import assert_close, chart

MIXED = [
    *("accuracy", "kap(weighting=linear)", "kap(weights=quadratic)", "f1", "f1_micro", "f1_macro"),
    *("roc_auc", "roc_auc(max_fpr=0.3)", "roc_aunu", "roc_aunp", "roc_auc_ovo", "pr_auc"),
    *("log_loss", "neg_log_loss", "d2_brier", "ece", "ece(bins=4)", "top_k_accuracy"),
    *answers.OF_SLICES,
]
TABLES = {
    "per class": (samples.multiclass(), {"metrics": MIXED, "average": "per_class"}),
    "regression": (samples.regression(), {"metrics": [*answers.REGRESSION, "rpiq"]}),
}


@pytest.mark.parametrize("feed", ["summary", "live"])
@pytest.mark.parametrize(("frame", "options"), TABLES.values(), ids=TABLES)
def test_every_version_draws_the_same_numbers(engines, frame, options, feed):
    table = chart(frame, feed, by="method", **options)
    wanted = table.reference_values()
    for engine in ENGINES:
        [render] = engines.run(table.spec.to_dict(), engine, datasets=table.datasets)
        assert render.warnings == []
        assert_close(table.values_in(render.views), wanted)
