"""Repairs of generated JSON APIs whose keys are renamed, moved, wrapped, removed and added.

    python benchmarks/json_changes.py [FIRST_SEED] [COUNT]

Each case learns from one reply and then reads a changed one, through the monitors and the store but
with no network. Half of the cases have no record in common.
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.json.generated import judge


def main(first=0, count=200):
    tallies = {True: Counter(), False: Counter()}
    for seed in range(first, first + count):
        with tempfile.TemporaryDirectory() as folder:
            case, outcome = judge(seed, Path(folder))
        tallies[case.has_known_records][outcome] += 1
        if outcome in ("wrong", "silent"):
            print(f"seed {seed}: {outcome}")
    for has_known_records, tally in tallies.items():
        shares = ", ".join(f"{name} {number}" for name, number in tally.most_common())
        print(f"{'With' if has_known_records else 'Without'} known records: {shares}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
