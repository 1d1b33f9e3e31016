"""Finding the piece of a page that has changed, given some words that hint at the place."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from difflib import get_close_matches

#: HTML, scripts and JSON all fall into short pieces at these marks.
_BOUNDARY = re.compile(r"""[<>{}\n;]|,\s*(?=["'])""")
_PIECE_LENGTH, _MAX_PIECES = 120, 3000


def changed_text(old: str, new: str, hint: str) -> tuple[str, str] | None:
    """Return a piece of `old` and what stands for it in `new`, or None if they read alike.

    Of the pieces that differ in more than digits, it takes the one with most words of the `hint`.
    Either text is empty if the other has no counterpart.

    >>> changed_text("<b>Tea</b><i>4 kg</i>", "<b>Rum</b><i>5 kg net</i>", "cannot read 'net'")
    ('4 kg', '5 kg net')
    """
    before, after, hinted = _pieces(old), _pieces(new), _words(hint)
    added = [piece for shape, piece in after.items() if shape not in before]
    removed = [piece for shape, piece in before.items() if shape not in after]
    if not (added or removed):
        return None
    # A hinted word that only one of the pages has is the likeliest culprit.
    telling = hinted & (_words(old) ^ _words(new))

    def relevance(piece: str) -> tuple[int, int]:
        words = _words(piece)
        return len(words & telling), len(words & hinted)

    piece = max(added + removed, key=relevance)
    if piece in added:
        return _closest(piece, removed, before.values()), piece
    return piece, _closest(piece, added, added)


def _pieces(text: str) -> dict[str, str]:
    """Return the first piece of each shape, by its shape."""
    pieces: dict[str, str] = {}
    for raw in _BOUNDARY.split(text):
        if len(pieces) < _MAX_PIECES and (piece := raw.strip()[:_PIECE_LENGTH]):
            pieces.setdefault(re.sub(r"\d+", "0", piece), piece)
    return pieces


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d]{2,}", text.lower()))


def _closest(piece: str, likely: Collection[str], others: Iterable[str]) -> str:
    found = get_close_matches(piece, likely, 1, 0.6) or get_close_matches(piece, others, 1, 0.4)
    return found[0] if found else ""
