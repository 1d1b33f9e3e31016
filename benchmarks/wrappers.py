#!/usr/bin/env python3
"""Make a wrapper for each site from two example records, and score a crawl of other records.

    wrappers.py SITES_DIR [NAME...] [--seed N] [--after] [--show]

The examples are two records of `before` that the start page leads to and that between them have
every field: the first such pair or, with --seed, a random one. An example's page is the start page
if its entry there has all its values, or else the page that its name links to. The schema comes
from `before.jsonl`; `spider.json` is not read. `vidas wrap` writes the wrapper, and `scrapy crawl
wrapper` runs it on `steady`. "right" is the share of true values found in the right record; "wrong"
counts the wrong values in the feed. A site with no wrapper scores 0.

--after takes both the examples and the crawl from `after`, which has other templates. --show prints
the wrappers.
"""

from __future__ import annotations

import argparse
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import cache
from itertools import combinations
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit

import yaml
from crawl import Item, Server, read_lines
from parsel import Selector
from redesigns import cells, compare

from vidas.words import squeeze

SETTINGS = """
ADDONS = {"vidas.Addon": 500}
VIDAS_DIR = "state"
DOWNLOAD_DELAY = 0
HTTPPROXY_ENABLED = TELNETCONSOLE_ENABLED = REMOTE_CONTROL_ENABLED = False
LOG_LEVEL = "INFO"
"""


def texts(record: Item) -> list[str]:
    """Return all the values of a record."""
    return [
        text
        for value in record.values()
        if value
        for text in (value if isinstance(value, list) else [value])
    ]


def content(element: Selector) -> str:
    """Return the element's text and attributes."""
    return squeeze(" ".join([element.xpath("string()").get(""), *element.xpath(".//@*").getall()]))


def pages_of(root: Path, records: list[Item], start: str) -> Iterator[tuple[str, Item]]:
    """Yield the records that the start page leads to, each with a URL that shows all its values."""
    index = Selector((root / "index.html").read_text(encoding="utf-8"))
    whole, *blocks = map(content, index.xpath("//body/descendant-or-self::*"))
    named = [record for record in records if texts(record) and texts(record)[0] in whole]
    entries = [
        block
        for block in blocks
        if sum(texts(record)[0] in block for record in named) < len(named) / 2
    ]

    @cache
    def linked(url: str) -> str:
        file = root / unquote(urlsplit(url).path).lstrip("/")
        is_here = url != start and urlsplit(url).netloc == urlsplit(start).netloc and file.is_file()
        return content(Selector(file.read_text(encoding="utf-8"))) if is_here else ""

    for record in named if len(named) > 1 else filter(texts, records[:20]):
        links = index.xpath("//a[contains(normalize-space(), $name)]/@href", name=texts(record)[0])
        urls = (
            urljoin(start, link)
            for link in (links if len(named) > 1 else index.xpath("//a/@href")).getall()
        )
        if any(all(text in entry for text in texts(record)) for entry in entries):
            yield start, record
        elif url := next(
            (url for url in urls if all(text in linked(url) for text in texts(record))), None
        ):
            yield url, record


def examples(root: Path, records: list[Item], start: str, seed: int | None) -> dict[str, object]:
    """Return the content of a site's examples file."""
    shown = [{"page": url, "values": record} for url, record in pages_of(root, records, start)]
    # Both come from the list, or both from pages of their own, as most records do.
    shown = max(
        [e for e in shown if e["page"] != start], [e for e in shown if e["page"] == start], key=len
    )
    fields = {name for record in records for name, _ in cells(record)}
    pairs = [
        pair
        for pair in combinations(shown, 2)
        if {n for e in pair for n, _ in cells(e["values"])} == fields
    ]
    pairs = pairs or list(combinations(shown, 2)) or [()]
    pair = pairs[0] if seed is None else random.Random(seed).choice(pairs)
    fields = {name for example in pair for name, _ in cells(example["values"])}
    schema = {}
    for name, value in records[0].items():
        if name in fields:
            key = name if all(record[name] for record in records) else f"{name}?"
            schema[key] = ["text"] if isinstance(value, list) else "text"
    given = [
        e | {"values": {name: value for name, value in e["values"].items() if name in fields}}
        for e in pair
    ]
    return {"start": start, "schema": schema, "examples": given}


def run(folder: str, *words: str) -> bool:
    """Run a Python module in the project folder, and return whether it succeeded."""
    environment = os.environ | {"SCRAPY_SETTINGS_MODULE": "settings"}
    command = [sys.executable, "-m", *words]
    done = subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, timeout=600
    )
    if done.returncode:
        print(done.stderr[-1000:], file=sys.stderr)
    return not done.returncode


def score_site(server: Server, site: Path, options: argparse.Namespace) -> tuple[float, int, int]:
    """Return the share of values that are right, the number that are wrong, and the total."""
    taught, crawled = ("after", "after") if options.after else ("before", "steady")
    truth, items = read_lines(site / f"{crawled}.jsonl"), []
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "settings.py").write_text(SETTINGS)
        given = examples(
            site / taught, read_lines(site / f"{taught}.jsonl"), server.url, options.seed
        )
        Path(folder, "examples.yaml").write_text(yaml.safe_dump(given, sort_keys=False))
        server.root = (site / taught).resolve()
        if run(folder, "vidas", "wrap", "examples.yaml", "-o", "wrapper.yaml"):
            if options.show:
                print(Path(folder, "wrapper.yaml").read_text(encoding="utf-8"))
            server.root = (site / crawled).resolve()
            arguments = ["-a", "wrapper=wrapper.yaml", "-O", "items.jsonl"]
            if run(folder, "scrapy", "crawl", "wrapper", *arguments):
                items = read_lines(Path(folder, "items.jsonl"))
    right, wrong = compare(items, truth)
    return right, wrong.total(), sum(len(cells(item)) for item in truth)


def main() -> None:
    """Print a line for each site, and the totals."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("root", type=Path)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--seed", type=int)
    parser.add_argument("--after", action="store_true")
    parser.add_argument("--show", action="store_true")
    options = parser.parse_args()
    server, rows = Server(), []
    for site in sorted(path.parent for path in options.root.glob("*/steady.jsonl")):
        if not options.names or site.name in options.names:
            rows.append(row := score_site(server, site, options))
            print(f"{site.name:34} right {row[0]:.1%}  wrong {row[1]}  values {row[2]}", flush=True)
    if not rows:
        sys.exit(f"no sites in {options.root}")
    values = sum(total for _, _, total in rows)
    right = sum(share * total for share, _, total in rows) / values
    wrong = sum(wrong for _, wrong, _ in rows) / values
    print(f"{len(rows)} sites, {values} values: right {right:.1%}, wrong {wrong:.1%}")


if __name__ == "__main__":
    main()
