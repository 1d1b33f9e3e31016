import os
import signal
import sys

import pytest
from hypothesis import settings

from tests.support import programs, servers
from tests.support.project import Project
from tests.support.web import Web

pytest.register_assert_rewrite("tests.support.faults", "tests.support.stores")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")
# A shell's background job ignores Ctrl-C, and so would the processes that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

#: The fixtures that start a crawl's process, a database server or a browser.
SLOW_FIXTURES = {"project", "postgresql", "own_server", "redis", "chromium"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark the tests that use a slow fixture, so that `-m "not slow"` leaves them out."""
    for item in items:
        parameters = item.callspec.params if hasattr(item, "callspec") else {}
        if SLOW_FIXTURES.intersection(item.fixturenames) or parameters.get("url") == "postgresql":
            item.add_marker(pytest.mark.slow)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """A skipped test is listed by its name. In CI it fails."""
    report = yield
    if report.skipped and not hasattr(report, "wasxfail"):
        path, line, reason = report.longrepr
        report.longrepr = (path, line, f"{item.name}: {reason.removeprefix('Skipped: ')}")
        if os.environ.get("CI"):
            report.outcome, report.longrepr = "failed", f"CI skips no test. {reason}"
    return report


@pytest.fixture(autouse=True)
def _on_its_own(tmp_path, monkeypatch):
    """Hide this repository's Scrapy project, and the settings and store of whoever runs it."""
    monkeypatch.chdir(tmp_path)
    # A command that finds a Scrapy project puts it on the path, and imports its settings.
    monkeypatch.setattr(sys, "path", list(sys.path))
    sys.modules.pop("settings", None)
    for name in [name for name in os.environ if name.startswith(("VIDAS_", "SCRAPY_"))]:
        monkeypatch.delenv(name)


@pytest.fixture
def web():
    with Web() as server:
        yield server
        server.shutdown()


@pytest.fixture
def project(tmp_path, web):
    return Project(tmp_path, web)


@pytest.fixture(scope="session")
def postgresql():
    """The URL of a PostgreSQL server that tests share, without a database's name."""
    with servers.PostgreSQL() as server:
        yield server.url


@pytest.fixture
def postgresql_url(postgresql):
    """The URL of an empty PostgreSQL database."""
    return servers.new_database(postgresql)


@pytest.fixture(params=["sqlite", "postgresql"])
def url(request, tmp_path):
    """The URL of an empty store. The test runs once on each kind."""
    return (
        f"sqlite:///{tmp_path}/store.db"
        if request.param == "sqlite"
        else request.getfixturevalue("postgresql_url")
    )


@pytest.fixture
def redis():
    """The URL of an empty Redis server."""
    with servers.running_redis() as address:
        yield address


@pytest.fixture(scope="session")
def chromium():
    """The browser's path."""
    return servers.need(programs.CHROMIUM)


@pytest.fixture(scope="module")
def browser(chromium):
    """A Chromium for one module's tests."""
    # Playwright keeps an event loop running in this thread, which other modules must not meet.
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=servers.CHROMIUM_FLAGS)
        yield launched
        launched.close()
