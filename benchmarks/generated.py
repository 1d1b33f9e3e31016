#!/usr/bin/env python3
"""Score the repair engine on generated changes to real pages.

    generated.py DATA_DIR FIRST_SEED COUNT [--folds CACHE_DIR] [--verbose]

DATA_DIR holds `large-shop` and `forms`. Each seed takes some pages, writes selectors in one of the
common styles, and makes from one to three of the changes in `markup_changes.py`. The scorer is
fitted on seeds below 10,000. With --folds, each site is scored by the model that `fit_scorer.py`
fitted without it. Every query counts the same, however many values it has.

"right" is the share of values that the engine restores for queries that broke. "wrong" is the share
of wrong values among queries that broke or whose values are gone, and "made up" those of them that
the unrepaired query would not give. "kept" is the share of right values for the other queries.
"""

from __future__ import annotations

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from folds import leave_out
from repair_cases import Case, generated, read

from vidas.documents.query import Expression, Query, rows_of, scopes_of
from vidas.repair.engine import DecisionKind, decide_repairs
from vidas.repair.target import RepairTarget


def values(case: Case, target: RepairTarget, answers: Mapping[Query, Expression | None]) -> Counter:
    """Return what a query gives on each page, with `answers` in place of some queries."""
    scopes = scopes_of(None, case.pages)
    *above, last = (answers.get(step, step.expression) for step in target.query.lineage)
    for rows in above:
        scopes = rows_of(rows, scopes)
    cells = read(target, last, scopes) if last else []
    return Counter((scope.page, cell) for scope, cell in zip(scopes, cells) if cell)


def outcomes(case: Case, verbose: bool) -> Iterator[tuple[RepairTarget, str, dict[str, float]]]:
    """Yield each query with its status and its shares of right, wrong and made-up values."""
    answers = {
        query: decision.replacement
        for query, decision in decide_repairs(case.targets, case.pages).items()
        if decision.outcome in (DecisionKind.REPLACE, DecisionKind.EMPTY) and not decision.doubt
    }
    for target, cells in case.truth.items():
        truth = Counter((scope.page, cell) for scope, cell in zip(case.scopes, cells) if cell)
        if not truth:
            continue
        plain, got = values(case, target, {}), values(case, target, answers)
        status = "gone" if target in case.gone else "intact" if plain == truth else "broken"
        size = max(truth.total(), got.total())
        shares = {
            "right": (got & truth).total() / truth.total(),
            "wrong": (got - truth).total() / size,
            "made up": (got - truth - plain).total() / size,
        }
        if verbose and (shares["wrong"] or (status != "gone" and shares["right"] < 1)):
            print(case.site, *case.changes, status, target.query, answers.get(target.query), shares)
        yield target, status, shares


def score(cases: Iterable[Case], folds: Path | None = None, verbose: bool = False) -> None:
    """Print the figures for each corpus, change and style of selector, and for them all."""
    tally: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for case in cases:
        if folds:
            leave_out(case.site, folds)
        for target, status, shares in outcomes(case, verbose):
            style = case.styles[target.query]
            changes = (f"change: {name}" for name in case.changes)
            for group in (f"corpus: {case.corpus}", *changes, f"style: {style}", "total"):
                if status != "gone":
                    tally[group]["kept" if status == "intact" else "right"].append(shares["right"])
                if status != "intact":
                    tally[group]["wrong"].append(shares["wrong"])
                    tally[group]["made up"].append(shares["made up"])
    for group, figures in sorted(tally.items()):
        shown = (
            f"{key} {sum(found) / len(found):6.1%} of {len(found):<5}"
            for key in ("right", "wrong", "made up", "kept")
            if (found := figures[key])
        )
        print(f"{group:24}", *shown)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("first", type=int)
    parser.add_argument("count", type=int)
    parser.add_argument("--folds", type=Path)
    parser.add_argument("--verbose", action="store_true")
    options = parser.parse_args()
    seeds = range(options.first, options.first + options.count)
    score(generated(options.data, seeds), options.folds, options.verbose)
