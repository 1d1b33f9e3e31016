"""A normal form for XPath, by which two spellings of one expression are recognised."""

from __future__ import annotations

import re

_TOKEN = re.compile(r"""'[^']*'|"[^"]*"|//|::|\.\.|[!<>]=|\d*\.\d+|\w[\w.-]*|\S""")
#: Each spelling with its shorter equal. They apply to tokens with a space on each side.
_ABBREVIATIONS = tuple(
    (re.compile(pattern), short)
    for pattern, short in (
        (r" child :: ", " "),
        (r" attribute :: ", " @ "),
        (r" self :: node \( \)(?= (?!\[))", " ."),
        (r" parent :: node \( \)(?= (?!\[))", " .."),
        (r" / descendant-or-self :: (?:node \( \)|\*) / ", " // "),
        (r"^ descendant-or-self :: (?:node \( \)|\*) / ", " . // "),
        (r"^ descendant-or-self :: text \( \) $", " . // text ( ) "),
        (r" / descendant-or-self :: text \( \) $", " // text ( ) "),
        (r" position \( \) = (\d+) \]", r" \1 ]"),
        (r"(?<= )(?:\. / )+", ""),
        (r"(?: / \.)+(?= (?:/|$))", ""),
    )
)
_POSITIONAL = re.compile(r"\[ \d|position \(|last \(")
_FROM_ROOT = re.compile(r"^ (?:\. //|descendant-or-self ::) ")


def normal_form(xpath: str, *, at_root: bool = False) -> str:
    """Return a text that is the same for the usual ways of spelling one XPath.

    With `at_root`, it runs on a whole page, where ``//p``, ``.//p`` and CSS's ``p`` are the same.

    >>> normal_form("./child::b[@id = 'x']/text()") == normal_form('b[@id="x"]/text()')
    True
    """
    text = f" {' '.join(map(_normal_token, _TOKEN.findall(xpath)))} "
    for pattern, short in _ABBREVIATIONS:
        text = pattern.sub(short, text)
    # On the descendant axes a position counts all matches, and after ``//`` only the siblings.
    has_position = _POSITIONAL.search(text)
    if not has_position:
        text = re.sub(r"^ descendant :: ", " . // ", text.replace(" / descendant :: ", " // "))
    if at_root and not (has_position and text.startswith(" descendant")):
        text = _FROM_ROOT.sub(" // ", text)
    return text


def _normal_token(token: str) -> str:
    """A string becomes one word, so that no abbreviation applies inside it."""
    is_string = len(token) > 1 and token[0] in "'\""
    return f"'{token[1:-1].encode(errors='replace').hex()}'" if is_string else token
