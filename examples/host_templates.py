"""Ready-made templates for the tools that supply a chart's rows.

Run it to write them: python examples/host_templates.py FOLDER
"""

import sys
from pathlib import Path

import vlmetrics as vm

REGRESSION_METRICS = ["rmse", "mae", "r2"]


def charts() -> dict[str, vm.Spec]:
    templates = {}
    for name in vm.hosts.__all__:
        host = getattr(vm.hosts, name)()
        specs = {
            "class_metrics": vm.class_metrics(host),
            "confusion_matrix": vm.confusion_matrix(host),
            "roc_curve": vm.roc_curve(host),
            "pr_curve": vm.pr_curve(host),
            "regression_metrics": vm.metric_table(host, metrics=REGRESSION_METRICS),
        }
        templates |= {f"{name.lower()}/{chart}": spec for chart, spec in specs.items()}
    return templates


if __name__ == "__main__":
    for key, spec in charts().items():
        path = Path(sys.argv[1] if sys.argv[1:] else "templates", f"{key}.json")
        path.parent.mkdir(parents=True, exist_ok=True)
        spec.save(path)
