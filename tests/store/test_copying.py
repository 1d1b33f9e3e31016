import sqlite3

import pytest

from tests.support import shop
from tests.support.project import in_order
from tests.support.stores import contents
from vidas.store import copying
from vidas.store.database import Database, StoreError, insert, system_time
from vidas.store.schema import quarantine, spiders


@pytest.fixture
def file(project):
    """A small store where the project looks for it. Its newest spider has been deleted."""
    database = Database(project.state / "vidas.sqlite3")
    database.prepare()
    with database.writing() as connection:
        for name in ("one", "two'; -- ☃", "three"):
            insert(connection, spiders, project="p", name=name)
        connection.execute(spiders.delete().filter_by(name="three"))
        item = {"spider_id": 1, "created_at": system_time(), "url": "", "reasons": "[]"}
        connection.execute(
            quarantine.insert(), [item | {"data": str(number)} for number in range(2500)]
        )
    return database.file


def test_a_crawl_goes_on_in_postgresql_from_where_it_was_in_sqlite(project, web, postgresql_url):
    for design in (shop.OLD, shop.NEW):
        web.pages = shop.pages(design)
        project.crawl(shop.Shop)
    before = contents(project.state / "vidas.sqlite3")

    result = project.vidas("copy", postgresql_url)

    assert (result.exit_code, contents(postgresql_url)) == (0, before)
    assert f"Copied {sum(map(len, before.values()))} rows" in result.stdout
    project.store = postgresql_url
    crawl = project.crawl(shop.Shop)
    assert (in_order(crawl.items), crawl.verdict, crawl.counts()) == (
        in_order(shop.products()),
        "repaired",
        (3, 0, 3),
    )
    assert contents(project.state / "vidas.sqlite3") == before


def test_forms_are_copied(project, postgresql_url):
    page = project.folder / "page.html"
    page.write_text('<form><label>Email <input name="email"></label></form>')
    project.vidas("forms", "add", page, "--url", "https://shop.example/")

    assert project.vidas("copy", postgresql_url).exit_code == 0

    assert contents(postgresql_url) == contents(project.state / "vidas.sqlite3")
    project.store = postgresql_url
    assert "Email" in project.vidas("forms", "show", 1).stdout


def test_no_id_is_handed_out_twice_there_or_back(project, file, postgresql_url, tmp_path):
    back = tmp_path / "back up" / "store.db"

    assert project.vidas("copy", postgresql_url).exit_code == 0
    assert project.vidas("copy", "--from", postgresql_url, back).exit_code == 0

    assert contents(back) == contents(postgresql_url) == contents(file)
    for store in (postgresql_url, back):
        assert (
            Database(store).write(
                lambda connection: insert(connection, spiders, project="p", name="four")
            )
            == 4
        )


def test_a_target_with_data_is_refused_untouched(project, file, url):
    target = Database(url)
    target.prepare()
    target.write(lambda connection: insert(connection, spiders, project="another", name="spider"))
    before = contents(url)

    result = project.vidas("copy", url)

    assert (result.exit_code, "empty database" in result.stderr, contents(url)) == (1, True, before)


def test_a_copy_that_fails_leaves_nothing_and_can_be_tried_again(project, file, postgresql_url):
    with sqlite3.connect(file) as connection:
        connection.execute(
            "UPDATE vidas_quarantine SET data = ? WHERE id = 2400", ["PostgreSQL refuses \0"]
        )

    result = project.vidas("copy", postgresql_url)

    assert (result.exit_code, "The store at postgresql" in result.stderr) == (1, True)
    assert not any(contents(postgresql_url).values())
    with sqlite3.connect(file) as connection:
        connection.execute("DELETE FROM vidas_quarantine WHERE id = 2400")
    assert project.vidas("copy", postgresql_url).exit_code == 0


def test_what_is_written_during_a_copy_is_left_out_whole(
    file, postgresql_url, tmp_path, monkeypatch
):
    source, copy_table = Database(postgresql_url), copying._copy_table
    copying.copy_store(Database(file), source)

    def copy_while_a_crawl_writes(table, *arguments):
        with source.writing() as connection:
            spider = insert(connection, spiders, project="p", name=table.name)
            insert(
                connection,
                quarantine,
                spider_id=spider,
                created_at=system_time(),
                url="",
                reasons="[]",
                data="",
            )
        return copy_table(table, *arguments)

    monkeypatch.setattr(copying, "_copy_table", copy_while_a_crawl_writes)
    copying.copy_store(source, Database(tmp_path / "copy.db"))

    copied = contents(tmp_path / "copy.db")
    assert len(copied["vidas_spiders"]) - 2 == len(copied["vidas_quarantine"]) - 2500 <= 1


def test_a_store_is_not_copied_onto_itself(file):
    with pytest.raises(StoreError, match="--from"):
        copying.copy_store(Database(file), Database(f"sqlite:///{file}"))


@pytest.mark.parametrize(
    "target", ["postgresql:/ann:hunter2@127.0.0.1/db", "ann:hunter2@127.0.0.1/db", "mysql://db"]
)
def test_a_mistyped_url_is_refused(project, file, target):
    result = project.vidas("copy", target)

    assert (result.exit_code, "hunter2" in result.output, "postgresql://" in result.stderr) == (
        2,
        False,
        True,
    )
    assert list(project.folder.iterdir()) == [project.state]


def test_there_has_to_be_a_store(project):
    result = project.vidas("copy", "backup.db")

    assert (
        result.exit_code,
        "There is no store" in result.stderr,
        list(project.folder.iterdir()),
    ) == (1, True, [])
