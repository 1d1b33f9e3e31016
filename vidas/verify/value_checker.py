"""The default method's checks of single values, against what is normal for each field."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise

from vidas.verify.checks import Check
from vidas.verify.features import Shape
from vidas.verify.field_classifier import FieldClassifier
from vidas.verify.quantities import number_of, numbers_in

_MARKUP = re.compile(
    r"</[a-zA-Z][\w:-]*>|<[a-zA-Z][\w:-]*(?:\s[^<>]*=|\s?/?>)|<!--"  # A tag or a comment,
    r"|&(?:[a-zA-Z]{2,8}|#x?[\da-fA-F]+);"  # or an entity.
)
# UTF-8 read as Latin-1 or Windows-1252 shows a lead byte and its continuation bytes. The reverse
# mistake shows U+FFFD.
_CONTINUATION = "[\x80-\xbf" + bytes(range(0x80, 0xA0)).decode("cp1252", "ignore") + "]"
_GARBLED = re.compile(
    f"\ufffd|[\xc2-\xc5\xce-\xd1\xd7-\xdb]{_CONTINUATION}|[\xe0-\xf0]{_CONTINUATION}{{2}}"
)
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
#: Its groups are the host, if there is one, and the file's extension.
_URL = re.compile(r"(?:https?:)?(//[^\s/]+|(?=/))[^\s?#]*?(\.[a-z]{2,4})?(?:[?#]\S*)?")
#: A word, or a label up to its colon: not every script puts a space there.
_WORD = re.compile(r"[^\s:：]*[:：](?!//)|[^\s:：]+(?:://\S*)?|\S")
_COLONS = (":", "：")
_ELLIPSES = ("...", "…")
#: The two ends of a text, as indices.
_START, _END = 0, -1

#: A value is known if one of the same pattern came within this many characters of its length.
_KNOWN = 1
#: It is near a known one within this many: 1,299.00 is as good a price as 9.99.
_NEAR = 4
#: A value is very unlike the field's if this many of its 24 features fall outside everything seen.
_VERY_UNLIKE = 9
#: A value is short if it is shorter than all but this share of the field's.
_SHORTEST = 0.1
#: Text that is joined to a value has at most this many words.
_JOINED_WORDS = 4
#: The value must be this much more likely without that text, as a log ratio. Each hint adds to
#: the ratio: the text ends in a colon, or the word next to it is usual at that end of the field.
_MIN_GAIN, _HINT = 1.5, 4.0
#: A field is an enumeration if it has no more values than this, each seen this often on average.
_MAX_CHOICES, _TIMES_SEEN = 8, 3
#: A field is constant within a run, as a crawl's date is, if at most this share of values change.
_CHANGES = 0.1


class ValueChecker:
    """Finds the checks that values fail, by their own field's model and by the other fields'.

    It learns from the `texts` of each field, and from `later` ones how the field has drifted.
    """

    def __init__(
        self,
        texts: Mapping[str, Sequence[str]],
        later: Mapping[str, Sequence[str]],
        classifiers: dict[str, FieldClassifier],
    ) -> None:
        self.fields = {path: FieldModel(own, later.get(path, ())) for path, own in texts.items()}
        self._classifiers = classifiers

    def check(self, path: str, texts: Sequence[str], previous: str = "") -> list[dict[Check, str]]:
        """Return the checks that each of a field's `texts` fails, with their details.

        The texts came in this order, after `previous`.
        """
        field = self.fields[path]
        unknown = [text for text in texts if not field.knows(text)]
        guesses = dict(zip(unknown, self._classifiers[path].guess(path, unknown), strict=True))
        results = []
        for text in texts:
            failed = dict.fromkeys(check_characters(text), "")
            is_unusual = text in guesses and not field.knows(text, slack=_NEAR)
            if is_unusual:
                failed.update(field.check(text, previous))
            guess = guesses.get(text, path)
            if guess != path and self.fields[guess].is_in_range(text) and not field.is_own(text):
                other = self.fields[guess]
                # A constant may take a new value that another field happens to know, as dates do.
                if other.knows(text) and not (field.is_constant and text == previous):
                    failed[Check.OTHER_FIELD] = failed[Check.LIKE_OTHER_FIELD] = guess
                elif is_unusual and other.shape.fits(text):
                    failed[Check.LIKE_OTHER_FIELD] = guess
            results.append(failed)
            previous = text
        return results

    def joined_field(
        self, path: str, item: Mapping[str, str], starts: Container[str], ends: Container[str]
    ) -> str:
        """Return the path of another field of `item` whose text is joined to this one's, if any.

        The fields in `starts` and `ends` usually begin and end this one, so they belong there.
        """
        field, text = self.fields[path], item[path]
        for peer in self._classifiers[path].fields:
            other = item.get(peer)
            if not other or other not in text or other == text:
                continue
            if peer not in ends and text.endswith(other):
                rest = text.removesuffix(other)
            elif peer not in starts and text.startswith(other):
                rest = text.removeprefix(other)
            else:
                continue
            if not field.knows(text) and field.gain(text, rest) > 0:
                return peer
        return ""


class FieldModel:
    """What is normal for one field's values.

    `texts` define the field. `later` ones let it drift, but not to become very unlike `texts`.
    """

    def __init__(self, texts: Sequence[str], later: Sequence[str] = ()) -> None:
        self.shape = Shape(texts)
        self._drifted_shape = Shape([*texts, *later]) if later else self.shape
        self._lengths: dict[str, set[int]] = {}
        # Numbers may grow longer or cross zero. Their size is judged on the whole run.
        is_numeric = bool(numbers_in(texts))
        later_numbers = [text for text in later if is_numeric and number_of(text) is not None]
        numbers = numbers_in([*texts, *later_numbers])
        self._range = (min(numbers), max(numbers)) if numbers else None
        for pattern, length in map(_pattern, [*texts, *later_numbers]):
            self._lengths.setdefault(pattern, set()).add(length)
        words = [_WORD.findall(text) for text in texts]
        self._end_words = {end: {_pattern(own[end])[0] for own in words} for end in (_START, _END)}
        lengths = sorted(map(len, texts))
        self._short = lengths[int(_SHORTEST * len(texts))]
        self._long = lengths[len(texts) * 3 // 4] - _KNOWN
        [(length, times)] = Counter(map(len, texts)).most_common(1)
        #: The length that most values have, as hashes and other ids do.
        self._fixed_length = length if times > len(texts) / 2 else 0
        changes = sum(one != other for one, other in pairwise(texts))
        self.is_constant = changes <= min(_MAX_CHOICES, _CHANGES * len(texts))
        self.is_enumeration = len(set(texts)) <= min(_MAX_CHOICES, len(texts) / _TIMES_SEEN)

    def knows(self, text: str, *, slack: int = _KNOWN) -> bool:
        """Return whether the field has held `text`, give or take its numbers."""
        pattern, length = _pattern(text)
        lengths = self._lengths.get(pattern)
        return bool(lengths and not lengths.isdisjoint(range(length - slack, length + slack + 1)))

    def is_own(self, text: str) -> bool:
        """Return whether `text` is figures in the field's very shape, as 9:30 AM is for 2:15 PM."""
        return 2 * sum(map(str.isdigit, text)) >= len(text) and not self.shape.novelty(text)

    def is_in_range(self, text: str) -> bool:
        """Return False for a number that is far outside the range of a field of numbers."""
        if self._range is None or (number := number_of(text)) is None:
            return True
        lowest, highest = self._range
        return lowest - (highest - lowest) <= number <= highest + (highest - lowest)

    def check(self, text: str, previous: str) -> Iterator[tuple[Check, str]]:
        """Yield each check that `text` fails, with its detail. `text` is near no known value."""
        if text.endswith(_COLONS):
            yield Check.LABEL, ""
        joined = self._joined(text, previous, _START) or self._joined(text, previous, _END)
        if joined:
            yield Check.TEXT_JOINED, joined
            if joined.endswith(_COLONS) and text.startswith(joined):
                yield Check.LABEL_JOINED, joined
        if text.endswith(_ELLIPSES) or self._is_cut_to_fit(text, previous):
            yield Check.CLIPPED, ""
        if len(text) < self._short:
            yield Check.SHORT, ""
        if not self.shape.fits(text):
            if not self._drifted_shape.fits(text):
                yield Check.UNLIKE, ""
            if not self.is_enumeration and self.shape.novelty(text) >= _VERY_UNLIKE:
                yield Check.VERY_UNLIKE, ""

    def _is_cut_to_fit(self, text: str, previous: str) -> bool:
        """Return whether two texts are of one length, which many of the field's values exceed."""
        if not len(previous) == len(text) < self._long or len(text) == self._fixed_length:
            return False
        last_word, other = (_WORD.findall(own)[_END] for own in (text, previous))
        is_whole = last_word == other or self._is_usual_at(_END, last_word)
        return not is_whole and _pattern(previous) != _pattern(text)

    def gain(self, text: str, rest: str) -> float:
        """Return how much likelier a value `rest` is than the whole `text`, as a log ratio."""
        return self.shape.log_likelihood(rest.strip()) - self.shape.log_likelihood(text)

    def _joined(self, text: str, previous: str, end: int) -> str:
        """Return the words at one `end` of `text` that seem to be joined to the real value.

        They are new to the field, `previous` has them too, and the value is likelier without them.
        """
        if not previous or text[end] != previous[end]:
            return ""
        words = list(_WORD.finditer(text))
        if end == _END:
            words.reverse()
        if self._is_usual_at(end, words[0][0]):
            return ""
        best, best_gain = "", _MIN_GAIN
        for word, following in pairwise(words[: _JOINED_WORDS + 1]):
            if end == _START:
                joined, rest = text[: word.end()], text[word.end() :]
            else:
                joined, rest = text[word.start() :], text[: word.start()]
            is_shared = previous.startswith(joined) if end == _START else previous.endswith(joined)
            if not is_shared:
                break
            hints = self._is_usual_at(end, following[0]) + joined.endswith(_COLONS)
            gain = self.gain(text, rest) + _HINT * hints
            if gain > best_gain and self.shape.fits(rest.strip()):
                best, best_gain = joined, gain
        return best

    def _is_usual_at(self, end: int, word: str) -> bool:
        return _pattern(word)[0] in self._end_words[end]


def check_characters(text: str) -> Iterator[Check]:
    """Yield the checks that `text` fails whatever its field is."""
    if not text.isascii() and _GARBLED.search(text):
        yield Check.GARBLED
    if ("<" in text or "&" in text) and _MARKUP.search(text):
        yield Check.MARKUP
    if " " not in text:
        yield Check.ONE_WORD


@lru_cache(maxsize=256)
def _pattern(text: str) -> tuple[str, int]:
    """Return `text` without the parts that are free to vary, and its length where that matters.

    >>> _pattern("$1,299.00"), _pattern("https://shop.example/lamp.jpg")
    (('$0', 9), ('//*.jpg', 0))
    """
    if text in ("True", "False"):
        return "True", 0
    if "/" in text and (url := _URL.fullmatch(text)):
        host, extension = url.groups("")
        return f"{'//' if host else '/'}*{extension}", 0
    return _NUMBER.sub("0", text), len(text)
