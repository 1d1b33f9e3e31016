"""``alarms.jsonl`` stays whole when several crawls end at once."""

import json
import threading
from datetime import UTC, datetime
from types import SimpleNamespace

from filelock import FileLock

from vidas.reporting import alarm_log
from vidas.store.records import AlarmRecord
from vidas.verify.alarm import Symptom


def incident():
    alarm = AlarmRecord(
        field="price",
        symptom=Symptom.RAISED,
        reason="is missing",
        share=1.0,
        before=(),
        after=(),
        query="",
        source="",
        mended=False,
    )
    names = {"project": "shop", "spider": "shop", "site": "shop.test", "cause": "redesign"}
    return SimpleNamespace(id=1, last_seen_at=datetime.now(UTC), alarms=[alarm], **names)


def runs_in(path):
    return [json.loads(line)["run"] for line in path.read_text().splitlines()]


def test_a_line_that_another_crawl_is_writing_is_not_taken_for_a_torn_one(tmp_path):
    path = tmp_path / "alarms.jsonl"
    writer = threading.Thread(target=alarm_log.append_alarms, args=(tmp_path, 2, [incident()]))
    with FileLock(f"{path}.lock"), path.open("ab", buffering=0) as file:
        file.write(b'{"run":')
        writer.start()
        writer.join(1)  # Time enough for a writer that does not wait to do its damage.
        file.write(b"1}\n")
    writer.join()

    assert runs_in(path) == [1, 2]


def test_a_full_log_that_another_crawl_is_rotating_is_rotated_once(tmp_path, monkeypatch):
    monkeypatch.setattr(alarm_log, "MAX_BYTES", 100)
    path, older = tmp_path / "alarms.jsonl", tmp_path / "alarms.jsonl.1"
    path.write_text('{"run":0}\n' * 20)
    writer = threading.Thread(target=alarm_log.append_alarms, args=(tmp_path, 2, [incident()]))
    with FileLock(f"{path}.lock"):
        writer.start()
        writer.join(1)
        path.replace(older)
        path.write_text('{"run":1}\n')
    writer.join()

    assert (runs_in(older), runs_in(path)) == ([0] * 20, [1, 2])


def test_a_lock_that_is_never_released_does_not_hang_the_crawl(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(alarm_log, "_LOCK_SECONDS", 0.05)
    with FileLock(tmp_path / "alarms.jsonl.lock"):
        alarm_log.append_alarms(tmp_path, 1, [incident()])

    assert "another process keeps it locked" in caplog.text
    assert not (tmp_path / "alarms.jsonl").exists()
