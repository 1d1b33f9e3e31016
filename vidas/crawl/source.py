"""The spider's source code: where a query is written, and whether the code has been edited."""

from __future__ import annotations

import ast
import dis
import hashlib
import inspect
import linecache
import sys
import traceback
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache, lru_cache
from importlib.util import resolve_name
from pathlib import Path, PurePath
from types import CodeType, FrameType, ModuleType

from cssselect import SelectorError
from parsel import css2xpath
from scrapy import Spider

from vidas.documents.query import xml_css2xpath
from vidas.monitor.code_hashes import hash_reachable
from vidas.monitor.edits import CodeHashes, short_hash
from vidas.settings import project_root

_LIBRARIES = (
    "parsel.",
    "itemloaders",
    "scrapy.http.",
    "scrapy.loader",
    "scrapy.linkextractors",
)
#: What Scrapy looks up on a spider, besides the attributes of its own classes, and on a pipeline.
_SPIDER_HOOKS = frozenset({"allowed_domains", "handle_httpstatus_list", "start_urls", "user_agent"})
_PIPELINE_HOOKS = frozenset({"from_crawler", "open_spider", "process_item"})
_place: ContextVar[str] = ContextVar("place", default="")


class Scripted:
    """A spider that runs a file of rules. Each such file counts as a spider, and as its code."""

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
    """Return the name that the spider's baselines and incidents are kept under."""
    return f"{spider.name}:{spider.script_name}" if isinstance(spider, Scripted) else spider.name


def is_library(frame: FrameType) -> bool:
    """Return whether the frame is of code that only reads pages on a spider's behalf."""
    is_own = frame.f_globals.get("__package__") == __package__
    return is_own or frame.f_globals.get("__name__", "").startswith(_LIBRARIES)


def caller(spider: type, expression: str) -> str:
    """Return the ``file:line`` of the code that is running `expression`."""
    if place := _place.get():
        return place
    frame = sys._getframe(1)
    while frame.f_back and is_library(frame):
        frame = frame.f_back
    # A CrawlSpider's rule runs long after it was written.
    if frame.f_globals.get("__name__", "").startswith("scrapy."):
        return _written_at(spider, expression)
    return f"{_shorten(frame.f_code.co_filename)}:{frame.f_lineno}"


def raised_at(error: BaseException, classes: tuple[type, ...]) -> tuple[str, str]:
    """Return the ``file:line`` in the code of `classes` that raised `error`, and the code there."""
    files = _files(classes)
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        if (file := frame.f_code.co_filename) in files:
            code = linecache.getline(file, line, frame.f_globals)
            return f"{_shorten(file)}:{line}", code.strip()
    return "", ""


@cache
def _files(classes: tuple[type, ...]) -> frozenset[str | None]:
    return frozenset(module.__file__ for kind in classes for module in _modules(kind))


def key_taken_next(frame: FrameType) -> str | None:
    """Return KEY if the code that `frame` is running goes on with ``[KEY]`` or ``.get(KEY)``."""
    return _key_after(frame.f_code, frame.f_lasti)


@lru_cache(maxsize=1024)
def _key_after(code: CodeType, offset: int) -> str | None:
    steps = [
        step
        for step in dis.get_instructions(code)
        if step.offset > offset and step.opname != "EXTENDED_ARG"
    ]
    if len(steps) < 2:
        return None
    first, second = steps[:2]
    if first.opname in ("LOAD_METHOD", "LOAD_ATTR") and first.argval == "get":
        key = second
    elif second.opname == "BINARY_SUBSCR" or second.argrepr == "[]":  # The latter from Python 3.14.
        key = first
    else:
        return None
    return key.argval if key.opname == "LOAD_CONST" and isinstance(key.argval, str) else None


@lru_cache(maxsize=1024)
def _written_at(spider: type, xpath: str) -> str:
    for module in _modules(spider):
        for node in literals_of(xpath, _parse(module)):
            return f"{_shorten(module.__file__ or module.__name__)}:{node.lineno}"
    return f"{spider.__name__}.rules"


def literals_of(expression: str, tree: ast.Module) -> Iterator[ast.Constant]:
    """Yield the strings in `tree` that spell `expression`, or the CSS that it was made from."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            with suppress(SelectorError):
                if expression == node.value or expression in _translations(node.value):
                    yield node


def _translations(css: str) -> tuple[str, str]:
    return css2xpath(css), xml_css2xpath(css)


@cache
def removes_namespaces(spider: type) -> bool:
    """Return whether the spider's source calls ``remove_namespaces`` anywhere."""
    nodes = (node for module in _modules(spider) for node in ast.walk(_parse(module)))
    return any(isinstance(n, ast.Attribute) and n.attr == "remove_namespaces" for n in nodes)


@cache
def _shorten(file: str) -> str:
    return name_in(project_root(), Path(file))


def name_in(project: PurePath, file: PurePath) -> str:
    r"""Return a file's name within the project, with the slashes that a patch needs.

    >>> from pathlib import PureWindowsPath
    >>> name_in(PureWindowsPath(r"C:\shop"), PureWindowsPath(r"C:\shop\spiders\books.py"))
    'spiders/books.py'
    """
    # Scrapyd runs each version of a project from an egg of its own.
    root = next((folder for folder in file.parents if folder.suffix == ".egg"), project)
    return (file.relative_to(root) if file.is_relative_to(root) else file).as_posix()


def syntax_trees(spider: Spider) -> tuple[ast.Module, ...]:
    """Return the source of the spider's modules, and of those of its project that they use."""
    return () if isinstance(spider, Scripted) else tuple(map(_parse, _modules(type(spider))))


def files_of(spider: Spider) -> tuple[str, ...]:
    """Return the file of each of the `syntax_trees`."""
    return tuple(_shorten(module.__file__ or module.__name__) for module in _modules(type(spider)))


def fingerprint(spider: Spider) -> str:
    """Return a hash of the spider's source code. Comments and spacing do not count."""
    sources = map(ast.unparse, syntax_trees(spider))
    code = spider.script if isinstance(spider, Scripted) else "\n".join(sources)
    return hashlib.sha256(code.encode(errors="replace")).hexdigest()[:16]


def spider_hashes(spider: Spider) -> CodeHashes | None:
    """Return hashes of the code that the spider can reach, or None if there is no telling."""
    if isinstance(spider, Scripted):
        return None
    inherited = (kind for kind in type(spider).__mro__ if kind.__module__.startswith("scrapy."))
    return _hashes(type(spider), _SPIDER_HOOKS.union(*map(vars, inherited)))


def pipelines_hash(pipelines: Sequence[type]) -> str:
    """Return a hash of the pipelines' order and of the code that they can reach."""
    parts = [(kind.__qualname__, _hashes(kind, _PIPELINE_HOOKS)) for kind in pipelines]
    return short_hash(repr(parts)) if parts else ""


def _hashes(kind: type, hooks: Collection[str]) -> CodeHashes | None:
    classes = [parent.__name__ for parent in kind.__mro__]
    try:
        return hash_reachable(map(_parse, _modules(kind)), classes, hooks)
    except RecursionError:
        return None


def _modules(spider: type) -> list[ModuleType]:
    """Return the modules of the spider's classes, and all of its project that they lead to."""
    names = [
        kind.__module__
        for kind in spider.__mro__
        if kind.__module__.split(".")[0] not in ("scrapy", "builtins")
    ]
    found = [sys.modules[name] for name in dict.fromkeys(names) if name in sys.modules]
    package = spider.__module__.split(".")[0]
    for module in found:  # It grows meanwhile.
        imported = (sys.modules.get(name) for name in dict.fromkeys(_imports(module)))
        found += [
            other for other in imported if other and other not in found and _is_own(other, package)
        ]
    return found


def _imports(module: ModuleType) -> Iterator[str]:
    """Yield the names of the imports at the top level, which are loaded in every run."""
    for node in _parse(module).body:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and (module.__package__ or not node.level):
            with suppress(ImportError):
                base = resolve_name("." * node.level + (node.module or ""), module.__package__)
                yield from (base, *(f"{base}.{alias.name}" for alias in node.names))


def _is_own(module: ModuleType, package: str) -> bool:
    """Return whether a module is in the spider's package, or neither Python's nor installed."""
    top, file = module.__name__.split(".")[0], getattr(module, "__file__", None)
    is_foreign = (
        not file
        or top in sys.stdlib_module_names
        or any(part.endswith("-packages") for part in Path(file).parts)
    )
    return top not in ("vidas", "scrapy") and (top == package or not is_foreign)


@cache
def _parse(module: ModuleType) -> ast.Module:
    try:
        return ast.parse(inspect.getsource(module))
    except (OSError, TypeError, SyntaxError):
        return ast.Module([], [])
