"""The operator's own repair, for when vidas abstains or is wrong."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import sqlalchemy as sa
from cssselect import SelectorError
from lxml import etree
from parsel import Selector

from vidas.documents.layout import Layout, marks
from vidas.documents.page import Hit, Page, Scope, normalize_text
from vidas.documents.query import Expression, Query, rows_of, sample_evenly, scopes_of
from vidas.documents.query_profile import Cells
from vidas.errors import VidasError
from vidas.monitor.baseline import Baseline, KnownQuery, Sample, query_subject
from vidas.monitor.incidents import OpenIncident, queries_in
from vidas.monitor.query_checker import QueryChecker
from vidas.monitor.repairs import Repair
from vidas.repair.candidates import find_candidates
from vidas.repair.new_pages import NewPages, ScoringContext
from vidas.repair.target import RepairTarget
from vidas.safety import scrub
from vidas.services.selectors import fit
from vidas.store import baselines, incidents, repairs
from vidas.verify.alarm import Example
from vidas.words import nearest, squeeze


@dataclass(frozen=True, slots=True)
class Correction:
    """An operator's repair, with its preview."""

    repair: Repair
    #: Each stored page's URL, with what the callback gets there once the repair is in force.
    preview: list[tuple[str, list[str]]]


def find_query(baseline: Baseline, incident: OpenIncident, name: str) -> tuple[str, KnownQuery]:
    """The incident's query that is the subject `name`, feeds the field `name` or has it in its text."""
    queries = queries_in(baseline, incident)
    found = [pair for pair in queries if name == query_subject(pair[0], pair[1].query)]
    found = found or [
        pair for pair in queries if name in pair[1].fields or name == pair[1].query.expression.text
    ]
    found = found or [pair for pair in queries if name in pair[1].query.expression.text]
    if len(found) != 1:
        names = [
            ", ".join(known.fields) or known.query.expression.text for _, known in found or queries
        ]
        problem = "several queries" if found else "no query"
        raise VidasError(
            f"Incident {incident.id} has {problem} like {name!r}. Choose from: {'; '.join(names) or 'none'}."
        )
    return found[0]


@dataclass(frozen=True, slots=True, kw_only=True)
class Case:
    """One query of an incident, with the stored pages to try a correction on."""

    callback: str
    known: KnownQuery
    #: Whether the callback runs other queries under this one's matches.
    has_children: bool
    samples: Mapping[str, Sample]
    #: The pages stored with the incident.
    pages: Sequence[Sample]
    #: The site's repairs in force, by id.
    repairs: Mapping[int, Repair]

    @classmethod
    def load(cls, connection: sa.Connection, site: int, incident: OpenIncident, query: str) -> Case:
        baseline = (
            baselines.get(connection, site, baselines.newest_version(connection, site))
            or Baseline()
        )
        callback, known = find_query(baseline, incident, query)
        return cls(
            callback=callback,
            known=known,
            has_children=any(k.query.parent == known.query for k in baseline.queries[callback]),
            samples=baselines.samples_of(connection, site, baseline),
            pages=incidents.pages_of(connection, incident.id, callback),
            repairs=repairs.of_site(connection, site, repairs.IN_FORCE),
        )

    @property
    def old_pages(self) -> list[Sample]:
        return [self.samples[digest] for digest in self.known.samples if digest in self.samples]

    @property
    def replacement(self) -> Expression | None:
        """That of the query's newest repair in force."""
        return next(
            (
                repair.replacement
                for repair in reversed([*self._repairs_of(self.known.query).values()])
            ),
            None,
        )

    @property
    def superseded(self) -> list[int]:
        return list(self._repairs_of(self.known.query))

    def _repairs_of(self, query: Query) -> dict[int, Repair]:
        return {
            n: r for n, r in self.repairs.items() if (r.callback, r.query) == (self.callback, query)
        }

    def correct(self, answer: Expression | str) -> Correction:
        """Return the repair for a selector, or for a value that one of the pages should give."""
        known, new = self.known, [sample.page() for sample in self.pages]
        old = [sample.page() for sample in self.old_pages]
        if not (new and old and (scopes := self.scopes(new))):
            raise VidasError(
                f"No stored page has anything for {known.query} to run on. "
                "Correct the query above it."
            )
        if isinstance(answer, Expression):
            self.read(answer, scopes)  # It raises if the selector is not valid.
            expression = fit(answer, known, old, scopes)
        else:
            expression = self._derive(scrub(normalize_text(answer)), old, scopes)
        if known.query.is_equivalent(expression):
            raise VidasError(
                f"{expression} is the spider's own query, {known.query.expression}. If that is "
                "right as it is, reject its repair or close the incident as a false alarm."
            )
        cells = self._usable_cells(expression, scopes)
        misread = any(known.usual.read(known.query.expression, scope) for scope in scopes)
        layout = Layout.between(old, new)
        if misread and not layout:
            layout = _layout_of([scope.page for scope, _ in cells], old)
        repair = Repair(
            callback=self.callback,
            query=known.query,
            replacement=expression,
            misread=misread,
            layout=layout,
            confidence=1.0,
            evidence=("the operator gave it",),
            source=known.source,
            fields=known.fields,
            examples=tuple(Example(hits[0].value, scope.page.url) for scope, hits in cells[:3]),
            arguments=None,
        )
        preview = [(page.url, self._preview(expression, layout, page)) for page in new]
        return Correction(repair, preview)

    def _usable_cells(self, expression: Expression, scopes: Sequence[Scope]) -> Cells:
        """Return the pages or rows that it gives the callback something on. None is an error."""
        if not (cells := [(scope, hits) for scope, hits in self.read(expression, scopes) if hits]):
            raise VidasError(
                f"{expression} finds nothing on the stored pages, such as {scopes[0].page.url}."
            )
        if self.known.usual.is_link and not any(self._followed(*cell) for cell in cells):
            raise VidasError(
                f"{expression} finds only links that a repair may not follow, such as "
                f"{cells[0][1][0].value}: they are unlike the earlier ones, or seem to change "
                "something. Put the selector in the spider itself."
            )
        return cells

    def _followed(self, scope: Scope, links: Sequence[Hit]) -> list[str]:
        """Return those of a repair's links that a crawl would let through."""
        examiner = QueryChecker(self.known, ())
        return [link.value for link in links if examiner.allows(link, scope.page)]

    def _preview(self, expression: Expression, layout: Layout, page: Page) -> list[str]:
        """Return what the callback would get on `page`. One of another layout keeps the query."""
        is_repaired = not layout or layout.resemblance(marks(page)) > 0
        answering = expression if is_repaired else self.known.query.expression
        values = []
        for scope, hits in self.read(answering, self.scopes([page])):
            if self.known.usual.is_link and is_repaired:
                values += self._followed(scope, hits)
            elif self.known.usual.is_link or self.has_children:
                values += [hit.value for hit in hits]
            else:
                values += self._extracted(answering, scope)
        return values

    def _extracted(self, expression: Expression, scope: Scope) -> list[str]:
        """Return the values as parsel gives them, with their markup and white space."""
        usual, selector = self.known.usual, Selector(root=scope.element, type="html")
        matches = selector.xpath(expression.xpath, **expression.bindings)
        matches = matches[:1] if usual.first_only else matches
        if name := usual.attribute:
            return [match.attrib[name] for match in matches if name in match.attrib]
        return matches.getall()

    def read(self, expression: Expression, scopes: Sequence[Scope]) -> Cells:
        """What the callback would get from `expression` in place of the query."""
        try:
            return [(scope, self.known.usual.read(expression, scope)) for scope in scopes]
        except (SelectorError, etree.XPathError, re.error, ValueError, RecursionError) as error:
            raise VidasError(f"{expression} is not a valid selector: {error}.") from None

    def scopes(self, pages: Sequence[Page]) -> list[Scope]:
        """Where the query runs on new pages, given the repairs of the queries above it."""
        scopes = scopes_of(None, pages)
        for step in self.known.query.lineage[:-1]:
            options = [r.replacement for r in self._repairs_of(step).values() if r.replacement] or [
                step.expression
            ]
            scopes = rows_of(options[-1], scopes)
        return scopes

    def _derive(self, value: str, old: Sequence[Page], scopes: Sequence[Scope]) -> Expression:
        """Let the engine search as if the query had always given `value`, and take its best that does."""
        known = self.known
        if known.usual.is_link:
            value = _link_named(value, scopes) or value
        usual = replace(known.usual, records={"": (value,)}, label="")
        scopes = sample_evenly(sorted(scopes, key=lambda scope: value not in _text(scope)))
        target = RepairTarget(known.query, usual, old, None, fields=known.fields)
        if not target.hits:
            raise VidasError(
                f"{known.query.expression} cannot be run on the old pages, so no selector can be "
                "derived from a value. Give a CSS or XPath selector."
            )
        for candidate in find_candidates(ScoringContext(target, NewPages(scopes))):
            if any(hit.value == value for hit in candidate.hits):
                return candidate.expression
        texts = {text for scope in scopes for text in scope.page.texts} - {value}
        urls = ", ".join(dict.fromkeys(scope.page.url for scope in scopes))
        hint = nearest(value, texts, cutoff=0.6)
        raise VidasError(
            f"No selector gives {value!r} on the stored pages.{hint} The pages: {urls}"
        )


def _layout_of(pages: Sequence[Page], old: Sequence[Page]) -> Layout:
    """Return a layout that `pages` have, even if the `old` ones have it too."""
    # With no layout, a crawl would choose between the query and the correction by their values.
    pages = list(dict.fromkeys(pages))
    return Layout.between(old, pages) or Layout(
        tuple(sorted(frozenset.intersection(*map(marks, pages))))
    )


def _link_named(name: str, scopes: Sequence[Scope]) -> str | None:
    """Where the first link with this text, or this ``href``, leads. A page shows no whole addresses to copy."""
    for scope in scopes:
        for anchor in scope.element.iter("a"):
            if (href := anchor.get("href")) and name in (
                normalize_text(anchor.text_content()),
                normalize_text(href),
            ):
                return scope.page.resolve(href)
    return None


def _text(scope: Scope) -> str:
    return squeeze(scope.element.text_content())
