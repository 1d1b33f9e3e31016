"""Updating the baseline: after a run, and after the operator has settled an incident."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from math import copysign
from operator import itemgetter

from vidas.documents.query import Query
from vidas.monitor.alarms import ACCESS, PARTIAL
from vidas.monitor.baseline import (
    Baseline,
    KnownQuery,
    RunSize,
    count_subject,
    field_subject,
    form_subject,
    query_subject,
)
from vidas.monitor.forms.known import MAX_FORMS, KnownForm, field_query
from vidas.monitor.incidents import Group, OpenIncident
from vidas.monitor.pipelines import is_exported
from vidas.monitor.repairs import Repair
from vidas.monitor.run import Ending
from vidas.monitor.sizes import trusted, with_run
from vidas.monitor.verdict import Assessment
from vidas.verify.alarm import Symptom
from vidas.verify.checks import Check
from vidas.verify.items import text_of
from vidas.verify.profile import SAMPLE_SIZE, FieldProfile, FieldRun, FieldStats, Profile, merge

#: Nothing is learned from a run with these. A wrong encoding touches every field, though it shows
#: only in those with accents.
_UNFIT = PARTIAL | {Symptom.GARBLED}
#: A run that is cut short with fewer items shows too little of an edit, which then stays new.
_ITEMS_TO_SHOW_EDIT = 30
#: The sizes of runs are kept for this many sets of arguments.
_ARGUMENTS_KEPT = 100

_Sizes = dict[str, tuple[RunSize, ...]]
_Values = tuple[tuple[str, ...], ...]


def next_baseline(assessment: Assessment) -> Baseline | None:
    """Return the baseline after a run, or None if nothing is to be learned from the run.

    A field or query with a finding stays as it was, even if it was repaired, unless the finding
    may rest on drift alone.
    """
    old, traffic = assessment.baseline, assessment.summary.traffic
    is_first = assessment.state.baseline is None
    if _may_be_a_quiet_day(assessment):
        doubted = replace(traffic.size, is_doubted=True)
        return replace(old, counts=_with_size(old.counts, doubted, assessment))
    if assessment.ending is Ending.INTERRUPTED or assessment.symptoms & _UNFIT:
        return None
    if not traffic.items and (is_first or assessment.findings):
        return None
    certain = (finding for finding in assessment.findings if not finding.alarm.may_be_drift)
    damaged = {field for finding in certain for field in finding.fields}
    has_seen_enough = assessment.is_complete or traffic.items >= _ITEMS_TO_SHOW_EDIT
    run, sizes = assessment.run, old.counts
    is_code_seen = is_first or has_seen_enough or not assessment.is_edited
    if has_seen_enough and assessment.edit.is_general:
        sizes = {}
    elif has_seen_enough and assessment.has_new_pipelines:
        sizes = {key: tuple(replace(s, dropped=None) for s in its) for key, its in sizes.items()}
    if assessment.is_complete and assessment.is_mended:
        sizes = _with_size(sizes, traffic.size, assessment)
    return Baseline(
        provisional=is_first or (old.provisional and bool(assessment.findings)),
        code=run.code if is_code_seen else old.code,
        hashes=run.hashes if is_code_seen else old.hashes,
        pipelines=run.pipelines if is_first or has_seen_enough else old.pipelines,
        profiles=_next_profiles(assessment, damaged),
        queries=_next_queries(assessment, damaged),
        counts=sizes,
        replies=old.replies if assessment.findings else _next_replies(assessment),
        forms=_next_forms(assessment),
    )


def _next_forms(assessment: Assessment) -> tuple[KnownForm, ...]:
    """Return the forms that the spider submits. One that has changed stays as it was."""
    seen, old = assessment.summary.forms, assessment.baseline.forms
    changed = {change.form for change in seen.changes}
    is_renewed = assessment.edit.is_general and assessment.is_complete
    forms = {form.key: form for form in old if form.name in changed or not is_renewed}
    forms |= {form.key: form for form in seen.taught if form.name not in changed}
    return tuple(forms.values())[-MAX_FORMS:]


def _next_replies(assessment: Assessment) -> dict[str, str]:
    seen = {callback: reply.digest for callback, reply in assessment.summary.replies.items()}
    return seen if assessment.is_complete else assessment.baseline.replies | seen


def _may_be_a_quiet_day(assessment: Assessment) -> bool:
    """Return whether the run's size is its only fault, and may yet turn out to be normal."""
    is_comparable = assessment.run.arguments in assessment.baseline.counts
    if Symptom.FEWER not in assessment.symptoms or assessment.is_edited or not is_comparable:
        return False
    if assessment.summary.traffic.items:
        return assessment.is_feed and assessment.symptoms == {Symptom.FEWER}
    return assessment.symptoms <= {Symptom.FEWER, Symptom.UNMATCHED}


def _with_size(sizes: _Sizes, size: RunSize, assessment: Assessment) -> _Sizes:
    """Return the sizes with one more run's, and without the oldest past the limits."""
    arguments = assessment.run.arguments
    runs = with_run(sizes.get(arguments, ()), size, is_feed=assessment.is_feed)
    entries = [(other, its) for other, its in sizes.items() if other != arguments]
    entries.append((arguments, runs))
    return dict(entries[-_ARGUMENTS_KEPT:])


def _next_profiles(assessment: Assessment, damaged: set[str]) -> dict[str, Profile]:
    old = assessment.baseline.profiles
    # After an edit, a kind of item that a complete run did not give is gone.
    profiles = {} if assessment.edit.is_general and assessment.is_complete else dict(old)
    if not assessment.run.pipelines:
        profiles = {kind: profile for kind, profile in profiles.items() if not is_exported(kind)}
    for kind, seen in assessment.summary.kinds.items():
        if seen.items and kind in old:
            edited = assessment.edited_fields.get(kind, ())
            profiles[kind] = merge(old[kind], seen.profile, skip=damaged, relearn=edited)
        # An exported kind with no profile is judged by the one from before the pipelines.
        elif seen.items and not (damaged and is_exported(kind)):
            sound = {path: own for path, own in seen.profile.fields.items() if path not in damaged}
            profiles[kind] = replace(seen.profile, fields=sound)
    return profiles


def _next_queries(assessment: Assessment, fields: set[str]) -> dict[str, tuple[KnownQuery, ...]]:
    """Return each callback's queries. Those that feed the damaged `fields` stay as they were."""
    baseline, dropped = assessment.baseline, assessment.dropped
    queries = {name: its for name, its in baseline.queries.items() if name not in dropped}
    for callback, seen in assessment.summary.callbacks.items():
        old = {known.query: known for known in baseline.queries.get(callback, ())}
        damaged = {f.query for f in assessment.findings if f.query and f.callback == callback}
        damaged |= {query for query, known in old.items() if fields.intersection(known.fields)}
        new: dict[Query, KnownQuery] = {}
        for entry in seen.queries:
            query = entry.query
            if query in dropped[callback] or (query.parent and query.parent not in new):
                continue
            is_sound = entry.taught and fields.isdisjoint(entry.taught.fields)
            if entry.taught and is_sound and damaged.isdisjoint(query.lineage):
                may_post = entry.taught.may_post or (entry.may_be_sent and assessment.summary.posts)
                new[query] = replace(entry.taught, may_post=may_post)
            elif query in old:
                usual = (entry.under_repair if assessment.is_mended else None) or old[query].usual
                new[query] = replace(old[query], source=entry.source, usual=usual)
        queries[callback] = tuple(new.values())
    return queries


@dataclass(frozen=True, slots=True, kw_only=True)
class PendingUpdate:
    """What the baseline would have learned from a run, but for an incident.

    It is stored with the incident until the operator says whether that was damage.
    """

    #: By kind of item, the fields as the run had them.
    profiles: dict[str, Profile] = field(default_factory=dict)
    #: The run's size, under the hash of its arguments. Empty if the run did not finish.
    counts: dict[str, RunSize] = field(default_factory=dict)
    #: Whether the run lost requests on their way, which its size does not count as failed.
    has_lost_requests: bool = False

    @property
    def is_outage(self) -> bool:
        """Return whether the run failed and gave no items, which must never become normal."""
        return any(
            size.failed_items or size.failed or size.raised or self.has_lost_requests
            for size in self.counts.values()
            if size.total == size.failed_items
        )


def pending_update(group: Group, assessment: Assessment) -> PendingUpdate:
    """Return the run's size, and its profiles of the fields that an incident is about."""
    paths = group.fields.union(group.continues.fields if group.continues else ())
    profiles = {}
    for kind, seen in assessment.summary.kinds.items():
        if seen.items:
            fields = {path: own for path, own in seen.profile.fields.items() if path in paths}
            profiles[kind] = replace(seen.profile, fields=fields)
    size = {assessment.run.arguments: assessment.summary.traffic.size}
    is_finished = assessment.ending is Ending.FINISHED
    return PendingUpdate(
        profiles=profiles,
        counts=size if is_finished else {},
        has_lost_requests=bool(assessment.symptoms & ACCESS),
    )


def forget(baseline: Baseline, incident: OpenIncident, repairs: Collection[Repair]) -> Baseline:
    """Return `baseline` without what the incident is about, for that to be learned anew.

    A query with one of the `repairs` stays, as a repair stands in for a known query.
    """
    subjects = incident.subjects - {repair.subject for repair in repairs}
    profiles = {}
    for kind, profile in baseline.profiles.items():
        # To a profile, the empty path stands for whole records.
        paths = incident.fields | {""} if _is_about_records(incident, kind) else incident.fields
        others = profile.fields.keys() - incident.fields
        profiles[kind] = merge(profile, Profile(), skip=others, relearn=paths)

    def is_kept(callback: str, query: Query) -> bool:
        return subjects.isdisjoint(query_subject(callback, step) for step in query.lineage)

    queries = {
        callback: tuple(known for known in its if is_kept(callback, known.query))
        for callback, its in baseline.queries.items()
    }
    sizes = {key: its for key, its in baseline.counts.items() if not _is_about_size(incident, key)}
    # Pipelines that used to change nothing are learned as new ones are.
    has_exports = any(map(is_exported, profiles))
    are_new = not has_exports and any(map(is_exported, incident.subjects))
    pipelines = "" if are_new else baseline.pipelines
    forms = tuple(form for form in baseline.forms if subjects.isdisjoint(_subjects_of(form)))
    return replace(
        baseline, profiles=profiles, queries=queries, counts=sizes, pipelines=pipelines, forms=forms
    )


def _subjects_of(form: KnownForm) -> set[str]:
    fields = (query_subject(form.name, field_query(name)) for name in form.outline.fields)
    return {form_subject(form.name), *fields}


def apply_update(
    forgotten: Baseline,
    incident: OpenIncident,
    update: PendingUpdate,
    *,
    beside: Baseline | None = None,
) -> Baseline:
    """Return the baseline with the gaps filled that `forget` left, so the next run is checked.

    The update is all that is normal from then on, unless it is put `beside` what was normal before.
    """
    profiles = {}
    for kind, profile in forgotten.profiles.items():
        old = beside.profiles[kind].fields if beside else {}
        new = update.profiles.get(kind, Profile())
        fields = dict(profile.fields)
        for path in sorted(incident.fields):
            if own := _field_after(old.get(path), new, path):
                fields[path] = own
        records = new.records if _is_about_records(incident, kind) else profile.records
        profiles[kind] = replace(profile, fields=fields, records=records)
    sizes = dict((beside or forgotten).counts)
    for arguments, size in update.counts.items():
        if _is_about_size(incident, arguments):
            # It goes in front, as the first runs' sizes are kept for good.
            sizes[arguments] = (size, *trusted(sizes.get(arguments, ())))
    return replace(forgotten, profiles=profiles, counts=sizes)


def _is_about_records(incident: OpenIncident, kind: str) -> bool:
    return field_subject(kind, "") in incident.subjects


def _is_about_size(incident: OpenIncident, arguments: str) -> bool:
    """Return whether an incident is about these runs' size, or about failures in any run."""
    subjects = incident.subjects
    return count_subject(arguments) in subjects or not PARTIAL.isdisjoint(subjects)


def _field_after(old: FieldProfile | None, run: Profile, path: str) -> FieldProfile | None:
    """Return the profile of a field to which both its `old` values and the run's are normal."""
    new = run.fields.get(path)
    if old is None or not run.items:
        return old or new
    absent = FieldStats(runs=1, items=run.items, longest_gap=run.items)
    # The run goes in front, as the first runs of a history are kept for good.
    history = (*(new.history if new else [FieldRun(items=run.items)]), *old.history)
    return replace(old, origin=_widened(old.origin, new.origin if new else absent), history=history)


def _widened(old: FieldStats, new: FieldStats) -> FieldStats:
    """Return stats that give `old` and `new` half the weight each, whatever their sizes."""
    items = old.items + new.items
    filled = round(items * (old.filled / old.items + new.filled / new.items) / 2)
    with_values = [stats for stats in (old, new) if stats.filled] or [old]
    sample = _blend(old.sample, new.sample)

    def rescaled(counts: Mapping[str, int], stats: FieldStats) -> Counter[str]:
        return Counter({p: round(n * len(sample) / len(stats.sample)) for p, n in counts.items()})

    return FieldStats(
        runs=old.runs + new.runs,
        items=items,
        present=round(items * (old.present / old.items + new.present / new.items) / 2),
        filled=filled,
        lists=round(filled * min(stats.lists / (stats.filled or 1) for stats in with_values)),
        unchanged=round(filled * max(s.unchanged / (s.filled or 1) for s in with_values)),
        longest_streak=max(old.longest_streak, new.longest_streak),
        longest_gap=max(old.longest_gap, new.longest_gap),
        sample=sample,
        # The union of two counters keeps the larger of each count.
        starts_with=dict(rescaled(old.starts_with, old) | rescaled(new.starts_with, new)),
        ends_with=dict(rescaled(old.ends_with, old) | rescaled(new.ends_with, new)),
    )


def _blend(one: _Values, other: _Values) -> _Values:
    """Return a sample with about as many values of each."""
    if not (one and other):
        return one or other
    size, share = min(SAMPLE_SIZE, 2 * max(len(one), len(other))), 0.5
    # Of all the checks on values, only this one needs over half of them to count as normal.
    lean = _one_word_share(one) - _one_word_share(other)
    if abs(lean) > 0.5:
        share += copysign(Check.ONE_WORD.ceiling + 0.02 - share, lean)
    of_one = round(size * share)
    # Each third gets both sorts, or training would take the step between them for the site's drift.
    by_third = [
        (position * 3 // quota, sample[position * len(sample) // quota])
        for sample, quota in ((one, of_one), (other, size - of_one))
        for position in range(quota)
    ]
    return tuple(values for _, values in sorted(by_third, key=itemgetter(0)))


def _one_word_share(sample: _Values) -> float:
    return sum(" " not in text_of(values) for values in sample) / len(sample)
