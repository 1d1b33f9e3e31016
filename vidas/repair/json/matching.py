"""Matching the columns that a table has lost with those that it has gained."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from vidas.documents.json.conversions import Conversion
from vidas.documents.json.paths import (
    Every,
    Path,
    collect,
    exists,
    format_path,
    is_under,
    parent_of,
)
from vidas.documents.json.shape import Presence, presence
from vidas.documents.json.tables import Table
from vidas.repair.json.columns import Column, likeness, recurrence, share_narrow_range, shortlists
from vidas.repair.json.names import Naming, compare_names
from vidas.repair.json.records import KnownRecords
from vidas.repair.time_limit import checkpoint
from vidas.words import count

#: A match with this many points is proven, and one with this many is worth suggesting.
PROOF, SUGGESTION = 4.0, 2.0
#: A proven match leads every other use of its two columns by this many points.
MARGIN = 1.0
NAME_POINTS = {
    Naming.SAME: 3.5,
    Naming.HOLDER: 2.5,
    Naming.CLOSE: 2.25,
    Naming.RELATED: 1.0,
    Naming.UNRELATED: 0.0,
    Naming.CONTRARY: -2.0,
}
#: Numbers that have changed by more than this share say nothing for a match.
_MOST_DRIFT = 0.02

#: Points for or against a match, with the reason if it is worth telling.
Evidence = tuple[float, str]


@dataclass(frozen=True, slots=True)
class Match:
    """A new path that may be an old one. Both start at their table's rows."""

    old: Path
    new: Path
    points: float
    evidence: tuple[str, ...]
    conversion: Conversion | None = None
    #: Why it falls short of proof, if it does.
    doubt: str = ""
    #: How many known records bear it out, and whether that is nearly all of them.
    agreeing: int = 0
    is_unanimous: bool = False


class TablePair:
    """An old table and the new one that may stand for it."""

    def __init__(self, old: Table, new: Table, *, is_top: bool = False) -> None:
        self.old, self.new = old, new
        self._before = {path: Column(path, cells) for path, cells in old.columns.items()}
        after = new.columns | new.inner_columns
        self._after = {path: Column(path, cells) for path, cells in after.items()}
        urls = [row.url for row in old.rows], [row.url for row in new.rows]
        own = [self._after[path] for path in new.columns]
        self.records = KnownRecords([*self._before.values()], own, urls if is_top else None)

    @cached_property
    def lost(self) -> dict[Path, Column]:
        """The old columns that the new rows lack, or have with another type."""
        return {
            path: column
            for path, column in self._before.items()
            if column.values and presence(self.new.values, path, {column.type}) != Presence.HOLDS
        }

    @cached_property
    def _gained(self) -> list[Column]:
        """The new columns. One that was there before had another meaning then, and still has."""
        return [
            column
            for path, column in self._after.items()
            if column.values and (path in self.lost or not self._had(path))
        ]

    def _had(self, path: Path) -> bool:
        return any(not isinstance(v, dict | list) for v in collect(self.old.values, path))

    def holds(self, old: Path, new: Path) -> bool:
        """Return whether the new rows have a path with values of the type of an old column."""
        types = {self._before[old].type} if old in self._before else set()
        return old in self._before and presence(self.new.values, new, types) is Presence.HOLDS

    def likeness(self, path: Path, moved: Path | None = None) -> float | None:
        """Return how alike an old column and a new one look, by default the one at its path."""
        old, new = self._before[path], self._after.get(path if moved is None else moved)
        return likeness(old, new) if new and new.values and old.type == new.type else None

    def matches(
        self, wanted: Mapping[Path, bool], is_barred: Callable[[Path, Path], bool]
    ) -> list[Match]:
        """Return the best match of each of the `wanted` columns that is lost, if it has one.

        `wanted` says for each whether its absence is unusual.
        """
        lost = [column for path, column in self.lost.items() if path in wanted]
        options = self._options(lost, self._gained, wanted)
        taken = {match.new for match in options}
        contested = [column for column in self._gained if column.path in taken]
        others = [column for path, column in self.lost.items() if path not in wanted]
        options += self._options(others, contested, wanted)
        options = [match for match in options if not is_barred(match.old, match.new)]
        return [match for match in self._assign(options) if match.old in wanted]

    def _options(
        self, lost: Collection[Column], gained: Collection[Column], wanted: Mapping[Path, bool]
    ) -> list[Match]:
        found = (
            self._match(old, new, wanted.get(old.path, True))
            for old, candidates in zip(lost, shortlists(lost, gained), strict=True)
            for new in candidates
        )
        return [match for match in found if match and match.points >= SUGGESTION]

    def _assign(self, options: list[Match]) -> Iterator[Match]:
        """Yield the matches that are clear of rivals, which may clear others, then the rest."""
        options = sorted(options, key=lambda match: -match.points)
        while options:
            clear = (match for match in options if not self._rival(match, options))
            best = next(clear, options[0])
            if rival := self._rival(best, options):
                is_theirs = rival.old != best.old
                other = format_path(rival.old if is_theirs else rival.new)
                doubt = (
                    f"it may as well be the old {other}" if is_theirs else f"{other} fits as well"
                )
                yield replace(best, doubt=doubt)
                options = [m for m in options if m.old != best.old and m.new != best.new]
                options = [replace(m, doubt=doubt) if m.old == rival.old else m for m in options]
                continue
            is_weak = best.points < PROOF
            yield replace(best, doubt="the evidence falls short of proof") if is_weak else best
            options = [m for m in options if m.old != best.old and not self._compete(m, best)]

    def _rival(self, match: Match, options: list[Match]) -> Match | None:
        for other in options:
            if other.points <= match.points - MARGIN:
                break
            if other is not match and self._compete(match, other) and not self._wins(match, other):
                return other
        return None

    def _wins(self, match: Match, other: Match) -> bool:
        """Return whether a second source for one path says the same, or is right less often."""
        if match.old != other.old or match.points < other.points:
            return False
        is_twin = self._after[match.new].cells == self._after[other.new].cells
        return is_twin or (match.is_unanimous and match.agreeing > other.agreeing)

    def _compete(self, one: Match, other: Match) -> bool:
        if one.old == other.old:
            return True
        # Two old paths that always said the same may both be served by one new path.
        return one.new == other.new and self._before[one.old].cells != self._before[other.old].cells

    def _match(self, old: Column, new: Column, is_expected: bool) -> Match | None:
        checkpoint()
        is_one_member = any(isinstance(step, int) for step in new.path)
        if (new.is_list and not old.is_list) or (old.is_list and is_one_member):
            return None
        if old.path[-1:] == (Every.VALUE,) and new.path[-1:] != (Every.VALUE,):
            return None
        agreement = self.records.agreement(old, new)
        if old.type != new.type and not agreement.conversion:
            return None
        naming = compare_names(old.path, new.path)
        evidence = [(NAME_POINTS[naming], naming.value if old.path != new.path else "")]
        is_borne_out = agreement.share >= 0.6 and agreement.surprise >= 3
        if is_borne_out:
            # Agreement that chance cannot explain outweighs how the names and values look.
            points = min(6.0, agreement.surprise * 0.75) * agreement.share + 2 * agreement.share**8
            evidence = [
                (max(0.0, evidence[0][0]) / 2, "" if evidence[0][0] < 0 else evidence[0][1])
            ]
            total = count(agreement.total, "known record")
            verb = "agrees" if agreement.total == 1 else "agree"
            evidence.insert(0, (points, f"{agreement.agreeing:,} of {total} {verb}"))
            if agreement.surprise < 8 and not agreement.conversion:
                evidence += self._by_looks(old, new)
        elif agreement.conversion:
            return None
        else:
            evidence += self._by_difference(old, new, naming, agreement.share, agreement.total)
            evidence += self._by_looks(old, new)
            evidence += self._by_place(old, new, naming, is_expected)
        reasons = tuple(reason for _, reason in evidence if reason)
        return Match(
            old.path,
            new.path,
            sum(points for points, _ in evidence),
            reasons,
            agreement.conversion,
            agreeing=agreement.agreeing if is_borne_out else 0,
            is_unanimous=is_borne_out and agreement.share >= 0.95,
        )

    def _by_difference(
        self, old: Column, new: Column, naming: Naming, share: float, total: int
    ) -> Iterator[Evidence]:
        """Yield what it means that the known records do not prove a match."""
        if not total or share >= 0.6:
            if total and share == 1 and naming in (Naming.SAME, Naming.HOLDER, Naming.CLOSE):
                yield 1.0, "known records have the same values there"
            return
        drift = self.records.drift(old, new) if self._is_live else None
        if drift is not None and drift <= _MOST_DRIFT:
            points = min(7.0, 1.0 + math.log2(_MOST_DRIFT / max(drift, 1e-9)))
            yield points, f"{total} known records have nearly the same numbers"
        elif self.records.is_certain:
            is_respelt = naming is Naming.SAME and old.path[:-1] == new.path[:-1]
            points = 0.0 if is_respelt else -1.0 if self._is_live else -4.0
            yield points, "known records had other values"

    @cached_property
    def _is_live(self) -> bool:
        """Whether known records have new numbers in a column that is still there."""
        kept = (
            self.records.agreement(column, self._after[path])
            for path, column in self._before.items()
            if column.type == "number" and path in self._after and path not in self.lost
        )
        return any(agreement.total and agreement.share < 0.5 for agreement in kept)

    def _by_looks(self, old: Column, new: Column) -> Iterator[Evidence]:
        if old.is_redacted or new.is_redacted:
            yield 1.0, ""
            return
        alike = likeness(old, new)
        # A few values, or flags, look alike too easily.
        is_telling = min(len(old.values), len(new.values)) >= 5 and old.type != "boolean"
        points = min(4 * alike - 2, 2.0 if is_telling else 1.0)
        yield points, "its values look like the old ones" if alike >= 0.7 else ""
        if share_narrow_range(old, new):
            yield 2.0, "its numbers lie in the same narrow range"
        if (shared := recurrence(old, new)) >= 0.25:
            yield min(3.0, 5 * shared), "it has values that the old path had"

    def _by_place(
        self, old: Column, new: Column, naming: Naming, is_expected: bool
    ) -> Iterator[Evidence]:
        is_beside = old.path[:-1] == new.path[:-1]
        if not is_expected and not (naming is Naming.SAME and is_beside):
            yield -3.0, "the old path is not always there"
        alike = [c for c in self._gained if c.type == new.type and c.path in self.new.columns]
        if alike == [new] and sum(c.type == old.type for c in self.lost.values()) == 1:
            yield 0.75, "it is the only new path of its type"
        is_named = NAME_POINTS[naming] >= NAME_POINTS[Naming.CLOSE]
        if is_named and not is_beside and (share := self._share_moved_along(old.path, new.path)):
            yield 2 * share, "the keys beside it have moved with it" if share > 0.5 else ""
        if old.is_always_there and not new.is_always_there:
            yield -1.0, "not every record has it"
        for n, step in enumerate(new.path):
            holder = new.path[:n]
            if isinstance(step, int) and any(collect(self.new.values, (*holder, 1))):
                yield -2.5, "it is one of several"
            if n and not is_under(old.path, holder) and exists(self.old.values, holder):
                yield -1.5, f"{format_path(holder)} was there before, for something else"
                break

    def _share_moved_along(self, old: Path, new: Path) -> float:
        """Return the share of the other lost paths beside `old` that are now beside `new`."""
        before, after = parent_of(old), parent_of(new)
        others = [
            path[len(before) :] for path in self.lost if is_under(path, before) and path != old
        ]
        return sum((*after, *path) in self._after for path in others) / max(1, len(others))
