"""Writes a spec as JSON for people: short objects on one line, and one record per line."""

from __future__ import annotations

import json
from typing import Any

_WIDTH = 100
_flat = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


def dumps(document: dict[str, Any]) -> str:
    return _write(document, "") + "\n"


def _write(value: Any, indent: str, key: str = "") -> str:
    inner = indent + "  "
    if key == "values" and value and isinstance(value, list) and isinstance(value[0], dict):
        return f"[\n{inner}" + f",\n{inner}".join(map(_flat, value)) + f"\n{indent}]"
    if not isinstance(value, dict | list) or not _is_large(value):
        text = _flat(value)
        if len(text) + len(inner) + len(key) <= _WIDTH or not _can_break(value):
            return text
    if isinstance(value, list):
        lines, brackets = [_write(item, inner) for item in value], "[]"
    else:
        lines = [f"{_flat(name)}: {_write(item, inner, name)}" for name, item in value.items()]
        brackets = "{}"
    return f"{brackets[0]}\n{inner}" + f",\n{inner}".join(lines) + f"\n{indent}{brackets[1]}"


def _is_large(value: dict[str, Any] | list[Any]) -> bool:
    """Whether the value holds views or rows, which are not worth trying on one line."""
    if isinstance(value, list):
        return any(isinstance(item, dict) and _is_large(item) for item in value)
    return not value.keys().isdisjoint(("layer", "vconcat", "hconcat", "spec", "values"))


def _can_break(value: Any) -> bool:
    if isinstance(value, list):
        return any(isinstance(item, dict | list) for item in value)
    return isinstance(value, dict) and bool(value)
