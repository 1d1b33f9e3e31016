"""One run's items, judged as they arrive."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from vidas.verify.alarm import Alarm, Example, Symptom
from vidas.verify.checks import PLAIN, Check, Rate, check_sensitivity
from vidas.verify.items import Record, TruncatedRecord, parent_of, text_of
from vidas.verify.model import EXAMPLES, MIN_VALUES, Model
from vidas.verify.reader import Reader
from vidas.verify.repeats import Repeats
from vidas.verify.trail import Hit, Trail

#: Items are judged this many at a time: enough for numpy to pay off, and few enough not to hold up the reactor.
BATCH = 50
#: The detail of a missing value whose key is gone too.
_NO_KEY = "no key"
#: The symptoms of damage that adds to each value or recodes it, so that different values stay different.
_VALUES_KEPT = frozenset({Symptom.GARBLED, Symptom.MARKUP, Symptom.GLUED})

#: By sign: the values that showed it, and how many could have.
_Found = dict[Check, tuple[Sequence[Hit], int]]


class _Row(NamedTuple):
    record: Record
    #: The text of each field that has any.
    texts: dict[str, str]
    url: str
    is_repeat: bool


class RunChecker:
    """Judges one run against `model`, in bounded memory.

    A `sensitivity` above 1 raises alarms on less damage and sooner; below 1, on more and later. From 0.25 to 4 is sane.
    """

    def __init__(self, model: Model, *, sensitivity: float = 1.0) -> None:
        self._model = model
        self._sensitivity = check_sensitivity(sensitivity)
        self._trails = {
            path: {
                sign: Trail(sign, usual, own.longest.get(sign, 0), sensitivity=sensitivity)
                for sign, usual in own.usual.items()
            }
            for path, own in model.fields.items()
        }
        self._pending: list[_Row] = []
        self._items = 0
        self._filled = dict.fromkeys(model.fields, 0)
        self._previous = dict.fromkeys(model.fields, "")
        self._raised: set[str] = set()
        self._repeats = Repeats()
        self._repeated = 0
        self._repeat_examples: list[Example] = []

    def add(self, record: Record, url: str = "") -> Sequence[Alarm]:
        """Take the run's next item, and give the alarms that it newly raises: at most one for a field in a run.

        An alarm takes a hundred or more damaged items to come this way. `alarms` needs far fewer.
        """
        texts = _texts(record)
        is_repeat = self._repeats.seen(record)
        self._pending.append(_Row(record, texts, url, is_repeat))
        self._repeated += is_repeat
        if is_repeat and len(self._repeat_examples) < EXAMPLES:
            self._repeat_examples.append(Example(text_of(tuple(texts.values())), url))
        if len(self._pending) < BATCH:
            return ()
        self._judge()
        alarms = []
        for path, trails in self._trails.items():
            is_new = path not in self._raised and any(
                trail.onset is not None for trail in trails.values()
            )
            if is_new and (alarm := self._field_alarm(path)):
                self._raised.add(path)
                alarms.append(alarm)
        return alarms

    def suspect_fields(self, record: Record) -> list[tuple[str, str]]:
        """The fields of one item that look damaged, each with the reason. The item is not counted.

        A field is doubted if its damage is plain in a single value, or if it shows the sign of an alarm that `add`
        has raised. The answer is the same just before the item is added and just after, unless that raises an alarm.
        """
        row = _Row(record, _texts(record), url="", is_repeat=False)
        return [(path, reason) for path in self._trails if (reason := self._doubt(path, row))]

    def alarms(self) -> list[Alarm]:
        """The findings of the run, if it ends here. They cover every field that `add` has named."""
        self._judge()
        alarms = [alarm for path in self._trails if (alarm := self._field_alarm(path))]
        # Records also repeat when the fields that told them apart have lost their values, and that is the finding.
        if all(alarm.symptom in _VALUES_KEPT for alarm in alarms) and (
            repeated := self._repeat_alarm()
        ):
            alarms.append(repeated)
        return alarms

    def unjudged(self) -> list[str]:
        """The fields with too few values to judge, in the baseline or in this run."""
        named = {alarm.field for alarm in self.alarms()}
        scarce = [
            path
            for path, filled in self._filled.items()
            if filled < MIN_VALUES and path not in named
        ]
        return [*self._model.unjudged, *scarce]

    def _judge(self) -> None:
        batch, self._pending = self._pending, []
        if not batch:
            return
        for path, trails in self._trails.items():
            filled = [row for row in batch if path in row.texts]
            found = self._find(path, batch, self._previous[path])
            for sign, trail in trails.items():
                trail.add(*found.get(sign, ((), len(filled))), position=self._items)
            if filled:
                self._previous[path] = filled[-1].texts[path]
            self._filled[path] += len(filled)
        self._items += len(batch)

    def _doubt(self, path: str, row: _Row) -> str:
        trails = self._trails[path]
        raised = [trail for trail in trails.values() if trail.onset is not None]
        # Some signs show only beside the value before. A damaged one stands in for it, or else the value itself.
        damaged = (
            trail.examples(1)[0].value for trail in raised if trail.sign is not Check.MISSING
        )
        found = self._find(path, [row], next(damaged, row.texts.get(path, "")))
        for sign, trail in trails.items():
            hits, _ = found.get(sign, ((), 0))
            if hits and (trail in raised or (sign in PLAIN and trail.is_unprecedented)):
                return f"{_phrase(sign, hits[0].detail)}; {sign.contrast(trail.usual)}"
        return ""

    def _find(self, path: str, rows: list[_Row], previous: str) -> _Found:
        """Every sign in one field of `rows`, which follow the value `previous`."""
        filled = [row for row in rows if path in row.texts]
        found = self._read(path, filled, previous) | self._compare(path, filled, previous)
        missing = [
            hit for row in rows if path not in row.texts and (hit := self._missing(path, row))
        ]
        found[Check.MISSING] = missing, len(filled) + len(missing)
        return found

    def _read(self, path: str, rows: list[_Row], previous: str) -> _Found:
        """The signs that show in the values themselves."""
        texts = [row.texts[path] for row in rows]
        hits = defaultdict(list)
        for row, text, signs in zip(
            rows, texts, self._model.reader.read(path, texts, previous), strict=True
        ):
            for sign, detail in signs.items():
                if sign in self._trails[path]:
                    hits[sign].append(Hit(detail, text, row.url))
        return {sign: (own, len(rows)) for sign, own in hits.items()}

    def _compare(self, path: str, rows: list[_Row], previous: str) -> _Found:
        """The signs that show only beside the rest of the item, or the item before."""
        own, reader = self._model.fields[path], self._model.reader
        if not isinstance(reader, Reader):  # The published methods see one value at a time.
            return {}
        norm, peers = reader.norms[path], reader.peers(path)
        stuck, tailless, joined = [], [], []
        chances = 0
        for row in rows:
            text = row.texts[path]
            # A record that repeats as a whole does not single out this field.
            if previous and not (row.is_repeat and len(row.texts) > 1):
                chances += 1
                if text == previous:
                    stuck.append(Hit(text, text, row.url))
            if Check.TAILLESS in own.usual and len(row.record[path]) == 1:
                tailless.append(Hit("", text, row.url))
            others = [(peer, row.texts[peer]) for peer in peers if peer in row.texts]
            if neighbour := norm.neighbour(text, others, own.starts_with, own.ends_with):
                joined.append(Hit(neighbour, text, row.url))
            previous = text
        return {
            Check.STUCK: (stuck, chances),
            Check.TAILLESS: (tailless, len(rows)),
            Check.NEIGHBOUR: (joined, len(rows)),
        }

    def _missing(self, path: str, row: _Row) -> Hit | None:
        """How the field is missing; None if it was not read, or is a key of a table with other keys for this item."""
        if isinstance(row.record, TruncatedRecord) and row.record.may_have_lost(path):
            return None
        holder = path
        while holder and holder not in row.record:
            holder = parent_of(holder)
        if holder:
            return Hit("", "", row.url)
        parent = parent_of(path)
        if parent and any(
            key.startswith(f"{parent}.") and key not in self._model.paths for key in row.record
        ):
            return None
        return Hit(_NO_KEY, "", row.url)

    def _field_alarm(self, path: str) -> Alarm | None:
        for sign, trail in self._trails[path].items():
            values = self._items if sign is Check.MISSING else self._filled[path]
            if values >= MIN_VALUES and trail.stands_out():
                phrase = _phrase(sign, trail.detail)
                onset = f", from about item {trail.onset + 1:,}" if trail.onset else ""
                return Alarm(
                    field=path,
                    symptom=Symptom.ABSENT if _is_absent(sign, trail.detail) else sign.symptom,
                    reason=f"{phrase} in {trail.found} items{onset}; {sign.contrast(trail.usual)}",
                    share=trail.found.share,
                    before=self._model.fields[path].examples,
                    after=trail.examples(EXAMPLES),
                )
        return None

    def _repeat_alarm(self) -> Alarm | None:
        found = Rate(self._repeated, self._items)
        if self._items < MIN_VALUES or not Check.REPEATED.stands_out(
            found, self._model.repeats(self._items), self._sensitivity
        ):
            return None
        reason = f"the records repeat: {found} items are the same as an earlier one"
        return Alarm(
            symptom=Symptom.REPEATED,
            reason=reason,
            share=found.share,
            after=tuple(self._repeat_examples),
        )


def _texts(record: Record) -> dict[str, str]:
    return {path: text_of(values) for path, values in record.items() if values}


def _is_absent(sign: Check, detail: str) -> bool:
    return sign is Check.MISSING and detail == _NO_KEY


def _phrase(sign: Check, detail: str) -> str:
    return "is absent" if _is_absent(sign, detail) else sign.describe(detail)
