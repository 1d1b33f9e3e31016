import pytest
from scrapy.settings import Settings

from tests.support import shop
from tests.support.project import in_order
from tests.support.shop import Shop
from vidas.errors import VidasError
from vidas.settings import Location, Options


def options(**values):
    return Options.from_settings(Settings(values))


@pytest.mark.parametrize(
    ("name", "typed", "texts"),
    [
        ("VIDAS_CHECK_COUNTS", False, ["False", "false", "0"]),
        ("VIDAS_QUARANTINE", True, ["True", "1"]),
        ("VIDAS_SENSITIVITY", 0.5, ["0.5"]),
        ("VIDAS_HOLD_TIMEOUT", 0.5, ["0.5"]),
        ("VIDAS_MAX_SITES", 3, ["3"]),
        ("VIDAS_IGNORE_FIELDS", ["a", "b.c"], ["a,b.c", "a, b.c,"]),
        ("VIDAS_REPAIR", "off", ["OFF"]),
    ],
)
def test_a_string_means_what_the_typed_value_does(name, typed, texts):
    assert {options(**{name: text}) for text in texts} == {options(**{name: typed})} != {options()}


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("VIDAS_REPAIR", "aply"),
        ("VIDAS_REPAIR", False),
        ("VIDAS_CHECK_COUNTS", "perhaps"),
        ("VIDAS_MAX_SITES", "0"),
        ("VIDAS_HOLD_TIMEOUT", "nan"),
        ("VIDAS_SENSITIVITY", "50"),
        ("VIDAS_METHOD", "magic"),
        ("VIDAS_IGNORE_FIELDS", 7),
    ],
)
def test_nonsense_is_named(name, value):
    with pytest.raises(VidasError, match=f"^{name} is {value!r}; use "):
        options(**{name: value})


@pytest.mark.parametrize(
    "setting", [{"VIDAS_MAX_SITES": "many"}, {"VIDAS_STORE": "mysql://ann:hunter2@db/vidas"}]
)
def test_a_bad_setting_is_one_error_and_the_crawl_goes_on(project, web, setting):
    web.pages = shop.pages()

    crawl = project.crawl(Shop, setting)

    assert (in_order(crawl.items), crawl.verdict) == (in_order(shop.products()), "unchecked")
    (error,) = crawl.errors
    assert next(iter(setting)) in error
    assert "hunter2" not in crawl.log


def test_the_environment_gives_defaults_and_settings_win(monkeypatch):
    monkeypatch.setenv("VIDAS_REPAIR", "suggest")

    assert (options().mode, options(VIDAS_REPAIR="off").mode) == ("suggest", "off")


def test_the_folder_is_the_same_from_anywhere_in_a_project(tmp_path, monkeypatch):
    (tmp_path / "scrapy.cfg").touch()
    (tmp_path / "spiders").mkdir()
    monkeypatch.chdir(tmp_path / "spiders")

    location = Location.from_settings(Settings({"VIDAS_MODELS_DIR": "models"}))

    assert (location.folder, location.models) == (tmp_path / ".scrapy/vidas", tmp_path / "models")


def test_outside_a_project_the_folder_does_not_depend_on_where_one_stands(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    folder = Location.from_settings(Settings()).folder

    assert (folder.name, folder.is_absolute(), folder.is_relative_to(tmp_path)) == (
        "vidas",
        True,
        False,
    )
