"""Making scraped text safe to keep and to show.

Text is redacted once, where it enters vidas: a page's URL, a sample page, an item's values and a
query's matches. So both sides of a comparison are redacted alike, and the store keeps exactly what
it is given.
"""

from __future__ import annotations

import hashlib
import re
from functools import cache, lru_cache
from urllib.parse import unquote

#: Characters that PostgreSQL, or UTF-8, has no room for.
UNSTORABLE = re.compile("[\0\ud800-\udfff]")

#: Starts a percent-encoded character. A URL inside a URL is encoded once more for each level.
_PERCENT = "%(?:25){0,3}"
#: Most texts have none of these, and need no closer look.
_URL_PUNCTUATION = re.compile(r"[=@%&\\]")
_USER_INFO = re.compile(
    r"(?:(?<=://)|(?<=:\\/\\/))[^\s/?#@<>\"'\\]{0,200}:[^\s/?#<>\"'\\]{0,500}@",
)
_ENCODED_USER_INFO = re.compile(
    rf"(?P<slashes>(?P<percent>{_PERCENT})3A(?P=percent)2F(?P=percent)2F)"
    r"(?:(?!(?P=percent)(?:2F|3F|23))[\w.~%+-]){1,700}(?P=percent)40",
    re.IGNORECASE,
)
#: A parameter up to its value, as a URL, an enclosing URL, HTML or a script writes it.
_PARAMETER = re.compile(
    rf"(?:[?&;#]|{_PERCENT}(?:3F|26|3B|23)|\\(?:u00|x)26)"
    rf"(?P<name>(?:[\w.\[\]-]|{_PERCENT}5[BD]){{1,80}})"
    rf"(?:=|(?P<percent>{_PERCENT})3D|\\(?:u00|x)3D|&#(?:x3D|61);)",
    re.IGNORECASE,
)
_VALUE_CHARACTER = r"[^\s&#<>\"'\\]"
_REDACTED = re.compile(r"-\d{0,8}[.,:;)\]]*")
_DASH = re.compile(r"(?:=|3[Dd])-(?!\d)")
_WORD_BREAK = re.compile(rf"(?:[.\[\]]|{_PERCENT}5[BbDd])+|(?<=[a-z0-9])(?=[A-Z])")

#: The values of these are replaced with a dash. Stored baselines hold them in that form.
_CREDENTIAL = re.compile(
    r"(?:[\w-]*[_-])?(?:pass|pwd|(?:[cx]srf)?token|(?:api|auth)_?key|auth|signature"
    r"|j?session_?id|phpsessid|[cx]srf|(?:wp)?nonce)",
    re.IGNORECASE,
)
#: These may be weak enough to guess from a fingerprint, so they get a dash too.
_PASSWORD = re.compile(r".*(?:password|passwd|passphrase|secret|(?:^|[_-])(?:pass|pwd))")
#: These are often credentials, but may also be all that tells two pages apart, as in ``?key=2``.
_POSSIBLE_CREDENTIAL = re.compile(
    r".*(?:token|signature|credentials?|sess(?:ion)?_?id|(?:api|access|secret|private|app)key"
    r"|(?:^|[_-])(?:key|key_id|jwt|sid|sig|hmac|auth|authorization|session|nonce))"
)


def scrub(text: str) -> str:
    """Return `text` without the credentials of any URL in it. A second call changes nothing.

    A value that may also identify a page is replaced with a short fingerprint, so that such URLs
    stay distinct.

    >>> scrub("https://ann:hunter2@example.com/?page=2&api_key=123")
    'https://example.com/?page=2&api_key=-'
    >>> scrub("/item?key=1") == scrub("/item?key=2")
    False
    """
    if not _URL_PUNCTUATION.search(text):
        return text
    if "@" in text:
        text = _USER_INFO.sub("", text)
    if "%" in text:
        text = _ENCODED_USER_INFO.sub(r"\g<slashes>", text)
    parts, done = [], 0
    for parameter in _PARAMETER.finditer(text):
        start = parameter.end()
        if start > done and _is_secret(parameter["name"]):
            value = _value_at(text, start, parameter["percent"])
            parts += [text[done:start], _replacement(parameter["name"], value)]
            done = start + len(value)
    return "".join([*parts, text[done:]])


def scrub_named(name: str, value: str) -> str:
    """Return `value`, or what `scrub` would leave of it if it were a parameter of this name.

    >>> scrub_named("accessToken", "abc") == "abc", scrub_named("password", "hunter2")
    (False, '-')
    """
    return _replacement(name, value) if _is_secret(name[:80]) else value


def is_redacted(url: str) -> bool:
    """Return whether `url` has lost a value to a dash, and so may stand for several URLs."""
    return bool(_DASH.search(url))


def _value_at(text: str, start: int, percent: str | None) -> str:
    """Return a parameter's value. `percent` is what encodes its equals sign, if anything does."""
    found = _value_pattern(percent).match(text, start)
    return found[0] if found else ""


@cache
def _value_pattern(percent: str | None) -> re.Pattern[str]:
    if percent is None:
        return re.compile(f"{_VALUE_CHARACTER}*")
    # An encoded value ends at an ``&`` or a ``#`` that is encoded as its equals sign is.
    return re.compile(f"(?:(?!(?:%|{percent})2[36]){_VALUE_CHARACTER})*")


@lru_cache(maxsize=1024)
def _is_secret(name: str) -> bool:
    return _is_blanked(name) or bool(_POSSIBLE_CREDENTIAL.fullmatch(_snake_case(name)))


@lru_cache(maxsize=1024)
def _is_blanked(name: str) -> bool:
    return bool(_CREDENTIAL.fullmatch(name) or _PASSWORD.fullmatch(_snake_case(name)))


def _snake_case(name: str) -> str:
    return _WORD_BREAK.sub("_", name).strip("_").lower()


def _replacement(name: str, value: str) -> str:
    if not value or _REDACTED.fullmatch(value):
        return value
    if _is_blanked(name):
        return "-"
    # It is all digits, so that a URL keeps its shape when the value changes.
    digest = hashlib.blake2b(unquote(value).encode(errors="replace"), digest_size=8).digest()
    return f"-{int.from_bytes(digest) % 10**8:08}"


def describe_error(error: BaseException | None, url: str) -> str:
    """Return an exception as one short, redacted line."""
    text = f"{type(error).__name__}: {error}"
    # It may quote the URL's credentials without the rest of the URL.
    for credentials in _USER_INFO.findall(url):
        text = text.replace(credentials, "")
    return scrub(text)[:200]


def escaped(text: str) -> str:
    """Return `text` as one line, with nothing in it that a terminal would obey."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def printable(text: str) -> str:
    """Return `text` redacted and escaped, for a log line or an error that quotes raw input."""
    return escaped(scrub(text))
