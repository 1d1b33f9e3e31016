#!/usr/bin/env python3
"""Repeat chapter 4 of the WFIT thesis on a corpus of typed forms, beside vidas's default method.

Each run shuffles the sites. The first 10% to 90% of them are the base, and forms of the rest are
asked about. Precision, recall and F-measure are the thesis's, whose recall leaves wrong answers
out. Accuracy counts everything.
"""

from __future__ import annotations

import argparse
import json
import random
import time
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from matplotlib.figure import Figure
from tqdm import tqdm

from vidas.forms import Form, detect_forms
from vidas.forms.classification import Example, best_guesses, form_rules
from vidas.forms.classification.field_rules import Probabilities
from vidas.forms.classification.learning import LearnedModel
from vidas.forms.classification.wfit import WfitModel
from vidas.forms.form import fields_and_buttons

SIZES = range(10, 100, 10)
LENGTHS = range(2, 7)
THRESHOLDS = [tenths / 10 for tenths in range(2, 10)]
CONFIDENCES = [0, 0.3, 0.5, 0.7, 0.9]
LEVELS = ("fields", "forms")
METHODS = {
    "reclustered": "thesis, reclustered",
    "inserted": "thesis, inserted",
    "default": "default",
    "cold": "default, nothing stored",
}

Model = Callable[[Form], form_rules.Prediction]


class Answers(NamedTuple):
    """Each answer is True if right, False if wrong and None if there was none."""

    answers: list[bool | None]
    confidences: list[float]

    def measures(self) -> dict[str, float]:
        counts = Counter(self.answers)
        precision = 100 * counts[True] / max(counts[True] + counts[False], 1)
        recall = 100 * counts[True] / max(counts[True] + counts[None], 1)
        return {
            "precision": precision,
            "recall": recall,
            "F-measure": 2 * precision * recall / (precision + recall or 1),
            "accuracy": 100 * counts[True] / max(counts.total(), 1),
        }


class Results:
    def __init__(self) -> None:
        #: By level and then the experiment's name and settings.
        self.answers: defaultdict[tuple[object, ...], Answers] = defaultdict(
            lambda: Answers([], [])
        )
        self.figures: defaultdict[tuple[str, int], list[float]] = defaultdict(list)

    def ask(self, model: Model, asked: list[Example], *key: object) -> None:
        for example in asked:
            of_form, of_fields = model(example.form)
            self.note(of_form, example.form_type, "forms", *key)
            for number, truth in example.field_types.items():
                self.note(of_fields[number], truth, "fields", *key)

    def note(self, probabilities: Probabilities, truth: str | None, *key: object) -> None:
        if truth:
            guesses = best_guesses(probabilities)
            self.answers[key].answers.append(guesses[0].type == truth if guesses else None)
            self.answers[key].confidences.append(guesses[0].confidence if guesses else 0)

    def get(self, measure: str, *key: object) -> float:
        return self.answers[key].measures()[measure]


def read_sites(root: Path) -> list[list[Example]]:
    """Each site's typed forms, once each. Those that are not detected are left out."""
    sites = defaultdict(list)
    for page in map(json.loads, (root / "truth.jsonl").read_text(encoding="utf-8").splitlines()):
        found = detect_forms(
            (root / "original" / page["page"]).read_text(encoding="utf-8"), page["url"]
        )
        form_at = {control.position: form for form in found for control in form.controls}
        for truth in page["forms"]:
            types = {control["index"]: control["type"] for control in truth["controls"]}
            matches = Counter(form_at[position] for position in types if position in form_at)
            if matches and not truth["repeat"]:
                form = max(matches, key=matches.__getitem__)
                given = {
                    n: types[at]
                    for n, field in enumerate(fields_and_buttons(form))
                    for at in field.positions
                    if types.get(at)
                }
                if given or truth["type"]:
                    sites[page["site"]].append(Example(form, truth["type"], given))
    return list(sites.values())


def by_domain(forms: list[Example]) -> list[Example]:
    """The thesis gives a field no type of its own, only its form's."""
    typed = (example for example in forms if example.form_type)
    return [
        Example(
            example.form, example.form_type, dict.fromkeys(example.field_types, example.form_type)
        )
        for example in typed
    ]


def run(sites: list[list[Example]], results: Results, seed: int, most: int) -> Iterator[None]:
    """Yields after each size and each length of n-gram."""
    sites = random.Random(seed).sample(sites, len(sites))

    def split(size: int) -> tuple[list[Example], list[Example]]:
        cut = len(sites) * size // 100
        return [example for site in sites[:cut] for example in site], [
            example for site in sites[cut:] for example in site
        ][-most:]

    inserted = len(split(SIZES[0])[0])
    grown = WfitModel(split(SIZES[0])[0])
    for size in SIZES:
        base, asked = split(size)
        start = time.process_time()
        reclustered = WfitModel(base)
        middle = time.process_time()
        for example in base[inserted:]:
            grown.insert(example)
        results.figures["ms to recluster", size].append(1000 * (middle - start))
        results.figures["ms to insert", size].append(
            1000 * (time.process_time() - middle) / (len(base) - inserted or 1)
        )
        inserted = len(base)
        for name, model in ("reclustered", reclustered), ("inserted", grown):
            results.figures[f"clusters {name}", size].append(len(model.clusters.centroids))
            results.ask(model.predict, asked, name, size)
        results.ask(LearnedModel(base).predict, asked, "default", size)
        results.ask(form_rules.predict, asked, "cold", size)
        yield

    base, asked = split(50)
    results.ask(WfitModel(by_domain(base)).predict, by_domain(asked), "domains")
    for n in LENGTHS:
        start = time.process_time()
        model = WfitModel(base, n=n)
        results.figures["ms to build", n].append(1000 * (time.process_time() - start))
        for model.threshold in THRESHOLDS:
            results.ask(model.predict, asked, "n", n, model.threshold)
        yield


def row(name: object, cells: list[float] | list[str] | range) -> None:
    print(
        f"{name!s:32}",
        *(f"{cell:7.1f}" if isinstance(cell, float) else f"{cell:>7}" for cell in cells),
    )


def report(results: Results) -> None:
    row("Base size (%)", SIZES)
    for level in LEVELS:
        for measure in ("precision", "recall", "F-measure"):
            row(
                f"{level}, {measure}",
                [results.get(measure, level, "reclustered", size) for size in SIZES],
            )
        for name in METHODS:
            row(
                f"{level}, accuracy {name}",
                [results.get("accuracy", level, name, size) for size in SIZES],
            )
    for name in ("clusters reclustered", "clusters inserted", "ms to recluster", "ms to insert"):
        row(name, [fmean(results.figures[name, size]) for size in SIZES])

    row("\nThreshold, at a base of 50%".ljust(33), [str(threshold) for threshold in THRESHOLDS])
    for level, measure in (
        ("fields", "precision"),
        ("fields", "recall"),
        *((level, "F-measure") for level in LEVELS),
    ):
        for n in LENGTHS:
            row(
                f"{level}, {measure}, n = {n}",
                [results.get(measure, level, "n", n, at) for at in THRESHOLDS],
            )
    row("ms to build, n = 2 to 6", [fmean(results.figures["ms to build", n]) for n in LENGTHS])
    row(
        "Fields by domain: P, R, F, acc.",
        [*results.answers["fields", "domains"].measures().values()],
    )

    row("\nRight (%), at a confidence from".ljust(33), [str(least) for least in CONFIDENCES])
    for level in LEVELS:
        for name in ("cold", "default"):
            bins = defaultdict(list)
            for size in SIZES:
                for answer, confidence in zip(*results.answers[level, name, size]):
                    bins[bisect(CONFIDENCES, confidence) - 1].append(bool(answer))
            row(
                f"{level}, {name}",
                [100 * fmean(bins[n]) if bins[n] else "-" for n in range(len(CONFIDENCES))],
            )


def plot(results: Results, path: Path) -> None:
    figure = Figure(figsize=(13, 7.5), layout="constrained")
    for level, (sizes, lengths, methods) in zip(LEVELS, figure.subplots(2, 3, sharey=True)):
        sizes.set(
            title=f"{level.title()}: the thesis's method",
            xlabel="Base size (%)",
            ylabel="%",
            ylim=(0, 101),
        )
        for measure in ("precision", "recall", "F-measure"):
            sizes.plot(
                SIZES,
                [results.get(measure, level, "reclustered", s) for s in SIZES],
                "o-",
                label=measure,
            )
        lengths.set(title=f"{level.title()}: F-measure at a base of 50%", xlabel="Threshold")
        for n in LENGTHS:
            scores = [results.get("F-measure", level, "n", n, at) for at in THRESHOLDS]
            lengths.plot(THRESHOLDS, scores, "o-", label=f"n = {n}")
        methods.set(title=f"{level.title()}: accuracy", xlabel="Base size (%)")
        for name, label in METHODS.items():
            methods.plot(
                SIZES,
                [results.get("accuracy", level, name, size) for size in SIZES],
                "o-",
                label=label,
            )
        for axes in sizes, lengths, methods:
            axes.grid(alpha=0.3)
            axes.legend(
                loc="lower center", ncols=2, fontsize="small", columnspacing=1, handlelength=1.5
            )
    figure.savefig(path, dpi=80)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder of truth.jsonl and original/")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument(
        "--test-size",
        type=int,
        default=150,
        help="the most forms asked about at once (default: 150)",
    )
    parser.add_argument("--plot", type=Path, default=Path("wfit.png"))
    options = parser.parse_args()
    if not (options.corpus / "truth.jsonl").is_file():
        parser.error(f"{options.corpus} holds no truth.jsonl")
    if min(options.runs, options.test_size) < 1:
        parser.error("--runs and --test-size must be at least 1")
    sites, results = read_sites(options.corpus), Results()
    steps = (
        step
        for seed in range(options.runs)
        for step in run(sites, results, seed, options.test_size)
    )
    for _ in tqdm(steps, total=options.runs * (len(SIZES) + len(LENGTHS)), disable=None):
        pass
    report(results)
    plot(results, options.plot)


if __name__ == "__main__":
    main()
