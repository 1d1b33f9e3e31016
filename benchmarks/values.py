#!/usr/bin/env python3
"""The FAVE thesis's five two-class scenarios, with `vidas.ValueClassifier`.

    values.py SWDE_VALUES_DIR

F1 of the target class with 10% of the values for training, the mean of three seeded
splits. As in the thesis, a page gives its first value, and `<NULL>` counts as text.
"""

from __future__ import annotations

import random
import statistics
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple


class Scenario(NamedTuple):
    """The files of the target field and of the others, as patterns."""

    target: str
    others: tuple[str, ...]
    published: float = float("nan")  # FAVE with KNN, tables 5.2 to 5.6


MIXED = ("book-abebooks-title", "book-abebooks-author", "auto-aol-model", "auto-autobytel-engine")
SCENARIOS = [
    Scenario("camera-*-model", ("auto-*",), 93.89),
    Scenario("camera-*-model", MIXED, 97.11),
    Scenario("book-*-title", ("movie-*-title", "job-*-title"), 51.24),
    Scenario("auto-*-model", ("auto-*",), 99.07),
    Scenario("book-*-title", ("book-*",), 70.79),
]


def labelled(root: Path, scenario: Scenario) -> list[tuple[str, int]]:
    """Return the scenario's values, labelled 1 for the target and 0 for the rest."""
    files = {path: 0 for pattern in scenario.others for path in root.glob(f"*/{pattern}.txt")}
    files |= dict.fromkeys(root.glob(f"*/{scenario.target}.txt"), 1)
    return [
        (line.split("\t")[2].strip(), label)
        for path, label in sorted(files.items())
        for line in path.read_text(encoding="utf-8-sig").split("\n")[2:]
        if line.strip()
    ]


def f1(rows: list[tuple[str, int]], make: Callable[[], Any]) -> float:
    """Return the target's mean F1 over three splits, for the classifier that `make` builds."""
    scores = []
    for seed in range(3):
        values, labels = zip(*random.Random(seed).sample(rows, len(rows)), strict=True)
        cut = len(rows) // 10
        said = make().fit(list(values[:cut]), list(labels[:cut])).predict(list(values[cut:]))
        hits = sum(a and b for a, b in zip(said, labels[cut:], strict=True))
        scores.append(200 * hits / (sum(said) + sum(labels[cut:])))
    return statistics.mean(map(float, scores))


def score(root: Path, scenarios: list[Scenario] = SCENARIOS) -> list[tuple[float, float]]:
    """Print the table; return each scenario's F1 by the thesis's method and by the default."""
    from vidas import ValueClassifier

    result = []
    for number, scenario in enumerate(scenarios, 1):
        rows = labelled(root, scenario)
        fave = f1(rows, lambda: ValueClassifier(method="fave", algorithm="knn"))
        best = f1(rows, ValueClassifier)
        result.append((fave, best))
        print(
            f"{number}: {len(rows):6} values  published {scenario.published:.2f}  "
            f"fave {fave:.2f}  default {best:.2f}"
        )
    return result


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    score(Path(sys.argv[1]))
