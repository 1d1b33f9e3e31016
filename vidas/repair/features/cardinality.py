"""Whether there are as many hits as there were, and whether they make up one whole list."""

from __future__ import annotations

import math
from collections.abc import Iterator
from statistics import fmean

from vidas.documents.query_profile import QueryProfile
from vidas.repair.features import Evidence
from vidas.repair.new_pages import Column, ScoringContext
from vidas.repair.page_index import left_out_share, mixture
from vidas.repair.weights import CARDINALITY


def measure(context: ScoringContext, column: Column) -> Iterator[Evidence]:
    """Yield the evidence of the number of hits, of gaps, and of how the hits belong together."""
    target, usual = context.target, context.target.usual
    counts = [
        len({hit.value for hit in hits}) if usual.is_link else len(hits) for hits in column if hits
    ]
    count = fmean(counts)
    yield Evidence({"count_differs": _count_change(usual, count)}, "the number of hits differs")
    missing = max(0.0, usual.fill_rate - len(counts) / len(column))
    features = {"required_missing": missing} if usual.is_required else {"optional_missing": missing}
    yield Evidence(features, "many pages or rows lack it")
    if usual.is_link or usual.most_hits > 1:
        yield Evidence(
            {"list_length": math.log(min(count, usual.most_hits))}, "the lists are whole"
        )
    if usual.is_link:
        return
    cells = context.new.filled(column, 3)
    mixed = mixture(cells) - target.mixture * CARDINALITY["mixture_slack"]
    yield Evidence({"mixed_kinds": max(0.0, mixed)}, "the hits are of several kinds")
    # A label is a good reason to pick one element from among its like.
    label = context.new.common_label(column)
    if not (label and (label.is_bound or label.key == usual.label)):
        left_out = max(0.0, left_out_share(cells) - target.left_out_share)
        yield Evidence({"siblings_left_out": left_out}, "others like them are left out")


def _count_change(usual: QueryProfile, count: float) -> float:
    """Return, from 0 to 1, how far `count` hits on a page or in a row are from the usual."""
    is_settled, is_list = usual.filled >= CARDINALITY["settled_after"], usual.most_hits > 1
    excess = usual.disparity(count)
    if is_list:
        excess -= CARDINALITY["list_slack"] if is_settled else CARDINALITY["unsettled_slack"]
    if usual.is_link:
        rate = CARDINALITY["link_rate"]
    else:
        rate = (
            CARDINALITY["single_rate"] if is_settled and not is_list else CARDINALITY["list_rate"]
        )
    return min(1.0, rate * max(0.0, excess))
