"""Finding what has moved between saved JSON replies, with no crawl."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from vidas.documents.json.moves import Move, locate
from vidas.documents.json.paths import (
    Path,
    collect,
    format_path,
    is_blank,
    is_under,
    parent_of,
    type_of,
)
from vidas.documents.json.shape import Presence, presence
from vidas.documents.json.tables import Table
from vidas.documents.json.text import Document, TooComplexError
from vidas.errors import VidasError
from vidas.repair.json.engine import find_moves
from vidas.repair.json.proof import Proof, Use
from vidas.words import nearest


@dataclass(frozen=True, slots=True)
class Fate:
    """What has become of a path. With no `move` it is gone, and with a `doubt` it may be."""

    path: Path
    move: Move | None
    evidence: tuple[str, ...] = ()
    doubt: str = ""

    @property
    def is_found(self) -> bool:
        """Whether its values are certain to be at the move's new path."""
        return self.move is not None and not self.doubt


def compare_replies(
    old: Sequence[Document], new: Sequence[Document], path: Path | None = None
) -> list[Fate]:
    """Return the fate of `path`, or else those of all the paths that have moved or are gone."""
    try:
        paths = sorted(Table(old).paths, key=format_path)
        if path is not None and not _types(old, path):
            hint = nearest(format_path(path), map(format_path, paths), cutoff=0.6)
            raise VidasError(f"{format_path(path)} finds nothing in the old replies.{hint}")
        wanted = {step: True for each in paths for step in _lineage(each)}
        proposals = find_moves(wanted, old, new)
        proof = Proof(proposals, old, new)
        moved = [
            Fate(each.move.old, each.move, each.evidence, proof.doubt_about(each, Use()))
            for each in proposals
        ]
    except TooComplexError as error:
        raise VidasError(f"The replies have {error}. Save a part of each.") from None
    if path is not None:
        return [_fate_of(path, moved, old, new)]
    fates = (_fate_of(each, moved, old, new) for each in paths if _types(old, each))
    return moved + [fate for fate in fates if fate.move is None]


def _lineage(path: Path) -> list[Path]:
    return [*_lineage(parent_of(path)), path] if path else [()]


def _types(documents: Sequence[Document], path: Path) -> set[str]:
    found = collect((document.value for document in documents), path)
    return {type_of(value) for value in found if not is_blank(value)}


def _fate_of(
    path: Path, moved: Sequence[Fate], old: Sequence[Document], new: Sequence[Document]
) -> Fate:
    above = [fate for fate in moved if is_under(path, fate.path)]
    moves = [fate.move for fate in above if fate.move]
    own = next((move for move in moves if move.old == path), Move(path, locate(path, moves)))
    found = collect((document.value for document in new), own.new)
    if not own.conversion and presence(found, (), _types(old, path)) is not Presence.HOLDS:
        return Fate(path, None)
    doubt = next((fate.doubt for fate in above if fate.doubt), "")
    return Fate(path, own, above[-1].evidence if above else (), doubt)
