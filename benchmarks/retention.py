#!/usr/bin/env python3
"""What a year of hourly crawls leaves in vidas's folder, at each quarter.

    retention.py [--runs N] [--forms]

Every run is a real crawl with new records and new arguments, under a clock that is moved on. The
shop's day has twelve hours, so troubles come far more often than in life, and its markup never
settles. With --forms the crawls also collect a form that is on every page, and one whose label is
new every hour.
"""

from __future__ import annotations

import argparse
import asyncio
import logging
import random
import sqlite3
import string
import tempfile
from collections import Counter
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest import mock

import scrapy
from scrapy.crawler import AsyncCrawlerRunner
from scrapy.http import HtmlResponse

from vidas.store import database

YEAR = timedelta(days=365)
#: The shop's day. "renamed" gives the classes new names each time.
DAY = (
    ("healthy",) * 3
    + ("renamed",) * 3
    + ("healthy", "blocked", "healthy", "no prices", "no prices", "healthy")
)
WORDS = (
    "amber brisk cedar dusky ember fable grove harbor "
    "ivory juniper kestrel lantern meadow nimble opal pebble"
)
BOOKS = 10
MENU = "<a>Home</a><a>Books</a><a>Music</a><a>Help</a>"
FORMS = (
    '<form action="/find"><label>Search <input name="q"></label></form>'
    '<form action="/vote"><label>What is {riddle}? <input name="answer"></label></form>'
)


class Site:
    """A downloader middleware that answers in the shop's place."""

    def __init__(self, crawler):
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler):
        return cls(crawler)

    def process_request(self, request):
        spider, chance = self._crawler.spider, random.Random(request.url)
        suffix = f"-{spider.hour}" if spider.mood == "renamed" else ""
        name = " ".join(chance.sample(WORDS.split(), 3)).title()
        price = f'<p class="price{suffix}">${chance.randint(5, 99)}.{chance.randint(10, 99)}</p>'
        riddle = "".join(random.Random(spider.hour).sample(string.ascii_lowercase, 20))
        forms = FORMS.format(riddle=riddle) * self._crawler.settings.getbool("VIDAS_COLLECT_FORMS")
        shown = "" if spider.mood == "no prices" else price
        body = f'<html><header>{forms}{MENU}</header><h1 class="name">{name}</h1>{shown}</html>'
        return HtmlResponse(
            request.url, status=403 if spider.mood == "blocked" else 200, body=body.encode()
        )


class Shop(scrapy.Spider):
    name = "shop"

    async def start(self):
        for number in range(BOOKS):
            yield scrapy.Request(f"http://shop.test/{self.hour * BOOKS + number}")

    def parse(self, response):
        yield {
            "name": response.css("h1.name::text").get(),
            "price": response.css("p.price::text").get(),
        }


def measure(folder: Path) -> dict[str, int]:
    with closing(sqlite3.connect(folder / "vidas.sqlite3")) as store:
        tables = [
            name for (name,) in store.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
        ]
        sizes = {
            f"{name}, rows": store.execute(f"SELECT count(*) FROM {name}").fetchone()[0]
            for name in tables
        }
    files = [path for path in folder.rglob("*") if path.is_file()]
    for name in ("vidas.sqlite3", "alarms.jsonl", "models"):
        sizes[f"{name}, bytes"] = sum(
            p.stat().st_size for p in files if str(p.relative_to(folder)).startswith(name)
        )
    return sizes | {"files": len(files)}


async def live_a_year(
    folder: Path, runs: int, day=DAY, *, forms=False
) -> tuple[list[dict[str, int]], Counter[str]]:
    """The sizes at the end of each quarter, and how often each verdict was given."""
    runner = AsyncCrawlerRunner(
        {
            "ADDONS": {"vidas.Addon": 500},
            "VIDAS_DIR": str(folder),
            "VIDAS_QUARANTINE": True,
            "VIDAS_COLLECT_FORMS": forms,
            "DOWNLOADER_MIDDLEWARES": {Site: 1000},
            "TWISTED_REACTOR_ENABLED": False,
            "DOWNLOAD_HANDLERS_BASE": {},
            "EXTENSIONS_BASE": {},
        }
    )
    quarters, verdicts, start = [], Counter(), datetime.now(UTC)
    with mock.patch.object(database, "datetime", mock.Mock(wraps=datetime)) as clock:
        for hour in range(runs):
            clock.now.return_value = start + YEAR * hour / runs
            crawler = runner.create_crawler(Shop)
            await runner.crawl(crawler, hour=hour, mood=day[hour % len(day)] if hour else "healthy")
            verdicts[crawler.stats.get_value("vidas/verdict")] += 1
            clock.reset_mock()
            if (hour + 1) % (runs // 4) == 0:
                quarters.append(measure(folder))
    return quarters, verdicts


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=365 * 24)
    parser.add_argument("--forms", action="store_true")
    arguments = parser.parse_args()
    logging.disable()
    with tempfile.TemporaryDirectory() as scratch:
        found, given = asyncio.run(
            live_a_year(Path(scratch), arguments.runs, forms=arguments.forms)
        )
    for what in sorted(found[-1]):
        if found[-1][what]:
            print(f"{what:28}", *(f"{quarter[what]:12,}" for quarter in found))
    print("Verdicts:", dict(given))
