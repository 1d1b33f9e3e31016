"""Evidence from where the hits sit: their label, the names around them, their tags and their tree path."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from statistics import fmean

from vidas.documents.labels import Label, label_words, tag_path
from vidas.documents.page import Hit, Scope, lineage
from vidas.documents.query import sample_evenly
from vidas.repair.evidence.judge import Evidence, Sign
from vidas.repair.new_pages import Column, ScoringContext
from vidas.repair.page_index import PageIndex, index_of

#: A label that stood before the value on page after page; one that markup ties to it on both sides of the
#: change; and a text that merely comes first, which a neighbour inherits when the value goes.
_STEADY_LABEL, _BOUND_LABEL, _LOOSE_LABEL = 4.5, 3.5, 1.0
#: All the telling words in common. They identify a value only if one is this close to it, and not just above it.
_WORDS, _CLOSE = 5.0, 0.45
#: Any tag that is kept, and what is added if no other kind of element has it, as with a page's one ``h1``.
_TAG, _RARE_TAG = 0.8, 1.7
#: Another tag altogether, in a template that has otherwise stayed as it was.
_OTHER_TAG = 1.5
#: XTPath always finds something, so it only settles close calls.
TREE = 1.0
#: A name is linked and unlinked freely, but a text this long that has become a link is a teaser for another record.
_LINKED, _TEASER = 2.5, 60
#: Being at the same distance from the main heading, on a scale that is logarithmic beyond a few texts.
_POSITION, _NEARBY = 1.0, 5
#: For the share of a page's text that the hits hold on both sides, up to half: only one thing can be the body.
_BULK = 5.0
_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})


def weigh(judge: ScoringContext, column: Column) -> Iterator[Evidence]:
    target, cells = judge.target, judge.scene.filled(column, 6)
    if (label := judge.scene.label_of(column)) and target.label:
        yield from _label(judge, label)
    # Unless many pages vouch for it, a label that is kept has earned enough without its words counting too.
    is_counted = label and label.key == target.label and not target.usual.label
    overlaps, kinships, is_named = [], [], False
    for scope, hits in cells:
        survey = index_of(scope.page)
        words = survey.words_around(hits, scope.element) | label_words(
            None if is_counted else label
        )
        overlaps.append(word_overlap(judge, words))
        is_named |= any(
            min(weight, words.get(word, 0)) >= _CLOSE for word, weight in target.words.items()
        )
        kinships.append(fmean(kinship(judge, hit, survey) for hit in sample_evenly(hits, 8)))
    overlap = fmean(overlaps)
    yield Evidence(
        Sign.WORDS,
        _WORDS * overlap,
        "classes and attributes use the same words",
        is_named and overlap >= 0.4,
    )
    yield Evidence(Sign.TAGS, fmean(kinships), "the tags around them are alike")
    if not target.usual.is_link:
        yield from _bearings(judge, *cells[0])


def _bearings(judge: ScoringContext, scope: Scope, hits: Sequence[Hit]) -> Iterator[Evidence]:
    """What a redesign tends to preserve, even one that renames everything."""
    (old_scope, old), before, now = (
        judge.target.filled[0],
        judge.target.survey,
        index_of(scope.page),
    )
    price = _LINKED * min(1.0, fmean(len(hit.value) for hit in hits) / _TEASER)
    yield Evidence(
        Sign.LINKED,
        -price * abs(now.linked(hits) - before.linked(old)),
        "only one of them is a link",
    )
    if _is_struck_out(hits[0]) and not _is_struck_out(old[0]):
        yield Evidence(Sign.STRUCK, -math.inf, "the page shows them as no longer true")
    if not (scope.is_page and old_scope.is_page):
        return
    then, here = before.distance(old[0].element), now.distance(hits[0].element)
    if then is not None and here is not None:
        weight = _POSITION * max(
            -1.0, 1 - abs(math.asinh(here / _NEARBY) - math.asinh(then / _NEARBY)) / 1.5
        )
        yield Evidence(
            Sign.POSITION, weight, "they are as far from the page's main heading as before"
        )
    yield Evidence(
        Sign.BULK,
        _BULK * min(before.share(old), now.share(hits), 0.5),
        "they hold most of the page's text",
    )


def _is_struck_out(hit: Hit) -> bool:
    return any(e.tag in ("s", "del", "strike") for e in lineage(hit.element, 3))


def follow(judge: ScoringContext, column: Column) -> Iterator[Evidence]:
    """XTPath's opinion, which is the dearest to get."""
    if share := fmean(
        any(hit.element is e for hit in column[index]) for index, e in judge.tree_matches.items()
    ):
        yield Evidence(Sign.TREE, TREE * share, "XTPath follows the tree path to them")


def _label(judge: ScoringContext, label: Label) -> Iterator[Evidence]:
    target, old, new = judge.target, judge.target.label, label.key
    is_steady = bool(target.usual.label)
    is_firm = is_steady or (target.has_firm_label and label.is_bound)
    if new == old:
        weight = _STEADY_LABEL if is_steady else _BOUND_LABEL if is_firm else _LOOSE_LABEL
        note = (
            f"they are still labelled {new!r}"
            if label.is_bound
            else f"they still come after {new!r}"
        )
        yield Evidence(Sign.LABEL, weight, note, is_firm and not target.usual.is_link)
    elif not is_firm:
        return
    elif SequenceMatcher(None, new, old).ratio() >= 0.7:
        is_another = new in target.other_labels or old in judge.scene.labels
        yield Evidence(Sign.LABEL, -3 if is_another else 2, f"the label {old!r} is now {new!r}")
    elif not target.usual.is_link:
        # A new word may be a new name for the same thing, unless either label belongs somewhere else.
        weight = -0.5 - 2 * (new in target.other_labels) - 1.5 * (old in judge.scene.labels)
        yield Evidence(
            Sign.LABEL,
            weight * (1 if is_steady else 0.6),
            f"they are labelled {new!r}, not {old!r}",
        )


def word_overlap(judge: ScoringContext, words: Mapping[str, float]) -> float:
    """From 0 to 1. Weights are squared, as in a cosine, so that many faint words do not add up to a telling one."""
    old, values = judge.target.words, judge.word_values
    shared = sum(min(old[word], words[word]) ** 2 * values[word] for word in old if word in words)
    possible = sum(old[word] ** 2 * values[word] for word in old)
    # However many names the old element had, a couple of telling words in common are enough.
    return math.sqrt(shared / (0.1 + max(shared, min(possible, 2.0))))


def kinship(judge: ScoringContext, hit: Hit, survey: PageIndex) -> float:
    """How alike the hit's tags are to the old ones, and whether it is the same part of its element."""
    target = judge.target
    old, new, first = target.path, tag_path(hit.element), target.hits[0]
    tags = {element.tag for element in survey.wrappings(hit.element)}
    rare = (
        min(rarity, 1 / (survey.tag_counts[tag] or 1))
        for tag, rarity in target.tags.items()
        if tag in tags
    )
    is_akin = bool(
        tags & target.tags.keys() or (_HEADINGS & tags and _HEADINGS & target.tags.keys())
    )
    tag = _TAG if old[0] == new[0] else _TAG / 2 if is_akin else -_OTHER_TAG * judge.stability
    part = (
        0.0
        if hit.attribute == first.attribute
        else -0.5
        if hit.attribute and first.attribute
        else -1.5
    )
    return tag + _RARE_TAG * max(rare, default=0.0) + part + _path_likeness(old[1:], new[1:])


@lru_cache(maxsize=4096)
def _path_likeness(old: tuple[str, ...], new: tuple[str, ...]) -> float:
    return SequenceMatcher(None, old, new).ratio()
