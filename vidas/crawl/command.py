"""Scrapy's own ``crawl`` command, run in this process so as to learn the verdict."""

from __future__ import annotations

import signal
from collections.abc import Sequence
from typing import ClassVar, Self

from scrapy import cmdline, signals
from scrapy.crawler import Crawler
from scrapy.settings import Settings
from scrapy.utils.misc import load_object

from vidas.crawl._compat import add_component
from vidas.crawl.addon import Addon, is_watched
from vidas.crawl.closing import ending_of
from vidas.crawl.forms import forms_lost
from vidas.crawl.older_scrapy import HAS_EARLY_ADDONS
from vidas.crawl.spiders.loader import offer_spiders, spider_loader
from vidas.errors import VidasError
from vidas.monitor.run import Ending, Verdict
from vidas.signals import verdict_reached
from vidas.words import some_of


class UnknownSpiderError(VidasError):
    """The project has no spider of that name."""


class Outcome:
    """An extension that notes how a crawl of this process ends, as Scrapy's command does not tell.

    It goes by signals, since the stats may be shared with other workers or thrown away.
    """

    of_process: ClassVar[list[Outcome]] = []

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        # A second Ctrl-C leaves no time for a reason or a verdict.
        self._reason, self._verdict = "shutdown", Verdict.UNFINISHED
        self._has_lost_forms = False
        crawler.signals.connect(self._note_reason, signals.spider_closed)
        crawler.signals.connect(self._note_verdict, verdict_reached)
        crawler.signals.connect(self._note_lost_forms, forms_lost)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        """Return the extension, and add it to those of the process."""
        outcome = cls(crawler)
        cls.of_process.append(outcome)
        return outcome

    def _note_reason(self, reason: str) -> None:
        self._reason = reason

    def _note_verdict(self, verdict: str) -> None:
        self._verdict = Verdict(verdict)

    def _note_lost_forms(self) -> None:
        self._has_lost_forms = True

    def verdict(self) -> Verdict:
        """Return the crawl's verdict, or raise if it could not have one."""
        if self._has_lost_forms:
            raise VidasError("Not all of the crawl's forms were stored. Its log says why.")
        if not is_watched(self._crawler):
            is_interrupted = ending_of(self._reason, is_resumed=False) is Ending.INTERRUPTED
            return Verdict.UNFINISHED if is_interrupted else Verdict.HEALTHY
        if not any(isinstance(addon, Addon) for addon in self._crawler.addons.addons):
            raise VidasError(
                "The crawl went unchecked: its ADDONS setting switches vidas.Addon off, "
                "or leaves it out."
            )
        return self._verdict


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
    add_component(settings, "EXTENSIONS_BASE", Outcome, 0)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Until Scrapy takes both over.
    try:
        cmdline.execute(["scrapy", "crawl", *arguments], settings)
    except KeyboardInterrupt:
        return Verdict.UNFINISHED
    except KeyError as error:
        if Outcome.of_process or not str(error.args[0]).startswith("Spider not found"):
            raise
        known = some_of(spider_loader(settings).list())
        raise UnknownSpiderError(f"{error.args[0]}. The project has: {known}.") from None
    except SystemExit as stop:
        if stop.code or not Outcome.of_process:
            raise
    return Verdict.worst(outcome.verdict() for outcome in Outcome.of_process)
