"""Real crawls and commands, each in a process of its own, with one store between them."""

import json
import multiprocessing
import os
import pickle
import runpy
import signal
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from click.testing import CliRunner

from vidas.cli import main

# Forking from a server that has done the imports saves two seconds on each crawl.
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(
    [
        *(
            "vidas.cli",
            "vidas.crawl.command",
            "vidas.crawl.spiders.wrapper",
            "vidas.repair.engine",
            "pytest",
            "psycopg",
            "alembic.command",
            "sklearn.linear_model",
        ),
        *(
            "scrapy.core.engine",
            "scrapy.core.downloader.handlers.http11",
            "scrapy.extensions.feedexport",
            "scrapy.extensions.remote_control",
            "scrapy.downloadermiddlewares.cookies",
        ),
    ]
)
QUIET = {
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    "HTTPPROXY_ENABLED": False,
}


@dataclass
class Crawl:
    items: list
    stats: dict
    log: str
    requests: list

    @property
    def verdict(self):
        return self.stats.get("vidas/verdict")

    @property
    def errors(self):
        return [line for line in self.log.splitlines() if "] ERROR: " in line]

    def counts(self):
        """Alarms, new incidents and repairs."""
        return tuple(self.stats[f"vidas/{name}"] for name in ("alarms", "incidents", "repairs"))


class Bug:
    """As a crawl's `prepare`, makes the function at this dotted path raise."""

    def __init__(self, where):
        self.where = where

    def __call__(self):
        pytest.MonkeyPatch().setattr(self.where, lambda *args, **kwargs: 1 / 0)


def in_order(items):
    return sorted(items, key=lambda item: json.dumps(item, sort_keys=True))


def _crawl(folder, spider, settings, arguments, prepare):
    from scrapy.crawler import AsyncCrawlerProcess, CrawlerProcess

    os.chdir(folder)
    if isinstance(spider, Path):
        sys.path.insert(0, str(folder))
        sys.dont_write_bytecode = True
        spider = __import__(spider.stem).Spider
    if prepare:
        prepare()
    is_asyncio = "asyncio" in (settings.get("TWISTED_REACTOR") or "asyncio")
    process = (AsyncCrawlerProcess if is_asyncio else CrawlerProcess)(settings)
    crawler = process.create_crawler(spider)
    process.crawl(crawler, **arguments)
    process.start()
    Path("stats.pickle").write_bytes(pickle.dumps(dict(crawler.stats.get_stats())))


def _scrapy(folder, words):
    os.chdir(folder)
    with open("output.txt", "w") as output:
        os.dup2(output.fileno(), 1)
        os.dup2(output.fileno(), 2)
    sys.path.insert(0, str(folder))
    sys.argv = ["scrapy", *words]
    runpy.run_module("scrapy", run_name="__main__")


class Project:
    def __init__(self, folder, web):
        self.folder = folder
        self.web = web
        self.state = folder / "state"
        self.store = None
        self._process = None

    def crawl(self, spider, settings=None, *, plain=False, prepare=None, **arguments):
        """Run a crawl in a process of its own, in which `prepare` is called first.

        `spider` is a class, or the path of a module with one named Spider.
        """
        feed, log, stats = (
            self.folder / name for name in ("items.jsonl", "crawl.log", "stats.pickle")
        )
        for path in (feed, log, stats):
            path.unlink(missing_ok=True)
        defaults = {
            "FEEDS": {str(feed): {"format": "jsonlines"}},
            "LOG_FILE": str(log),
            "LOG_LEVEL": "INFO",
        }
        defaults |= {
            "RETRY_ENABLED": False,
            "VIDAS_DIR": str(self.state),
            "VIDAS_STORE": self.store,
        }
        defaults |= {} if plain else {"ADDONS": {"vidas.Addon": 500}}
        self.web.requests.clear()
        arguments.setdefault("_url", self.web.url)
        self.run(_crawl, spider, QUIET | defaults | (settings or {}), arguments, prepare)
        items = (
            [json.loads(line) for line in feed.read_text().split("\n") if line]
            if feed.exists()
            else []
        )
        found = pickle.loads(stats.read_bytes()) if stats.exists() else {}
        return Crawl(items, found, log.read_text(), list(self.web.requests))

    def scrapy(self, *words):
        """Run Scrapy's own command line, and return what it printed."""
        self.run(_scrapy, words)
        return (self.folder / "output.txt").read_text()

    def run(self, function, *arguments):
        """Call `function` with the project's folder and `arguments`, in a process of its own."""
        self._process = PROCESSES.Process(target=function, args=(self.folder, *arguments))
        self._process.start()
        self._process.join(180)
        if self._process.is_alive():
            self._process.kill()
            raise AssertionError("the crawl hangs")

    def send(self, number=signal.SIGINT):
        os.kill(self._process.pid, number)

    def vidas(self, *words):
        environment = {"VIDAS_DIR": str(self.state), "VIDAS_STORE": self.store}
        return CliRunner().invoke(
            main, [str(word) for word in words], env=environment, catch_exceptions=False
        )

    def ask(self, *words):
        return json.loads(self.vidas(*words, "--json").stdout)

    def incidents(self):
        """The open incidents' causes and fields."""
        return [(incident["cause"], incident["fields"]) for incident in self.ask("incidents")]
