"""Deciding where the wanted paths have gone: rows, the objects in them, and single values."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from vidas.documents.json.moves import Move, can_apply, locate
from vidas.documents.json.paths import (
    Every,
    Path,
    collect,
    exists,
    format_path,
    is_collection,
    is_under,
    parent_of,
)
from vidas.documents.json.shape import Presence, presence
from vidas.documents.json.tables import Table
from vidas.documents.json.text import Document
from vidas.repair.json.matching import MARGIN, NAME_POINTS, PROOF, SUGGESTION, Match, TablePair
from vidas.repair.json.names import Naming, compare_names
from vidas.repair.probability import APPLY_FROM, MOST_TO_SUGGEST, Model
from vidas.words import count

#: This many new lists are looked into, for one that is lost.
_LISTS_TRIED = 12
#: Puts points on the scale of selectors' repairs. There are too few real changes to fit them on.
_MODEL = Model({}, none=PROOF - math.log(APPLY_FROM / (1 - APPLY_FROM)))


@dataclass(frozen=True, slots=True)
class Proposal:
    """A move, with the evidence for it."""

    move: Move
    #: From 0 to 1. It ranks proposals, and is no measured probability.
    confidence: float
    evidence: tuple[str, ...]
    #: Why it falls short of proof, if it does.
    doubt: str = ""
    #: Whether records that were seen before bear it out.
    has_known_records: bool = False


def find_moves(
    wanted: Mapping[Path, bool],
    old: Sequence[Document],
    new: Sequence[Document],
    rejected: Collection[Move] = (),
    *,
    has_fixed_keys: bool = False,
) -> list[Proposal]:
    """Return where the `wanted` paths of the `old` documents are in the `new` ones, if they moved.

    `wanted` says for each path whether it is unusual for it to be absent. Rows and objects come
    before what is in them, and that is left out if it only moved along.
    """
    before, after = (Table(rows, has_fixed_keys=has_fixed_keys) for rows in (old, new))
    pair = TablePair(before, after, is_top=True)
    proposals: list[Proposal] = []
    for match in _matches_in(pair, wanted, [(move.old, move.new) for move in rejected]):
        move, above = Move(match.old, match.new, match.conversion), [p.move for p in proposals]
        doubts = (p.doubt for p in proposals if is_under(move.old, p.move.old))
        if (move.conversion or locate(move.old, above) != move.new) and can_apply(move, above):
            doubt = next(filter(None, doubts), match.doubt)
            confidence = min(_MODEL.confidence([match.points]), MOST_TO_SUGGEST if doubt else 1)
            proposals.append(Proposal(move, confidence, match.evidence, doubt, match.agreeing > 0))
    return proposals


def _matches_in(
    pair: TablePair, wanted: Mapping[Path, bool], barred: Collection[tuple[Path, Path]]
) -> list[Match]:
    """Return the matches in two tables and in those under them, the outermost first."""

    def is_barred(old: Path, new: Path) -> bool:
        # What is in a rejected object or list is not taken one by one either.
        return any(
            is_under(old, before) and new == (*after, *old[len(before) :])
            for before, after in barred
        )

    matches = pair.matches(wanted, is_barred)
    inner: dict[Path, list[Match]] = {}
    for rows in pair.old.lists:
        if not (below := _below(wanted, rows)):
            continue
        if presence(pair.new.values, rows, ("object", "list")) is Presence.HOLDS:
            options = [rows]
        else:
            options = [new for new in _new_lists(pair, rows) if not is_barred(rows, new)]
        tried = []
        for new in options:
            under = TablePair(pair.old.under(rows), pair.new.under(new))
            its_barred = [
                (before[len(rows) :], after[len(new) :])
                for before, after in barred
                if is_under(before, rows) and is_under(after, new)
            ]
            found = _matches_in(under, below, its_barred) if under.new.rows else []
            tried.append(
                (_match_rows(rows, new, under, below, found, wanted.get(rows, True)), found)
            )
        if tried:
            match, found = _best_rows(tried)
            if match.new == rows or match.points >= SUGGESTION:
                matches.append(match if match.new != rows else replace(match, doubt=""))
                inner[rows] = found
    matches = _with_objects(pair, matches)
    return [each for match in matches for each in _with_inner(match, inner.get(match.old, []))]


def _below(wanted: Mapping[Path, bool], rows: Path) -> dict[Path, bool]:
    return {p[len(rows) :]: is_usual for p, is_usual in wanted.items() if is_under(p, rows)}


def _new_lists(pair: TablePair, lost: Path) -> list[Path]:
    """Return the collections that are new, those with the most keys of the lost one first."""
    own = [path for path in pair.new.lists if not exists(pair.old.values, path)]
    grouped = [(*path, *inner) for path in own for inner in pair.new.under(path).lists]
    if lost[-1] is Every.VALUE:
        own, grouped = [path for path in own if path[-1] is Every.VALUE], []
    elif _is_single(pair.old, lost):
        inside = (path[:n] for path in pair.new.columns for n in range(1, len(path)))
        objects = [path for path in dict.fromkeys(inside) if not _has_objects(pair.old, path)]
        own += [path for path in objects if _has_objects(pair.new, path)]
    keys = {path[-1:] for path in pair.old.under(lost).columns}

    def shared(path: Path) -> int:
        return len(keys.intersection(column[-1:] for column in pair.new.under(path).columns))

    return sorted([*own, *grouped], key=shared, reverse=True)[:_LISTS_TRIED]


def _is_single(table: Table, rows: Path) -> bool:
    """Return whether a list never had two members, so that one object may stand for it."""
    return all(len(collect([value], rows)) <= 1 for value in table.values)


def _has_objects(table: Table, path: Path) -> bool:
    return any(isinstance(each, dict) for each in collect(table.values, path))


def _match_rows(
    old: Path,
    new: Path,
    pair: TablePair,
    wanted: Mapping[Path, bool],
    found: Sequence[Match],
    is_expected: bool,
) -> Match:
    """Return the evidence that a new list has the records of an old one."""
    proven = {match.old for match in found if not match.doubt}
    columns = [path for path, cells in pair.old.columns.items() if path in wanted]
    looks = [pair.likeness(path) for path in columns]
    scores = [
        1.0 if any(is_under(path, moved) for moved in proven) else 0.5 + alike / 2 if alike else 0.0
        for path, alike in zip(columns, looks, strict=True)
    ]
    lists = [path for path in pair.old.lists if path in wanted]
    scores += [float(path in proven or exists(pair.new.values, path)) for path in lists]
    kept, naming = sum(scores), compare_names(old, new)
    points = 4 * kept / max(1, len(scores)) + min(1.5, kept / 2) + NAME_POINTS[naming] / 2
    evidence = [
        f"its records have {sum(map(bool, scores))} of the {count(len(scores), 'path')} read"
    ]
    if naming.value:
        evidence.append(naming.value)
    if pair.records.is_certain:
        points += 3 * len(pair.records.pairs) / min(len(pair.old.rows), len(pair.new.rows), 300)
        evidence.insert(0, f"it has {count(len(pair.records.pairs), 'known record')}")
    if naming is Naming.CONTRARY or not (is_expected or naming is Naming.SAME):
        points -= 3.5
    doubt = "" if points >= PROOF else "the evidence falls short of proof"
    agreeing = len(pair.records.pairs) if pair.records.is_certain else 0
    return Match(old, new, points, tuple(evidence), doubt=doubt, agreeing=agreeing)


def _best_rows(tried: list[tuple[Match, list[Match]]]) -> tuple[Match, list[Match]]:
    (best, found), *others = sorted(tried, key=lambda each: -each[0].points)
    if others and others[0][0].points > best.points - MARGIN:
        best = replace(best, doubt=f"{format_path(others[0][0].new)} fits as well")
    return best, found


def _with_inner(match: Match, inner: Sequence[Match]) -> Iterator[Match]:
    """Yield a match and then those in its rows, with the rows' paths in front of theirs."""
    whole = [replace(m, old=(*match.old, *m.old), new=(*match.new, *m.new)) for m in inner]
    if whole and whole[0].old == match.old:  # Each row has gone into an envelope.
        envelope = whole.pop(0)
        match = envelope if match.old == match.new else replace(match, new=envelope.new)
    yield match
    yield from whole


def _with_objects(pair: TablePair, matches: list[Match]) -> list[Match]:
    """Return the matches, after one for each object that has moved as a whole.

    Such an object comes back with the keys that vidas does not know the spider to read.
    """
    objects: dict[Path, Match] = {}
    for match in sorted(matches, key=lambda match: -match.points):
        if match.doubt or any(is_under(match.old, path) for path in objects):
            continue
        old, new, outermost = match.old, match.new, None
        while old and new and old[len(parent_of(old)) :] == new[len(parent_of(new)) :]:
            old, new = parent_of(old), parent_of(new)
            if _has_moved(pair, old, new):
                outermost = replace(match, old=old, new=new, conversion=None)
        if outermost:
            reasons = (reason for reason in match.evidence if reason != Naming.SAME.value)
            first = f"it has the old object's keys, such as {format_path(match.old[-1:])}"
            objects[outermost.old] = replace(outermost, evidence=(*reasons, first))

    def has_moved_along(match: Match) -> bool:
        along = locate(match.old, [Move(each.old, each.new) for each in objects.values()])
        return along not in (match.old, match.new) and pair.holds(match.old, along)

    others = [match for match in matches if not has_moved_along(match)]
    return sorted([*objects.values(), *others], key=lambda match: len(match.old))


def _has_moved(pair: TablePair, old: Path, new: Path) -> bool:
    """Return whether most of what an object held is now in a new object."""
    if is_collection(old) or any(isinstance(step, Every) for step in new):
        return False
    is_left = exists(pair.new.values, old) and not is_under(new, old)
    if is_left or _has_objects(pair.old, new):
        return False
    for path in (path for path in pair.old.columns if is_under(path, old)):
        # An envelope and what is in it may each have such a key, as they may an id.
        inner = pair.likeness(path, (*new, *path[len(old) :]))
        if inner is not None and inner < (pair.likeness(path) or 0):
            return False
    held = [p[len(old) :] for p in (*pair.old.columns, *pair.old.lists) if is_under(p, old)]
    return 2 * sum(exists(pair.new.values, (*new, *path)) for path in held) > len(held)
