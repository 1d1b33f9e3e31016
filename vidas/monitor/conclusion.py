"""The end of a run on one site: its verdict, its incidents, and what it leaves for the next."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from vidas.monitor.alarms import (
    ACCESS,
    PARTIAL,
    Finding,
    count_subject,
    field_subject,
    query_subject,
)
from vidas.monitor.baseline import Baseline, Sample
from vidas.monitor.baseline_update import PendingUpdate, next_baseline
from vidas.monitor.incidents import Group, OpenIncident, group, pages_for
from vidas.monitor.repairs import Mode, Repair, State
from vidas.monitor.run import Ending, Run, SiteState, Verdict
from vidas.monitor.summary import PageCount, SiteSummary
from vidas.monitor.verdict import Outcome
from vidas.verify.alarm import Symptom
from vidas.words import count


@dataclass(frozen=True, slots=True, kw_only=True)
class Conclusion:
    verdict: Verdict
    items: int
    groups: tuple[Group, ...]
    #: The open incidents that this run shows to be over.
    recovered: tuple[OpenIncident, ...]
    #: The repairs whose state this run sets, and the pages that the applied ones touched.
    states: dict[Repair, State]
    touched: dict[Repair, PageCount]
    #: The repairs that failed their trial, each with the reason.
    withdrawn: dict[Repair, str]
    #: How many of the links that repairs led to were refused.
    refused_links: int
    #: The ids of the repairs that earlier runs made.
    stored: dict[Repair, int]
    #: None if the run teaches nothing.
    baseline: Baseline | None
    samples: dict[str, Sample]
    #: For each of `groups`, the pages to keep with its incident, by callback.
    pages: tuple[dict[str, tuple[Sample, ...]], ...]
    #: All that the run saw, for an operator who finds that its incidents were no damage.
    lesson: PendingUpdate
    #: What else the operator should know, in sentences.
    notes: tuple[str, ...]

    @property
    def findings(self) -> list[Finding]:
        return [finding for found in self.groups for finding in found.findings]


def conclude(
    account: SiteSummary,
    memory: SiteState,
    run: Run,
    ending: Ending,
    incidents: Sequence[OpenIncident],
) -> Conclusion:
    outcome = Outcome(account, memory, run, ending, incidents)
    states, baseline, findings = _states(outcome), next_baseline(outcome), outcome.findings
    if outcome.run.mode is Mode.OFF:  # The engine was asked only so as to name the cause.
        findings = [
            replace(f, repair=None, alarm=replace(f.alarm, after=())) if f.repair else f
            for f in findings
        ]
    groups = group(findings, incidents, is_edited=outcome.is_edited)
    ongoing = {found.continues for found in groups}
    return Conclusion(
        verdict=_verdict(outcome),
        items=outcome.traffic.items,
        groups=tuple(groups),
        recovered=tuple(
            _recovered(
                outcome, [incident for incident in incidents if incident not in ongoing], states
            )
        ),
        states=states,
        touched={
            repair: use.touched for repair, use in outcome.repairs.items() if use.touched.count
        },
        withdrawn=outcome.withdrawn,
        refused_links=sum(seen.refused.count for seen in account.callbacks.values()),
        stored={repair: use.id for repair, use in outcome.repairs.items() if use.id}
        | dict(memory.repairs),
        baseline=baseline,
        samples={
            digest: sample
            for seen in account.callbacks.values()
            for digest, sample in seen.samples.items()
        },
        pages=tuple(pages_for(found, outcome.baseline, account) for found in groups),
        lesson=PendingUpdate(
            profiles={kind: seen.profile for kind, seen in account.kinds.items() if seen.items},
            counts={run.arguments: outcome.traffic.count} if ending is Ending.FINISHED else {},
        ),
        notes=(
            *_baseline_notes(outcome, baseline),
            *_query_notes(outcome),
            *_blind_spots(outcome, baseline or outcome.baseline),
        ),
    )


def _verdict(outcome: Outcome) -> Verdict:
    if not outcome.is_mended:
        return Verdict.BROKEN
    if outcome.ending is Ending.INTERRUPTED:
        return Verdict.UNFINISHED
    if outcome.findings:
        return Verdict.REPAIRED
    return Verdict.HEALTHY if outcome.memory.baseline else Verdict.LEARNING


def _states(outcome: Outcome) -> dict[Repair, State]:
    states = {
        repair: State.RETIRED for repair in outcome.memory.repairs if _is_spent(repair, outcome)
    }
    if outcome.run.mode is Mode.OFF:
        return states
    states |= {finding.repair: State.SUGGESTED for finding in outcome.findings if finding.repair}
    for repair, use in outcome.repairs.items():
        if use.is_applied and repair not in outcome.withdrawn:
            states[repair] = State.APPLIED
    return {
        r: s for r, s in states.items() if s is State.RETIRED or r not in outcome.memory.accepted
    }


def _is_spent(repair: Repair, outcome: Outcome) -> bool:
    if repair in outcome.repairs or outcome.ending is Ending.INTERRUPTED:
        return False
    if repair.query in outcome.dropped.get(repair.callback, ()):
        return True
    counts = outcome.baseline.counts
    if outcome.is_whole and repair.arguments == outcome.run.arguments:
        return outcome.traffic.items > 0
    # Other arguments or a limit may have kept this run from the changed pages. But a spider that never repeats its
    # arguments, or never runs to its end, has only such runs to show that the site has gone back.
    seen = outcome.account.callbacks.get(repair.callback)
    works = seen and any(entry.filled for entry in seen.queries if entry.query == repair.query)
    is_typical = (
        len(counts.get(repair.arguments or "", ())) <= 1 if outcome.is_whole else not counts
    )
    return bool(
        works
        and is_typical
        and repair not in outcome.memory.accepted
        and not outcome.symptoms & PARTIAL
    )


def _recovered(
    outcome: Outcome, quiet: list[OpenIncident], states: dict[Repair, State]
) -> list[OpenIncident]:
    """Of the incidents that did not show in this run, those that would have, were they not over."""
    if (
        outcome.ending is Ending.INTERRUPTED
        or outcome.symptoms & ACCESS
        or not (outcome.traffic.requests or outcome.traffic.items)
    ):
        return []
    standing = [
        r
        for r in outcome.memory.repairs
        if states.get(r) is not State.RETIRED and r not in outcome.memory.accepted
    ]
    unproven = {query_subject(repair.callback, repair.query) for repair in standing}
    unproven |= {
        count_subject(key)
        for key in outcome.baseline.counts
        if key != outcome.run.arguments or not outcome.is_whole
    }
    for kind, seen in outcome.account.kinds.items():
        unproven |= {field_subject(kind, field) for field in seen.unjudged - outcome.account.filled}
    for callback in outcome.baseline.queries.keys() - outcome.dropped.keys():
        unproven |= {
            query_subject(callback, known.query) for known in outcome.baseline.queries[callback]
        }
    return [
        incident
        for incident in quiet
        if not ACCESS.isdisjoint(incident.subjects)
        or (unproven.isdisjoint(incident.subjects) and not outcome.symptoms & PARTIAL)
    ]


def _baseline_notes(outcome: Outcome, taught: Baseline | None) -> Iterator[str]:
    if outcome.memory.baseline is None and taught:
        yield "This first run is the baseline, so check its items: vidas takes them to be right."
    elif outcome.memory.baseline is None:
        yield "No baseline yet: vidas learns only from a run that gives items, with few errors, and is not cut short."
    elif outcome.baseline.provisional and not outcome.is_mended:
        yield "The baseline comes from a single run. If that run was the wrong one, use `vidas baselines reset`."
    if changed := sorted(field for fields in outcome.relearn.values() for field in fields):
        yield f"The spider's code has changed, so these fields are learned anew: {', '.join(changed)}."
    earlier = outcome.baseline.counts.get(outcome.run.arguments)
    if (
        outcome.is_edited
        and outcome.is_whole
        and earlier
        and outcome.traffic.items < (last := sum(earlier[-1].items.values())) / 2
    ):
        yield f"Since the spider was edited it gives {outcome.traffic.items} items, not {last}. That is taken as meant."


def _query_notes(outcome: Outcome) -> Iterator[str]:
    held_back = (
        not (use.is_applied or use.failure or repair.doubt)
        for repair, use in outcome.repairs.items()
    )
    if outcome.run.mode is Mode.APPLY and any(held_back):
        yield (
            "A repair whose values may go into a request other than a GET waits for "
            "`vidas repairs accept ID`."
        )
    for doubt in outcome.doubts[:5]:
        assert doubt.query
        verb = "found nothing" if doubt.symptom is Symptom.UNMATCHED else "read unusual values"
        note = (
            f"Not enough for an alarm, but unusual: {doubt.query.expression} in {doubt.source} "
            f"{verb} on {doubt.alarm.share:.0%} of its pages, such as {doubt.alarm.after[0].url}"
        )
        if (repair := doubt.repair) and outcome.run.mode is not Mode.OFF:
            unused = f"{repair.replacement} would fit" if repair.replacement else "It may be wrong"
            note += f" ({unused}, but the feed was left alone, as {repair.doubt})"
        yield note
    for refused in (seen.refused for seen in outcome.account.callbacks.values()):
        if refused.count:
            yield (
                f"A repair led to {count(refused.count, 'link')} that the spider did not get, as "
                "they are unlike its usual links or may log out, delete or buy: "
                f"{', '.join(refused.urls)}"
            )


def _blind_spots(outcome: Outcome, baseline: Baseline) -> Iterator[str]:
    if not outcome.traffic.items:
        return
    alarmed = {field for finding in outcome.findings for field in finding.fields}
    scarce = {
        field for seen in outcome.account.kinds.values() if seen.items for field in seen.unjudged
    }
    if scarce := {field for field in scarce - alarmed if not outcome.run.ignores(field)}:
        yield f"Too few values to judge the shape of: {', '.join(sorted(scarce)[:20])}."
    traced = {
        field for known in baseline.queries.values() for query in known for field in query.fields
    }
    if not any(baseline.queries.values()) and baseline.profiles:
        yield "Items are verified, but repair is not available: vidas saw no CSS or XPath query of this spider."
    elif (untraced := sorted(alarmed - traced)) and all(
        f.fields for f in outcome.findings if f.query
    ):
        yield f"Repair is not available for {', '.join(untraced)}: vidas saw no query behind it."
