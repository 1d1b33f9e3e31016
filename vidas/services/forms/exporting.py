"""Forms as JSON and as CSV, in pieces, so that a large store need not fit in memory."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from textwrap import indent

from vidas.reporting.exports import to_csv, to_json
from vidas.store.forms.records import FormDetail
from vidas.store.forms.rows import batches

_OF_FIELDS = ("label", "name", "kind", "type", "confidence", "corrected", "values")
_COLUMNS = (
    "form",
    "site",
    "url",
    "pages",
    "method",
    "action",
    "form_type",
    "form_confidence",
    "field",
    *_OF_FIELDS,
)


def as_json(details: Iterable[FormDetail]) -> Iterator[bytes]:
    yield b"["
    for number, detail in enumerate(details):
        yield (b",\n" if number else b"\n") + indent(to_json(detail), "  ").encode()
    yield b"\n]\n"


def as_csv(details: Iterable[FormDetail]) -> Iterator[bytes]:
    """A row for each field, and one for a form that has none."""
    yield (heading := to_csv([], _COLUMNS))
    for batch in batches((row for detail in details for row in _rows(detail)), 1000):
        yield to_csv(batch, _COLUMNS).removeprefix(heading)


def _rows(detail: FormDetail) -> list[dict[str, object]]:
    form = detail.form
    shared = (
        form.id,
        form.site,
        form.url,
        form.page_count,
        form.method,
        form.action,
        form.type,
        form.confidence,
    )
    own = [(field.number, *(getattr(field, name) for name in _OF_FIELDS)) for field in form.fields]
    return [dict(zip(_COLUMNS, (*shared, *cells), strict=False)) for cells in own or [()]]
