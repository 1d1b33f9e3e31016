"""Every later vidas has to open the stores that released ones wrote."""

import json
import sqlite3
from contextlib import closing
from importlib.metadata import version

import pytest
import sqlalchemy as sa

from tests.store.released import make
from tests.support import shop
from tests.support.project import in_order
from tests.support.stores import assert_whole, contents
from vidas.store import copying, database
from vidas.store.database import Database
from vidas.store.schema import Moment

DUMPS = sorted(make.HERE.glob("*.sql"))


def _read_times_as_vidas_does(inspector, table, column):
    if isinstance(column["type"], sa.DateTime):
        column["type"] = Moment()


def restore(dump, url, scratch):
    """Make the store as its own version had it, with no later migration. Returns its rows."""
    target = Database(url)
    file = target.file or scratch
    with closing(sqlite3.connect(file)) as connection:
        connection.executescript(dump.read_text(encoding="utf-8"))
    with Database(file).reading() as reader:
        sa.event.listen(metadata := sa.MetaData(), "column_reflect", _read_times_as_vidas_does)
        metadata.reflect(reader)
        tables = [table for table in metadata.sorted_tables if table.name != "vidas_version"]
        if not target.file:
            with target.writing() as writer:
                database._migrate(writer, reader.scalar(metadata.tables["vidas_version"].select()))
                for table in tables:
                    copying._copy_table(table, reader, writer, target)
        return {
            t.name: [dict(r._mapping) for r in reader.execute(t.select().order_by(*t.primary_key))]
            for t in tables
        }


def test_this_version_has_left_a_store_with_rows_in_every_table(tmp_path):
    url = f"sqlite:///{tmp_path}/store.db"

    rows = restore(make.HERE / f"{version('vidas')}.sql", url, None)

    assert Database(url).prepare() is False
    assert (rows == contents(url), all(rows.values())) == (True, True), (
        "run python -m tests.store.released.make"
    )


@pytest.mark.parametrize("dump", DUMPS, ids=[dump.stem for dump in DUMPS])
def test_it_opens_whole_and_a_crawl_goes_on_from_it(project, web, url, dump):
    project.store = url
    rows = restore(dump, url, project.folder / "scratch.db")

    assert_whole(project)
    assert {table: len(found) for table, found in contents(url).items() if table in rows} == {
        table: len(found) for table, found in rows.items()
    }
    assert [incident["cause"] for incident in project.ask("incidents", "--all")] == [
        "blocked",
        "field-gone",
        "redesign",
    ]
    exported = project.vidas("quarantine", "export").stdout.splitlines()
    assert len([json.loads(line) for line in exported]) == len(make.NUMBERS)
    assert "book search" in project.vidas("forms", "list").stdout
    assert "Remember me" in project.vidas("forms", "show", 1).stdout
    assert project.vidas("forms", "search", 1).exit_code == 0

    # The stored repairs are applied, and none is made anew.
    repairs = [(repair["id"], repair["state"]) for repair in project.ask("repairs")]
    make.set_up(project.folder)
    web.pages = shop.pages(shop.NEW, numbers=range(100, 112))
    crawl = project.crawl(project.folder / "spider.py", {"BOT_NAME": "released"})
    assert (in_order(crawl.items), crawl.verdict) == (
        in_order(shop.products(range(100, 112))),
        "repaired",
    )
    assert crawl.counts() == (2, 0, 3)
    assert [
        (repair["id"], repair["state"]) for repair in project.ask("repairs", "--all")
    ] == repairs

    # The baseline, with its sample pages, is good for a new repair.
    web.pages = shop.pages(shop.NEW, shop.NEW_LINK, numbers=make.NUMBERS)
    crawl = project.crawl(project.folder / "spider.py", {"BOT_NAME": "released"})
    assert (in_order(crawl.items), crawl.verdict) == (
        in_order(shop.products(make.NUMBERS)),
        "repaired",
    )
