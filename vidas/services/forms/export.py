"""Writes forms as JSON or CSV a piece at a time, so that a large store need not fit in memory."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from textwrap import indent

from vidas.reporting.exports import to_csv, to_json
from vidas.store.forms.records import FormDetail, FormRecord
from vidas.store.forms.rows import batches

#: Each column of the CSV, with the attribute of the form's or the field's record that it shows.
_FORM_COLUMNS = {
    "form": "id",
    "site": "site",
    "url": "url",
    "pages": "page_count",
    "method": "method",
    "action": "action",
    "form_type": "type",
    "form_confidence": "confidence",
}
_FIELD_COLUMNS = {"field": "number"} | {
    name: name for name in ("label", "name", "kind", "type", "confidence", "corrected", "values")
}
_FIELD_COLUMNS |= {"meaning": "meaning", "cluster": "cluster"}


def json_pieces(details: Iterable[FormDetail]) -> Iterator[bytes]:
    """Yield the pieces of a JSON list of the forms."""
    yield b"["
    for number, detail in enumerate(details):
        yield (b",\n" if number else b"\n") + indent(to_json(detail), "  ").encode()
    yield b"\n]\n"


def csv_pieces(details: Iterable[FormDetail]) -> Iterator[bytes]:
    """Yield the pieces of a CSV file with a row for each field, and for a form that has none."""
    columns = (*_FORM_COLUMNS, *_FIELD_COLUMNS, "subject")
    heading = to_csv([], columns)
    yield heading
    for batch in batches((row for detail in details for row in _rows(detail.form)), 1000):
        yield to_csv(batch, columns).removeprefix(heading)


def _rows(form: FormRecord) -> list[dict[str, object]]:
    shared = _cells(form, _FORM_COLUMNS) | {"subject": form.subject}
    return [shared | _cells(field, _FIELD_COLUMNS) for field in form.fields] or [shared]


def _cells(record: object, columns: dict[str, str]) -> dict[str, object]:
    return {column: getattr(record, attribute) for column, attribute in columns.items()}
