"""A feed's text as a stream with line numbers, and what the parsers of each format find in it."""

from __future__ import annotations

import bz2
import codecs
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain

from w3lib.encoding import html_body_declared_encoding

from vidas.files import encoding_of

#: The most characters in one item. It bounds the buffer, and so the memory.
MAX_ITEM = 5_000_000
#: The most characters that are skipped in search of the next item, before the file is given up.
_MAX_SKIP = 20 * MAX_ITEM
#: The encoding is told from this many bytes.
_SAMPLE = 5_000_000
#: No pattern needs to see more characters than this.
_LOOKAHEAD = 4096
_CHUNK = 2**16

#: Stands for bytes that the encoding does not have. No decoder gives a lone surrogate otherwise.
_UNDECODABLE = "\udcff"
codecs.register_error("vidas.undecodable", lambda error: (_UNDECODABLE, error.end))

#: What Scrapy's post-processing plugins write, by its first bytes.
_COMPRESSIONS: dict[bytes, Callable[[io.BufferedReader], io.BufferedIOBase]] = {
    rb"\x1f\x8b": lambda file: gzip.GzipFile(fileobj=file),
    rb"BZh\d1AY&SY": bz2.BZ2File,
    rb"\xfd7zXZ\0": lzma.LZMAFile,
}


@dataclass(frozen=True, slots=True)
class Item:
    """An item as it was parsed, and the line on which it starts."""

    line: int
    fields: object


@dataclass(frozen=True, slots=True)
class BadLine:
    """A place in a feed that is not an item. ``--json`` prints its fields."""

    file: str
    line: int
    cause: str
    fix: str


@dataclass(frozen=True, slots=True)
class Note:
    """A remark on something that had to be guessed."""

    text: str


Parsed = Item | BadLine | Note


class ParseError(Exception):
    """The text at hand is not an item. The fault is `lines_down` from where it starts."""

    def __init__(
        self, cause: str, fix: str = "Mend the line or remove it.", *, lines_down: int = 0
    ) -> None:
        self.cause, self.fix, self.lines_down = cause, fix, lines_down


def cut_short(where: str) -> ParseError:
    """Return the error for a feed that ends too soon."""
    return ParseError(
        f"the feed is cut short {where}",
        "Let the crawl or the download finish, or export it again.",
    )


class FeedText:
    """A buffer over a file's text, in which a parser looks ahead for an item and then takes it.

    The file is read once, so it may be a pipe. Every line end becomes ``\\n``.
    """

    def __init__(self, name: str, file: io.BufferedReader, encoding: str | None) -> None:
        self._name = name
        #: What is still to be parsed is `buffer` from `start` on, which is on line `line`.
        self.buffer, self.start, self.line = "", 0, 1
        #: Why the text ended before the file did.
        self.failure: ParseError | None = None
        chunks, sample = self._decompress(file), io.BytesIO()
        while sample.tell() < _SAMPLE and (chunk := next(chunks, None)):
            sample.write(chunk)
        stated = encoding or _xml_encoding(sample.getvalue())
        self.encoding = stated or encoding_of(sample.getvalue())
        self.is_guess = not stated and not self.encoding.startswith("utf")
        sample.seek(0)
        self._pieces = self._decode(chain(iter(lambda: sample.read(_CHUNK), b""), chunks))

    def __len__(self) -> int:
        return len(self.buffer) - self.start

    def read_more(self) -> bool:
        """Double the buffer, and return whether more came. Raises `ParseError` past `MAX_ITEM`."""
        _check_length(len(self))
        return self._fill(min(2 * len(self), MAX_ITEM) + _LOOKAHEAD)

    def peek(self, length: int) -> str:
        """Return the next `length` characters, or all that are left."""
        self._fill(length)
        return self.buffer[self.start : self.start + length]

    def match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """Return the match of `pattern` at the current position."""
        self._fill(_LOOKAHEAD)
        return pattern.match(self.buffer, self.start)

    def peek_through(self, pattern: re.Pattern[str], offset: int = 0) -> str:
        """Return the text from `offset` through the next match of `pattern`, or to the end."""
        while not (found := pattern.search(self.buffer, self.start + offset)) and self.read_more():
            pass
        end = found.end() if found else len(self.buffer)
        _check_length(end - self.start)
        return self.buffer[self.start + offset : end]

    def advance(self, length: int) -> None:
        """Move past `length` characters."""
        self.line += self.buffer.count("\n", self.start, self.start + length)
        self.start += length

    def skip_through(self, pattern: re.Pattern[str]) -> None:
        """Move past the next match of `pattern`, or to the end."""
        skipped = 0
        while not (found := pattern.search(self.buffer, self.start)):
            passed = max(0, len(self) - _LOOKAHEAD)
            self.advance(passed)
            if (skipped := skipped + passed) > _MAX_SKIP:
                self._pieces = iter(())
                self.failure = ParseError(
                    f"no item starts in the next {_MAX_SKIP:,} characters, "
                    "so the rest was not read",
                    "Check that this is a feed.",
                )
            if not self._fill(2 * _LOOKAHEAD):
                break
        self.advance(found.end() - self.start if found else len(self))

    def take(self, length: int, fields: object) -> Item:
        """Move past `length` characters that were parsed as `fields`, and return them as an item.

        Raises `ParseError` if they are too many, or if some could not be decoded.
        """
        _check_length(length)
        if (index := self.buffer.find(_UNDECODABLE, self.start, self.start + length)) >= 0:
            raise ParseError(
                "some bytes are not in the file's encoding",
                "Name the encoding with --encoding, or mend the line.",
                lines_down=self.buffer.count("\n", self.start, index),
            )
        item = Item(self.line, fields)
        self.advance(length)
        return item

    def bad_line(self, error: ParseError) -> BadLine:
        """Return `error` with its file and line."""
        return BadLine(self._name, self.line + error.lines_down, error.cause, error.fix)

    def _fill(self, wanted: int) -> bool:
        """Read on until `wanted` characters are in the buffer. Return whether any more came."""
        pieces, length = [], len(self)
        while length < wanted and (piece := next(self._pieces, None)) is not None:
            pieces.append(piece)
            length += len(piece)
        if length == len(self):
            return False
        self.buffer, self.start = "".join([self.buffer[self.start :], *pieces]), 0
        return True

    def _decompress(self, file: io.BufferedReader) -> Iterator[bytes]:
        try:
            head = file.peek()
            openers = (opener for magic, opener in _COMPRESSIONS.items() if re.match(magic, head))
            stream = opener(file) if (opener := next(openers, None)) else file
            # A plain read would lose the bytes that came just before an error.
            while chunk := stream.read1(_CHUNK):
                yield chunk
        except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
            cause = f"the file is damaged from here on ({error})"
            self.failure = ParseError(cause, "Copy or export it again.")

    def _decode(self, chunks: Iterator[bytes]) -> Iterator[str]:
        newlines = io.IncrementalNewlineDecoder(None, translate=True)
        try:
            for piece in codecs.iterdecode(chunks, self.encoding, "vidas.undecodable"):
                # Each file that was appended brings its own byte order mark.
                yield newlines.decode(piece).replace("\ufeff", "")
            yield newlines.decode("", final=True)
        except UnicodeError as error:
            cause = f"this is not {self.encoding} ({error})"
            self.failure = ParseError(cause, "Name its encoding with --encoding.")


def _xml_encoding(head: bytes) -> str | None:
    """Return the code page that an XML declaration names."""
    name = html_body_declared_encoding(head[:100]) if head.startswith(b"<?xml") else None
    # An editor that saves the file in a code page leaves the declaration saying UTF-8.
    return name if name and not name.startswith("utf") else None


def _check_length(length: int) -> None:
    if length > MAX_ITEM:
        raise ParseError(
            f"the item is longer than {MAX_ITEM:,} characters",
            "Export it without its largest field.",
        )
