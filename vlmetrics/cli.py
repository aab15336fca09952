"""The command line. Each chart's command and flags come from its function's signature."""

from __future__ import annotations

import inspect
import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any, get_args, get_origin

import click

import vlmetrics
from vlmetrics.charts.declare import Keyword, keywords
from vlmetrics.data.file import File
from vlmetrics.data.live import Dataset, Url
from vlmetrics.errors import InputError
from vlmetrics.metrics.catalog import BUILT_IN
from vlmetrics.metrics.describe import formula_text
from vlmetrics.metrics.metric import Family
from vlmetrics.spec import Spec, format_of, write
from vlmetrics.vega.schema import schema_problem

_CHARTS: dict[str, Callable[..., Spec]] = {
    name.replace("_", "-"): value
    for name, value in vars(vlmetrics).items()
    if getattr(value, "is_chart", False)
}
_FILE_HELP = {
    "encoding": "The file's text encoding. Default: detected.",
    "separator": "The file's separator, or 'tab'. Default: detected.",
    "sheet": "The workbook's sheet.",
    "decimal": "'.' or ',', where numbers such as 1,234 are ambiguous.",
    "label_case": "'keep' or 'fold' labels that differ only in letter case.",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*sorted(_CHARTS), *self.commands]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = cmd_name.replace("_", "-")
        return _ChartCommand(name) if name in _CHARTS else super().get_command(ctx, name)


class _ChartCommand(click.Command):
    """Reads its function's signature only when it runs, which keeps the main help quick."""

    def __init__(self, name: str) -> None:
        self._chart = _CHARTS[name]
        super().__init__(name, callback=self._run, help=inspect.getdoc(self._chart))

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        if not self.params:
            own = keywords(self._chart)
            self.params = [
                click.Argument(["file"], required=False),
                click.Option(
                    ["-o", "--output", "outputs"],
                    multiple=True,
                    metavar="PATH",
                    help="Write .json, .html, .svg, .png, .pdf or .csv. Default: JSON to stdout.",
                ),
                *(_flag(name, keyword) for name, keyword in own.items()),
                *(_live_flags() if "embed" in own else ()),
                *(click.Option([_spelled(name)], help=text) for name, text in _FILE_HELP.items()),
                click.Option(["--fragment"], is_flag=True, help="Write HTML for an existing page."),
            ]
        return super().get_params(ctx)

    def _run(self, file: str | None, outputs: Sequence[str], fragment: bool, **flags: Any) -> None:
        with _as_message():
            for output in outputs:
                format_of(output)
                if (
                    file
                    and os.path.exists(file)
                    and os.path.exists(output)
                    and os.path.samefile(file, output)
                ):
                    raise InputError(f"{output!r} is the input file. Choose another name for -o.")
            data = _data(file, flags)
            spec = self._chart(data, **_arguments(flags, keywords(self._chart)))
            for note in spec.notes:
                click.echo(note, err=True)
            if not outputs:
                text = spec.to_html(fragment=True) if fragment else spec.to_json()
                click.echo(text.encode(), nl=False)
            for output in outputs:
                if fragment and format_of(output) == "html":
                    write(output, spec.to_html(fragment=True).encode())
                else:
                    spec.save(output)


def _spelled(name: str) -> str:
    return "--" + name.replace("_", "-")


def _is_list(keyword: Keyword) -> bool:
    return any(get_origin(kind) is Sequence for kind in keyword.types)


def _flag(name: str, keyword: Keyword) -> click.Option:
    [kind, *_] = keyword.types
    settings: dict[str, Any] = {"help": keyword.help, "metavar": "TEXT"}
    spelled = _spelled(name)
    if _is_list(keyword):
        spelled = spelled.removesuffix("s")
        settings |= {"multiple": True, "help": f"{keyword.help} Repeatable."}
    elif kind is bool:
        spelled += f"/--no-{spelled[2:]}"
        settings |= {"default": keyword.default, "metavar": None}
    elif keyword.choices:
        settings |= {"type": click.Choice(keyword.choices, case_sensitive=False), "metavar": None}
    elif get_origin(kind) is tuple:
        settings |= {"type": get_args(kind), "metavar": "LOW HIGH"}
    elif kind in (int, float):
        settings |= {
            "type": kind if len(keyword.types) == 1 else _number_or_word,
            "metavar": "NUMBER",
        }
    if keyword.default not in (None, True, False):
        settings["help"] += f" Default: {keyword.default}."
    return click.Option([spelled, name], **settings)


def _number_or_word(text: str) -> int | str:
    return int(text) if text.isdecimal() else text


def _live_flags() -> list[click.Option]:
    return [
        click.Option(["--pool-models"], is_flag=True, help="Ignore a column named model."),
        click.Option(["--dataset"], metavar="NAME", help="Instead of FILE, read a named data set."),
        click.Option(["--url"], metavar="URL", help="Instead of FILE, load this in the chart."),
    ]


def _data(file: str | None, flags: dict[str, Any]) -> object:
    """Takes the flags that describe the source out of `flags`."""
    reading = {field.name: flags.pop(field.name) for field in fields(File) if field.name in flags}
    dataset, url = flags.pop("dataset", None), flags.pop("url", None)
    sources = [file and File(file, **reading), dataset and Dataset(dataset), url and Url(url)]
    given = [source for source in sources if source]
    if len(given) != 1:
        raise InputError("Give one source of data: a FILE ('-' reads stdin), --dataset or --url.")
    return given[0]


def _arguments(flags: dict[str, Any], own: Mapping[str, Keyword]) -> dict[str, Any]:
    if flags.pop("pool_models", False):
        flags["model"] = False
    return {
        name: list(value) if _is_list(own[name]) else value
        for name, value in flags.items()
        if value is not None and value != ()
    }


@contextmanager
def _as_message() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise click.ClickException(str(error)) from None


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="vlmetrics")
def main() -> None:
    """Write Vega-Lite charts that compute their own model-evaluation metrics.

    Start with: vlmetrics report predictions.csv -o report.html
    """


@main.command("list")
def list_metrics() -> None:
    """List the metrics with their formulas."""
    for family in Family:
        click.echo(f"Metrics of {family.value}")
        for metric in (each for each in BUILT_IN if each.family is family):
            parameters = ", ".join(f"{name}={value}" for name, value in metric.parameters.items())
            names = ", ".join([metric.name + f"({parameters})" * bool(parameters), *metric.aliases])
            low, high = metric.range
            click.echo(f"  {names}  [{metric.direction}; {low:g} to {high:g}]")
            click.echo(f"      {formula_text(metric)}")
        click.echo()


@main.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def validate(file: Path) -> None:
    """Check a spec file against the Vega-Lite schema."""
    try:
        document = json.loads(file.read_bytes())
    except ValueError as error:
        raise click.ClickException(f"{file} is not JSON: {error}") from None
    if problem := schema_problem(document):
        raise click.ClickException(f"{file} is not valid Vega-Lite {problem}")
    click.echo(f"{file} is valid Vega-Lite.")
