"""Ending a run on one site: all that it leaves for the store, and its notes for the log."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from vidas.monitor.alarms import PARTIAL, Finding
from vidas.monitor.baseline import Baseline, Sample
from vidas.monitor.baseline_update import PendingUpdate, next_baseline, pending_update
from vidas.monitor.incidents import Group, OpenIncident, group_by_cause, pages_for, recovered
from vidas.monitor.repairs import Mode, Repair, State
from vidas.monitor.run import Ending, Run, SiteState, Verdict
from vidas.monitor.summary import PageCount, SiteSummary
from vidas.monitor.verdict import Assessment
from vidas.verify.alarm import Symptom
from vidas.words import count


@dataclass(frozen=True, slots=True, kw_only=True)
class Conclusion:
    """What follows from the assessment of a run on one site."""

    assessment: Assessment
    #: One for each incident that the run opens or continues.
    groups: tuple[Group, ...]
    #: For each group, the pages to keep by callback, and the update that waits for the operator.
    attachments: tuple[tuple[dict[str, tuple[Sample, ...]], PendingUpdate], ...]
    #: The open incidents that this run shows to be over.
    recovered: tuple[OpenIncident, ...]
    #: The repairs that this run applied or suggests, but for the accepted ones.
    states: dict[Repair, State]
    #: The ids of the stored repairs that are no longer needed.
    retired: frozenset[int]
    #: None if the baseline stays as it is.
    baseline: Baseline | None
    #: What else the operator should know, in sentences.
    notes: tuple[str, ...]

    @property
    def verdict(self) -> Verdict:
        """Return the run's verdict on this site."""
        return self.assessment.verdict

    @property
    def items(self) -> int:
        """Return the number of items that came from this site."""
        return self.assessment.summary.traffic.items

    @property
    def findings(self) -> list[Finding]:
        """Return the findings of all groups."""
        return [finding for group in self.groups for finding in group.findings]

    @property
    def touched(self) -> dict[Repair, PageCount]:
        """Return the repairs that answered on any page, each with those pages."""
        uses = self.assessment.repairs.values()
        return {use.repair: use.touched for use in uses if use.touched.count}

    @property
    def refused_links(self) -> int:
        """Return how many of the links that repairs led to were refused."""
        return sum(seen.refused.count for seen in self.assessment.summary.callbacks.values())


def conclude(
    summary: SiteSummary,
    state: SiteState,
    run: Run,
    ending: Ending,
    incidents: Sequence[OpenIncident],
) -> Conclusion:
    """Return the verdict, incidents, repair states and next baseline of a run on one site."""
    reported = {name for incident in incidents for name in incident.subjects | incident.fields}
    assessment = Assessment(summary, state, run, ending, reported)
    findings = assessment.findings
    # With repair off, the engine was asked only so as to name the cause.
    if run.mode is Mode.OFF:
        findings = [_without_repair(finding) if finding.repair else finding for finding in findings]
    groups = group_by_cause(findings, incidents, is_edited=assessment.may_blame_edit)
    ongoing = {group.continues for group in groups}
    quiet = [incident for incident in incidents if incident not in ongoing]
    obsolete = {repair for repair in state.repairs if _is_obsolete(repair, assessment)}
    baseline = next_baseline(assessment)
    return Conclusion(
        assessment=assessment,
        groups=tuple(groups),
        attachments=tuple(
            (pages_for(group, assessment), pending_update(group, assessment)) for group in groups
        ),
        recovered=recovered(assessment, quiet, state.repairs.keys() - obsolete - state.accepted),
        states={} if run.mode is Mode.OFF else _repair_states(assessment),
        retired=frozenset(state.repairs[repair] for repair in obsolete),
        baseline=baseline,
        notes=(
            *_baseline_notes(assessment, baseline),
            *_query_notes(assessment),
            *_form_notes(assessment),
            *_coverage_notes(assessment, baseline or assessment.baseline),
        ),
    )


def _without_repair(finding: Finding) -> Finding:
    return replace(finding, repair=None, alarm=replace(finding.alarm, after=()))


def _repair_states(assessment: Assessment) -> dict[Repair, State]:
    states = {finding.repair: State.SUGGESTED for finding in assessment.findings if finding.repair}
    for repair, use in assessment.repairs.items():
        if use.is_applied and repair not in assessment.withdrawn:
            states[repair] = State.APPLIED
    return {repair: states[repair] for repair in states if repair not in assessment.state.accepted}


def _is_obsolete(repair: Repair, assessment: Assessment) -> bool:
    """Return whether this run shows that the spider or the site no longer needs a stored repair."""
    if repair in assessment.repairs or assessment.ending is Ending.INTERRUPTED:
        return False
    if repair.query in assessment.dropped.get(repair.callback, ()):
        return True
    if assessment.is_complete and repair.arguments == assessment.run.arguments:
        return assessment.summary.traffic.items > 0
    if repair in assessment.state.accepted or assessment.symptoms & PARTIAL:
        return False
    # Other arguments or a limit may have kept this run from the changed pages. But a spider that
    # never repeats its arguments, or never runs to its end, has only such runs to show that the
    # site has gone back.
    sizes = assessment.baseline.counts
    never_repeats = len(sizes.get(repair.arguments or "", ())) <= 1
    is_typical = never_repeats if assessment.is_complete else not sizes
    seen = assessment.summary.callbacks.get(repair.callback)
    queries = seen.queries if seen else ()
    return is_typical and any(entry.filled for entry in queries if entry.query == repair.query)


def _baseline_notes(assessment: Assessment, updated: Baseline | None) -> Iterator[str]:
    if assessment.state.baseline is None and updated:
        yield "This first run is the baseline, so check its items: vidas takes them to be right."
    elif assessment.state.baseline is None:
        yield (
            "No baseline yet: vidas learns only from a run that gives items, with few errors, "
            "and is not cut short."
        )
    elif assessment.baseline.provisional and not assessment.is_mended:
        yield (
            "The baseline comes from a single run. If that run was the wrong one, use "
            "`vidas baselines reset`."
        )
    if edited := ", ".join(sorted({f for its in assessment.edited_fields.values() for f in its})):
        yield f"The code has changed, so these fields are learned anew: {edited}."
    earlier = assessment.baseline.counts.get(assessment.run.arguments)
    if assessment.edit.is_general and assessment.is_complete and earlier:
        items, before = assessment.summary.traffic.items, sum(earlier[-1].items.values())
        if items < before / 2:
            yield (
                f"Since the spider was edited it gives {items} items, not {before}. "
                "That is taken as meant."
            )
    size = assessment.summary.traffic.size
    dropped = sum((size.dropped or {}).values())
    if assessment.has_new_pipelines and updated and dropped > size.total / 2:
        yield f"The pipelines drop {dropped} of {size.total} items. That is taken as meant."


def _query_notes(assessment: Assessment) -> Iterator[str]:
    mode, uses = assessment.run.mode, assessment.repairs.values()
    is_held_back = any(not (use.is_applied or use.failure or use.repair.doubt) for use in uses)
    if mode is Mode.APPLY and is_held_back:
        yield (
            "A repair whose values may go into a request other than a GET waits for "
            "`vidas repairs accept ID`."
        )
    for finding in assessment.unconfirmed[:5]:
        assert finding.query
        verb = "found nothing" if finding.symptom is Symptom.UNMATCHED else "read unusual values"
        note = (
            f"Not enough for an alarm, but unusual: {finding.query.expression} in "
            f"{finding.source} {verb} on {finding.alarm.share:.0%} of its pages, such as "
            f"{finding.alarm.after[0].url}"
        )
        if (repair := finding.repair) and mode is not Mode.OFF:
            unused = f"{repair.replacement} would fit" if repair.replacement else "It may be wrong"
            note += f" ({unused}, but the feed was left alone, as {repair.doubt})"
        yield note
    for seen in assessment.summary.callbacks.values():
        if seen.refused.count:
            yield (
                f"A repair led to {count(seen.refused.count, 'link')} that the spider did not get, "
                "as they are unlike its usual links or may log out, delete or buy: "
                f"{', '.join(seen.refused.urls)}"
            )


def _form_notes(assessment: Assessment) -> Iterator[str]:
    for change in assessment.harmless_changes:
        field = f"form field {change.field!r} " if change.field else ""
        yield f"Not enough for an alarm, but unusual: {field}{change.reason}."
    known = {form.key for form in assessment.baseline.forms}
    for form in assessment.summary.forms.taught:
        if form.comes_back and form.key not in known:
            yield (
                f"The login at {form.outline.target} comes back as the login form. "
                "That is taken as normal, so check that it succeeds."
            )


def _coverage_notes(assessment: Assessment, baseline: Baseline) -> Iterator[str]:
    """Yield what vidas could not check or repair."""
    if not assessment.summary.traffic.items:
        return
    alarmed = {field for finding in assessment.findings for field in finding.fields}
    kinds = assessment.summary.kinds.values()
    unjudged = {field for seen in kinds if seen.items for field in seen.unjudged}
    if scarce := [field for field in unjudged - alarmed if not assessment.run.ignores(field)]:
        yield f"Too few values to judge the shape of: {', '.join(sorted(scarce)[:20])}."
    queries = [known for its in baseline.queries.values() for known in its]
    # No repair is for a pipeline, and the queries of an edit are not yet known.
    yielded = {f for one in assessment.findings if not one.is_after_spider for f in one.fields}
    traced = {field for known in queries for field in known.fields}
    untraced = sorted(field for field in yielded - traced if not assessment.edit.touches(field))
    if baseline.profiles and not queries:
        yield (
            "Items are verified, but repair is not available: vidas saw no CSS or XPath query "
            "of this spider, and no JSON that it reads."
        )
    # A failing query that feeds no known field may be the one behind the untraced fields.
    elif untraced and all(finding.fields for finding in assessment.findings if finding.query):
        yield f"Repair is not available for {', '.join(untraced)}: vidas saw no query behind it."
