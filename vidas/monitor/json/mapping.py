"""Working out which paths feed which fields and requests, by finding their values there."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any
from urllib.parse import unquote, urljoin

from vidas.documents.json.paths import Path, is_blank
from vidas.documents.json.tables import Table
from vidas.documents.page import normalize_text
from vidas.monitor.page import SentRequest
from vidas.safety import scrub, scrub_named
from vidas.verify.items import Record

_NUMBER = re.compile(r"-?\d{1,15}(?:\.\d+)?")
#: A value that more rows than this have does not tell which of them an item came from.
_COMMON = 8
_MAX_REQUESTS, _MAX_CELLS = 200, 200
#: A named value in a URL or in a form or JSON body, and a step of a URL's path.
_NAMED = re.compile(r'([\w.\[\]-]{1,80})(?:=|"\s?:\s?"?)([^\s&"#,}]{1,2000})')
_STEP = re.compile(r"[^/?&#\s]+")


class FieldMapping:
    """Gathers, reply by reply, which paths' values turn up in what the callback yields."""

    def __init__(self) -> None:
        #: The paths whose values went into requests, and those of them that are whole links.
        self.sent: set[Path] = set()
        self.links: set[Path] = set()
        #: Those that went into a request other than a GET, or on to a later callback.
        self.posted: set[Path] = set()
        self.carried: set[Path] = set()
        self._votes: dict[str, Counter[Path]] = defaultdict(Counter)
        self._filled: Counter[str] = Counter()

    def add(
        self,
        document: Table,
        items: Sequence[Record],
        carried: Sequence[Record],
        requests: Sequence[SentRequest],
    ) -> None:
        """Take in one document, as a table with one row, and what came of it."""
        tables = [_Index(prefix, table) for prefix, table in document.walk() if table.columns]
        for record in items:
            self._add_record(record, tables)
        for record in carried:
            self.carried |= self._add_record(record, tables)
        url, requests = document.rows[0].url, requests[:_MAX_REQUESTS]
        for are_gets in {request.is_get for request in requests}:
            own = [request for request in requests if request.is_get == are_gets]
            sent, links = _paths_sent(document, url, own)
            self.sent |= sent
            self.links |= links
            self.posted |= set() if are_gets else sent

    def _add_record(self, record: Record, tables: Sequence[_Index]) -> set[Path]:
        values = {field: _comparable(texts[0]) for field, texts in record.items() if texts}
        rows = [table.row_most_like(list(values.values())) for table in tables]
        # Of two rows that have a value, it came from the one that gave more of the item.
        rows.sort(key=lambda row: -sum(value in row for value in values.values()))
        used = set()
        for field, value in values.items():
            exact = (row[value] for row in rows if value in row)
            paths = next(exact, None) or _cleaned_to(value, rows[:2])
            self._filled[field] += 1
            self._votes[field].update(paths)
            used.update(paths)
        return used

    def paths_by_field(self) -> dict[str, list[Path]]:
        """Return the paths that each field follows most closely. Several may have equal values."""
        found = {}
        for field, votes in self._votes.items():
            least = max(0.3 * self._filled[field], 0.95 * max(votes.values(), default=0))
            found[field] = [path for path, number in votes.items() if number >= least]
        return found


class _Index:
    """A table's rows by their values."""

    def __init__(self, prefix: Path, table: Table) -> None:
        self._rows: list[dict[str, list[Path]]] = [{} for _ in table.rows]
        self._holders: dict[str, list[int]] = {}
        for column, cells in table.columns.items():
            path = (*prefix, *column)
            for number, cell in enumerate(cells):
                for value in map(_comparable, _members(cell)):
                    self._rows[number].setdefault(value, []).append(path)
                    self._holders.setdefault(value, []).append(number)

    def row_most_like(self, values: Sequence[str]) -> dict[str, list[Path]]:
        """Return the paths of each value in the row that has the most of these."""
        holders = [self._holders.get(value, [])[:_COMMON] for value in values]
        rows = (self._rows[number] for number in sorted({0}.union(*holders)))
        return max(rows, key=lambda row: sum(value in row for value in values))


def _members(cell: Any) -> list[Any]:
    return [v for v in (cell[:_COMMON] if isinstance(cell, tuple) else (cell,)) if not is_blank(v)]


def _comparable(value: Any) -> str:
    text = normalize_text(str(value))
    return repr(float(text)) if _NUMBER.fullmatch(text) else text.casefold()


def _cleaned_to(value: str, rows: Sequence[dict[str, list[Path]]]) -> list[Path]:
    """Return the paths of the longest text that has `value` in it, or that `value` has in it."""
    found: dict[str, list[Path]] = {}
    for row in rows:
        for raw, paths in row.items():
            short, long = sorted((raw.removesuffix(".0"), value.removesuffix(".0")), key=len)
            if len(short) >= 3 and short in long:
                found.setdefault(short, paths)
    return found[max(found, key=len)] if found else []


def _paths_sent(
    document: Table, url: str, requests: Sequence[SentRequest]
) -> tuple[set[Path], set[Path]]:
    """Return the paths whose values are in these requests, and those that are their URLs."""
    urls = {unquote(scrub(request.url)) for request in requests}
    parts: set[str] = set()
    for request in requests:
        text = f"{request.url} {request.payload}"
        parts.update(unquote(value) for _, value in _NAMED.findall(text))
        parts.update(_STEP.findall(unquote(request.url.partition("?")[0]))[2:])
    sent, links = set(), set()
    for prefix, table in document.walk():
        for column, cells in table.columns.items():
            values = {str(v) for c in cells[:_MAX_CELLS] for v in _members(c) if v is not True}
            least, path = min(len(values), len(requests)) / 2, (*prefix, *column)
            # A secret has been redacted in the document, and is recognised in that form.
            name = str(path[-1]) if path else ""
            is_secret = scrub_named(name, "a") != "a"
            own = {scrub_named(name, part) for part in parts} if is_secret else parts
            if sum(_link(url, value) in urls for value in values) > least:
                links.add(path)
            elif len(values & own) > least and (len(values) > 1 or len(cells) == 1):
                sent.add(path)
    return sent | links, links


def _link(base: str, value: str) -> str | None:
    try:
        return unquote(urljoin(base, value)) if re.match(r"https?:|[/?]", value) else None
    except ValueError:
        return None
