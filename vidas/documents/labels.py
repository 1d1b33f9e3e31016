"""Finding a hit's label: the heading of its column, or the short text before it."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from vidas.documents.page import (
    Element,
    Hit,
    Page,
    lineage,
    normalize_text,
    text_hits,
    text_of,
    walk,
    whole_text,
)
from vidas.safety import scrub

_MAX_LABEL, _MAX_COLUMNS = 40, 100
#: A label is looked for this many levels above its value.
_LABEL_LEVELS = 4
#: From this many elements on, a subtree is a block of the page.
_BLOCK_ELEMENTS = 12
_HEADINGS = frozenset({"legend", "h2", "h3", "h4", "h5", "h6"})
#: A column with such a heading holds values of all sorts, each after its own label.
_ANY_VALUE = frozenset({"value", "values", "valor", "valeur", "valore", "wert", "waarde"})
_LEADING_LABEL = re.compile(r"([^\W\d][^:：\"]{0,38}(?:: |：))\s*(\S.*)")
_WORDS = re.compile(r"\w+")


@dataclass(frozen=True, slots=True)
class Label:
    """The text that introduces a value."""

    source: Hit
    of: Hit
    is_heading: bool = False

    @property
    def key(self) -> str:
        """Its text as labels are compared."""
        return label_key(self.source.value)

    @property
    def is_marked(self) -> bool:
        """Whether the markup or a colon says that this text is a label."""
        is_term = any(e.tag in ("dt", "th", "label") for e in lineage(self.source.element, 2))
        return self.is_heading or is_term or self.source.value.endswith((":", "："))

    @property
    def is_bound(self) -> bool:
        """Whether it is marked as a label, or opens an element that holds little but the value."""
        if self.is_marked:
            return True
        around = list(lineage(self.of.element, 1 + _LABEL_LEVELS))
        source = self.source.element
        shared = next((e for e in lineage(source) if e in around), None)
        if shared is None:
            return False
        text = text_of(shared)
        is_pair = len(text) <= len(self.source.value) + len(self.of.value) + 4
        return text.startswith(self.source.value) and (is_pair or source.tag in _HEADINGS)


@lru_cache(maxsize=1024)
def label_key(text: str) -> str:
    """Return a label's text without its case and punctuation, which is how labels are compared."""
    return " ".join(_WORDS.findall(scrub(text).casefold()))


def key_of(label: Label | None) -> str:
    """Return the label's key, or an empty string for no label."""
    return label.key if label else ""


def split_label(text: str) -> tuple[str, str] | None:
    """Return the label and the value in a text such as ``Price: $4.50``."""
    found = _LEADING_LABEL.fullmatch(text)
    return (found[1].strip(), found[2]) if found and found[1].isprintable() else None


def label_keys(page: Page) -> set[str]:
    """Return the keys of the texts on a page that are short enough to be labels."""
    return {label_key(text) for text in page.texts if len(text) <= _MAX_LABEL}


def label_of(hit: Hit, scope: Element) -> Label | None:
    """Return the heading of the hit's column or else, if it is short, the text just before it."""
    if hit.prefix:
        return Label(Hit(hit.element, hit.prefix, is_text=True), hit)
    if (heading := _heading(hit.element)) and label_key(heading.value) not in _ANY_VALUE:
        return Label(heading, hit, is_heading=True)
    before = _text_before(hit, scope)
    return Label(before, hit) if before and len(before.value) <= _MAX_LABEL else None


def _heading(element: Element) -> Hit | None:
    cell = next((e for e in lineage(element, 4) if e.tag in ("td", "th")), None)
    if cell is None or (table := next(cell.iterancestors("table"), None)) is None:
        return None
    first_row = next(table.iter("tr"), None)
    if first_row is None or first_row is cell.getparent():
        return None
    headings = list(islice(first_row.iterchildren("*"), _MAX_COLUMNS))
    is_in_head = next(first_row.iterancestors()).tag == "thead"
    if len(headings) < 2 or not (is_in_head or all(heading.tag == "th" for heading in headings)):
        return None
    column = sum(map(_span, islice(cell.itersiblings("td", "th", preceding=True), _MAX_COLUMNS)))
    for heading in headings:
        if (column := column - _span(heading)) < 0:
            return Hit(heading, text) if (text := text_of(heading)) else None
    return None


def _span(cell: Element) -> int:
    span = cell.get("colspan", "1")
    return int(span) if span.isdecimal() and len(span) < 5 else 1


def _text_before(hit: Hit, scope: Element) -> Hit | None:
    if hit.after is not None and (text := _last_text(hit.after) or _text_leading_to(hit.after)):
        return text
    for element in lineage(hit.element, _LABEL_LEVELS, below=scope):
        if text := _text_leading_to(element):
            return text
    return None


def _text_leading_to(element: Element) -> Hit | None:
    """Return the last text inside the element's parent that comes before the element."""
    if (parent := element.getparent()) is None:
        return None
    for sibling in islice(element.itersiblings(preceding=True), 8):
        if tail := _wordy(sibling.tail):
            return Hit(parent, tail, is_text=True, after=sibling)
        if text := _last_text(sibling):
            return text
    return Hit(parent, value, is_text=True) if (value := _wordy(parent.text)) else None


def _last_text(element: Element) -> Hit | None:
    if not isinstance(element.tag, str) or element.tag in ("script", "style"):
        return None
    if not len(element):
        return Hit(element, value, is_text=True) if (value := _wordy(element.text)) else None
    inside = list(islice(walk(element), _BLOCK_ELEMENTS))
    if len(inside) == _BLOCK_ELEMENTS:
        # A block is no label, but it does stand between a value and one, as a long text would.
        return Hit(element, "-" * (_MAX_LABEL + 1)) if whole_text(element).strip() else None
    texts = [hit for inner in inside for hit in text_hits(inner)]
    return next((hit for hit in reversed(texts) if _wordy(hit.value)), None)


def _wordy(text: str | None) -> str:
    """Return the text, normalized, if it has a letter or a digit."""
    value = normalize_text(text) if text else ""
    return value if any(map(str.isalnum, value)) else ""
