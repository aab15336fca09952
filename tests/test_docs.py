"""The manual runs, its links lead somewhere, and what is generated is current."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import vlmetrics as vm
from docs import make_gallery, make_metrics
from vlmetrics.cli import main

ROOT = Path(__file__).parent.parent
PAGES = {page.name: page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


@pytest.fixture
def beside_examples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", [name for name, page in PAGES.items() if blocks(page, "python")])
def test_python_snippets_run(name, beside_examples):
    namespace = {}
    for block in blocks(PAGES[name], "python"):
        exec(block, namespace)
    assert namespace["vm"] is vm


def commands(page):
    script = "".join(blocks(page, "sh")).replace("\\\n", " ")
    return re.findall(r"(?:^|\.venv/bin/)vlmetrics (.*)", script, re.M)


@pytest.mark.parametrize("name", [name for name, page in PAGES.items() if commands(page)])
def test_commands_run(name, beside_examples):
    for line in commands(PAGES[name]):
        command, _, target = line.partition(" > ")
        result = CliRunner().invoke(main, shlex.split(command, comments=True))
        assert result.exit_code == 0, (line, result.output)
        if target:
            Path(target).write_bytes(result.stdout_bytes)


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_to_files(name):
    page = PAGES[name]
    targets = re.findall(r"\]\((?!https?:)([^)#\s]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_specs_and_the_gallery_are_current():
    charts = make_gallery.pictured()
    assert {name for name, value in vars(vm).items() if hasattr(value, "is_chart")} <= set(charts)
    paths = [*ROOT.glob("specs/**/*.json"), ROOT / "docs/gallery.md"]
    stored = {path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8") for path in paths}
    fresh = make_gallery.texts(charts)
    stale = sorted(path for path in {*stored, *fresh} if stored.get(path) != fresh.get(path))
    assert stale == [], "Run: python -m docs.make_gallery"


def test_the_metric_reference_is_current():
    stored = make_metrics.PAGE.read_text(encoding="utf-8")
    assert stored == make_metrics.text(), "Run: python -m docs.make_metrics"


def test_every_name_in_the_table_of_counterparts_works():
    text = PAGES["definitions.md"].read_text(encoding="utf-8").partition("## Counterparts")[2]
    cells = [line.split("|")[3] for line in text.splitlines() if line.startswith("| ")]
    names = [name for cell in cells for name in re.findall("`(.+?)`", cell)]
    assert len(names) > 70
    for name in names:
        assert hasattr(vm, name[3:]) if name.startswith("vm.") else vm.metric_set(name)
