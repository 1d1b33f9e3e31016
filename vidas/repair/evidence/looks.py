"""Evidence from what the values look like, whichever record they belong to."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from statistics import fmean

from vidas.documents.labels import label_key, split_label
from vidas.documents.page import Hit, texts_under
from vidas.documents.query import sample_evenly
from vidas.documents.tokens import words_in
from vidas.repair.evidence.judge import Evidence, Sign
from vidas.repair.new_pages import Column, ScoringContext
from vidas.repair.target import RepairTarget

#: Many values that the query gave before.
_KNOWN = 4.5
#: The most that one value's shape can say for it, and against it.
_FITS, _MISFITS = 2.0, 6.0
#: For each factor of e by which the values are longer or shorter than any before, beyond the slack.
_LENGTH, _LENGTH_SLACK = 2.0, 0.6
#: Text that the old pages showed as something else is nearly always still that other thing.
_STALE = 7.0
#: The right value with its label attached is still not what the callback expects.
_PREFIX = 8.0
#: The same value on every page where they used to differ, or a new one where they never did.
_CONSTANT = 7.0
#: Shorter numbers turn up anywhere by chance.
_TELLING_DIGITS = 4


def weigh(judge: ScoringContext, column: Column) -> Iterator[Evidence]:
    target = judge.target
    hits = [hit for cell in column for hit in sample_evenly(cell, 20)]
    distinct = {hit.value for hit in hits}
    if known := [value for value in distinct if value in target.wording and _is_telling(value)]:
        share = len(known) / len(distinct)
        weight = min(_KNOWN, 1.5 + math.log2(1 + len(known))) * min(1.0, 0.2 + 3 * share)
        # The very same text is better than one with a bullet added.
        weight *= 0.75 + 0.25 * len(target.known.intersection(known)) / len(known)
        yield Evidence(
            Sign.VALUES,
            weight,
            f"{len(known)} of {len(distinct)} values were seen before",
            weight >= 2.5,
        )
    shape = fmean(fit(target, hit.value) for hit in hits)
    # One value of a rare shape may be chance; several different ones are not.
    shape *= min(1.8, 0.8 + 0.2 * len(distinct)) if shape > 0 else 1
    yield Evidence(
        Sign.SHAPE, shape, f"the values look {'as' if shape > -1 else 'unlike what'} they did"
    )
    yield Evidence(
        Sign.LENGTH, fmean(length_fit(target, hit.value) for hit in hits), "their lengths differ"
    )
    if stale := fmean(staleness(target, hit) for hit in {hit.value: hit for hit in hits}.values()):
        yield Evidence(
            Sign.STALE, -_STALE * stale**1.5, "the old pages showed these texts as something else"
        )
    if _open_with_label(target, distinct):
        yield Evidence(Sign.PREFIX, -_PREFIX, "the values now begin with a label")
    cells = Counter(tuple(hit.value for hit in cell) for cell in column if cell)
    if len(cells) == 1 and cells.total() > 1:
        chance = (1 - target.variety) ** (cells.total() - 1)
        weight = max(-_CONSTANT, 0.8 * math.log(chance + 1e-9), -2 * cells.total())
        yield Evidence(Sign.VARIETY, weight, "every value is the same")
    if target.variety == 0 and not distinct <= target.known:
        yield Evidence(Sign.VARIETY, -_CONSTANT - 1, "the value never varied before")


def fit(target: RepairTarget, value: str) -> float:
    """Above 0 if `value` is more like the old values than other texts are; well below if it is unlike them."""
    novelty, background = target.novelty(value), target.background
    rarity = -math.log((bisect_right(background, novelty) + 1) / (len(background) + 2))
    expected = 1.5 + 9 / math.sqrt(target.shape.size or 1)
    return min(_FITS, 0.6 * rarity) - min(_MISFITS, 0.6 * max(0, novelty - expected))


def length_fit(target: RepairTarget, value: str) -> float:
    """0 or less. With few old values the shape is lenient about everything, but length still tells."""
    shortest, longest = target.lengths
    excess = math.log(max((shortest + 2) / (len(value) + 2), (len(value) + 2) / (longest + 2)))
    return -_LENGTH * min(2.0, max(0.0, excess - _LENGTH_SLACK))


def staleness(target: RepairTarget, hit: Hit) -> float:
    """The share of the hit's text that the old pages had somewhere else."""
    if not hit.value or hit.value in target.wording:
        return 0.0
    pieces = [hit.value]
    if hit.is_element:
        pieces = [piece.value for piece in texts_under(hit.element, 30)] or pieces
    stale = (piece for piece in pieces if piece in target.other_texts and _is_telling(piece))
    return sum(map(len, stale)) / sum(map(len, pieces))


def _open_with_label(target: RepairTarget, values: set[str]) -> bool:
    labels = {label_key(parts[0]) if (parts := split_label(value)) else "" for value in values}
    if (
        len(labels) > 1
        or not (label := labels.pop())
        or any(map(split_label, islice(target.usual.values, 20)))
    ):
        return False
    return len(values) > 1 or label == target.label or not words_in(label).isdisjoint(target.words)


def _is_telling(value: str) -> bool:
    return len(value) >= _TELLING_DIGITS or not value.isdigit()
