"""Inputs for the repair engine, with the right answers, made from the corpora without crawling."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from random import Random
from typing import Any

import pairs
from crawl import read_lines
from markup_changes import Rewriter, Site, change
from selector_styles import some_selector

from vidas.documents.labels import label_of
from vidas.documents.page import Element, Hit, Page, Scope, element_hit, normalize_text, text_of
from vidas.documents.query import Expression, Query, sample_evenly, scopes_of
from vidas.documents.query_profile import QueryProfile, QueryProfiler
from vidas.repair.api import _set_stated_urls
from vidas.repair.new_pages import NewPages
from vidas.repair.rows import find_rows
from vidas.repair.target import RepairTarget

Cell = tuple[str, ...]
#: The most old pages that a baseline keeps as samples of a query.
_SAMPLES = 5
_LARGEST_PAGE = 60_000


@dataclass
class Case:
    """The queries of one callback, and pages on which some of them no longer work."""

    corpus: str
    site: str
    #: The outermost queries.
    targets: list[RepairTarget]
    pages: list[Page]
    #: The pages, or the rows on them in which the queries for values should run.
    scopes: list[Scope]
    #: What each query for values should give in each scope.
    truth: dict[RepairTarget, list[Cell]]
    #: The queries whose values have been taken off the pages. They may still be there in copies.
    gone: set[RepairTarget] = field(default_factory=set)
    changes: Sequence[str] = ()
    #: Whether the truth has the values of each cell joined into one.
    is_joined: bool = False
    styles: Mapping[Query, str] = field(default_factory=dict)


def cell_of(target: RepairTarget, values: Sequence[str]) -> Cell:
    """Return values in the form in which they are compared: as the callback would use them."""
    if target.usual.is_link:
        return tuple(sorted(set(values)))
    squeezed = tuple("".join(value.split()) for value in values)
    return ("".join(squeezed),) if target.usual.most_hits == 1 and values else squeezed


def read(target: RepairTarget, expression: Expression, scopes: Sequence[Scope]) -> list[Cell]:
    """Return what an expression gives, in the query's place, in each scope."""
    return [cell_of(target, [hit.value for hit in target.read(expression, s)]) for s in scopes]


def _target(query: Query, old: Sequence[Page], name: str = "", **use: Any) -> RepairTarget:
    """Return a query as a baseline would know it, which `use` says how the callback uses."""
    usual, profiler = QueryProfile(**use), QueryProfiler()
    for page in old:
        profiler.add(
            [(s, usual.read(query.expression, s)) for s in scopes_of(query.parent, [page])]
        )
    fields = (name,) if name else ()
    return RepairTarget(
        query, profiler.added_to(usual), old[:_SAMPLES], query.expression, fields=fields
    )


def _under(rows: Query | None, leaves: list[RepairTarget], old: Sequence[Page]) -> Any:
    return [replace(_target(rows, old), children=leaves)] if rows else leaves


# Real pairs of pages.


def page_pairs(root: Path, is_wanted: Callable[[Any], bool] = bool) -> Iterator[Case]:
    """Yield the cases of `pairs.py`."""
    for case in filter(is_wanted, read_lines(root / "cases.jsonl")):
        old = [Page((root / case["old_page"]).read_bytes().decode())]
        new = [Page(pairs.new_page(root, case))]
        _set_stated_urls(old)
        _set_stated_urls(new)
        target = _target(Query(Expression("css", case["selector"]["query"])), old)
        truth = [cell_of(target, [normalize_text(value) for value in case["new_values"]])]
        scopes = scopes_of(None, new)
        yield Case(
            "page-pairs", case["site"], [target], new, scopes, {target: truth}, changes=[case["id"]]
        )


def changed_pairs(root: Path) -> Iterator[Case]:
    """Yield generated changes to the pairs of different records on which the selector works."""
    for case in page_pairs(
        root, lambda case: case["status"] == "intact" and not case["same_record"]
    ):
        [target] = case.targets
        chance = Random(case.changes[0])
        if case := _changed(replace(case, corpus="changed pairs"), [target], target.pages, chance):
            yield case


# Sites that have a spider.


@lru_cache(maxsize=64)
def _crawl(site: Path, version: str) -> tuple[list[Page], list[Page]]:
    """Return some of the list pages and the detail pages that a site's spider reaches."""
    spider, lists = _spider(site), [_page(site / version, "/index.html")]
    details: dict[str, None] = {}

    def links(page: Page, css: str) -> list[str]:
        return [page.resolve(hit.value) for hit in Expression("css", css).hits(page.root)]

    for page in lists:
        details |= dict.fromkeys(links(page, spider["detail"]) if spider["detail"] else ())
        for url in (url for css in spider["follow"] for url in links(page, css)):
            if len(lists) < 8 and url not in [known.url for known in lists]:
                lists.append(_page(site / version, url))
    return lists, [_page(site / version, url) for url in list(details)[:60]]


def _spider(site: Path) -> dict[str, Any]:
    return json.loads((site / "spider.json").read_text(encoding="utf-8"))


def _page(folder: Path, url: str) -> Page:
    path = url.removeprefix("http://127.0.0.1")
    file = folder / path.lstrip("/")
    text = (file / "index.html" if file.is_dir() else file).read_text(encoding="utf-8")
    return Page(text, f"http://127.0.0.1{path}")


def _field_queries(spider: Mapping[str, Any], rows: Query | None) -> dict[str, Query]:
    return {
        name: Query(Expression(language, field[language]), rows)
        for name, field in spider["fields"].items()
        for language in ("css", "xpath")
        if language in field
    }


def redesign(site: Path, seed: int) -> Case:
    """Return some of a site's pages after its real redesign."""
    chance, spider = Random(f"{site.name} {seed}"), _spider(site)
    rows = Query(Expression("css", spider["rows"])) if spider["rows"] else None
    old, steady = (_crawl(site, version)[not rows] for version in ("before", "steady"))
    chosen = chance.sample(steady, min(len(steady), chance.choice([1, 2] if rows else [1, 3, 8])))
    pages = [_page(site / "after", page.url) for page in chosen]
    leaves = [_target(query, old, name) for name, query in _field_queries(spider, rows).items()]
    targets, records = _under(rows, leaves, old), read_lines(site / "after.jsonl")

    def values(record: Mapping[str, Any], name: str) -> list[str]:
        value = record.get(name) or []
        return [normalize_text(text) for text in ([value] if isinstance(value, str) else value)]

    def shown(scope: Scope) -> tuple[int, int]:
        """Return the characters that the likeliest record has in a scope, and its index."""
        text = " ".join(" ".join(scope.element.xpath(".//text() | .//@datetime")).split())
        return max(
            (sum(len(v) for name in record for v in values(record, name) if v in text), index)
            for index, record in enumerate(records)
        )

    def read_on(page: Page) -> Mapping[str, Any]:
        cells = {
            t: "".join(read(t, t.query.expression, scopes_of(None, [page]))[0]) for t in leaves
        }
        return max(
            records,
            key=lambda record: sum(
                len(text)
                for t, text in cells.items()
                if text == "".join(cell_of(t, values(record, t.fields[0])))
            ),
        )

    scopes = scopes_of(None, pages)
    if rows:
        found = [each.scopes for each in find_rows(targets[0], NewPages(scopes))]
        scopes = max(
            [scopes_of(rows, pages), *found],
            key=lambda rows: sum(size for size, _ in set(map(shown, rows))) - 10 * len(rows),
        )
    scopes = list(sample_evenly(scopes))
    # A page may show other records too, so its own is told by what was read before the redesign.
    known = [records[shown(scope)[1]] for scope in scopes] if rows else [*map(read_on, chosen)]
    truth = {t: [cell_of(t, values(record, t.fields[0])) for record in known] for t in leaves}
    return Case("redesigns", site.name, targets, pages, scopes, truth, is_joined=True)


def changed_site(site: Path, seed: int) -> Case | None:
    """Return some of a site's pages with generated changes, for its values or for its links."""
    chance, spider = Random(f"{site.name} {seed}"), _spider(site)
    is_links = bool(spider["follow"]) and chance.random() < 0.4
    rows = Query(Expression("css", spider["rows"])) if spider["rows"] and not is_links else None
    is_list = is_links or bool(rows)
    old, steady = (_crawl(site, version)[not is_list] for version in ("before", "steady"))
    old = chance.sample(old, min(len(old), chance.choice([1, 3, 60, 60])))
    new = chance.sample(steady, min(len(steady), chance.choice([1, 2] if rows else [1, 3, 6])))
    queries = _field_queries(spider, rows)
    if is_links:
        links = filter(None, [spider["detail"], *spider["follow"]])
        queries = {css: Query(Expression("css", css)) for css in links}
    leaves, styles = [], {}
    for name, query in queries.items():
        cells = [(s.element, query.expression.hits(s.element)) for s in scopes_of(rows, old + new)]
        style, expression = _restyled(cells, chance) or ("the spider's", query.expression)
        styles[query := Query(expression, rows)] = style
        leaves.append(_target(query, old, "" if is_links else name, is_link=is_links))
    pages = [_copy(page.root, page.url) for page in new]
    corpus = "large-shop" if site.name == "large-shop" else "sites"
    return _changed(Case(corpus, site.name, [], pages, [], {}, styles=styles), leaves, old, chance)


def _restyled(cells: Sequence[tuple[Element, list[Hit]]], chance: Random) -> Any:
    """Return a style and a selector in it for the same hits, or sometimes None."""
    hits = [hit for _, found in cells for hit in found]
    if not hits or chance.random() < 0.2:
        return None
    part = f"@{hits[0].attribute}" if hits[0].attribute else "text"
    elements = [(scope, list(dict.fromkeys(h.element for h in found))) for scope, found in cells]
    return some_selector(elements, part, chance)


def _copy(root: Element, url: str) -> Page:
    copy = deepcopy(root)
    page = Page("", url, parse=lambda: copy)
    page.found = None
    return page


def _changed(case: Case, leaves: list[RepairTarget], old: Sequence[Page], chance: Random) -> Any:
    """Return the case with its pages changed, and with what they gave before as the truth."""
    leaves = [leaf for leaf in leaves if leaf.hits]
    if not leaves or not (scopes := scopes_of(rows := leaves[0].query.parent, case.pages)):
        return None
    truth = {leaf: read(leaf, leaf.query.expression, scopes) for leaf in leaves}
    hits = {leaf: [leaf.read(leaf.query.expression, s) for s in scopes] for leaf in leaves}
    cells = [[list(dict.fromkeys(h.element for h in cell)) for cell in hits[t]] for t in leaves]
    roots = [page.root for page in case.pages]
    every_hit = [hit for column in hits.values() for cell in column for hit in cell]
    read_as_text = {hit.element for hit in every_hit if hit.is_text}.difference(
        hit.element for hit in every_hit if hit.is_element
    )
    changes = change(Site(roots, cells, [s.element for s in scopes if rows], read_as_text), chance)
    present = {element for root in roots for element in root.iter()}
    gone = {leaf for leaf in leaves if any(h.element not in present for c in hits[leaf] for h in c)}
    targets = _under(rows, leaves, old)
    return replace(case, targets=targets, scopes=scopes, truth=truth, gone=gone, changes=changes)


# Any page, made into a site.


def changed_page(file: Path, site: str, seed: int) -> Case | None:
    """Return generated changes to a site that is made of one page, with made-up records.

    Some texts are taken for a record's values, and are rewritten from page to page. The queries
    read a few of them: single values and lists, or the values in rows.
    """
    chance, root = Random(f"{file.name} {seed}"), Page(file.read_text(encoding="utf-8")).root
    texts = list(filter(_is_value, root.iterfind("body//*")))
    if len(texts) < 10:
        return None
    rows, wanted = (chance.random() < 0.4 and _some_rows(texts, chance)) or _some_values(
        root, texts, chance
    )
    read_by_queries = [e for cells in wanted for _, elements in cells for e in elements]
    varied = [*read_by_queries, *chance.sample(texts, int(len(texts) * chance.uniform(0.1, 0.6)))]
    data, rewriter = {element.text.strip() for element in varied}, Rewriter(root)

    def record(number: int) -> Page:
        page = _copy(root, f"http://127.0.0.1/{number}")
        for element in page.root.iter("*"):
            if number and (element.text or "").strip() in data:
                element.text = rewriter.rewrite(element.text, number)
        return page

    old_count, new_count = chance.choice([(1, 1), (1, 1), (2, 2), (5, 1), (5, 3), (8, 4)])
    first_new = chance.choice([0, old_count // 2, old_count, old_count])
    old = [record(number) for number in range(old_count)]
    new = [record(first_new + number) for number in range(new_count)]
    parent = None
    if rows:
        if not (found := some_selector([(root, rows)], "", chance)):
            return None
        parent = Query(found[1])
    leaves, styles = [], {}
    for cells in wanted:
        if found := some_selector(cells, chance.choice(["", "text", "text"]), chance):
            styles[query := Query(found[1], parent)] = found[0]
            first_only = len(cells[0][1]) == 1 and chance.random() < 0.5
            leaves.append(_target(query, old, first_only=first_only))
    leaves = [leaf for leaf in leaves if leaf.usual.is_required]
    return _changed(Case("forms", site, [], new, [], {}, styles=styles), leaves, old, chance)


def _is_value(element: Element) -> bool:
    """Return whether an element holds just one text, which is no label, control or menu link."""
    text = text_of(element)
    if len(element) or len(text) < 3 or text.endswith(":") or not any(map(str.isalnum, text)):
        return False
    not_data = "script style noscript template svg nav form footer option button label th dt"
    return element.tag not in not_data.split() and not [*element.iterancestors(*not_data.split())]


def _path(element: Element, top: Element | None = None) -> tuple[Any, ...]:
    """Return the tags and classes from an element up to `top`."""
    steps = []
    while element is not top and element is not None:
        steps.append((element.tag, element.get("class")))
        element = element.getparent()
    return tuple(steps)


def _some_values(root: Element, texts: list[Element], chance: Random) -> Any:
    """Return no rows, and for each of a few queries the page with one value or with a list."""
    groups: dict[object, list[Element]] = {}
    for element in texts:
        groups.setdefault(_path(element), []).append(element)
    # Nobody scrapes one link out of fifty, unless it has a label.
    wanted = [
        [chance.choice(group)] if len(group) < 3 or all(map(_has_label, group)) else group
        for group in groups.values()
    ]
    return [], [[(root, elements)] for elements in chance.sample(wanted, min(4, len(wanted)))]


def _has_label(element: Element) -> bool:
    label = label_of(element_hit(element), element.getroottree().getroot())
    return bool(label and label.is_marked and not label.is_heading)


def _some_rows(texts: list[Element], chance: Random) -> Any:
    """Return like elements with a few values each, and for each query every row with its value."""
    inside: dict[Element, list[Element]] = {}
    for element in texts:
        for ancestor in element.iterancestors():
            inside.setdefault(ancestor, []).append(element)
    groups: dict[object, list[Element]] = {}
    for row, values in inside.items():
        paths = tuple(_path(value, row) for value in values)
        if 2 <= len(values) <= 8 and len(set(paths)) > 1:
            groups.setdefault((row.getparent(), _path(row), paths), []).append(row)
    if not (sets := [rows for rows in groups.values() if 3 <= len(rows) <= 30]):
        return None
    rows = chance.choice(sets)
    columns = range(min(4, len(inside[rows[0]])))
    return rows, [[(row, [inside[row][column]]) for row in rows] for column in columns]


def generated(data: Path, seeds: range, *, with_sites: bool = False) -> Iterator[Case]:
    """Yield a case for most seeds: a fifth from `large-shop`, and the others from `forms`."""
    files = [
        (file, page["site"])
        for page in read_lines(data / "forms/truth.jsonl")
        if (file := data / "forms/original" / page["page"]).stat().st_size <= _LARGEST_PAGE
    ]
    sites = sorted((data / "sites").iterdir())
    for seed in seeds:
        if with_sites and seed % 5 == 1:
            case = changed_site(sites[seed // 5 % len(sites)], seed)
        elif seed % (10 if with_sites else 5) == 0:
            case = changed_site(data / "large-shop", seed)
        else:
            case = changed_page(*Random(seed).choice(files), seed)
        if case:
            yield case
