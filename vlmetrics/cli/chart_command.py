"""A chart's command, whose flags come from its function's signature."""

from __future__ import annotations

import inspect
import os
from collections.abc import Callable, Sequence
from typing import Any

import click

from vlmetrics.charts.declare import keywords
from vlmetrics.cli.flags import flag_for, is_list
from vlmetrics.cli.sources import file_flags, live_flags, take_source
from vlmetrics.errors import InputError
from vlmetrics.spec import Spec, format_of, warn_of_rows, write


class ChartCommand(click.Command):
    """Reads its function's signature only when it runs, which keeps the main help quick."""

    def __init__(self, name: str, chart: Callable[..., Spec]) -> None:
        self._chart = chart
        super().__init__(name, callback=self._run, help=inspect.getdoc(chart))

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        if not self.params:
            own = keywords(self._chart)
            pool = click.Option(["--pool-models"], is_flag=True, help="Ignore a column of models.")
            self.params = [
                click.Argument(["file"], required=False),
                click.Option(
                    ["-o", "--output", "outputs"],
                    multiple=True,
                    metavar="PATH",
                    help="Write .json, .html, .svg, .png, .pdf or .csv. Default: JSON to stdout.",
                ),
                *(flag_for(name, keyword) for name, keyword in own.items()),
                *([pool, *live_flags()] if "embed" in own else ()),
                *file_flags(),
                click.Option(["--fragment"], is_flag=True, help="Write HTML for an existing page."),
            ]
        return super().get_params(ctx)

    def _run(self, file: str | None, outputs: Sequence[str], fragment: bool, **flags: Any) -> None:
        try:
            _check_outputs(outputs, file, fragment)
            source = take_source(file, flags)
            _emit(self._chart(source, **self._arguments(flags)), outputs, fragment)
        except InputError as error:
            raise click.ClickException(str(error)) from None

    def _arguments(self, flags: dict[str, Any]) -> dict[str, Any]:
        if flags.pop("pool_models", False):
            if flags.get("model"):
                raise InputError("--model compares models and --pool-models does not. Give one.")
            flags["model"] = False
        own = keywords(self._chart)
        return {
            name: list(value) if is_list(own[name]) else value
            for name, value in flags.items()
            if value is not None and value != ()
        }


def _check_outputs(outputs: Sequence[str], file: str | None, fragment: bool) -> None:
    formats = [format_of(output) for output in outputs]
    if fragment and formats and "html" not in formats:
        raise InputError("--fragment writes HTML. End the name after -o in .html.")
    for output in filter(os.path.exists, outputs):
        if file and os.path.exists(file) and os.path.samefile(file, output):
            raise InputError(f"{output!r} is the input file. Choose another name for -o.")


def _emit(spec: Spec, outputs: Sequence[str], fragment: bool) -> None:
    def content(format: str) -> bytes:
        as_fragment = fragment and format == "html"
        return spec.to_html(fragment=True).encode() if as_fragment else spec.render(format)

    # All are made before any is written, so that a refusal leaves every file as it was.
    formats = [*map(format_of, outputs)] or ["html" if fragment else "json"]
    contents = [content(format) for format in formats]
    for note in spec.notes:
        click.echo(note, err=True)
    if not outputs:
        click.echo(contents[0], nl=False)
    for output, made in zip(outputs, contents, strict=False):
        write(output, made)
        warn_of_rows([spec], output)
