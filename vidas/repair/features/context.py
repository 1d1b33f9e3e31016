"""Whether the hits sit as they did: their label, the names around them, their tags and place."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from statistics import fmean

from vidas.documents.labels import Label
from vidas.documents.page import Hit, Scope, lineage
from vidas.documents.query import sample_evenly
from vidas.documents.tokens import words_in
from vidas.repair.features import Evidence
from vidas.repair.new_pages import Column, ScoringContext
from vidas.repair.page_index import index_of, tag_path
from vidas.repair.weights import CONTEXT

_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
#: What templates call an element that is about another record, or about an earlier state.
_OTHER_THINGS = words_in(
    "related recommended suggested similar sponsored promo advert teaser previous former old was"
)


def measure(context: ScoringContext, column: Column) -> Iterator[Evidence]:
    """Yield the evidence of the hits' label, names, tags and position."""
    target, cells = context.target, context.new.filled(column, 6)
    if (label := context.new.common_label(column)) and target.label:
        yield from _label(context, label)
        # Unless many pages vouch for it, a kept label has earned enough without its words too.
        if label.key == target.label and not target.usual.label:
            label = None
    around = [index_of(scope.page).words_around(hits, scope, label) for scope, hits in cells]
    overlap = fmean(word_overlap(context, words) for words in around)
    has_close_word = any(
        min(weight, words.get(word, 0)) >= CONTEXT["word_close"]
        for words in around
        for word, weight in target.words.items()
    )
    yield Evidence(
        {"shared_words": overlap**2},
        "classes and attributes use the same words",
        identifies=has_close_word and overlap >= CONTEXT["words_identify"],
    )
    telling = _OTHER_THINGS - target.words.keys()
    gained = (max((words.get(word, 0) for word in telling), default=0) for words in around)
    yield Evidence({"names_other_thing": fmean(gained)}, "their names tell of another thing")
    tags = [
        _mean([tag_features(context, scope, hit) for hit in sample_evenly(hits, 8)])
        for scope, hits in cells
    ]
    yield Evidence(_mean(tags), "the tags around them are alike")
    if not target.usual.is_link:
        yield from _presentation(context, *cells[0])


def word_overlap(context: ScoringContext, words: Mapping[str, float]) -> float:
    """Return, from 0 to 1, how far `words` are those that stood around the old hits."""
    old, rarity = context.target.words, context.word_rarities
    # Weights are squared, as in a cosine, so that many faint words do not add up to a strong one.
    shared = sum(min(old[word], words[word]) ** 2 * rarity[word] for word in old if word in words)
    possible = sum(old[word] ** 2 * rarity[word] for word in old)
    # However many names the old element had, a couple of rare words in common are enough.
    needed = max(shared, min(possible, CONTEXT["words_enough"]))
    return math.sqrt(shared / (CONTEXT["words_damping"] + needed))


def tag_features(context: ScoringContext, scope: Scope, hit: Hit) -> dict[str, float]:
    """Return how alike the hit's tags are to the old ones, and if it is the same part of them."""
    target, index = context.target, index_of(scope.page)
    old_path, path = target.tag_path, tag_path(hit.element)
    tags = {element.tag for element in index.wrappers(hit.element)}
    kept = tags & target.tags.keys()
    is_same = old_path[0] == path[0]
    is_related = bool(kept or (_HEADINGS & tags and _HEADINGS & target.tags.keys()))
    rarities = (min(target.tags[tag], index.tag_rarity(tag)) for tag in kept)
    attributes = {hit.attribute, target.hits[0].attribute}
    return {
        "same_tag": is_same,
        "related_tag": is_related and not is_same,
        "other_tag": 0.0 if is_same or is_related else context.stability,
        "rare_tag": max(rarities, default=0.0),
        "other_attribute": len(attributes) > 1 and None not in attributes,
        "other_part": len(attributes) > 1 and None in attributes,
        "ancestor_tags": _likeness(old_path[1:], path[1:]),
    }


def _label(context: ScoringContext, label: Label) -> Iterator[Evidence]:
    target, old, new = context.target, context.target.label, label.key
    is_steady = bool(target.usual.label)
    is_firm = is_steady or (target.has_firm_label and label.is_bound)
    if new == old:
        features: dict[str, float] = {
            "steady_label_kept": is_steady,
            "bound_label_kept": is_firm and label.is_bound,
        }
        relation = "are still labelled" if label.is_bound else "still come after"
        identifies = is_firm and not target.usual.is_link
        yield Evidence(features, f"they {relation} {new!r}", identifies)
    elif is_firm:
        is_anothers, is_elsewhere = new in target.other_labels, old in context.new.labels
        if _likeness(new, old) >= CONTEXT["label_similar"]:
            is_confusable = is_anothers or is_elsewhere
            features = {"label_confusable": is_confusable, "label_reworded": not is_confusable}
            yield Evidence(features, f"the label {old!r} is now {new!r}")
        elif not target.usual.is_link:
            strength = 1.0 if is_steady else CONTEXT["unsteady_label"]
            features = {
                "label_changed": strength,
                "label_of_another": strength * is_anothers,
                "old_label_elsewhere": strength * is_elsewhere,
            }
            yield Evidence(features, f"they are labelled {new!r}, not {old!r}")


def _presentation(context: ScoringContext, scope: Scope, hits: Sequence[Hit]) -> Iterator[Evidence]:
    """Measure what a redesign tends to preserve, even one that renames everything."""
    old_scope, old_hits = context.target.filled[0]
    old, new = index_of(old_scope.page), index_of(scope.page)
    length = min(1.0, fmean(len(hit.value) for hit in hits) / CONTEXT["teaser_length"])
    change = abs(new.linked_share(hits) - old.linked_share(old_hits))
    yield Evidence({"link_changed": length * change}, "only one of them is a link")
    if _is_struck_out(hits[0]) and not _is_struck_out(old_hits[0]):
        yield Evidence({"struck_out": 1.0}, "the page shows them as no longer true")
    if not (scope.is_page and old_scope.is_page):
        return
    before, now = old.distance(old_hits[0].element), new.distance(hits[0].element)
    if before is not None and now is not None:
        near = CONTEXT["position_near"]
        shift = abs(math.asinh(now / near) - math.asinh(before / near))
        yield Evidence(
            {"position": max(-1.0, 1 - shift / CONTEXT["position_tolerance"])},
            "they are as far from the page's main heading as before",
        )
    share = min(old.text_share(old_hits), new.text_share(hits), CONTEXT["text_share_max"])
    yield Evidence({"text_share": share}, "they hold most of the page's text")


def _is_struck_out(hit: Hit) -> bool:
    return any(element.tag in ("s", "del", "strike") for element in lineage(hit.element, 3))


def _mean(samples: Sequence[Mapping[str, float]]) -> dict[str, float]:
    return {name: fmean([each[name] for each in samples]) for name in samples[0]}


@lru_cache(maxsize=4096)
def _likeness(first: Sequence[str], second: Sequence[str]) -> float:
    return SequenceMatcher(None, first, second).ratio()
