"""Finding the element of a new page that stands where an element of an old page stood."""

from __future__ import annotations

import re
from collections import Counter
from functools import cached_property
from statistics import fmean

from lxml import etree

from vidas.documents.page import Element, lineage, normalize_text, walk
from vidas.repair.time_limit import checkpoint

_DIGITS = re.compile(r"\d+")


class Outline:
    """The texts of a page or a row in reading order, and the stretch of them in each element."""

    def __init__(self, root: Element) -> None:
        self.root = root
        self.texts: list[str] = []
        self.spans: dict[Element, range] = {}
        shown, starts = set(walk(root)), []
        for event, element in etree.iterwalk(root, events=("start", "end", "comment", "pi")):
            if event == "start":
                starts.append(len(self.texts))
                self._add(element.text if element in shown else None)
                continue
            if event == "end":
                span = range(starts.pop(), len(self.texts))
                if element in shown:
                    self.spans[element] = span
            if element.getparent() in shown:
                self._add(element.tail)

    def _add(self, text: str | None) -> None:
        if text and any(map(str.isalnum, text)):
            self.texts.append(normalize_text(text))

    @cached_property
    def wording(self) -> frozenset[str]:
        """Its texts without their numbers, which change from year to year in a fixed heading."""
        return frozenset(_DIGITS.sub("", text) for text in self.texts)

    def wording_at(self, index: int) -> str | None:
        """Return one text without its numbers, or None for a place beyond either end."""
        return _DIGITS.sub("", self.texts[index]) if 0 <= index < len(self.texts) else None

    def size(self, element: Element) -> int:
        """Return how many characters the element holds."""
        span = self.spans[element]
        return sum(map(len, self.texts[span.start : span.stop]))


class Alignment:
    """Compares the elements of an old page or row with those of a new one."""

    def __init__(self, old: Outline, new: Outline) -> None:
        self.old, self.new = old, new
        once = Counter(old.texts)
        places = {text: index for index, text in enumerate(new.texts)}
        counts = Counter(new.texts)
        #: The old and the new position of each text that both have just once.
        self._kept = [
            (index, places[text])
            for index, text in enumerate(old.texts)
            if once[text] == counts[text] == 1
        ]

    def likeness(self, before: Element, after: Element) -> float:
        """Return the share of the signs, from 0 to 1, that `after` is what became of `before`."""
        checkpoint()
        old, new = self.old.spans[before], self.new.spans[after]
        sizes = sorted((1 + self.old.size(before), 1 + self.new.size(after)))
        signs = [
            before.tag == after.tag,
            _ancestry(before) == _ancestry(after),
            _neighbours(before) == _neighbours(after),
            _make_up(before) == _make_up(after),
            min(1.0, 2 * sizes[0] / sizes[1]),
        ]
        in_text = self._signs_in_text(old, new)
        # A region that has the same words before, in and after it is the same in any markup.
        is_same_region = len(old) > 1 and in_text == [1, 1, 1]
        return fmean([*signs, *in_text * (8 if is_same_region else 2)])

    def _signs_in_text(self, old: range, new: range) -> list[float]:
        """Return how far two stretches begin and end by the same words, and hold the same ones.

        Words that only one of the pages has give no sign.
        """
        signs: list[float] = []
        for was, now in ((old.start - 1, new.start - 1), (old.stop, new.stop)):
            if (wording := self.old.wording_at(was)) and wording in self.new.wording:
                signs.append(wording == self.new.wording_at(now))
        inside = Counter((was in old, now in new) for was, now in self._kept)
        if either := inside.total() - inside[False, False]:
            signs.append(inside[True, True] / either)
        return signs


def _ancestry(element: Element) -> list[str]:
    return [str(holder.tag) for holder in lineage(element, 5)][1:]


def _neighbours(element: Element) -> list[object]:
    sides = (element.itersiblings("*", preceding=side) for side in (True, False))
    return [None if (other := next(side, None)) is None else other.tag for side in sides]


def _make_up(element: Element) -> set[object]:
    return {child.tag for child in element.iterchildren("*")}
