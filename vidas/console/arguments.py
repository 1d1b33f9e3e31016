"""Reads a request's arguments into its route's struct, and refuses those that make no sense."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Generic, TypeVar
from urllib.parse import urlencode

import msgspec
from flask import request
from msgspec import Meta, Struct, inspect
from werkzeug.exceptions import BadRequest

from vidas.safety import UNSTORABLE

T = TypeVar("T")
S = TypeVar("S", bound=Struct)

#: The largest number that a database's integer column can be compared with.
LARGEST = 2**31 - 1
_MAX_TEXT = 2000
_MAX_PAGE_SIZE = 50

Number = Annotated[int, Meta(ge=1, le=LARGEST)]


class NoArguments(Struct):
    """The arguments of a route that takes none."""


def parse(arguments: type[S]) -> S:
    """Return the request's arguments, from its query string, its form and its JSON object.

    A blank value counts as absent. Raises `BadRequest` with the name of a wrong argument.
    """
    body = _json_body()
    fields = {field.encode_name: field for field in msgspec.structs.fields(arguments)}
    # The API refuses what it does not know: a misspelt `site` would otherwise reset every site.
    if is_api_request() and (unknown := {*request.args, *request.form, *body} - fields.keys()):
        known = ", ".join(fields) or "none"
        raise BadRequest(f"There is no argument {min(unknown)[:60]!r} here; use {known}.")
    parsed = {}
    for name, field in fields.items():
        in_body = body.get(name)
        given = request.values.getlist(name) + (in_body if isinstance(in_body, list) else [in_body])
        texts = [plain_text(name, value) for value in given if value is not None]
        if texts := [text for text in texts if text.strip()]:
            parsed[field.name] = _convert(name, texts, field.type)
        elif field.required:
            raise BadRequest(f"`{name}` is missing.")
    return arguments(**parsed)


def plain_text(name: str, value: object) -> str:
    """Return the argument `name` as text, if it is short text that a database can take."""
    text = str(value)
    if not isinstance(value, str | int) or len(text) > _MAX_TEXT or UNSTORABLE.search(text):
        raise BadRequest(f"`{name}` must be plain text of at most {_MAX_TEXT:,} characters.")
    return text


def _convert(name: str, texts: list[str], annotation: object) -> object:
    kind = inspect.type_info(annotation)
    is_list = isinstance(kind, inspect.ListType)
    if len(texts) > 1 and not is_list:
        raise BadRequest(f"`{name}` takes one value.")
    try:
        return msgspec.convert(texts if is_list else texts[0], annotation, strict=False)
    except msgspec.ValidationError:
        given = ", ".join(texts)[:_MAX_TEXT]
        raise BadRequest(f"`{name}` is {given!r}; use {_describe(kind)}.") from None


def _describe(kind: inspect.Type) -> str:
    """Return the values that a type allows, in words. msgspec's own errors do not list them."""
    match kind:
        case inspect.UnionType(types=(inner, *_)) | inspect.ListType(item_type=inner):
            return _describe(inner)
        case inspect.IntType():
            return f"a whole number from {kind.ge} to {kind.le}"
        case inspect.EnumType():
            return f"one of {', '.join(member.value for member in kind.cls)}"
    return "true or false"  # Text is never wrong, so only a flag is left.


def _json_body() -> dict[str, object]:
    # Any body that is not a form is read as JSON, whatever it claims to be, so none is ignored.
    if request.form or not request.get_data():
        return {}
    with suppress(RecursionError):
        if isinstance(body := request.get_json(force=True, silent=True), dict):
            return body
    raise BadRequest("The request's body is not a JSON object.")


def is_api_request() -> bool:
    """Return whether the request is for the API or the metrics, rather than for a page."""
    return request.path.split("/")[1] in ("api", "metrics")


def local_path(path: str | None) -> str:
    """Return `path` if a browser would take it for one of the console's, or else the front page."""
    return path if path and re.fullmatch(r"/(?!/)[^\\\x00-\x20\x7f]*", path) else "/"


def return_path() -> str:
    """Return the page that a form was sent from, unless the form names another."""
    _, _, sender = (request.referrer or "").partition(request.host)
    return local_path(request.form.get("back") or sender)


def url_with(**changes: object) -> str:
    """Return this page's URL with some of its arguments changed, or left out if None."""
    arguments = request.args.to_dict() | changes
    return "?" + urlencode({name: value for name, value in arguments.items() if value is not None})


class _Paging(Struct):
    """Which page of a long list to show."""

    page: Annotated[int, Meta(ge=1, le=LARGEST // _MAX_PAGE_SIZE)] = 1


@dataclass(frozen=True, slots=True)
class Paged(Generic[T]):
    """One page of a long list."""

    rows: Sequence[T]
    number: int
    has_next: bool


def paged(fetch: Callable[[int, int], Sequence[T]], size: int = _MAX_PAGE_SIZE) -> Paged[T]:
    """Return the requested page of a list, or its first page if that is past the end.

    `fetch` takes a limit and an offset.
    """
    page = parse(_Paging).page
    rows = fetch(size + 1, (page - 1) * size)
    if not rows and page > 1:
        page, rows = 1, fetch(size + 1, 0)
    return Paged(rows[:size], page, len(rows) > size)
