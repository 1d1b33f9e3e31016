"""A wrapper: where a crawl starts, which links it follows and what it takes from the pages."""

from __future__ import annotations

from dataclasses import dataclass, field

from vidas.documents.query import Expression


@dataclass(frozen=True, slots=True)
class Rule:
    expression: Expression
    #: ``file:line``, if it was read from a file.
    place: str = field(default="", compare=False)


@dataclass(frozen=True, slots=True)
class Cut:
    """Which part of a text is the value, or the values."""

    after: str = ""
    before: str = ""
    split: str = ""

    def apply(self, text: str) -> list[str]:
        text = text.partition(self.after)[2] if self.after else text
        text = text.partition(self.before)[0] if self.before else text
        return [
            part.strip()
            for part in (text.split(self.split) if self.split else [text])
            if part.strip()
        ]


@dataclass(frozen=True, slots=True)
class Field:
    """A value or, if it has `fields`, a record. A record with no rule only groups its fields."""

    name: str
    rule: Rule | None = None
    many: bool = False
    is_link: bool = False
    cut: Cut = field(default_factory=Cut)
    fields: tuple[Field, ...] = ()


@dataclass(frozen=True, slots=True)
class Wrapper:
    fields: tuple[Field, ...]
    start: tuple[str, ...] = ()
    #: From one list page to others.
    pager: Rule | None = None
    #: From the list pages to those with the items. Without it, the items are on the list pages.
    links: Rule | None = None
    #: One item for each hit, instead of one for the page.
    rows: Rule | None = None
