"""A PostgreSQL that is down, or goes down."""

import threading
from functools import partial

import pytest

from tests.support.faults import (
    PLAIN,
    RIGHT,
    AtStatement,
    Impatient,
    assert_recovers,
    assert_reported,
)
from tests.support.job import Job
from tests.support.servers import PostgreSQL, new_database
from tests.support.stores import contents
from vidas.store.database import Database, StoreError, insert
from vidas.store.schema import spiders


@pytest.fixture(scope="module")
def own_server():
    with PostgreSQL() as server:
        yield server


@pytest.fixture
def server(own_server):
    own_server.start()
    return own_server


@pytest.fixture
def store(server, learn):
    url = new_database(server.url).replace("vidas@", "vidas:hunter2@")
    learn(url)
    return url


def restart(server):
    """Crash now, and be back in a moment."""
    server.stop()
    threading.Timer(1, server.start).start()


def test_down_at_the_start(project, server, store):
    before = contents(store)
    server.stop()

    result, command = Job(project).result(), project.vidas("status")

    assert_reported(result, "postgresql", "Check the server")
    assert (result.items, command.exit_code) == (PLAIN, 1)
    assert "hunter2" not in result.log + command.output
    assert not (project.state / "vidas.sqlite3").exists()
    server.start()
    assert contents(store) == before
    assert_recovers(project)


def test_down_from_the_middle_on(project, server, store, on_request):
    on_request("/item/12", server.stop)

    result = Job(project, Impatient()).result()

    assert_reported(result, "Check the server")
    server.start()
    assert (result.items, project.incidents()) == (RIGHT, [])
    assert_recovers(project)


def test_restarted_during_the_crawl(project, server, store, on_request):
    on_request("/item/12", partial(restart, server))

    assert_recovers(project)


def test_restarted_while_the_verdict_is_being_written(project, server, store):
    def started_at():
        with Database(store).reading() as connection:
            return connection.exec_driver_sql("SELECT pg_postmaster_start_time()").scalar()

    before, crash = (
        started_at(),
        AtStatement(2, partial(restart, server), after="INSERT INTO vidas_repairs"),
    )

    result = Job(project, crash).result()

    assert (result.exit_code, result.items, result.errors) == (0, RIGHT, [])
    (incident,) = project.ask("incidents")
    assert (incident["runs"], len(incident["repairs"]), project.ask("status")[0]["verdict"]) == (
        1,
        3,
        "repaired",
    )
    assert started_at() > before


def test_a_write_is_not_repeated_once_it_may_have_been_committed(server):
    database, attempts = Database(new_database(server.url)), []
    database.prepare()

    def work(connection):
        attempts.append(insert(connection, spiders, project="p", name="s"))
        server.stop()
        server.start()

    with pytest.raises(StoreError):
        database.write(work)
    assert len(attempts) == 1
