"""The candidates that the repair engine finds in each case, with which of them are right."""

from __future__ import annotations

import pickle
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

import repair_cases
from repair_cases import Case, Cell, cell_of, read

from vidas.documents.query import sample_evenly
from vidas.documents.query_profile import QueryProfile
from vidas.repair.candidates import add_slow_evidence, current_candidate, find_candidates
from vidas.repair.new_pages import NewPages, ScoringContext
from vidas.repair.scoring import Candidate

#: The share of generated queries that still work whose candidates are kept too.
_INTACT = 0.2


@dataclass
class Table:
    """One query's candidates. Their hits have numbers in place of elements, so as to be stored."""

    corpus: str
    site: str
    #: What the case is, for a reader.
    description: str
    #: "broken", "intact" or "gone".
    status: str
    usual: QueryProfile
    candidates: list[Candidate]
    is_right: list[bool]
    #: Whether the first candidate is what the query itself finds.
    has_current: bool


def tables_of(case: Case) -> Iterator[Table]:
    """Yield a table for each of a case's queries that no longer works, and for some others."""
    shown = sample_evenly(range(len(case.scopes)))
    new, numbers = NewPages([case.scopes[index] for index in shown]), {}
    for target, cells in case.truth.items():
        truth = [cells[index] for index in shown]
        is_intact = _agree(case, read(target, target.query.expression, new.scopes), truth)
        is_gone = target in case.gone or not any(truth)
        status = "gone" if is_gone else "intact" if is_intact else "broken"
        description = " ".join([*case.changes, str(target.query)])
        # A generated selector may rest on a label that the next record does not have.
        if not target.hits or (case.styles and not any(truth)):
            continue
        if status == "intact" and Random(description).random() > _INTACT:
            continue
        context = ScoringContext(target, new)
        found = find_candidates(context)
        if current := current_candidate(context):
            others = (other for other in found if other.column != current.column)
            found = [add_slow_evidence(context, current), *others]
        yield Table(
            case.corpus,
            case.site,
            f"{description}: {target.hits[0].value[:60]!r} to {str(truth[0])[:120]}",
            status,
            replace(target.usual, records={}),
            [_without_elements(candidate, numbers) for candidate in found],
            [_agree(case, [cell_of(target, v) for v in c.values], truth) for c in found],
            bool(current),
        )


def _agree(case: Case, cells: list[Cell], truth: list[Cell]) -> bool:
    return [*map("".join, cells)] == [*map("".join, truth)] if case.is_joined else cells == truth


def _without_elements(candidate: Candidate, numbers: dict[object, int]) -> Candidate:
    def number(element: object) -> int:
        return numbers.setdefault(element, len(numbers))

    column = tuple(
        tuple(hit._replace(element=number(hit.element), after=number(hit.after)) for hit in hits)
        for hits in candidate.column
    )
    return replace(candidate, column=column)


def all_tables(data: Path, cache: Path) -> list[Table]:
    """Return the tables of all the corpora. Those that the `cache` folder lacks are added to it."""
    pairs, sites = data / "page-pairs", [*data.glob("sites/*"), *data.glob("shops/*")]
    sources: dict[str, Callable[[], Iterable[Case]]] = {
        "pairs": lambda: repair_cases.page_pairs(pairs, lambda case: case["status"] != "intact"),
        "changed-pairs": lambda: repair_cases.changed_pairs(pairs),
        "redesigns": lambda: (
            repair_cases.redesign(site, seed)
            for site in sorted(sites)
            if not site.name.endswith("walled")
            for seed in range(4)
        ),
        "generated": lambda: repair_cases.generated(data, range(700), with_sites=True),
    }
    cache.mkdir(parents=True, exist_ok=True)
    tables = []
    for name, cases in sources.items():
        if not (file := cache / f"{name}.pickle").exists():
            file.write_bytes(pickle.dumps([t for case in cases() for t in tables_of(case)]))
        tables += pickle.loads(file.read_bytes())
    return tables
