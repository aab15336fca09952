"""Writes the metric reference from the declarations: python -m docs.make_metrics"""

from pathlib import Path

from vlmetrics.metrics.catalog import AVERAGED, BUILT_IN
from vlmetrics.metrics.describe import TERMS, formula_text, names_text, reasons
from vlmetrics.metrics.metric import Family
from vlmetrics.metrics.statistics import Estimate

PAGE = Path(__file__).with_name("metrics.md")
BETTER = {"maximize": "higher", "minimize": "lower", "zero": "nearer 0", "none": ""}
INTRODUCTION = f"""# Metrics

This page is generated from the declarations, as is `vlmetrics list`. Formulas are shown at the
default parameters and without weights. [Definitions](definitions.md) has the rules that they share.

scikit-learn's names work with or without `_score`, and a loss takes `neg_` as its scorers do. These
scorer names also settle the average: {", ".join(f"`{name}`" for name in AVERAGED)}.
"""


def table(title, header, rows):
    lines = [header, ["---"] * len(header), *rows]
    cells = (" | ".join(cell.replace("|", "\\|") for cell in line) for line in lines)
    return f"## {title}\n\n" + "".join(f"| {line} |\n" for line in cells)


def row(metric):
    low, high = metric.range
    has_reason = metric.undefined != type(metric).undefined
    return [
        ", ".join(f"`{name}`" for name in names_text(metric)),
        f"`{formula_text(metric)}`",
        f"{low:g} to {high:g}".replace("inf", "∞"),
        BETTER[metric.direction],
        "yes" * isinstance(metric.expr, Estimate),
        "; ".join(reasons(metric)) * has_reason,
    ]


def text():
    header = ["Names", "Formula", "Range", "Better", "Interval", "n/a when"]
    families = [
        table(f"Of {family.value}", header, [row(m) for m in BUILT_IN if m.family is family])
        for family in Family
    ]
    terms = table("Terms", ["Term", "Meaning"], [[f"`{k}`", v] for k, v in TERMS.items()])
    return "\n".join([INTRODUCTION, *families, terms])


if __name__ == "__main__":
    PAGE.write_text(text(), encoding="utf-8")
