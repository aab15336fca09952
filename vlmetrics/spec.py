"""A finished chart and its exports."""

from __future__ import annotations

import json
import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vlmetrics.errors import InputError, unknown
from vlmetrics.exports import html, spreadsheet
from vlmetrics.exports.altair_chart import altair_chart
from vlmetrics.exports.readouts import Readouts, name_readouts, read_values
from vlmetrics.vega import engine
from vlmetrics.vega.schema import schema_problem
from vlmetrics.vega.serialize import dumps
from vlmetrics.vega.transforms import Json
from vlmetrics.vega.views import rebuilt

if TYPE_CHECKING:
    import altair

FORMATS = ("json", "html", "csv", *engine.IMAGE_FORMATS)
_log = logging.getLogger("vlmetrics")


class Spec:
    """A standalone Vega-Lite v5 chart."""

    def __init__(
        self,
        document: Json,
        notes: Sequence[str] = (),
        holds_rows: bool = False,
        host: str = "",
        placeholders: Mapping[str, str] | None = None,
    ) -> None:
        self._host, self._placeholders = host, placeholders or {}
        self._readouts: Readouts = {}
        self._document = name_readouts(document, self._readouts)
        self.notes = list(notes)
        """What was assumed about the data, such as which columns were used."""
        self.holds_rows = holds_rows
        """Whether the JSON and the HTML hold one record for each of the user's rows."""
        for note in self.notes:
            _log.info(note)

    def to_dict(self) -> Json:
        """A copy of the spec, which is yours to change."""
        copy: Json = json.loads(json.dumps(self._document))
        return copy

    def to_json(self) -> str:
        return dumps(self._document)

    def to_html(self, *, fragment: bool = False, scripts: bool = True) -> str:
        """A page that works offline, or a `fragment` of one, with Vega's `scripts` or without."""
        return html.page([self._drawable], fragment=fragment, scripts=scripts)

    def to_altair(self) -> altair.LayerChart | altair.VConcatChart:
        """An Altair chart that composes with others, and so follows Altair's theme."""
        return altair_chart(self._drawable)

    def editor_url(self) -> str:
        """A link that opens the chart in the Vega Editor. It carries the spec, data included."""
        return engine.editor_url(self._drawable)

    def validate(self) -> None:
        """Raise InputError if the spec breaks the Vega-Lite schema."""
        if problem := problem_of(self._document):
            raise InputError(f"The spec is not valid Vega-Lite {problem}")

    def values(
        self, rows: Iterable[Mapping[str, Any]] | None = None, **params: Any
    ) -> list[dict[str, Any]]:
        """The chart's numbers, read back from Vega.

        `rows` fills a live chart's data set, and `params` sets its controls. For a search
        dashboard, the response is the one row.
        """
        return read_values(self._with(rows, params), self._readouts)

    def render(self, format: str) -> bytes:
        """The contents of a file of one of the `FORMATS`."""
        if format == "json":
            return self.to_json().encode()
        if format == "html":
            return self.to_html().encode()
        if format == "csv":
            self._refuse_template()
            return spreadsheet.to_csv(self.values()).encode()
        if format not in engine.IMAGE_FORMATS:
            raise unknown("output format", format, FORMATS)
        return engine.render(rebuilt(self._drawable, _unless_invisible), format)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write JSON, HTML, SVG, PNG, PDF or the CSV of `values()`, by the path's extension."""
        write(path, self.render(format_of(path)))
        warn_of_rows([self], path)

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> dict[str, Any]:
        bundle: dict[str, Any] = {"text/plain": repr(self)}
        if not self._host:
            # JupyterLab and VS Code know no later version of this type.
            bundle["application/vnd.vegalite.v5+json"] = self.to_dict()
        # The picture is for viewers that run no scripts, such as GitHub's.
        if isinstance(self._document["data"].get("values"), list):
            bundle["image/svg+xml"] = self.render("svg").decode()
        return bundle

    def __repr__(self) -> str:
        host = f" for {self._host}" if self._host else ""
        return f"<vlmetrics.Spec {self._document.get('title', '').strip()!r}{host}>"

    @property
    def _drawable(self) -> Json:
        self._refuse_template()
        return self._document

    def _refuse_template(self) -> None:
        if self._host:
            raise InputError(
                f"Only {self._host} can draw this chart, as it supplies the rows. Save it as "
                ".json, or give a file or a frame as the data."
            )

    def _with(self, rows: Iterable[Mapping[str, Any]] | None, params: Mapping[str, Any]) -> Json:
        document = dict(self._document)
        data = document["data"]
        if rows is not None:
            if isinstance(data.get("values"), list):
                raise InputError("This chart holds its own data. rows is for live charts.")
            document["data"] = {"name": data["name"], "values": [*map(self._filled, rows)]}
        elif not (isinstance(data.get("values"), list) or isinstance(data.get("url"), str)):
            raise InputError(
                "A live chart has no numbers until it has rows. Pass them to values()."
            )
        known = {param["name"]: param for param in document.get("params", ())}
        for name, value in params.items():
            if name not in known:
                raise unknown("control", name, known)
            known[name] = {**known[name], "value": value}
        return {**document, "params": list(known.values())}

    def _filled(self, row: Mapping[str, Any]) -> Json:
        """The row with its cells under a template's placeholders too."""
        stand_ins = self._placeholders.items()
        return {**row, **{key: row[column] for key, column in stand_ins if column in row}}


def problem_of(document: Any) -> str | None:
    """How a spec breaks the schema, apart from the search that a dashboard allows as its data."""
    data = document.get("data") if isinstance(document, dict) else None
    if isinstance(data, dict) and isinstance(data.get("url"), dict):
        document = {**document, "data": {**data, "url": ""}}
        if isinstance(config := document.get("config"), dict):
            document["config"] = {key: config[key] for key in config if key != "kibana"}
    return schema_problem(document)


def save_page(specs: Iterable[Spec], path: str | os.PathLike[str], title: str = "") -> None:
    """Write several charts to one offline HTML page, which holds the scripts once."""
    charts = list(specs)
    if format_of(path) != "html":
        raise InputError(
            f"A page of several charts is HTML, so {os.fspath(path)!r} must end in .html."
        )
    write(path, html.page([spec._drawable for spec in charts], title=title).encode())
    warn_of_rows(charts, path)


def format_of(path: str | os.PathLike[str]) -> str:
    extension = Path(path).suffix.lower().removeprefix(".")
    if extension not in FORMATS:
        endings = ", ".join(f".{name}" for name in FORMATS)
        raise InputError(
            f"Cannot tell the format of {os.fspath(path)!r}. End it in one of {endings}."
        )
    return extension


def write(path: str | os.PathLike[str], content: bytes) -> None:
    """Replace the file in one step, so that a failure leaves the old one whole."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    try:
        draft.write_bytes(content)
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    except OSError as error:
        if draft.exists():
            draft.unlink()
        raise InputError(f"Cannot write {os.fspath(path)!r}: {error.strerror}.") from error


def warn_of_rows(specs: Iterable[Spec], path: str | os.PathLike[str]) -> None:
    if format_of(path) in ("json", "html") and any(spec.holds_rows for spec in specs):
        _log.warning(
            "%s holds row-level data: the columns that it uses, for every row. "
            "With embed set to 'summary' it would hold counts and sums.",
            os.fspath(path),
        )


def _unless_invisible(view: Json) -> Json | None:
    """Marks that exist only to be hovered over are wasted on a still picture."""
    mark = view.get("mark")
    return None if isinstance(mark, dict) and mark.get("opacity") == 0 else view
