"""The demo itself: real crawls of a shop and of its API, and what came of them."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

from vidas.demo import api_spider, forms, shop, spider
from vidas.errors import VidasError
from vidas.reporting.text import describe_incident
from vidas.services.forms.service import FormService
from vidas.services.incidents import IncidentService
from vidas.services.spiders import SpiderService
from vidas.store.database import Database
from vidas.store.incidents import Filter

Item = dict[str, str | None]


def run_demo(folder: Path) -> Iterator[str]:
    """Run the demo with its store in `folder`, and yield its output line by line."""
    folder.mkdir(parents=True, exist_ok=True)
    with shop.serve() as site:
        size = len(shop.BOOKS)
        yield f"1. A shop with {size} books is at {site.url}. First crawl, with the add-on:"
        yield from _show(_crawl(spider, site.url, folder, "first", with_vidas=True))
        yield f"   Verdict: {SpiderService(store_in(folder)).status()[0].verdict}"
        site.is_redesigned = True
        yield from ("", "2. The shop is redesigned. Plain Scrapy exits with 0, and exports:")
        yield from _show(_crawl(spider, site.url, folder, "plain", with_vidas=False))
        yield from ("", "3. The same spider, unchanged, with the add-on:")
        items = _crawl(spider, site.url, folder, "rescued", with_vidas=True)
        yield from _report("books", items, folder)
        yield from ("", "4. Another spider reads the shop's API, which then moves two keys.")
        yield "   Plain Scrapy exports:"
        site.is_redesigned = False
        _crawl(api_spider, site.api_url, folder, "api-first", with_vidas=True)
        site.is_redesigned = True
        yield from _show(_crawl(api_spider, site.api_url, folder, "api-plain", with_vidas=False))
        yield from ("", "5. That spider, unchanged, with the add-on:")
        items = _crawl(api_spider, site.api_url, folder, "api-rescued", with_vidas=True)
        yield from _report("books_api", items, folder)


def _report(name: str, items: list[Item], folder: Path) -> Iterator[str]:
    """Yield a spider's incidents, its items and its verdict."""
    for incident in IncidentService(store_in(folder)).find(Filter(spider=name)):
        yield from ("", *(f"   {line}" for line in describe_incident(incident)))
    (status,) = (each for each in SpiderService(store_in(folder)).status() if each.spider == name)
    yield from ("", "   It exports:", *_show(items), f"   Verdict: {status.verdict}")


def store_in(folder: Path) -> Database:
    """Return the demo's store."""
    return Database(folder / "vidas.sqlite3")


def add_forms(folder: Path) -> None:
    """Put the forms of some invented sites into the demo's store."""
    service = FormService(store_in(folder))
    for html, url in forms.pages():
        service.importer.add_html(html, url)
    service.recluster()
    service.infer()


def _show(items: list[Item]) -> Iterator[str]:
    right = sum(any(item.items() <= book.items() for book in shop.BOOKS) for item in items)
    yield f"   {len(items)} items, {right} of them right"
    yield from (
        f"     {json.dumps(item, ensure_ascii=False)}" for item in sorted(items, key=str)[:3]
    )


def _crawl(
    module: ModuleType, url: str, folder: Path, name: str, *, with_vidas: bool
) -> list[Item]:
    feed = folder / f"{name}.jsonl"
    settings = {
        "TELNETCONSOLE_ENABLED": 0,
        "REMOTE_CONTROL_ENABLED": 0,
        "HTTPPROXY_ENABLED": 0,
        "VIDAS_DIR": folder,
        "ADDONS": json.dumps({"vidas.Addon": 500} if with_vidas else {}),
    }
    command = [sys.executable, "-m", "scrapy", "runspider", str(module.__file__)]
    command += ["-a", f"url={url}", "-O", feed.name]
    command += [f"--set={key}={value}" for key, value in settings.items()]
    # The user's own project and store must stay out of it.
    environment = {
        key: value for key, value in os.environ.items() if not key.startswith(("VIDAS_", "SCRAPY_"))
    }
    environment["SCRAPY_SETTINGS_MODULE"] = "vidas.demo"
    done = subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, errors="replace"
    )
    (folder / f"{name}.log").write_text(done.stderr, encoding="utf-8")
    if done.returncode:
        raise VidasError(f"The demo's crawl failed: {done.stderr[-500:]}")
    return [json.loads(line) for line in feed.read_text(encoding="utf-8").splitlines()]
