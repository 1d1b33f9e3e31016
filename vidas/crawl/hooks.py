"""Everything that vidas takes from Scrapy and parsel without their documentation's word for it.

``tests/crawl/test_hooks.py`` fails if one of these changes.
"""

from __future__ import annotations

import sys
import threading
from collections.abc import Iterator
from pathlib import Path
from types import FrameType
from typing import Any

from parsel import Selector
from scrapy import Request, Spider
from scrapy.commands import ScrapyCommand
from scrapy.crawler import Crawler
from scrapy.spiders import CrawlSpider

_TRIAL_COMMANDS = frozenset(
    f"scrapy.commands.{name}" for name in ("shell", "fetch", "parse", "check")
)


def _callers(frame: FrameType | None) -> Iterator[FrameType]:
    while frame is not None:
        yield frame
        frame = frame.f_back


def is_trial() -> bool:
    """Whether this process is one of Scrapy's commands for trying things out. Only the call stack tells."""
    frames = _callers(sys._current_frames().get(threading.main_thread().ident or 0))
    commands = (
        value for frame in frames if isinstance(value := frame.f_locals.get("cmd"), ScrapyCommand)
    )
    return any(
        kind.__module__ in _TRIAL_COMMANDS for command in commands for kind in type(command).__mro__
    )


def spider_arguments(crawler: Crawler) -> dict[str, Any]:
    """The spider's arguments, positional ones by number. Call it as add-ons load: Scrapy keeps them nowhere."""
    for frame in _callers(sys._getframe()):
        if (
            frame.f_code.co_name in ("crawl", "crawl_async")
            and frame.f_locals.get("self") is crawler
        ):
            positional = {
                str(index): value for index, value in enumerate(frame.f_locals.get("args", ()))
            }
            return positional | dict(frame.f_locals.get("kwargs", {}))
    return {}


def callback_name(request: Request, spider: Spider) -> str:
    """A name for the callback that stays the same from run to run. A CrawlSpider's rules share one method."""
    callback: Any = request.callback
    if isinstance(spider, CrawlSpider) and callback == spider._callback and "rule" in request.meta:
        callback = spider._rules[request.meta["rule"]].callback
        if callback is None:
            return f"rule {request.meta['rule']}"
    while hasattr(callback, "func"):  # functools.partial
        callback = callback.func
    return (
        "parse" if callback is None else str(getattr(callback, "__name__", type(callback).__name__))
    )


def is_resumed(job_folder: str | None) -> bool:
    """Whether the crawl carries on from one that was paused with this ``JOBDIR``."""
    return bool(job_folder) and Path(job_folder or "", "requests.queue").exists()


def has_own_namespaces(selector: Selector) -> bool:
    return selector.namespaces != Selector._default_namespaces
