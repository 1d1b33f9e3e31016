"""The alarms about a run as a whole: its size, its failed requests and its exceptions."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import median

from vidas.verify.alarm import Alarm, Example, Symptom
from vidas.watch.baseline import Count
from vidas.watch.finding import Finding, count_subject

_REFUSALS = frozenset({401, 402, 403, 407, 429, 451})
#: Below this many items, a run's size is luck.
_MIN_ITEMS = 8
#: Trouble on this many more of the requests than usual is an alarm.
_MARGIN = 0.15
_RUNS_KEPT, _ARGUMENTS_KEPT = 10, 100
_REASONS = {
    Symptom.BLOCKED: "{} of {} requests were refused or met a wall",
    Symptom.UNREACHABLE: "{} of {} requests failed",
    Symptom.RAISED: "the spider raised an exception {} times in {} requests",
}


@dataclass(slots=True)
class _Trouble:
    count: int = 0
    examples: list[Example] = field(default_factory=list)


def symptom_of(status: int) -> Symptom | None:
    return Symptom.BLOCKED if status in _REFUSALS else Symptom.UNREACHABLE if status >= 400 else None


class Traffic:
    def __init__(self) -> None:
        self.items = 0
        self.requests = 0
        self._troubles = {symptom: _Trouble() for symptom in _REASONS}

    def note(self, symptom: Symptom, what: str, url: str) -> None:
        trouble = self._troubles[symptom]
        trouble.count += 1
        if len(trouble.examples) < 3:
            trouble.examples.append(Example(what, url))

    @property
    def count(self) -> Count:
        blocked, unreachable, raised = (trouble.count for trouble in self._troubles.values())
        return Count(items=self.items, requests=self.requests, failed=blocked + unreachable, raised=raised)

    def findings(self, counts: Mapping[str, Sequence[Count]], arguments: str, *, check_size: bool) -> Iterator[Finding]:
        """`counts` is empty on a first run, which is then in trouble only if it is mostly errors."""
        shrunk = self._shrinkage(counts, arguments) if check_size else None
        if shrunk:
            yield Finding(alarm=shrunk, subject=count_subject(arguments))
        earlier = counts.get(arguments) or [count for runs in counts.values() for count in runs]
        now = self.count
        failure = max(Symptom.BLOCKED, Symptom.UNREACHABLE, key=lambda symptom: self._troubles[symptom].count)
        for symptom, number, usual in (
            (failure, now.failed, [count.failed / max(1, count.requests) for count in earlier]),
            (Symptom.RAISED, now.raised, [count.raised / max(1, count.requests) for count in earlier]),
        ):
            share = min(1.0, number / max(1, now.requests))
            excess = share - max(usual, default=0.5 - _MARGIN)
            # One failed request can end a chain of pages, so beside a loss of items any excess explains it.
            if (excess >= _MARGIN and (number >= 3 or share >= 0.5)) or (shrunk and excess > 0):
                reason, examples = _REASONS[symptom].format(number, now.requests), self._troubles[symptom].examples
                alarm = Alarm(symptom=symptom, reason=reason, share=share, after=tuple(examples))
                yield Finding(alarm=alarm, subject=symptom.value)

    def _shrinkage(self, counts: Mapping[str, Sequence[Count]], arguments: str) -> Alarm | None:
        is_familiar = arguments in counts
        sizes = [count.items for key, runs in counts.items() if key == arguments or not is_familiar for count in runs]
        if not sizes or (usual := median(sizes)) < _MIN_ITEMS:
            return None
        if self.items >= (min(0.6 * usual, 0.8 * min(sizes)) if is_familiar else min(1, min(sizes))):
            return None
        reason = f"the run gave {self.items} items, where {usual:.0f} are usual"
        return Alarm(symptom=Symptom.FEWER, reason=reason, share=1 - self.items / usual)

    def added_to(self, counts: Mapping[str, tuple[Count, ...]], arguments: str) -> dict[str, tuple[Count, ...]]:
        others = [(key, runs) for key, runs in counts.items() if key != arguments][1 - _ARGUMENTS_KEPT :]
        return {**dict(others), arguments: (*counts.get(arguments, ()), self.count)[-_RUNS_KEPT:]}
