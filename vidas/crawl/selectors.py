"""Selectors that note the queries run on them, and let a repair answer in a query's place.

A watched response is the very object that Scrapy made, with such a selector in the place where it
caches its own.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache, partial
from types import FrameType, NoneType
from typing import TYPE_CHECKING, Any, Literal, SupportsIndex

from scrapy.http import HtmlResponse, TextResponse, XmlResponse
from scrapy.loader import ItemLoader
from scrapy.selector import Selector, SelectorList

from vidas.crawl import _compat, source
from vidas.documents.page import Element, Found, Page, is_xml
from vidas.documents.query import Expression, Query
from vidas.documents.xpath import compile_xpath
from vidas.monitor.page import QueryUse
from vidas.safety import scrub

if TYPE_CHECKING:
    from vidas.crawl.recorder import PageRecorder

_PLAIN_VALUES = (str, bool, int, float)
#: What a response's class must leave as it is, since vidas reads these before the callback does.
_READ_EARLY = ("selector", "text", "encoding")
#: The root of a response's selector until somebody needs the tree.
_UNPARSED = object()


class RecordingSelectorList(SelectorList):
    """Notes whether the callback wants the first hit or all of them."""

    use: QueryUse | None = None

    def __iter__(self) -> Iterator[Any]:
        if self.use:
            self.use.took_all = self.use.was_iterated = True
        return super().__iter__()

    def __getitem__(self, pos: Any) -> Any:
        taken = super().__getitem__(pos)
        if self.use:
            self.use.took_first |= pos == 0
            self.use.took_all |= pos != 0
            if isinstance(pos, slice):
                self.use.was_iterated = True
            else:
                self.use.positions |= {pos.__index__()}
            self.use.took_slice |= isinstance(pos, slice) and bool(pos.start or (pos.stop or 0) < 0)
        return taken

    def _first(self) -> SelectorList:
        if self.use:
            self.use.took_first = True
        return SelectorList(list.__getitem__(self, slice(1)))

    def get(self, default: str | None = None) -> Any:
        self._note_markup()
        return self._first().get(default)

    extract_first = get

    def getall(self) -> list[str]:
        self._note_markup()
        return super().getall()

    extract = getall

    def _note_markup(self) -> None:
        if self.use and self:
            tag = getattr(_compat.ROOT_SLOT.__get__(list.__getitem__(self, 0)), "tag", "a")
            self.use.took_markup |= tag != "a"

    @property
    def attrib(self) -> Mapping[str, str]:
        _note_attributes(self.use, sys._getframe(1))
        return self._first().attrib


def _note_attributes(use: QueryUse | None, caller: FrameType) -> None:
    # The callback gets a plain dict, which cannot tell what is taken from it.
    if use and use.attribute is None:
        use.took_attributes = True
        use.attribute = source.key_taken_next(caller)


class RecordingSelector(Selector):
    """Reports its queries to a recorder. Without one, it is a plain selector."""

    __slots__ = ("_is_unused", "_query", "_recorder")
    selectorlist_cls = RecordingSelectorList

    def __init__(self, response: Any = None, *args: Any, **kwargs: Any) -> None:
        self._recorder = recorder_of(response)
        self._query: Query | None = None
        #: Whether it is a response's selector that plain Scrapy would not have made yet.
        self._is_unused = False
        super().__init__(response, *args, **kwargs)

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        # A response can be pickled and deep-copied for as long as it has no selector.
        return (NoneType, ()) if self._is_unused else super().__reduce_ex__(protocol)

    def _tree(self) -> Any:
        if _compat.ROOT_SLOT.__get__(self) is _UNPARSED:
            _compat.ROOT_SLOT.__set__(self, Selector(self.response).root)
        return _compat.ROOT_SLOT.__get__(self)

    def _lend_root(self) -> Any:
        self._is_unused = False
        # Code that takes an element may change the tree, and what was found on it is then stale.
        if self._recorder and not source.is_library(sys._getframe(1)):
            self._forget_found()
        return self._tree()

    def _forget_found(self) -> None:
        if self._recorder and not isinstance(_compat.ROOT_SLOT.__get__(self), str):
            self._recorder.page.found = None

    root = property(_lend_root, _compat.ROOT_SLOT.__set__)

    def css(self, query: str) -> Any:
        # In XML, CSS with capitals means other tags than in HTML, so it is recorded as XPath.
        if not self._is_recorded(query) or (self.type == "xml" and not query.islower()):
            return super().css(query)
        return self._run(_query_of("css", _plain(query), self._query))

    def xpath(self, query: str, namespaces: Mapping[str, str] | None = None, **kwargs: Any) -> Any:
        if namespaces or not self._is_recorded(query) or not all(map(_can_store, kwargs.values())):
            self._forget_found()  # Its hits will not tell if their elements are taken.
            return super().xpath(query, namespaces, **kwargs)
        if not kwargs:
            return self._run(_query_of("xpath", _plain(query), self._query))
        variables = tuple(sorted(kwargs.items()))
        return self._run(Query(Expression("xpath", _plain(query), variables), self._query))

    def _is_recorded(self, query: object) -> bool:
        return (
            self._recorder is not None
            and isinstance(query, str)
            and self.type in ("html", "xml")
            and hasattr(self._tree(), "tag")
            and not _compat.has_own_namespaces(self)
        )

    def _run(self, query: Query) -> RecordingSelectorList:
        self._is_unused = False
        recorder, root = self._recorder, self._tree()
        assert recorder
        answer = recorder.answer(query)
        found = self._find(answer, root, recorder.page.found) if answer else []
        hits = RecordingSelectorList(recorder.permitted(query, root, found))
        for hit in hits:
            hit._recorder, hit._query, hit.type = recorder, query, self.type
        hits.use = recorder.note_query(query, len(hits))
        return hits

    def _find(
        self, expression: Expression, root: Element, known: Found | None
    ) -> Sequence[RecordingSelector]:
        """Return what parsel finds, without a second search if vidas has just tried the same."""
        xpath = expression.xpath
        if expression.order:
            return self._find_in_order(expression, root)
        nodes = known.get((xpath, root)) if known and not expression.variables else None
        if nodes is None:
            return super().xpath(xpath, None, **expression.bindings)
        plain = (_as_parsed(node) if isinstance(node, str) else node for node in nodes)
        return [_compat.make_hit(type(self), node, xpath) for node in plain]

    def _find_in_order(self, expression: Expression, root: Element) -> list[RecordingSelector]:
        """Return the hits in their old positions, with an empty one for each that has gone."""
        xpath = expression.xpath
        nodes = compile_xpath(xpath).find(root, expression.bindings)
        ordered: list[object] = []
        for index in expression.arrange(nodes, root):
            node = nodes[index or 0]
            if isinstance(node, str):
                ordered.append("" if index is None else _as_parsed(node))
            else:
                ordered.append(root.makeelement(node.tag) if index is None else node)
        return [_compat.make_hit(type(self), node, xpath) for node in ordered]

    @property
    def attrib(self) -> dict[str, str]:
        if self._recorder and self._query:
            _note_attributes(self._recorder.use_of(self._query), sys._getframe(1))
        return super().attrib

    def drop(self) -> None:
        if self._recorder:
            self._recorder.note_drop()
        self._forget_found()
        super().drop()

    def remove_namespaces(self) -> None:
        self._forget_found()
        super().remove_namespaces()


# These names show in a selector's repr and in error messages.
RecordingSelector.__name__ = Selector.__name__
RecordingSelectorList.__name__ = SelectorList.__name__


def _can_store(variable: object) -> bool:
    return type(variable) in _PLAIN_VALUES and scrub(str(variable)) == str(variable)


def _plain(text: str) -> str:
    # str() would give the name of an enum's member, where parsel runs its value.
    return str.__str__(text)


def _as_parsed(text: str) -> str:
    # Python keeps one object for each single character, and some spiders test that with ``is``.
    return text[0] if len(text) == 1 else str(text)


@lru_cache(maxsize=1024)
def _query_of(language: Literal["css", "xpath"], text: str, parent: Query | None) -> Query:
    return Query(Expression(language, text), parent)


def is_recordable(response: TextResponse) -> bool:
    """Return whether the response is read in Scrapy's own way, and so can be watched unnoticed."""
    kind = type(response)
    if isinstance(response, XmlResponse) and not is_xml(_declared(response.text)):
        return False
    if any(getattr(kind, name) is not getattr(HtmlResponse, name) for name in _READ_EARLY):
        return False
    cached = _compat.cached_selector(response)
    return cached is None or (
        type(cached) in (Selector, RecordingSelector) and cached.type == _type_of(response)
    )


def _type_of(response: TextResponse) -> Literal["html", "xml"]:
    return "xml" if isinstance(response, XmlResponse) else "html"


def _declared(xml: str) -> str:
    xml = xml.lstrip()
    return xml if xml.startswith("<?xml") else f'<?xml version="1.0"?>{xml}'


def page_of(response: TextResponse, spider: type) -> Page:
    """Return a recordable response as the page that the spider's queries will run on.

    Its text says whether it is XML, so that every copy of it is parsed in the same way.
    """
    text, url, parse = response.text, scrub(response.url), partial(tree_of, response)
    if not isinstance(response, XmlResponse):
        return Page(f"\n{text}" if is_xml(text) else text, url, parse=parse)
    if "xmlns" in text and source.removes_namespaces(spider):
        plain = Selector(response)
        plain.remove_namespaces()
        return Page(_declared(plain.get()), url)
    return Page(_declared(text), url, parse=parse)


def _selector_of(response: TextResponse) -> RecordingSelector:
    """Return the response's selector, after making it one that can record."""
    cached = _compat.cached_selector(response)
    if isinstance(cached, RecordingSelector):
        return cached
    if cached is None:
        selector = RecordingSelector(root=_UNPARSED, type=_type_of(response))
        selector._is_unused = True
    else:  # A middleware has parsed the page, and may have edited it.
        selector = RecordingSelector(
            root=cached.root, type=cached.type, namespaces=cached.namespaces
        )
    selector.response = response
    _compat.cache_selector(response, selector)
    return selector


def tree_of(response: TextResponse) -> Element:
    """Return the tree that a recordable response's queries run on, for reading only."""
    return _selector_of(response)._tree()  # type: ignore[no-any-return]


def start_recording(response: TextResponse, recorder: PageRecorder) -> None:
    """Report the queries on a recordable response to `recorder`. Its copies are not watched."""
    _selector_of(response)._recorder = recorder


def recorder_of(response: object) -> PageRecorder | None:
    """Return the recorder of a watched response, and None for anything else."""
    selector = _compat.cached_selector(response)
    return selector._recorder if isinstance(selector, RecordingSelector) else None


def record_item_loaders() -> None:
    """Make ``ItemLoader(response=...)`` build a recording selector, in the whole process."""
    if ItemLoader.default_selector_class is Selector:
        ItemLoader.default_selector_class = RecordingSelector
