#!/usr/bin/env python3
"""Fit the weights of the repair engine's features, and calibrate its confidence.

    fit_scorer.py CORPUS_DIR CACHE_DIR [--write] [--ablate]

The candidates of every case are found once and kept in CACHE_DIR, so empty it after a change to the
features or the candidates. The script leaves a model there for each of five folds by site, fitted
and calibrated without that fold, which `pairs.py --folds` and `generated.py --folds` use.

It prints how often a right candidate is proposed at all, and how the models do on the sites that
they never saw. That is the scorer alone: the engine also weighs a query against its neighbours.
--write fits on all sites and replaces the table that vidas ships. --ablate prints what the loss on
unseen sites gains when each feature is left out.
"""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from statistics import fmean

import numpy as np
from candidate_tables import Table, all_tables
from conditional_logit import Choice, as_toml, fit, fit_calibrated
from folds import FOLDS, fold_of, model_file, use

from vidas.repair import weights
from vidas.repair.probability import APPLY_FROM, SUGGEST_FROM
from vidas.repair.scoring import Candidate, answer_of, confidence, is_vetoed, weigh

_NOTICE = "Written by benchmarks/fit_scorer.py. weights.py says what each feature means."
#: A real pair of pages counts for this many generated cases.
_REAL = 2.0


def choice_of(table: Table) -> Choice | None:
    """Return the candidates that no veto or rule speaks against, if there are any."""

    def is_open(candidate: Candidate) -> bool:
        by_rules = weigh({name: candidate.features[name] for name in weights.RULES})
        return by_rules > -1 and not is_vetoed(candidate, table.usual)

    rows = [(c, is_right) for c, is_right in zip(table.candidates, table.is_right) if is_open(c)]
    if not rows:
        return None
    numbers: dict[object, int] = {}
    return Choice(
        np.array([[c.features[name] for name in weights.SIGNS] for c, _ in rows], float),
        np.array([is_right for _, is_right in rows]),
        np.array([numbers.setdefault(answer_of(c, table.usual), len(numbers)) for c, _ in rows]),
        fold_of(table.site),
        _REAL if table.corpus == "page-pairs" else 1.0,
    )


def outcome_of(table: Table) -> tuple[float, bool]:
    """Return the confidence in the best candidate by the model in use, and whether it is right."""
    if not (
        fresh := [Candidate(c.expression, c.column, c.evidence, c.cost) for c in table.candidates]
    ):
        return 0.0, False
    best, is_right = max(zip(fresh, table.is_right), key=lambda pair: pair[0].score)
    return confidence(best, fresh, table.usual), is_right


def report(outcomes: Sequence[tuple[Table, float, bool]]) -> None:
    """Print the figures of each corpus, and how often each level of confidence is right."""
    print(f"{'':16}broken  gone  proposed   first  applied   wrong  suggested")
    for corpus in sorted({table.corpus for table, _, _ in outcomes}):
        own = [outcome for outcome in outcomes if outcome[0].corpus == corpus]
        broken = [outcome for outcome in own if outcome[0].status == "broken"]
        shares = [
            fmean(any(table.is_right) for table, _, _ in broken),
            fmean(is_right for _, _, is_right in broken),
            fmean(is_right and chance >= APPLY_FROM for _, chance, is_right in broken),
            fmean(not is_right and chance >= APPLY_FROM for _, chance, is_right in own),
            fmean(is_right and SUGGEST_FROM <= c < APPLY_FROM for _, c, is_right in broken),
        ]
        counts = f"{corpus:16}{len(broken):6}{len(own) - len(broken):6}"
        print(counts, *(f"{share:8.1%}" for share in shares))
    real = [outcome for outcome in outcomes if outcome[0].corpus == "page-pairs"]
    print(f"\n{'confidence':16}{'right, of all':16}right, of page-pairs")
    for low, high in pairwise([0, SUGGEST_FROM, APPLY_FROM, 0.8, 0.95, 1]):
        bins = ([right for _, c, right in some if low <= c < high] for some in (outcomes, real))
        shown = (f"{fmean(found or [0]):6.1%} of {len(found):<5}" for found in bins)
        print(f"{low:.2f} to {high:.2f}   ", *shown)


def loss(choices: Sequence[Choice], signs: dict[str, int]) -> float:
    """Return the mean surprise at the right answer, by models fitted without each one's fold."""
    columns = [list(weights.SIGNS).index(name) for name in signs]
    choices = [Choice(**vars(c) | {"features": c.features[:, columns]}) for c in choices]
    surprises, counts = [], []
    for fold in range(FOLDS):
        model = fit([choice for choice in choices if choice.fold != fold], signs)
        for choice in (choice for choice in choices if choice.fold == fold):
            odds = np.exp(choice.features @ np.array([*model.weights.values()]) - model.none)
            chance = (odds[choice.is_right].sum() or 1) / (1 + odds.sum())
            # Some cases have a wrong truth, which should not decide anything.
            surprises.append(-np.log(max(0.01, chance)))
            counts.append(choice.weight)
    return float(np.average(surprises, weights=counts))


def main(corpus: Path, cache: Path, write: bool, ablate: bool) -> None:
    """Fit the models, and print how they do."""
    tables = all_tables(corpus, cache)
    choices, outcomes = list(filter(None, map(choice_of, tables))), []
    for fold in range(FOLDS):
        model = fit_calibrated([c for c in choices if c.fold != fold], weights.SIGNS)
        model_file(cache, fold).write_text(as_toml(model, _NOTICE), encoding="utf-8")
        use(model)
        unseen = (t for t in tables if fold_of(t.site) == fold and t.status != "intact")
        outcomes += [(table, *outcome_of(table)) for table in unseen]
    report(outcomes)
    if write:
        table = as_toml(fit_calibrated(choices, weights.SIGNS), _NOTICE)
        Path(weights.__file__).with_name("fitted.toml").write_text(table, encoding="utf-8")
    if ablate:
        print(f"\nThe loss is {(whole := loss(choices, weights.SIGNS)):.4f}. Without a feature:")
        for name in weights.SIGNS:
            others = {other: sign for other, sign in weights.SIGNS.items() if other != name}
            print(f"{name:26}{loss(choices, others) - whole:+.4f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("cache", type=Path)
    parser.add_argument("--write", action="store_true")
    parser.add_argument("--ablate", action="store_true")
    main(**vars(parser.parse_args()))
