"""Making a repair from the operator's own selector or value, when vidas has none or a wrong one."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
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
from vidas.services.base import find_open_incident
from vidas.services.path_corrections import IncidentPath
from vidas.store import baselines, incidents, repairs
from vidas.verify.alarm import Example
from vidas.words import nearest, squeeze

#: The end of a selector that takes a text or an attribute from its elements.
_LAST_STEP = {
    "css": re.compile(r"\s*::(?:text|attr\([^()]*\))\s*$"),
    "xpath": re.compile(r"//?(?:text\(\)|@[\w:-]+)\s*$"),
}
_ALL_TEXT = re.compile(r"(?://|descendant(?:-or-self)?::)text\(\)\s*$")
#: Last steps, as CSS and as XPath. CSS cannot leave out blank texts.
_OWN_TEXT_STEP, _ALL_TEXT_STEP = ("::text", "/text()"), (" ::text", "//text()")
_FILLED_TEXT_STEP = ("", "//text()[normalize-space()]")


@dataclass(frozen=True, slots=True)
class Correction:
    """An operator's repair, with its preview."""

    repair: Repair
    #: Each stored page's URL, with what the callback gets there once the repair is in force.
    preview: list[tuple[str, list[str]]]


def _find_query(baseline: Baseline, incident: OpenIncident, name: str) -> tuple[str, KnownQuery]:
    """Return the callback and the query that `name` means: by subject, field or text."""
    queries = queries_in(baseline, incident)
    by_subject, by_name, by_part = [], [], []
    for callback, known in queries:
        text = known.query.expression.text
        if name == query_subject(callback, known.query):
            by_subject.append((callback, known))
        elif name in known.fields or name == text:
            by_name.append((callback, known))
        elif name in text:
            by_part.append((callback, known))
    found = by_subject or by_name or by_part
    if len(found) == 1:
        return found[0]
    names = (", ".join(k.fields) or k.query.expression.text for _, k in found or queries)
    problem = "several queries" if found else "no query"
    raise VidasError(
        f"Incident {incident.id} has {problem} like {name!r}. "
        f"Choose from: {'; '.join(names) or 'none'}."
    )


@dataclass(frozen=True, slots=True, kw_only=True)
class IncidentQuery:
    """One query of an incident, with the stored pages to try a correction on."""

    callback: str
    known: KnownQuery
    #: All the callback's queries.
    queries: Sequence[KnownQuery]
    samples: Mapping[str, Sample]
    #: The pages stored with the incident.
    pages: Sequence[Sample]
    #: The site's repairs in force, by id.
    repairs: Mapping[int, Repair]

    @classmethod
    def load(cls, connection: sa.Connection, number: int, query: str) -> IncidentQuery:
        """Return the query of the open incident `number` that `query` names."""
        site, incident = find_open_incident(connection, number)
        version = baselines.newest_version(connection, site)
        baseline = baselines.get(connection, site, version) or Baseline()
        callback, known = _find_query(baseline, incident, query)
        return cls(
            callback=callback,
            known=known,
            queries=baseline.queries[callback],
            samples=baselines.samples_of(connection, site, baseline),
            pages=incidents.pages_of(connection, incident.id, callback),
            repairs=repairs.of_site(connection, site, repairs.IN_FORCE),
        )

    @property
    def has_children(self) -> bool:
        """Whether the callback runs other queries under this one's matches."""
        return any(other.query.parent == self.known.query for other in self.queries)

    def as_path(self) -> IncidentPath:
        """Return it as the JSON path that it is."""
        own = (repair for repair in self.repairs.values() if repair.callback == self.callback)
        known = {each.query for each in self.queries} - {self.known.query}
        return IncidentPath(
            callback=self.callback,
            known=self.known,
            paths=self.queries,
            repairs=[repair for repair in own if repair.query in known],
            old_samples=self.old_pages,
            new_samples=self.pages,
        )

    @property
    def old_pages(self) -> list[Sample]:
        """Return the baseline's samples on which the query worked."""
        return [self.samples[digest] for digest in self.known.samples if digest in self.samples]

    @property
    def own_repairs(self) -> dict[int, Repair]:
        """Return the query's repairs in force, by id, oldest first."""
        return self._repairs_of(self.known.query)

    @property
    def replacement(self) -> Expression | None:
        """Return the replacement of the query's newest repair in force."""
        return next((repair.replacement for repair in reversed(self.own_repairs.values())), None)

    def _repairs_of(self, query: Query) -> dict[int, Repair]:
        return {
            number: repair
            for number, repair in self.repairs.items()
            if repair.callback == self.callback and repair.query == query
        }

    def correct(self, answer: Expression | str) -> Correction:
        """Return the repair for a selector, or for a value that one of the pages should give."""
        if self.known.query.is_path:
            return Correction(*self.as_path().correct(answer))
        if isinstance(answer, Expression) and answer.language == "json":
            raise VidasError(f"{self.known.query} reads markup. Give a selector, or a right value.")
        known, new = self.known, [sample.page() for sample in self.pages]
        old = [sample.page() for sample in self.old_pages]
        if not (new and old and (scopes := self.scopes(new))):
            raise VidasError(
                f"No stored page has anything for {known.query} to run on. "
                "Correct the query above it."
            )
        if isinstance(answer, Expression):
            self.read(answer, scopes)  # It raises if the selector is not valid.
            expression = _fit(answer, known, old, scopes)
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
        checker = QueryChecker(self.known, ())
        return [link.value for link in links if checker.allows(link, scope.page)]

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
        """Return what the callback would get from `expression` in place of the query."""
        try:
            return [(scope, self.known.usual.read(expression, scope)) for scope in scopes]
        except (SelectorError, etree.XPathError, re.error, ValueError, RecursionError) as error:
            raise VidasError(f"{expression} is not a valid selector: {error}.") from None

    def scopes(self, pages: Sequence[Page]) -> list[Scope]:
        """Return where the query runs on new pages, given the repairs of the queries above it."""
        scopes = scopes_of(None, pages)
        for step in self.known.query.lineage[:-1]:
            its_repairs = self._repairs_of(step).values()
            replacements = [repair.replacement for repair in its_repairs if repair.replacement]
            scopes = rows_of(replacements[-1] if replacements else step.expression, scopes)
        return scopes

    def _derive(self, value: str, old: Sequence[Page], scopes: Sequence[Scope]) -> Expression:
        """Return the best selector that gives `value`."""
        # The engine searches as if the query had always given that value.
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
    shared_marks = frozenset.intersection(*map(marks, pages))
    return Layout.between(old, pages) or Layout(tuple(sorted(shared_marks)))


def _link_named(name: str, scopes: Sequence[Scope]) -> str | None:
    """Return the URL of the first link with this text or this ``href``."""
    # A page shows no whole URLs to copy.
    for scope in scopes:
        for anchor in scope.element.iter("a"):
            href, text = anchor.get("href"), anchor.text_content()
            if href and name in (normalize_text(text), normalize_text(href)):
                return scope.page.resolve(href)
    return None


def _text(scope: Scope) -> str:
    return squeeze(scope.element.text_content())


def _fit(
    answer: Expression, known: KnownQuery, old: Sequence[Page], scopes: Sequence[Scope]
) -> Expression:
    """Return `answer`, changed to give the kind of match that the query gave on the `old` pages.

    `scopes` are the new pages or rows. A selector that cannot be fitted is an error.
    """
    # The callback is written for what its query gave: elements, texts or an attribute. Given
    # another kind, it would export markup in place of a price, or fail.
    query = known.query.expression
    if (now := _first_hit(answer, scopes)) is None:
        return answer
    # A query that takes a spider argument cannot always run outside its crawl.
    before = _first_hit(query, scopes_of(known.query.parent, old)) or _as_written(query, now)
    if query.function and not answer.function:
        return Expression("xpath", f"{query.function}({answer.xpath})")
    if _gives_elements(query, before) == _gives_elements(answer, now):
        return answer
    if _gives_elements(query, before):
        return _as_elements(answer, now, known, scopes)
    for option in _as_values(answer, before, known):
        if any(known.usual.read(option, scope) for scope in scopes):
            return option
    raise VidasError(
        f"{answer} gives elements, where {query} gave values. "
        "End it with the text or the attribute to take, such as ::text or ::attr(href)."
    )


def _first_hit(expression: Expression, scopes: Sequence[Scope]) -> Hit | None:
    return next((hit for scope in scopes for hit in expression.hits(scope.element)), None)


def _as_written(query: Expression, hit: Hit) -> Hit:
    """Return a hit on the element of `hit`, of the kind that the query's last step takes."""
    if attribute := re.search(r"/@([\w:-]+)\s*$", query.xpath):
        return Hit(hit.element, "", attribute[1])
    return Hit(hit.element, "", is_text=query.xpath.rstrip().endswith("text()"))


def _gives_elements(expression: Expression, hit: Hit) -> bool:
    return hit.is_element and not expression.function


def _as_elements(
    answer: Expression, hit: Hit, known: KnownQuery, scopes: Sequence[Scope]
) -> Expression:
    """Return `answer` without its last step, if the callback takes that step itself."""
    taken = known.usual.attribute or ("href" if known.usual.is_link else None)
    shorter = Expression(answer.language, _LAST_STEP[answer.language].sub("", answer.text))
    if shorter.text and hit.attribute == taken:
        found = _first_hit(shorter, scopes)
        if found and _gives_elements(shorter, found):
            return shorter
    raise VidasError(
        f"{answer} gives values, where the callback takes elements from "
        f"{known.query.expression}. Give a selector for the elements."
    )


def _as_values(answer: Expression, before: Hit, known: KnownQuery) -> Iterator[Expression]:
    """Yield the ways to take a value from the elements of `answer`, the query's own way first."""
    if before.attribute:
        steps = [(f"::attr({before.attribute})", f"/@{before.attribute}")]
    elif _ALL_TEXT.search(known.query.expression.xpath):
        steps = [_ALL_TEXT_STEP, _FILLED_TEXT_STEP]
    else:
        steps = [_OWN_TEXT_STEP, _ALL_TEXT_STEP, _FILLED_TEXT_STEP]
    for css, xpath in steps:
        if "|" in answer.xpath:  # A step would apply only to the last of the alternatives.
            yield Expression("xpath", f"({answer.xpath}){xpath}")
        elif answer.language == "css" and css:
            yield Expression("css", answer.text.rstrip() + css)
        else:
            yield Expression("xpath", answer.xpath.rstrip() + xpath)
