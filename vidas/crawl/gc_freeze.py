"""Keeping what is loaded at start-up out of the garbage collector's way while a spider runs.

A crawl sets off a full collection every hundred pages or so, and each goes through every object of
every library. Those that vidas brings would make that half as slow again.
"""

from __future__ import annotations

import gc

from scrapy import signals
from scrapy.crawler import Crawler

#: Python 3.12 freezes a few hundred objects itself.
_FEW = 1000
_has_crawled = False


def freeze_until_closed(crawler: Crawler) -> None:
    """Freeze the objects loaded so far, unless the application has or this is a later crawl."""
    # A later crawl would freeze the garbage of those before it, and never free it.
    global _has_crawled
    is_first, _has_crawled = not _has_crawled, True
    if is_first and gc.get_freeze_count() < _FEW:
        gc.freeze()
        crawler.signals.connect(_thaw, signals.spider_closed)


def _thaw() -> None:
    gc.unfreeze()
