"""Run specs on the oldest, the usual and the newest Vega-Lite, in one long-lived Node process.

Install the engines with `npm install --prefix tests/engines`.
"""

import json
import math
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

ENGINES = ("5.2", "5.23", "6")
HERE = Path(__file__).parent


def missing():
    """Why the engines cannot run here, or None."""
    if not shutil.which("node"):
        return "Node.js is not on PATH"
    packages = json.loads((HERE / "package.json").read_text())["dependencies"]
    if not all((HERE / "node_modules" / name).is_dir() for name in packages):
        return "the engines are not installed: run `npm install --prefix tests/engines`"
    return None


@dataclass(frozen=True)
class Render:
    """The chart after one draw."""

    warnings: list[str]  # Warnings and errors since the previous draw, fatal ones included.
    views: dict[str, list[dict]]  # The rows of each values_* view.
    texts: list[str]  # One per line of visible text, before any shortening to a pixel limit.
    marks: list[dict] | None  # {"name", "type", "items": [{"datum", "x", "y"}]}, if asked for.
    milliseconds: float


class Engines:
    def __enter__(self):
        self._node = subprocess.Popen(
            [shutil.which("node") or "node", HERE / "runner.mjs"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
            env=os.environ | {"TZ": "UTC"},
        )
        return self

    def __exit__(self, *exception):
        # The runner holds nothing worth saving, and may be stuck in a chart.
        self._node.kill()
        self._node.communicate()

    def run(self, spec, engine, *, interpreter=False, datasets=None, steps=(), marks=False):
        """One Render for the first draw, and one after each step on the live view.

        A step is `{"params": {name: value}}` or `{"datasets": {name: rows}}`.
        """
        steps = list(steps)
        if unknown := {key for step in steps for key in step} - {"params", "datasets"}:
            raise ValueError(f"a step holds params or datasets, not {sorted(unknown)}")
        if datasets:
            spec = spec | {"datasets": spec.get("datasets", {}) | datasets}
        renders = self._ask(
            "run", engine, spec=spec, interpreter=interpreter, steps=steps, marks=marks
        )
        return [Render(**render) for render in renders]

    def schema_errors(self, spec, engine):
        """The deepest complaints of that release's own JSON schema. Rows are not checked."""
        return self._ask("schemaErrors", engine, spec=_without_rows(spec))

    def refused_expressions(self, spec):
        """The expressions for which OpenSearch Dashboards would turn the spec away."""
        return self._ask("refusedExpressions", "6", spec=_without_rows(spec))

    def svg(self, spec_text, engine="5.23"):
        """The SVG, and the milliseconds that Node took to make it from the JSON text."""
        return tuple(self._ask("svg", engine, text=spec_text))

    def versions(self, engine):
        """The versions that the loaded Vega-Lite and Vega report."""
        return tuple(self._ask("versions", engine))

    def _ask(self, command, engine, **arguments):
        if engine not in ENGINES:
            raise ValueError(f"the engine is one of {ENGINES}, not {engine!r}")
        request = _tag_numbers({"command": command, "engine": engine, **arguments})
        print(json.dumps(request), file=self._node.stdin, flush=True)
        line = self._node.stdout.readline()
        if not line:
            raise RuntimeError(f"Node stopped with status {self._node.wait()}")
        answer = json.loads(line, object_hook=_untag_number)
        if "error" in answer:
            raise RuntimeError(answer["error"])
        return answer["result"]


def _tag_numbers(value):
    """JSON has no NaN or Infinity, so they travel as {"$number": text} in both directions."""
    if isinstance(value, dict):
        return {key: _tag_numbers(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_tag_numbers(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return {"$number": json.dumps(value)}
    return value


def _untag_number(value):
    return float(value["$number"]) if "$number" in value else value


def _without_rows(value, key=None):
    if isinstance(value, list):
        return [_without_rows(item) for item in value]
    if not isinstance(value, dict):
        return value
    if key == "datasets":
        return {name: [] for name in value}
    if key == "data" and isinstance(value.get("values"), list):
        return value | {"values": []}
    return {name: _without_rows(item, name) for name, item in value.items()}
