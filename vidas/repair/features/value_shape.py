"""Whether the values, or a link's URLs, look as they did, whichever record they belong to."""

from __future__ import annotations

import math
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean

from vidas.documents.labels import label_key, split_label
from vidas.documents.links import LinkRule, page_number
from vidas.documents.page import Hit, Page, texts_under
from vidas.documents.query import sample_evenly
from vidas.repair.features import Evidence
from vidas.repair.new_pages import Column, ScoringContext
from vidas.repair.target import RepairTarget
from vidas.repair.weights import IDENTITY, SHAPE

_WORDS, _NUMBER = re.compile(r"[^\W\d]+(?: [^\W\d]+)*"), re.compile(r"\d+")


def measure(context: ScoringContext, column: Column) -> Iterator[Evidence]:
    """Yield the evidence of the values' form, length, staleness and variety, or of the URLs."""
    if context.target.usual.is_link:
        return _urls(context, column)
    return _texts(context.target, column)


def sample_hits(column: Column) -> list[Hit]:
    """Return some hits of each page or row."""
    return [hit for hits in column for hit in sample_evenly(hits, 20)]


def is_distinctive(value: str) -> bool:
    """Return whether `value` is more than a short number, which may turn up anywhere."""
    return len(value) >= IDENTITY["distinctive_digits"] or not value.isdigit()


def form_of(value: str) -> str:
    """Return how a value starts, with "a" for each run of words and "9" for each number.

    >>> form_of("Ships in 3-4 days")
    'a 9-9 a'
    """
    return _NUMBER.sub("9", _WORDS.sub("a", value))[:8]


def shape_fit(target: RepairTarget, value: str) -> float:
    """Return above 0 if `value` is more like the old values than other texts are, else below."""
    novelty, others = target.novelty(value), target.other_novelties
    rarity = -math.log((bisect_right(others, novelty) + 1) / (len(others) + 2))
    expected = SHAPE["expected_base"] + SHAPE["expected_if_few"] / math.sqrt(target.shape.size or 1)
    fit = min(SHAPE["rarity_max"], SHAPE["rarity"] * rarity)
    return fit - min(SHAPE["novelty_max"], SHAPE["novelty"] * max(0, novelty - expected))


def length_excess(target: RepairTarget, value: str) -> float:
    """Return by how many factors of e `value` is too long or too short."""
    # With few old values the shape is lenient about everything, but length still tells.
    (shortest, longest), padding = target.lengths, SHAPE["length_padding"]
    length = len(value) + padding
    excess = math.log(max((shortest + padding) / length, length / (longest + padding)))
    return min(SHAPE["length_max"], max(0.0, excess - SHAPE["length_slack"]))


def stale_share(target: RepairTarget, hit: Hit) -> float:
    """Return the share of the hit's text that the old pages had somewhere else."""
    if not hit.value or hit.value in target.tokens:
        return 0.0
    pieces = [hit.value]
    if hit.is_element:
        pieces = [piece.value for piece in texts_under(hit.element, 30)] or pieces
    stale = (piece for piece in pieces if piece in target.other_texts and is_distinctive(piece))
    return sum(map(len, stale)) / sum(map(len, pieces))


def _texts(target: RepairTarget, column: Column) -> Iterator[Evidence]:
    hits = sample_hits(column)
    distinct = {hit.value: hit for hit in hits}
    fit = fmean(shape_fit(target, hit.value) for hit in hits)
    if fit > 0:
        support = SHAPE["support_base"] + SHAPE["support_per_value"] * len(distinct)
        fit *= min(SHAPE["support_max"], support)
    yield Evidence({"shape_fit": fit}, "the values look as they did")
    forms = {form_of(hit.value) for hit in sample_evenly(target.hits)}
    kept = fmean(form_of(value) in forms for value in distinct)
    yield Evidence({"form_kept": kept}, "they are written in the same form")
    excess = fmean(length_excess(target, hit.value) for hit in hits)
    yield Evidence({"length_excess": excess}, "their lengths differ")
    ratio = fmean(len(hit.value) + 2 for hit in hits) / fmean(len(h.value) + 2 for h in target.hits)
    name = "item_length_differs" if target.usual.most_hits > 1 else "length_differs"
    yield Evidence({name: min(2.0, abs(math.log(ratio)))}, "their lengths differ")
    stale = fmean(stale_share(target, hit) for hit in distinct.values()) ** SHAPE["stale_power"]
    yield Evidence({"stale_text": stale}, "the old pages showed these texts as something else")
    if _begin_with_label(target, list(distinct)):
        yield Evidence({"label_attached": 1.0}, "the values now begin with a label")
    cells = Counter(tuple(hit.value for hit in cell) for cell in column if cell)
    if len(cells) == 1 and (scopes := cells.total()) > 1:
        chance = (1 - target.variety) ** (scopes - 1)
        surprise = -SHAPE["same_surprise"] * math.log(chance + 1e-9)
        strength = min(surprise, SHAPE["same_per_scope"] * scopes) / SHAPE["same_max"]
        yield Evidence({"all_the_same": min(1.0, strength)}, "every value is the same")
    if target.variety == 0 and not target.known.issuperset(distinct):
        yield Evidence({"first_variation": 1.0}, "the value never varied before")


def _begin_with_label(target: RepairTarget, values: Sequence[str]) -> bool:
    """Return whether all the values begin with one label, and the old ones had none."""
    label, *others = {label_key(p[0]) if (p := split_label(value)) else "" for value in values}
    if others or not label or any(map(split_label, target.usual.values[:20])):
        return False
    return len(values) > 1 or label == target.label or target.shares_word_with(label)


def _urls(context: ScoringContext, column: Column) -> Iterator[Evidence]:
    rule, cells = context.target.link_rule, context.new.filled(column)
    links = [(hit, scope.page) for scope, hits in cells for hit in hits]
    if not all(rule.allows(link, page) for link, page in links):
        yield Evidence({"urls_unlike": 1.0}, "some URLs are unlike those that the query gave")
        return
    leads_away = any(link.value != page.url for link, page in links)
    features = {"urls_alike": 1.0} if leads_away else {"urls_lead_nowhere": 1.0}
    yield Evidence(features, "the URLs are like those before", identifies=True)
    if links[0][0].element.tag == "link" != context.target.hits[0].element.tag:
        yield Evidence({"link_in_head": 1.0}, "they are not links that a reader sees")
    if rule.is_paging:
        share = fmean(_leads_to_next_page(rule, scope.page, hits) for scope, hits in cells)
        yield Evidence({"next_page": share, "other_page": 1 - share}, "it leads to the next page")


def _leads_to_next_page(rule: LinkRule, page: Page, hits: Sequence[Hit]) -> bool:
    here = page_number(page.url) or 0
    urls = (page.resolve(anchor.get("href", "")) for anchor in page.root.iter("a"))
    offered = (page_number(url) or 0 for url in urls if rule.resembles(url))
    later = [number for number in offered if number > max(here, 1)]
    taken = {page_number(hit.value) or 0 for hit in hits}
    return min(later) in taken if later else max(taken) > here
