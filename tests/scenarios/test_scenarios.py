from pathlib import Path

import pytest

from tests.scenarios.runner import Scenario

pytestmark = pytest.mark.slow

PATHS = sorted(Path(__file__).parent.glob("*/*.py"))


@pytest.mark.parametrize("path", PATHS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_scenario(path, tmp_path):
    Scenario(path).play(tmp_path)
