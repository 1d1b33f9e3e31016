"""What the rest of vidas uses of today's Scrapy, made to work back to Scrapy 2.11."""

from __future__ import annotations

import inspect
import sys
from collections.abc import AsyncIterator, Callable, Iterator
from contextvars import ContextVar
from functools import cache, partial
from typing import Any, Generic, ParamSpec, TypeVar

from scrapy import version_info
from scrapy.crawler import Crawler
from scrapy.utils.defer import deferred_from_coro, maybe_deferred_to_future
from twisted.internet.defer import Deferred, maybeDeferred
from twisted.internet.threads import deferToThread
from twisted.python.failure import Failure
from zope.interface import classImplements

P = ParamSpec("P")
T = TypeVar("T")

#: From 2.13 on, an add-on can change the spider loader.
HAS_EARLY_ADDONS = version_info >= (2, 13)
#: From 2.14 on, hooks are coroutines that take no spider.
HAS_COROUTINE_HOOKS = version_info >= (2, 14)
#: From 2.15 on, a crawl may have no reactor.
_NEEDS_REACTOR = version_info < (2, 15)
_HOOKS = (
    "open_spider",
    "close_spider",
    "process_item",
    "process_request",
    "process_response",
    "process_exception",
    "process_spider_input",
    "process_spider_output",
    "process_spider_exception",
)


async def run_in_thread(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Return what `function` gives in another thread, under any reactor."""
    if _NEEDS_REACTOR:
        return await maybe_deferred_to_future(deferToThread(function, *args, **kwargs))
    from scrapy.utils import asyncio

    return await asyncio.run_in_thread(function, *args, **kwargs)


async def send_signal(crawler: Crawler, signal: object, **kwargs: Any) -> None:
    """Send a signal, and wait for its handlers."""
    if HAS_COROUTINE_HOOKS:
        await crawler.signals.send_catch_log_async(signal, **kwargs)
    else:
        await maybe_deferred_to_future(crawler.signals.send_catch_log_deferred(signal, **kwargs))


class Timer:
    """A call that is made after some seconds, unless it is cancelled first."""

    def __init__(self, seconds: float, function: Callable[..., object], *args: object) -> None:
        self._is_pending = True
        self._function, self._args = function, args
        self._call: Any = _call_later()(seconds, self._fire)

    def _fire(self) -> None:
        self._is_pending = False
        self._function(*self._args)

    def cancel(self) -> None:
        """Keep the call from being made, if it has not been yet."""
        if self._is_pending:
            self._is_pending = False
            self._call.cancel()


def _call_later() -> Any:
    if _NEEDS_REACTOR:
        from twisted.internet import reactor

        return reactor.callLater
    from scrapy.utils import asyncio

    return asyncio.call_later


async def sleep(seconds: float) -> None:
    """Wait for some seconds, under any reactor."""
    woken: Deferred[None] = Deferred()
    Timer(seconds, woken.callback, None)
    await maybe_deferred_to_future(woken)


@cache
def adapt(component: type) -> None:
    """Give a middleware's or a pipeline's hooks the form in which this Scrapy calls them."""
    for name in () if HAS_COROUTINE_HOOKS else _HOOKS:
        if hook := getattr(component, name, None):
            setattr(component, name, _taking_a_spider(hook))


def _taking_a_spider(hook: Callable[..., Any]) -> Callable[..., Any]:
    count = len(inspect.signature(hook).parameters)

    def call(*args: Any, spider: object = None, **kwargs: Any) -> Any:
        return deferred_from_coro(hook(*args[:count], **kwargs))

    async def iterate(*args: Any, spider: object = None, **kwargs: Any) -> AsyncIterator[Any]:
        async for output in hook(*args[:count], **kwargs):
            yield output

    return iterate if inspect.isasyncgenfunction(hook) else call


class ItemNotes(Generic[T]):
    """A note on each item in the pipelines, any of which may put another object in its place.

    From 2.14 on, one coroutine awaits all the pipelines and the item's signal, so the note is a
    context variable. Before that it goes by the item's identity, and is handed on at each step.
    """

    def __init__(self) -> None:
        self._current = ContextVar[T | None]("note", default=None)
        self._by_id: dict[int, T | None] = {}

    def follow(self, crawler: Crawler) -> None:
        """Follow the items through this crawler's pipelines."""
        if not HAS_COROUTINE_HOOKS:
            steps: Any = crawler.engine.scraper.itemproc.methods["process_item"]
            for index, step in enumerate(list(steps)):
                steps[index] = partial(self._take_step, step)

    def put(self, item: object, note: T) -> None:
        """Put a note on an item."""
        if HAS_COROUTINE_HOOKS:
            self._current.set(note)
        else:
            self._by_id[id(item)] = note

    def take(self, outcome: object) -> T | None:
        """Remove and return the note of the item that has become this object or this exception."""
        if not HAS_COROUTINE_HOOKS:
            return self._by_id.pop(id(outcome), None)
        note = self._current.get()
        self._current.set(None)
        return note

    def _take_step(self, step: Callable[..., Any], item: object, spider: object) -> Deferred[Any]:
        def hand_on(outcome: object) -> object:
            if (note := self.take(item)) is not None:
                self.put(outcome.value if isinstance(outcome, Failure) else outcome, note)
            return outcome

        return maybeDeferred(step, item, spider).addBoth(hand_on)


def declared_spider_loader(loader: type[T]) -> type[T]:
    """Declare that a class is a spider loader, to a Scrapy that still checks for that."""
    if interface := getattr(sys.modules.get("scrapy.interfaces"), "ISpiderLoader", None):
        classImplements(loader, interface)
    return loader


def without_waiting(start: AsyncIterator[T]) -> Iterator[T]:
    """Yield what a ``start()`` yields that never has to wait, as ``start_requests()`` must."""
    while True:
        try:
            anext(start).__await__().send(None)
        except StopIteration as step:
            yield step.value
        except StopAsyncIteration:
            return
