"""Crawls that are killed, that crowd one store, or that are older than it."""

import random
import signal
import time

import pytest
import sqlalchemy as sa

from tests.support import shop
from tests.support.faults import (
    PLAIN,
    RIGHT,
    AtStatement,
    Together,
    assert_recovers,
    assert_reported,
    die,
)
from tests.support.job import Job
from tests.support.project import PROCESSES, in_order
from tests.support.stores import assert_whole, contents
from vidas.crawl.item_codec import pack
from vidas.store import database, quarantine
from vidas.store.database import Database


class TestSigkill:
    """Most kills come at a statement of the store, as one timed by the clock seldom hits any."""

    def test_while_the_store_is_being_created(self, project, web, url):
        project.store, web.pages = url, shop.pages()

        for number in random.Random(1).sample(range(2, 30), 2):
            result = Job(project, AtStatement(number, die, after="CREATE TABLE")).result()

            with Database(url).reading() as connection:
                assert (result.exit_code, sa.inspect(connection).get_table_names()) == (
                    -signal.SIGKILL,
                    [],
                )

        assert "Created a new store" in Job(project).result().log
        web.pages = shop.pages(shop.NEW)
        assert_recovers(project)

    def test_while_the_verdict_is_being_written(self, project, learn, url):
        learn(url)
        before = contents(url)

        for number in random.Random(url[:6]).sample(range(2, 20), 3):
            result = Job(
                project, AtStatement(number, die, after="INSERT INTO vidas_incidents")
            ).result()

            assert result.exit_code == -signal.SIGKILL
            assert all(item in RIGHT for item in result.items)
            after = contents(url)
            for table in ("baselines", "samples", "incidents", "pages", "repairs", "touches"):
                assert after[f"vidas_{table}"] == before[f"vidas_{table}"]
            assert after["vidas_runs"][-1]["verdict"] == "unfinished"

        assert_recovers(project)

    def test_at_any_time(self, project, learn, url):
        start, chance = time.monotonic(), random.Random(url[:6])
        learn(url)
        duration = time.monotonic() - start

        for _ in range(4):
            job = Job(project)
            job.process.join(chance.uniform(0, duration))
            job.kill()
            result = job.result()

            assert result.exit_code in (0, -signal.SIGKILL)
            assert all(item in RIGHT for item in result.items)
            assert_whole(project)
            assert (len(project.incidents()), len(project.ask("repairs"))) in [(0, 0), (1, 3)]

        assert_recovers(project)


def run_together(project, count):
    barrier = PROCESSES.Barrier(count)
    jobs = [Job(project, Together(barrier)) for _ in range(count)]
    results = [job.result() for job in jobs]
    assert [(result.exit_code, result.items, result.errors) for result in results] == [
        (0, RIGHT, [])
    ] * count
    return results


def test_eight_crawls_on_one_store(project, learn, url):
    learn(url)

    run_together(project, 8)

    assert [run["verdict"] for run in contents(url)["vidas_runs"]] == ["learning"] + [
        "repaired"
    ] * 8
    assert [incident["runs"] for incident in project.ask("incidents")] == [8]
    assert len((project.state / "alarms.jsonl").read_text().splitlines()) == 8 * 3
    assert_recovers(project)


def test_a_released_item_reaches_one_feed_of_overlapping_runs_or_the_next_after_a_kill(
    project, learn, url, on_request
):
    learn(url)
    with Database(url).writing() as connection:
        quarantine.add(connection, 1, pack({"name": "Released"}), "", ["odd"])
    project.vidas("quarantine", "release", 1)
    assert (
        Job(project, AtStatement(3, die, after="UPDATE vidas_quarantine")).result().exit_code
        == -signal.SIGKILL
    )
    overlapping = []
    on_request("/", lambda: overlapping.append(Job(project).result().items))

    first = Job(project).result().items

    assert (first, overlapping) == (in_order([*RIGHT, {"name": "Released"}]), [RIGHT])
    assert project.ask("quarantine") == []


def test_a_repair_that_is_rejected_while_another_run_makes_it_too_stays_rejected(
    project, learn, on_request
):
    def overtake():
        Job(project).result()
        project.vidas("repairs", "reject", 1)

    learn()
    on_request("/", overtake)

    Job(project).result()

    assert [repair["state"] for repair in project.ask("repairs", "--all")] == [
        "rejected",
        "applied",
        "applied",
    ]


@pytest.mark.parametrize("revision", [None, "0001"], ids=["a new store", "an old store"])
def test_two_crawls_migrate_at_once(project, web, url, revision):
    project.store, web.pages = url, shop.pages()
    if revision:
        with Database(url).writing() as connection:
            database._migrate(connection, revision)

    results = run_together(project, 2)

    assert sum("Created a new store" in result.log for result in results) == (revision is None)
    web.pages = shop.pages(shop.NEW)
    assert_recovers(project)


class TestAStoreFromANewerVidas:
    @staticmethod
    def upgrade(url):
        Database(url).write(
            lambda store: store.execute(sa.text("UPDATE vidas_version SET version_num = '9999'"))
        )

    def test_is_left_as_it_is(self, project, learn, url):
        learn(url)
        self.upgrade(url)
        before = contents(url)

        result, command = Job(project).result(), project.vidas("baselines", "reset", "shop")

        assert_reported(result, "newer vidas", "Upgrade")
        assert (result.items, command.exit_code, contents(url)) == (PLAIN, 1, before)

    def test_even_if_it_was_upgraded_during_the_crawl(self, project, learn, url, on_request):
        learn(url)
        upgraded = []
        on_request("/item/12", lambda: self.upgrade(url) or upgraded.append(contents(url)))

        result = Job(project).result()

        assert_reported(result, "newer vidas")
        assert (result.items, [contents(url)]) == (RIGHT, upgraded)
