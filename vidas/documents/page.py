"""A parsed page, and the hits that queries find on it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import chain, islice, takewhile
from typing import Any, Literal, NamedTuple, TypeAlias
from urllib.parse import urljoin

from lxml import etree
from lxml.html import HtmlElement
from parsel import Selector

Element: TypeAlias = HtmlElement
#: What XPath expressions have found, by their text and the element that they ran under.
Found: TypeAlias = dict[tuple[str, Element], list[Any]]

#: A larger page is not examined in a crawl, and is refused elsewhere.
MAX_PAGE_BYTES = 10_000_000
#: Values are compared and remembered by this many characters.
MAX_VALUE = 300
_MAX_ATTRIBUTES = 100
_NAME = re.compile(r"[\w:-]+")
_STRING = etree.XPath("string()", smart_strings=False)
_HTML_TAG = re.compile(r"<(?:!doctype\s+)?html\b", re.IGNORECASE)
_FRAME = frozenset({"head", "header", "nav", "footer", "aside"})
_CONTENT = frozenset({"main", "article", "section"})
_NOT_SHOWN = frozenset({"script", "style", "noscript", "template", "svg"})


def normalize_text(text: str) -> str:
    """Return the start of `text`, stripped and with one space for each run of whitespace."""
    return " ".join(text.split(maxsplit=MAX_VALUE // 2 + 1))[:MAX_VALUE]


def whole_text(element: Element) -> str:
    """Return the text of an element of HTML or XML, and of all that is in it."""
    return str(_STRING(element))


def text_of(element: Element) -> str:
    """Return the normalized text of the element and of all that is in it."""
    return normalize_text(whole_text(element))


def attributes_of(element: Element) -> list[tuple[str, str]]:
    """Return the element's attributes, or the first of very many."""
    if len(element.attrib) <= _MAX_ATTRIBUTES:
        return list(element.items())
    # lxml takes quadratic time to give them all.
    names = element.keys()[:_MAX_ATTRIBUTES]
    return [(name, element.get(name, "")) for name in names if _NAME.fullmatch(name)]


def walk(element: Element) -> Iterator[Element]:
    """Yield the element and its descendants in page order, without scripts, styles and SVG."""
    unseen: set[Element] = set()
    for inner in element.iter("*"):
        if inner in unseen:
            continue
        if inner.tag in _NOT_SHOWN and inner is not element:
            unseen.update(inner.iter("*"))
        else:
            yield inner


def lineage(
    element: Element, most: int | None = None, *, below: Element | None = None
) -> Iterator[Element]:
    """Yield the element and then its ancestors: `most` in all, and only those `below` another."""
    upwards = chain((element,), element.iterancestors())
    inside = upwards if below is None else takewhile(lambda step: step is not below, upwards)
    return islice(inside, most)


def frame_around(element: Element) -> str | None:
    """Return the tag of the outermost header, menu, sidebar or footer that holds the element."""
    tags = [str(holder.tag) for holder in lineage(element) if holder.tag in _FRAME]
    return tags[-1] if tags else None


def is_in_page_frame(element: Element) -> bool:
    """Return whether it is in the frame of the page itself, and not in an article's header."""
    return bool(frame_around(element)) and _CONTENT.isdisjoint(e.tag for e in lineage(element))


def position_of(element: Element, most: int | None = None) -> int:
    """Return how many sibling elements come before `element`, counting up to `most`."""
    return sum(1 for _ in islice(element.itersiblings("*", preceding=True), most))


def is_xml(text: str) -> bool:
    """Return whether a page's text is to be parsed as XML: it says so, and is no XHTML."""
    return text.startswith("<?xml") and not _HTML_TAG.search(text, 0, 2000)


class Page:
    """A page's HTML or XML and its URL, parsed when it is first needed.

    `parse` gives the tree, if the caller has one or will need it too.
    """

    def __init__(
        self, html: str, url: str = "", *, parse: Callable[[], Element] | None = None
    ) -> None:
        self.html = html
        self.url = url
        self._parse = parse
        #: The results of queries on a tree that a callback will use too, so that each runs once.
        #: None once the tree may have changed.
        self.found: Found | None = {} if parse else None

    @cached_property
    def root(self) -> Element:
        """The root of its tree."""
        if self._parse:
            return self._parse()
        kind: Literal["xml", "html"] = "xml" if is_xml(self.html) else "html"
        root: Element = Selector(self.html or "<html/>", type=kind).root
        return root

    @cached_property
    def elements(self) -> list[Element]:
        """The elements that a reader sees, in page order."""
        return list(walk(self.root))

    @cached_property
    def text_hits(self) -> list[Hit]:
        """Every piece of text that a reader sees."""
        return [hit for element in self.elements for hit in text_hits(element)]

    @cached_property
    def texts(self) -> list[str]:
        """The values of `text_hits`."""
        return [hit.value for hit in self.text_hits]

    @cached_property
    def _base(self) -> str:
        base = self.root.find("head/base[@href]")
        return self.url if base is None else _join(self.url, base.attrib["href"])

    def resolve(self, link: str) -> str:
        """Return the absolute URL of a link on this page, without its fragment."""
        return _join(self._base, link)


def _join(base: str, link: str) -> str:
    try:
        return urljoin(base, link.strip()).partition("#")[0]
    except ValueError:
        return link


class Scope(NamedTuple):
    """Where a query runs: a whole page, or one hit of the query above it."""

    page: Page
    element: Element

    @property
    def is_page(self) -> bool:
        """Whether it is a whole page, rather than a row."""
        return self.element is self.page.root


class Hit(NamedTuple):
    """An element, or a text or an attribute that belongs to it."""

    element: Element
    value: str
    attribute: str | None = None
    is_text: bool = False
    #: For a text, the child of `element` that it follows.
    after: Element | None = None
    #: For a text, the label that was cut from its start.
    prefix: str = ""

    @property
    def is_element(self) -> bool:
        """Whether it is a whole element, rather than a text or an attribute."""
        return not self.is_text and self.attribute is None


def element_hit(element: Element) -> Hit:
    """Return the hit for a whole element."""
    return Hit(element, text_of(element))


def attribute_hit(element: Element, name: str) -> Hit:
    """Return the hit for an attribute. Its value is empty if the element lacks it."""
    return Hit(element, normalize_text(element.get(name, "")), name)


def text_hits(element: Element) -> Iterator[Hit]:
    """Yield the element's own pieces of text that are not blank."""
    if (text := element.text) and not text.isspace():
        yield Hit(element, normalize_text(text), is_text=True)
    for child in element:
        if (text := child.tail) and not text.isspace():
            yield Hit(element, normalize_text(text), is_text=True, after=child)


def texts_under(element: Element, most: int | None = None) -> Iterator[Hit]:
    """Yield the pieces of text that a reader sees in the first `most` elements of a subtree."""
    return chain.from_iterable(map(text_hits, islice(walk(element), most)))
