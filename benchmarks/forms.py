"""Score `vidas.forms` on real pages: labels, formless forms, and types by similarity.

    forms.py FORMS_DIR [labels] [formless] [types] [cold]

labels    on `unlabelled/`: a control's label equals its author's, by letters and digits.
formless  on `formless/`: F1 of groups of visible controls that are exactly a true form.
types     on `original/`: five folds by site; the stored forms' types name the others'.
cold      the same with nothing stored, as a new user has it; main set's type names only.
Forms that a site repeats count once for labels and types. No answer is a wrong answer.
"""

from __future__ import annotations

import json
import sys
import time
import unicodedata
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from vidas.forms import detect_forms

NOT_FILLABLE = {"hidden", "submit", "image", "reset", "button"}
TICKS, MAX_TICKS = {"checkbox", "radio"}, 5


class Sample(NamedTuple):
    fold: int
    form: Any
    form_type: str | None
    field_types: dict[int, str]
    scored: dict[int, str]


def pages(root: Path, variant: str) -> Iterator[tuple[dict[str, Any], list[Any]]]:
    for line in (root / "truth.jsonl").read_text(encoding="utf-8").splitlines():
        truth = json.loads(line)
        yield (
            truth,
            detect_forms((root / variant / truth["page"]).read_bytes().decode(), truth["url"]),
        )


def positions(form: Any) -> set[int]:
    return {control.position for control in form.controls} - {None}


def key(label: str | None) -> str:
    return "".join(c for c in unicodedata.normalize("NFKC", label or "").casefold() if c.isalnum())


def labels(root: Path) -> float:
    hits = []
    for truth, found in pages(root, "unlabelled"):
        guesses = {control.position: control.label for form in found for control in form.controls}
        for form in truth["forms"]:
            known = [c for c in form["controls"] if c["label"] and not form["repeat"]]
            ticks = [c for c in known if c["kind"] in TICKS][:MAX_TICKS]
            for control in ticks + [c for c in known if c["kind"] not in TICKS]:
                hits.append(key(guesses.get(control["index"])) == key(control["label"]))
    return sum(hits) / len(hits)


def formless(root: Path) -> float:
    hits = groups = 0
    for truth, found in pages(root, "formless"):
        wanted = {
            frozenset(c["index"] for c in form["controls"] if c["kind"] != "hidden")
            for form in truth["forms"]
            if any(c["kind"] not in NOT_FILLABLE for c in form["controls"])
        }
        scope = frozenset[int]().union(*wanted)
        got = {scope & positions(form) for form in found} - {frozenset()}
        hits += 2 * len(wanted & got)
        groups += len(wanted) + len(got)
    return hits / groups


def samples(root: Path) -> list[Sample]:
    result = []
    for truth, found in pages(root, "original"):
        for form in truth["forms"]:
            typed = [c for c in form["controls"] if c["type"] and c["kind"] != "hidden"]
            if form["repeat"] or not (typed or form["type"]):
                continue
            wanted = {c["index"] for c in form["controls"]}
            match = max(
                (f for f in found if wanted & positions(f)),
                key=lambda f: len(wanted & positions(f)),
                default=None,
            )
            once = {c["name"] or c["index"]: c for c in reversed(typed)}.values()
            types_of = [{c["index"]: c["type"] for c in controls} for controls in (typed, once)]
            result.append(Sample(truth["fold"], match, form["type"], *types_of))
    return result


def types(root: Path, base: list[Sample] | None = None) -> tuple[float, float]:
    """Return form and field accuracy; with `base`, store those forms and ask about `root`."""
    from vidas.forms import FormIndex

    every, tally = samples(root), Counter[str]()
    folds = [
        ([s for s in every if s.fold != n], [s for s in every if s.fold == n]) for n in range(5)
    ]
    for stored, asked in folds if base is None else [(base, every)]:
        index = FormIndex()
        for sample in stored:
            if sample.form:
                index.add(sample.form, form_type=sample.form_type, field_types=sample.field_types)
        for sample in asked:
            answer = index.classify(sample.form) if sample.form else None
            tally.update(forms=bool(sample.form_type), fields=len(sample.scored))
            if answer:
                tally["forms right"] += (
                    bool(sample.form_type) and answer.form_type == sample.form_type
                )
                tally["fields right"] += sum(
                    answer.field_types.get(p) == t for p, t in sample.scored.items()
                )
    return tally["forms right"] / (tally["forms"] or float("nan")), tally["fields right"] / tally[
        "fields"
    ]


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    tasks = {
        "labels": labels,
        "formless": formless,
        "types": types,
        "cold": lambda root: types(root, []),
    }
    for name in sys.argv[2:] or tasks:
        sources = [Path(sys.argv[1]), Path(sys.argv[1], "mozilla")]
        for source in sources[:1] if name == "cold" else sources:
            start = time.process_time()
            print(
                f"{name:9}{source.name:9}",
                tasks[name](source),
                f"({time.process_time() - start:.0f} s CPU)",
                flush=True,
            )
