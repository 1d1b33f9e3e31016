"""Weighing the evidence that some hits on the new pages are what a query used to read.

Each weight is roughly a log-odds: the sum is compared between candidates and with a threshold.
"""

from __future__ import annotations

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cache, cached_property
from statistics import fmean
from typing import TypeAlias

from vidas.repair import xtpath
from vidas.repair.links import page_number
from vidas.repair.page import Element, Hit, Page, Scope, walk
from vidas.repair.place import Label, label_key, label_of, own_words, tag_path, words_around
from vidas.repair.query import Expression
from vidas.repair.target import Target
from vidas.repair.usual import record_keys
from vidas.repair.witnesses import witnesses

#: The hits of one expression in each of the new pages or rows.
Column: TypeAlias = Sequence[Sequence[Hit]]

_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})


@dataclass(frozen=True, slots=True)
class Evidence:
    kind: str
    weight: float
    #: The same in words, for the operator.
    note: str
    #: Whether it says that these are the same values, and not just similar ones in a similar place.
    identifies: bool = False


class Scene:
    """The new pages or rows on which sibling queries are mended, with what is worked out about them once."""

    def __init__(self, scopes: Sequence[Scope]) -> None:
        self.scopes = scopes
        self.pages: list[Page] = list(dict.fromkeys(scope.page for scope in scopes))
        self.label = cache(self._label)
        self.words = cache(self._words)
        self.witnesses = cache(witnesses)

    def _label(self, index: int, hit: Hit) -> Label | None:
        return label_of(hit, self.scopes[index].element)

    def _words(self, index: int, hit: Hit) -> dict[str, float]:
        return words_around(hit, self.scopes[index].element, self.label(index, hit))

    @cached_property
    def keys(self) -> list[list[str]]:
        return record_keys(self.scopes)

    @cached_property
    def labels(self) -> frozenset[str]:
        return frozenset(label_key(text) for page in self.pages for text in page.texts if len(text) <= 40)

    @cached_property
    def word_counts(self) -> Counter[str]:
        """On how many elements of one page or row each word appears."""
        return Counter(word for element in walk(self.scopes[0].element) for word in own_words(element))


class Judge:
    """Weighs candidates for one target in one scene."""

    def __init__(self, target: Target, scene: Scene) -> None:
        self.target = target
        self.scene = scene
        records = target.usual.records
        #: For each scope, the values that the same record had before, if it was seen.
        self.before = [next((records[key] for key in keys if key in records), None) for keys in scene.keys]
        #: For each scope, the values that its witnesses now state.
        self.stated = [
            {value for name in target.witnesses for value in scene.witnesses(scope.page).get(name, ())}
            for scope in scene.scopes
        ]

    @cached_property
    def tree_matches(self) -> dict[Element, int]:
        """Where XTPath finds the first hit in the first few scopes."""
        scope, hit = self.target.firsts[0]
        found = (xtpath.follow(hit.element, scope.element, new.element) for new in self.scene.scopes[:3])
        return {element: index for index, element in enumerate(found) if element is not None}

    def glance(self, index: int, hit: Hit) -> float:
        """A quick score for one hit, to choose the few that are worth writing selectors for."""
        target = self.target
        score = 3.0 * (hit.value in target.known)
        score += 3.0 * (hit.value in (self.before[index] or ()) or hit.value in self.stated[index])
        if not target.usual.is_link:
            score += self._fit(hit.value) - 3.0 * (hit.value in target.other_texts)
        label = self.scene.label(index, hit)
        score += 4.0 * bool(label and label.key == target.label) + 3.5 * self._word_overlap(index, hit)
        return score + self._kinship(hit) + 1.5 * (hit.element in self.tree_matches)

    def weigh(self, expression: Expression, column: Column) -> list[Evidence]:
        """The evidence for and against a column with at least one hit."""
        content = self._addresses(column) if self.target.usual.is_link else self._content(column)
        return [
            *self._continuity(column),
            *content,
            *self.place(column),
            *self._amount(column),
            *self._past(expression, column),
        ]

    def _continuity(self, column: Column) -> Iterator[Evidence]:
        target = self.target
        agreed = [_overlap(old, hits) for old, hits in zip(self.before, column, strict=True) if old]
        if agreed:
            share, is_list = fmean(agreed), target.usual.most_hits > 1
            telling = min(1.0, 0.3 + target.variety) * min(1.0, 0.55 + 0.15 * len(agreed))
            # A list's content moves on between runs, so only a single value is expected to stay.
            weight = 6 * share * telling - (0 if is_list else min(3, len(agreed)) * (1 - share))
            note = f"{share:.0%} of the values of {len(agreed)} records seen before are unchanged"
            yield Evidence("continuity", weight, note, share >= 0.6 and target.variety > 0.5)
        stated = [_overlap(values, hits) for values, hits in zip(self.stated, column, strict=True) if values]
        if stated:
            share = fmean(stated)
            note = f"{share:.0%} of the values agree with the page's {target.witnesses[0]}"
            yield Evidence("witness", 8 * share - 2.5, note, share >= 0.6)

    def _content(self, column: Column) -> Iterator[Evidence]:
        target = self.target
        values = [hit.value for hits in column for hit in hits[:20]]
        distinct = set(values)
        if known := [value for value in distinct & target.known if len(value) > 3 or not value.isdigit()]:
            share = len(known) / len(distinct)
            weight = min(4.5, 1.5 + math.log2(1 + len(known))) * min(1.0, 0.2 + 3 * share)
            yield Evidence("values", weight, f"{len(known)} of {len(distinct)} values were seen before", weight >= 2.5)
        fit = fmean(map(self._fit, values))
        # One value of a rare shape may be chance; several different ones are not.
        fit *= min(1.8, 0.8 + 0.2 * len(distinct)) if fit > 0 else 1
        yield Evidence("shape", fit, f"the values look {'as' if fit > -1 else 'unlike what'} they did")
        if stale := len(distinct & target.other_texts) / len(distinct):
            yield Evidence("stale", -5 * stale**2, "the old pages showed these texts as something else")
        cells = Counter(tuple(hit.value for hit in hits) for hits in column if hits)
        if len(cells) == 1 and cells.total() > 1:
            chance = (1 - target.variety) ** (cells.total() - 1)
            yield Evidence(
                "variety", max(-7, 0.8 * math.log(chance + 1e-9), -2 * cells.total()), "every value is the same"
            )
        if target.variety == 0 and not distinct <= target.known:
            yield Evidence("variety", -8, "the value never varied before")

    def _fit(self, value: str) -> float:
        """Above 0 if `value` is more like the old values than other texts are; well below if it is unlike them."""
        shape, background = self.target.shape, self.target.background
        novelty = shape.novelty(value)
        rarity = -math.log((bisect_right(background, novelty) + 1) / (len(background) + 2))
        expected = 1.5 + 9 / math.sqrt(shape.size or 1)
        return min(2.0, 0.6 * rarity) - min(6.0, 0.6 * max(0, novelty - expected))

    def _addresses(self, column: Column) -> Iterator[Evidence]:
        rule, cells = self.target.link_rule, list(zip(self.scene.scopes, column, strict=True))
        if not all(rule.allows(hit, scope.page) for scope, hits in cells for hit in hits):
            yield Evidence("addresses", -math.inf, "some addresses are unlike those that the query gave")
            return
        onward = [{hit.value for hit in hits} - {scope.page.url} for scope, hits in cells if hits]
        yield Evidence("addresses", 5 if any(onward) else -math.inf, "the addresses are like those before", True)
        if rule.is_paging:
            share = fmean(self._leads_on(scope, hits) for scope, hits in cells if hits)
            yield Evidence("pager", 6 * share - 4, "it leads to the next page")

    def _leads_on(self, scope: Scope, hits: Sequence[Hit]) -> bool:
        here = page_number(scope.page.url) or 0
        links = (scope.page.resolve(anchor.get("href", "")) for anchor in scope.page.root.iter("a"))
        later = [n for n in map(page_number, filter(self.target.link_rule.resembles, links)) if n and n > max(here, 1)]
        numbers = {page_number(hit.value) or 0 for hit in hits}
        return min(later) in numbers if later else max(numbers) > here

    def place(self, column: Column) -> Iterator[Evidence]:
        target = self.target
        firsts = [(index, hits[0]) for index, hits in enumerate(column) if hits][:12]
        label = self.label_of(column)
        if label and label == target.label:
            yield Evidence("label", 4.5, f"they are still labelled {label!r}", not target.usual.is_link)
        elif label and target.label and SequenceMatcher(None, label, target.label).ratio() >= 0.7:
            is_another = label in target.other_labels or target.label in self.scene.labels
            yield Evidence("label", -3 if is_another else 2, f"the label {target.label!r} is now {label!r}")
        elif label and target.label and not target.usual.is_link:
            weight = -0.5 - 2 * (label in target.other_labels) - 1.5 * (target.label in self.scene.labels)
            yield Evidence("label", weight, f"they are labelled {label!r}, not {target.label!r}")
        overlap = fmean(self._word_overlap(index, hit) for index, hit in firsts)
        yield Evidence("words", 4.5 * overlap, "classes and attributes use the same words", overlap >= 0.45)
        yield Evidence("tags", fmean(self._kinship(hit) for _, hit in firsts), "the tags around them are alike")
        if found := sum(any(hit.element is e for hit in column[index]) for e, index in self.tree_matches.items()):
            yield Evidence("tree", 1.5 * found / len(self.tree_matches), "XTPath follows the tree path to them")

    def label_of(self, column: Column) -> str:
        """The label that most of the column's first hits have, if they agree on one."""
        labels = [self.scene.label(index, hits[0]) for index, hits in enumerate(column) if hits][:20]
        key, count = Counter(label.key if label else "" for label in labels).most_common(1)[0]
        return key if count >= 0.7 * len(labels) else ""

    def _word_overlap(self, index: int, hit: Hit) -> float:
        """From 0 to 1. A word counts for less the more elements have it."""
        old, new, counts = self.target.words, self.scene.words(index, hit), self.scene.word_counts
        usual = max(1.0, self.target.usual.hits / max(1, self.target.usual.filled))
        shared = sum(
            min(w, new[word]) / math.sqrt(max(1, counts[word] / (2 * usual))) for word, w in old.items() if word in new
        )
        return min(1.0, shared / min(2.2, sum(old.values()) + 0.5))

    def _kinship(self, hit: Hit) -> float:
        old, new, first = self.target.path, tag_path(hit.element), self.target.hits[0]
        tag = 1.0 if old[0] == new[0] else 0.6 * ({old[0], new[0]} <= _HEADINGS)
        part = 0.0 if hit.attribute == first.attribute else -0.5 if hit.attribute and first.attribute else -1.5
        return tag * (1.5 if old[0] == "h1" else 1) + part + _path_likeness(old[1:], new[1:])

    def _amount(self, column: Column) -> Iterator[Evidence]:
        usual = self.target.usual
        sizes = [len({hit.value for hit in hits}) if usual.is_link else len(hits) for hits in column if hits]
        ratio = abs(math.log(fmean(sizes) * usual.filled / usual.hits))
        slack = 0.0 if usual.most_hits == 1 else 0.4
        price = 1.0 if usual.is_link else 4.0 if usual.most_hits == 1 else 2.0
        yield Evidence("count", -min(8, price * max(0, ratio - slack)), "the number of hits differs")
        if usual.is_link or usual.most_hits > 1:
            yield Evidence("complete", 0.4 * math.log(min(fmean(sizes), usual.most_hits)), "the lists are whole")
        missing = max(0.0, usual.fill_rate - len(sizes) / len(column))
        yield Evidence("fill", -(9 if usual.is_required else 3) * missing, "many pages or rows lack it")

    def _past(self, expression: Expression, column: Column) -> Iterator[Evidence]:
        """What the same expression finds on the old pages: the query's own values, or a neighbour's."""
        target = self.target
        if expression == target.query.expression or target.usual.is_link:
            return
        cells = [
            (scope, old, hits) for scope, old in target.cells[:14] if (hits := target.usual.read(expression, scope))
        ]
        if not cells:
            return
        if not any(old for _, old, _ in cells):
            yield Evidence("rival", -math.inf, "the old pages had it too, wherever the query found nothing")
            return
        same = fmean(_overlap([hit.value for hit in old], hits) for _, old, hits in cells if old)
        labels = {label.key if (label := label_of(hits[0], scope.element)) else "" for scope, _, hits in cells}
        if same >= 0.7:
            yield Evidence("twin", 3.5, "on the old pages it gives the same values as the query", True)
        elif same < 0.2 and (not (now := self.label_of(column)) or now in labels):
            yield Evidence("rival", -5, "on the old pages it reads something else")


def _overlap(old: Sequence[str] | set[str], hits: Sequence[Hit]) -> float:
    values = {hit.value for hit in hits}
    return len(values.intersection(old)) / len(values.union(old))


@cache
def _path_likeness(old: tuple[str, ...], new: tuple[str, ...]) -> float:
    return SequenceMatcher(None, old, new).ratio()
