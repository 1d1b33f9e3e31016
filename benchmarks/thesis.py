#!/usr/bin/env python3
"""Regenerate tables 5.2 to 5.10 of the FAVE thesis, with its figures beside ours.

As in the thesis, features are not scaled, the "MAVE" columns are the numeric features alone, and
the one-class tables count the outlier as the positive class. A one-class model learns from
consecutive values, as in the author's script, so a small share covers few sites. Each run is scored
on a seeded sample of its test values. Both methods get the same splits, so the t-test is paired.
"""

from __future__ import annotations

import argparse
import warnings
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from matplotlib.figure import Figure
from numpy.typing import NDArray
from scipy.stats import ttest_rel
from sklearn.metrics import accuracy_score, precision_recall_fscore_support
from thesis_published import PUBLISHED, Row, Scores
from tqdm import tqdm
from values import SCENARIOS, labelled

from vidas.verify.features import Table, feature_table
from vidas.verify.published.models import NUMERIC, fave_algorithm

#: Each table's scenario, counting from 1.
TWO_CLASS = {"5.2": 1, "5.3": 2, "5.4": 3, "5.5": 4, "5.6": 5}
ONE_CLASS = {"5.7": 1, "5.8": 2, "5.9": 3, "5.10": 4}
TABLES = TWO_CLASS | ONE_CLASS
COLUMNS = {"mave": NUMERIC, "fave": slice(None)}
COLOURS = {"bayes": "tab:orange", "knn": "tab:blue", "svm": "tab:green", "forest": "tab:purple"}
#: A figure is reproduced if ours is within this many points of it.
CLOSE = 2.0
ALPHA = 0.05

Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]
#: A row as published, and as measured.
Pair = tuple[Row, Row]


def split(row: Row, is_target: Mask, chance: np.random.Generator) -> tuple[Indices, Indices]:
    """Return the values to learn from, and the rest in random order."""
    if row.table in TWO_CLASS:
        pool = chance.permutation(len(is_target))
    else:
        pool = np.roll(np.flatnonzero(is_target), chance.integers(is_target.sum()))
    train = pool[: int(len(pool) * row.share / 100)]
    return train, chance.permutation(np.setdiff1d(np.arange(len(is_target)), train))


def run(
    row: Row, table: Table, is_target: Mask, *, seed: int, test_size: int | None
) -> list[Scores]:
    """Return MAVE's and FAVE's scores on one split."""
    train, test = split(row, is_target, np.random.default_rng(seed))
    test = test[:test_size]
    labels = np.where(is_target, 1, -1)
    positive = 1 if row.table in TWO_CLASS else -1
    scores = []
    for columns in COLUMNS.values():
        model = fave_algorithm(row.algorithm, size=len(train), seed=seed).fit(
            table[train, columns], labels[train]
        )
        truth, said = labels[test] == positive, model.predict(table[test, columns]) == positive
        precision, recall, f1, _ = precision_recall_fscore_support(
            truth, said, average="binary", zero_division=0
        )
        scores.append(
            Scores(100 * accuracy_score(truth, said), 100 * precision, 100 * recall, 100 * f1)
        )
    return scores


def measure(
    root: Path, rows: list[Row], *, runs: int, test_size: int | None, jobs: int
) -> Iterator[Pair]:
    """Yield each published row with our measurement of it."""
    with (
        tqdm(total=len(rows) * runs, unit="run") as progress,
        Parallel(jobs, return_as="generator") as parallel,
    ):
        for name, own in groupby(rows, lambda row: row.table):
            values, labels = zip(*labelled(root, SCENARIOS[TABLES[name] - 1]), strict=True)
            table, is_target = feature_table(values), np.array(labels, dtype=bool)
            for row in own:
                scores = []
                for result in parallel(
                    delayed(run)(row, table, is_target, seed=seed, test_size=test_size)
                    for seed in range(runs)
                ):
                    scores.append(result)
                    progress.update()
                yield row, summarise(row, np.array(scores))


def summarise(row: Row, scores: Table) -> Row:
    """Return our version of `row`, from scores by run, method and metric."""
    # Runs may all score the same.
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        p_value = ttest_rel(scores[:, 0, -1], scores[:, 1, -1]).pvalue
    mave, fave = scores.mean(axis=0)
    return row._replace(mave=Scores(*mave), fave=Scores(*fave), p_value=p_value)


def winner(row: Row) -> str:
    """Return the method that is significantly better in `row`, if either is."""
    if row.p_value < ALPHA:
        return "fave" if row.fave.f1 > row.mave.f1 else "mave"
    return ""


def by_table(pairs: list[Pair]) -> dict[str, list[Pair]]:
    """Return the rows grouped by their table."""
    return {name: list(own) for name, own in groupby(pairs, lambda pair: pair[0].table)}


def print_tables(pairs: list[Pair]) -> None:
    """Print each table, with our figures beside the published ones."""
    headings = [
        f"{method.upper()} {metric}" for method in COLUMNS for metric in ("ACC", "P", "R", "F1")
    ]
    for name, own in by_table(pairs).items():
        print(f"\nTable {name}, scenario {TABLES[name]}: ours (published)")
        print(
            f"{'train':>6} {'':6}", *(f"{heading:>15}" for heading in headings), f"{'t-test':>17}"
        )
        for theirs, ours in own:
            cells = zip((*ours.mave, *ours.fave), (*theirs.mave, *theirs.fave), strict=True)
            print(
                f"{ours.share:5g}% {ours.algorithm:6}",
                *(f"{one:.2f} ({other:.2f})".rjust(15) for one, other in cells),
                f"{ours.p_value:.1e} ({theirs.p_value:.1e})",
            )


def print_summary(pairs: list[Pair]) -> None:
    """Print how closely each table is reproduced."""
    print(f"\ntable algorithm  F1 within {CLOSE:g}  largest gap  same t-test verdict")
    for name, own in by_table(pairs).items():
        for algorithm in dict.fromkeys(theirs.algorithm for theirs, _ in own):
            rows = [(theirs, ours) for theirs, ours in own if theirs.algorithm == algorithm]
            gaps = [
                getattr(ours, one).f1 - getattr(theirs, one).f1
                for theirs, ours in rows
                for one in COLUMNS
            ]
            close = f"{sum(abs(gap) <= CLOSE for gap in gaps)} of {len(gaps)}"
            agreed = (
                f"{sum(winner(theirs) == winner(ours) for theirs, ours in rows)} of {len(rows)}"
            )
            print(f"{name:5} {algorithm:9} {close:>12} {max(gaps, key=abs):+12.2f} {agreed:>20}")


def plot(pairs: list[Pair], path: Path) -> None:
    """Draw FAVE's F1 by training share, for each table."""
    figure = Figure(figsize=(11, 9), layout="constrained")
    legend = {}
    for number, (name, own) in enumerate(by_table(pairs).items(), 1):
        axes = figure.add_subplot(3, 3, number, title=f"Table {name}: scenario {TABLES[name]}")
        for algorithm in dict.fromkeys(theirs.algorithm for theirs, _ in own):
            theirs, ours = zip(
                *(pair for pair in own if pair[0].algorithm == algorithm), strict=True
            )
            for source, rows, style in ("ours", ours, "o-"), ("published", theirs, "x--"):
                shares, scores = [f"{row.share:g}" for row in rows], [row.fave.f1 for row in rows]
                (legend[f"{algorithm}, {source}"],) = axes.plot(
                    shares, scores, style, color=COLOURS[algorithm]
                )
        axes.grid(alpha=0.3)
    figure.supxlabel("Training share (%)")
    figure.supylabel("FAVE's F1 (%)")
    figure.legend(legend.values(), legend, loc="outside upper center", ncols=4)
    figure.savefig(path, dpi=80)


def main() -> None:
    """Measure the chosen tables, print them and plot them."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder of SWDE values")
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=TABLES)
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument(
        "--test-size",
        type=int,
        default=5000,
        help="values scored in a run; 0 for all (default: 5000)",
    )
    parser.add_argument(
        "--jobs", type=int, default=-1, help="processes (default: one for each core)"
    )
    parser.add_argument("--plot", type=Path, default=Path("thesis.png"))
    options = parser.parse_args()
    if not any(options.corpus.glob("*/*.txt")):
        parser.error(f"{options.corpus} holds no SWDE values, such as book/book-SITE-title.txt")
    rows = [row for row in PUBLISHED if row.table in options.tables]
    pairs = [
        *measure(
            options.corpus,
            rows,
            runs=options.runs,
            test_size=options.test_size or None,
            jobs=options.jobs,
        )
    ]
    print_tables(pairs)
    print_summary(pairs)
    plot(pairs, options.plot)


if __name__ == "__main__":
    main()
