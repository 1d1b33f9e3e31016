"""Trains a model from a profile: a checker of values, and how often healthy ones fail it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

from vidas.verify import turnover
from vidas.verify.checks import Check, Rate
from vidas.verify.field_classifier import FieldClassifier, fit_classifiers
from vidas.verify.items import REPEAT_WINDOW, TIMESTAMP, parent_of, text_of
from vidas.verify.methods import DEFAULT, check_method
from vidas.verify.profile import FieldProfile, FieldStats, Profile, RecordStats
from vidas.verify.value_checker import FieldModel, ValueChecker

if TYPE_CHECKING:
    from vidas.verify.published.models import PublishedChecker

#: With fewer values than this, in the baseline or in the run, a field is not judged.
MIN_VALUES = 8
#: It takes this many to know a field's range well enough to call a value merely short or unlike.
_RANGE_VALUES = 30
#: How many values an alarm shows from before, and from after.
EXAMPLES = 3
#: Each fold costs one more fit; three are enough for a share.
_FOLDS = 3
#: A field is a usual part of another, as a brand is of a title, if it begins or ends this share of
#: the other's values.
_USUAL_PART = 0.1
#: A mapping's keys are data, not fields, if this many of them are in under half of the items that
#: have the mapping.
_RARE_KEYS = 8
#: A field is optional if it was empty in more than this share of the items. In a live feed, most of
#: a day's records may then lack it, so it takes this share for an alarm.
_OPTIONAL, _LIVE_LOSS = 0.02, 0.9


@dataclass(frozen=True, slots=True, kw_only=True)
class FieldHistory:
    """How one field behaved in the baseline."""

    #: How often it failed each check. A check that is not here raises no alarm.
    usual: dict[Check, Rate]
    #: The most items in a row that failed a check, where the baseline knows.
    longest: dict[Check, int]
    #: The least share of failures that raises an alarm, where that is more than the check's own.
    floors: dict[Check, float]
    #: The fields that this one usually begins with, and ends with.
    starts_with: frozenset[str]
    ends_with: frozenset[str]
    examples: tuple[str, ...]
    was_damaged: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class Fit:
    """The slow part of training, and the only one that needs scikit-learn.

    It rests on the fields' first runs alone, so it seldom has to be done again.
    """

    texts: dict[str, list[str]]
    classifiers: dict[str, FieldClassifier]
    #: How many of each field's texts failed each check in cross-validation.
    failures: dict[str, Counter[Check]]


@dataclass(frozen=True, slots=True, kw_only=True)
class Model:
    """All that it takes to judge a run."""

    fields: dict[str, FieldHistory]
    value_checker: ValueChecker | PublishedChecker
    records: RecordStats
    #: Every path in the baseline, and those with too few values to be judged.
    paths: frozenset[str]
    unjudged: tuple[str, ...]
    #: None for a published method.
    fit: Fit | None

    def usual_repeats(self, items: int) -> Rate:
        """Return how often records would repeat in the baseline, were its runs `items` long."""
        records = self.records
        if records.items < MIN_VALUES:
            return Rate(1, 1)
        run_size, repeated = records.items / records.runs, records.repeated / records.runs
        # Records with few possible values repeat more in a longer run, as birthdays do in a larger
        # room. On average, a record is compared with half of its run.
        compared, compared_before = min(items / 2, REPEAT_WINDOW), min(run_size / 2, REPEAT_WINDOW)
        scaled_up = repeated / run_size * max(1, compared / compared_before)
        # Half a repeat is added, since seeing none does not rule them out.
        chance_of_equal_pair = 2 * (repeated + 0.5) / run_size**2
        share = min(1.0, max(scaled_up, chance_of_equal_pair * compared))
        return Rate(round(share * records.items), records.items)


def train(profile: Profile, method: str = DEFAULT, earlier: Model | None = None) -> Model:
    """Return the model of `profile`. The same profile and method always give the same model.

    An `earlier` model of the same method only saves time.
    """
    method = check_method(method)
    watched = watched_fields(profile)
    fields = {path: own for path, own in watched.items() if len(own.origin.sample) >= MIN_VALUES}
    texts = {path: _sample_texts(own.origin) for path, own in fields.items()}
    checker: ValueChecker | PublishedChecker
    if method == DEFAULT:
        fit = earlier.fit if earlier else None
        # The fields' order counts too, since it decides which are peers.
        if not fit or list(fit.texts.items()) != list(texts.items()):
            fit = Fit(
                texts=texts, classifiers=fit_classifiers(texts), failures=_cross_validate(texts)
            )
        later = {path: _sample_texts(own.recent) for path, own in fields.items()}
        checker = ValueChecker(texts, later, fit.classifiers)
        usual = {
            path: _usual_rates(own.origin, checker.fields[path], fit.failures[path])
            for path, own in fields.items()
        }
    else:
        from vidas.verify.published.models import PublishedChecker  # It loads scikit-learn.

        fit, checker = None, PublishedChecker(texts, method)
        usual = {
            path: {Check.MISSING: _missing_rate(own.origin), Check.REJECTED: Rate()}
            for path, own in fields.items()
        }
    is_live = turnover.is_live(profile.records.turnover)
    return Model(
        fields={path: _history(own, usual[path], is_live=is_live) for path, own in fields.items()},
        value_checker=checker,
        records=profile.records,
        paths=frozenset(profile.fields),
        unjudged=tuple(path for path in watched if path not in fields),
        fit=fit,
    )


def watched_fields(profile: Profile) -> dict[str, FieldProfile]:
    """Return the fields, less the keys that differ from item to item and the empty parents."""
    presence: dict[str, list[int]] = {}  # By parent: how many items had each of its keys.
    for path, own in profile.fields.items():
        presence.setdefault(parent_of(path), []).append(own.origin.present)
    tables = tuple(
        f"{parent}."
        for parent, counts in presence.items()
        if parent and sum(count == 1 or count < max(counts) / 2 for count in counts) >= _RARE_KEYS
    )
    return {
        path: own
        for path, own in profile.fields.items()
        if not path.startswith(tables) and (own.origin.filled or path not in presence)
    }


def _cross_validate(texts: Mapping[str, Sequence[str]]) -> dict[str, Counter[Check]]:
    """Return how many healthy values fail each check of a checker that has not seen them."""
    failures = {path: Counter[Check]() for path in texts}
    for fold in range(_FOLDS):
        held_out, rest = {}, {}
        for path, own in texts.items():
            # Folds are stretches of the crawl, so that the counts include the site's own drift.
            start, end = len(own) * fold // _FOLDS, len(own) * (fold + 1) // _FOLDS
            held_out[path], rest[path] = own[start:end], [*own[:start], *own[end:]]
        checker = ValueChecker(rest, {}, fit_classifiers(rest))
        for path, own in held_out.items():
            failures[path].update(check for failed in checker.check(path, own) for check in failed)
    return failures


def _usual_rates(
    origin: FieldStats, field: FieldModel, failures: Counter[Check]
) -> dict[Check, Rate]:
    """Return the baseline's rate of failures for each check that suits the field."""
    usual = {check: Rate(failures[check], len(origin.sample)) for check in Check}
    del usual[Check.REPEATED], usual[Check.REJECTED]
    usual[Check.MISSING] = _missing_rate(origin)
    usual[Check.NOT_A_LIST] = Rate(origin.filled - origin.lists, origin.filled)
    usual[Check.STUCK] = Rate(origin.unchanged, origin.filled)
    # A healthy run may hold only one category, or be over within a second.
    if field.is_enumeration or _is_scraping_time(origin):
        del usual[Check.STUCK]
    if origin.filled < _RANGE_VALUES:
        del usual[Check.SHORT], usual[Check.UNLIKE]
    return usual


def _history(profile: FieldProfile, usual: dict[Check, Rate], *, is_live: bool) -> FieldHistory:
    origin, recent = profile.origin, profile.recent
    often = _USUAL_PART * len(origin.sample)
    is_optional = _missing_rate(origin).share > _OPTIONAL
    return FieldHistory(
        usual={check: rate for check, rate in usual.items() if check.threshold(rate) <= 1},
        longest={
            Check.MISSING: max(origin.longest_gap, recent.longest_gap),
            Check.STUCK: max(origin.longest_streak, recent.longest_streak),
        },
        floors={Check.MISSING: _LIVE_LOSS} if is_live and is_optional else {},
        starts_with=frozenset(path for path, count in origin.starts_with.items() if count >= often),
        ends_with=frozenset(path for path, count in origin.ends_with.items() if count >= often),
        examples=tuple(dict.fromkeys(_sample_texts(origin)))[:EXAMPLES],
        was_damaged=profile.was_damaged,
    )


def _sample_texts(stats: FieldStats) -> list[str]:
    return [text_of(values) for values in stats.sample]


def _missing_rate(stats: FieldStats) -> Rate:
    return Rate(stats.items - stats.filled, stats.items)


def _is_scraping_time(stats: FieldStats) -> bool:
    """Return whether the field says when its item was scraped: it holds times, mostly in order."""
    texts = _sample_texts(stats)
    out_of_order = sum(one > later for one, later in pairwise(texts))
    return all(map(TIMESTAMP.match, texts)) and out_of_order < len(texts) / 4
