"""Judges one run's items as they arrive, and raises its alarms."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from vidas.verify.alarm import Alarm, Example, Symptom
from vidas.verify.checks import Check, CusumCounter, Failure, Rate, validate_sensitivity
from vidas.verify.items import Record, RepeatDetector, TruncatedRecord, parent_of, text_of
from vidas.verify.model import EXAMPLES, MIN_VALUES, Model
from vidas.verify.value_checker import ValueChecker

#: Items are judged this many at a time: enough for NumPy to pay off, and few enough not to hold up
#: the reactor.
BATCH = 50
#: The detail of a missing value whose key is gone too.
_NO_KEY = "no key"
#: The symptoms of damage that adds to each value or recodes it, so different values stay different.
_VALUES_KEPT = frozenset({Symptom.GARBLED, Symptom.MARKUP, Symptom.GLUED})

_Failures = defaultdict[Check, list[Failure]]


class _Row(NamedTuple):
    """An item that waits to be judged."""

    record: Record
    #: The text of each field that has any.
    texts: dict[str, str]
    url: str = ""
    is_repeat: bool = False


class RunChecker:
    """Judges one run against `model`, in bounded memory.

    A `sensitivity` above 1 raises alarms sooner and on less damage, and one below 1 later and on
    more. From 0.25 to 4 is sane.
    """

    def __init__(self, model: Model, *, sensitivity: float = 1.0) -> None:
        self._model = model
        self._sensitivity = validate_sensitivity(sensitivity)
        self._counters = {
            path: [
                CusumCounter(
                    check,
                    usual,
                    history.longest.get(check, 0),
                    sensitivity=sensitivity,
                    floor=history.floors.get(check, 0.0),
                )
                for check, usual in history.usual.items()
            ]
            for path, history in model.fields.items()
        }
        self._pending: list[_Row] = []
        self._items = 0
        self._filled = dict.fromkeys(model.fields, 0)
        self._previous = dict.fromkeys(model.fields, "")
        self._raised: set[str] = set()
        self._repeats = RepeatDetector()
        self._repeated = 0
        self._repeat_examples: list[Example] = []

    def add(self, record: Record, url: str = "") -> Sequence[Alarm]:
        """Take the run's next item, and return the alarms that it newly raises.

        A field raises at most one in a run, and only after a hundred or more damaged items.
        `alarms` needs far fewer.
        """
        row = _Row(record, _texts(record), url, self._repeats.seen(record))
        self._pending.append(row)
        self._repeated += row.is_repeat
        if row.is_repeat and len(self._repeat_examples) < EXAMPLES:
            self._repeat_examples.append(Example(text_of(tuple(row.texts.values())), url))
        if len(self._pending) < BATCH:
            return ()
        self._count_pending()
        alarms = []
        for path, counters in self._counters.items():
            has_onset = any(counter.onset is not None for counter in counters)
            if has_onset and path not in self._raised and (alarm := self._field_alarm(path)):
                self._raised.add(path)
                alarms.append(alarm)
        return alarms

    def suspect_fields(self, record: Record) -> list[tuple[str, str]]:
        """Return the fields of one item that look damaged, each with the reason.

        A field is suspect if its damage is plain in a single value, or if it fails a check for
        which `add` has raised an alarm. The item is not counted, and the answer is the same just
        before it is added and just after, unless that raises an alarm.
        """
        row = _Row(record, _texts(record))
        return [(path, reason) for path in self._counters if (reason := self._suspicion(path, row))]

    def alarms(self) -> list[Alarm]:
        """Return the run's alarms if it ends here. They cover every field that `add` has named."""
        self._count_pending()
        alarms = [alarm for path in self._counters if (alarm := self._field_alarm(path))]
        # Records also repeat when the fields that told them apart have lost their values. Then the
        # loss is the finding.
        values_kept = all(alarm.symptom in _VALUES_KEPT for alarm in alarms)
        if values_kept and (repeated := self._repeat_alarm()):
            alarms.append(repeated)
        return alarms

    def unjudged(self) -> list[str]:
        """Return the fields with too few values to judge, in the baseline or in this run."""
        named = {alarm.field for alarm in self.alarms()}
        scarce = [path for path, filled in self._filled.items() if filled < MIN_VALUES]
        return [*self._model.unjudged, *(path for path in scarce if path not in named)]

    def _count_pending(self) -> None:
        batch, self._pending = self._pending, []
        if not batch:
            return
        for path, counters in self._counters.items():
            filled = [row for row in batch if path in row.texts]
            failures, totals = self._run_checks(path, batch, self._previous[path])
            for counter in counters:
                total = totals.get(counter.check, len(filled))
                counter.add(failures[counter.check], total, position=self._items)
            if filled:
                self._previous[path] = filled[-1].texts[path]
            self._filled[path] += len(filled)
        self._items += len(batch)

    def _suspicion(self, path: str, row: _Row) -> str:
        """Return why the field is suspect in `row`, or nothing."""
        # Some checks compare with the value before. A damaged one stands in for that, or else the
        # value itself.
        previous = row.texts.get(path, "")
        for counter in self._counters[path]:
            if counter.onset is not None and counter.check is not Check.MISSING:
                _, (damaged,) = counter.examples(1)
                previous = damaged.value
                break
        failures, _ = self._run_checks(path, [row], previous)
        for counter in self._counters[path]:
            if (failed := failures.get(counter.check)) and counter.is_one_failure_suspect():
                _, phrase = _describe(counter.check, failed[0].detail)
                return f"{phrase}; {counter.check.describe_baseline(counter.usual)}"
        return ""

    def _run_checks(
        self, path: str, rows: list[_Row], previous: str
    ) -> tuple[_Failures, dict[Check, int]]:
        """Return one field's failures in `rows`, which follow the value `previous`.

        With them comes the number of items tested, for each check that does not test exactly those
        in which the field is filled.
        """
        values = self._model.value_checker
        filled = [row for row in rows if path in row.texts]
        texts = [row.texts[path] for row in filled]
        failures: _Failures = defaultdict(list)
        for row, failed in zip(filled, values.check(path, texts, previous), strict=True):
            for check, detail in failed.items():
                failures[check].append(Failure(detail, row.texts[path], row.url))
        for row in rows:
            if path not in row.texts and (how := self._how_missing(path, row.record)) is not None:
                failures[Check.MISSING].append(Failure(how, "", row.url))
        totals = {Check.MISSING: len(filled) + len(failures[Check.MISSING]), Check.STUCK: 0}
        if not isinstance(values, ValueChecker):  # A published method sees one value at a time.
            return failures, totals
        history = self._model.fields[path]
        for row, text in zip(filled, texts, strict=True):
            # A record that repeats as a whole does not single out this field.
            if previous and not (row.is_repeat and len(row.texts) > 1):
                totals[Check.STUCK] += 1
                if text == previous:
                    failures[Check.STUCK].append(Failure(text, text, row.url))
            if Check.NOT_A_LIST in history.usual and len(row.record[path]) == 1:
                failures[Check.NOT_A_LIST].append(Failure("", text, row.url))
            if joined := values.joined_field(
                path, row.texts, history.starts_with, history.ends_with
            ):
                failures[Check.FIELD_JOINED].append(Failure(joined, text, row.url))
            previous = text
        return failures, totals

    def _how_missing(self, path: str, record: Record) -> str | None:
        """Return the detail of an unfilled field's failure, or None if it does not count as one."""
        if isinstance(record, TruncatedRecord) and record.may_have_lost(path):
            return None
        holder = path
        while holder and holder not in record:
            holder = parent_of(holder)
        if holder:  # The key is there and empty, or a key above it is.
            return ""
        # A mapping with keys never seen before is a table, whose keys differ from item to item.
        if parent := parent_of(path):
            siblings = (key for key in record if key.startswith(f"{parent}."))
            if not self._model.paths.issuperset(siblings):
                return None
        return _NO_KEY

    def _field_alarm(self, path: str) -> Alarm | None:
        for counter in self._counters[path]:
            check = counter.check
            if self._is_alarming(path, counter):
                detail, examples = counter.examples(EXAMPLES)
                symptom, phrase = _describe(check, detail)
                onset = f", from about item {counter.onset + 1:,}" if counter.onset else ""
                before = check.describe_baseline(counter.usual)
                return Alarm(
                    field=path,
                    symptom=symptom,
                    reason=f"{phrase} in {counter.found} items{onset}; {before}",
                    share=counter.found.share,
                    before=self._model.fields[path].examples,
                    after=examples,
                    may_be_drift=check is Check.UNLIKE,
                )
        return None

    def _is_alarming(self, path: str, counter: CusumCounter) -> bool:
        if self._items < MIN_VALUES:
            return counter.fails_throughout(was_damaged=self._model.fields[path].was_damaged)
        tested = self._items if counter.check is Check.MISSING else self._filled[path]
        return tested >= MIN_VALUES and counter.is_alarming()

    def _repeat_alarm(self) -> Alarm | None:
        if self._items < MIN_VALUES:
            return None
        found, usual = Rate(self._repeated, self._items), self._model.usual_repeats(self._items)
        if not Check.REPEATED.is_alarming(found, usual, self._sensitivity):
            return None
        return Alarm(
            symptom=Symptom.REPEATED,
            reason=f"the records repeat: {found} items are the same as an earlier one",
            share=found.share,
            after=tuple(self._repeat_examples),
        )


def _texts(record: Record) -> dict[str, str]:
    return {path: text_of(values) for path, values in record.items() if values}


def _describe(check: Check, detail: str) -> tuple[Symptom, str]:
    """Return the symptom of a failure, and the phrase that says what is wrong."""
    if check is Check.MISSING and detail == _NO_KEY:
        return Symptom.ABSENT, "is absent"
    return check.symptom, check.describe(detail)
