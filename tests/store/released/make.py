"""Write this version's store, with rows in every table, as an SQL dump beside this file.

Run `python -m tests.store.released.make` for each release. Earlier dumps stay as they are.
"""

import os
import shutil
import socket
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

from tests.support import shop
from tests.support.project import QUIET
from tests.support.stores import contents
from tests.support.web import Reply, Web
from vidas.store import repairs
from vidas.store.database import Database
from vidas.store.run_recorder import RunRecorder

HERE = Path(__file__).parent
NUMBERS = range(12)
SIGN_IN = (
    '<form method="post"><label>Email <input name="email"></label>'
    '<input type="password" name="pw">{}</form>'
)
SEARCH = '<form action="/find"><label>Title <input name="q"></label><button>Search</button></form>'


def set_up(folder):
    """Make `folder` the Scrapy project that the stores belong to."""
    settings = QUIET | {
        "BOT_NAME": "released",
        "SPIDER_MODULES": ["spider"],
        "ADDONS": {"vidas.Addon": 500},
    }
    (folder / "settings.py").write_text(
        "".join(f"{name} = {value!r}\n" for name, value in settings.items())
    )
    (folder / "scrapy.cfg").write_text("[settings]\ndefault = settings\n")
    shutil.copy(HERE / "spider.py", folder)


def live(folder, web):
    """Some weeks in a shop's life, which end in a redesign."""
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("VIDAS_", "SCRAPY_"))
    }
    environment |= {"VIDAS_DIR": ".", "VIDAS_NOTIFY": web.url.replace("http", "json") + "/hook"}

    def vidas(*words, exit_code=0):
        command = [sys.executable, "-m", "vidas", *words]
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        assert done.returncode == exit_code, done.stdout + done.stderr

    def crawl(pages, *options, exit_code=0):
        web.pages = pages | {"/hook": "Heard"}
        vidas("crawl", "shop", "-a", f"_url={web.url}", *options, exit_code=exit_code)

    healthy = shop.pages(numbers=NUMBERS)
    crawl(healthy)
    crawl({"/": Reply("Go away", 403)}, exit_code=3)
    vidas("incidents", "acknowledge", "1")
    no_price = shop.OLD.replace('<p class="price">{price}</p>', "")
    crawl(shop.pages(no_price, numbers=NUMBERS), "-s", "VIDAS_QUARANTINE=1", exit_code=3)
    crawl(healthy)
    crawl(shop.pages(shop.NEW, numbers=NUMBERS))
    vidas("repairs", "accept", "1")
    vidas("schedule", "shop", "--manual")
    crawl(healthy, "-s", "BOT_NAME=mistyped", "-s", "VIDAS_REPAIR=aply", exit_code=1)
    vidas("status", "--notify", exit_code=1)

    for extra in ("", '<label><input type="checkbox" name="stay"> Remember me</label>'):
        (folder / "page.html").write_text(SIGN_IN.format(extra) + SEARCH)
        vidas("forms", "add", "page.html", "--url", "https://shop.example/account")
    vidas("forms", "label", "2", "book search")
    vidas("forms", "recluster")


def leave_a_worker(database):
    """What stays when the only worker of a shared run is killed after it has offered a repair."""
    with database.reading() as connection:
        repair = repairs.get(connection, 1)
    RunRecorder(database, "shared", "shop", shared_under="").heartbeat(5, {"127.0.0.1": [repair]})


def main():
    with tempfile.TemporaryDirectory() as scratch, Web() as web:
        folder = Path(scratch)
        file = folder / "vidas.sqlite3"
        set_up(folder)
        live(folder, web)
        leave_a_worker(Database(file))
        empty = [table for table, rows in contents(file).items() if not rows]
        assert not empty, f"Nothing has written to {empty}"
        with closing(sqlite3.connect(file)) as connection:
            dump = "\n".join(connection.iterdump()) + "\n"
        web.shutdown()
    traces = [
        trace
        for trace in (scratch, str(HERE.parents[2]), sys.prefix, f"'{socket.gethostname()}")
        if trace in dump
    ]
    assert not traces, f"The store names this machine: {traces}"
    (HERE / f"{version('vidas')}.sql").write_text(dump, encoding="utf-8")


if __name__ == "__main__":
    main()
