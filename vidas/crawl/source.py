"""The spider's source code: where a query is written, and whether the code has been edited."""

from __future__ import annotations

import ast
import hashlib
import inspect
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from types import ModuleType

from cssselect import SelectorError
from parsel import css2xpath
from scrapy import Spider

_LIBRARIES = ("vidas.crawl.record", "parsel.", "itemloaders", "scrapy.http.", "scrapy.loader", "scrapy.linkextractors")
_place: ContextVar[str] = ContextVar("place", default="")


class Scripted:
    """A spider that runs a file of rules. To vidas each such file is a spider, and its rules are the code."""

    script_name: str
    #: The rules, without comments and spacing.
    script: str


@contextmanager
def running(place: str) -> Iterator[None]:
    """Say that the queries run in this block are written at `place`, a ``file:line``."""
    token = _place.set(place)
    try:
        yield
    finally:
        _place.reset(token)


def name_of(spider: Spider) -> str:
    """What the spider's baselines and incidents are kept under."""
    return f"{spider.name}:{spider.script_name}" if isinstance(spider, Scripted) else spider.name


def caller(spider: type, expression: str) -> str:
    """``file:line`` of the code that is running `expression`."""
    if place := _place.get():
        return place
    frame = sys._getframe(1)
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(_LIBRARIES):
        frame = frame.f_back
    if frame.f_globals.get("__name__", "").startswith("scrapy."):  # A rule runs long after it was written.
        return _written_at(spider, expression)
    return f"{_shorten(frame.f_code.co_filename)}:{frame.f_lineno}"


@cache
def _written_at(spider: type, xpath: str) -> str:
    for module in _modules(spider):
        for node in ast.walk(_parse(module)):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                with suppress(SelectorError):
                    if xpath == node.value or xpath == css2xpath(node.value):
                        return f"{_shorten(module.__file__ or module.__name__)}:{node.lineno}"
    return f"{spider.__name__}.rules"


@cache
def _shorten(file: str) -> str:
    path = Path(file)
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def fingerprint(spider: Spider) -> str:
    """A hash of the spider's modules and those of its project that they use. Comments and spacing do not count."""
    sources = (ast.unparse(_parse(module)) for module in _modules(type(spider)))
    code = spider.script if isinstance(spider, Scripted) else "\n".join(sources)
    return hashlib.sha256(code.encode(errors="replace")).hexdigest()[:16]


def _modules(spider: type) -> list[ModuleType]:
    names = [kind.__module__ for kind in spider.__mro__ if kind.__module__.split(".")[0] not in ("scrapy", "builtins")]
    own = [sys.modules[name] for name in dict.fromkeys(names) if name in sys.modules]
    package = spider.__module__.split(".")[0]
    things = (thing for module in own for thing in vars(module).values())
    used = {inspect.getmodule(t) for t in things if inspect.ismodule(t) or inspect.isclass(t) or inspect.isfunction(t)}
    others = (module for module in used if module and module not in own and module.__name__.split(".")[0] == package)
    return own + sorted(others, key=lambda module: module.__name__)


def _parse(module: ModuleType) -> ast.Module:
    try:
        return ast.parse(inspect.getsource(module))
    except (OSError, TypeError, SyntaxError):
        return ast.Module([], [])
