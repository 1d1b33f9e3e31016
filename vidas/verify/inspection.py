"""One run's items, judged as they arrive."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from vidas.verify.alarm import Alarm, Example, Symptom
from vidas.verify.model import MIN_VALUES, Model, Signs
from vidas.verify.profile import Repeats
from vidas.verify.record import Record, parent_of, text_of
from vidas.verify.signs import Rate, Sign

BATCH = 50


@dataclass(slots=True)
class _Count:
    hits: int = 0
    details: Counter[str] = field(default_factory=Counter)
    examples: list[Example] = field(default_factory=list)


class Inspection:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._pending: list[tuple[Record, str]] = []
        self._items = self._repeated = 0
        self._repeats = Repeats()
        self._filled = Counter[str]()
        self._previous: dict[str, str] = {}
        self._counts = {path: {sign: _Count() for sign in own.usual} for path, own in model.fields.items()}

    def add(self, record: Record, url: str = "") -> Sequence[Alarm]:
        self._pending.append((record, url))
        self._repeated += self._repeats.seen(record)
        if len(self._pending) == BATCH:
            self._judge()
        return ()

    def alarms(self) -> list[Alarm]:
        self._judge()
        alarms = []
        for path, own in self._model.fields.items():
            for sign, count in self._counts[path].items():
                found = Rate(count.hits, self._items if sign is Sign.MISSING else self._filled[path])
                if found.total >= MIN_VALUES and sign.stands_out(found, own.usual[sign]):
                    detail = count.details.most_common(1)[0][0]
                    symptom = Symptom.ABSENT if sign is Sign.MISSING and detail else sign.symptom
                    reason = f"{sign.phrase.format(detail)} in {found.hits} of {found.total} items"
                    after = tuple(count.examples)
                    alarms.append(
                        Alarm(
                            field=path,
                            symptom=symptom,
                            reason=reason,
                            share=found.share,
                            before=own.examples,
                            after=after,
                        )
                    )
                    break
        return alarms

    def unjudged(self) -> list[str]:
        self._judge()
        return [*self._model.unjudged, *(path for path in self._model.fields if self._items < MIN_VALUES)]

    def _judge(self) -> None:
        batch, self._pending = self._pending, []
        self._items += len(batch)
        rows = [
            ({path: text_of(values) for path, values in record.items() if values}, record, url) for record, url in batch
        ]
        for path, own in self._model.fields.items():
            previous = self._previous.get(path, "")
            read = iter(self._model.reader.read(path, [texts[path] for texts, _, _ in rows if path in texts], previous))
            for texts, record, url in rows:
                text = texts.get(path, "")
                signs: Signs = {Sign.MISSING: "" if path in record or parent_of(path) in record else "absent"}
                if text:
                    signs = next(read)
                    self._filled[path] += 1
                    if text == previous:
                        signs[Sign.STUCK] = text
                    if len(record[path]) == 1:
                        signs[Sign.TAILLESS] = ""
                    starts = {key: other for key, other in texts.items() if key != path and key not in own.starts_with}
                    ends = {key: other for key, other in texts.items() if key != path and key not in own.ends_with}
                    if neighbour := self._model.reader.norms[path].neighbour(text, starts, ends):
                        signs[Sign.NEIGHBOUR] = neighbour
                    self._previous[path] = previous = text
                for sign, detail in signs.items():
                    if count := self._counts[path].get(sign):
                        count.hits += 1
                        if len(count.details) < 20 or detail in count.details:
                            count.details[detail] += 1
                        if len(count.examples) < 3:
                            count.examples.append(Example(text, url))
