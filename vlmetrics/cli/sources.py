"""The flags that say where the rows come from. A host's flags are the fields of its class."""

from __future__ import annotations

from dataclasses import fields
from functools import cache
from typing import Any, get_args

import click
from typing_extensions import get_type_hints

from vlmetrics import hosts
from vlmetrics.charts.declare import Keyword
from vlmetrics.cli.flags import flag_for, flag_name
from vlmetrics.data.file import File
from vlmetrics.data.live import Dataset, Live, Url
from vlmetrics.errors import InputError

_HOSTS = {name.lower(): getattr(hosts, name) for name in hosts.__all__}
_FILE_HELP = {
    "encoding": "The file's text encoding. Default: detected.",
    "separator": "The file's separator, or 'tab'. Default: detected.",
    "sheet": "The workbook's sheet.",
    "decimal": "'.' or ',', where numbers such as 1,234 are ambiguous.",
    "label_case": "'keep' or 'fold' labels that differ only in case, width or a full stop.",
}


def file_flags() -> list[click.Option]:
    return [click.Option([flag_name(name)], help=text) for name, text in _FILE_HELP.items()]


def live_flags() -> list[click.Option]:
    return [
        click.Option(["--dataset"], metavar="NAME", help="Instead of FILE, read a named data set."),
        click.Option(["--url"], metavar="URL", help="Instead of FILE, load this in the chart."),
        click.Option(
            ["--host"],
            type=click.Choice(_HOSTS, case_sensitive=False),
            help="Instead of FILE, write a spec for this tool to fill.",
        ),
        *(flag_for(name, keyword) for name, keyword in _host_keywords().items()),
    ]


def take_source(file: str | None, flags: dict[str, Any]) -> File | Live:
    """Takes the flags that describe the source out of `flags`."""
    takes_live = "host" in flags
    reading = _take(flags, *_FILE_HELP)
    live = _take(flags, "dataset", "url", "host")
    settings = _take(flags, *_host_keywords()) if takes_live else {}
    if bool(file) + len(live) != 1:
        others = ", --dataset, --url or --host" if takes_live else ""
        raise InputError(f"Give one source of data: a FILE ('-' reads stdin){others}.")
    for name in settings:
        if live.get("host") not in _hosts_with(name):
            raise InputError(f"{flag_name(name)} needs --host {' or '.join(_hosts_with(name))}.")
    if file:
        return File(file, **reading)
    if reading:
        raise InputError(f"{flag_name(next(iter(reading)))} is for reading a FILE. Leave it out.")
    if "host" in live:
        host: Live = _HOSTS[live["host"]](**settings)
        return host
    return Dataset(live["dataset"]) if "dataset" in live else Url(live["url"])


def _take(flags: dict[str, Any], *names: str) -> dict[str, Any]:
    taken = {name: flags.pop(name, None) for name in names}
    return {name: value for name, value in taken.items() if value is not None}


def _hosts_with(setting: str) -> list[str]:
    return [name for name, host in _HOSTS.items() if setting in (f.name for f in fields(host))]


@cache
def _host_keywords() -> dict[str, Keyword]:
    found = {}
    for host in _HOSTS.values():
        hints = get_type_hints(host, include_extras=True)
        for field in fields(host):
            kind, text = get_args(hints[field.name])
            types = tuple(each for each in get_args(kind) or [kind] if each is not type(None))
            owners = ", ".join(_hosts_with(field.name))
            found[field.name] = Keyword(f"[{owners}] {text}", types, field.default)
    return found
