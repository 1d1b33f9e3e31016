"""Whether a move may touch the feed, and if not, why.

The engine says where a path's values seem to be. But APIs also rename a key to tell a state: an
item that is sold has a `last_price`, and a last page a `sync_token`. The spider was written to miss
its key then. `Proof.doubt_about` tells the two apart, as `vidas.repair.proof` does for markup.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from vidas.documents.json.moves import Move, locate
from vidas.documents.json.paths import (
    Path,
    collect,
    exists,
    format_path,
    is_under,
    keys_in,
    parent_of,
    rows_of,
)
from vidas.documents.json.tables import Table
from vidas.documents.json.text import Document
from vidas.repair.json.columns import Column, as_number
from vidas.repair.json.engine import Proposal
from vidas.repair.json.names import Naming, compare_names, words_in
from vidas.words import quoted


def _words(text: str) -> frozenset[str]:
    return frozenset(word for key in text.split() for word in words_in(key))


#: From this many moves on, the API was redesigned.
_REDESIGN = 3
#: What a record is when it is no longer on offer.
_ENDED = _words(
    "sold soldout cancelled canceled cancellation expired ended closed archived archive deleted "
    "removed discontinued withdrawn unavailable inactive disabled locked paywall paywalled"
)
#: What APIs call a value of another time, or of another record.
_OTHER = _words(
    "last final was old previous prev former past history original regular list preview teaser "
    "related similar suggested suggestion recommended recommendation popular trending featured "
    "sponsored alternative fallback nearby sync"
)
#: These say "last" with or without the word.
_LATEST = _words("update updated modified edit edited change changed seen login id cursor")
_SALE = _words("sale special discount discounted promo reduced")
_STATUS = _words(
    "status state availability available stock active open live enabled published more"
)
_COUNT = _words("total count found hits results matches stock quantity inventory")
NOTICE = re.compile(
    r"\b(?:sold|cancell?ed|expired|ended|closed|archived|deleted|removed|discontinued|withdrawn"
    r"|unavailable|no.longer|out.?of.?stock|not.(?:available|found)|no.(?:results|matches))",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Use:
    """What the spider and the rest of the run say about a path."""

    #: Whether other documents of this run have it as usual.
    works_elsewhere: bool = False
    #: Whether the code asks only if it is there.
    is_only_tested: bool = False
    #: Whether the code plainly looks up its key.
    is_named: bool = True
    #: Whether it looks up keys under it, and has no text with the key itself.
    is_passed_over: bool = False


@dataclass(frozen=True)
class Proof:
    """The moves that the engine proposes for one callback, and the documents that it saw."""

    proposals: Sequence[Proposal]
    old: Sequence[Document]
    new: Sequence[Document]

    def doubt_about(self, proposal: Proposal, use: Use) -> str:
        """Return why a move may only be suggested, or an empty string if it may be applied."""
        move = proposal.move
        if proposal.doubt:
            return proposal.doubt
        if not use.is_named and self._is_entry(move, use):
            return "the spider does not name that key, which may be data"
        if _spelling(move.old) == _spelling(move.new):
            return ""
        is_namesake = compare_names(move.old, move.new) in (Naming.SAME, Naming.CLOSE)
        if use.is_only_tested and not is_namesake:
            return "the spider only tests whether this key is there"
        if use.works_elsewhere and not proposal.has_known_records:
            return "other replies still have the old path, and no known record shows a move"
        if word := state_in_name(move.old, move.new):
            if not (self._is_redesigned and proposal.has_known_records):
                return f"its name says {word!r}, which may be a state or another record"
        elif not self._is_redesigned or use.works_elsewhere:
            return next(self._rows_around(move).signs_of_state(), "")
        return ""

    @cached_property
    def _is_redesigned(self) -> bool:
        moves = [each.move for each in self.proposals if not each.doubt]
        return sum(not state_in_name(move.old, move.new) for move in moves) >= _REDESIGN

    def _is_entry(self, move: Move, use: Use) -> bool:
        """Return whether an object or a list may have made way for another, as cities do."""
        parent = parent_of(move.old)
        held = collect((each.value for each in self.old), move.old)
        if parent != parent_of(move.new) or not any(isinstance(each, dict) for each in held):
            return False
        holders = collect((each.value for each in self.old), parent)
        shapes = [[*map(_shape, each.values())] for each in holders if isinstance(each, dict)]
        return use.is_passed_over or any(len(its) > 1 == len(set(its)) for its in shapes)

    def _rows_around(self, move: Move) -> _Rows:
        above = [each.move for each in self.proposals if each.move != move]
        before = rows_of(move.old[:-1])
        after = rows_of(locate(before, above))
        old, new = move.old[len(before) :], move.new[len(after) :]
        return _Rows(_having(self.old, before, old), _having(self.new, after, new), old, new)


def _shape(value: Any) -> frozenset[str] | None:
    first = value[0] if isinstance(value, list) and value else value
    return frozenset(first) if isinstance(first, dict) else None


def _having(documents: Sequence[Document], rows: Path, path: Path) -> dict[Path, Column]:
    """Return the columns of those rows that have a path."""
    found = [Document(url, row) for url, value in documents for row in collect([value], rows)]
    table = Table([row for row in found if exists([row.value], path)], has_fixed_keys=True)
    return {path: Column(path, cells) for path, cells in table.columns.items()}


def _words_of(path: Path) -> list[str]:
    return [word for key in keys_in(path) for word in words_in(key)]


def _spelling(path: Path) -> str:
    return "".join(_words_of(path))


def state_in_name(before: Path, after: Path) -> str:
    """Return a word that the new path has gained and that may tell a state, if there is one."""
    old = set(_words_of(before))
    harmless = {"last"} if old & _LATEST else set()
    if "price" not in _words_of(after):
        harmless.add("list")
    return min((set(_words_of(after)) - old - harmless) & (_ENDED | _OTHER), default="")


@dataclass(frozen=True, slots=True)
class _Rows:
    """The old rows that had a path, and the new rows that have the proposed one."""

    before: dict[Path, Column]
    after: dict[Path, Column]
    old: Path
    new: Path

    def signs_of_state(self) -> Iterator[str]:
        """Yield what the new rows say beside the value that the old ones did not."""
        for path, column in self.after.items():
            is_filled = 2 * column.counts.total() > len(column.cells)
            if is_filled and not is_under(path, self.new):
                earlier = self.before.get(path)
                if self._is_changed(earlier, column) if earlier else self._is_telling(column):
                    value = str(column.counts.most_common(1)[0][0])
                    yield f"{format_path(path)} is now {quoted(value, 40)}"

    def _is_telling(self, column: Column) -> bool:
        """Return whether a new key tells a state, or holds a second price."""
        words = set(_words_of(column.path)) - set(_words_of(self.new))
        is_set = 2 * sum(map(bool, column.cells)) > len(column.cells)
        if words & _SALE and self.new in self.after:
            return is_set and column.type in (self.after[self.new].type, "boolean")
        return _is_notice(column) or (is_set and bool(words & _ENDED))

    def _is_changed(self, earlier: Column, column: Column) -> bool:
        """Return whether a key that tells a state has values that it never had."""
        before, now = ({str(v).casefold() for v in each.counts} for each in (earlier, column))
        if not before.isdisjoint(now):
            return False
        if not before:
            return self._is_telling(column)
        if column.path == self.old:  # As "on request" stands in place of a number.
            return len(now) <= 2 and all(as_number(value) is None for value in column.counts)
        words = set(_words_of(column.path[-1:]))
        if column.type == earlier.type == "boolean":
            is_beside = parent_of(column.path) == parent_of(self.old)
            return is_beside or bool(words & (_STATUS | _ENDED | _SALE))
        if now == {"0"}:
            return bool(words & _COUNT)
        is_status = bool(words & _STATUS) and column.type == earlier.type == "text"
        return (is_status and len(now) <= 3) or (_is_notice(column) and not _is_notice(earlier))


def _is_notice(column: Column) -> bool:
    texts = (cell for cell in column.cells if isinstance(cell, str) and len(cell) < 200)
    return 2 * sum(bool(NOTICE.search(text)) for text in texts) > len(column.cells)
