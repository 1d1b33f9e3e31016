"""Paths into a JSON document, such as ``items[].price``, and reading and writing along them."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from enum import Enum
from functools import lru_cache
from typing import Any, TypeAlias

from vidas.errors import VidasError


class Every(Enum):
    """A step to every member of a collection."""

    #: Of a list.
    ITEM = "[]"
    #: Of an object that is keyed by ids or dates.
    VALUE = "*"


Step: TypeAlias = str | int | Every
Path: TypeAlias = tuple[Step, ...]

#: Stands for the value of a key that is not there. ``None`` is JSON's null.
ABSENT: Any = object()
_ROOT = "$"
_BARE_KEY = r'[^\s.\[\]"|*]+'
_STEP = re.compile(
    rf'\[(?P<index>\d{{0,4}})\]|(?:^|(?<=.)\.)(?P<key>\*|{_BARE_KEY}|"(?:[^"\\]|\\.)*")'
)
_TYPES = {dict: "object", list: "list", str: "text", bool: "boolean"}


def format_path(path: Path) -> str:
    """Return a path as text. A key with a space, a dot or a bracket in it gets quotes.

    >>> format_path(("items", Every.ITEM, "unit price", 0))
    'items[]."unit price"[0]'
    """
    parts = []
    for step in path:
        if isinstance(step, str):
            is_bare = re.fullmatch(_BARE_KEY, step) and step != _ROOT and step.isprintable()
            parts.append(f".{step if is_bare else json.dumps(step)}")
        else:
            parts.append(
                ".*" if step is Every.VALUE else "[]" if step is Every.ITEM else f"[{step}]"
            )
    return "".join(parts).removeprefix(".") or _ROOT


@lru_cache(maxsize=4096)
def parse_path(text: str) -> Path:
    """Return the path that `format_path` writes as `text`."""
    steps: list[Step] = []
    position = len(text) if text == _ROOT else 0
    while found := _STEP.match(text, position):
        key, index = found["key"], found["index"]
        if key is None:
            steps.append(int(index) if index else Every.ITEM)
        elif key.startswith('"'):
            try:
                steps.append(json.loads(key))
            except ValueError:
                break
        else:
            steps.append(Every.VALUE if key == "*" else key)
        position = found.end()
    if position < len(text) or not text:
        raise VidasError(
            f"{text!r} is not a JSON path: it goes wrong at character {position + 1}. "
            'Write it as in items[].offer.price, tags[0], stores.*.city or "odd key".'
        )
    return tuple(steps)


def is_written_path(query: str) -> bool:
    """Return whether a query, as an alarm writes it, is a path and no selector or form field."""
    return bool(query) and not query.startswith(("css(", "xpath(", "form field "))


def type_of(value: object) -> str:
    """Return the name of a value's JSON type. Integers and decimals are both numbers."""
    return "null" if value is None else _TYPES.get(type(value), "number")


def is_blank(value: object) -> bool:
    """Return whether a value is one of the ways in which APIs say "none"."""
    return value is ABSENT or value is None or value in ("", [], {}, ())


def keys_in(path: Path) -> tuple[str, ...]:
    """Return the path's keys, without its steps into collections."""
    return tuple(step for step in path if isinstance(step, str))


def is_under(path: Path, prefix: Path) -> bool:
    """Return whether `path` is `prefix` or leads on from it."""
    return path[: len(prefix)] == prefix


def is_collection(path: Path) -> bool:
    """Return whether the path ends in a step to every member of something."""
    return bool(path) and isinstance(path[-1], Every)


def rows_of(path: Path) -> Path:
    """Return the path up to its last step into a collection. With none, the document is the row."""
    ends = (n for n in range(len(path), 0, -1) if isinstance(path[n - 1], Every))
    return path[: next(ends, 0)]


def parent_of(path: Path) -> Path:
    """Return the path of the object or row that holds a value. A key and its ``[]`` go together."""
    has_key = is_collection(path) and len(path) > 1 and isinstance(path[-2], str)
    return path[: -2 if has_key else -1]


def get(value: Any, path: Path) -> Any:
    """Return the value at a path of keys and indexes, or `ABSENT`."""
    for step in path:
        if isinstance(step, str) and isinstance(value, dict):
            value = value.get(step, ABSENT)
        elif isinstance(step, int) and isinstance(value, list) and step < len(value):
            value = value[step]
        else:
            return ABSENT
    return value


def collect(values: Iterable[Any], path: Path) -> list[Any]:
    """Return all that `path` leads to from each of the values, in order.

    >>> collect([{"items": [{"id": 1}, {}, {"id": None}]}], parse_path("items[].id"))
    [1, None]
    """
    found = list(values)
    for step in path:
        if step is Every.ITEM:
            found = [member for value in found if isinstance(value, list) for member in value]
        elif step is Every.VALUE:
            found = [m for value in found if isinstance(value, dict) for m in value.values()]
        elif isinstance(step, str):
            found = [value[step] for value in found if isinstance(value, dict) and step in value]
        else:
            found = [v[step] for v in found if isinstance(v, list) and step < len(v)]
    return found


def exists(values: Iterable[Any], path: Path) -> bool:
    """Return whether `path` leads to anything, if only to null or to an empty collection."""
    if not is_collection(path):
        return bool(collect(values, path))
    kind = list if path[-1] is Every.ITEM else dict
    return any(isinstance(holder, kind) for holder in collect(values, path[:-1]))


def without(holder: Any, path: Path) -> Any:
    """Return a copy of `holder` without a path of keys, and without the objects that held only it.

    >>> without({"a": {"b": 1}, "c": 2}, ("a", "b"))
    {'c': 2}
    """
    if not (path and isinstance(holder, dict) and path[0] in holder):
        return holder
    inner = without(holder[path[0]], path[1:]) if path[1:] else ABSENT
    if inner is ABSENT or (inner == {} and holder[path[0]]):
        return {key: value for key, value in holder.items() if key != path[0]}
    return {**holder, path[0]: inner}


def put(holder: Any, path: Path, value: Any) -> Any:
    """Return a copy of `holder` with `value` at a path of keys, which is made where it is not.

    The path may have an index where the list is there.
    """
    if not path:
        return value
    step = path[0]
    if isinstance(step, int):
        return [*holder[:step], put(holder[step], path[1:], value), *holder[step + 1 :]]
    entries = holder if isinstance(holder, dict) else {}
    return {**entries, step: put(entries.get(step), path[1:], value)}
