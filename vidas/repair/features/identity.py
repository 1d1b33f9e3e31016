"""Whether the values are the very ones expected: seen before, or in the page's structured data."""

from __future__ import annotations

import math
from collections.abc import Iterator
from statistics import fmean

from vidas.documents.structured_data import full_text
from vidas.documents.tokens import TokenSet
from vidas.repair.features import Evidence
from vidas.repair.features.value_shape import is_distinctive, sample_hits
from vidas.repair.new_pages import Column, ScoringContext
from vidas.repair.target import RepairTarget
from vidas.repair.weights import IDENTITY


def measure(context: ScoringContext, column: Column) -> Iterator[Evidence]:
    """Yield the evidence of known records, of structured data and of known values."""
    yield from _known_records(context, column)
    yield from _structured_data(context, column)
    if not context.target.usual.is_link:
        yield from _known_values(context.target, column)


def _known_records(context: ScoringContext, column: Column) -> Iterator[Evidence]:
    """Compare the values of each record that was seen before with those that it had."""
    target = context.target
    likenesses = [
        old.likeness(TokenSet((hit.value for hit in hits), whole=target.usual.is_link))
        for old, hits in zip(context.old_values, column, strict=True)
        if old
    ]
    if not likenesses:
        return
    records, kept = len(likenesses), fmean(likenesses)
    changed = fmean(max(0.0, 1 - likeness / IDENTITY["same"]) for likeness in likenesses)
    variety = min(1.0, IDENTITY["variety_slack"] + target.variety)
    support = min(1.0, IDENTITY["kept_base"] + IDENTITY["kept_per_record"] * records)
    if target.usual.most_hits > 1:
        changed *= IDENTITY["changed_list"]
    else:
        changed *= min(1.0, (1 + records) / IDENTITY["changed_records"])
    yield Evidence(
        {
            "records_kept": kept * (variety * support),
            "records_exact": variety * support * (min(likenesses) >= IDENTITY["exact"]),
            "records_changed": changed,
        },
        f"{kept:.0%} of the values are unchanged in the pages or rows seen before ({records})",
        identifies=kept >= IDENTITY["same"] and target.variety > IDENTITY["variety_identifies"],
    )


def _structured_data(context: ScoringContext, column: Column) -> Iterator[Evidence]:
    """Compare the values with the properties that carried them on the old pages."""
    usual_likeness, agreements = context.target.properties, []
    for stated, hits in zip(context.stated_values, column, strict=True):
        if stated:
            shown = full_text(hits)
            # A property that always added the site's name is not expected to agree better now.
            agreements.append(
                {
                    name: min(1.0, values.likeness(shown) / usual_likeness[name])
                    for name, values in stated.items()
                }
            )
    if not agreements:
        return
    extra = IDENTITY["best_property"]
    share = fmean(
        (max(agreement.values()) * extra + fmean(agreement.values())) / (extra + 1)
        for agreement in agreements
    )
    best = max(agreements[0], key=agreements[0].__getitem__)
    values = (hit.value for hit in sample_hits(column))
    # One short number may equal any property, as a time of 5 minutes does a rating of 5.
    known = context.target.known
    is_by_chance = len(known) == 1 and not any(map(is_distinctive, known))
    is_exact = share >= IDENTITY["exact"] and any(map(is_distinctive, values))
    yield Evidence(
        {
            "structured_data_agrees": share,
            "structured_data_exact": is_exact,
            "structured_data_differs": 1 - share,
        },
        f"{share:.0%} of the values agree with the page's {best}",
        identifies=share >= IDENTITY["same"] and not is_by_chance,
    )


def _known_values(target: RepairTarget, column: Column) -> Iterator[Evidence]:
    """Count the values that the query gave before, for whichever record."""
    values = {hit.value for hit in sample_hits(column)}
    known = [value for value in values if value in target.tokens and is_distinctive(value)]
    if not known:
        return
    number = (IDENTITY["known_base"] + math.log2(1 + len(known))) / IDENTITY["known_max"]
    share = IDENTITY["known_share_base"] + IDENTITY["known_share_slope"] * len(known) / len(values)
    inexact = 1 - len(target.known.intersection(known)) / len(known)
    strength = min(1.0, number) * min(1.0, share) * (1 - IDENTITY["known_exactly"] * inexact)
    yield Evidence(
        {"known_values": strength},
        f"{len(known)} of {len(values)} values were seen before",
        identifies=strength >= IDENTITY["known_identifies"],
    )
