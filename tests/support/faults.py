"""Faults that take effect in a `Job`'s process, and what has to hold after any fault."""

import ctypes
import errno
import itertools
import os
import shutil
import signal
import subprocess
import sys
from contextlib import AbstractContextManager
from pathlib import Path

import pytest
import sqlalchemy as sa

from tests.support import shop
from tests.support.job import Job
from tests.support.project import in_order
from tests.support.stores import assert_whole
from vidas.store import database

RIGHT = in_order(shop.products())
#: What plain Scrapy exports from the redesigned shop.
PLAIN = [dict.fromkeys(item) for item in RIGHT]
_CLONE_NEWUSER, _CLONE_NEWNS = 0x10000000, 0x20000


class _Fault(AbstractContextManager):
    def __exit__(self, *error):
        pass


class Impatient(_Fault):
    """Spares the test the wait for a store that is not coming back."""

    def __enter__(self):
        database._PATIENCE = 2


class Together(_Fault):
    """The jobs that share `barrier` all go for the store at the same moment."""

    def __init__(self, barrier):
        self._barrier = barrier

    def __enter__(self):
        prepare = database.Database.prepare

        def prepare_together(store):
            database.Database.prepare = prepare
            self._barrier.wait(180)
            return prepare(store)

        database.Database.prepare = prepare_together


class AtStatement(_Fault):
    """Calls `action` before the nth statement or commit, from the first that holds `after`."""

    def __init__(self, number, action, *, after=""):
        self._number, self._action, self._after = number, action, after

    def __enter__(self):
        counter = None

        def count(connection, cursor=None, statement="COMMIT", *rest):
            nonlocal counter
            counter = counter or (itertools.count(1) if self._after in statement else None)
            if counter and next(counter) == self._number:
                self._action()

        sa.event.listen(sa.Engine, "before_cursor_execute", count)
        sa.event.listen(sa.Engine, "commit", count)


def die():
    os.kill(os.getpid(), signal.SIGKILL)


class OwnDisk(_Fault):
    """Puts a folder on a small file system that only the job sees. Permissions would not bind root.

    What the file system holds in the end is copied back, for the test to look at.
    """

    def __init__(self, folder, *, full=False, read_only=False):
        trial = ["unshare", "--map-root-user", "--mount", "mount", "-t", "tmpfs", "tmpfs", folder]
        if (
            sys.platform != "linux"
            or not shutil.which("unshare")
            or subprocess.run(trial).returncode
        ):
            pytest.skip("a file system of the test's own takes Linux, with user namespaces allowed")
        self._folder, self._aside = folder, folder.with_name("aside")
        self._is_full, self._is_read_only = full, read_only

    def __enter__(self):
        maps = {
            "setgroups": "deny",
            "uid_map": f"0 {os.geteuid()} 1",
            "gid_map": f"0 {os.getegid()} 1",
        }
        assert ctypes.CDLL(None).unshare(_CLONE_NEWUSER | _CLONE_NEWNS) == 0
        for name, content in maps.items():
            Path("/proc/self", name).write_text(content)
        self._folder.rename(self._aside)
        self._folder.mkdir()
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", self._folder], check=True)
        shutil.copytree(self._aside, self._folder, dirs_exist_ok=True)
        if self._is_full:
            fill(self._folder)
        if self._is_read_only:
            subprocess.run(["mount", "-o", "remount,bind,ro", self._folder], check=True)

    def __exit__(self, *error):
        shutil.rmtree(self._aside)
        shutil.copytree(self._folder, self._aside, ignore=shutil.ignore_patterns("filler"))
        subprocess.run(["umount", "--lazy", self._folder], check=True)
        self._aside.replace(self._folder)

    def fill(self, job):
        """Take up all the space, from outside the job."""
        fill(Path(f"/proc/{job.process.pid}/root{self._folder}"))


def fill(folder):
    assert shutil.disk_usage(folder).total <= 8 * 2**20, "this is not the test's own disk"
    with (
        (folder / "filler").open("wb", buffering=0) as file,
        pytest.raises(OSError, match=str(errno.ENOSPC)),
    ):
        file.writelines(itertools.repeat(bytes(4096)))


def assert_reported(result, *words):
    """The run failed with one error, which holds these words."""
    assert (result.exit_code, len(result.errors), "Traceback" in result.log) == (1, 1, False), (
        result.log
    )
    assert all(str(word) in result.errors[0] for word in words), result.errors


def assert_recovers(project):
    """Assert that the store is whole, and that a crawl repairs the redesigned shop from it."""
    assert_whole(project)
    result = Job(project).result()
    assert (result.exit_code, result.items, result.errors) == (0, RIGHT, []), result.log
    assert (project.incidents(), len(project.ask("repairs", "--all"))) == (
        [("redesign", sorted(RIGHT[0]))],
        3,
    )
