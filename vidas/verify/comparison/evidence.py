"""A run's profile beside its baseline's, with the records that are in both."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from vidas.verify.alarm import Alarm, Example, Symptom
from vidas.verify.checks import Rate, is_beyond_chance
from vidas.verify.items import text_of, without
from vidas.verify.model import EXAMPLES, watched_fields
from vidas.verify.profile import FieldRun, Profile
from vidas.verify.quantities import numbers_in, typical
from vidas.verify.record_sample import Pair, SampledRecord, pair_up

#: Records move together if this many do, and this share of them. The rest may have changed for
#: reasons of their own.
SEVERAL, MOST = 3, 0.8
#: From this many runs on, a field's history shows how far it moves when healthy.
SETTLED_RUNS = 3
LOSSES = frozenset({Symptom.EMPTY, Symptom.ABSENT})
#: A sale price against its list price, the reverse, and one day's price against another's.
_PRICE_RATES = (0.25, 1), (1, 4), (0.8, 1.25)
_SMALL_COUNT = 9


@dataclass(frozen=True, slots=True)
class Numbers:
    """Samples of one field's numbers in the baseline and in the run, each in order of size."""

    path: str
    old: Sequence[float]
    new: Sequence[float]
    #: The typical number of each earlier run, oldest first, and of this one.
    earlier: Sequence[float]
    now: float

    @property
    def is_settled(self) -> bool:
        """Return whether there were enough runs to know the field's range."""
        return len(self.earlier) >= SETTLED_RUNS

    @property
    def usual(self) -> float:
        """Return the typical number of the median run."""
        return sorted(self.earlier)[len(self.earlier) // 2]

    def __str__(self) -> str:
        return f"about {self.now:,.10g}, where about {self.usual:,.10g} is usual"


class Evidence:
    """The profiles of a baseline and of a run, as the comparisons read them."""

    def __init__(
        self, old: Profile, new: Profile, *, sensitivity: float, ignored: Iterable[str]
    ) -> None:
        self.old, self.new = old, new
        watched = watched_fields(old)
        #: The baseline's fields that are judged.
        self.fields = {path: watched[path] for path in without(dict.fromkeys(watched, ()), ignored)}
        #: The sample of the run's records.
        self.records = new.sample.latest
        #: The known records, each as it was and as it is.
        self.pairs = pair_up(old.sample.records, self.records)
        #: Whether the run may have been asked for something else than the one before.
        self.has_other_arguments = bool(old.sample.latest) and (
            old.sample.arguments != new.sample.arguments
        )
        self._sensitivity = sensitivity

    def pairs_with(self, *paths: str) -> list[Pair]:
        """Return the known records that had values in all of `paths`, and still have."""
        return [
            pair
            for pair in self.pairs
            if all(path in pair.old.texts and path in pair.new.texts for path in paths)
        ]

    def is_unchanged(self, path: str) -> bool:
        """Return whether known records have kept their values, so that any others are news."""
        known = self.pairs_with(path)
        unchanged = [old.texts[path] for old, new in known if old.texts[path] == new.texts[path]]
        # Zero is zero in any unit.
        return len(set(unchanged)) >= 2 and len(unchanged) >= MOST * len(known)

    def is_volatile(self, path: str) -> bool:
        """Return whether most known records have had a new value in some healthy run."""
        return any((run.changed or 0) > 0.5 for run in self.fields[path].history)

    def is_stable(self, path: str) -> bool:
        """Return whether known records have been seen to keep their values from run to run."""
        is_seen = any(run.changed is not None for run in self.fields[path].history)
        return is_seen and not self.is_volatile(path)

    def is_name(self, path: str) -> bool:
        """Return whether the field holds words that differ from record to record."""
        texts = self.old_texts(path)
        words = {re.sub(r"\d", "", text) for text in texts if "/" not in text}
        size = min(len(self.old.sample.records), len(texts))
        return len(words) > max(min(4, max(SEVERAL, size) - 1), len(set(texts)) / 2)

    def are_prices(self, path: str, other: str) -> bool:
        """Return whether two fields were as close throughout as two prices of one thing are."""
        records = [record.texts for record in self.old.sample.records if path in record.texts]
        both = [numbers_in([texts[path], texts.get(other, "")]) for texts in records]
        rates = [pair[0] / pair[1] for pair in both if pair and pair[1]]
        sides = (sum(low <= rate <= high for rate in rates) for low, high in _PRICE_RATES)
        # Bedrooms and bathrooms are close too, but they have few values.
        is_amount = any(pair[0] % 1 or pair[0] > _SMALL_COUNT for pair in both if pair)
        return is_amount and max(sides) >= 0.9 * len(records)

    def old_texts(self, path: str) -> list[str]:
        """Return a sample of the field's values in the baseline."""
        field = self.fields[path]
        return [text_of(values) for values in (*field.origin.sample, *field.recent.sample)]

    def new_texts(self, path: str) -> list[str]:
        """Return a sample of the field's values in the run."""
        field = self.new.fields.get(path)
        return [text_of(values) for values in field.origin.sample] if field else []

    def run_of(self, path: str) -> FieldRun:
        """Return the field's counts in the run."""
        field = self.new.fields.get(path)
        return field.history[0] if field and field.history else FieldRun(items=self.new.items)

    @cached_property
    def numbers(self) -> list[Numbers]:
        """Return the fields that held numbers and still do, but for the unchanged ones."""
        found = []
        for path, field in self.fields.items():
            now = self.run_of(path).typical
            if now is None or self.is_unchanged(path):
                continue
            old, new = numbers_in(self.old_texts(path)), numbers_in(self.new_texts(path))
            is_enough = len(new) >= SEVERAL or field.was_damaged
            if is_enough and (usual := typical(old)) is not None:
                earlier = [run.typical for run in field.history if run.typical] or [usual]
                found.append(Numbers(path, sorted(old), sorted(new), earlier, now))
        return found

    def is_beyond_chance(self, found: Rate, usual: Rate) -> bool:
        """Return whether `found` is higher than `usual` by more than chance explains."""
        return found.share > usual.share and is_beyond_chance(found, usual, self._sensitivity)

    def alarm(
        self,
        path: str,
        symptom: Symptom,
        reason: str,
        share: float = 1.0,
        damaged: Sequence[SampledRecord] | None = None,
    ) -> Alarm:
        """Return an alarm whose examples are of the `damaged` records, known ones if possible."""
        if damaged is None:
            damaged = [one for one in self.records if (path in one.texts) != (symptom in LOSSES)]
        before, after = self.same_records(path, damaged)
        return Alarm(
            field=path,
            symptom=symptom,
            reason=reason,
            share=share,
            before=before or tuple(dict.fromkeys(self.old_texts(path)))[:EXAMPLES],
            after=after or tuple(_example(path, record) for record in damaged[:EXAMPLES]),
        )

    def same_records(
        self, path: str, records: Iterable[SampledRecord]
    ) -> tuple[tuple[str, ...], tuple[Example, ...]]:
        """Return the field's old and new values in a few known `records` in which it changed."""
        wanted = set(map(id, records))
        changed = [
            (old, new)
            for old, new in self.pairs
            if id(new) in wanted and path in old.texts and old.texts[path] != new.texts.get(path)
        ][:EXAMPLES]
        before = tuple(old.texts[path] for old, _ in changed)
        return before, tuple(_example(path, new) for _, new in changed)


def _example(path: str, record: SampledRecord) -> Example:
    return Example(record.texts.get(path, ""), record.url)
