import os
import pickle
import shutil
from pathlib import Path

import pytest

from tests.support import shop
from vidas import verify
from vidas.store import models
from vidas.store.database import Database
from vidas.store.models import ModelCache
from vidas.verify.items import flatten
from vidas.verify.profile import Profiler


def profile_of(items):
    profiler = Profiler()
    for item in items:
        profiler.add(flatten(item))
    return profiler.profile()


PROFILE = profile_of(shop.products())


@pytest.fixture
def trainings(monkeypatch):
    calls, train = [], models.train
    monkeypatch.setattr(models, "train", lambda *args: calls.append(args) or train(*args))
    return calls


@pytest.fixture
def cache(tmp_path, trainings):
    database = Database(tmp_path / "store.db")
    database.prepare()
    cache = ModelCache(database, tmp_path / "models", "default")
    cache.get("../shop", profile=PROFILE)
    return cache


def test_a_verifier_is_trained_once_for_each_profile(cache, trainings, tmp_path):
    assert set(cache.get("../shop", profile=PROFILE).fields) == {"name", "price", "maker"}
    assert len(trainings) == 1

    cache.get("../shop", profile=profile_of(shop.products(range(30))))
    assert (len(trainings), len(list((tmp_path / "models").iterdir()))) == (2, 1)


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


@pytest.mark.parametrize("fault", ["missing", "damaged", "foreign", "other software"])
def test_any_other_file_is_rebuilt_and_never_loaded(cache, trainings, tmp_path, monkeypatch, fault):
    (file,) = (tmp_path / "models").iterdir()
    if fault == "missing":
        file.unlink()
    elif fault == "other software":
        monkeypatch.setattr(models, "_software", lambda: "another scikit-learn")
    else:
        file.write_bytes(
            file.read_bytes()[:100]
            if fault == "damaged"
            else pickle.dumps(Trap(tmp_path / "sprung"))
        )

    assert "price" in cache.get("../shop", profile=PROFILE).fields
    assert (len(trainings), file.exists(), (tmp_path / "sprung").exists()) == (2, True, False)


def test_a_change_to_the_verifiers_code_in_any_folder_outdates_the_files(tmp_path, monkeypatch):
    copy = shutil.copytree(Path(verify.__file__).parent, tmp_path / "verify")
    monkeypatch.setattr(verify, "__file__", str(copy / "__init__.py"))
    before = models._software.__wrapped__()

    (copy / "published" / "models.py").write_text("# Changed")

    assert models._software.__wrapped__() != before


def test_the_draft_of_a_killed_process_is_cleared_away_but_not_one_that_is_being_written(
    cache, tmp_path
):
    (file,) = (tmp_path / "models").iterdir()
    killed, current = (file.with_suffix(f".{name}.tmp") for name in ("killed", "current"))
    killed.touch()
    current.touch()
    os.utime(killed, (0, 0))

    cache.get("../shop", profile=profile_of(shop.products(range(30))))

    assert set(file.parent.iterdir()) == {file, current}


def test_a_discarded_verifier_leaves_no_file(cache, tmp_path):
    cache.discard("../shop")

    assert list((tmp_path / "models").iterdir()) == []
