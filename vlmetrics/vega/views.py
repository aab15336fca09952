"""Walks and tidies the tree of views in a spec."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import groupby, takewhile

from vlmetrics.vega.transforms import Json

_COMPOSITES = ("layer", "vconcat", "hconcat")


def children(view: Json) -> list[Json]:
    if "spec" in view:
        return [view["spec"]]
    return [child for key in _COMPOSITES for child in view.get(key, ())]


def descend(
    view: Json, transforms: tuple[Json, ...] = ()
) -> Iterator[tuple[Json, tuple[Json, ...]]]:
    """Each view, with every transform between the top-level data and its rows."""
    transforms = (*transforms, *view.get("transform", ()))
    yield view, transforms
    for child in children(view):
        yield from descend(child, transforms)


def rebuilt(view: Json, change: Callable[[Json], Json | None]) -> Json:
    """A copy of the tree with `change` applied below the top; None drops a view."""
    view = dict(view)
    for key in _COMPOSITES:
        if key in view:
            changed = (change(rebuilt(child, change)) for child in view[key])
            view[key] = [child for child in changed if child is not None]
    if "spec" in view:
        view["spec"] = change(rebuilt(view["spec"], change))
    return view


def share_transforms(view: Json) -> Json:
    """Write once the transforms with which neighbouring layers begin."""

    def shared(view: Json) -> Json:
        return {**view, "layer": _hoisted(view["layer"])} if "layer" in view else view

    return shared(rebuilt(view, shared))


def _hoisted(views: list[Json]) -> list[Json]:
    result: list[Json] = []
    flat = [
        child for view in views for child in (view["layer"] if [*view] == ["layer"] else [view])
    ]
    for first, neighbours in groupby(flat, _first_transform):
        run = list(neighbours)
        if first is None or len(run) == 1:
            result += run
            continue
        steps = zip(*(view["transform"] for view in run), strict=False)
        common = [same[0] for same in takewhile(lambda s: all(t == s[0] for t in s), steps)]
        rest = [{**view, "transform": view["transform"][len(common) :]} for view in run]
        trimmed = [{key: value for key, value in view.items() if value != []} for view in rest]
        result.append({"transform": common, "layer": _hoisted(trimmed)})
    return result


def _first_transform(view: Json) -> Json | None:
    return None if "data" in view else next(iter(view.get("transform", ())), None)
