"""What the next baseline learns of the JSON that a callback reads, from its first documents."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any
from urllib.parse import urljoin

from vidas.documents.json.paths import (
    Path,
    collect,
    exists,
    is_blank,
    is_collection,
    is_under,
    keys_in,
    parent_of,
    type_of,
)
from vidas.documents.json.shape import PathProfile
from vidas.documents.json.tables import Table
from vidas.documents.json.text import Document
from vidas.documents.query import Query
from vidas.documents.query_profile import QueryProfile
from vidas.monitor.baseline import KnownQuery, PageOutput, Sample
from vidas.monitor.json.mapping import FieldMapping
from vidas.monitor.json.paths import path_of, query_for, sample_of, shortened, texts_of
from vidas.monitor.json.spider_code import SpiderCode
from vidas.monitor.page import MAX_QUERIES, CallbackTrace

#: It learns from this many documents, or from fewer that have this many characters together.
_DOCUMENTS, _CHARACTERS = 16, 400_000
#: A path remembers this many values of each document, and one that gives links this many.
_VALUES_EACH, _LINKS_EACH = 3, 20


class ShapeLearner:
    """Keeps a callback's first documents, and works out which of their paths it reads."""

    def __init__(self, code: SpiderCode, *, in_scripts: bool) -> None:
        self.samples: dict[str, Sample] = {}
        self.mapping = FieldMapping()
        self._code, self._in_scripts = code, in_scripts
        self._documents: list[Document] = []
        self._paths: set[Path] = set()
        self._characters = self._skipped = 0

    @property
    def wants_more(self) -> bool:
        """Whether it would learn from another document."""
        has_room = len(self._documents) < _DOCUMENTS and self._characters < _CHARACTERS
        return has_room and self._skipped < 2 * _DOCUMENTS

    def skip(self) -> None:
        """Count a response that turned out to have no JSON that the spider reads."""
        self._skipped += 1

    def stop(self) -> None:
        """Learn from no more documents."""
        self._characters = _CHARACTERS

    def add(self, document: Document, trace: CallbackTrace, output: PageOutput | None) -> None:
        """Learn from a document and from what the callback yielded for it."""
        whole, (document, text) = document, shortened(document)
        read = document.value
        if self._in_scripts:  # The others are kept too, to know later that they are not new.
            read = {name: value for name, value in read.items() if self._code.finds_script(name)}
        table = Table([Document(document.url, read)], has_fixed_keys=self._in_scripts)
        self._paths |= table.paths
        self.mapping.add(table, trace.items, trace.carried, trace.requests)
        if output and document != whole:
            output = _for_excerpt(output, whole.value, document.value)
        sample = replace(sample_of(document.url, text), output=output)
        self.samples[sample.digest] = sample
        self._documents.append(document)
        self._characters += len(text)

    def add_end(self, document: Document) -> None:
        """Keep the last reply of a chain as a sample, so that its own keys are never new."""
        document, text = shortened(document)
        sample = sample_of(document.url, text)
        self.samples[sample.digest] = sample

    def learned(
        self, known: Mapping[Query, KnownQuery], absences: Mapping[Query, int], idle_share: float
    ) -> dict[Query, KnownQuery]:
        """Return the paths that the callback reads, each after the one that holds it.

        `absences` are the numbers of rows that lacked a `known` path in the run's other documents.
        """
        fields = self._fields_by_path()
        values = [document.value for document in self._documents]
        # What the callback has read before, it reads even on a day when nothing shows that.
        kept = [path for path in map(path_of, known) if exists(values, path)]
        lineages = (query_for(path).lineage for path in (*kept, *fields))
        queries = list(dict.fromkeys(query for lineage in lineages for query in lineage))
        parents = {query.parent for query in (*queries, *known)}
        learned = {}
        for query in queries[:MAX_QUERIES]:
            path = path_of(query)
            new = self._describe(path, fields.get(path, ()), is_leaf=query not in parents)
            usual = replace(new.usual, scopes=new.usual.scopes + absences.get(query, 0))
            new = replace(new, usual=usual, idle_share=idle_share)
            learned[query] = _added_to(known[query], new) if query in known else new
        return learned

    def _fields_by_path(self) -> dict[Path, list[str]]:
        """Return the paths that the values or the source show to be read, with their fields."""
        named = {path for path in self._paths if self._code.places_of(path)}
        found: dict[Path, list[str]] = {}
        for field, paths in self.mapping.paths_by_field().items():
            alike = [path for path in paths if keys_in(path)[-1:] == (field.rpartition(".")[2],)]
            likeliest = [path for path in paths if path in named] or alike or paths
            # A page's scripts repeat what the callback may as well have taken from its markup.
            if self._in_scripts and named:
                likeliest = [p for p in likeliest if self._is_in_named(p)]
            for path in likeliest:
                found.setdefault(path, []).append(field)
        # Small numbers are in URLs by chance, so the source decides wherever it names the paths.
        sent = self.mapping.sent & named or self.mapping.sent
        return found | {p: found.get(p, []) for p in sorted(sent | named, key=str)}

    def _is_in_named(self, path: Path) -> bool:
        return any(self._code.places_of(path[:end]) for end in range(2, len(path) + 1))

    def _describe(self, path: Path, fields: Sequence[str], *, is_leaf: bool) -> KnownQuery:
        parent, is_link = parent_of(path), path in self.mapping.links
        steps, records, types = path[len(parent) :], {}, set[str]()
        scopes = filled = hits = 0
        for url, value in self._documents:
            holders = [holder for holder in collect([value], parent) if holder is not None]
            found = [each for each in collect(holders, steps) if not is_blank(each)]
            scopes += len(holders)
            filled += sum(exists([holder], steps) for holder in holders)
            hits += len(found)
            types.update(map(type_of, found))
            texts = texts_of(found[: _LINKS_EACH if is_link else _VALUES_EACH])
            records[url] = tuple(_joined(url, text) for text in texts) if is_link else tuple(texts)
        if not is_leaf and not is_collection(path):
            types &= {"object", "list"}
        places = self._code.places_of(path, is_whole=is_leaf)
        return KnownQuery(
            query=query_for(path),
            usual=QueryProfile(
                scopes=scopes, filled=filled, hits=hits, records=records, is_link=is_link
            ),
            source=self._code.source_of(places),
            fields=tuple(fields),
            may_post=path in self.mapping.posted,
            samples=tuple(self.samples),
            path=PathProfile(
                types=tuple(sorted(types)),
                is_sent=any(is_under(sent, path) for sent in self.mapping.sent) and is_leaf,
                reading=places[0].reading if places else "",
            ),
        )


def _for_excerpt(output: PageOutput, whole: Any, kept: Any) -> PageOutput | None:
    """Return what a replay may expect of a copy that is redacted or cut short, if anything."""
    values = {text for item in output.items for texts in item.values() for text in texts}
    pairs, is_cut = [(whole, kept)], False
    while pairs:
        one, other = pairs.pop()
        if isinstance(one, dict | list) and one != other:
            is_cut |= len(other) < len(one)
            members = (each.values() if isinstance(each, dict) else each for each in (one, other))
            pairs += zip(*members, strict=False)
        elif one != other and (set(texts_of([one])) - set(texts_of([other]))) & values:
            return None
    return replace(output, is_excerpt=is_cut)


def _joined(base: str, link: str) -> str:
    try:
        return urljoin(base, link)
    except ValueError:
        return link


def _added_to(old: KnownQuery, new: KnownQuery) -> KnownQuery:
    """Return what this run showed of a path, with what earlier ones did at half weight."""
    assert old.path
    assert new.path
    before, now = old.usual, new.usual
    half = -(-before.scopes // 2)
    usual = replace(
        now,
        scopes=now.scopes + half,
        filled=now.filled + round(before.fill_rate * half),
        hits=now.hits + before.hits // 2,
        records=now.records if now.values else before.records,
        is_link=now.is_link or before.is_link,
    )
    types = tuple(sorted({*old.path.types, *new.path.types}))
    return replace(
        new,
        usual=usual,
        fields=new.fields or old.fields,
        may_post=new.may_post or old.may_post,
        # A day on which it has no values would leave none to know it by.
        samples=new.samples if now.hits or not before.hits else old.samples,
        path=replace(new.path, types=types, is_sent=new.path.is_sent or old.path.is_sent),
    )
