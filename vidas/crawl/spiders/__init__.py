"""The spiders that the add-on offers in the user's project. Each is in the module of its name."""

from __future__ import annotations

from contextlib import suppress

from scrapy.settings import BaseSettings
from scrapy.spiderloader import DummySpiderLoader
from scrapy.utils.misc import load_object, walk_modules_iter
from scrapy.utils.spider import iter_spider_classes

_OFFERED = ("forms", "wrapper")


def offer_spiders(settings: BaseSettings) -> None:
    """Add to ``SPIDER_MODULES`` those whose names the project does not use."""
    if settings.frozen or load_object(settings["SPIDER_LOADER_CLASS"]) is DummySpiderLoader:
        return
    modules = settings.getlist("SPIDER_MODULES")
    taken: set[str] = set()
    for name in modules:
        with suppress(Exception):  # Scrapy imports these next, and reports what is wrong with them.
            for module in walk_modules_iter(name):
                taken.update(spider.name for spider in iter_spider_classes(module))
    offered = [f"{__name__}.{name}" for name in _OFFERED if name not in taken]
    settings.set(
        "SPIDER_MODULES", [*modules, *offered], settings.getpriority("SPIDER_MODULES") or 0
    )
