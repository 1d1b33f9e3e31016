"""Monitoring one spider on one site for one run: its callbacks, its items and its requests."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Sequence
from functools import cached_property, partial

from vidas.documents import typed_values
from vidas.documents.json.scripts import LINKED_DATA
from vidas.documents.json.usage import parses_json
from vidas.documents.page import Page
from vidas.monitor.alarms import Finding, field_finding
from vidas.monitor.baseline import Baseline, Sample
from vidas.monitor.callback import CallbackMonitor
from vidas.monitor.exceptions import Raised, compared
from vidas.monitor.forms.monitor import FormMonitor
from vidas.monitor.json.callback import JsonCheck, JsonMonitor
from vidas.monitor.json.paths import name_for
from vidas.monitor.page import CallbackTrace, CheckedItem, PageCheck
from vidas.monitor.pipelines import exported_kind
from vidas.monitor.repairs import Repair
from vidas.monitor.run import Run, SiteState
from vidas.monitor.summary import ItemSummary, SiteSummary, Traffic
from vidas.monitor.violations import Violation, ViolationCounts
from vidas.safety import scrub
from vidas.verify.alarm import Alarm, Symptom
from vidas.verify.checker import RunChecker
from vidas.verify.comparison import compare
from vidas.verify.items import Record, SizeLimit, without
from vidas.verify.profile import Profile, Profiler
from vidas.verify.units import UnitCounter

_MAX_FILLED_FIELDS = 10_000
#: A field has a fixed form if its values, with their numbers set aside, come this often each.
_VALUES_A_FORM = 8
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_MAX_REPLIES = 10


class SiteMonitor:
    """Verifies a site's items, and keeps a `CallbackMonitor` for each callback that gets pages."""

    def __init__(
        self,
        domain: str,
        state: SiteState,
        run: Run,
        others_repairs: Callable[[], Sequence[Repair]] = tuple,
    ) -> None:
        """`others_repairs` returns the repairs that the run's other workers have made so far."""
        self.domain = domain
        self.traffic = Traffic()
        self.forms = FormMonitor(state, run)
        self.callbacks: dict[str, CallbackMonitor] = {}
        self._json: dict[str, JsonMonitor] = {}
        self._state, self._run = state, run
        self._baseline = state.baseline or Baseline()
        self._edit = state.edit(run)
        self._violations = ViolationCounts()
        self._profilers: dict[str, Profiler] = {}
        #: For an exported kind with no profile of its own, the one from before the pipelines.
        self._stand_ins: dict[str, Profile] = {}
        self._checkers = {
            kind: RunChecker(model, sensitivity=run.sensitivity)
            for kind, model in state.models.items()
        }
        #: The fields that had a value in any item.
        self._filled: set[str] = set()
        #: Whether the spider sent anything but GET requests.
        self._posts = False
        self._replies: dict[str, Sample] = {}
        #: The units named by the first replies that gave items.
        self.units = UnitCounter()
        self._others_repairs = others_repairs
        self._repairs_received = 0

    def callback(self, name: str) -> CallbackMonitor:
        """Return the monitor of a callback, which is made on first use."""
        if name not in self.callbacks:
            self.callbacks[name] = CallbackMonitor(name, self._state, self._run)
            for repair in self._others_repairs()[: self._repairs_received]:
                self.callbacks[name].receive(repair)
        return self.callbacks[name]

    def json(self, callback: str, *, in_scripts: bool) -> JsonMonitor:
        """Return the monitor of a callback's replies or scripts, which is made on first use."""
        name = name_for(callback, in_scripts=in_scripts)
        if name not in self._json:
            takes_first = partial(self._takes_first_block, callback)
            self._json[name] = JsonMonitor(name, self._state, self._run, takes_first)
            for repair in self._others_repairs()[: self._repairs_received]:
                self._json[name].receive(repair)
        return self._json[name]

    def _takes_first_block(self, callback: str) -> bool:
        return any(
            stats.reading.first_only and LINKED_DATA in query.expression.text
            for query, stats in self.callback(callback).stats.queries.items()
        )

    @cached_property
    def reads_scripts(self) -> bool:
        """Whether the spider may read JSON from the scripts of pages."""
        return parses_json(self._run.modules)

    def expects_json(self, callback: str, url: str) -> bool:
        """Return whether a callback used to get JSON from an address like this one."""
        known = self._baseline.queries.get(name_for(callback, in_scripts=False), ())
        if not known or self._baseline.queries.get(callback):
            return False
        return url.partition("?")[0] in (old.partition("?")[0] for old in known[0].usual.records)

    @property
    def monitors(self) -> dict[str, CallbackMonitor | JsonMonitor]:
        """The monitors of pages and of JSON, by the names that their queries are kept under."""
        return {**self.callbacks, **self._json}

    def receive_repairs(self) -> None:
        """Hand the callbacks the repairs that other workers have made since the last call."""
        for repair in self._others_repairs()[self._repairs_received :]:
            self._repairs_received += 1
            if monitor := self.monitors.get(repair.callback):
                monitor.receive(repair)

    def repairs_made(self) -> tuple[Repair, ...]:
        """Return the repairs that this worker has made in this run."""
        return tuple(repair for monitor in self.monitors.values() for repair in monitor.made)

    def start_page(self, check: PageCheck) -> None:
        """Count a block page. That cannot wait for its callback, which may close the spider."""
        self.traffic.says_empty |= check.says_empty
        if check.is_block_page:
            words = typed_values.remove(scrub(" ".join(check.page.texts)))[:120]
            self.traffic.note(Symptom.BLOCKED, words, check.page.url)

    def end_page(self, callback: str, check: PageCheck, trace: CallbackTrace) -> None:
        """Take in what a callback did with a page."""
        self._posts |= not all(request.is_get for request in trace.requests)
        if isinstance(check, JsonCheck):
            self._json[callback].end_page(check, trace)
        else:
            self.callbacks[callback].end_page(check, trace)

    def wants_reply(self, callback: str) -> bool:
        """Return whether a callback has no sample yet that an exception could be explained by."""
        monitor = self.callbacks.get(callback)
        has_sample = callback in self._replies or (monitor and monitor.stats.samples)
        return not has_sample and len(self._replies) < _MAX_REPLIES

    def keep_reply(self, callback: str, reply: Page) -> None:
        """Keep a reply that a callback has read without an exception."""
        self._replies[callback] = Sample.of(reply)

    def explain_exception(self, callback: str, raised: Raised, reply: Page) -> None:
        """Compare the reply on which a callback first raised with one that it used to read."""
        self.traffic.exceptions[callback] = compared(raised, reply, callback, self._state)

    def add_item(self, kind: str, record: Record, url: str = "") -> list[Finding]:
        """Verify an item, and return the alarms that it newly raises."""
        self.traffic.kinds[kind] = self.traffic.kinds.get(kind, 0) + 1
        record = without(record, self._run.ignored)
        if kind not in self._profilers:
            self._profilers[kind] = Profiler(arguments=self._run.arguments)
        self._profilers[kind].add(record, url)
        if len(self._filled) < _MAX_FILLED_FIELDS:
            self._filled.update(name for name, values in record.items() if values)
        if kind not in self._checkers:
            return []
        findings = []
        for alarm in self._unignored(self._checkers[kind].add(record, url)):
            for monitor in self.callbacks.values():
                monitor.flag(alarm.field)
            if not self._edit.explains(alarm):
                findings.append(field_finding(kind, alarm))
        return findings

    def add_export(self, kind: str, record: Record, url: str, *, is_changed: bool) -> None:
        """Verify an item as it left the pipelines. It costs nothing until they change one."""
        name = exported_kind(kind)
        if name not in self._profilers:
            if not (is_changed or name in self._checkers):
                return
            self._profilers[name] = Profiler(arguments=self._run.arguments)
            # If the same pipelines have never changed such items, they should look as before.
            is_as_before = self._run.pipelines == self._baseline.pipelines
            if name not in self._checkers and kind in self._checkers and is_as_before:
                model = self._state.models[kind]
                self._checkers[name] = RunChecker(model, sensitivity=self._run.sensitivity)
                self._stand_ins[name] = self._baseline.profiles[kind]
        record = without(record, self._run.ignored)
        self._profilers[name].add(record, url)
        if name in self._checkers:
            self._checkers[name].add(record, url)

    def add_violations(self, violations: Sequence[Violation], url: str) -> list[Violation]:
        """Count the rules that one item breaks, and return those that are not ignored."""
        counted = [one for one in violations if not self._run.ignores(one.field)]
        self._violations.add(counted, url)
        return counted

    def _unignored(self, alarms: Sequence[Alarm]) -> tuple[Alarm, ...]:
        return tuple(alarm for alarm in alarms if not self._run.ignores(alarm.field))

    def limits_passed(self, kind: str) -> Collection[SizeLimit]:
        """Return the limits on size that the items of a kind have passed."""
        return self._profilers[kind].cuts

    def suspect_fields(self, kind: str, record: Record) -> dict[str, str]:
        """Return the fields of one item that look damaged, each with the reason."""
        if not self._can_judge(kind):
            return {}
        suspects = self._checkers[kind].suspect_fields(without(record, self._run.ignored))
        return {field: reason for field, reason in suspects if self._is_judged(field)}

    def check_for_trial(self, kind: str, record: Record) -> CheckedItem:
        """Return the verifier's judgement of an item that came of a repair."""
        # The verifier leaves a field with few values alone, but its profile still tells this much.
        known = self._baseline.profiles[kind].fields if self._can_judge(kind) else {}
        fields = {path: own for path, own in known.items() if not self._edit.touches(path)}
        emptied = {
            path: "is empty; it was always filled"
            for path, field in fields.items()
            if record.get(path) == () and field.origin.filled == field.origin.items
        }
        reformatted = (
            path
            for path, field in fields.items()
            if record.get(path) and _has_new_form(record[path][0], field.origin.sample)
        )
        suspects = emptied | self.suspect_fields(kind, record)
        return CheckedItem(record, suspects, frozenset(reformatted))

    def _can_judge(self, kind: str) -> bool:
        # After an edit there is no telling, until the fields are learned anew.
        return kind in self._checkers and not self._edit.is_general

    def _is_judged(self, field: str) -> bool:
        return not (self._run.ignores(field) or self._edit.touches(field))

    def summary(self) -> SiteSummary:
        """Return all that was seen, once the crawl has ended."""
        return SiteSummary(
            traffic=self.traffic,
            callbacks={name: monitor.summary() for name, monitor in self.monitors.items()},
            kinds={kind: self._item_summary(kind) for kind in self._checkers | self._profilers},
            filled=frozenset(self._filled),
            posts=self._posts,
            replies=self._replies,
            violations=self._violations,
            forms=self.forms.summary(),
        )

    def _item_summary(self, kind: str) -> ItemSummary:
        profile = self._profilers.get(kind, Profiler()).profile(self.units.means())
        items, checker = profile.items, self._checkers.get(kind)
        old, run = (self._stand_ins | self._baseline.profiles).get(kind, Profile()), self._run
        alarms = checker.alarms() if checker else []
        alarms = compare(old, profile, alarms, sensitivity=run.sensitivity, ignored=run.ignored)
        filled = dict.fromkeys(old.fields, 0.0)
        for name, field in profile.fields.items():
            filled[name] = field.origin.filled
        return ItemSummary(
            items=items,
            profile=profile,
            alarms=self._unignored(alarms),
            unjudged=frozenset(checker.unjudged() if checker else ()),
            filled={name: count for name, count in filled.items() if not self._run.ignores(name)},
        )


def _has_new_form(value: str, sample: Sequence[tuple[str, ...]]) -> bool:
    """Return whether a field of numbers in a fixed form, such as ``$0``, has another form now."""
    forms = {_NUMBER.sub("0", values[0]) for values in sample}
    is_fixed = len(sample) >= _VALUES_A_FORM * len(forms) and all("0" in form for form in forms)
    return bool(sample) and is_fixed and _NUMBER.sub("0", value) not in forms
