"""Making the repair of a JSON path from the operator's own path or value."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from vidas.documents.json.conversions import Conversion, conversions_between
from vidas.documents.json.moves import Move, can_apply, locate
from vidas.documents.json.paths import (
    Path,
    collect,
    exists,
    format_path,
    is_blank,
    is_collection,
    parent_of,
    type_of,
)
from vidas.documents.json.scripts import FIRST
from vidas.documents.json.tables import Table
from vidas.documents.json.text import Document, TooComplexError, write
from vidas.documents.page import normalize_text
from vidas.documents.query import Expression
from vidas.errors import VidasError
from vidas.monitor.baseline import KnownQuery, Sample
from vidas.monitor.json.checker import ShapeChecker
from vidas.monitor.json.paths import document_of, move_of, path_of
from vidas.monitor.json.review import repair_for
from vidas.monitor.repairs import Repair
from vidas.safety import scrub
from vidas.words import nearest, shorten, some_of

_PREVIEWED = 100


@dataclass(frozen=True, kw_only=True)
class IncidentPath:
    """One JSON path of an incident, with the stored replies to try a correction on."""

    callback: str
    known: KnownQuery
    #: All the callback's paths, and the repairs in force of the others.
    paths: Sequence[KnownQuery]
    repairs: Sequence[Repair]
    old_samples: Sequence[Sample]
    new_samples: Sequence[Sample]

    @property
    def path(self) -> Path:
        """The path as the spider reads it."""
        return path_of(self.known.query)

    def document(self, sample: Sample) -> Document:
        """Return the JSON in a stored reply or page."""
        takes_first = any(FIRST in known.query.expression.text for known in self.paths)
        return document_of(sample, takes_first=takes_first)

    @cached_property
    def _new(self) -> list[Document]:
        return [*map(self.document, self.new_samples)]

    @cached_property
    def _moves(self) -> list[Move]:
        return [*map(move_of, self.repairs)]

    def move_for(self, replacement: Expression | None) -> Move:
        """Return where the path is read from with a replacement, or else as its holders moved."""
        if replacement is None:
            return Move(self.path, locate(self.path, self._moves))
        if replacement.language != "json":
            raise VidasError(
                f"{self.known.query} is a JSON path. Give its new path, or a right value."
            )
        move = Move.parse(format_path(self.path), replacement.text)
        beside = (*locate(parent_of(self.path), self._moves), *move.new)
        values = [document.value for document in self._new]
        is_short = not exists(values, move.new) and exists(values, beside)
        return Move(self.path, beside, move.conversion) if is_short else move

    def correct(self, answer: Expression | str) -> tuple[Repair, list[tuple[str, list[str]]]]:
        """Return the repair for a path or a right value, and what each stored reply then gives."""
        if not self._new:
            raise VidasError("The incident has no stored reply. Crawl again, and then correct it.")
        try:
            move = self.move_for(answer) if isinstance(answer, Expression) else self._derive(answer)
            if problem := self._problem_with(move):
                raise VidasError(problem)
        except TooComplexError as error:
            raise VidasError(f"The stored replies have {error}. Edit the spider.") from None
        repair = self._repair(move)
        preview = [(document.url, self._given(repair, document)) for document in self._new]
        if not any(values for _, values in preview):
            raise VidasError(
                f"{move.source} gives the callback nothing: its links are unlike the earlier "
                "ones, or its values cannot be converted. Put the path in the spider itself."
            )
        return repair, preview

    def _repair(self, move: Move) -> Repair:
        evidence = ("the operator gave it",)
        return repair_for(
            self.callback,
            self.known,
            move,
            self._new,
            confidence=1.0,
            evidence=evidence,
            arguments=None,
        )

    def _checker(self, repair: Repair) -> ShapeChecker:
        checker = ShapeChecker(self.paths)
        checker.repairs += [*self.repairs, repair]
        return checker

    def _given(self, repair: Repair, document: Document) -> list[str]:
        """Return what the callback would find at the path."""
        checker = self._checker(repair)
        _, plan = checker.read_repaired(document.value)
        restored, _ = checker.restore(document.value, document.url, [*plan.values()])
        return shown_values(collect([restored], self.path)[:_PREVIEWED])

    def _problem_with(self, move: Move) -> str:
        """Return why a crawl would not use a move, if it would not."""
        query, values = self.known.query, [document.value for document in self._new]
        found = [value for value in collect(values, move.new) if not is_blank(value)]
        if move == Move(self.path, self.path):
            return f"{query} is the spider's own path. Give the place that its values are in now."
        if not found:
            hint = nearest(move.source, map(format_path, Table(self._new).paths), cutoff=0.6)
            return f"{move.source} finds nothing in the stored replies.{hint}"
        if not can_apply(move, self._moves):
            return (
                f"{move.source} is not in the records that {query} is read from. "
                "If their list has moved, correct that first."
            )
        repair = self._repair(move)
        if any(query in self._checker(repair).read_repaired(value)[1] for value in values):
            return ""
        if not self._has_usual_type(found[0]) or move.conversion:
            return (
                f"{move.source} does not give the {' or '.join(self._types)} that {query} gave. "
                "End it in a conversion that fits, such as `| text` or `| number / 100`."
            )
        return (
            f"{query} is still in the stored replies, and vidas does not touch a reply whose "
            "shape holds. Put the new path in the spider itself."
        )

    @property
    def _types(self) -> tuple[str, ...]:
        return self.known.path.types if self.known.path else ()

    def _has_usual_type(self, value: Any) -> bool:
        return not self._types or type_of(value) in self._types

    def _derive(self, value: str) -> Move:
        """Return the one move that gives a value. Paths that are new come first."""
        value, old = (
            scrub(normalize_text(value)),
            [self.document(s).value for s in self.old_samples],
        )
        moves = dict.fromkeys(self._moves_giving(value))
        if not moves:
            raise VidasError(f"No path gives {value!r} in the stored replies.")
        usable = [move for move in moves if not self._problem_with(move)] or [*moves][:1]
        best = [move for move in usable if not exists(old, move.new)] or usable
        if len(best) > 1:
            paths = some_of((move.source for move in best), 5)
            raise VidasError(f"Several paths give {value!r}: {paths}. Give one, or another value.")
        return best[0]

    def _moves_giving(self, text: str) -> Iterator[Move]:
        is_rows = is_collection(self.path) and "object" in self._types
        for rows, table in Table(self._new, has_fixed_keys=True).walk():
            # A place in a list is for a single value, and a key of each member for a list.
            inner = {
                path: cells
                for path, cells in table.inner_columns.items()
                if is_collection(self.path) != any(isinstance(step, int) for step in path)
            }
            for path, cells in (table.columns | inner).items():
                members = (v for cell in cells for v in (cell if type(cell) is tuple else (cell,)))
                for value in (v for v in members if type(v) in (str, int, float, bool)):
                    if conversions := [*self._ways_to(text, value)]:
                        new = rows if is_rows else (*rows, *path)
                        yield Move(self.path, new, None if is_rows else conversions[0])
                        break

    def _ways_to(self, text: str, value: Any) -> Iterator[Conversion | None]:
        """Yield how a stored value becomes the one that the operator wrote, with no rescaling."""
        is_same = text in (normalize_text(str(value)), write(value))
        if is_same and (self._has_usual_type(value) or "object" in self._types):
            yield None
        elif not isinstance(value, bool):
            with suppress(ValueError):
                wanted = text if "text" in self._types else float(text)
                found = [each for each in conversions_between(value, wanted) if not each.power]
                yield from reversed(found)


def shown_values(values: Sequence[Any]) -> list[str]:
    """Return values as short texts, without those that are null or empty."""
    filled = (value for value in values if not is_blank(value))
    return [value if isinstance(value, str) else shorten(write(value), 200) for value in filled]
