"""Where a hit sits: its label or column heading, the words around it and its tree path."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from vidas.repair.page import Element, Hit, children, text_hits, tidy, walk

_MAX_LABEL = 40
#: A label is looked for this many levels above its value.
_LABEL_LEVELS = 4
#: How much a word counts when it is on the element, its parent, and so on up.
_LEVEL_WEIGHTS = (1.0, 0.8, 0.6, 0.45, 0.3)
_WORD = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])|[^\W\dA-Za-z_]{2,}")
_NAMING = ("class", "id", "itemprop", "rel", "name", "property", "role", "aria-label")


@dataclass(frozen=True, slots=True)
class Label:
    """The text that introduces a value."""

    source: Hit
    is_heading: bool = False

    @property
    def key(self) -> str:
        return label_key(self.source.value)


def label_key(text: str) -> str:
    """What is left of a label when its case and punctuation are set aside."""
    return " ".join(re.findall(r"\w+", text.casefold()))


def label_of(hit: Hit, scope: Element) -> Label | None:
    """The heading of the hit's column or else, if it is short, the text just before the hit."""
    if heading := _heading(hit.element):
        return Label(heading, is_heading=True)
    before = _text_before(hit, scope)
    return Label(before) if before and len(before.value) <= _MAX_LABEL else None


def _heading(element: Element) -> Hit | None:
    cell = next((e for e in (element, *islice(element.iterancestors(), 3)) if e.tag in ("td", "th")), None)
    table = None if cell is None else next(cell.iterancestors("table"), None)
    if cell is None or table is None or (first := next(table.iter("tr"), None)) is None or first is cell.getparent():
        return None
    headings = children(first)
    if len(headings) < 2 or not (table.find("thead") is not None or all(h.tag == "th" for h in headings)):
        return None
    column = sum(map(_span, cell.itersiblings("td", "th", preceding=True)))
    for heading in headings:
        if (column := column - _span(heading)) < 0:
            return Hit(heading, text) if (text := tidy(heading.text_content())) else None
    return None


def _span(cell: Element) -> int:
    span = cell.get("colspan", "1")
    return int(span) if span.isdecimal() and len(span) < 5 else 1


def _text_before(hit: Hit, scope: Element) -> Hit | None:
    if hit.after is not None and (text := _last_text(hit.after) or _text_leading_to(hit.after)):
        return text
    for element in (hit.element, *islice(hit.element.iterancestors(), _LABEL_LEVELS - 1)):
        if element is scope:
            break
        if text := _text_leading_to(element):
            return text
    return None


def _text_leading_to(element: Element) -> Hit | None:
    """The last text inside the element's parent that comes before the element."""
    if (parent := element.getparent()) is None:
        return None
    for sibling in islice(element.itersiblings(preceding=True), 8):
        if _is_wordy(tail := tidy(sibling.tail or "")):
            return Hit(parent, tail, is_text=True, after=sibling)
        if text := _last_text(sibling):
            return text
    return Hit(parent, value, is_text=True) if _is_wordy(value := tidy(parent.text or "")) else None


def _last_text(element: Element) -> Hit | None:
    if not isinstance(element.tag, str) or element.tag in ("script", "style"):
        return None
    inside = list(islice(walk(element), 12))
    if len(inside) == 12:  # A whole block is no label, but it does stand between a value and one.
        return Hit(element, "-" * (_MAX_LABEL + 1)) if element.text_content().strip() else None
    return next((hit for e in reversed(inside) for hit in reversed([*text_hits(e)]) if _is_wordy(hit.value)), None)


def _is_wordy(text: str) -> bool:
    return any(map(str.isalnum, text))


@lru_cache(maxsize=8192)
def words_in(text: str) -> frozenset[str]:
    """The stems in a name, however it is joined: ``entryTitle`` and ``entry-titles`` give the same two."""
    return frozenset(word.casefold().removesuffix("s")[:6] for word in _WORD.findall(text[:200]))


def words_around(hit: Hit, scope: Element, label: Label | None) -> dict[str, float]:
    """The words in the hit's label and in the names of its element and ancestors, weighted by nearness."""
    words = dict.fromkeys(words_in(label.key) if label else (), 0.8)
    for weight, element in zip(_LEVEL_WEIGHTS, (hit.element, *hit.element.iterancestors()), strict=False):
        if element is scope and element is not hit.element:
            break
        for word in own_words(element):
            words[word] = max(weight, words.get(word, 0.0))
    return words


def own_words(element: Element) -> frozenset[str]:
    names = [value for name, value in element.items() if name in _NAMING or name.startswith("data-")]
    if (link := element.get("href")) and "//" not in link:
        names.append(link.rpartition("/")[0])
    return frozenset[str]().union(*map(words_in, names))


def tag_path(element: Element) -> tuple[str, ...]:
    """The element's tag, then those of its nearest ancestors."""
    return (str(element.tag), *(str(ancestor.tag) for ancestor in islice(element.iterancestors(), 7)))
