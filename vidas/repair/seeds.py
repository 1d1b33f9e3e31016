"""Choosing the few hits on the new pages that are worth writing selectors for."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TypeAlias

from vidas.documents.labels import label_key, split_label
from vidas.documents.links import links_in
from vidas.documents.page import (
    Element,
    Hit,
    Scope,
    attribute_hit,
    attributes_of,
    element_hit,
    text_hits,
    walk,
)
from vidas.documents.tokens import own_words
from vidas.repair.features.context import tag_features, word_overlap
from vidas.repair.features.value_shape import length_excess, shape_fit, stale_share
from vidas.repair.new_pages import ScoringContext
from vidas.repair.page_index import index_of
from vidas.repair.target import RepairTarget
from vidas.repair.time_limit import checkpoint
from vidas.repair.weights import SEED_TAGS, SEEDS
from vidas.repair.writer import is_name

#: A hit, after the index of its scope.
Seed: TypeAlias = tuple[int, Hit]

#: Of at most so many scopes and elements, so many hits get a full score, and so many become seeds.
_MAX_SCOPES, _MAX_ELEMENTS, _SHORTLIST, _MAX_SEEDS = 20, 60_000, 40, 7
_VALUE_ATTRIBUTES = frozenset({"content", "datetime", "title", "alt", "value"})
_NEVER_VALUES = frozenset({"style", "width", "height"})


def find_seeds(context: ScoringContext) -> list[Seed]:
    """Return the most promising single hits, each from another place in the template."""
    target, scopes = context.target, context.new.scopes[:_MAX_SCOPES]
    scores = dict(islice(_quick_scores(context, scopes), 2 * _MAX_ELEMENTS))
    varies = target.variety > SEEDS["fixed_text_variety"] and not target.usual.is_link
    if varies and len(scopes) >= SEEDS["fixed_text_scopes"]:
        counts = Counter(value for _, value in {(index, hit.value) for index, hit in scores})
        fixed = {value for value, count in counts.items() if count == len(scopes)} - target.known
        scores = {seed: score for seed, score in scores.items() if seed[1].value not in fixed}
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    shortlist = list(islice(_limit_per_place(context, ranked, 2), _SHORTLIST))
    shortlist.sort(key=lambda seed: scores[seed] + _further_score(context, *seed), reverse=True)
    return list(islice(_limit_per_place(context, shortlist, 1), _MAX_SEEDS))


def _limit_per_place(context: ScoringContext, seeds: list[Seed], limit: int) -> Iterator[Seed]:
    """Yield the first `limit` seeds of each place in the template."""
    target, seen = context.target, Counter[object]()
    for index, hit in seeds:
        label = context.new.label(index, hit) if target.has_firm_label else None
        steady = label.key if label and (label.is_heading or label.key == target.label) else ""
        parent = hit.element.getparent()
        position = 0 if parent is None or target.usual.most_hits > 1 else parent.index(hit.element)
        family = index_of(context.new.scopes[index].page).family(hit.element)
        place = (family, hit.attribute, hit.prefix, steady, position)
        seen[place] += 1
        if seen[place] <= limit:
            yield index, hit


def _quick_scores(context: ScoringContext, scopes: Sequence[Scope]) -> Iterator[tuple[Seed, float]]:
    """Yield each possible hit with a score from what costs little to find out."""
    target, budget = context.target, _MAX_ELEMENTS
    uses_label = target.has_firm_label and (
        target.usual.label or target.label in context.new.labels
    )
    for index, scope in enumerate(scopes):
        visible = scope.page.elements if scope.is_page else walk(scope.element)
        elements = list(islice(visible, budget))
        budget -= len(elements)
        sources = (context.old_values[index], *context.stated_values[index].values())
        expected = [values for values in sources if values][:3]
        for element, named in _name_matches(target, scope, elements):
            checkpoint()
            for hit in _possible_hits(target, scope, element):
                score = SEEDS["named"] * named + target.tags.get(element.tag, SEEDS["other_tag"])
                score += SEEDS["known_value"] * (hit.value in target.tokens)
                covered = max([values.covers(hit.value) for values in expected], default=0.0)
                score += SEEDS["expected_value"] * covered
                if not target.usual.is_link:
                    length = SEEDS["length_excess"] * length_excess(target, hit.value)
                    score += length + SEEDS["other_text"] * (hit.value in target.other_texts)
                if uses_label and (label := context.new.label(index, hit)):
                    score += SEEDS["label_kept"] * (label.key == target.label)
                yield (index, hit), score


def _name_matches(
    target: RepairTarget, scope: Scope, elements: Sequence[Element]
) -> Iterator[tuple[Element, float]]:
    """Yield each element with how far its names, and its ancestors', have the query's words."""
    index = index_of(scope.page)
    by_kind: dict[object, float] = {}
    matches: dict[Element | None, float] = {}
    for element in elements:
        if (kind := index.kinds.get(element)) not in by_kind:
            shared = own_words(element) & target.words.keys()
            by_kind[kind] = sum(target.words[word] * index.word_rarity(word) for word in shared)
        inherited = min(1.0, matches.get(element.getparent(), 0.0))
        matches[element] = min(1.0, by_kind[kind]) + SEEDS["inherited"] * inherited
        yield element, matches[element]


def _further_score(context: ScoringContext, index: int, hit: Hit) -> float:
    """Return what a hit on the shortlist gets on top of its quick score."""
    target, scope = context.target, context.new.scopes[index]
    page = index_of(scope.page)
    words = page.words_around([hit], scope, context.new.label(index, hit))
    score = SEEDS["shared_words"] * word_overlap(context, words)
    tags = tag_features(context, scope, hit)
    score += sum(SEED_TAGS[name] * value for name, value in tags.items())
    if target.usual.is_link:
        return score
    alike = page.members.get(page.kinds.get(hit.element, ()), ())
    return (
        score
        + shape_fit(target, hit.value)
        + SEEDS["stale_text"] * stale_share(target, hit)
        + SEEDS["has_siblings"] * min(len(alike) / target.usual.most_hits, 1.0)
    )


def _possible_hits(target: RepairTarget, scope: Scope, element: Element) -> list[Hit]:
    """Return the parts of `element` that the callback could use as it used the old hits."""
    old = target.hits[0]
    if target.usual.is_link:
        names = sorted({old.attribute or "href", "href"}.intersection(element.keys()))
        hits = (Hit(element, element.attrib[name], name) for name in names)
        links = (link for hit in hits for link in links_in(hit, scope.page))
        return [link for link in links if target.link_rule.allows(link, scope.page)]
    if name := target.usual.attribute:
        return [attribute_hit(element, name)] if element.get(name) else []
    # A title repeats what the page shows, and is read as structured data.
    if element.tag == "title" and old.element.tag != "title":
        return []
    if not old.is_element:
        return [*_texts(target, element), *_attributes(old, element)]
    size = index_of(scope.page).sizes.get(element, 0)
    largest = SEEDS["size_factor"] * target.largest + SEEDS["size_slack"]
    fits = 0 < size <= largest if target.known else element.tag == old.element.tag
    return [element_hit(element)] if fits else []


def _texts(target: RepairTarget, element: Element) -> Iterator[Hit]:
    """Yield the element's texts, and the first also without a label that names the value."""
    # XPath's string functions give one text, even where there is none.
    may_cut = target.usual.most_hits == 1 and target.usual.is_required
    for hit in text_hits(element):
        yield hit
        if may_cut and hit.after is None and (parts := split_label(hit.value)):
            label, value = parts
            # "Shipping: $4" is no price, whatever its element is called.
            is_named = label_key(label) == target.label or target.shares_word_with(label)
            if is_named or value in target.known:
                yield Hit(element, value, is_text=True, prefix=label)


def _attributes(old: Hit, element: Element) -> Iterator[Hit]:
    """Yield the element's attributes that may hold a value like the `old` one."""
    for name, value in attributes_of(element):
        if old.is_text:
            is_wanted = name in _VALUE_ATTRIBUTES or name.startswith("data-")
        else:
            is_other_name = name in ("class", "id") and name != old.attribute
            is_wanted = name not in _NEVER_VALUES and not is_other_name
        if is_wanted and is_name(name) and value.strip():
            yield attribute_hit(element, name)
