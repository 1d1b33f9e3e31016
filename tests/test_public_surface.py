"""Everything that a release made public is still there. `public_surface.toml` lists it."""

import inspect
import json
import re
import sqlite3
import tomllib
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from pkgutil import resolve_name

import click
import pytest
from scrapy.settings import Settings
from scrapy.spiderloader import SpiderLoader

import vidas.forms
from tests.store.released import make
from tests.support import shop
from vidas.cli import main
from vidas.console.access import Access
from vidas.console.app import create_app
from vidas.store.database import Database

SURFACE = tomllib.loads(Path(__file__).with_name("public_surface.toml").read_text("utf-8"))


def assert_kept(section, found):
    """Fail for each word of a section that `found`, which has words by the same names, lacks."""
    expected, lost = SURFACE[section], []
    for name, entry in expected.items():
        words = entry if isinstance(entry, str) else expected[entry["like"]]
        lost += [(name, word) for word in words.split() if word not in found.get(name, ())]
    assert lost == []


def parameters(function):
    """Return a function's parameters with their places and defaults, and how many are needed."""
    words, needed = [], 0
    for place, parameter in enumerate(inspect.signature(function).parameters.values(), 1):
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            continue
        names = [parameter.name]
        if parameter.kind is not parameter.KEYWORD_ONLY:
            names.append(f"{place}:{parameter.name}")
        if parameter.default is parameter.empty:
            needed += 1
            words += names
        else:
            words += [f"{name}={parameter.default!r}" for name in names]
    return [*words, f"needs:{needed}"]


def test_signatures():
    found = {name: parameters(resolve_name(name)) for name in SURFACE["signatures"]}

    assert_kept("signatures", found)


def test_attributes():
    (form,) = vidas.forms.detect_forms(make.SEARCH)
    index = vidas.forms.FormIndex()
    index.add(form, "search")
    classification = index.classify(form)
    verifier = vidas.Verifier().fit(shop.products())
    alarms = verifier.check([item | {"price": None} for item in shop.products()])
    objects = {
        "vidas": vidas,
        "vidas.forms": vidas.forms,
        "Addon": vidas.Addon,
        "Form": form,
        "Field": form.fields[0],
        "Control": form.controls[0],
        "a classification": classification,
        "a candidate": classification.form_candidates[0],
        "an alarm": alarms[0],
    }

    found = {
        name: [word for word in words.split() if hasattr(objects[name], word)]
        for name, words in SURFACE["attributes"].items()
    }

    assert_kept("attributes", found)


def test_the_offered_spiders_can_be_listed_by_their_modules():
    loaders = {
        module: SpiderLoader(Settings({"SPIDER_MODULES": [module]}))
        for module in SURFACE["spiders"]
    }

    found = {
        module: [word for name in loader.list() for word in (name, *parameters(loader.load(name)))]
        for module, loader in loaders.items()
    }

    assert_kept("spiders", found)


def test_settings():
    files = Path(vidas.__file__).parent.rglob("*.py")
    source = "".join(file.read_text("utf-8") for file in files)

    assert_kept("settings", {"names": re.findall(r'"(VIDAS_\w+)"', source)})


def commands(command=main, name="vidas"):
    """Yield each command's name, with its arguments in their places, its flags and choices."""
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    words = [f"{place}:argument" for place in range(1, len(arguments) + 1)]
    for option in command.params:
        if isinstance(option, click.Option):
            values = getattr(option.type, "choices", [""])
            endings = [""] if option.is_flag else ["=", *(f"={value}" for value in values)]
            words += [flag + ending for flag in option.opts for ending in endings]
    yield name, [*words, f"needs:{sum(each.required for each in command.params)}"]
    for word, subcommand in getattr(command, "commands", {}).items():
        yield from commands(subcommand, f"{name} {word}")


def test_commands():
    assert_kept("commands", dict(commands()))


def routes(app):
    """Return the URL patterns that each method is served at. A variable is written as `*`."""
    found = defaultdict(list)
    for rule in app.url_map.iter_rules():
        choice = re.search(r"<any\((.*?)\):\w+>", rule.rule)
        paths = [rule.rule]
        if choice:
            words = re.findall(r"[\w-]+", choice[1])
            paths = [rule.rule.replace(choice[0], word) for word in words]
        for method in rule.methods - {"HEAD", "OPTIONS"}:
            found[method] += [re.sub("<.*?>", "*", path) for path in paths]
    return found


@pytest.fixture
def released(project):
    """The project, with the store that the first release wrote."""
    project.state.mkdir()
    with closing(sqlite3.connect(project.state / "vidas.sqlite3")) as connection:
        connection.executescript((make.HERE / "0.1.0.sql").read_text("utf-8"))
    return project


@pytest.fixture
def app(released):
    return create_app(Database(released.state / "vidas.sqlite3"), Settings(), Access())


def test_routes(app):
    assert_kept("routes", routes(app))


def metrics(app):
    """Return each metric's labels."""
    samples = re.findall(r"^(\w+)\{(.*)\}", app.test_client().get("/metrics").text, re.MULTILINE)
    return {name: re.findall(r'(\w+)="', labels) for name, labels in samples}


def test_metrics(app):
    assert_kept("metrics", metrics(app))


def keys(value, name, found):
    """Add the keys of a JSON value to `found`. A nested object is named after its key."""
    if isinstance(value, list):
        for part in value:
            keys(part, name, found)
    elif isinstance(value, dict):
        found[name] = list(dict.fromkeys([*found.get(name, ()), *value]))
        for key, part in value.items():
            keys(part, f"{name} > {key}", found)
    return found


def json_keys(project, command_lines):
    """Return the keys of what these commands print with `--json`."""
    items = shop.products()
    files = {
        "good.json": json.dumps(items),
        "bad.json": json.dumps([item | {"price": item["name"]} for item in items]),
        "old.html": shop.framed(shop.OLD.format(**items[0])),
        "new.html": shop.framed(shop.NEW.format(**items[0])),
        "form.html": make.SEARCH + '<form><input name="zz"><input name="author"></form>',
    }
    for name, content in files.items():
        (project.folder / name).write_text(content, encoding="utf-8")
    found = {}
    for line in command_lines:
        keys(project.ask(*line.split()), line, found)
    return found


def test_json_keys(released):
    command_lines = [name for name in SURFACE["json"] if " > " not in name]

    assert_kept("json", json_keys(released, command_lines))


def crawl_output(project):
    """Return the names of a crawl's stats and the keys of its alarm log."""
    make.set_up(project.folder)
    project.web.pages = shop.pages(shop.NEW, numbers=make.NUMBERS)
    settings = {"BOT_NAME": "released", "VIDAS_COLLECT_FORMS": True}
    crawl = project.crawl(project.folder / "spider.py", settings)
    lines = (project.state / "alarms.jsonl").read_text("utf-8").splitlines()
    return keys([json.loads(line) for line in lines], "alarms.jsonl", {"stats": crawl.stats})


def test_stats_and_the_alarm_log(released):
    assert_kept("crawl", crawl_output(released))
