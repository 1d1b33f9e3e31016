import pytest

from vidas.services.forms.service import FormService
from vidas.store.database import Database


@pytest.fixture
def database(url):
    return Database(url)


@pytest.fixture
def service(database):
    return FormService(database)
