import gc

import pytest
from scrapy import Spider, signals
from scrapy.crawler import Crawler

from vidas.crawl.collector import freeze_until_closed


@pytest.mark.parametrize("was_frozen", [False, True])
def test_objects_are_frozen_for_the_crawl_and_left_as_they_were_found(was_frozen):
    crawler = Crawler(Spider)
    try:
        if was_frozen:
            gc.freeze()
        freeze_until_closed(crawler)
        assert gc.get_freeze_count() > 10_000

        crawler.signals.send_catch_log(signals.spider_closed, reason="finished")

        assert (gc.get_freeze_count() > 10_000) == was_frozen
    finally:
        gc.unfreeze()
