"""What reading a feed gives: items, the lines that are not items, and remarks on what had to be guessed."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Item:
    line: int
    fields: object


@dataclass(frozen=True, slots=True)
class BadLine:
    file: str
    line: int
    cause: str
    fix: str


@dataclass(frozen=True, slots=True)
class Note:
    text: str


Entry = Item | BadLine | Note


class Unreadable(Exception):
    """The text at hand is not an item. The fault is `lines_down` from where it starts."""

    def __init__(
        self, cause: str, fix: str = "Mend the line or remove it.", *, lines_down: int = 0
    ) -> None:
        self.cause, self.fix, self.lines_down = cause, fix, lines_down


def cut_short(where: str) -> Unreadable:
    return Unreadable(
        f"the feed is cut short {where}",
        "Let the crawl or the download finish, or export it again.",
    )
