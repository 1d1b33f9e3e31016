"""Choosing the few hits on the new pages that are worth writing selectors for."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from heapq import nlargest
from itertools import islice

from vidas.documents.labels import label_key, label_words, split_label
from vidas.documents.links import links_in
from vidas.documents.page import (
    Element,
    Hit,
    Scope,
    attributes_of,
    element_hit,
    normalize_text,
    text_hits,
    walk,
)
from vidas.documents.tokens import own_words, words_in
from vidas.repair.evidence.looks import fit, length_fit, staleness
from vidas.repair.evidence.setting import kinship, word_overlap
from vidas.repair.new_pages import ScoringContext
from vidas.repair.page_index import index_of
from vidas.repair.target import RepairTarget
from vidas.repair.writer import is_name

#: Of at most so many scopes and elements, so many hits get a second look, and so many become seeds.
_SCOPES, _ELEMENTS, _SHORTLIST, _SEEDS = 20, 60_000, 40, 7
#: One place in the template puts at most this many hits on the shortlist.
_EACH_PLACE = 2
_VALUE_ATTRIBUTES = frozenset({"content", "datetime", "title", "alt", "value"})
_NEVER_VALUES = frozenset({"style", "width", "height"})


def seeds(judge: ScoringContext) -> list[tuple[int, Hit]]:
    """The most promising single hits with the indexes of their scopes, each from another place in the template."""
    target, scopes = judge.target, judge.scene.scopes[:_SCOPES]
    scores = dict(islice(_glances(judge, scopes), 2 * _ELEMENTS))
    if len(scopes) >= 3 and target.variety > 0.8 and not target.usual.is_link:
        scopes_with = Counter(value for _, value in {(index, hit.value) for index, hit in scores})
        fixed = {
            value for value, count in scopes_with.items() if count == len(scopes)
        } - target.known
        scores = {seed: score for seed, score in scores.items() if seed[1].value not in fixed}
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    shortlist = list(islice(_spread_out(judge, ranked, _EACH_PLACE), _SHORTLIST))
    ranked = nlargest(
        _SHORTLIST, shortlist, key=lambda seed: scores[seed] + _second_look(judge, *seed)
    )
    return list(islice(_spread_out(judge, ranked, 1), _SEEDS))


def _spread_out(
    judge: ScoringContext, ranked: list[tuple[int, Hit]], each: int
) -> Iterator[tuple[int, Hit]]:
    target, seen = judge.target, Counter[object]()
    for index, hit in ranked:
        label = judge.scene.label(index, hit) if target.has_firm_label else None
        steady = label.key if label and (label.is_heading or label.key == target.label) else ""
        parent = hit.element.getparent()
        position = 0 if parent is None or target.usual.most_hits > 1 else parent.index(hit.element)
        family = index_of(judge.scene.scopes[index].page).family(hit.element)
        seen[place := (family, hit.attribute, hit.prefix, steady, position)] += 1
        if seen[place] <= each:
            yield index, hit


def _glances(
    judge: ScoringContext, scopes: Sequence[Scope]
) -> Iterator[tuple[tuple[int, Hit], float]]:
    """A score for each possible hit, from what costs little to find out."""
    target, budget = judge.target, _ELEMENTS
    has_label = target.has_firm_label and (target.usual.label or target.label in judge.scene.labels)
    for index, scope in enumerate(scopes):
        survey = index_of(scope.page)
        elements = list(
            islice(scope.page.elements if scope.is_page else walk(scope.element), budget)
        )
        budget -= len(elements)
        expected = [
            wording for wording in (judge.before[index], *judge.stated[index].values()) if wording
        ][:3]
        warmth: dict[Element | None, float] = {}
        named: dict[object, float] = {}
        for element in elements:
            if (kind := survey.kinds.get(element)) not in named:
                named[kind] = sum(
                    target.words[w] * survey.rarity(w)
                    for w in own_words(element) & target.words.keys()
                )
            warmth[element] = min(1.0, named[kind]) + 0.6 * min(
                1.0, warmth.get(element.getparent(), 0.0)
            )
            for hit in _possible_hits(target, scope, element, survey.sizes.get(element, 0)):
                score = (
                    2 * warmth[element]
                    + target.tags.get(element.tag, -0.5)
                    + 3 * (hit.value in target.wording)
                )
                score += 3 * max([wording.covers(hit.value) for wording in expected], default=0.0)
                if not target.usual.is_link:
                    score += length_fit(target, hit.value) - 3 * (hit.value in target.other_texts)
                if has_label and (label := judge.scene.label(index, hit)):
                    score += 4 * (label.key == target.label)
                yield (index, hit), score


def _second_look(judge: ScoringContext, index: int, hit: Hit) -> float:
    target, scope = judge.target, judge.scene.scopes[index]
    survey = index_of(scope.page)
    words = survey.words_around([hit], scope.element) | label_words(judge.scene.label(index, hit))
    score = 2 * word_overlap(judge, words) + kinship(judge, hit, survey)
    if target.usual.is_link:
        return score
    # An item of a list has others like it.
    company = min(
        len(survey.members.get(survey.kinds.get(hit.element, ()), ())) / target.usual.most_hits, 1.0
    )
    return score + fit(target, hit.value) - 2 * staleness(target, hit) + 2 * company


def _possible_hits(
    target: RepairTarget, scope: Scope, element: Element, size: int
) -> Iterator[Hit]:
    old = target.hits[0]
    if target.usual.is_link:
        names = sorted({old.attribute or "href", "href"}.intersection(element.keys()))
        links = (
            link
            for name in names
            for link in links_in(Hit(element, element.attrib[name], name), scope.page)
        )
        yield from (link for link in links if target.link_rule.allows(link, scope.page))
    elif name := target.usual.attribute:
        yield from (
            [Hit(element, normalize_text(element.attrib[name]), name)] if element.get(name) else []
        )
    elif element.tag == "title" != old.element.tag:
        return  # It repeats what the page shows, and is heard as a witness.
    elif old.is_element:
        if 0 < size <= 5 * target.largest + 50 if target.known else element.tag == old.element.tag:
            yield element_hit(element)
    else:
        for hit in text_hits(element):
            yield hit
            if (
                target.may_be_cut
                and hit.after is None
                and (parts := split_label(hit.value))
                and _is_its_label(target, *parts)
            ):
                yield Hit(element, parts[1], is_text=True, prefix=parts[0])
        for name, value in attributes_of(element):
            wanted = (
                name in _VALUE_ATTRIBUTES or name.startswith("data-")
                if old.is_text
                else name not in _NEVER_VALUES
            )
            wanted &= name not in ("class", "id") or name == old.attribute
            if wanted and is_name(name) and value.strip():
                yield Hit(element, normalize_text(value), name)


def _is_its_label(target: RepairTarget, label: str, value: str) -> bool:
    """A label names its value, so "Shipping: $4" is no price, whatever its element is called."""
    return (
        value in target.known
        or label_key(label) == target.label
        or not words_in(label).isdisjoint(target.words)
    )
