"""Forms from saved pages, and forms written by hand."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path

from vidas.documents.page import MAX_PAGE_BYTES
from vidas.errors import VidasError
from vidas.files import read_bytes
from vidas.forms.form import Field, Form
from vidas.forms.similarity import fold
from vidas.services.fetching import decode

_TAG = re.compile(r"<(?:!doctype|[a-z][a-z\d]*)(?:\s[^<>]{0,2000})?/?>", re.IGNORECASE)
_PAGE_SUFFIXES = (".html", ".htm", ".xhtml")


def is_html(text: str) -> bool:
    return bool(_TAG.search(text))


def read_text(path: Path) -> str:
    text = decode(read_bytes(path, MAX_PAGE_BYTES))
    if text.startswith("%PDF") or text[:1000].count("\0") > 3:
        raise VidasError(f"{path} is not HTML or text. Save the page from a browser as HTML.")
    if re.search(
        r"^Content-Transfer-Encoding: quoted-printable", text[:5000], re.MULTILINE | re.IGNORECASE
    ):
        raise VidasError(f"{path} is a web archive. Save the page from a browser as HTML only.")
    return text


def is_page(path: Path) -> bool:
    """As opposed to a list, of addresses or of fields, which may have a tag in it too."""
    if path.suffix.lower() in _PAGE_SUFFIXES:
        return True
    return (text := read_text(path)).lstrip().startswith("<") and is_html(text)


def pages_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*") if path.suffix.lower() in _PAGE_SUFFIXES)


def written(texts: Iterable[str]) -> Form:
    """A form from its labels, parted by lines, commas or semicolons. A colon after a label starts its values.

    >>> [(field.label, field.values) for field in written(["From, To, Class: Economy | First"]).fields]
    [('From', ()), ('To', ()), ('Class', ('Economy', 'First'))]
    """
    fields: list[Field] = []
    for line in (
        line for text in texts for whole in text.splitlines() for line in re.split("[;；]", whole)
    ):
        head, tail, *_ = [*re.split("[:：](?!\\s*[,，、\t])", line, maxsplit=1), ""]
        if labels := _parts(head, "[,，、\t]"):
            fields += [Field(kind="text", label=label) for label in labels[:-1]]
            values = tuple(_parts(tail, "[|]" if "|" in tail else "[,，、\t]"))
            fields.append(
                Field(kind="select" if values else "text", label=labels[-1], values=values)
            )
    if not fields:
        raise VidasError(
            "There is nothing to search for. Give the labels of one or more fields, such as: From, To"
        )
    return Form(has_tag=False, fields=tuple(fields))


def _parts(text: str, separator: str) -> list[str]:
    return [part.strip().strip('"') for part in re.split(separator, text) if fold(part)]
