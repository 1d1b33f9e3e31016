"""Reading what a request asks for, and refusing what makes no sense."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from typing import Generic, TypeVar
from urllib.parse import urlencode

from flask import request
from werkzeug.exceptions import BadRequest

from vidas.safety import UNSTORABLE

T = TypeVar("T")
E = TypeVar("E", bound=StrEnum)

#: What a database's integer column can be compared with.
LARGEST = 2**31 - 1
MAX_TEXT = 2000
PER_PAGE = 50


def is_for_programs() -> bool:
    return request.path.split("/")[1] in ("api", "metrics")


def local_path(path: str | None) -> str:
    """`path` if a browser would take it for one of the console's, or else the front page."""
    return path if path and re.fullmatch(r"/(?!/)[^\\\x00-\x20\x7f]*", path) else "/"


def way_back() -> str:
    """The page that a form was sent from, unless it names another."""
    _, _, sender = (request.referrer or "").partition(request.host)
    return local_path(request.form.get("back") or sender)


def here(**changes: object) -> str:
    """This page's address with some of its arguments changed, or left out if None."""
    arguments = {
        name: value
        for name, value in (request.args.to_dict() | changes).items()
        if value is not None
    }
    return f"?{urlencode(arguments)}"


def _json_body() -> dict[str, object]:
    """Any body that is not a form is read as JSON, whatever it claims to be, so that none is passed over."""
    if request.form or not request.get_data():
        return {}
    with suppress(RecursionError):
        if isinstance(body := request.get_json(force=True, silent=True), dict):
            return body
    raise BadRequest("The request's body is not a JSON object.")


def takes(*names: str) -> None:
    """Refuse any other argument to the API. A misspelt `site` would otherwise reset every site."""
    if is_for_programs() and (unknown := {*request.args, *request.form, *_json_body()} - {*names}):
        raise BadRequest(
            f"There is no argument {min(unknown)[:60]!r} here; use {', '.join(names) or 'none'}."
        )


def texts(name: str) -> list[str]:
    """The values of that name in the query string, the form or the JSON object. Blank ones count as absent."""
    value = _json_body().get(name)
    given = [
        *request.values.getlist(name),
        *(value if isinstance(value, list) else [] if value is None else [value]),
    ]
    return [word for value in given if (word := plain(name, value)).strip()]


def plain(name: str, value: object) -> str:
    if (
        not isinstance(value, str | int)
        or len(str(value)) > MAX_TEXT
        or UNSTORABLE.search(str(value))
    ):
        raise BadRequest(f"`{name}` must be plain text of at most {MAX_TEXT:,} characters.")
    return str(value)


def text(name: str) -> str | None:
    if len(values := texts(name)) > 1:
        raise BadRequest(f"`{name}` takes one value.")
    return next(iter(values), None)


def required(name: str) -> str:
    if (value := text(name)) is None:
        raise BadRequest(f"`{name}` is missing.")
    return value


def flag(name: str) -> bool:
    if (value := (text(name) or "false").lower()) not in ("true", "1", "false", "0"):
        raise BadRequest(f"`{name}` is {value!r}; use true or false.")
    return value in ("true", "1")


def choice(name: str, kind: type[E], also: Sequence[str] = ()) -> E | None:
    """None if it is absent, or is one of the words `also`."""
    if (value := text(name)) is None or value in also:
        return None
    if value not in list(kind):
        raise BadRequest(f"`{name}` is {value!r}; use one of {', '.join([*also, *kind])}.")
    return kind(value)


def numbers(name: str, *, least: int = 1, most: int = LARGEST) -> list[int]:
    for value in (values := texts(name)):
        if not (value.isdecimal() and least <= int(value) <= most):
            raise BadRequest(f"`{name}` is {value!r}; use a whole number from {least} to {most}.")
    return [*map(int, values)]


def number(name: str, default: int | None = None, *, least: int = 1, most: int = LARGEST) -> int:
    """Without a default, it is required."""
    if text(name) is None and default is not None:
        return default
    required(name)
    return numbers(name, least=least, most=most)[0]


@dataclass(frozen=True, slots=True)
class Paged(Generic[T]):
    rows: Sequence[T]
    number: int
    has_next: bool
    #: The query argument that holds `number`.
    argument: str


def paged(
    fetch: Callable[[int, int], Sequence[T]], argument: str = "page", size: int = PER_PAGE
) -> Paged[T]:
    """The rows of the page asked for, or of the first if that is past the end. `fetch` takes a limit and an offset."""
    page = number(argument, 1, most=LARGEST // size)
    rows = fetch(size + 1, (page - 1) * size)
    if not rows and page > 1:
        page, rows = 1, fetch(size + 1, 0)
    return Paged(rows[:size], page, len(rows) > size, argument)
