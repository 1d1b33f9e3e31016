"""Stores as people really have them: old, behind a pooler, in another encoding, oddly named."""

import sqlite3
from pathlib import Path

import pytest
import sqlalchemy as sa

from tests.support import servers, shop
from vidas.store import schema
from vidas.store.database import Database, StoreError, insert


def add_spiders(database, names):
    with database.writing() as connection:
        return [insert(connection, schema.spiders, project="p", name=name) for name in names]


def test_transactions_share_a_server_connection_behind_pgbouncer(postgresql_url):
    with servers.running_pgbouncer(postgresql_url) as url:
        database = Database(url)
        database.prepare()

        # psycopg would prepare a statement on its sixth run, under the same name in each.
        ids = [add_spiders(database, [f"{turn}{n}" for n in range(8)]) for turn in "ab"]

    assert ids == [list(range(1, 9)), list(range(9, 17))]


def test_a_database_without_an_encoding_holds_any_text(postgresql):
    database = Database(servers.new_database(postgresql, "SQL_ASCII"))
    database.prepare()

    add_spiders(database, ["żółw 龟"])

    assert database.read(lambda c: c.scalar(sa.select(schema.spiders.c.name))) == "żółw 龟"


def test_a_database_in_latin_1_is_refused_with_advice(postgresql):
    with pytest.raises(StoreError, match=r"is in LATIN1.*createdb -E UTF8"):
        Database(servers.new_database(postgresql, "LATIN1")).prepare()


@pytest.mark.parametrize("password", ["top@secret", "top@sec/ret", "top@sec?ret", "t@p@secret"])
def test_a_raw_at_in_a_password_is_refused_without_showing_it(password):
    with pytest.raises(StoreError, match="write it as %40") as raised:
        Database(f"postgresql://ann:{password}@127.0.0.1/crawls")

    assert "sec" not in str(raised.value)


def test_an_at_may_stand_in_the_users_name_and_the_options():
    database = Database("postgresql://ann@shop:top%40secret@127.0.0.1/db?application_name=a@b")

    assert database.name == "postgresql://ann%40shop:***@127.0.0.1/db"


def test_a_tilde_is_the_home_folder():
    assert Database("sqlite:///~/v.db").file == Path.home() / "v.db"


def refuse_returning():
    """Do as SQLite did before 3.35."""
    sqlite3.dbapi2.sqlite_version_info = (3, 34, 1)

    @sa.event.listens_for(sa.Engine, "before_cursor_execute")
    def check(connection, cursor, statement, *rest):
        assert "RETURNING" not in statement


def test_a_redesign_needs_no_recent_sqlite_and_logs_no_migration(project, web):
    crawls = []
    for design in (shop.OLD, shop.NEW):
        web.pages = shop.pages(design)
        crawls.append(project.crawl(shop.Shop, prepare=refuse_returning))

    assert [crawl.verdict for crawl in crawls] == ["learning", "repaired"]
    assert "alembic" not in crawls[0].log
