import os

import pytest
from hypothesis import settings

from tests.support.project import Project
from tests.support.web import Web

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _on_its_own(tmp_path, monkeypatch):
    """No test finds this repository's Scrapy project, or the settings or store of whoever runs it."""
    monkeypatch.chdir(tmp_path)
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
