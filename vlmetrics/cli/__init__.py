"""The command line."""

from __future__ import annotations

import gc
import json
from collections.abc import Callable
from pathlib import Path

import click

import vlmetrics
from vlmetrics.cli.chart_command import ChartCommand
from vlmetrics.metrics.catalog import BUILT_IN
from vlmetrics.metrics.describe import formula_text, names_text
from vlmetrics.metrics.metric import Family
from vlmetrics.spec import Spec, problem_of

_CHARTS: dict[str, Callable[..., Spec]] = {
    name.replace("_", "-"): value
    for name, value in vars(vlmetrics).items()
    if getattr(value, "is_chart", False)
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*sorted(_CHARTS), *self.commands]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = cmd_name.replace("_", "-")
        if name in _CHARTS:
            return ChartCommand(name, _CHARTS[name])
        return super().get_command(ctx, name)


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
            names = ", ".join(names_text(metric))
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
    if problem := problem_of(document):
        raise click.ClickException(f"{file} is not valid Vega-Lite {problem}")
    click.echo(f"{file} is valid Vega-Lite.")


def run() -> None:
    """The command as a whole process."""
    try:
        main()
    finally:
        # Collecting every module's garbage on the way out would add a tenth to a short run.
        gc.freeze()
