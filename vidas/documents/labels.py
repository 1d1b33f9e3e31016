"""Where a hit sits: its label or column heading, and the tags above it."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from vidas.documents.page import Element, Hit, Page, lineage, normalize_text, text_hits, walk
from vidas.documents.tokens import words_in
from vidas.safety import scrub

_MAX_LABEL, _MAX_COLUMNS = 40, 100
#: A label is looked for this many levels above its value.
_LABEL_LEVELS = 4
_HEADINGS = frozenset({"legend", "h2", "h3", "h4", "h5", "h6"})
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
        return label_key(self.source.value)

    @property
    def is_marked(self) -> bool:
        """Whether the markup or a colon says that this text is a label."""
        is_term = any(
            holder.tag in ("dt", "th", "label") for holder in lineage(self.source.element, 2)
        )
        return self.is_heading or is_term or self.source.value.endswith((":", "："))

    @property
    def is_bound(self) -> bool:
        """Whether it is marked as a label, or opens an element that holds little but the value and its like."""
        if self.is_marked:
            return True
        around = list(lineage(self.of.element, 1 + _LABEL_LEVELS))
        source = self.source.element
        shared = next((e for e in lineage(source) if e in around), None)
        if shared is None:
            return False
        text = normalize_text(shared.text_content())
        is_pair = len(text) <= len(self.source.value) + len(self.of.value) + 4
        return text.startswith(self.source.value) and (is_pair or source.tag in _HEADINGS)


@lru_cache(maxsize=1024)
def label_key(text: str) -> str:
    """What is left of a label when its case and punctuation are set aside."""
    return " ".join(_WORDS.findall(scrub(text).casefold()))


def split_label(text: str) -> tuple[str, str] | None:
    """The label and the value in a text such as ``Price: $4.50``."""
    return (
        (found[1].strip(), found[2])
        if (found := _LEADING_LABEL.fullmatch(text)) and found[1].isprintable()
        else None
    )


def label_keys(page: Page) -> set[str]:
    """The texts on a page that are short enough to be labels, as labels are compared."""
    return {label_key(text) for text in page.texts if len(text) <= _MAX_LABEL}


def label_words(label: Label | None) -> dict[str, float]:
    """The words of a label that is bound to its value, weighted as those of a close wrapping are."""
    return dict.fromkeys(words_in(label.key), 0.8) if label and label.is_bound else {}


def label_of(hit: Hit, scope: Element) -> Label | None:
    """The heading of the hit's column or else, if it is short, the text just before the hit."""
    if hit.prefix:
        return Label(Hit(hit.element, hit.prefix, is_text=True), hit)
    if heading := _heading(hit.element):
        return Label(heading, hit, is_heading=True)
    before = _text_before(hit, scope)
    return Label(before, hit) if before and len(before.value) <= _MAX_LABEL else None


def _heading(element: Element) -> Hit | None:
    cell = next((e for e in lineage(element, 4) if e.tag in ("td", "th")), None)
    table = None if cell is None else next(cell.iterancestors("table"), None)
    if (
        cell is None
        or table is None
        or (first := next(table.iter("tr"), None)) is None
        or first is cell.getparent()
    ):
        return None
    headings = list(islice(first.iterchildren("*"), _MAX_COLUMNS))
    if len(headings) < 2 or not (
        next(first.iterancestors()).tag == "thead" or all(h.tag == "th" for h in headings)
    ):
        return None
    column = sum(map(_span, islice(cell.itersiblings("td", "th", preceding=True), _MAX_COLUMNS)))
    for heading in headings:
        if (column := column - _span(heading)) < 0:
            return Hit(heading, text) if (text := normalize_text(heading.text_content())) else None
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
    """The last text inside the element's parent that comes before the element."""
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
    inside = list(islice(walk(element), 12))
    if len(inside) == 12:  # A whole block is no label, but it does stand between a value and one.
        return Hit(element, "-" * (_MAX_LABEL + 1)) if element.text_content().strip() else None
    return next(
        (
            hit
            for e in reversed(inside)
            for hit in reversed([*text_hits(e)])
            if _is_wordy(hit.value)
        ),
        None,
    )


def _wordy(text: str | None) -> str:
    """The text, tidied, if it has a letter or a digit."""
    return value if text and not text.isspace() and _is_wordy(value := normalize_text(text)) else ""


def _is_wordy(text: str) -> bool:
    return any(map(str.isalnum, text))


def tag_path(element: Element) -> tuple[str, ...]:
    """The element's tag, then those of its nearest ancestors."""
    return tuple(str(step.tag) for step in lineage(element, 8))
