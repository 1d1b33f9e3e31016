"""Scrapy's own ``crawl`` command, run in this process so as to learn the verdict."""

from __future__ import annotations

import signal
from collections.abc import Sequence
from typing import ClassVar, Self

from scrapy import cmdline
from scrapy.crawler import Crawler
from scrapy.settings import Settings
from scrapy.utils.misc import load_object

from vidas.crawl._compat import add_component
from vidas.crawl.addon import Addon, is_watched
from vidas.crawl.closing import ending_of
from vidas.crawl.older_scrapy import HAS_EARLY_ADDONS
from vidas.crawl.spiders.loader import offer_spiders, spider_loader
from vidas.errors import VidasError
from vidas.monitor.run import Ending, Verdict
from vidas.words import some_of


class UnknownSpiderError(VidasError):
    """The project has no spider of that name."""


class CrawlerList:
    """An extension that lists this process's crawlers, as Scrapy's command hands none back."""

    crawlers: ClassVar[list[Crawler]] = []

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        """Add the crawler to the list."""
        cls.crawlers.append(crawler)
        return cls()


def crawl(arguments: Sequence[str], settings: Settings) -> Verdict:
    """Run ``scrapy crawl`` with the add-on, even if the project does not list it.

    Where Scrapy itself exits with a failure, or with no crawl as after ``--help``, so does this.
    """
    addons = settings.getdict("ADDONS")
    # An entry that is switched off need not exist.
    enabled = [load_object(name) for name, priority in addons.items() if priority is not None]
    is_enabled = any(isinstance(addon, type) and issubclass(addon, Addon) for addon in enabled)
    if not is_enabled and "vidas.Addon" not in addons:
        add_component(settings, "ADDONS", Addon, 500)
    if not HAS_EARLY_ADDONS:
        offer_spiders(settings)
    add_component(settings, "EXTENSIONS_BASE", CrawlerList, 0)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Until Scrapy takes both over.
    try:
        cmdline.execute(["scrapy", "crawl", *arguments], settings)
    except KeyboardInterrupt:
        return Verdict.UNFINISHED
    except KeyError as error:
        if CrawlerList.crawlers or not str(error.args[0]).startswith("Spider not found"):
            raise
        known = some_of(spider_loader(settings).list())
        raise UnknownSpiderError(f"{error.args[0]}. The project has: {known}.") from None
    except SystemExit as stop:
        if stop.code or not CrawlerList.crawlers:
            raise
    return Verdict.worst(map(_verdict, CrawlerList.crawlers))


def _verdict(crawler: Crawler) -> Verdict:
    stats = crawler.stats.get_stats()
    if stats.get("vidas/forms/errors"):
        raise VidasError("Not all of the crawl's forms were stored. Its log says why.")
    if not is_watched(crawler):
        ending = ending_of(stats.get("finish_reason", "shutdown"), is_resumed=False)
        return Verdict.UNFINISHED if ending is Ending.INTERRUPTED else Verdict.HEALTHY
    if not any(isinstance(addon, Addon) for addon in crawler.addons.addons):
        raise VidasError(
            "The crawl went unchecked: its ADDONS setting switches vidas.Addon off, "
            "or leaves it out."
        )
    if not stats:
        raise VidasError(
            "The verdict is in the log but not in the stats, which STATS_CLASS does not keep."
        )
    # A second Ctrl-C leaves no time for a verdict.
    return Verdict(stats.get("vidas/verdict", Verdict.UNFINISHED))
