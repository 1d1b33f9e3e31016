"""Whether a repair may touch the feed, and if not, why.

The engine says where a value seems to have gone. But a query that finds nothing usually means "sold
out", "no sale" or "last page", and the spider was written to hear that. So a repair is applied only
if the site was redesigned, and the spider has no answer of its own. `doubt_about` is that decision.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import starmap, takewhile
from statistics import median

from cssselect import SelectorError
from lxml import etree

from vidas.documents.labels import label_key
from vidas.documents.page import Hit, Page, lineage
from vidas.documents.query import Expression, Query
from vidas.documents.query_profile import record_keys
from vidas.documents.tokens import TokenSet, words_in
from vidas.documents.usage import Usage
from vidas.repair.changes import AnsweredPage, Answers, Markup, Template
from vidas.repair.query_text import is_by_position, parts_of
from vidas.repair.target import RepairTarget
from vidas.words import quoted

#: From this many changed elements on, the template no longer stands. See `Template.restyling`.
_REDESIGN = 3
#: From the first likeness on, a record reads as it did. Below the second, it reads differently.
_SAME, _DIFFERENT = 0.8, 0.3
#: A number within these multiples of a record's old one is the same quantity, as in a sale.
_MOVED = 0.5, 1.25
#: A query whose values differ from record to record more often than this reads data.
_VARIED = 0.8
#: What templates call an element whose record is in another state, or is another record.
_STATE_WORDS = words_in(
    "disabled inactive unavailable sold soldout cancelled canceled expired ended closed archived "
    "locked paywall teaser old was former related recommended similar sponsored"
)
_SALE_WORDS = words_in("sale special discount")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


@dataclass(frozen=True)
class Proposal:
    """The repairs that the engine proposes for one callback, and the pages that it saw."""

    #: All the callback's queries, each after its parent.
    targets: Mapping[Query, RepairTarget]
    #: None proposes to leave a query empty.
    replacements: Answers
    pages: Sequence[Page]
    #: What the spider's source does with its queries, by their text.
    usage: Mapping[str, Usage]
    #: The queries whose replacements only follow a name that has changed.
    renames: Collection[Query] = ()

    def doubt_about(
        self,
        query: Query,
        working: Sequence[tuple[Page, Answers]] = (),
        *,
        has_repaired_layout: bool = False,
    ) -> str:
        """Return why a repair may only be suggested, or an empty string if it may be applied.

        `working` are pages of this run on which the query works. `has_repaired_layout` says that
        the pages under review have the layout of a repair that the query has already.
        """
        target = self.targets[query]
        current = {other: known.current for other, known in self.targets.items()}
        proposed = {**current, **self.replacements}
        case = _Case(
            target=target,
            replacement=self.replacements[query],
            targets=self.targets,
            usage=self.usage.get(query.expression.text, Usage()),
            repaired=[self._answered(page, proposed) for page in self.pages],
            unrepaired=[self._answered(p, proposed | {query: target.current}) for p in self.pages],
            earlier=[self._answered(page, {}) for page in target.pages],
            working=[p for p in starmap(self._answered, working) if p.cells[query]],
            has_repaired_layout=has_repaired_layout,
            is_rename=query in self.renames,
        )
        return _decide(case)

    def _answered(self, page: Page, answers: Answers) -> AnsweredPage:
        # A field with few different values, such as "In stock", may be where a state shows.
        varied = {
            query
            for query, target in self.targets.items()
            if target.variety > _VARIED and target.usual.fill_rate >= 0.5
        }
        return AnsweredPage(page, self.targets, answers, varied | self.replacements.keys())


@dataclass(frozen=True, kw_only=True)
class _Case:
    target: RepairTarget
    replacement: Expression | None
    targets: Mapping[Query, RepairTarget]
    usage: Usage
    #: The pages under review as the repair would answer them, and as they are answered now.
    repaired: Sequence[AnsweredPage]
    unrepaired: Sequence[AnsweredPage]
    #: The sample pages of earlier runs, and pages of this one on which the query works.
    earlier: Sequence[AnsweredPage]
    working: Sequence[AnsweredPage]
    has_repaired_layout: bool
    is_rename: bool


def _decide(case: _Case) -> str:
    signs = _Signs(case)
    if doubt := signs.answer_of_the_spider():
        return doubt
    if signs.only_restores_order:
        # A row may come with a state, as an old price does in a sale.
        return "other pages have them in the usual order" if case.working else ""
    if case.replacement and signs.was_something_else:
        return "earlier pages had that markup for something else"
    if case.replacement and signs.has_words_for_numbers:
        return "it finds words where there were always numbers"
    if signs.is_redesigned:
        # Beside pages that work, a state may have a template of its own, as an expired offer does.
        may_be_state = case.working and not signs.is_frame_restyled and not signs.records_agree
        return (signs.changed_words() or signs.changed_values()) if may_be_state else ""
    # From here on the template stands, and only this one place in it differs.
    if signs.finds_usual_element:
        return "the query still finds its usual element"
    if case.replacement is None:
        return signs.doubt_about_emptying()
    if doubt := signs.changed_names():
        return doubt
    if signs.is_pager:
        return "the pager works on other pages, so this may be the last" if case.working else ""
    if signs.follows_label and not case.working:
        return ""
    if signs.is_list_in_renamed_wrapper and not case.working:
        # What a list holds may have turned over, which tells nothing about the wrapper around it.
        return signs.changed_words(in_hits=False) if signs.may_be_another_list else ""
    if doubt := signs.changed_words() or signs.changed_values():
        return doubt
    return signs.doubt_about_some_pages() if case.working else ""


class _Signs:
    """The signs of a redesign and of a change of state in one case."""

    def __init__(self, case: _Case) -> None:
        self._case = case
        self._target = case.target
        self._query = query = case.target.query
        #: The pages with the proposed hits or, for a query to be emptied, with its present ones.
        proposed = case.repaired if case.replacement else case.unrepaired
        self._pages = [page for page in proposed if page.cells[query]]
        self._misread = [page for page in case.unrepaired if page.cells[query]]
        earlier = [page for page in case.earlier if page.cells[query]]
        known = case.working if case.has_repaired_layout else [*case.working, *earlier]
        self._template = Template(query, known or earlier)

    def answer_of_the_spider(self) -> str:
        """Return how the spider itself deals with this query finding nothing, if it does."""
        target, usage = self._target, self._case.usage
        if usage.is_only_tested or (self._is_untraced and target.variety == 0):
            return "the spider only tests whether this query finds anything"
        for fallback in () if self._misread else takewhile(self._is_fallback, usage.followers):
            if _most([self._finds(fallback, page) for page in self._case.unrepaired]):
                return f"the spider's own {fallback} finds something there"
        if usage.has_other_fallback and not self._misread:
            return "the spider has a fallback of its own for this query"
        return ""

    @property
    def _is_untraced(self) -> bool:
        """Whether the query's values were never found in an item or a request."""
        return not (self._target.fields or self._target.children or self._target.usual.is_link)

    def _is_fallback(self, expression: Expression) -> bool:
        """Return whether a query is idle while this one works, or feeds the same field."""
        known = [t for q, t in self._case.targets.items() if q.expression.text == expression.text]
        return all(
            not other.usual.filled
            or (set(other.fields) & set(self._target.fields) and not other.usual.is_required)
            for other in known
        )

    def _finds(self, expression: Expression, page: AnsweredPage) -> bool:
        with suppress(SelectorError, etree.XPathError):  # A string in the source may be no query.
            return any(expression.hits(scope.element) for scope in page.scopes(self._query))
        return False

    @cached_property
    def is_redesigned(self) -> bool:
        """Whether markup changed in several places, around words that were kept."""
        if self._case.has_repaired_layout and not self._case.working:
            return False
        return _most([self._template.restyling(page) >= _REDESIGN for page in self._pages])

    @property
    def is_frame_restyled(self) -> bool:
        """Whether the markup of the page's header, menus or footer changed."""
        return _most([self._template.is_frame_restyled(page) for page in self._pages])

    @property
    def only_restores_order(self) -> bool:
        """Whether the replacement is the query as it stands, with its hits put back in order."""
        new, current = self._case.replacement, self._target.current
        return new is not None and bool(new.order) and replace(new, order=()) == current

    @property
    def is_pager(self) -> bool:
        return self._target.usual.is_link and self._target.link_rule.is_paging

    @cached_property
    def _is_by_position(self) -> bool:
        """Whether the query counts places, or the spider takes the first of several bare tags."""
        expression, old = self._query.expression, self._template.pages[0]
        is_first_of_several = self._target.usual.first_only and any(
            len(expression.hits(scope.element)) > 1 for scope in old.scopes(self._query)
        )
        is_first_tag = is_first_of_several and not self._usual_markup.names
        return is_first_tag or is_by_position(expression)

    @cached_property
    def _usual_markup(self) -> Markup:
        return Markup.of(self._template.pages[0].hits(self._query)[0].element)

    def _markup_on(self, pages: Sequence[AnsweredPage]) -> list[Markup]:
        return [Markup.of(page.hits(self._query)[0].element) for page in pages]

    def _has_usual_markup(self, pages: Sequence[AnsweredPage]) -> bool:
        return _most([self._usual_markup.is_kept_in(one) for one in self._markup_on(pages)])

    @property
    def finds_usual_element(self) -> bool:
        """Whether the query asks for its element by name, and still gets it."""
        usual, now = self._usual_markup, self._markup_on(self._misread)
        # A class such as "reduced" comes and goes beside the one that the query asks for.
        has_lost_class = _most([bool(one.names) and one.is_kept_in(usual) for one in now])
        is_usual = has_lost_class or self._has_usual_markup(self._misread)
        return is_usual and not self._is_by_position

    @property
    def follows_label(self) -> bool:
        """Whether the query counts places, and the value has moved to another with its label."""
        label = self._target.label
        labels = [page.label(self._query) for page in self._pages]
        is_kept = _most([text is not None and label_key(text.value) == label for text in labels])
        return self._is_by_position and is_kept and self._has_usual_markup(self._pages)

    @property
    def is_list_in_renamed_wrapper(self) -> bool:
        """Whether the query gives a list whose items have their usual markup, under a new name."""
        is_list, is_first = self._target.usual.most_hits > 1, not self._case.has_repaired_layout
        return self._case.is_rename and is_list and is_first and self._has_usual_markup(self._pages)

    @property
    def may_be_another_list(self) -> bool:
        """Whether the replacement's names say something new, or nothing, as hashed ones do."""
        old = self._query.expression
        before, after = (
            {part.name.value for part in parts_of(expression)}
            for expression in (old, self._case.replacement or old)
        )
        new_words = words_in(" ".join(after - before))
        if not new_words <= words_in(" ".join(before)):
            return True
        return not (new_words or self.records_agree)

    @property
    def has_words_for_numbers(self) -> bool:
        """Whether the replacement finds no digit, where every value used to have some."""
        usual = self._target.usual
        if usual.is_link or self._target.children or len(usual.values) < 2:
            return False
        hits = [hit for page in self._pages for hit in page.hits(self._query)]
        had_numbers = all(map(_NUMBER.search, usual.values))
        return had_numbers and _most([not _NUMBER.search(hit.value) for hit in hits])

    def changed_names(self) -> str:
        """Return how the names in the markup tell of a state, if they do."""
        # A reduced price is another price, so one that is unchanged was only renamed.
        telling = _STATE_WORDS if self.records_agree else _STATE_WORDS | _SALE_WORDS
        found = [
            [name for name in self._template.new_names(page) if words_in(name) & telling]
            for page in self._pages
        ]
        if _most([bool(names) for names in found]):
            name = min(name for names in found for name in names)
            return f"the markup now says {quoted(name, 40)}, which names a state"
        usual, now = self._usual_markup, self._markup_on(self._pages)
        if _most([bool(one.names) and one != usual and one.is_kept_in(usual) for one in now]):
            return "the element has only lost a class, as it would with a change of state"
        return ""

    @property
    def was_something_else(self) -> bool:
        """Whether the proposed hits stand where earlier pages had other things."""
        replacement = self._case.replacement
        without = (page for page in self._case.earlier if not page.cells[self._query])
        if self.is_pager and replacement and any(self._finds(replacement, p) for p in without):
            return True  # The last page had it too, and the spider stopped there.
        return _most([self._template.has_other_use_for(page) for page in self._pages])

    def changed_values(self) -> str:
        """Return how the records that were seen before have changed, if they have."""
        if self._likeness is None or self._likeness >= _DIFFERENT or self._target.children:
            return ""
        if self._target.usual.most_hits == 1:
            return "records that were seen before have other values there"
        # A list may turn over. One that has also shrunk to a part, such as a teaser, is another.
        shares = [len(new) / len(old) for old, new in self._known_records()]
        is_cut = not self._target.usual.is_link and median(shares) <= 0.5
        return "records that were seen before had far more there" if is_cut else ""

    def doubt_about_some_pages(self) -> str:
        """Return why a change on only some pages, with no word changed, may yet be a state."""
        if not (self.records_agree or self._case.has_repaired_layout):
            return "the query works on other pages, and no known record shows that the value moved"
        is_renamed = _most([m.tag == self._usual_markup.tag for m in self._markup_on(self._pages)])
        if self._is_untraced or (self._case.usage.is_tested and is_renamed):
            return "the query works on other pages, and the spider may be testing for it"
        if notice := self._changed_neighbour():
            return f"{quoted(notice, 40)} is new beside it"
        return ""

    def _changed_neighbour(self) -> str:
        """Return the text that a field beside the query now has on all the pages, if it is new."""
        for query, other in self._case.targets.items():
            texts = [
                " ".join(
                    hit.value for hit in page.hits(query) if hit in page.texts_around(self._query)
                )
                for page in self._pages
            ]
            # On a single page, it takes a change of the same record to tell.
            url = self._pages[0].page.url
            may_tell = len(texts) > 1 or (query != self._query and url in other.usual.records)
            if may_tell and len(set(texts)) == 1 and texts[0] not in {"", *other.usual.values}:
                return texts[0]
        return ""

    def changed_words(self, *, in_hits: bool = True) -> str:
        """Return which words came or went with the change, if any did.

        Without `in_hits`, those in a list's items count only if most of the items have them.
        """
        template, query = self._template, self._query
        # A field that is renamed on every page may take its label along.
        may_relabel = self.records_agree and not self._case.working
        old_label = template.pages[0].label(query) if may_relabel else None
        beside: list[list[Hit]] = []
        lost: list[list[Hit]] = []
        further: Counter[str] = Counter()
        for page in self._pages:
            label = page.label(query) if old_label else None
            new = [text for text in template.new_texts(page) if text != label]
            if not in_hits:
                new = _without_data(new, page.hits(query))
            around = page.texts_around(query, in_frame=False)
            beside.append([text for text in new if text in around])
            lost.append([text for text in template.lost_texts(page) if text != old_label])
            # What changed on the whole site, such as a teaser, shows on this run's other pages too.
            further.update({t.value for t in new if self._case.working or template.is_new_block(t)})
        if _most([bool(texts) for texts in beside]):
            return f"{quoted(next(filter(None, beside))[0].value, 40)} is new beside it"
        if _most([bool(texts) for texts in lost]):
            return f"{quoted(next(filter(None, lost))[0].value, 40)} is gone from beside it"
        for text, pages in further.most_common(1):
            if 2 * pages >= len(self._pages):
                return f"{quoted(text, 40)} is new on those pages"
        return ""

    def doubt_about_emptying(self) -> str:
        """Return why a query that counts places may still be reading its own value."""
        if self._case.working:
            return "the query works on other pages"
        labels = {label_key(t.value) for page in self._pages if (t := page.label(self._query))}
        is_taken = any(
            set(page.hits(other)) & set(unrepaired.hits(self._query))
            for page, unrepaired in zip(self._case.repaired, self._case.unrepaired, strict=True)
            for other in self._case.targets
            if other != self._query
        )
        if is_taken or labels & self._target.other_labels:
            return ""
        has_moved = [_is_same_quantity(old, new) for old, new in self._known_records()]
        is_other_thing = self.changed_values() and has_moved.count(True) < 0.8 * len(has_moved)
        return (
            "" if is_other_thing else "a new label alone does not show that it reads another value"
        )

    def _known_records(self) -> Iterator[tuple[tuple[str, ...], list[str]]]:
        """Yield the old and the new values of each page or row that was seen before."""
        records = self._target.usual.records
        for page in self._pages:
            scopes = page.scopes(self._query)
            keys = dict(zip(scopes, record_keys(scopes), strict=True))
            for scope, hits in page.cells[self._query]:
                old = next((records[key] for key in keys[scope] if key in records), ())
                if old and not (scope.is_page and self._shows_another_record(page)):
                    yield old, [hit.value for hit in hits]

    def _shows_another_record(self, page: AnsweredPage) -> bool:
        """Return whether all the page's other fields have changed since it was last seen."""
        changed = [
            TokenSet(old).likeness(TokenSet(hit.value for hit in page.hits(query))) < _SAME
            for query, other in self._case.targets.items()
            if query != self._query and (old := other.usual.records.get(page.page.url))
        ]
        return bool(changed) and all(changed) and self._target.usual.most_hits == 1

    @cached_property
    def _likeness(self) -> float | None:
        """How like their old selves the known records read; None if none is known."""
        whole = self._target.usual.is_link
        likenesses = [
            TokenSet(old, whole=whole).likeness(TokenSet(new[: len(old) + 5], whole=whole))
            for old, new in self._known_records()
        ]
        return median(likenesses) if likenesses else None

    @property
    def records_agree(self) -> bool:
        """Whether known records read as they did. A list at one address may turn over in part."""
        is_list = self._target.usual.most_hits > 1
        return self._likeness is not None and self._likeness >= (_DIFFERENT if is_list else _SAME)


def _without_data(texts: Sequence[Hit], hits: Sequence[Hit]) -> list[Hit]:
    """Return the texts that have a letter, and lie outside the hits or are said in most of them."""
    elements, counts = {hit.element for hit in hits}, Counter(text.value for text in texts)
    return [
        text
        for text in texts
        if any(map(str.isalpha, text.value))
        and (elements.isdisjoint(lineage(text.element)) or 2 * counts[text.value] > len(hits))
    ]


def _most(facts: Sequence[bool]) -> bool:
    return 2 * sum(facts) >= len(facts) > 0


def _is_same_quantity(old: Sequence[str], new: Sequence[str]) -> bool:
    numbers = [_NUMBER.search(values[0]) for values in (old, new)]
    before, after = (int(re.sub(r"\D", "", found[0])) if found else 0 for found in numbers)
    return bool(before) and _MOVED[0] <= after / before <= _MOVED[1]
