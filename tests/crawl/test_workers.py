"""One run that several processes share, through one PostgreSQL."""

import itertools
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
import scrapy
import sqlalchemy as sa
from redis import Redis

from tests.services.store import Store
from tests.support import shop
from tests.support.project import QUIET, Bug, Project, in_order
from tests.support.waiting import wait_for
from vidas.crawl import workers
from vidas.crawl.item_codec import pack
from vidas.monitor.run import Ending
from vidas.monitor.summary import ItemSummary, WorkerSummary, combine
from vidas.store import quarantine, runs
from vidas.store.database import Database
from vidas.verify.profile import Profile

NUMBERS = range(48)


class Slice(shop.Base):
    """Takes the products from `_start` to `_stop`, after a page that the test may keep waiting."""

    custom_settings = {"VIDAS_SHARED_RUN": True}

    async def start(self):
        yield scrapy.Request(f"{self._url}{getattr(self, '_gate', '/together')}")

    def parse(self, response):
        for number in range(self._start, self._stop):
            yield response.follow(f"/item/{number}", self.parse_item)

    def parse_item(self, response):
        yield shop.extract(response)


class Crew:
    def __init__(self, folder, web, store):
        self.web, self.store = web, store
        self.workers = [Project(folder / str(number), web) for number in range(3)]
        for worker in self.workers:
            worker.folder.mkdir()
            worker.store = store
        self.ask, self.incidents = self.workers[0].ask, self.workers[0].incidents
        self._pool = ThreadPoolExecutor(3)
        self.database = Database(store)
        self.database.prepare()

    def count(self, rows):
        with self.database.reading() as connection:
            return connection.scalar(sa.text(f"SELECT count(*) FROM vidas_{rows}"))

    def start_all(
        self,
        design,
        slices=((0, 16), (16, 32), (32, 48)),
        pages=(),
        prepare_others=None,
        spider=Slice,
        **of_last,
    ):
        """None of them crawls until all have joined."""
        self.web.pages = shop.pages(design, numbers=NUMBERS) | dict(pages)
        joined = threading.Event()
        self.web.pages["/together"] = lambda: joined.wait(120) and "<p>Go</p>"
        extras = [{"prepare": prepare_others}] * 2 + [of_last]
        started = [
            self._pool.submit(self.workers[n].crawl, spider, _start=start, _stop=stop, **extras[n])
            for n, (start, stop) in enumerate(slices)
        ]
        wait_for(lambda: self.count("workers WHERE turn IS NULL") == len(slices))
        joined.set()
        return started

    def crawl(self, *args, **kwargs):
        return [future.result() for future in self.start_all(*args, **kwargs)]


@pytest.fixture
def crew(tmp_path, web, postgresql_url):
    return Crew(tmp_path, web, postgresql_url)


def exported(crawls):
    return in_order(item for crawl in crawls for item in crawl.items)


def verdicts(crawls):
    return {crawl.verdict for crawl in crawls}


def test_the_workers_add_up_to_one_run_however_the_work_falls(crew):
    assert verdicts(crew.crawl(shop.OLD)) == {"learning"}
    assert verdicts(crew.crawl(shop.OLD, [(0, 46), (46, 48), (0, 0)])) == {"healthy"}
    assert [(status["verdict"], status["items"]) for status in crew.ask("status")] == [
        ("healthy", 48)
    ]

    assert verdicts(crew.crawl(shop.OLD, [(0, 4), (4, 8), (8, 12)])) == {"broken"}
    [incident] = crew.ask("incidents")
    assert [alarm["reason"] for alarm in incident["alarms"]] == [
        "the run gave 12 items, where 48 are usual"
    ]
    assert (crew.count("runs"), crew.count("workers WHERE part IS NOT NULL")) == (3, 0)


def test_a_redesign_is_one_incident_with_one_repair_for_each_query_until_the_site_goes_back(crew):
    crew.crawl(shop.OLD)

    for new_incidents in (1, 0):
        crawls = crew.crawl(shop.NEW)

        assert exported(crawls) == in_order(shop.products(NUMBERS))
        assert verdicts(crawls) == {"repaired"}
        assert sum(crawl.stats["vidas/incidents"] for crawl in crawls) == new_incidents
        [incident] = crew.ask("incidents")
        assert {alarm["reason"] for alarm in incident["alarms"]} == {
            "finds nothing on 48 of 48 pages"
        }
        assert len(incident["repairs"]) == 3

    assert verdicts(crew.crawl(shop.OLD)) == {"healthy"}
    assert (crew.incidents(), crew.count("offers")) == ([], 0)


def test_a_repair_reaches_a_worker_that_is_already_crawling(crew):
    crew.crawl(shop.OLD)
    heard = threading.Event()
    started = crew.start_all(
        shop.NEW,
        _gate="/later",
        prepare=Bug("vidas.monitor.repair_job.RepairJob.review"),
        pages={"/later": lambda: heard.wait(120) and "<p>Go</p>"},
    )
    wait_for(
        lambda: crew.count("workers WHERE part IS NOT NULL") == 2 and crew.count("offers") >= 3
    )
    offered = time.time()
    wait_for(
        lambda: crew.count(
            f"workers WHERE turn IS NULL AND extract(epoch FROM seen_at) > {offered + 2}"
        )
    )
    heard.set()
    last = started[2].result()

    assert in_order(last.items) == in_order(shop.products(range(32, 48)))
    assert (last.verdict, last.errors) == ("repaired", [])


def test_a_failure_of_vidas_in_one_worker_shows_and_the_others_still_report(crew):
    crew.crawl(shop.OLD)

    crawls = crew.crawl(shop.NEW, prepare=Bug("vidas.monitor.site.SiteMonitor.callback"))

    assert len(exported(crawls)) == 48
    assert [status["verdict"] for status in crew.ask("status")] == ["unchecked"]
    assert crew.incidents() == [("redesign", ["maker", "name", "price"])]


def test_workers_that_are_told_to_stop_leave_their_parts_to_the_last_even_if_vidas_fails_there(
    crew,
):
    crew.crawl(shop.OLD)
    stopped, left = threading.Event(), threading.Event()
    pages = {"/later": lambda: left.wait(120) and "<p>Go</p>"}
    pages |= {
        f"/item/{n}": lambda n=n: stopped.wait(120) and shop.pages(shop.NEW)[f"/item/{n}"]
        for n in (7, 15)
    }
    crew.web.requests.clear()
    slices, bug = [(0, 8), (8, 16), (16, 24)], Bug("vidas.monitor.site.SiteMonitor.callback")
    started = crew.start_all(
        shop.NEW, slices, pages, prepare_others=_endless_patience, _gate="/later", prepare=bug
    )
    wait_for(lambda: {"GET /item/7", "GET /item/15"} <= set(crew.web.requests))
    for worker in crew.workers[:2]:
        worker.send(signal.SIGTERM)
        wait_for(
            lambda worker=worker: (
                "Closing spider (shutdown)" in (worker.folder / "crawl.log").read_text()
            )
        )
    stopped.set()
    assert verdicts(future.result() for future in started[:2]) == {"unfinished"}
    left.set()

    assert started[2].result().verdict == "unchecked"
    assert [status["verdict"] for status in crew.ask("status")] == ["unchecked"]
    assert crew.incidents() == [("redesign", ["maker", "name", "price"])]


def test_if_the_last_worker_is_killed_the_run_is_unfinished_and_the_next_one_reports(crew):
    crew.crawl(shop.OLD)
    killed = threading.Event()
    pages = {"/later": lambda: killed.wait(120) and "<p>Go</p>"}
    started = crew.start_all(shop.NEW, pages=pages, prepare_others=_no_patience, _gate="/later")
    assert verdicts(future.result() for future in started[:2]) == {"repaired"}
    crew.workers[2].send(signal.SIGKILL)
    started[2].result()
    killed.set()
    Store(crew.workers[0]).wait(minutes=1)
    assert ([status["state"] for status in crew.ask("status")], crew.incidents()) == (
        ["unfinished"],
        [],
    )

    crawl = crew.workers[0].crawl(Slice, _gate="/", _start=0, _stop=48)

    assert (in_order(crawl.items), crawl.verdict) == (in_order(shop.products(NUMBERS)), "repaired")
    assert crew.incidents() == [("redesign", ["maker", "name", "price"])]


def _no_patience():
    workers.monotonic = itertools.count(step=100).__next__


def _endless_patience():
    runs.SILENCE, workers._RECOVERY = timedelta(hours=1), 1


def test_workers_that_come_too_late_for_the_work_are_no_run(crew):
    crew.crawl(shop.OLD)

    assert verdicts(crew.crawl(shop.OLD, [(0, 0), (0, 0)])) == {"learning"}
    assert (crew.count("runs"), crew.incidents()) == (1, [])


@pytest.fixture
def on_redis(redis):
    settings = {
        "SCHEDULER": "scrapy_redis.scheduler.Scheduler",
        "SCHEDULER_PERSIST": True,
        "REDIS_URL": redis,
    }
    return settings | {
        "DUPEFILTER_CLASS": "scrapy_redis.dupefilter.RFPDupeFilter",
        "CONCURRENT_REQUESTS": 2,
    }


def test_an_empty_run_right_after_another_is_an_alarm_if_it_met_trouble_or_comes_later(
    project, web
):
    settings, web.pages = {"VIDAS_SHARED_RUN": True}, shop.pages()
    project.crawl(shop.Shop, settings)
    web.pages = {}
    assert project.crawl(shop.Shop, settings).counts() == (2, 1, 0)
    web.pages = shop.pages()
    assert project.crawl(shop.Shop, settings).verdict == "healthy"

    Store(project).wait(minutes=3)

    assert project.crawl(Slice, _gate="/", _start=0, _stop=0).verdict == "broken"


def test_a_run_that_takes_up_an_earlier_ones_queue_is_not_judged_by_its_size(
    project, web, on_redis, redis
):
    web.pages = shop.pages(numbers=NUMBERS)
    project.crawl(shop.Shop, on_redis)
    Redis.from_url(redis).flushall()
    first = project.crawl(shop.Shop, on_redis | {"CLOSESPIDER_ITEMCOUNT": 26})

    rest = project.crawl(shop.Shop, on_redis)

    assert 0 < len(rest.items) == 48 - len(first.items)
    assert (rest.verdict, project.incidents()) == ("healthy", [])


def test_the_worker_with_the_most_items_teaches_however_many_the_others_have_together():
    def kind(items):
        return ItemSummary(
            items=items, profile=Profile(items=items), alarms=(), unjudged=frozenset(), filled={}
        )

    total = kind(10) + kind(10) + kind(15)

    assert (total.items, total.profile.items) == (35, 15)


def test_crawls_with_other_arguments_are_runs_of_their_own(crew):
    crew.crawl(shop.OLD, region="north")

    assert crew.count("runs") == 2


def test_a_released_item_is_delivered_by_one_worker(crew):
    crew.crawl(shop.OLD)
    with crew.database.writing() as connection:
        quarantine.add(connection, 1, pack({"name": "Released"}), "", ["odd"])
    assert crew.workers[0].vidas("quarantine", "release", 1).exit_code == 0

    assert exported(crew.crawl(shop.OLD)) == in_order(
        [*shop.products(NUMBERS), {"name": "Released"}]
    )


@pytest.mark.parametrize(
    ("endings", "expected"),
    [
        ("FINISHED FINISHED", "FINISHED"),
        ("INTERRUPTED FINISHED", "LIMITED"),
        ("FINISHED INTERRUPTED", "INTERRUPTED"),
        ("STOPPED LIMITED", "STOPPED"),
    ],
)
def test_a_worker_that_is_sent_away_does_not_cut_the_run_short_unless_it_is_the_last(
    endings, expected
):
    assert (
        combine(
            [WorkerSummary(ending=Ending[name], reason=name) for name in endings.split()]
        ).ending
        is Ending[expected]
    )


class Bidding(shop.Shop):
    """The first worker hands prices on, as if through a queue, and the second posts."""

    custom_settings = {"VIDAS_SHARED_RUN": True}

    async def start(self):
        yield scrapy.Request(f"{self._url}/together", self.bid if self._start else self.begin)

    def begin(self, response):
        yield response.follow("/")

    def parse_item(self, response):
        yield {"name": response.css("h1.name::text").get()}
        yield response.follow(
            "/", self.done, cb_kwargs={"bid": response.css("p.price::text").get()}
        )

    def bid(self, response):
        yield scrapy.Request(f"{self._url}/", self.done, method="POST", body="bid")

    def done(self, response, bid=None):
        pass


def test_a_repair_that_may_feed_another_workers_post_is_only_suggested(crew):
    for design in (shop.OLD, shop.NEW):
        crew.crawl(design, [(0, 0), (1, 1)], spider=Bidding)

    assert sorted(repair["state"] for repair in crew.ask("repairs")) == ["applied", "suggested"]


def test_the_exit_code_does_not_come_from_stats_that_workers_share(project, web, redis):
    web.pages = shop.pages(numbers=range(8))
    (project.folder / "scrapy.cfg").write_text("[settings]\ndefault = settings\n")
    settings = QUIET | {
        "SPIDER_MODULES": ["tests.store.released.spider"],
        "STATS_CLASS": "scrapy_redis.stats.RedisStatsCollector",
        "REDIS_URL": redis,
        "SCHEDULER_PERSIST": True,
        "VIDAS_COLLECT_FORMS": True,
        "VIDAS_DIR": str(project.state),
    }
    (project.folder / "settings.py").write_text(
        "\n".join(f"{k}={v!r}" for k, v in settings.items())
    )
    shared = Redis.from_url(redis)
    shared.hset("shop:stats", mapping={"vidas/forms/errors": 1, "vidas/items_checked": 100})

    command = [sys.executable, "-m", "vidas", "crawl", "shop", "-a", f"_url={web.url}"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    done = subprocess.run(command, cwd=project.folder, env=environment, capture_output=True)

    assert (done.returncode, shared.hget("shop:stats", "vidas/items_checked")) == (0, b"108"), (
        done.stderr.decode()
    )
