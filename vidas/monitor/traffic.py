"""The alarms about a run as a whole: its size, its failed requests and its exceptions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import median

from vidas.monitor.baseline import Count
from vidas.monitor.finding import Finding, count_subject
from vidas.verify.alarm import Alarm, Example, Symptom

_REFUSALS = frozenset({401, 402, 403, 407, 429, 451})
#: Below this many items, a run's size is luck.
_MIN_ITEMS = 8
#: Trouble on this many more of the requests than usual is an alarm.
_MARGIN = 0.15
#: This many requests may still come in after a spider has decided to stop.
_IN_FLIGHT = 16
_FIRST_RUNS, _LAST_RUNS, _ARGUMENTS_KEPT = 3, 7, 100
_REASONS = {
    Symptom.BLOCKED: "{} of {} requests were refused or met a wall",
    Symptom.UNREACHABLE: "{} of {} requests failed",
    Symptom.RAISED: "{} of {} requests ended in an exception in the spider",
}


@dataclass(slots=True)
class _Trouble:
    count: int = 0
    last_request: int = 0
    examples: list[Example] = field(default_factory=list)


def symptom_of(status: int) -> Symptom | None:
    return (
        Symptom.BLOCKED if status in _REFUSALS else Symptom.UNREACHABLE if status >= 400 else None
    )


@dataclass(slots=True)
class Traffic:
    #: How many items of each kind.
    kinds: dict[str, int] = field(default_factory=dict)
    requests: int = 0
    troubles: dict[Symptom, _Trouble] = field(
        default_factory=lambda: {symptom: _Trouble() for symptom in _REASONS}
    )

    def __add__(self, other: Traffic) -> Traffic:
        total = Traffic(
            dict(Counter(self.kinds) + Counter(other.kinds)), self.requests + other.requests
        )
        for symptom, trouble in total.troubles.items():
            for part in (part for part in (self, other) if part.troubles[symptom].count):
                its = part.troubles[symptom]
                trouble.count += its.count
                trouble.last_request = max(
                    trouble.last_request, its.last_request + total.requests - part.requests
                )
                trouble.examples = (trouble.examples + its.examples)[:3]
        return total

    def note(self, symptom: Symptom, what: str, url: str) -> None:
        trouble = self.troubles[symptom]
        trouble.count += 1
        trouble.last_request = self.requests
        if len(trouble.examples) < 3:
            trouble.examples.append(Example(what, url))

    @property
    def items(self) -> int:
        return sum(self.kinds.values())

    @property
    def count(self) -> Count:
        blocked, unreachable, raised = (trouble.count for trouble in self.troubles.values())
        return Count(
            items=dict(self.kinds),
            requests=self.requests,
            failed=blocked + unreachable,
            raised=raised,
        )

    def findings(
        self,
        counts: Mapping[str, Sequence[Count]],
        arguments: str,
        *,
        check_size: bool,
        may_differ: bool,
        was_stopped: bool,
    ) -> Iterator[Finding]:
        """`counts` is empty on a first run, which is then in trouble only if it is mostly errors."""
        earlier = counts.get(arguments) or [count for runs in counts.values() for count in runs]
        compare = self._shrinkage if arguments in counts and not may_differ else self._collapse
        shrunk = compare(earlier) if check_size else None
        if shrunk:
            yield Finding(alarm=shrunk, subject=count_subject(arguments))
        now = self.count
        failure = max(
            Symptom.BLOCKED, Symptom.UNREACHABLE, key=lambda symptom: self.troubles[symptom].count
        )
        for symptom, number, usual in (
            (failure, now.failed, [count.failed / max(1, count.requests) for count in earlier]),
            (
                Symptom.RAISED,
                now.raised,
                [count.raised / max(1, count.requests) for count in earlier],
            ),
        ):
            share = min(1.0, number / max(1, now.requests))
            excess = share - max(usual, default=0.5 - _MARGIN)
            # One failure can end a chain of pages or make a spider give up, and then any excess explains that.
            is_last_straw = (
                was_stopped
                and number
                and self.requests - self.troubles[symptom].last_request < _IN_FLIGHT
            )
            if (excess >= _MARGIN and (number >= 3 or share >= 0.5)) or (
                (shrunk or is_last_straw) and excess > 0
            ):
                reason, examples = (
                    _REASONS[symptom].format(number, now.requests),
                    self.troubles[symptom].examples,
                )
                alarm = Alarm(symptom=symptom, reason=reason, share=share, after=tuple(examples))
                yield Finding(alarm=alarm, subject=symptom.value)

    def _shrinkage(self, runs: Sequence[Count]) -> Alarm | None:
        """Against earlier runs of the same crawl, in all and for each kind of item."""
        kinds = dict.fromkeys(kind for count in runs for kind in count.items)
        series = [("items", self.items, [sum(count.items.values()) for count in runs])]
        series += [
            (f"{k!r} items", self.kinds.get(k, 0), [c.items.get(k, 0) for c in runs]) for k in kinds
        ]
        for what, now, sizes in series:
            # The first runs are never forgotten, so that a crawl cannot dwindle unnoticed.
            first, recent = min(sizes[:_FIRST_RUNS]), median(sizes)
            if (
                recent >= _MIN_ITEMS and now < min(0.6 * recent, 0.8 * min(sizes))
            ) or now < first / 2 >= _MIN_ITEMS:
                return _fewer(what, now, max(first, recent))
        return None

    def _collapse(self, runs: Sequence[Count]) -> Alarm | None:
        """Against runs that may have covered other ground, only nothing at all is too little."""
        sizes = [sum(count.items.values()) for count in runs]
        is_collapse = not self.items and sizes and all(sizes) and median(sizes) >= _MIN_ITEMS
        return _fewer("items", 0, median(sizes)) if is_collapse else None

    def added_to(
        self, counts: Mapping[str, tuple[Count, ...]], arguments: str
    ) -> dict[str, tuple[Count, ...]]:
        others = [(key, runs) for key, runs in counts.items() if key != arguments][
            1 - _ARGUMENTS_KEPT :
        ]
        runs = (*counts.get(arguments, ()), self.count)
        return {**dict(others), arguments: runs[:_FIRST_RUNS] + runs[_FIRST_RUNS:][-_LAST_RUNS:]}


def _fewer(what: str, now: int, usual: float) -> Alarm:
    reason = f"the run gave {now} {what}, where {usual:.0f} are usual"
    return Alarm(symptom=Symptom.FEWER, reason=reason, share=1 - now / usual)
