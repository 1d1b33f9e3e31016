"""Keeping spider arguments out of stored queries, by putting placeholders where they stand.

An argument may be a password, and a spider may pass it to XPath as a variable. Such a query holds a
placeholder, which is a slow hash of the value, and gets the value back only as it runs. A
placeholder means the same in every crawl, so all the crawls of a process share one register.
"""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable
from functools import cache
from typing import TypeAlias

from vidas.safety import scrub

Variable: TypeAlias = str | bool | int | float

_PLACEHOLDER = re.compile(r"\(argument [0-9a-f]{12}\)")
#: A shorter argument is no secret, and would be found in other values by chance.
_MIN_LENGTH = 4
#: A page's markup and wording may use such a value too, so it is left alone there.
_PLAIN_WORDS = re.compile(r"[^\W\d_]{1,11}(?: [^\W\d_]+)*|\d{1,5}")

#: The arguments of this process's spiders, longest first.
_registered: list[str | int] = []
#: Those of them that a query has taken as a variable, and that are more than plain words.
_secrets: list[str] = []


def register(arguments: Iterable[object]) -> None:
    """Note a spider's arguments, before any of its queries is made or loaded."""
    texts = {str(argument) for argument in arguments if isinstance(argument, str | int | float)}
    texts = {text for text in texts if len(text) >= _MIN_LENGTH}
    # Arguments come as text, and a spider may convert them.
    numbers = {int(text) for text in texts if re.fullmatch(r"[1-9][0-9]{0,17}", text)}
    known = {*_registered, *texts, *numbers}
    _registered[:] = sorted(known, key=lambda value: (-len(str(value)), repr(value)))


def hide_variable(value: Variable) -> Variable:
    """Return an XPath variable's value with a placeholder for each argument in it."""
    if not isinstance(value, str):
        return _use(value) if isinstance(value, int) and value in _registered else value
    return _replace(value, [text for text in _registered if isinstance(text, str)])


def reveal_variable(value: Variable) -> Variable:
    """Return an XPath variable's value as the spider gave it, if its arguments are registered."""
    if not isinstance(value, str) or not _PLACEHOLDER.search(value):
        return value
    arguments = {_placeholder(argument): argument for argument in _registered}
    return arguments.get(value, reveal(value))


def hide(text: str) -> str:
    """Return `text` with placeholders for the secrets that queries have taken."""
    return _replace(text, _secrets) if _secrets else text


def reveal(text: str) -> str:
    """Return `text` with the registered arguments back in it. Other placeholders stay."""
    if not _registered or not _PLACEHOLDER.search(text):
        return text
    arguments = {_placeholder(argument): str(argument) for argument in _registered}
    return _PLACEHOLDER.sub(lambda found: arguments.get(found[0], found[0]), text)


def hide_in_selector(text: str) -> str:
    """Return `hide(text)`, also without the arguments that stand in it as a URL's credentials."""
    if _registered and (redacted := scrub(text)) != text:
        texts = (argument for argument in _registered if isinstance(argument, str))
        text = _replace(text, [argument for argument in texts if argument not in redacted])
    return hide(text)


def holds_secret(text: str) -> bool:
    """Return whether `hide` would change `text`."""
    return any(secret in text for secret in _secrets)


def has_placeholder(text: str) -> bool:
    """Return whether an argument is hidden in `text`."""
    return bool(_PLACEHOLDER.search(text))


def _replace(text: str, arguments: Iterable[str]) -> str:
    """Return `text` with placeholders for `arguments`. Those that it has already stay whole."""
    if not (present := [argument for argument in arguments if argument in text]):
        return text
    pattern = "|".join([f"({_PLACEHOLDER.pattern})", *map(re.escape, present)])
    return re.sub(pattern, lambda found: found[1] or _use(found[0]), text)


def _use(argument: str | int) -> str:
    """Note that a query takes `argument`, and return its placeholder."""
    text = str(argument)
    if text not in _secrets and not _PLAIN_WORDS.fullmatch(text):
        _secrets[:] = sorted([*_secrets, text], key=len, reverse=True)
    return _placeholder(argument)


@cache
def _placeholder(argument: str | int) -> str:
    digest = hashlib.pbkdf2_hmac("sha256", ascii(argument).encode(), b"vidas variable", 20_000)
    return f"(argument {digest.hex()[:12]})"
