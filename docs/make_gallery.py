"""Writes specs/, the gallery page and its pictures: python -m docs.make_gallery"""

import inspect
from pathlib import Path

import vlmetrics as vm
from examples import gallery, host_templates, model_selection

ROOT = Path(__file__).parent.parent


def pictured():
    return {**gallery.charts(), **model_selection.charts()}


def texts(charts):
    """Each generated text file, by its path in the project."""
    specs = {**charts, **host_templates.charts()}
    files = {f"specs/{name}.json": spec.to_json() for name, spec in specs.items()}
    return {**files, "docs/gallery.md": _page(charts)}


def _page(charts):
    sections = [
        "# Gallery\n\nEach spec pastes into the Vega Editor as it is. The charts come from "
        "[gallery.py](../examples/gallery.py) and\n"
        "[model_selection.py](../examples/model_selection.py).\n"
    ]
    for name in charts:
        function = getattr(vm, name, None)
        summary = inspect.getdoc(function).splitlines()[0] + " " if function else ""
        title = name.replace("_", " ").capitalize() if function is None else f"`{name}`"
        sections.append(
            f"## {title}\n\n{summary}[Spec](../specs/{name}.json)\n\n![{name}](images/{name}.png)\n"
        )
    return "\n".join(sections)


if __name__ == "__main__":
    charts = pictured()
    for stale in [*ROOT.glob("specs/**/*.json"), *ROOT.glob("docs/images/*.png")]:
        stale.unlink()
    files = {path: text.encode() for path, text in texts(charts).items()}
    files |= {f"docs/images/{name}.png": spec.render("png") for name, spec in charts.items()}
    for path, content in files.items():
        (ROOT / path).parent.mkdir(parents=True, exist_ok=True)
        (ROOT / path).write_bytes(content)
