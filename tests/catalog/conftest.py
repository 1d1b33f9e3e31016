import pytest

from vidas.services.forms.desk import FormDesk
from vidas.store.database import Database


@pytest.fixture
def database(url):
    return Database(url)


@pytest.fixture
def desk(database):
    return FormDesk(database)
