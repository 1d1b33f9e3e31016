#!/usr/bin/env python3
"""CPU time of a healthy crawl of three requests with vidas, as a ratio to the plain crawl.

    small_crawl.py [ROUNDS]

The site is a made-up list of 30 meetings on three pages. Whole processes are timed, in turn with
and without vidas. The first runs of a spider fit its verifier, so they are reported apart.
"""

from __future__ import annotations

import json
import statistics
import sys
import tempfile
from pathlib import Path

from crawl import Server

FIRST_RUNS = 6
BODIES = ("Planning Board", "Parks Committee", "City Council", "Library Trustees", "Water Board")
SPIDER = {
    "rows": "li.meeting",
    "detail": None,
    "follow": ["a.next::attr(href)"],
    "fields": {
        name: {"css": f".{name}::text", "many": False} for name in ("title", "start", "place")
    },
}


def write_site(site: Path) -> None:
    (site / "steady").mkdir(parents=True)
    (site / "spider.json").write_text(json.dumps(SPIDER))
    for page, name in enumerate(("index", "1", "2")):
        rows = "".join(
            f'<li class="meeting"><h2 class="title">{BODIES[n % 5]}, session {n}</h2>'
            f'<p class="start">2025-{1 + n % 12:02}-{1 + n % 28:02} {9 + n % 9}:30</p>'
            f'<p class="place">Room {100 + n * 7 % 40}, Town Hall</p></li>'
            for n in range(10 * page, 10 * page + 10)
        )
        more = f'<a class="next" href="{page + 1}.html">Next</a>' if page < 2 else ""
        (site / "steady" / f"{name}.html").write_text(f"<h1>Meetings</h1><ul>{rows}</ul>{more}")


def main(rounds: int = 15) -> None:
    server, ratios = Server(), []
    with tempfile.TemporaryDirectory() as folder:
        site, state = Path(folder, "site"), Path(folder, "state")
        write_site(site)
        for _ in range(FIRST_RUNS + rounds):
            plain, watched = (server.crawl(site, "steady", each) for each in (None, state))
            verdict, checked = watched.stats["vidas/verdict"], watched.stats["vidas/items_checked"]
            if verdict not in ("learning", "healthy") or not checked == len(plain.items) == 30:
                sys.exit(f"the verdict is {verdict}, with {checked} items checked")
            ratios.append(watched.cpu_seconds / plain.cpu_seconds)
    first, later = ratios[:FIRST_RUNS], ratios[FIRST_RUNS:]
    print("The first runs:", ", ".join(f"{ratio:.2f}" for ratio in first))
    print(f"CPU ratio {statistics.median(later):.2f}, from {min(later):.2f} to {max(later):.2f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
