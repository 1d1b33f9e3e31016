"""How much the name of a new path says that it is an old one."""

from __future__ import annotations

import re
import unicodedata
from difflib import SequenceMatcher
from enum import Enum
from functools import lru_cache

from vidas.documents.json.paths import Path, keys_in

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_]+")
_COUNTING = frozenset({"total", "count", "nb", "found"})
_FILLERS = frozenset({"is", "has", "the", "of", "at", "on"})
#: Words that APIs use for one thing.
_SYNONYMS = """
    name title label headline, price cost amount, url uri link href permalink, id uid uuid guid,
    description desc summary, phone telephone tel, image img photo picture, lat latitude,
    lng lon long longitude, quantity qty, count num number, zip zipcode postcode postal,
    city town locality, email mail, address addr, date time timestamp datetime, rating score,
    seller vendor merchant, brand maker manufacturer, stock inventory, currency ccy,
    active enabled, weight mass, text body content, author creator writer, category genre,
    next after cursor continuation more, item result record entry row data hit
"""
_MEANING = {word: group.split()[0] for group in _SYNONYMS.split(",") for word in group.split()}
#: With one of these on one side only, a name stands for something else: `list_price` is no `price`.
_QUALIFIERS = frozenset(
    """list old original previous prev before former regular retail msrp was sale discount special
    member min max minimum maximum lowest highest avg average total sum net gross tax vat shipping
    delivery fee first last end start created updated modified deleted expiry parent alt alternate
    short secondary billing origin destination from to fax related similar suggested suggestion
    recommended recommendation featured popular sponsored promoted also recent archived
    self not no non un""".split()  # noqa: SIM905
)


class Naming(Enum):
    """How two names compare. The value is the evidence in words."""

    SAME = "it has the same name"
    HOLDER = "it is inside the old key"
    CLOSE = "its name is nearly the same"
    RELATED = "its name has a word in common"
    UNRELATED = ""
    CONTRARY = "its name says that it is something else"


@lru_cache(maxsize=8192)
def words_in(key: str) -> tuple[str, ...]:
    """Return a key's words in the singular, whatever its case, accents and separators.

    >>> words_in("isActive"), words_in("TOP_categories"), words_in("região")
    (('active',), ('top', 'category'), ('regiao',))
    """
    letters = "".join(c for c in unicodedata.normalize("NFKD", key) if not unicodedata.combining(c))
    words = [word.casefold() for word in _WORD.findall(letters[:200])]
    singular = (re.sub(r"(?<=\w\w)(?<!s)s$", "", re.sub(r"ies$", "y", word)) for word in words)
    return tuple(word for word in singular if word not in _FILLERS) or tuple(words)


def compare_names(old: Path, new: Path) -> Naming:
    """Return how the names of two paths compare, leaving aside the keys that both start with."""
    before, after = keys_in(old), keys_in(new)
    while len(before) > 1 and len(after) > 1 and before[0] == after[0]:
        before, after = before[1:], after[1:]
    if not (before and after):
        return Naming.UNRELATED
    all_old, all_new = ([w for key in keys for w in words_in(key)] for keys in (before, after))
    last_old, last_new = words_in(before[-1]), words_in(after[-1])
    if "".join(all_old) == "".join(all_new):
        return Naming.SAME
    if _counted(last_old) and _counted(last_old) == _counted(last_new) and last_old != last_new:
        return Naming.CLOSE
    gained, lost = set(all_new) - set(all_old), set(last_old) - set(all_new)
    if _is_paging(all_old):  # Its usual names are `endCursor`, `last_id` and `start`.
        gained, lost = gained - {"end", "last", "start"}, lost - {"end", "last", "start"}
    if "price" not in (_MEANING.get(word) for word in (*all_old, *all_new)):
        gained, lost = gained - {"list"}, lost - {"list"}
    if not _QUALIFIERS.isdisjoint(gained | lost):
        return Naming.CONTRARY
    if "".join(last_old) == "".join(last_new):
        return Naming.SAME
    if last_old in map(words_in, after[:-1]):
        return Naming.HOLDER
    meant_old, meant_new = ({_MEANING.get(w, w) for w in words} for words in (last_old, last_new))
    is_respelt = SequenceMatcher(None, "".join(last_old), "".join(last_new)).ratio() >= 0.85
    if re.findall(r"\d+", before[-1]) != re.findall(r"\d+", after[-1]):
        return Naming.RELATED if meant_old & meant_new else Naming.UNRELATED
    if is_respelt or (
        meant_old and meant_new and (meant_old <= meant_new or meant_new <= meant_old)
    ):
        return Naming.CLOSE
    if _is_paging(all_old) and _is_paging(all_new):
        return Naming.CLOSE
    return Naming.RELATED if meant_old & meant_new else Naming.UNRELATED


def _counted(words: tuple[str, ...]) -> str:
    """Return "page" or "item" for a key that is the number of those, such as `total_pages`."""
    others = {_MEANING.get(word, word) for word in words if word not in _COUNTING}
    is_count = not _COUNTING.isdisjoint(words) and others in ({"page"}, {"item"}, set())
    return min(others, default="item") if is_count else ""


def _is_paging(words: list[str]) -> bool:
    return any(_MEANING.get(word) == "next" for word in words)
