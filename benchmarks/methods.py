#!/usr/bin/env python3
"""Score every method as the verifier of a run, on the faults and healthy runs of `alarms.py`.

With --single-items, score the verdicts on single items instead: the share of healthy items that are
suspect, and of damaged ones, before and after their field's alarm.
"""

from __future__ import annotations

import argparse
import contextlib
import io
import random
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from alarms import BASELINE, Check, Item, faults, read_sites, score

from vidas import Verifier
from vidas.verify import model
from vidas.verify.checker import RunChecker
from vidas.verify.items import flatten
from vidas.verify.methods import METHODS
from vidas.verify.profile import Profiler

#: Long enough for an alarm to be raised on the way.
DAMAGED_RUN = 300


def train(baseline: list[Item], *, method: str, sensitivity: float) -> Check:
    """Return a function that names the fields of a run on which `method` raises an alarm."""
    verifier = Verifier(method=method, sensitivity=sensitivity).fit(baseline)
    return lambda run: {alarm.field for alarm in verifier.check(run)}


def score_alarms(root: Path, methods: list[str], sensitivity: float) -> None:
    """Print each method's shares of faults caught, false alarms and misplaced blame."""
    print(f"{'method':16} {'caught':>9} {'false':>9} {'misblamed':>9}")
    for method in methods:
        with contextlib.redirect_stdout(io.StringIO()):
            shares = score(root, partial(train, method=method, sensitivity=sensitivity))
        print(
            f"{method:16}",
            *(f"{shares[key]:9.1%}" for key in ("caught", "false", "misblamed")),
            flush=True,
        )


def verdicts(checker: RunChecker, run: list[Item]) -> Iterator[tuple[set[str], set[str]]]:
    """Yield each item's suspect fields, and the fields whose alarm had been raised before it."""
    raised: set[str] = set()
    for record in map(flatten, run):
        yield {field for field, _ in checker.suspect_fields(record)}, raised
        raised = raised | {alarm.field for alarm in checker.add(record)}


def score_single_items(root: Path, sensitivity: float) -> None:
    """Print the shares of damaged and of healthy items that are suspect.

    Each site gives one healthy run of all its later records, and a shorter run for each fault.
    """
    healthy: dict[str, list[bool]] = {}
    damaged: dict[str, tuple[list[bool], list[bool]]] = defaultdict(lambda: ([], []))
    for site, items in read_sites(root):
        if len(items) < BASELINE + DAMAGED_RUN:
            continue
        profiler, chance = Profiler(), random.Random(site)
        for item in items[:BASELINE]:
            profiler.add(flatten(item))
        new_checker = partial(RunChecker, model.train(profiler.profile()), sensitivity=sensitivity)
        healthy[site] = [bool(suspect) for suspect, _ in verdicts(new_checker(), items[BASELINE:])]
        run = items[BASELINE : BASELINE + DAMAGED_RUN]
        field = chance.choice(list(run[0]))
        for name, spoiled in faults(run, field, chance):
            for before, after, (suspect, raised) in zip(
                run, spoiled, verdicts(new_checker(), spoiled), strict=True
            ):
                if before != after:
                    damaged[name][field in raised].append(field in suspect)
    for name, (early, late) in damaged.items():
        print(f"{name:26} before the alarm {share(early):>16}   after {share(late):>16}")
    worst = max(healthy, key=lambda site: fmean(healthy[site]))
    overall = share([*chain.from_iterable(healthy.values())])
    print(f"healthy: {overall}; at worst {share(healthy[worst])}, on {worst}")


def share(outcomes: list[bool]) -> str:
    """Return the share of true outcomes, as text."""
    return f"{fmean(outcomes):.1%} of {len(outcomes)}" if outcomes else "none"


@contextlib.contextmanager
def thinned(root: Path, every: int) -> Iterator[Path]:
    """Yield a corpus of one site in `every`, in alphabetical order."""
    site_of = {path: tuple(path.stem.split("-")[:2]) for path in root.glob("*/*.txt")}
    kept = sorted(set(site_of.values()))[::every]
    with TemporaryDirectory() as name:
        folder = Path(name, "sites")
        folder.mkdir()
        for path, site in site_of.items():
            if site in kept:
                (folder / path.name).symlink_to(path.resolve())
        yield folder.parent


def main() -> None:
    """Score the chosen methods on the given corpus."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder of SWDE values")
    what = parser.add_mutually_exclusive_group()
    what.add_argument(
        "--single-items",
        action="store_true",
        help="score the default method's verdicts on single items",
    )
    what.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS, metavar="METHOD")
    parser.add_argument("--sensitivity", type=float, default=1.0)
    parser.add_argument(
        "--every", type=int, default=1, metavar="N", help="use one site in N, for a quicker run"
    )
    options = parser.parse_args()
    if not any(options.corpus.glob("*/*.txt")):
        parser.error(f"{options.corpus} holds no SWDE values, such as book/book-SITE-title.txt")
    with thinned(options.corpus, options.every) as corpus:
        if options.single_items:
            score_single_items(corpus, options.sensitivity)
        else:
            score_alarms(corpus, options.methods, options.sensitivity)


if __name__ == "__main__":
    main()
