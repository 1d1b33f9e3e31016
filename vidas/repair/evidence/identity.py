"""Evidence that the values are the very ones expected: a record's own, or those that its page states."""

from __future__ import annotations

from collections.abc import Iterator
from statistics import fmean

from vidas.documents.structured_data import testimony
from vidas.documents.tokens import TokenSet
from vidas.repair.evidence.judge import Evidence, Sign
from vidas.repair.new_pages import Column, ScoringContext

#: Records seen before that keep all their values.
_UNCHANGED = 6.0
#: A record's value may change, so each that does counts little, up to this much in all.
_CHANGED = 3.0
#: The list at an address often holds other things from one run to the next.
_MOVED_ON = 1.5
#: A witness that agrees, and one that does not. Pages often word a statement differently from what they show.
_CONFIRMED, _CONTRADICTED = 5.5, 2.5
#: From this likeness on, values count as the same.
_SAME = 0.5


def weigh(judge: ScoringContext, column: Column) -> Iterator[Evidence]:
    yield from _continuity(judge, column)
    yield from _witnesses(judge, column)


def _continuity(judge: ScoringContext, column: Column) -> Iterator[Evidence]:
    target = judge.target
    pairs = [
        (old, [hit.value for hit in hits])
        for old, hits in zip(judge.before, column, strict=True)
        if old
    ]
    if not pairs:
        return
    likenesses = [
        old.likeness(TokenSet(values, whole=target.usual.is_link)) for old, values in pairs
    ]
    share, changed = (
        fmean(likenesses),
        fmean(max(0.0, 1 - likeness / _SAME) for likeness in likenesses),
    )
    telling = min(1.0, 0.3 + target.variety) * min(1.0, 0.55 + 0.15 * len(pairs))
    loss = _MOVED_ON if target.usual.most_hits > 1 else min(_CHANGED, 1 + len(pairs))
    note = (
        f"{share:.0%} of the values are unchanged in the pages or rows seen before ({len(pairs)})"
    )
    weight = _UNCHANGED * share * telling - loss * changed
    yield Evidence(Sign.CONTINUITY, weight, note, share >= _SAME and target.variety > 0.5)


def _witnesses(judge: ScoringContext, column: Column) -> Iterator[Evidence]:
    usual, shares = judge.target.witnesses, []
    for stated, hits in zip(judge.stated, column, strict=True):
        if stated:
            said = testimony(hits)
            # A witness that always added the site's name is not expected to agree any better now.
            agreement = {
                w: min(1.0, wording.likeness(said) / usual[w]) for w, wording in stated.items()
            }
            shares.append(agreement)
    if shares:
        share = fmean(
            (max(agreement.values()) * 2 + fmean(agreement.values())) / 3 for agreement in shares
        )
        note = f"{share:.0%} of the values agree with the page's {max(shares[0], key=shares[0].__getitem__)}"
        yield Evidence(
            Sign.WITNESS, _CONFIRMED * share - _CONTRADICTED * (1 - share), note, share >= _SAME
        )
