"""The end of a run on one site: its findings, its verdict, and what it leaves for the next."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from vidas.repair.query import Query
from vidas.verify.alarm import Symptom
from vidas.verify.profile import Profile, merge
from vidas.watch import query_findings
from vidas.watch.baseline import Baseline, KnownQuery, Sample
from vidas.watch.finding import ACCESS, PARTIAL, Finding, count_subject, field_subject, query_subject
from vidas.watch.incidents import Group, OpenIncident, group
from vidas.watch.ledger import Pages
from vidas.watch.repairs import Mode, Repair, State
from vidas.watch.run import Ending, Verdict
from vidas.watch.site import SiteWatch


@dataclass(frozen=True, slots=True, kw_only=True)
class Conclusion:
    verdict: Verdict
    items: int
    groups: tuple[Group, ...]
    #: The open incidents that this run shows to be over.
    recovered: tuple[OpenIncident, ...]
    #: The repairs whose state this run sets, and the pages that the applied ones touched.
    states: dict[Repair, State]
    touched: dict[Repair, Pages]
    #: None if the run teaches nothing.
    baseline: Baseline | None
    samples: dict[str, Sample]
    #: What else the operator should know, in sentences.
    notes: tuple[str, ...]

    @property
    def findings(self) -> list[Finding]:
        return [finding for found in self.groups for finding in found.findings]


def conclude(site: SiteWatch, ending: Ending, incidents: Sequence[OpenIncident]) -> Conclusion:
    return _Closing(site, ending, incidents).conclusion()


class _Closing:
    def __init__(self, site: SiteWatch, ending: Ending, incidents: Sequence[OpenIncident]) -> None:
        self.site, self.ending, self.incidents = site, ending, incidents
        #: By kind of item, the fields that the user's edit changed.
        self.relearn: dict[str, set[str]] = {}
        self.findings = self._findings()
        self.symptoms = {finding.symptom for finding in self.findings}
        self.is_whole = ending is Ending.FINISHED and not self.symptoms & PARTIAL
        troubled = {finding.callback for finding in self.findings if not finding.is_mended}
        self.dropped = {
            callback: ledger.dropped(is_certain=site.is_edited or (self.is_whole and callback not in troubled))
            for callback, ledger in site.ledgers.items()
        }
        if site.is_edited and self.is_whole:
            unvisited = site.baseline.queries.keys() - site.ledgers.keys()
            self.dropped |= {name: {known.query for known in site.baseline.queries[name]} for name in unvisited}

    def conclusion(self) -> Conclusion:
        site, states, baseline = self.site, self._states(), self._baseline()
        findings = self.findings
        if site.run.mode is Mode.OFF:
            findings = [replace(f, repair=None, alarm=replace(f.alarm, after=())) if f.repair else f for f in findings]
        groups = group(findings, self.incidents, is_edited=site.is_edited)
        samples = {digest: sample for ledger in site.ledgers.values() for digest, sample in ledger.samples.items()}
        touched = {repair: pages for ledger in site.ledgers.values() for repair, pages in ledger.touched.items()}
        return Conclusion(
            verdict=self._verdict(),
            items=site.traffic.items,
            groups=tuple(groups),
            recovered=tuple(self._recovered(groups, states)),
            states=states,
            touched={repair: pages for repair, pages in touched.items() if states.get(repair) is State.APPLIED},
            baseline=baseline,
            samples=samples,
            notes=tuple(self._notes(baseline)),
        )

    def _findings(self) -> list[Finding]:
        site, run = self.site, self.site.run
        pairs = [(guard, site.ledgers[callback]) for callback, guard in site.guards.items()]
        repaired = [finding for pair in pairs for finding in query_findings.repaired(*pair)]
        unmatched = [finding for pair in pairs for finding in query_findings.unmatched(*pair)]
        # An edit may well narrow the crawl, so after one the sizes count as if the arguments were new.
        key = "edited" if site.is_edited and not unmatched else run.arguments
        check_size = run.check_counts and self.ending is Ending.FINISHED
        found = list(site.traffic.findings(site.baseline.counts, key, check_size=check_size))
        found = [replace(f, subject=count_subject(run.arguments)) if f.symptom is Symptom.FEWER else f for f in found]
        is_partial = bool(found)
        blamed = {field for finding in (*repaired, *unmatched) if not finding.is_mended for field in finding.fields}
        for kind, finding in site.item_findings():
            if site.is_users_doing(finding.alarm) and finding.alarm.field not in blamed:
                self.relearn.setdefault(kind, set()).add(finding.alarm.field)
            else:
                found.append(finding)
        alarmed = {field for finding in found for field in finding.fields}
        # A query that finds nothing matters if the items show it: the spider may have a fallback.
        unmatched = [f for f in unmatched if is_partial or alarmed.intersection(f.fields) or self._is_plain_loss(f)]
        told = {field for finding in (*repaired, *unmatched) if not finding.is_mended for field in finding.fields}
        return [*repaired, *unmatched, *(finding for finding in found if told.isdisjoint(finding.fields))]

    def _is_plain_loss(self, finding: Finding) -> bool:
        """Too few items for the verifier, yet a field that was always there is in none of them."""
        assert finding.query
        usual = self.site.guards[finding.callback].examiners[finding.query].known.usual
        if not (finding.alarm.field and usual.is_required and finding.alarm.share == 1):
            return False
        return self.site.traffic.items > 0 and self.site.filled.isdisjoint(finding.fields)

    def _verdict(self) -> Verdict:
        if not all(finding.is_mended for finding in self.findings):
            return Verdict.BROKEN
        if self.ending is Ending.INTERRUPTED:
            return Verdict.UNFINISHED
        if self.findings:
            return Verdict.REPAIRED
        return Verdict.HEALTHY if self.site.memory.baseline else Verdict.LEARNING

    def _states(self) -> dict[Repair, State]:
        site = self.site
        needed = [finding.repair for finding in self.findings if finding.repair]
        states = {
            repair: State.RETIRED for repair in site.memory.repairs if repair not in needed and self._is_spent(repair)
        }
        if site.run.mode is not Mode.OFF:
            states |= {r: State.APPLIED if site.guards[r.callback].applies(r) else State.SUGGESTED for r in needed}
        return states

    def _is_spent(self, repair: Repair) -> bool:
        if repair.query in self.dropped.get(repair.callback, ()):
            return self.ending is not Ending.INTERRUPTED
        # Other arguments may lead to other parts of the site, where the layout never changed.
        return self.is_whole and repair.arguments == self.site.run.arguments and self.site.traffic.items > 0

    def _recovered(self, groups: list[Group], states: dict[Repair, State]) -> Iterator[OpenIncident]:
        site = self.site
        if self.ending is Ending.INTERRUPTED or self.symptoms & ACCESS:
            return
        unproven = {
            query_subject(r.callback, r.query) for r in site.memory.repairs if states.get(r) is not State.RETIRED
        }
        unproven |= {
            count_subject(key) for key in site.baseline.counts if key != site.run.arguments or not self.is_whole
        }
        for kind, inspection in site.inspections.items():
            unproven |= {field_subject(kind, field) for field in inspection.unjudged() if field not in site.filled}
        for callback in site.baseline.queries.keys() - self.dropped.keys():
            unproven |= {query_subject(callback, known.query) for known in site.baseline.queries[callback]}
        continuing = {found.continues for found in groups}
        for incident in self.incidents:
            is_shut_out = not ACCESS.isdisjoint(incident.subjects)
            is_clear = unproven.isdisjoint(incident.subjects) and not self.symptoms & PARTIAL
            if incident not in continuing and site.traffic.requests and (is_shut_out or is_clear):
                yield incident

    def _baseline(self) -> Baseline | None:
        site, old = self.site, self.site.baseline
        if self.ending is Ending.INTERRUPTED or self.symptoms & PARTIAL:
            return None
        if not site.traffic.items and site.memory.baseline is None:
            return None
        damaged = {field for finding in self.findings for field in finding.fields}
        is_countable = self.is_whole and all(finding.is_mended for finding in self.findings)
        counts = {} if site.is_edited and is_countable else old.counts
        return Baseline(
            provisional=site.memory.baseline is None or (old.provisional and bool(self.findings)),
            code=site.run.code,
            profiles=self._profiles(damaged),
            queries=self._queries(damaged),
            counts=site.traffic.added_to(counts, site.run.arguments) if is_countable else counts,
        )

    def _profiles(self, damaged: set[str]) -> dict[str, Profile]:
        site = self.site
        profiles = {} if site.is_edited and self.is_whole else dict(site.baseline.profiles)
        for kind, profiler in site.profilers.items():
            old, new = site.baseline.profiles.get(kind), profiler.profile()
            profiles[kind] = merge(old, new, skip=damaged, relearn=self.relearn.get(kind, ())) if old else new
        return profiles

    def _queries(self, damaged_fields: set[str]) -> dict[str, tuple[KnownQuery, ...]]:
        site = self.site
        queries = {name: known for name, known in site.baseline.queries.items() if name not in self.dropped}
        for callback, ledger in site.ledgers.items():
            damaged: set[Query] = {f.query for f in self.findings if f.query and f.callback == callback}
            known = site.baseline.queries.get(callback, ())
            damaged |= {k.query for k in known if damaged_fields.intersection(k.fields)}
            queries[callback] = tuple(
                ledger.taught(damaged=damaged, dropped=self.dropped[callback], site_posts=site.posts)
            )
        return queries

    def _notes(self, taught: Baseline | None) -> Iterator[str]:
        site = self.site
        if site.memory.baseline is None:
            if taught:
                yield "This first run is the baseline, so check its items: vidas takes them to be right."
            else:
                yield "No baseline yet: vidas learns only from a run that gives items, with few errors, to its end."
        elif site.is_edited:
            changed = ", ".join(sorted(field for fields in self.relearn.values() for field in fields))
            yield "The spider's code has changed" + (
                f", so these fields are learned anew: {changed}." if changed else "."
            )
        if site.baseline.provisional and site.memory.baseline and not all(f.is_mended for f in self.findings):
            yield "The baseline comes from a single run. If that run was the wrong one, use `vidas baselines reset`."
        queries = (taught or site.baseline).queries.values()
        if not any(queries) and site.traffic.items:
            yield "Items are verified, but repair is not available: vidas saw no CSS or XPath query of this spider."
            return
        traced = {field for known in queries for k in known for field in k.fields}
        if untraced := sorted({field for finding in self.findings for field in finding.fields} - traced):
            yield f"Repair is not available for {', '.join(untraced)}: vidas saw no query behind it."
