#!/usr/bin/env python3
"""How time per item and vidas's own memory grow with ten times the items. It needs Linux.

    scaling.py [ITEMS]

An invented catalogue, 100 records to a page, is crawled with ITEMS (20,000) records and with ten
times as many. It is crawled healthy, and with every page broken beyond repair: the prices are gone
and the rest is restyled. Each crawl starts from the same baseline, of three runs.

Time is the CPU time of the whole process, less that of the same crawl of one page, so that start-up
hides no growth. vidas's own memory is the process's peak less that of the plain crawl of as many
items. Exits with 1 if either grows by more than 20%.
"""

from __future__ import annotations

import json
import random
import shutil
import sys
import tempfile
from pathlib import Path

from crawl import Crawl, Server

ROWS, FIRST_RUNS, ALLOWED = 100, 3, 1.2
SPIDER = {
    "rows": "li.record",
    "detail": None,
    "follow": ["a.page::attr(href)"],
    "fields": {
        "name": {"css": "h2::text", "many": False},
        "maker": {"css": "p.maker::text", "many": False},
        "price": {"css": "p.price::text", "many": False},
    },
}
ROW = {
    "healthy": (
        '<li class="record"><h2>{name}</h2><p class="maker">{maker}</p>'
        '<p class="price">{price}</p></li>'
    ),
    "broken": (
        '<li class="record"><div><h2>{name}</h2></div><p class="maker">{maker}</p>'
        "<button>Ask us</button></li>"
    ),
}
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstv" for vowel in "aeiou"]


def record(number: int) -> dict[str, str]:
    chance = random.Random(number)
    words = [
        "".join(chance.choices(SYLLABLES, k=chance.randint(2, 4))).title()
        for _ in range(chance.randint(3, 6))
    ]
    return {
        "name": " ".join(words[1:]),
        "maker": f"{words[0]} Ltd",
        "price": f"${chance.uniform(5, 500):.2f}",
    }


def build(site: Path, health: str, items: int) -> str:
    """Write a version of the site, and return its name. Each page links to the next ten."""
    folder, pages = site / f"{health}-{items}", items // ROWS
    if not folder.exists():
        folder.mkdir()
        for page in range(pages):
            rows = "".join(ROW[health].format(**record(page * ROWS + row)) for row in range(ROWS))
            links = "".join(
                f'<a class="page" href="page-{n}.html">{n}</a>' for n in range(page + 1, pages)[:10]
            )
            html = f"<html><body><h1>Catalogue</h1><ul>{rows}</ul><nav>{links}</nav></body></html>"
            (folder / (f"page-{page}.html" if page else "index.html")).write_text(html)
    return folder.name


def score(small: int) -> bool:
    server, growths = Server(), []
    with tempfile.TemporaryDirectory() as folder:
        site = Path(folder)
        (site / "spider.json").write_text(json.dumps(SPIDER))
        # Each of the first runs trains a model, whose fixed cost would hide growth.
        for _ in range(FIRST_RUNS):
            server.crawl(site, build(site, "healthy", 5 * ROWS), site / "baseline")

        def watched(health: str, items: int) -> Crawl:
            state = shutil.copytree(site / "baseline", site / f"state-{health}-{items}")
            crawl = server.crawl(site, build(site, health, items), state)
            outcome = (
                len(crawl.items),
                crawl.stats["vidas/items_checked"],
                crawl.stats["vidas/verdict"],
            )
            if items > ROWS and (outcome != (items, items, health) or crawl.stats["vidas/repairs"]):
                sys.exit(
                    f"the {health} crawl of {items} items gave "
                    f"(items, checked, verdict) {outcome}, or a repair"
                )
            return crawl

        plain = {
            items: server.crawl(site, build(site, "healthy", items), None).stats
            for items in (small, 10 * small)
        }
        for health in ROW:
            start_up, times, memories = watched(health, ROWS).cpu_seconds, [], []
            for items in plain:
                crawl = watched(health, items)
                times.append((crawl.cpu_seconds - start_up) / (items - ROWS))
                memories.append(crawl.stats["peak_memory"] - plain[items]["peak_memory"])
                print(
                    f"{health}, {items} items: {times[-1] * 1e6:.0f} µs each, "
                    f"{memories[-1] / 1e6:.1f} MB"
                )
            growths += [times[1] / times[0], memories[1] / memories[0]]
            print(
                f"{health}: time per item {growths[-2] - 1:+.0%}, "
                f"vidas's memory {growths[-1] - 1:+.0%}"
            )
    return max(growths) <= ALLOWED


if __name__ == "__main__":
    if len(sys.argv) > 2 or not all(
        word.isdecimal() and int(word) >= 10 * ROWS for word in sys.argv[1:]
    ):
        sys.exit(__doc__)
    sys.exit(not score(int(sys.argv[1]) // ROWS * ROWS if sys.argv[1:] else 20_000))
