#!/usr/bin/env python3
"""Check that vidas leaves the feed alone on sites whose records change state.

Each seed makes a site with a fixed template, a spider of random idioms, and two or three real
crawls. A seed fails if a crawl's items or requests differ from plain Scrapy's. The generator is in
tests/states.
"""

from __future__ import annotations

import argparse
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tests.states.runner import check_seeds
from tests.states.site import Site
from tests.states.spider import SpiderCode
from tests.states.theme import Theme

#: The most seeds that share one process.
BATCH = 50


def score(seeds: range, jobs: int, *, plain: bool) -> bool:
    """Print each failing seed, then the totals, and return whether all passed."""
    size = min(BATCH, -(-len(seeds) // jobs))
    batches = [seeds[start : start + size] for start in range(0, len(seeds), size)]
    failed, verdicts, loud, items = [], Counter(), [], 0
    with ThreadPoolExecutor(jobs) as pool:
        for results in pool.map(partial(check_seeds, plain=plain), batches):
            for result in results:
                verdicts.update(run.verdict or "plain" for run in result.runs)
                loud += [run for run in result.runs if not (plain or run.is_quiet)]
                items += sum(run.expected.items.total() for run in result.runs)
                if result.has_failed:
                    failed.append(result.seed)
                    print(result.report(), end="\n\n", flush=True)
    print(f"{len(failed)} of {len(seeds)} seeds failed:", *failed)
    print(f"{verdicts.total()} runs with {items} items")
    empty = sum(not run.expected.items for run in loud)
    print(f"{len(loud)} runs were not quiet; in {empty} of them plain Scrapy has no items")
    print(", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common()))
    return not failed


def show(seed: int) -> bool:
    """Print a seed's spider, pages and log, and return whether it passed."""
    site = Site(Theme(seed))
    (result,) = check_seeds([seed])
    print(SpiderCode(site).source)
    for number, run in enumerate(result.runs):
        print(f"===== Run {number + 1}")
        for path, html in site.pages(number).items():
            if path in run.expected.requests:
                print(f"--- {path}\n{html[html.index('<header>') : html.index('<aside>')]}")
        print(run.log)
    print(result.report())
    return not result.has_failed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first_seed", type=int, nargs="?", default=0)
    parser.add_argument("count", type=int, nargs="?", default=100)
    parser.add_argument("--jobs", type=int, default=2, help="processes (default: 2)")
    parser.add_argument("--show", type=int, metavar="SEED", help="print one seed in full")
    parser.add_argument("--plain", action="store_true", help="crawl without vidas, as a control")
    options = parser.parse_args()
    if options.count < 1 or options.jobs < 1:
        parser.error("count and --jobs must be 1 or more")
    if options.show is not None:
        return 0 if show(options.show) else 1
    seeds = range(options.first_seed, options.first_seed + options.count)
    return 0 if score(seeds, options.jobs, plain=options.plain) else 1


if __name__ == "__main__":
    sys.exit(main())
