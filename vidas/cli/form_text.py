"""Forms as the terminal shows them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from vidas.cli.common import print_lines, print_table
from vidas.words import count, shorten

if TYPE_CHECKING:
    from vidas.services.forms.intake import Added
    from vidas.store.forms.records import Cluster, Doubt, FieldRecord, FormDetail, FormRecord, Match

_PAGES_SHOWN = 10


def typed(record: FormRecord | FieldRecord) -> str:
    if record.type is None:
        return "-"
    return f"{record.type} ({'yours' if record.corrected else f'{record.confidence:.0%}'})"


def added(result: Added) -> str:
    return f"{result.source}: " + ", ".join(
        f"form {saved.id} is {saved.outcome}" for saved in result.forms
    )


def print_forms(records: Sequence[FormRecord]) -> None:
    rows = (
        (
            r.id,
            typed(r),
            r.page_count,
            shorten(", ".join(shorten(f.title, 24) for f in r.fields), 50) or "-",
            r.url,
        )
        for r in records
    )
    print_table(("ID", "TYPE", "PAGES", "FIELDS", "PAGE"), rows)


def print_detail(detail: FormDetail) -> None:
    form = detail.form
    print_lines([f"Form {form.id} on {form.site}: {typed(form)}"])
    print_lines(
        [
            f"Sent by {form.method.upper()} to {form.action}"
            if form.method
            else "It has no form tag."
        ]
    )
    print_lines([f"Buttons: {', '.join(map(shorten, form.buttons))}"] if form.buttons else [])
    print_lines(
        [f"Seen from {form.first_seen:%Y-%m-%d %H:%M} to {form.last_seen:%Y-%m-%d %H:%M} UTC", ""]
    )
    rows = (
        (
            f.number,
            shorten(f.label or "-"),
            shorten(f.name or "-", 30),
            f.kind,
            typed(f),
            shorten(" | ".join(f.values)),
        )
        for f in form.fields
    )
    print_table(("FIELD", "LABEL", "NAME", "KIND", "TYPE", "VALUES"), rows)
    print_lines(_history(detail))


def _history(detail: FormDetail) -> Iterator[str]:
    yield ""
    yield (
        f"On {count(len(detail.pages), 'page')}:"
        if detail.pages
        else f"Gone from {detail.form.url}"
    )
    yield from (f"  {url}" for url in detail.pages[:_PAGES_SHOWN])
    if detail.pages[_PAGES_SHOWN:]:
        yield "  and more, which --json lists"
    yield from ("", "Changes:") if detail.changes else ()
    yield from (
        f"  {change.at:%Y-%m-%d %H:%M}  {'; '.join(change.what)}" for change in detail.changes
    )


def matches(labels: Sequence[str], found: Sequence[Match]) -> Iterator[str]:
    yield f"Forms like: {shorten(', '.join(labels), 100)}"
    if not found:
        yield "  No other stored form has such a field. A lower --threshold finds looser matches."
    for match in found:
        form = match.form
        yield ""
        yield f"Form {form.id}, {typed(form)}: {len(match.fields)} of {len(labels)} matched, {form.url}"
        width = max(len(shorten(pair.query)) for pair in match.fields)
        for pair in match.fields:
            theirs = f"{shorten(pair.field.title)} [{typed(pair.field)}]"
            yield f"  {shorten(pair.query):{width}}  {pair.similarity:.2f}  {theirs}"


def print_doubts(doubts: Sequence[Doubt]) -> None:
    rows = (
        (
            d.form.id,
            d.field.number,
            shorten(d.field.title),
            ", ".join(f"{c.type} ({c.confidence:.0%})" for c in d.field.candidates) or "-",
            shorten(d.form.site),
        )
        for d in doubts
    )
    print_table(("FORM", "FIELD", "LABEL", "MAY BE", "SITE"), rows)


def print_clusters(clusters: Sequence[Cluster]) -> None:
    rows = (
        (c.size, shorten(c.label), shorten(", ".join(m for m in c.members if m != c.label), 70))
        for c in clusters
    )
    print_table(("FIELDS", "CENTROID", "ALSO"), rows)
