"""A bounded sample of whole records, and the key by which a later run's records are known again.

The frozen classes here are a storage format, as those of `profile` are.
"""

from __future__ import annotations

import re
import zlib
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from heapq import nsmallest
from itertools import islice
from typing import NamedTuple

from vidas.safety import scrub
from vidas.verify.items import FETCH_DETAIL, MAX_WIDTH, TIMESTAMP, Record, TruncatedRecord, text_of

#: How many records are kept, and how many characters of each value.
MAX_RECORDS, _MAX_LENGTH = 100, 200
#: A field can be a key if this share of the records have a value of their own in it.
_UNIQUE = 0.9
_SEVERAL = 3
#: This many fields are tried as the part of a key that its words lack.
_COMBINED = 10
_ID_NAME = re.compile(r"(?i:(?:^|[._ -])(?:id|uuid|sku|key|code|isbn|ean|gtin))$|[a-z]I[dD]$")
_MEASUREMENT = re.compile(r"(?:\D{0,3} ?)?[\d,]*[.,]\d+(?: ?\D{1,3})?|\W\d+")
_LETTER = re.compile(r"[^\W\d_]")
#: Stands for the key of records that only their words taken together tell apart.
_ALL_WORDS = ""
#: Starts a key of all the words and one more field, such as a hotel's name and the night.
_WORDS_AND = "\0"


@dataclass(frozen=True, slots=True)
class SampledRecord:
    """The text of each filled field of one item, and the page that it came from."""

    texts: dict[str, str]
    url: str = ""

    def key(self, path: str) -> str:
        """Return the record's value of the key `path`; empty if it has none."""
        if _is_field(path):
            return self.texts.get(path, "")
        own = self.texts.get(path.removeprefix(_WORDS_AND), "")
        return f"{own}\n{_words(self.texts.values())}".strip()

    def redacted(self) -> SampledRecord:
        """Return a copy with no credentials in it."""
        texts = {path: scrub(text) for path, text in self.texts.items()}
        return SampledRecord(texts, scrub(self.url))


@dataclass(frozen=True, slots=True, kw_only=True)
class RecordSample:
    """Some records of the latest run, and of earlier ones while there is room."""

    latest: tuple[SampledRecord, ...] = ()
    earlier: tuple[SampledRecord, ...] = ()
    #: The hash of the spider's arguments in the latest run.
    arguments: str = ""
    #: How often the pages of that run named each unit or currency, on average.
    units: dict[str, float] = field(default_factory=dict)

    @property
    def records(self) -> tuple[SampledRecord, ...]:
        """Return all the records, the latest first."""
        return (*self.latest, *self.earlier)

    def redacted(self) -> RecordSample:
        """Return a copy with no credentials in its records."""
        latest = tuple(record.redacted() for record in self.latest)
        earlier = tuple(record.redacted() for record in self.earlier)
        return replace(self, latest=latest, earlier=earlier)


class Pair(NamedTuple):
    """One record as it was, and as it is."""

    old: SampledRecord
    new: SampledRecord


class RecordSampler:
    """Keeps the records whose keys hash lowest, so that every run keeps the same ones."""

    def __init__(self) -> None:
        self._records: list[SampledRecord] = []
        self._key: str | None = None
        self._highest_hash = 0

    def add(self, record: Record, url: str = "") -> None:
        """Offer the run's next item."""
        if isinstance(record, TruncatedRecord) and record.lacks_fields:
            return
        field_key = self._key if self._key and _is_field(self._key) else None
        if field_key and _hash(text_of(record.get(field_key, ()))) >= self._highest_hash:
            return
        filled = islice(((path, values) for path, values in record.items() if values), MAX_WIDTH)
        sampled = SampledRecord({path: text_of(own)[:_MAX_LENGTH] for path, own in filled}, url)
        if self._key is None or _hash(sampled.key(self._key)) < self._highest_hash:
            self._records.append(sampled)
        if len(self._records) == 2 * MAX_RECORDS:
            key = self._key = self._chosen_key()
            self._records = list(self.records())
            self._highest_hash = _hash(self._records[-1].key(key))

    def records(self) -> tuple[SampledRecord, ...]:
        """Return the sample of the items so far."""
        if len(self._records) <= MAX_RECORDS:
            return tuple(self._records)
        key = self._chosen_key()
        return tuple(nsmallest(MAX_RECORDS, self._records, lambda record: _hash(record.key(key))))

    def _chosen_key(self) -> str:
        return find_keys(self._records)[0] if self._key is None else self._key


def find_keys(records: Sequence[SampledRecord]) -> list[str]:
    """Return the keys that tell `records` apart, the likeliest to stay with a record first.

    The records' words taken together are always among them, if only as the last resort.
    """
    ids, names, others, shared = [], [], [], []
    for path in dict.fromkeys(path for record in records for path in record.texts):
        values = {record.texts[path] for record in records if path in record.texts}
        if len(values) < _UNIQUE * len(records):
            shared += [] if any(map(_MEASUREMENT.fullmatch, values)) else [_WORDS_AND + path]
        elif _ID_NAME.search(path):
            ids.append(path)
        elif any(map(_is_lasting, values)):
            names.append(path)
        elif not any(map(_MEASUREMENT.fullmatch, values)):
            others.append(path)

    def is_key(path: str) -> bool:
        return len({record.key(path) for record in records}) >= _UNIQUE * len(records)

    if is_key(_ALL_WORDS):
        return [*ids, *names, _ALL_WORDS, *others]
    combined = [] if ids or names else list(filter(is_key, shared[:_COMBINED]))
    return [*ids, *names, *combined, *others, _ALL_WORDS]


def _is_field(key: str) -> bool:
    return key != _ALL_WORDS and not key.startswith(_WORDS_AND)


def pair_up(old: Sequence[SampledRecord], new: Sequence[SampledRecord]) -> list[Pair]:
    """Return the records that are in both, by the key under which they agree the most.

    A rank or a position is as unique as an id. It loses because the other fields do not follow it.
    """
    candidates = [_pairs_by(path, old, new) for path in find_keys(new)]
    return max(candidates, key=_agreement)


def changed_shares(old: RecordSample, new: RecordSample) -> dict[str, float]:
    """Return the share of known records with a new value, for each field that several have."""
    known, changed = Counter[str](), Counter[str]()
    for before, after in pair_up(old.records, new.latest):
        for path in before.texts.keys() & after.texts.keys():
            known[path] += 1
            changed[path] += before.texts[path] != after.texts[path]
    return {path: changed[path] / count for path, count in known.items() if count >= _SEVERAL}


def merge_samples(
    old: RecordSample, new: RecordSample, *, skip: Collection[str], relearn: Collection[str]
) -> RecordSample:
    """Return `old` updated with a run's sample. The fields in `skip` keep their old values."""
    forgotten = set(relearn) - set(skip)
    if not new.latest:
        latest, earlier = (_without(part, forgotten) for part in (old.latest, old.earlier))
        return replace(old, latest=latest, earlier=earlier)
    was = {id(pair.new): pair.old for pair in pair_up(old.records, new.latest)}
    updated = []
    for record in new.latest:
        before = was[id(record)].texts if id(record) in was else {}
        texts = {path: text for path, text in record.texts.items() if path not in skip}
        texts |= {path: text for path, text in before.items() if path in skip}
        updated.append(replace(record, texts=texts))
    replaced = set(map(id, was.values()))
    others = [record for record in old.records if id(record) not in replaced]
    earlier = _without(others[: MAX_RECORDS - len(updated)], forgotten)
    units = old.units if skip else new.units
    return replace(new, latest=tuple(updated), earlier=earlier, units=units)


def _without(records: Sequence[SampledRecord], paths: set[str]) -> tuple[SampledRecord, ...]:
    return tuple(
        replace(record, texts={p: text for p, text in record.texts.items() if p not in paths})
        for record in records
    )


def _pairs_by(path: str, old: Sequence[SampledRecord], new: Sequence[SampledRecord]) -> list[Pair]:
    # Of two old records with one key, the first is from the later run.
    before, after = {record.key(path): record for record in reversed(old)}, _index(path, new)
    pairs = [Pair(before[key], record) for key, record in after.items() if key in before]
    if _ID_NAME.search(path) or sum(_is_name(new.key(path)) for _, new in pairs) >= len(after) / 2:
        return pairs
    # Two records that share a position, a count or a name by chance have little else in common.
    return [pair for pair in pairs if _is_mostly_equal(pair)]


def _index(path: str, records: Sequence[SampledRecord]) -> dict[str, SampledRecord]:
    keys = [record.key(path) for record in records]
    counts = Counter(keys)
    return {key: one for key, one in zip(keys, records, strict=True) if key and counts[key] == 1}


def _agreement(pairs: Sequence[Pair]) -> int:
    return sum(len(old.texts.items() & new.texts.items()) for old, new in pairs)


def _is_mostly_equal(pair: Pair) -> bool:
    return _agreement([pair]) > max(1, len(pair.new.texts) / 2)


def _words(texts: Iterable[str]) -> str:
    return "\n".join(sorted(filter(_is_lasting, texts)))


def _is_name(text: str) -> bool:
    """Return whether `text` is words or a URL, rather than a number, a price or a time."""
    is_figure = TIMESTAMP.match(text) or _MEASUREMENT.fullmatch(text)
    return not is_figure and _LETTER.search(text) is not None


def _is_lasting(text: str) -> bool:
    """Return whether `text` is a name that is likely to be the same in the next run."""
    return _is_name(text) and not FETCH_DETAIL.match(text)


def _hash(key: str) -> int:
    # A record with no key sorts last. Python's own hash differs from process to process.
    return zlib.crc32(key[:_MAX_LENGTH].encode(errors="replace")) if key else 2**32
