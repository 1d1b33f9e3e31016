"""The alarms about one callback's queries."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from vidas.repair.query import Query
from vidas.verify.alarm import Alarm, Example, Symptom
from vidas.watch.finding import Finding, query_subject
from vidas.watch.guard import Guard
from vidas.watch.ledger import Ledger, Pages
from vidas.watch.repairs import Repair
from vidas.watch.visit import Oddity


def repaired(guard: Guard, ledger: Ledger) -> Iterator[Finding]:
    """One for each repair that this run needed, applied or not."""
    for repair in {**guard.made, **ledger.touched}:
        if not _was_needed(repair, guard, ledger):
            continue
        touched = ledger.touched.get(repair, Pages()).count
        missed = ledger.odd.get((repair.query, Oddity.DIFFERENT if repair.misread else Oddity.MISSING), Pages()).count
        affected = min(ledger.pages, max(touched + missed, guard.made.get(repair, 0)))
        reason = f"{'reads something else' if repair.misread else 'finds nothing'} on {_share(affected, ledger)}"
        is_applied = guard.applies(repair) and repair.replacement is not None
        if is_applied and missed:
            reason += f", of which {missed} passed before it was repaired"
        symptom = Symptom.MISREAD if repair.misread else Symptom.MOVED
        yield _finding(
            guard,
            ledger,
            repair.query,
            Alarm(symptom=symptom, reason=reason, share=affected / ledger.pages, after=repair.examples),
            repair=repair,
            is_mended=is_applied and not missed,
        )


def _was_needed(repair: Repair, guard: Guard, ledger: Ledger) -> bool:
    """A query that the spider no longer runs needs no repair. One under rows that were not found cannot run."""
    if repair in ledger.touched:
        return True
    broken = {other.query for other in guard.made}
    outermost = next(step for step in repair.query.lineage if step in broken)
    return any((outermost, oddity) in ledger.odd for oddity in Oddity)


def unmatched(guard: Guard, ledger: Ledger) -> Iterator[Finding]:
    """One for each query that found nothing where it should have, with no repair. Alone, that may be harmless."""
    explained = {repair.query for repair in (*guard.made, *ledger.touched)}
    for query in guard.examiners:
        pages = [ledger.odd[key] for key in ((query, Oddity.MISSING), (query, Oddity.LACKING)) if key in ledger.odd]
        count = sum(some.count for some in pages)
        is_plain = (query, Oddity.MISSING) in ledger.odd or not ledger.tallies[query].found.filled
        if query not in explained and is_plain and count:
            after = tuple(Example("", url) for url in pages[0].urls)
            reason = f"finds nothing on {_share(count, ledger)}, and no replacement is certain enough"
            alarm = Alarm(symptom=Symptom.UNMATCHED, reason=reason, share=count / ledger.pages, after=after)
            yield _finding(guard, ledger, query, alarm)


def _share(count: int, ledger: Ledger) -> str:
    return f"{count} of {ledger.pages} pages" if ledger.pages > 1 else "the one page seen"


def _finding(
    guard: Guard, ledger: Ledger, query: Query, alarm: Alarm, *, repair: Repair | None = None, is_mended: bool = False
) -> Finding:
    examiner = guard.examiners[query]
    known = examiner.known
    below = [e.known for other, e in guard.examiners.items() if query in other.lineage]
    before = tuple(dict.fromkeys(known.usual.values))[:3] if len(below) == 1 else ()
    return Finding(
        alarm=replace(alarm, field=", ".join(known.fields), before=before),
        subject=query_subject(guard.callback, query),
        fields=tuple(dict.fromkeys(field for other in below for field in other.fields)),
        callback=guard.callback,
        query=query,
        source=ledger.tallies[query].source,
        is_pager=known.usual.is_link and examiner.link_rule.is_paging,
        repair=repair,
        is_mended=is_mended,
    )
