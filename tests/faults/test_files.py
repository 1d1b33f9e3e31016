"""Faults in the disk, the SQLite file and the model files."""

import json
import pickle
import sqlite3
from contextlib import closing

import pytest

from tests.support import shop
from tests.support.faults import PLAIN, RIGHT, Impatient, OwnDisk, assert_recovers, assert_reported
from tests.support.job import Job
from tests.support.stores import contents


@pytest.fixture
def file(project, learn):
    learn()
    return project.state / "vidas.sqlite3"


@pytest.mark.parametrize(
    ("fault", "advice"), [("full", "Free some space"), ("read_only", "writable")]
)
def test_a_disk_that_takes_no_writes(project, file, fault, advice):
    before = contents(file)

    result = Job(project, OwnDisk(project.state, **{fault: True})).result()

    assert_reported(result, file, advice)
    assert (result.items, contents(file)) == (PLAIN, before)
    assert_recovers(project)


@pytest.mark.parametrize("fault", ["full", "read_only"])
def test_no_room_for_a_first_store(project, web, fault):
    web.pages = shop.pages()
    project.state.mkdir()

    result = Job(project, OwnDisk(project.state, **{fault: True})).result()

    assert_reported(result, project.state)
    assert result.items == RIGHT
    assert "Created a new store" in Job(project).result().log


def test_a_disk_that_fills_during_the_crawl(project, file, on_request):
    disk, before = OwnDisk(project.state), contents(file)
    on_request("/item/12", lambda: disk.fill(job))

    job = Job(project, disk)
    result = job.result()

    assert_reported(result, file, "Free some space")
    assert result.items == RIGHT
    assert (contents(file)["vidas_baselines"], project.incidents()) == (
        before["vidas_baselines"],
        [],
    )
    assert_recovers(project)


def test_with_the_store_elsewhere_a_read_only_folder_costs_only_its_files(
    project, learn, postgresql_url
):
    learn(postgresql_url)

    result = Job(project, OwnDisk(project.state, read_only=True)).result()

    assert (result.exit_code, result.items, len(result.errors)) == (0, RIGHT, 1)
    assert ("alarms.jsonl" in result.errors[0], "VIDAS_MODELS_DIR" in result.log) == (True, True)
    assert [cause for cause, _ in project.incidents()] == ["redesign"]


def test_a_line_that_a_full_disk_cut_short_does_not_spoil_the_next(project, file):
    log = project.state / "alarms.jsonl"
    log.write_text('{"time":"20')

    Job(project).result()

    assert sorted(json.loads(line)["field"] for line in log.read_text().splitlines()[1:]) == sorted(
        RIGHT[0]
    )


class TestALockedFile:
    @pytest.fixture
    def holder(self, file):
        with closing(sqlite3.connect(file, timeout=60, check_same_thread=False)) as connection:
            yield connection

    def test_from_the_start(self, project, file, holder):
        before = contents(file)
        holder.execute("BEGIN EXCLUSIVE")

        result = Job(project, Impatient()).result()

        holder.rollback()
        assert_reported(result, file, "Another process")
        assert (result.items, contents(file)) == (PLAIN, before)
        assert_recovers(project)

    def test_from_the_middle_on(self, project, file, holder, on_request):
        on_request("/item/12", lambda: holder.execute("BEGIN EXCLUSIVE"))

        result = Job(project, Impatient()).result()

        holder.rollback()
        assert_reported(result, file, "Another process")
        assert (result.items, project.incidents()) == (RIGHT, [])
        assert_recovers(project)

    def test_loses_no_item_on_its_way_into_quarantine(self, project, web, holder, on_request):
        web.pages = shop.pages(shop.OLD.replace("{price}", ""))
        on_request("/item/12", lambda: holder.execute("BEGIN EXCLUSIVE"))

        result = Job(project, Impatient(), VIDAS_QUARANTINE=True, CONCURRENT_REQUESTS=1).result()

        holder.rollback()
        assert_reported(result, "Another process")
        kept = [
            json.loads(line) for line in project.vidas("quarantine", "export").stdout.splitlines()
        ]
        assert (bool(kept), bool(result.items)) == (True, True)
        assert sorted(item["name"] for item in kept + result.items) == sorted(
            item["name"] for item in RIGHT
        )

    def test_for_a_while(self, project, holder, on_request):
        on_request("/", lambda: holder.execute("BEGIN EXCLUSIVE"))
        on_request("/item/12", holder.rollback)

        assert_recovers(project)


def overwrite_the_baselines_page(file):
    with closing(sqlite3.connect(file)) as connection:
        ((page,),) = connection.execute(
            "SELECT rootpage FROM sqlite_master WHERE name = 'vidas_baselines'"
        )
        ((size,),) = connection.execute("PRAGMA page_size")
    content = file.read_bytes()
    file.write_bytes(content[: (page - 1) * size] + b"\xff" * size + content[page * size :])


def garble_the_baseline(file):
    with closing(sqlite3.connect(file)) as connection, connection:
        connection.execute("UPDATE vidas_baselines SET data = substr(data, 1, 200)")


CORRUPTIONS = {
    "not a database": lambda file: file.write_bytes(b"not a database" * 100),
    "cut in half": lambda file: file.write_bytes(file.read_bytes()[: file.stat().st_size // 2]),
    "a page overwritten": overwrite_the_baselines_page,
    "a record garbled": garble_the_baseline,
}


@pytest.mark.parametrize("corrupt", CORRUPTIONS.values(), ids=CORRUPTIONS)
def test_a_corrupt_file_is_reported_and_a_backup_restores_it(project, file, corrupt):
    backup = project.folder / "backup.sqlite3"
    project.vidas("copy", backup)
    corrupt(file)

    result, command = Job(project).result(), project.vidas("baselines")

    assert_reported(result, "Restore it from a backup")
    assert result.items == PLAIN
    assert (command.exit_code, "Restore it from a backup" in command.stderr) == (1, True)
    backup.replace(file)
    assert_recovers(project)


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


@pytest.mark.parametrize("fault", ["damaged", "foreign"])
def test_a_model_file_that_vidas_did_not_write_is_trained_anew(project, file, fault):
    (model,), sprung = (project.state / "models").iterdir(), project.folder / "sprung"
    content = model.read_bytes()[:100] if fault == "damaged" else pickle.dumps(Trap(sprung))
    model.write_bytes(content)

    result = Job(project).result()

    assert (result.exit_code, result.items, result.errors, sprung.exists()) == (0, RIGHT, [], False)
    assert ("trained anew" in result.log, model.read_bytes() == content) == (True, False)
    assert_recovers(project)
