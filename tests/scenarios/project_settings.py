"""The settings of a scenario's Scrapy project. The runner copies this file there as `conf.py`."""

import json
import os
from pathlib import Path

from scrapy.statscollectors import MemoryStatsCollector

BOT_NAME = "scenario"
SPIDER_MODULES = ["case"]
LOG_LEVEL = "INFO"
TELNETCONSOLE_ENABLED = REMOTE_CONTROL_ENABLED = HTTPPROXY_ENABLED = False
SITE = os.environ["SITE"]
ADDONS = {} if os.environ.get("PLAIN") else {"vidas.Addon": 500}
EXTENSIONS = {"conf.AbsoluteUrls": 0}
STATS_CLASS = "conf.SavedStats"


class AbsoluteUrls:
    """Puts the spider's first URLs under the server's address."""

    @classmethod
    def from_crawler(cls, crawler):
        for name in ("start_urls", "sitemap_urls"):
            if urls := getattr(crawler.spider, name, None):
                urls = [SITE + url if url.startswith("/") else url for url in urls]
                setattr(crawler.spider, name, urls)
        return cls()


class SavedStats(MemoryStatsCollector):
    """Writes the stats to a file when the crawl ends."""

    def close_spider(self, *args, **kwargs):
        Path("stats.json").write_text(json.dumps(self.get_stats(), default=str))
