"""A console on a real port, and a store with an incident that real crawls made."""

import os
import shutil
import subprocess
import sys
from contextlib import ExitStack

import pytest
from scrapy.settings import Settings

from tests.support import shop
from tests.support.project import Project
from tests.support.web import Web
from vidas.console.access import Access
from vidas.console.app import create_app
from vidas.store.database import Database


@pytest.fixture(scope="session")
def _redesigned_state(tmp_path_factory):
    with Web() as web:
        project = Project(tmp_path_factory.mktemp("redesigned"), web)
        for design in (shop.OLD, shop.NEW):
            web.pages = shop.pages(design)
            project.crawl(shop.Shop)
        web.shutdown()
    return project.state


@pytest.fixture
def redesigned(project, web, _redesigned_state):
    """The project after a redesign. Its one incident has repairs of name, price and maker."""
    shutil.copytree(_redesigned_state, project.state)
    web.pages = shop.pages(shop.NEW)
    return project


@pytest.fixture
def connect(project):
    """Gives a client that says, as a browser does, that it is on the console's own page."""

    def connect(**access):
        database = Database(project.store or project.state / "vidas.sqlite3")
        client = create_app(
            database, Settings({"HTTPPROXY_ENABLED": False}), Access(**access)
        ).test_client()
        client.environ_base["HTTP_ORIGIN"] = "http://localhost"
        return client

    return connect


@pytest.fixture
def client(connect):
    return connect()


@pytest.fixture
def start(project):
    """Runs a `vidas` command that serves the console, and gives its address."""
    with ExitStack() as stack:

        def start(*words, **variables):
            command = [sys.executable, "-m", "vidas", *(words or ["console"]), "--port", "0"]
            environment = os.environ | {
                "VIDAS_DIR": str(project.state),
                "PYTHONPATH": os.pathsep.join(sys.path),
            }
            environment["TMPDIR"] = str(project.folder)
            process = subprocess.Popen(
                command, env=environment | variables, stdout=subprocess.PIPE, text=True
            )
            stack.enter_context(process)
            stack.callback(process.terminate)
            return next(
                line.split()[4] for line in process.stdout if line.startswith("The console is at")
            ).rstrip("/")

        yield start


@pytest.fixture
def page(browser):
    """A tab. The test fails if a script of the console's does."""
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        context.set_default_timeout(60_000)
        tab, errors = context.new_page(), []
        tab.on("pageerror", lambda error: errors.append(error))
        yield tab
    assert errors == []
