"""A profile made ready for judging: it finds the signs in a field's values, and knows how usual each one is."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from vidas.verify.checks import Check, Rate
from vidas.verify.classifier import Classifier
from vidas.verify.items import parent_of, text_of
from vidas.verify.methods import DEFAULT, check_method
from vidas.verify.norm import Norm
from vidas.verify.profile import FieldProfile, FieldStats, Profile, RecordStats
from vidas.verify.reader import Judge, Reader, fit_classifiers
from vidas.verify.repeats import TIMESTAMP, chance_of_repeats

#: With fewer values than this, in the baseline or in the run, a field is not judged.
MIN_VALUES = 8
#: It takes this many to know a field's range well enough to call a value merely short or unlike.
_RANGE_VALUES = 30
#: How many values an alarm shows from before, and from after.
EXAMPLES = 3
#: Each fold costs one more training; three are enough for a share.
_FOLDS = 3
#: A field is a usual part of another, as a brand is of a title, if it begins or ends this share of its values.
_USUAL_PART = 0.1
#: A mapping's keys are data, not fields, if this many of them are in under half of the items that have it.
_RARE_KEYS = 8


@dataclass(frozen=True, slots=True, kw_only=True)
class FieldModel:
    #: How often the baseline showed each sign. A sign that is not here is not looked for.
    usual: dict[Check, Rate]
    #: The most items in a row that showed a sign, where the baseline knows.
    longest: dict[Check, int]
    #: The fields that this one usually begins with, and ends with.
    starts_with: frozenset[str]
    ends_with: frozenset[str]
    examples: tuple[str, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class _Groundwork:
    """The slow part of training. It rests on the fields' first runs alone, so it seldom has to be done again."""

    texts: dict[str, list[str]]
    classifiers: dict[str, Classifier]
    held_out_signs: dict[str, Counter[Check]]


@dataclass(frozen=True, slots=True, kw_only=True)
class Model:
    fields: dict[str, FieldModel]
    reader: Judge
    records: RecordStats
    #: Every path in the baseline, and those with too few values to be judged.
    paths: frozenset[str]
    unjudged: tuple[str, ...]
    groundwork: _Groundwork | None

    def repeats(self, items: int) -> Rate:
        """How often records would have repeated in the baseline, had its runs been `items` long."""
        runs, total = self.records.runs, self.records.items
        if total < MIN_VALUES:
            return Rate(1, 1)
        share = chance_of_repeats(
            repeated=self.records.repeated / runs, among=total / runs, items=items
        )
        return Rate(round(share * total), total)


def train(profile: Profile, method: str = DEFAULT, earlier: Model | None = None) -> Model:
    """Make the model of `profile`. The same profile and method always give the same model.

    An `earlier` model of the same method only saves time.
    """
    method = check_method(method)
    watched = _watched(profile)
    fields = {path: own for path, own in watched.items() if len(own.origin.sample) >= MIN_VALUES}
    texts = {path: [*map(text_of, own.origin.sample)] for path, own in fields.items()}
    reader: Judge
    groundwork = earlier.groundwork if earlier else None
    if method == DEFAULT:
        if not groundwork or [*groundwork.texts.items()] != [*texts.items()]:
            groundwork = _Groundwork(
                texts=texts,
                classifiers=fit_classifiers(texts),
                held_out_signs=_held_out_signs(texts),
            )
        later = {path: [*map(text_of, own.recent.sample)] for path, own in fields.items()}
        reader, hits = Reader(texts, later, groundwork.classifiers), groundwork.held_out_signs
        usual = {
            path: _usual_signs(own.origin, reader.norms[path], hits[path])
            for path, own in fields.items()
        }
    else:
        from vidas.verify.voter import Voter

        reader = Voter(texts, method)
        usual = {
            path: {Check.MISSING: _missing(own.origin), Check.REJECTED: Rate()}
            for path, own in fields.items()
        }
    return Model(
        fields={path: _field_model(own, usual[path]) for path, own in fields.items()},
        reader=reader,
        records=profile.records,
        paths=frozenset(profile.fields),
        unjudged=tuple(path for path in watched if path not in fields),
        groundwork=groundwork,
    )


def _watched(profile: Profile) -> dict[str, FieldProfile]:
    """The fields proper: not the keys of a table that differ from item to item, nor a parent that was once None."""
    siblings: dict[str, list[int]] = {}
    for path, own in profile.fields.items():
        siblings.setdefault(parent_of(path), []).append(own.origin.present)
    tables = tuple(
        f"{parent}."
        for parent, counts in siblings.items()
        if parent and sum(count == 1 or count < max(counts) / 2 for count in counts) >= _RARE_KEYS
    )
    return {
        path: own
        for path, own in profile.fields.items()
        if not path.startswith(tables) and (own.origin.filled or path not in siblings)
    }


def _held_out_signs(texts: Mapping[str, Sequence[str]]) -> dict[str, Counter[Check]]:
    """How often healthy values show each sign to a reader that has not seen them.

    The folds are stretches of the crawl, not random draws, so that the counts include the site's own drift.
    """
    hits = {path: Counter[Check]() for path in texts}
    for fold in range(_FOLDS):
        cuts = {
            path: (len(own) * fold // _FOLDS, len(own) * (fold + 1) // _FOLDS)
            for path, own in texts.items()
        }
        rest = {
            path: [*texts[path][:start], *texts[path][end:]] for path, (start, end) in cuts.items()
        }
        reader = Reader(rest, {}, fit_classifiers(rest))
        for path, (start, end) in cuts.items():
            hits[path].update(
                sign for signs in reader.read(path, texts[path][start:end]) for sign in signs
            )
    return hits


def _missing(tally: FieldStats) -> Rate:
    return Rate(tally.items - tally.filled, tally.items)


def _usual_signs(origin: FieldStats, norm: Norm, hits: Counter[Check]) -> dict[Check, Rate]:
    usual = {sign: Rate(hits[sign], len(origin.sample)) for sign in Check}
    del usual[Check.REPEATED], usual[Check.REJECTED]
    usual[Check.MISSING] = _missing(origin)
    usual[Check.TAILLESS] = Rate(origin.filled - origin.lists, origin.filled)
    usual[Check.STUCK] = Rate(origin.unchanged, origin.filled)
    if norm.is_enumeration or _is_clock(
        origin
    ):  # A healthy run may hold only trucks, or be over within a second.
        del usual[Check.STUCK]
    if origin.filled < _RANGE_VALUES:
        del usual[Check.SHORT], usual[Check.UNLIKE]
    return usual


def _field_model(profile: FieldProfile, usual: dict[Check, Rate]) -> FieldModel:
    origin, recent = profile.origin, profile.recent
    return FieldModel(
        usual={sign: rate for sign, rate in usual.items() if sign.needed(rate) <= 1},
        longest={
            Check.MISSING: max(origin.longest_gap, recent.longest_gap),
            Check.STUCK: max(origin.longest_streak, recent.longest_streak),
        },
        starts_with=_usual_parts(origin.starts_with, origin),
        ends_with=_usual_parts(origin.ends_with, origin),
        examples=tuple(dict.fromkeys(map(text_of, origin.sample)))[:EXAMPLES],
    )


def _is_clock(tally: FieldStats) -> bool:
    """Whether the field says when its item was scraped: it holds times, nearly all in order."""
    texts = [*map(text_of, tally.sample)]
    return (
        all(map(TIMESTAMP.match, texts))
        and sum(one > later for one, later in pairwise(texts)) < len(texts) / 4
    )


def _usual_parts(counts: Mapping[str, int], tally: FieldStats) -> frozenset[str]:
    return frozenset(
        path for path, count in counts.items() if count >= _USUAL_PART * len(tally.sample)
    )
