import pytest

from tests.services.receivers import Hook, Mailbox
from tests.services.store import Store


@pytest.fixture
def store(project):
    """The project's store, in SQLite."""
    return Store(project)


@pytest.fixture
def each_store(project, url):
    project.store = url
    return Store(project)


@pytest.fixture
def hook():
    with Hook() as server:
        yield server
        server.release.set()
        server.shutdown()


@pytest.fixture
def mailbox():
    with Mailbox() as server:
        yield server
        server.shutdown()
