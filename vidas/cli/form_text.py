"""Prints forms, search results, ambiguous fields and clusters for a terminal."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from vidas.cli.output import print_lines, print_table
from vidas.times import moment
from vidas.words import count, shorten

if TYPE_CHECKING:
    from vidas.services.forms.importing import ImportResult
    from vidas.store.forms.records import (
        AmbiguousField,
        Cluster,
        FieldRecord,
        FormDetail,
        FormRecord,
        SearchResult,
    )

_PAGES_SHOWN = 10


def type_of(record: FormRecord | FieldRecord) -> str:
    """Return a record's type with its confidence, such as "login (98%)"."""
    if record.type is None:
        return "-"
    confidence = "yours" if record.corrected else f"{record.confidence:.0%}"
    return f"{record.type} ({confidence})"


def _meaning_of(field: FieldRecord) -> str:
    """Return a field's role if it has one, or else its type with its confidence."""
    return field.meaning if field.meaning and field.meaning != field.type else type_of(field)


def import_line(result: ImportResult) -> str:
    """Return a line that says what became of each form of one page."""
    outcomes = (f"form {saved.id} is {saved.outcome}" for saved in result.forms)
    return f"{result.source}: {', '.join(outcomes)}"


def import_summary(results: Sequence[ImportResult]) -> str:
    """Return a line that counts the outcomes of several pages. A form counts by its first."""
    first = {saved.id: saved.outcome for result in reversed(results) for saved in result.forms}
    counts = sorted(Counter(first.values()).items())
    summary = (
        f"Forms: {', '.join(f'{number:,} {outcome}' for outcome, number in counts) or 'none'}."
    )
    failures = sum(bool(result.error) for result in results)
    return f"{summary} {count(failures, 'source')} gave none." if failures else summary


def print_forms(forms: Sequence[FormRecord]) -> None:
    """Print a table with a row for each form."""
    rows = []
    for form in forms:
        fields = shorten(", ".join(shorten(field.title, 24) for field in form.fields), 50)
        rows.append((form.id, type_of(form), form.page_count, fields or "-", form.url))
    print_table(("ID", "TYPE", "PAGES", "FIELDS", "PAGE"), rows)


def print_detail(detail: FormDetail) -> None:
    """Print one form, with its fields, its pages and its changes."""
    print_lines(_heading(detail.form))
    rows = (
        (
            field.number,
            shorten(field.label or "-") + (f" ({field.change})" if field.change else ""),
            shorten(field.name or "-", 30),
            field.kind,
            type_of(field),
            field.meaning if field.meaning and field.meaning != field.type else "-",
            shorten(" | ".join(field.values)),
        )
        for field in detail.form.fields
    )
    print_table(("FIELD", "LABEL", "NAME", "KIND", "TYPE", "ROLE", "VALUES"), rows)
    print_lines(_history(detail))


def _heading(form: FormRecord) -> Iterator[str]:
    yield f"Form {form.id} on {form.site}: {type_of(form)}"
    if form.subject and form.subject != form.type:
        yield f"Subject: {form.subject}"
    yield (
        f"Sent by {form.method.upper()} to {form.action}" if form.method else "It has no form tag."
    )
    if form.buttons:
        yield f"Buttons: {', '.join(map(shorten, form.buttons))}"
    yield from (f"Seen from {form.first_seen:%Y-%m-%d %H:%M} to {moment(form.last_seen)}", "")


def _history(detail: FormDetail) -> Iterator[str]:
    pages = detail.pages
    yield from ("", f"On {count(len(pages), 'page')}:" if pages else f"Gone from {detail.form.url}")
    yield from (f"  {url}" for url in pages[:_PAGES_SHOWN])
    if len(pages) > _PAGES_SHOWN:
        yield "  and more, which --json lists"
    if detail.changes:
        yield from ("", "Changes:")
        yield from (
            f"  {each.at:%Y-%m-%d %H:%M}  {'; '.join(each.what)}" for each in detail.changes
        )


def search_lines(result: SearchResult) -> Iterator[str]:
    """Yield the lines that show the forms which one search found, and how their fields match."""
    yield f"Forms like: {shorten(', '.join(result.query), 100)}"
    if not result.matches:
        yield "  No other stored form has such a field. A lower --threshold finds looser matches."
    for match in result.matches:
        form, matched = match.form, f"{len(match.fields)} of {len(result.query)} matched"
        yield from ("", f"Form {form.id}, {type_of(form)}: {matched}, {form.url}")
        width = max(len(shorten(pair.query)) for pair in match.fields)
        for pair in match.fields:
            stored = f"{shorten(pair.field.title)} [{_meaning_of(pair.field)}]"
            yield f"  {shorten(pair.query):{width}}  {pair.similarity:.2f}  {stored}"


def print_ambiguous(items: Sequence[AmbiguousField]) -> None:
    """Print a table of ambiguous fields, with the types that each may have."""
    rows = (
        (
            item.form.id,
            item.field.number,
            shorten(item.field.title),
            ", ".join(f"{c.type} ({c.confidence:.0%})" for c in item.field.candidates) or "-",
            shorten(item.form.site),
        )
        for item in items
    )
    print_table(("FORM", "FIELD", "LABEL", "MAY BE", "SITE"), rows)


def print_clusters(clusters: Sequence[Cluster]) -> None:
    """Print a table with a row for each cluster."""
    rows = []
    for cluster in clusters:
        others = ", ".join(label for label in cluster.members if label != cluster.label)
        rows.append((cluster.size, shorten(cluster.label), shorten(others, 70)))
    print_table(("FIELDS", "CLUSTER", "ALSO"), rows)
