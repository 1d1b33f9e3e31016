"""Real servers on loopback, with their data in temporary folders."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import psycopg
import pytest

from tests.support import programs

CHROMIUM_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


def need(program):
    """The program's path. Without it the test is skipped, or in CI failed."""
    return program.find() or pytest.skip(program.advice)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def wait_for_port(port, process):
    """Return once `process` listens on this port of the loopback."""
    deadline = time.monotonic() + 120
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), socket.create_connection(("127.0.0.1", port), timeout=5):
            return
        time.sleep(0.05)
    raise AssertionError(f"{process.args} does not listen on port {port}")


class PostgreSQL:
    """A PostgreSQL server that runs inside a `with` block, and may be restarted there."""

    def __init__(self):
        self._initdb = Path(need(programs.POSTGRESQL)).resolve()
        self._user = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.
        self._port = free_port()
        self.url = f"postgresql://vidas@127.0.0.1:{self._port}"

    def __enter__(self):
        self._folder = tempfile.mkdtemp()
        if self._user:
            shutil.chown(self._folder, self._user)
        self._run(
            "initdb",
            "--username=vidas",
            "--auth=trust",
            "--encoding=UTF8",
            "--locale=C",
            "--no-sync",
        )
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        if not self._is_running():
            options = f"-h 127.0.0.1 -p {self._port} -k {self._folder} -F"
            self._run("pg_ctl", "start", "-l", f"{self._folder}/log", "-o", options)

    def stop(self):
        """Stop it as a crash would."""
        if self._is_running():
            self._run("pg_ctl", "stop", "-m", "immediate")

    def _is_running(self):
        return Path(self._folder, "data", "postmaster.pid").exists()

    def _run(self, program, *words):
        command = [self._initdb.with_name(program), "-D", f"{self._folder}/data", *words]
        subprocess.run(
            command, user=self._user, cwd=self._folder, check=True, stdout=subprocess.DEVNULL
        )


def new_database(server, encoding="UTF8"):
    """The URL of a new, empty database on the PostgreSQL at `server`."""
    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name} ENCODING '{encoding}' TEMPLATE template0")
    return f"{server}/{name}"


@contextmanager
def running_pgbouncer(url):
    """The URL of the database at `url`, by way of a PgBouncer in transaction mode."""
    port, server = free_port(), urlsplit(url)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "users").write_text('"vidas" ""')
        Path(folder, "ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={server.port}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            "auth_type = trust\nauth_file = users\npool_mode = transaction\n"
        )
        Path(folder).chmod(0o755)
        user = "nobody" if os.geteuid() == 0 else None
        command = [need(programs.PGBOUNCER), "-q", "ini"]
        with subprocess.Popen(command, cwd=folder, user=user) as process:
            try:
                wait_for_port(port, process)
                yield f"postgresql://vidas@127.0.0.1:{port}{server.path}"
            finally:
                process.kill()


@contextmanager
def running_redis():
    port = free_port()
    command = [need(programs.REDIS), "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as server,
    ):
        try:
            wait_for_port(port, server)
            yield f"redis://127.0.0.1:{port}"
        finally:
            server.kill()
