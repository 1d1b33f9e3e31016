#!/usr/bin/env python3
"""CPU time of detecting a page's forms, as a ratio to parsing that page with parsel.

    detection.py FORMS_DIR [original] [unlabelled] [formless]

Detection starts from the page's text, so its time includes a parse. Each page is parsed and
detected in turn, three times, and its quickest times count. The ratio is that of the sums over all
pages; the median page's is given too.
"""

from __future__ import annotations

import json
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

from parsel import Selector

from vidas.forms import detect_forms


def seconds(work: Callable[..., object], *arguments: str, **options: str) -> float:
    start = time.process_time()
    work(*arguments, **options)
    return time.process_time() - start


def score(root: Path, variant: str) -> float:
    times = []
    for line in (root / "truth.jsonl").read_text(encoding="utf-8").splitlines():
        truth = json.loads(line)
        html = (root / variant / truth["page"]).read_bytes().decode()
        rounds = [
            (seconds(Selector, html, type="html"), seconds(detect_forms, html, truth["url"]))
            for _ in range(3)
        ]
        times.append([min(column) for column in zip(*rounds)])
    parsing, detecting = (statistics.mean(column) for column in zip(*times))
    median = statistics.median(detect / parse for parse, detect in times)
    print(
        f"{root.name:9}{variant:12}parsel {1000 * parsing:.2f} ms a page,"
        f" detection {1000 * detecting:.2f} ms:"
        f" ratio {detecting / parsing:.2f}, on the median page {median:.2f}",
        flush=True,
    )
    return detecting / parsing


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    for source in (Path(sys.argv[1]), Path(sys.argv[1], "mozilla")):
        for variant in sys.argv[2:] or ("original", "unlabelled", "formless"):
            score(source, variant)
