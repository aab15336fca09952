"""Imports run one way, and only the parts that need a heavy library load it."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PACKAGE = ROOT / "vlmetrics"
_BASE = {"errors", "classes", "vega"}
MAY_IMPORT = {
    "errors": set(),
    "classes": {"errors"},
    "vega": set(),
    "metrics": _BASE,
    "formulas": {*_BASE, "metrics"},
    "data": _BASE,
    "exports": _BASE,
    "hosts": {*_BASE, "data"},
    "spec": {*_BASE, "exports"},
    "charts": {*_BASE, "data", "metrics", "spec"},
    "cli": {*_BASE, "charts", "data", "hosts", "metrics", "spec"},
}
ONLY_IN = {
    "narwhals": "data",
    "polars": "data",
    "numpy": "data",
    "click": "cli",
    "vl_convert": "vega",
}
NEVER = {"sklearn", "pandas", "scipy", "duckdb", "pyspark", "pyarrow"}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}".split(".") for alias in node.names)


@pytest.mark.parametrize(
    "part", sorted(path.stem for path in PACKAGE.glob("[a-z]*") if path.suffix != ".typed")
)
def test_imports_run_one_way(part):
    for path in [*PACKAGE.glob(f"{part}.py"), *PACKAGE.glob(f"{part}/**/*.py")]:
        for library, *rest in imports(path):
            if library == "vlmetrics" and rest:
                assert rest[0] in {part, *MAY_IMPORT[part]}, path
            assert ONLY_IN.get(library, part) == part, (path, library)
            assert library not in NEVER, path


def test_the_reference_evaluator_owes_nothing_to_the_package():
    libraries = {name[0] for path in ROOT.glob("tests/reference/*.py") for name in imports(path)}
    assert "numpy" in libraries
    assert "vlmetrics" not in libraries


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "vlmetrics", "--help"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "click" in loaded
    assert loaded.isdisjoint({"altair", "polars", "numpy", "narwhals", "vl_convert", "jsonschema"})
