import gc
import weakref

import pytest
from scrapy import Spider, signals
from scrapy.crawler import Crawler

from vidas.crawl import gc_freeze


@pytest.fixture(autouse=True)
def _new_process(monkeypatch):
    monkeypatch.setattr(gc_freeze, "_has_crawled", False)
    yield
    gc.unfreeze()


def opened():
    crawler = Crawler(Spider)
    gc_freeze.freeze_until_closed(crawler)
    return crawler


def close(crawler):
    crawler.signals.send_catch_log(signals.spider_closed, reason="finished")


@pytest.mark.parametrize("was_frozen", [False, True])
def test_objects_are_frozen_for_the_crawl_and_left_as_they_were_found(was_frozen):
    if was_frozen:
        gc.freeze()
    crawler = opened()
    assert gc.get_freeze_count() > 10_000

    close(crawler)

    assert (gc.get_freeze_count() > 10_000) == was_frozen


def test_what_a_crawl_leaves_behind_can_be_collected_during_the_next():
    first = opened()
    close(first)
    left = weakref.ref(first)
    gc.collect()  # Now it is old, and only a full collection frees it.
    first.itself = first
    del first

    second = opened()
    gc.collect()

    assert left() is None
    close(second)
