"""Learning a baseline from feeds, and judging later feeds by it."""

from __future__ import annotations

from dataclasses import dataclass, replace

from vidas.errors import VidasError
from vidas.feeds.feed_text import BadLine
from vidas.feeds.reading import FeedReader
from vidas.monitor.baseline import Baseline
from vidas.safety import printable
from vidas.settings import Location, Options
from vidas.store import baselines, spiders
from vidas.store.models import ModelCache
from vidas.verify.alarm import Alarm, Symptom
from vidas.verify.checker import RunChecker
from vidas.verify.comparison import compare
from vidas.verify.items import MAX_FIELDS, without
from vidas.verify.model import MIN_VALUES, Model
from vidas.verify.profile import Profile, Profiler

#: A project of their own keeps the feeds' baselines apart from a spider with the same name.
_PROJECT, _SITE = "(feeds)", "(feed)"
_KIND = "item"


@dataclass(frozen=True, slots=True, kw_only=True)
class FeedResult:
    """What training or checking found. ``--json`` prints it, so its fields are public."""

    name: str
    #: The baseline's version; None if training saved nothing.
    version: int | None
    items: int
    #: The fields that can be judged, and those with too few values for that.
    fields: tuple[str, ...] = ()
    unjudged: tuple[str, ...] = ()
    #: Those of a checked feed that the baseline lacks.
    unknown: tuple[str, ...] = ()
    alarms: tuple[Alarm, ...] = ()
    bad_line_count: int
    bad_lines: tuple[BadLine, ...]
    notes: tuple[str, ...]


class Trainer:
    """Learns the baseline called `name` from feeds, and checks other feeds against it."""

    def __init__(self, location: Location, options: Options, name: str) -> None:
        self._options, self._name = options, name
        self._database = location.database()
        self._models = ModelCache(self._database, location.models, options.method)

    def train(self, feeds: FeedReader, *, skip_bad_lines: bool = False) -> FeedResult:
        """Save a new version from `feeds` alone, unless they have bad lines or too few values."""
        profiler = Profiler()
        for record, _ in feeds:
            profiler.add(without(record, self._options.ignored))
        profile = profiler.profile()
        has_enough = any(field.origin.filled >= MIN_VALUES for field in profile.fields.values())
        if not has_enough or (feeds.bad_line_count and not skip_bad_lines):
            return self._result(feeds, None)
        is_new = self._database.prepare()
        model = self._model(profile)
        others = " and others" if len(feeds.paths) > 1 else ""
        origin = printable(f"train {feeds.paths[0].name}{others}")
        with self._database.writing() as connection:
            site = spiders.enrol_site(
                connection, spiders.enrol(connection, _PROJECT, self._name), _SITE
            )
            version = baselines.add(
                connection, site, Baseline(provisional=False, profiles={_KIND: profile}), origin
            )
        if is_new:
            feeds.notes.append(f"Created a new store at {self._database.name}.")
        result = self._result(feeds, version)
        return replace(result, fields=tuple(model.fields), unjudged=model.unjudged)

    def check(self, feeds: FeedReader) -> FeedResult:
        """Judge `feeds` as one run. The baseline learns nothing from it."""
        version, profile = self._load_baseline()
        # A field that is ignored now may have been learned, and must not seem to be missing.
        kept = without(dict.fromkeys(profile.fields, ()), self._options.ignored)
        profile = replace(profile, fields={path: profile.fields[path] for path in kept})
        model, sensitivity = self._model(profile), self._options.sensitivity
        checker, profiler = RunChecker(model, sensitivity=sensitivity), Profiler()
        unknown: dict[str, None] = {}
        for record, location in feeds:
            record = without(record, self._options.ignored)
            checker.add(record, location)
            profiler.add(record, location)
            if len(unknown) < MAX_FIELDS:
                unknown |= {
                    path: None
                    for path, values in record.items()
                    if values and path not in model.paths
                }
        alarms = compare(profile, profiler.profile(), checker.alarms(), sensitivity=sensitivity)
        if not feeds.items and not feeds.bad_line_count:
            reason = f"there are no items; the baseline was trained on {profile.items:,}"
            alarms = [Alarm(symptom=Symptom.FEWER, reason=reason, share=1.0)]
        alarmed = {alarm.field for alarm in alarms}
        unjudged = tuple(path for path in checker.unjudged() if path not in alarmed)
        return replace(
            self._result(feeds, version),
            fields=tuple(path for path in model.fields if path not in unjudged),
            unjudged=unjudged,
            unknown=tuple(unknown),
            alarms=tuple(alarms),
        )

    def _load_baseline(self) -> tuple[int, Profile]:
        advice = "Run `vidas train` on a healthy feed first"
        self._database.require(f"{advice}, or set VIDAS_DIR or VIDAS_STORE.")
        self._database.prepare()
        with self._database.reading() as connection:
            trained = {
                site.spider: site.id
                for site in spiders.find_sites(connection)
                if site.project == _PROJECT
            }
            if self._name not in trained:
                others = (
                    f", or choose with --name from: {', '.join(sorted(trained))}" if trained else ""
                )
                raise VidasError(
                    f"There is no feed baseline named {self._name!r}. {advice}{others}."
                )
            version = baselines.newest_version(connection, trained[self._name])
            baseline = baselines.get(connection, trained[self._name], version)
        if baseline is None:
            raise VidasError(
                f"The baseline {self._name!r} was reset. {advice}, or `vidas baselines rollback`."
            )
        return version, baseline.profiles[_KIND]

    def _model(self, profile: Profile) -> Model:
        return self._models.get(_PROJECT, self._name, profile=profile)

    def _result(self, feeds: FeedReader, version: int | None) -> FeedResult:
        return FeedResult(
            name=self._name,
            version=version,
            items=feeds.items,
            bad_line_count=feeds.bad_line_count,
            bad_lines=tuple(feeds.bad_lines),
            notes=tuple(feeds.notes),
        )
