import pytest

from tests.monitor.history import History


@pytest.fixture
def history(tmp_path):
    return History(tmp_path)
