from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from hypothesis import given
from hypothesis import strategies as st

from tests.support import shop
from tests.support.project import in_order
from vidas.documents.page import Page
from vidas.documents.query import Expression, Query
from vidas.documents.query_profile import QueryProfile
from vidas.monitor.baseline import Baseline, KnownQuery, Sample
from vidas.store import baselines, schema
from vidas.store.database import Database, StoreError, dump, find_or_insert, load


@pytest.fixture
def database(url):
    database = Database(url)
    assert database.prepare()
    return database


def baseline_with(sample, value="Tea"):
    query = Query(Expression("xpath", ".//b[@id=$v]", (("v", 1),)), Query(Expression("css", "li")))
    known = KnownQuery(
        query=query,
        usual=QueryProfile(records={value: (value,)}),
        source="",
        samples=(sample.digest,),
    )
    return Baseline(queries={"parse": (known,)})


def described(connection):
    """All that the database tells of vidas's tables, in no particular order."""
    inspector = sa.inspect(connection)
    return {
        table: {
            "columns": {
                c["name"]: (str(c["type"]), c["nullable"], c["default"])
                for c in inspector.get_columns(table)
            },
            "key": inspector.get_pk_constraint(table)["constrained_columns"],
            "references": sorted(
                (
                    key["constrained_columns"],
                    key["referred_table"],
                    key["referred_columns"],
                    key["options"],
                )
                for key in inspector.get_foreign_keys(table)
            ),
            "unique": sorted(
                unique["column_names"] for unique in inspector.get_unique_constraints(table)
            ),
            "indexes": sorted(
                (i["name"], i["column_names"], i["unique"]) for i in inspector.get_indexes(table)
            ),
            "checks": sorted(check["sqltext"] for check in inspector.get_check_constraints(table)),
            "never reuses ids": connection.dialect.name != "sqlite"
            or "AUTOINCREMENT" in definition(connection, table),
        }
        for table in inspector.get_table_names()
        if table != "vidas_version"
    }


def definition(connection, table):
    return connection.scalar(
        sa.text("SELECT sql FROM sqlite_master WHERE name = :name"), {"name": table}
    )


def test_the_migrations_make_exactly_the_declared_tables(database):
    with database.writing() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": "vidas_version"})
        assert compare_metadata(context, schema.metadata) == []
        assert context.get_current_revision() == schema.REVISION
        migrated = described(connection)

        schema.metadata.drop_all(connection)
        schema.metadata.create_all(connection)

        assert migrated == described(connection)
    assert not database.prepare()


def test_stores_can_be_created_at_once_in_one_process(tmp_path):
    databases = [Database(tmp_path / f"{number}.db") for number in range(6)]

    with ThreadPoolExecutor(6) as pool:
        assert all(pool.map(Database.prepare, databases))

    assert not any(database.prepare() for database in databases)


def test_of_several_that_create_a_store_at_once_one_does(url):
    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(lambda _: Database(url).prepare(), range(4))) == [
            False,
            False,
            False,
            True,
        ]


def test_a_store_from_a_newer_vidas_is_left_alone(database):
    with database.writing() as connection:
        connection.execute(sa.text("UPDATE vidas_version SET version_num = '9999'"))

    with pytest.raises(StoreError, match="newer vidas"):
        database.prepare()
    with pytest.raises(StoreError, match="newer vidas"), database.writing():
        pass


def test_a_reader_sees_one_moment(postgresql_url):
    database, spiders = Database(postgresql_url), schema.spiders
    database.prepare()

    with database.reading() as reader:
        before = reader.execute(spiders.select()).all()
        database.write(lambda writer: find_or_insert(writer, spiders, project="p", name="s"))

        assert reader.execute(spiders.select()).all() == before == []


def test_a_transaction_is_all_or_nothing(database):
    def write_and_fail():
        with database.writing() as connection:
            find_or_insert(connection, schema.spiders, project="p", name="s")
            connection.execute(sa.text("SELECT nothing FROM nowhere"))

    with pytest.raises(StoreError):
        write_and_fail()
    with database.reading() as connection:
        assert connection.execute(schema.spiders.select()).all() == []


def test_versions_and_their_samples_are_bounded(database):
    samples = [
        Sample.of(Page(f"<p>{number}\0\ud800</p>", "http://shop.test/")) for number in range(15)
    ]
    with database.writing() as connection:
        spider = find_or_insert(connection, schema.spiders, project="p", name="s")
        site = find_or_insert(connection, schema.sites, spider_id=spider, domain="shop.test")
        for sample in samples:
            baselines.add(
                connection,
                site,
                baseline_with(sample, "'; --\0\ud800"),
                "run 1",
                {sample.digest: sample},
            )

        assert [record.version for record in baselines.records(connection, site)] == list(
            range(15, 5, -1)
        )
        assert len(connection.execute(schema.samples.select()).all()) == 10
        oldest = baselines.get(connection, site, 6)
        assert oldest == baseline_with(samples[5], "'; --\0\ud800")
        assert list(baselines.samples_of(connection, site, oldest).values()) == [samples[5]]


@given(st.text(st.characters()))
def test_any_text_survives_as_json(text):
    baseline = baseline_with(Sample("", b""), text)

    assert load(dump(baseline), Baseline) == baseline


def test_a_crawl_learns_repairs_and_is_corrected(project, web, url):
    project.store = url
    web.pages = shop.pages()
    project.crawl(shop.Shop)
    web.pages = shop.pages(shop.NEW)
    assert in_order(project.crawl(shop.Shop).items) == in_order(shop.products())

    project.vidas("repairs", "reject", 1)
    crawl = project.crawl(shop.Shop, {"VIDAS_QUARANTINE": True})

    assert (crawl.counts(), len(project.ask("quarantine"))) == ((3, 0, 2), 24)
    assert [(status["verdict"], status["open_incidents"]) for status in project.ask("status")] == [
        ("broken", 1)
    ]
    assert not (project.state / "vidas.sqlite3").exists()
