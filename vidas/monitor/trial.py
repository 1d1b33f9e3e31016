"""The trial of a repair: the items that come of it have the last word."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence

from vidas.documents.query import Query
from vidas.monitor.baseline import KnownQuery
from vidas.monitor.page import CallbackTrace, CheckedItem, PageCheck
from vidas.monitor.repairs import Mode, Repair
from vidas.words import quoted

#: This many pages try a repair at a time, and must pass or fail to settle it.
_TRIAL_PAGES = 2
#: Pages stop waiting for a trial that this many have left undecided.
_MOST_PAGES = 8
#: After this many pages, the verifier's alarms on the whole run take over from it.
_JUDGED_PAGES = 32
#: Pages in a row that give nothing are the repair's doing once chance explains them less than this.
_CHANCE = 0.01
#: A callback that gave nothing on a smaller share of its pages than this is not expected to raise.
_SELDOM = 0.1
_NOTHING = "the callback yielded nothing"


class Trials:
    """Says which of a callback's repairs may answer for their queries, and puts those on trial."""

    def __init__(
        self, queries: Sequence[KnownQuery], accepted: Collection[Repair], mode: Mode
    ) -> None:
        self._queries = {known.query: known for known in queries}
        self._accepted = accepted
        self._mode = mode
        #: The queries whose hits, or what is found under them, may feed a request other than a GET.
        self._posting = {
            step for known in queries if known.may_post for step in known.query.lineage
        }
        self._trials: dict[Repair, Trial] = {}
        #: The trials that each page on its way through the callback takes part in, by its number.
        self._joined: dict[int, dict[Query, Trial]] = {}

    def applies(self, repair: Repair) -> bool:
        """Return whether a repair may answer for its query now."""
        if repair in self._accepted:
            return self._mode is not Mode.OFF
        has_failed = repair in self._trials and self._trials[repair].failure
        is_barred = repair.doubt or has_failed or repair.query in self._posting
        return self._mode is Mode.APPLY and not is_barred

    def _open_trials(self, check: PageCheck) -> dict[Query, Trial]:
        trials = {}
        for query, repair in check.plan.items():
            if repair.replacement and repair not in self._accepted and self.applies(repair):
                if repair not in self._trials:
                    self._trials[repair] = Trial(self._queries[query], self._queries.values())
                if not self._trials[repair].is_over:
                    trials[query] = self._trials[repair]
        return trials

    def must_wait(self, check: PageCheck) -> bool:
        """Return whether other pages are still trying a repair that this one would use."""
        return any(trial.is_full for trial in self._open_trials(check).values())

    def join(self, check: PageCheck) -> None:
        """Count a page among those that are trying its repairs."""
        for query, trial in self._open_trials(check).items():
            self._joined.setdefault(check.number, {})[query] = trial
            trial.running += 1

    def has_joined(self, check: PageCheck) -> bool:
        """Return whether a page is trying any repair."""
        return check.number in self._joined

    def leave(self, check: PageCheck, trace: CallbackTrace) -> None:
        """Judge the repairs that a page tried by what its callback did."""
        for query, trial in self._joined.pop(check.number, {}).items():
            trial.running -= 1
            values = check.values_of(query)
            if values and query in trace.uses and query in trace.applied:
                trial.judge(trace.checked, values, has_output=trace.has_output, error=trace.error)

    def close(self) -> dict[Repair, str]:
        """Decide the open trials, and return why each withdrawn repair failed."""
        for trial in self._trials.values():
            trial.close()
        return {repair: trial.failure for repair, trial in self._trials.items() if trial.failure}


class Trial:
    """Judges one repair by what its callback does with it, page after page."""

    def __init__(self, known: KnownQuery, others: Collection[KnownQuery]) -> None:
        """`others` are all of the callback's queries."""
        #: Why the repair was withdrawn; empty while it stands.
        self.failure = ""
        #: How many pages are trying it now.
        self.running = 0
        self._known = known
        self._traced = {field for other in others for field in other.fields}
        below = [other for other in others if known.query in other.query.lineage[:-1]]
        self._fields_below = {field for other in below for field in other.fields}
        self._is_untraced = not (known.fields or self._fields_below or known.usual.is_link)
        self._pages = self._passed = self._suspect = self._fruitless = 0
        self._reasons: Counter[str] = Counter()

    @property
    def is_over(self) -> bool:
        """Whether it takes no more pages."""
        return bool(self.failure) or self._pages >= _JUDGED_PAGES

    @property
    def is_full(self) -> bool:
        """Whether further pages should wait for those that are trying the repair."""
        has_passed = self._passed >= _TRIAL_PAGES and self._passed > self._suspect
        is_open = not (self.failure or has_passed or self._pages >= _MOST_PAGES)
        # They go in rounds, so that no third page starts while the second is still out.
        return (
            is_open
            and self.running > 0
            and self.running + self._pages % _TRIAL_PAGES >= _TRIAL_PAGES
        )

    def judge(
        self, items: Sequence[CheckedItem], values: Collection[str], *, has_output: bool, error: str
    ) -> None:
        """Take in a page on which the repair found `values`, and perhaps withdraw the repair."""
        self._pages += 1
        faults = [fault for item in items if (fault := self._fault_in(item, values))]
        if error or not has_output:
            self._reasons[f"the callback raised {error}" if error else _NOTHING] += 1
            # A callback that often gave nothing before may be failing for reasons of its own.
            if error and self._known.idle_share < _SELDOM:
                self._suspect += 1
            else:
                self._fruitless += 1
        elif 2 * len(faults) > len(items):
            self._suspect += min(len(faults), _TRIAL_PAGES)
            self._reasons[faults[0]] += 1
        else:
            self._passed += 1
        self._settle(least=_TRIAL_PAGES, chance=_CHANCE)

    def close(self) -> None:
        """Decide on the pages that there were, as no more will come."""
        self._settle(least=1, chance=0.5)

    def _settle(self, *, least: int, chance: float) -> None:
        if self.failure:
            return
        is_fruitless = self._fruitless and self._known.idle_share**self._fruitless < chance
        is_suspect = self._suspect >= least and self._suspect > self._passed
        if is_suspect or (is_fruitless and not self._passed):
            self.failure = self._reasons.most_common(1)[0][0]

    def _fault_in(self, item: CheckedItem, values: Collection[str]) -> str:
        """Return what is wrong with the fields that come of the repair, if anything is."""
        known = self._known
        own = set(item.suspects) - self._traced if self._is_untraced else set(known.fields)
        below = self._fields_below.intersection(item.suspects)
        # Rows are not to blame for a field or two that the queries under them no longer find.
        if 2 * len(below) > len(self._fields_below):
            own |= below
        for field in sorted(own.intersection(item.suspects)):
            # The repair may have found something for one row of a page, and not for another.
            # A position whose column has gone is rightly empty.
            is_due = known.usual.is_required or field not in known.fields
            if item.record.get(field) or (is_due and not known.usual.order):
                return f"{field} {item.suspects[field]}"
        for field in item.reformatted.intersection(known.fields):
            # The site may write a value in a new way. The callback must not be what mangles it.
            if item.record[field][0] not in values:
                return f"{field} has a form that it never had: {quoted(item.record[field][0], 40)}"
        return ""
