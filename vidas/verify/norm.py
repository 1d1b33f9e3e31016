"""What is normal for one field's values, and the ways in which a single value departs from it."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from vidas.verify.checks import Check
from vidas.verify.features import Shape
from vidas.verify.items import MAX_LENGTH

_MARKUP = re.compile(
    r"</[a-zA-Z][\w:-]*>|<[a-zA-Z][\w:-]*(?:\s[^<>]*=|\s?/?>)|<!--|&(?:[a-zA-Z]{2,8}|#x?[\da-fA-F]+);"
)
# UTF-8 read as Latin-1 or Windows-1252 shows a lead byte and its continuation bytes; the reverse shows U+FFFD.
_CONTINUATION = "[\x80-\xbf" + bytes(range(0x80, 0xA0)).decode("cp1252", "ignore") + "]"
_GARBLED = re.compile(
    f"\ufffd|[\xc2-\xc5\xce-\xd1\xd7-\xdb]{_CONTINUATION}|[\xe0-\xf0]{_CONTINUATION}{{2}}"
)
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_URL = re.compile(r"(?:https?:)?(//[^\s/]+|(?=/))[^\s?#]*?(\.[a-z]{2,4})?(?:[?#]\S*)?")
#: A word, or a label up to its colon: not every script puts a space there.
_PIECE = re.compile(r"[^\s:：]*[:：](?!//)|[^\s:：]+(?:://\S*)?|\S")
_COLONS = (":", "：")
_ELLIPSES = ("...", "…")
_START, _END = 0, -1

#: A value is known if one of the same form came within this many characters of its length.
_KNOWN = 1
#: It is not odd within this many: from 9.99 to 1,299.00 is only another shelf of the same shop.
_NEAR = 4
#: A value is alien if this many of its 24 features fall outside everything seen.
_ALIEN = 9
#: A value is short if it is shorter than all but this share of the field's.
_SHORTEST = 0.1
#: What is joined to a value is at most this many words.
_AFFIX_WORDS = 4
#: And the value is this much more likely without it, as a log ratio. A colon, or a usual word next, is a hint.
_GAIN, _HINT = 1.5, 4.0
#: A field is an enumeration if it has no more values than this, each seen several times.
_MAX_CHOICES, _TIMES_SEEN = 8, 3
#: A field is constant within a run, as a crawl's date is, if no more than this share of its values are a change.
_CHANGES = 0.1


class Norm:
    """`texts` define the field. `later` ones let it drift, but not so far as to become alien to `texts`."""

    def __init__(self, texts: Sequence[str], later: Sequence[str] = ()) -> None:
        self.shape = Shape(texts)
        self._drifted = Shape([*texts, *later]) if later else self.shape
        self._lengths: dict[str, set[int]] = {}
        for form, length in map(_form, texts):
            self._lengths.setdefault(form, set()).add(length)
        pieces = [_PIECE.findall(text) for text in texts]
        self._edges = {side: {_form(own[side])[0] for own in pieces} for side in (_START, _END)}
        self._short = sorted(map(len, texts))[int(_SHORTEST * len(texts))]
        changes = sum(one != other for one, other in pairwise(texts))
        self.is_constant = changes <= min(_MAX_CHOICES, _CHANGES * len(texts))
        self.is_enumeration = len(set(texts)) <= min(_MAX_CHOICES, len(texts) / _TIMES_SEEN)

    def knows(self, text: str, *, slack: int = _KNOWN) -> bool:
        """Whether the field has held `text`, give or take its numbers."""
        form, length = _form(text)
        return form in self._lengths and not self._lengths[form].isdisjoint(
            range(length - slack, length + slack + 1)
        )

    def is_near(self, text: str) -> bool:
        return self.knows(text, slack=_NEAR)

    def signs(self, text: str, previous: str) -> Iterator[tuple[Check, str]]:
        """The signs that show in a `text` that is not near any known, each with its detail."""
        if text.endswith(_COLONS):
            yield Check.LABEL, ""
        if affix := self._affix(text, previous, _START) or self._affix(text, previous, _END):
            yield Check.AFFIX, affix
            if affix.endswith(_COLONS) and text.startswith(affix):
                yield Check.LABELLED, affix
        # Different texts of one length have been cut to fit.
        if text.endswith(_ELLIPSES) or (
            len(previous) == len(text) < MAX_LENGTH and _form(previous) != _form(text)
        ):
            yield Check.CLIPPED, ""
        if len(text) < self._short:
            yield Check.SHORT, ""
        if not self.shape.fits(text):
            if not self._drifted.fits(text):
                yield Check.UNLIKE, ""
            if not self.is_enumeration and self.shape.novelty(text) >= _ALIEN:
                yield Check.ALIEN, ""

    def neighbour(
        self,
        text: str,
        others: Iterable[tuple[str, str]],
        starts: Container[str],
        ends: Container[str],
    ) -> str:
        """The path among `others` whose text is joined to `text`, if any. `starts` and `ends` belong there."""
        for path, other in others:
            if other in text and other != text:
                rest = text if path in ends else text.removesuffix(other)
                if rest == text and path not in starts:
                    rest = text.removeprefix(other)
                if rest != text and not self.knows(text) and self._gain(text, rest) > 0:
                    return path
        return ""

    def _affix(self, text: str, previous: str, side: int) -> str:
        """The words at one end of `text` that are new to the field, shared with `previous`, and better taken off."""
        if not previous or text[side] != previous[side]:
            return ""
        pieces = list(_PIECE.finditer(text))[:: 1 if side == _START else -1]
        if _form(pieces[0][0])[0] in self._edges[side]:
            return ""
        best, most = "", _GAIN
        for piece, following in pairwise(pieces[: _AFFIX_WORDS + 1]):
            if side == _START:
                affix, rest = text[: piece.end()], text[piece.end() :]
            else:
                affix, rest = text[piece.start() :], text[: piece.start()]
            if not (previous.startswith(affix) if side == _START else previous.endswith(affix)):
                break
            hints = (_form(following[0])[0] in self._edges[side]) + affix.endswith(_COLONS)
            if (gain := self._gain(text, rest) + _HINT * hints) > most and self.shape.fits(
                rest.strip()
            ):
                best, most = affix, gain
        return best

    def _gain(self, text: str, rest: str) -> float:
        return self.shape.log_likelihood(rest.strip()) - self.shape.log_likelihood(text)


def blemishes(text: str) -> Iterator[tuple[Check, str]]:
    """The signs that need no norm to be seen."""
    if not text.isascii() and _GARBLED.search(text):
        yield Check.GARBLED, ""
    if ("<" in text or "&" in text) and _MARKUP.search(text):
        yield Check.MARKUP, ""
    if " " not in text:
        yield Check.ONE_WORD, ""


@lru_cache(maxsize=256)
def _form(text: str) -> tuple[str, int]:
    """What is left of `text` without the parts that are free to vary, and its length where that matters."""
    if text in ("True", "False"):
        return "True", 0
    if "/" in text and (url := _URL.fullmatch(text)):
        return f"{'//' if url[1] else '/'}*{url[2] or ''}", 0
    return _NUMBER.sub("0", text), len(text)
