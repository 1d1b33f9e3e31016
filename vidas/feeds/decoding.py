"""A file's bytes as text, in one pass, however they are compressed and encoded."""

from __future__ import annotations

import bz2
import codecs
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain

from vidas.feeds.entries import Unreadable

#: Stands for bytes that the encoding does not have. No decoder gives a lone surrogate otherwise.
UNDECODABLE = "\udcff"
_MARK = "vidas.undecodable"
codecs.register_error(_MARK, lambda error: (UNDECODABLE, error.end))

_CHUNK = 2**16
#: What Scrapy's post-processing plugins write, by its first bytes.
_COMPRESSIONS: dict[bytes, Callable[[io.BufferedReader], io.BufferedIOBase]] = {
    rb"\x1f\x8b": lambda file: gzip.GzipFile(fileobj=file),
    rb"BZh\d1AY&SY": bz2.BZ2File,
    rb"\xfd7zXZ\0": lzma.LZMAFile,
}
#: A byte order mark, or else the zeros around a first character in ASCII.
_SIGNATURES = {
    rb"\xef\xbb\xbf": "utf-8",
    rb"\xff\xfe\0\0|[^\0]\0\0\0": "utf-32-le",
    rb"\0\0\xfe\xff|\0\0\0[^\0]": "utf-32-be",
    rb"\xff\xfe|[^\0]\0": "utf-16-le",
    rb"\xfe\xff|\0[^\0]": "utf-16-be",
}
_DECLARATION = re.compile(rb"\s*<\?xml[^>]*\sencoding\s*=\s*[\"']([\w.-]+)")
#: The code pages that Windows saves in. The many rarer ones would only win by chance.
_CODE_PAGES = [
    "cp1252",
    "cp1250",
    "cp1251",
    "cp1253",
    "cp1254",
    "cp1255",
    "cp1256",
    "cp932",
    "gb18030",
    "cp949",
    "big5",
]
#: In Western text, letters outside ASCII stand alone or in pairs. In other scripts they make whole words.
_FOREIGN_WORD = re.compile(rb"[\x80-\xff]{3,}")


class Decoder:
    """Gives the text of `file` in pieces, with every line end as ``\\n``. Raises `Unreadable` where it is damaged."""

    def __init__(self, file: io.BufferedReader, encoding: str | None) -> None:
        self._chunks = _decompress(file)
        self.encoding = encoding
        self.is_guess = False

    def __iter__(self) -> Iterator[str]:
        newlines = io.IncrementalNewlineDecoder(None, translate=True)
        for piece in self._decode():
            # Each file that was appended brings its own byte order mark.
            yield newlines.decode(piece).replace("\ufeff", "")
        yield newlines.decode("", final=True)

    def _decode(self) -> Iterator[str]:
        chunk = next(self._chunks, b"")
        self.encoding = self.encoding or _stated(chunk)
        while not self.encoding and chunk.isascii():  # The choice can wait until it matters.
            if not chunk:
                return
            yield chunk.decode()
            chunk = next(self._chunks, b"")
        if not self.encoding:
            self.encoding = _guess(chunk)
            self.is_guess = self.encoding != "utf-8"
        decoder = codecs.getincrementaldecoder(self.encoding)(_MARK)
        try:
            yield from map(decoder.decode, chain([chunk], self._chunks))
            yield decoder.decode(b"", final=True)
        except UnicodeError as error:
            raise Unreadable(
                f"this is not {self.encoding} ({error})", "Name its encoding with --encoding."
            ) from None


def is_encoding(name: str) -> bool:
    with suppress(LookupError, ValueError):
        "a".encode(name)
        return True
    return False


def _decompress(file: io.BufferedReader) -> Iterator[bytes]:
    chunk = bytearray()
    try:
        head = file.peek()
        stream = next(
            (opener(file) for magic, opener in _COMPRESSIONS.items() if re.match(magic, head)), file
        )
        while piece := stream.read1(
            _CHUNK
        ):  # A plain read would lose the bytes that came just before an error.
            chunk += piece
            if len(chunk) >= _CHUNK:
                yield bytes(chunk)
                chunk.clear()
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        if chunk:
            yield bytes(chunk)
        raise Unreadable(
            f"the file is damaged from here on ({error})", "Copy or export it again."
        ) from None
    if chunk:
        yield bytes(chunk)


def _stated(head: bytes) -> str | None:
    for signature, encoding in _SIGNATURES.items():
        if re.match(signature, head):
            return encoding
    declared = found[1].decode() if (found := _DECLARATION.match(head)) else "utf-8"
    # An editor saves a file in another encoding and leaves the declaration as it was, which is nearly always UTF.
    return declared if is_encoding(declared) and not declared.lower().startswith("utf") else None


def _guess(sample: bytes) -> str:
    text = codecs.getincrementaldecoder("utf-8")(_MARK).decode(sample)
    wrong, outside_ascii = text.count(UNDECODABLE), len(text) - len(text.encode("ascii", "ignore"))
    if 2 * wrong <= outside_ascii:
        return "utf-8"
    if 2 * sum(map(len, _FOREIGN_WORD.findall(sample))) < outside_ascii:
        return "cp1252"
    from charset_normalizer import from_bytes

    whole_lines = sample.rpartition(b"\n")[0] or sample
    telling = b" ".join(run for run in re.split(rb"[\0-\x3f]+", whole_lines) if not run.isascii())
    best = from_bytes(telling, cp_isolation=_CODE_PAGES).best()
    return best.encoding if best else "cp1252"
