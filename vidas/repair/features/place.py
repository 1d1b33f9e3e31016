"""Whether the hits stand where the old ones did, in the order of the page's texts."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from weakref import WeakKeyDictionary

from vidas.documents.page import Element, Hit, Page, Scope, texts_under
from vidas.documents.query import sample_evenly
from vidas.repair.features import Evidence
from vidas.repair.features.value_shape import form_of
from vidas.repair.new_pages import Column, ScoringContext

#: The texts of a longer stretch are not matched, nor those in more elements of one hit.
_MAX_STRETCH, _MAX_ELEMENTS = 150, 30


def measure(context: ScoringContext, column: Column) -> Iterator[Evidence]:
    """Yield the evidence of which old texts the hits succeed."""
    scope, hits = context.new.filled(column, 1)[0]
    cells = context.target.filled
    old_scope, old_hits = next((c for c in cells if c[0].page.url == scope.page.url), cells[0])
    succession = _succession(old_scope, scope)
    was = {succession.old.get(_key(text)) for hit in old_hits for text in _texts(hit)} - {None}
    keys = (_key(text) for hit in sample_evenly(hits, 8) for text in _texts(hit))
    if was and (now := [succession.new[key] for key in keys if key in succession.new]):
        found = [succession.predecessor(index) for index in now]
        stretches = [succession.stretch(index) for index in now]
        beside = [(old, new) for old, new in stretches if any(index in old for index in was)]
        shares = {
            "same_place": sum(index in was for index in found),
            "other_place": sum(index is not None and index not in was for index in found),
            "stretch_kept": sum(len(new) == len(old) for old, new in beside),
            "stretch_grown": sum(len(new) > len(old) for old, new in beside),
        }
        features = {name: count / len(now) for name, count in shares.items()}
        yield Evidence(features, "they stand among the same texts")


class _Succession:
    """Which text of an old page or row each text of a new one has taken the place of.

    Texts that both have just once divide them into stretches, as in a patience diff. Within a
    stretch, texts are matched by their form.
    """

    def __init__(self, old: Sequence[Hit], new: Sequence[Hit]) -> None:
        #: The index of each text.
        self.old = {_key(text): index for index, text in enumerate(old)}
        self.new = {_key(text): index for index, text in enumerate(new)}
        self._values = before, now = [text.value for text in old], [text.value for text in new]
        counts = Counter(before), Counter(now)
        self._shared = counts[0].keys() & counts[1].keys()
        places = {value: index for index, value in enumerate(before)}
        once = [(places[v], i) for i, v in enumerate(now) if counts[0][v] == counts[1][v] == 1]
        self._anchors = [(-1, -1), *_longest_rising(once), (len(before), len(now))]
        self._matches = {new: old for old, new in once}
        self._matched: set[range] = set()

    def stretch(self, index: int) -> tuple[range, range]:
        """Return the old and the new texts between the kept ones that are around a new text."""
        at = bisect_left(self._anchors, index, key=lambda anchor: anchor[1])
        is_anchor = self._anchors[at][1] == index
        first, last = self._anchors[at - 1], self._anchors[at + is_anchor]
        return range(first[0] + 1, last[0]), range(first[1] + 1, last[1])

    def predecessor(self, index: int) -> int | None:
        """Return the index of the old text that a new one succeeds, or None if it is added."""
        old, new = self.stretch(index)
        if new not in self._matched and max(len(old), len(new)) <= _MAX_STRETCH:
            self._matched.add(new)
            for was, now in self._pairs(old, new):
                self._matches.setdefault(now, was)
        return self._matches.get(index)

    def _pairs(self, old: range, new: range) -> Iterator[tuple[int, int]]:
        before, now = (
            [self._form(values[index]) for index in indexes]
            for values, indexes in zip(self._values, (old, new), strict=True)
        )
        for _, a, b, c, d in SequenceMatcher(None, before, now, autojunk=False).get_opcodes():
            if b - a == d - c:
                yield from zip(old[a:b], new[c:d], strict=True)

    def _form(self, value: str) -> str:
        return value if value in self._shared else form_of(value)


_successions: WeakKeyDictionary[Page, dict[tuple[Element, Element], _Succession]]
_successions = WeakKeyDictionary()


def _succession(old: Scope, new: Scope) -> _Succession:
    known, key = _successions.setdefault(new.page, {}), (old.element, new.element)
    if key not in known:
        texts = (s.page.text_hits if s.is_page else [*texts_under(s.element)] for s in (old, new))
        known[key] = _Succession(*texts)
    return known[key]


def _longest_rising(pairs: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    """Return the most pairs whose first numbers rise, in their order."""
    ends: list[tuple[int, int]] = []
    earlier = {}
    for pair in pairs:
        at = bisect_left(ends, pair)
        ends[at : at + 1] = [pair]
        if at:
            earlier[pair] = ends[at - 1]
    chain = ends[-1:]
    while chain and chain[-1] in earlier:
        chain.append(earlier[chain[-1]])
    return chain[::-1]


def _texts(hit: Hit) -> Sequence[Hit]:
    return [hit] if hit.is_text else list(texts_under(hit.element, _MAX_ELEMENTS))


def _key(text: Hit) -> tuple[Element, Element | None]:
    return text.element, text.after
