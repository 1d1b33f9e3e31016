"""A window that slides over a feed's text. A reader looks ahead in it for one item, and then takes or skips that."""

from __future__ import annotations

import re
from collections.abc import Iterable

from vidas.feeds.decoding import UNDECODABLE
from vidas.feeds.entries import BadLine, Item, Unreadable

#: The most characters in one item. It bounds the window, and so the memory.
MAX_ITEM = 5_000_000
#: The most characters that are skipped in search of the next item, before the file is given up.
MAX_SKIP = 20 * MAX_ITEM
#: No pattern needs to see further than this.
_REACH = 4096


class Window:
    def __init__(self, file: str, pieces: Iterable[str]) -> None:
        self._file = file
        self._pieces = iter(pieces)
        #: What is still to be read is `text` from `start` on, which is on line `line` of the file.
        self.text, self.start, self.line = "", 0, 1
        #: Why the text ended before the file did.
        self.failure: Unreadable | None = None

    def __len__(self) -> int:
        return len(self.text) - self.start

    def widen(self) -> bool:
        """See twice as far, unless the text ends here. Raises `Unreadable` past the limit on an item."""
        self._check_length(len(self))
        return self._fill(min(2 * len(self), MAX_ITEM) + _REACH)

    def peek(self, length: int) -> str:
        self._fill(length)
        return self.text[self.start : self.start + length]

    def match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        self._fill(_REACH)
        return pattern.match(self.text, self.start)

    def until(self, pattern: re.Pattern[str], offset: int = 0) -> str:
        """The text from `offset` through the next match of `pattern`, or to the end. It is not taken."""
        while not (found := pattern.search(self.text, self.start + offset)) and self.widen():
            pass
        end = found.end() if found else len(self.text)
        self._check_length(end - self.start)
        return self.text[self.start + offset : end]

    def advance(self, length: int) -> None:
        self.line += self.text.count("\n", self.start, self.start + length)
        self.start += length

    def skip_through(self, pattern: re.Pattern[str]) -> None:
        """Move past the next match of `pattern`, or to the end."""
        skipped = 0
        while not (found := pattern.search(self.text, self.start)):
            passed = max(0, len(self) - _REACH)
            self.advance(passed)
            if (skipped := skipped + passed) > MAX_SKIP:
                cause = (
                    f"no item starts in the next {MAX_SKIP:,} characters, so the rest was not read"
                )
                self._pieces, self.failure = (
                    iter(()),
                    Unreadable(cause, "Check that this is a feed."),
                )
            if not self._fill(2 * _REACH):
                break
        self.advance(found.end() - self.start if found else len(self))

    def take(self, length: int, fields: object) -> Item:
        """Move past `length` characters that were read as `fields`. Raises `Unreadable` if they are not sound."""
        self._check_length(length)
        self.check_decoded(length)
        item = Item(self.line, fields)
        self.advance(length)
        return item

    def check_decoded(self, length: int) -> None:
        if (index := self.text.find(UNDECODABLE, self.start, self.start + length)) >= 0:
            raise Unreadable(
                "some bytes are not in the file's encoding",
                "Name the encoding with --encoding, or mend the line.",
                lines_down=self.text.count("\n", self.start, index),
            )

    def bad_line(self, error: Unreadable) -> BadLine:
        return BadLine(self._file, self.line + error.lines_down, error.cause, error.fix)

    def _check_length(self, length: int) -> None:
        if length > MAX_ITEM:
            raise Unreadable(
                f"the item is longer than {MAX_ITEM:,} characters",
                "Export it without its largest field.",
            )

    def _fill(self, wanted: int) -> bool:
        """Read on until `wanted` characters are in view. Returns whether any more came."""
        pieces, length = [], len(self)
        try:
            while length < wanted and (piece := next(self._pieces, None)) is not None:
                pieces.append(piece)
                length += len(piece)
        except Unreadable as error:
            self.failure = error
        if length == len(self):
            return False
        self.text, self.start = "".join([self.text[self.start :], *pieces]), 0
        return True
