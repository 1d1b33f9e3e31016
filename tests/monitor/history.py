"""A spider's runs, one after another, through a real store and verifier but with no crawl."""

from datetime import timedelta

from tests.monitor.summaries import traffic
from tests.support.project import Project
from tests.support.shop import product
from vidas.monitor.run import Ending, Run, SiteState
from vidas.monitor.summary import ItemSummary, SiteSummary, WorkerSummary
from vidas.store.database import Database, system_time
from vidas.store.models import ModelCache
from vidas.store.run_recorder import RunRecorder
from vidas.verify.checker import RunChecker
from vidas.verify.comparison import compare
from vidas.verify.items import flatten
from vidas.verify.methods import DEFAULT
from vidas.verify.profile import Profile, Profiler

DOMAIN = "shop.example"


def many(count=200, start=0, **changes):
    return [product(number) | changes for number in range(start, start + count)]


def profile_of(items):
    profiler = Profiler()
    for item in items:
        profiler.add(flatten(item))
    return profiler.profile()


def checked(model, items):
    checker = RunChecker(model)
    for item in items:
        checker.add(flatten(item))
    return checker


class History:
    def __init__(self, folder, url=None):
        project = Project(folder, web=None)
        project.store = url
        self.vidas, self.ask, self.incidents = project.vidas, project.ask, project.incidents
        self.time = system_time()
        self.database = Database(url or project.state / "vidas.sqlite3", clock=lambda: self.time)
        self.database.prepare()
        self._models = ModelCache(self.database, folder / "models", DEFAULT)

    def wait(self, **duration):
        self.time += timedelta(**duration)

    def start(self, **options):
        """A run's recorder, and the site's state as the run finds it."""
        recorder = RunRecorder(self.database, "bot", "shop", **options)
        return recorder, recorder.load_sites(self._models).get(DOMAIN, SiteState())

    def finish(self, recorder, summary, **facts):
        worker = WorkerSummary(ending=Ending.FINISHED, reason="", accounts={DOMAIN: summary})
        return recorder.finish(worker, Run(**facts))[0]

    def run(self, summary, **facts):
        """The verdict on a run that ends with this summary."""
        return self.finish(self.start()[0], summary, **facts)

    def export(self, items, **facts):
        """The verdict on a run that gives these items."""
        recorder, state = self.start()
        checker = checked(state.models["item"], items) if state.models else None
        profile = profile_of(items)
        old = state.baseline.profiles["item"] if checker else Profile()
        kind = ItemSummary(
            items=len(items),
            profile=profile,
            alarms=tuple(compare(old, profile, checker.alarms() if checker else ())),
            unjudged=frozenset(checker.unjudged() if checker else ()),
            filled={},
        )
        summary = SiteSummary(traffic=traffic(len(items)), kinds={"item": kind})
        return self.finish(recorder, summary, **facts)

    def verdicts(self, *runs):
        return " ".join(map(self.export, runs))
