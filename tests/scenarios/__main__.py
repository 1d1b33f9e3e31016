"""Run scenarios, and print how each went."""

import argparse
import sys
import tempfile
import traceback
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from tests.scenarios.runner import Scenario


def play(scenario, verbose):
    """Run one scenario, print how it went, and return whether it passed."""
    problem = ""
    with tempfile.TemporaryDirectory() as folder:
        try:
            scenario.play(Path(folder))
        except Exception as error:
            at = traceback.extract_tb(error.__traceback__)[-1]
            problem = f"\n    line {at.lineno}: {at.line}"
            problem += f"\n    {type(error).__name__} {str(error)[:1500]}"
    name = f"{scenario.path.parent.name}/{scenario.path.stem}"
    verdicts = ", ".join(f"{run.verdict or 'plain'} {len(run.items)}" for run in scenario.runs)
    reports = "".join(
        f"\n  Verdict on{run.report}" for run in scenario.runs if verbose and run.report
    )
    print(f"{'FAIL' if problem else 'pass'} {name}: {verdicts}{problem}{reports}", flush=True)
    return not problem


def main():
    parser = argparse.ArgumentParser("python -m tests.scenarios", description=__doc__)
    parser.add_argument("places", nargs="+", type=Path, metavar="FOLDER_OR_FILE")
    parser.add_argument("--verbose", action="store_true", help="print each run's verdict in full")
    parser.add_argument("--jobs", type=int, default=2, help="scenarios at a time (default: 2)")
    options = parser.parse_args()
    paths = []
    for place in options.places:
        found = [place] if place.is_file() else sorted(place.rglob("*.py"))
        if not found:
            parser.error(f"there are no scenarios at {place}")
        paths += found
    # runpy swaps an entry of sys.modules, so the files are loaded before there are threads.
    scenarios = [Scenario(path) for path in paths]
    with ThreadPoolExecutor(options.jobs) as pool:
        passed = list(pool.map(partial(play, verbose=options.verbose), scenarios))
    print(f"{sum(passed)} passed, {len(passed) - sum(passed)} failed")
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
