"""Quoting and compiling XPath, and recognising two spellings of one expression."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from lxml import etree

from vidas.documents.json.from_script import NAME, from_script

# Like parsel's has-class, it has to be known to the whole process, as parsel runs repairs too.
etree.FunctionNamespace(None)[NAME] = from_script

_CALL = re.compile(r"\s*(normalize-space|string)\((.+)\)\s*", re.DOTALL)
_CUT = re.compile(r'normalize-space\(substring-after\((.+), "([^"]+)"\)\)', re.DOTALL)
_NAMESPACES = {"re": "http://exslt.org/regular-expressions", "set": "http://exslt.org/sets"}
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


def literal(text: str) -> str:
    """Return `text` as an XPath string, whatever quotes it holds."""
    if '"' not in text:
        return f'"{text}"'
    if "'" not in text:
        return f"'{text}'"
    return "concat(" + ", '\"', ".join(f'"{part}"' for part in text.split('"')) + ")"


class CompiledXPath(NamedTuple):
    """A path, with the function that was called on it and the prefix that was cut from its text."""

    path: etree.XPath
    function: str | None = None
    prefix: str = ""

    def find(self, scope: etree._Element, variables: Mapping[str, Any]) -> Any:
        """Return what the path gives under `scope`."""
        try:
            return self.path(scope, **variables)
        except etree.XPathError:
            # An evaluator keeps a log of all its errors, which only ends with the evaluator.
            compile_xpath.cache_clear()
            raise


@lru_cache(maxsize=4096)
def compile_xpath(xpath: str) -> CompiledXPath:
    """Compile `xpath`, or the path inside a call that would hide where its text comes from."""
    namespaces = {prefix: uri for prefix, uri in _NAMESPACES.items() if f"{prefix}:" in xpath}
    # The patterns also match two calls, as in ``string(a) = string(b)``.
    with suppress(etree.XPathSyntaxError):
        if cut := _CUT.fullmatch(xpath):
            return CompiledXPath(
                etree.XPath(cut[1], namespaces=namespaces), "normalize-space", cut[2]
            )
        if call := _CALL.fullmatch(xpath):
            return CompiledXPath(etree.XPath(call[2], namespaces=namespaces), call[1])
    return CompiledXPath(etree.XPath(xpath, namespaces=namespaces))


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
    """Return a string as one word, so that no abbreviation applies inside it."""
    is_string = len(token) > 1 and token[0] in "'\""
    return f"'{token[1:-1].encode(errors='replace').hex()}'" if is_string else token
