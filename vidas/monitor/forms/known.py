"""A form that the spider submits, as a baseline keeps it. These classes are stored."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from vidas.documents.query import Expression, Query

#: A site has this many known forms at most.
MAX_FORMS = 20
_DIGITS = re.compile(r"[^/]*\d{3}[^/]*")


@dataclass(frozen=True, slots=True, kw_only=True)
class KnownField:
    """A named control of a form. It holds nothing that was typed into it."""

    name: str
    kind: str
    label: str = ""
    #: For a list or a group of buttons, the hash of each option's text by that of its value.
    options: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True, kw_only=True)
class FormOutline:
    """Where a form is sent, and its fields."""

    target: str
    #: Its ``id`` or ``name``, by which a spider may pick it.
    id: str = ""
    fields: dict[str, KnownField]


@dataclass(frozen=True, slots=True, kw_only=True)
class KnownForm:
    """A form on the pages of one callback, with the way in which the spider submits it."""

    callback: str
    method: str
    outline: FormOutline
    #: The last page that it was on, as `target_of` gives it.
    page: str = ""
    #: Whether it is on the pages that answer the submission, rather than on those before it.
    is_on_reply: bool = False
    #: The visible fields that the spider filled in.
    filled: tuple[str, ...] = ()
    #: The names that the spider sends although some of these forms never had them.
    ignored: tuple[str, ...] = ()
    #: The hash of the spider's arguments in the last run that submitted it.
    arguments: str = ""
    #: For a login, whether the page after it has the login form even when it succeeds.
    comes_back: bool = False

    @property
    def name(self) -> str:
        """What alarms and repairs call it. It is the same on the pages of any callback."""
        return f"{self.method} {self.outline.target}"

    @property
    def key(self) -> tuple[str, bool, str]:
        """What tells it from the site's other known forms."""
        return self.callback, self.is_on_reply, self.name


def target_of(url: str) -> str:
    """Return the host and path of a URL, without the ids that differ from page to page.

    >>> target_of("https://shop.example/items/10442/reviews;jsessionid=5d?page=2")
    'shop.example/items/*/reviews'
    """
    try:
        parts = urlsplit(url)
    except ValueError:
        return ""
    return (parts.hostname or "") + (_DIGITS.sub("*", parts.path.partition(";")[0]) or "/")


def field_query(name: str) -> Query:
    """Return the query that stands for a form's field in alarms and repairs."""
    return Query(Expression("form", name))
