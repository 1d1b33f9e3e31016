"""Evidence from how many hits there are, and whether they make up one whole list."""

from __future__ import annotations

import math
from collections.abc import Iterator
from statistics import fmean

from vidas.repair.evidence.judge import Evidence, Sign
from vidas.repair.new_pages import Column, ScoringContext
from vidas.repair.page_index import index_of

#: For each factor of e by which the number of hits differs: for links, for lists and for single values.
_LINKS, _LISTS, _SINGLES = 1.0, 2.0, 4.0
#: Pages or rows that lack a value that was always there, and one that was optional.
_REQUIRED, _OPTIONAL = 9.0, 3.0
#: Hits of several kinds, and hits picked from among their like, where the old ones were not.
_MIXED, _PICKED = 6.0, 3.0


def weigh(judge: ScoringContext, column: Column) -> Iterator[Evidence]:
    usual = judge.target.usual
    sizes = [
        len({hit.value for hit in hits}) if usual.is_link else len(hits) for hits in column if hits
    ]
    ratio = usual.disparity(fmean(sizes))
    # A page or two say little about how long a list may be, or whether a value is always alone.
    is_settled, is_list = usual.filled >= 3, usual.most_hits > 1
    slack = 0.0 if not is_list else 0.4 if is_settled else 0.8
    price = _LINKS if usual.is_link else _LISTS if is_list or not is_settled else _SINGLES
    yield Evidence(Sign.COUNT, -min(8, price * max(0, ratio - slack)), "the number of hits differs")
    missing = max(0.0, usual.fill_rate - len(sizes) / len(column))
    yield Evidence(
        Sign.FILL,
        -(_REQUIRED if usual.is_required else _OPTIONAL) * missing,
        "many pages or rows lack it",
    )
    if usual.is_link or is_list:
        yield Evidence(
            Sign.WHOLE, 0.4 * math.log(min(fmean(sizes), usual.most_hits)), "the lists are whole"
        )
    if not usual.is_link:
        yield from _unity(judge, column)


def _unity(judge: ScoringContext, column: Column) -> Iterator[Evidence]:
    target, cells = judge.target, judge.scene.filled(column, 3)
    mixture = fmean(index_of(scope.page).mixture(hits) for scope, hits in cells)
    yield Evidence(
        Sign.MIXED,
        -_MIXED * max(0.0, mixture - target.mixture / 2),
        "the hits are of several kinds",
    )
    label = judge.scene.label_of(column)
    if not (label and (label.is_bound or label.key == target.usual.label)):
        left_out = fmean(
            index_of(scope.page).left_out(hits, scope.element) for scope, hits in cells
        )
        yield Evidence(
            Sign.WHOLE,
            -_PICKED * max(0.0, left_out - target.left_out),
            "others like them are left out",
        )
