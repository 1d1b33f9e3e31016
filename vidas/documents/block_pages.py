"""Recognising a challenge, a login form or a quota message that is served in place of content."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence

from vidas.documents.page import Page

#: A block page has little to say: one with more characters than this is content.
_MAX_TEXT = 2500
#: A script of this many characters, with this many keys, holds data.
_DATA_CHARACTERS, _DATA_KEYS = 100, 3
#: Beside its message, a refusal in JSON has at most this many values, such as a request's id.
_OTHER_VALUES = 2

_LIMIT = (
    r"(?:quota|allowance|kontingent|cuota|\bcota\b"
    r"|(?:rate|request|usage|call|api|query|view|hourly|daily|monthly).?(?:limit|cap\b))"
)
_SPENT = (
    r"(?:exceeded|reached|exhausted|used\ up|\bhit\b|\bspent\b"
    r"|überschritten|erreicht|dépassé|atteint|excedid|superad|superat|alcanzad|atingid)"
)
#: Words that refuse a client wherever they stand.
_REFUSAL = re.compile(
    rf"""
    too\ many\ (?:requests|calls|queries|lookups|searches) | rate.?limited
    | zu\ viele\ anfragen | trop\ de\ requêtes | demasiadas\ (?:solicitudes|peticiones)
    | muitas\ (?:requisições|solicitações) | troppe\ richieste
    | {_LIMIT} [^.]{{0,40}} {_SPENT} | (?:{_SPENT}|\bover) [^.]{{0,30}} {_LIMIT}
    | (?:invalid|missing|expired)\ (?:api.?key|access.?token) | access.denied
    | unusual\ traffic | checking\ your\ browser | are\ (?:a\ )?human | solve\ the\ captcha
    """,
    re.IGNORECASE | re.VERBOSE,
)
#: Words that do so in a reply that holds nothing but a message.
_REFUSAL_IN_MESSAGE = re.compile(
    rf"""
    {_REFUSAL.pattern} | {_LIMIT} | limit [^.]{{0,30}} {_SPENT} | throttl | slow\ down | ^429$
    | too\ many | (?:calls|requests)\ (?:per|a)\  | (?:out\ of|no|insufficient)\ credits
    | unauthori[sz]ed | forbidden | used\ up | upgrade\ (?:your|to) | retry.?after
    | \b(?:blocked|banned|suspended)\b | (?:key|token|plan|subscription)\ (?:has\ )?expired
    """,
    re.IGNORECASE | re.VERBOSE,
)
#: Words that do so on a page with little else.
_HINT = re.compile(
    r"captcha|consent|cookies|your privacy|forbidden|unauthori[sz]ed|\brobot\b|enable javascript"
    r"|maintenance|temporarily unavailable",
    re.IGNORECASE,
)
_CHALLENGE = re.compile(
    r"captcha|challenge|cookies|just a moment|incapsula|datadome|perimeterx|cdn-cgi", re.IGNORECASE
)
_NOTHING_FOUND = re.compile(
    r"""
    \b(?:no|0|zero)\ (?:\w+\ ){0,3}?
      (?:results?|match(?:es|ing)?|found|items|products|entries|records|listings|to\ show)\b
    | \bnothing\ (?:\w+\ )?(?:found|here|match\w*|new|listed|to\ (?:show|see|display))\b
    | (?:\bnot|n['’]t)\ (?:find|match|return|have)\ any | \bthere\ are\ (?:currently\ )?no\b
    | \bno\ (?:\w+\ ){1,3}?(?:available|listed|scheduled|yet|today|right\ now|at\ the\ moment)\b
    | \bkeine\ (?:\w+\ )?(?:treffer|ergebnisse|gefunden) | \baucun\ résultat | \bgeen\ resultaten
    | \b(?:sin|sem|nenhum|ningún|nessun|no\ hay)\ r[ei]sulta[dt]o
    """,
    re.IGNORECASE | re.VERBOSE,
)
_IN_SCRIPT = "ancestor::script or ancestor::noscript or ancestor::style"
_EMPTY_CLASS = re.compile(r"\b(?:empty|none|nothing|no[-_]?(?:results?|items|match\w*))\b", re.I)
#: The keys under which a JSON reply speaks of itself, and not of a record.
_MESSAGE_KEY = re.compile(
    r"err|fehler|^fault|message|mensa[jg]e|meldung|msg|^detail$|reason|status|^code$|^note$|^info|warning|^meta$",
    re.IGNORECASE,
)


def is_block_page(page: Page, old: Sequence[Page]) -> bool:
    """Return whether a page on which the queries find nothing is there to keep the spider out."""
    length = sum(map(len, page.texts))
    if length > _MAX_TEXT or not old:
        return False
    new_texts = _new_texts(page, old)
    if _REFUSAL.search(" ".join(new_texts)):
        return True
    template = set(old[0].texts).intersection(*(other.texts for other in old[1:]))
    if is_content(page, old) or len(template.intersection(page.texts)) > len(template) / 2:
        return False
    has_hint = _asks_for_password(page) or bool(_HINT.search(" ".join(new_texts)))
    # One old page cannot tell its template from its records, but what this page kept of it can.
    has_kept_template = len(new_texts) < len(page.texts) / 2
    if has_kept_template and not has_hint:
        return False
    if length < min(sum(map(len, other.texts)) for other in old) / 5:
        return True
    return has_hint and len(page.texts) < min(len(other.texts) for other in old) / 2


def is_content(page: Page, old: Sequence[Page]) -> bool:
    """Return whether a page without records says that it has none, or leaves them to a script."""
    return says_nothing_found(page, old) or _is_filled_by_script(page)


def says_nothing_found(page: Page, old: Sequence[Page]) -> bool:
    """Return whether a page says, as none of the `old` ones did, that it has nothing to list."""
    new_texts = set(_new_texts(page, old))
    return any(
        _NOTHING_FOUND.search(hit.value) or _EMPTY_CLASS.search(hit.element.get("class", ""))
        for hit in page.text_hits
        if hit.value in new_texts
    )


def has_in_scripts(page: Page, values: Sequence[str]) -> bool:
    """Return whether the page's scripts hold at least half of `values`, less any currency sign."""
    code = " ".join(script.text or "" for script in page.root.iter("script"))
    cores = [core for value in values[:20] if len(core := re.sub(r"^\W+|\W+$", "", value)) > 3]
    return bool(cores) and 2 * sum(core in code for core in cores) >= len(cores)


def is_login_page(page: Page) -> bool:
    """Return whether a page asks for a password, and has little else to say."""
    return _asks_for_password(page) and sum(map(len, page.texts)) <= _MAX_TEXT


def refusal_in(reply: str) -> str | None:
    """Return the words with which a short reply in JSON, XML or text refuses a request, if any.

    >>> refusal_in('{"data": null, "errors": [{"message": "Daily quota used up"}]}')
    'Daily quota used up'
    """
    try:
        data = json.loads(reply)
    except (ValueError, RecursionError):
        lines = [line.strip() for line in re.sub(r"<[^<>]*>", "\n", reply).splitlines()]
        texts = list(filter(None, lines))
        # More texts are likely to be a table that has such words in it.
        is_message = len(texts) <= 1 + _OTHER_VALUES
        return next(filter(_REFUSAL.search, texts), None) if is_message else None
    return next(filter(_REFUSAL_IN_MESSAGE.search, _messages(data)), None)


def _messages(reply: object) -> list[str]:
    """Return what a JSON reply says of itself, unless it holds records too."""
    if isinstance(reply, list) and len(reply) == 1:
        return _messages(reply[0])
    if not isinstance(reply, dict):
        return [reply] if isinstance(reply, str) else []
    others = [value for key, value in reply.items() if not _MESSAGE_KEY.search(key)]
    if len(list(_values(others))) > _OTHER_VALUES:
        return []
    return list(_values([value for key, value in reply.items() if _MESSAGE_KEY.search(key)]))


def _values(data: object) -> Iterator[str]:
    if isinstance(data, dict | list):
        for part in data.values() if isinstance(data, dict) else data:
            yield from _values(part)
    elif data and data is not True:
        yield str(data)


def _new_texts(page: Page, old: Sequence[Page]) -> list[str]:
    known = {text for other in old for text in other.texts}
    return [text for text in page.texts if text not in known]


def _asks_for_password(page: Page) -> bool:
    return page.root.find(".//input[@type='password']") is not None


def _is_filled_by_script(page: Page) -> bool:
    scripts = list(page.root.iter("script"))
    # A challenge is made of scripts too.
    said = " ".join([*page.texts, *(script.get("src", "") for script in scripts)])
    if not scripts or _CHALLENGE.search(said) or _asks_for_password(page):
        return False
    if page.root.xpath("//*[@id='app' or @id='root' or @id='__next' or @id='__nuxt']"):
        return True
    if any("json" in script.get("type", "") for script in scripts):
        return True
    has_words = page.root.xpath(f"//body//text()[normalize-space()][not({_IN_SCRIPT})]")
    has_empty_element = page.root.xpath("//body/*[not(self::script or self::iframe or *)]")
    if has_empty_element and not has_words and any(script.get("src") for script in scripts):
        return True
    return any(
        len(code) >= _DATA_CHARACTERS and len(re.findall(r"[\w\"']:", code)) >= _DATA_KEYS
        for code in (script.text or "" for script in scripts)
    )
