"""One query in one scene, and the form that evidence about it takes."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum, auto


class Sign(StrEnum):
    CONTINUITY = auto()
    WITNESS = auto()
    VALUES = auto()
    SHAPE = auto()
    LENGTH = auto()
    STALE = auto()
    PREFIX = auto()
    VARIETY = auto()
    ADDRESSES = auto()
    PAGER = auto()
    LABEL = auto()
    WORDS = auto()
    TAGS = auto()
    TREE = auto()
    LINKED = auto()
    STRUCK = auto()
    POSITION = auto()
    BULK = auto()
    COUNT = auto()
    FILL = auto()
    WHOLE = auto()
    MIXED = auto()
    TWIN = auto()
    RIVAL = auto()


@dataclass(frozen=True, slots=True)
class Evidence:
    kind: Sign
    weight: float
    #: The same in words, for the operator.
    note: str
    #: Whether it says that these are the same values, and not just similar ones in a similar place.
    identifies: bool = False
