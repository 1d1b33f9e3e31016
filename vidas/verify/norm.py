"""What is normal for one field's values, and the ways in which a single value departs from it."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator, Mapping, Sequence

from vidas.verify.shape import Shape
from vidas.verify.signs import Sign

_MARKUP = re.compile(r"</[a-zA-Z][\w:-]*>|<[a-zA-Z][\w:-]*(?:\s[^<>]*=|\s?/?>)|<!--|&(?:[a-zA-Z]{2,8}|#x?[\da-fA-F]+);")
# UTF-8 read as Latin-1 or Windows-1252 gives a lead byte and its continuation bytes; the reverse gives U+FFFD.
_CONTINUATION = "[\x80-\xbf" + bytes(range(0x80, 0xA0)).decode("cp1252", "ignore") + "]"
_GARBLED = re.compile(f"\ufffd|[\xc2-\xc5\xce-\xd1\xd7-\xdb]{_CONTINUATION}|[\xe0-\xf0]{_CONTINUATION}{{2}}")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*|^(?:True|False)$")
_PIECE = re.compile(r"[^\s:：]*[:：]|[^\s:：]+")
_COLONS = (":", "：")
#: A label is at most this many words.
_AFFIX_WORDS = 4
#: A value has something joined to it if it is this much more likely without it, as a log ratio.
_GAIN = 4.0
#: A value is short if it is shorter than all but this share of the field's.
_SHORTEST = 0.1
#: A field is an enumeration if it has no more values than this, each seen several times.
_MAX_CHOICES, _TIMES_SEEN = 8, 3


class Norm:
    """`texts` define the field. `later` ones, from runs that raised no alarm, only widen what is not unlike it."""

    def __init__(self, texts: Sequence[str], later: Sequence[str] = ()) -> None:
        self.shape = Shape(texts)
        self._wider = Shape([*texts, *later]) if later else self.shape
        self._forms = {(_form(text), len(text) + slack) for text in texts for slack in (-1, 0, 1)}
        pieces = [_PIECE.findall(_form(text)) for text in texts]
        self._edges = {side: {own[side] for own in pieces} for side in (0, -1)}
        self._short = sorted(map(len, texts))[int(_SHORTEST * len(texts))]
        self.is_enumeration = len(set(texts)) <= min(_MAX_CHOICES, len(texts) / _TIMES_SEEN)

    def knows(self, text: str) -> bool:
        """Whether the field has held `text`, give or take its numbers."""
        return (_form(text), len(text)) in self._forms

    def signs(self, text: str, previous: str) -> Iterator[tuple[Sign, str]]:
        """The signs that show in an unknown `text` itself, each with its detail. `previous` came before it."""
        if text.endswith(_COLONS):
            yield Sign.LABEL, ""
        if affix := self._affix(text, previous, 0) or self._affix(text, previous, -1):
            yield Sign.AFFIX, affix
        if len(text) < self._short:
            yield Sign.SHORT, ""
        if not self._wider.fits(text):
            yield Sign.UNLIKE, ""

    def neighbour(self, text: str, others: Mapping[str, str], starts: Container[str], ends: Container[str]) -> str:
        """The field among `others` whose text is joined to `text`, if any. `starts` and `ends` belong there."""
        for path, other in others.items():
            if other in text and other != text:
                rest = text if path in ends else text.removesuffix(other)
                rest = rest if path in starts or rest != text else text.removeprefix(other)
                if rest != text and self._gain(text, rest.strip()) > 0:
                    return path
        return ""

    def _affix(self, text: str, previous: str, side: int) -> str:
        """The words that are new to the field, shared with the previous value, and better taken off."""
        if not previous or text[side] != previous[side]:
            return ""
        pieces = list(_PIECE.finditer(text))[:: 1 if side == 0 else -1]
        if _form(pieces[0][0]) in self._edges[side]:
            return ""
        best, most = "", _GAIN
        for piece, following in zip(pieces[:_AFFIX_WORDS], pieces[1:], strict=False):
            affix = text[: piece.end()] if side == 0 else text[piece.start() :]
            rest = text[piece.end() :] if side == 0 else text[: piece.start()]
            if not (previous.startswith(affix) if side == 0 else previous.endswith(affix)):
                break
            gain = self._gain(text, rest.strip())
            gain += _GAIN * (_form(following[0]) in self._edges[side]) + _GAIN * affix.endswith(_COLONS)
            if gain > most:
                best, most = affix, gain
        return best

    def _gain(self, text: str, rest: str) -> float:
        return self.shape.log_likelihood(rest) - self.shape.log_likelihood(text)


def blemishes(text: str) -> Iterator[tuple[Sign, str]]:
    """The signs that need no norm to be seen."""
    if not text.isascii() and _GARBLED.search(text):
        yield Sign.GARBLED, ""
    if ("<" in text or "&" in text) and _MARKUP.search(text):
        yield Sign.MARKUP, ""
    if " " not in text:
        yield Sign.ONE_WORD, ""


def _form(text: str) -> str:
    return _NUMBER.sub("0", text)
