"""Responses and selectors that note the queries run on them, and let a repair answer in a query's place.

This relies on parsel building hits with ``self.__class__`` and ``selectorlist_cls``, and on ``css`` calling
``xpath``. ``tests/crawl/test_hooks.py`` fails if that changes.
"""

from __future__ import annotations

import copy
import sys
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, Literal

from scrapy.http import HtmlResponse
from scrapy.loader import ItemLoader
from scrapy.selector import Selector, SelectorList

from vidas.crawl import hooks, source
from vidas.documents.page import Element, Found
from vidas.documents.query import Expression, Query
from vidas.monitor.visit import Use

if TYPE_CHECKING:
    from vidas.crawl.recorder import Recorder

_PLAIN_VALUES = (str, bool, int, float)
_OWN_ATTRIBUTES = ("_vidas_recorder", "_vidas_selector")
_ROOT: Any = Selector.root  # type: ignore[misc]


class RecordingSelectorList(SelectorList):
    """Notes whether the callback wants the first hit or all of them."""

    use: Use | None = None

    def __iter__(self) -> Iterator[Any]:
        if self.use:
            self.use.took_all = True
        return super().__iter__()

    def __getitem__(self, pos: Any) -> Any:
        if self.use:
            self.use.took_first |= pos == 0
            self.use.took_all |= pos != 0
            self.use.took_slice |= isinstance(pos, slice) and bool(pos.start or (pos.stop or 0) < 0)
        return super().__getitem__(pos)

    def _first(self) -> SelectorList:
        if self.use:
            self.use.took_first = True
        return SelectorList(list.__getitem__(self, slice(1)))

    def get(self, default: str | None = None) -> Any:
        return self._first().get(default)

    extract_first = get

    @property
    def attrib(self) -> Mapping[str, str]:
        return self._first().attrib


class _Attributes(dict[str, str]):
    """Notes which attribute the callback wants."""

    def __init__(self, values: Mapping[str, str], use: Use) -> None:
        super().__init__(values)
        self._use = use

    def __getitem__(self, name: str) -> str:
        self._use.attribute = self._use.attribute or name
        return super().__getitem__(name)

    def get(self, name: str, default: Any = None) -> Any:
        self._use.attribute = self._use.attribute or name
        return super().get(name, default)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


class RecordingSelector(Selector):
    """On a response that vidas is not watching, a plain selector."""

    __slots__ = ("_query", "_recorder")
    selectorlist_cls = RecordingSelectorList

    def __init__(self, response: Any = None, *args: Any, **kwargs: Any) -> None:
        self._recorder = recorder_of(response)
        self._query: Query | None = None
        super().__init__(response, *args, **kwargs)

    def _lend_root(self) -> Any:
        """Code that takes an element may change the tree, and what was found on it before would then be stale."""
        if self._recorder and not source.is_library(sys._getframe(1)):
            self._forget_found()
        return _ROOT.__get__(self)

    def _forget_found(self) -> None:
        if self._recorder and not isinstance(_ROOT.__get__(self), str):
            self._recorder.visit.page.found = None

    root = property(_lend_root, _ROOT.__set__)

    def css(self, query: str) -> Any:
        return (
            self._run(_query_of("css", query, self._query))
            if self._is_recorded(query)
            else super().css(query)
        )

    def xpath(self, query: str, namespaces: Mapping[str, str] | None = None, **kwargs: Any) -> Any:
        if (
            namespaces
            or not self._is_recorded(query)
            or not all(type(v) in _PLAIN_VALUES for v in kwargs.values())
        ):
            self._forget_found()  # Its hits will not tell if their elements are taken.
            return super().xpath(query, namespaces, **kwargs)
        if not kwargs:
            return self._run(_query_of("xpath", query, self._query))
        return self._run(
            Query(Expression("xpath", str(query), tuple(sorted(kwargs.items()))), self._query)
        )

    def _is_recorded(self, query: object) -> bool:
        is_watched = self._recorder is not None and isinstance(query, str)
        return (
            is_watched
            and hasattr(_ROOT.__get__(self), "tag")
            and not hooks.has_own_namespaces(self)
        )

    def _run(self, query: Query) -> RecordingSelectorList:
        recorder, root = self._recorder, _ROOT.__get__(self)
        assert recorder
        answer = recorder.answer(query)
        found = self._find(answer, root, recorder.visit.page.found) if answer else []
        hits = RecordingSelectorList(recorder.permitted(query, answer, root, found))
        for hit in hits:
            hit._recorder, hit._query = recorder, query
        hits.use = recorder.note(query, len(hits))
        return hits

    def _find(
        self, expression: Expression, root: Element, known: Found | None
    ) -> Sequence[RecordingSelector]:
        """What parsel finds, without a second search if vidas has just tried the same."""
        xpath = expression.xpath
        nodes = known.get((xpath, root)) if known and not expression.variables else None
        if nodes is None:
            return super().xpath(xpath, None, **dict(expression.variables))
        plain = (str(node) if isinstance(node, str) else node for node in nodes)
        return [type(self)(root=node, _expr=xpath, type="html") for node in plain]

    @property
    def attrib(self) -> dict[str, str]:
        use = self._recorder.visit.uses.get(self._query) if self._recorder and self._query else None
        return _Attributes(super().attrib, use) if use else super().attrib

    def drop(self) -> None:
        if self._recorder:
            self._recorder.visit.is_edited = True
        self._forget_found()
        super().drop()

    def remove_namespaces(self) -> None:
        self._forget_found()
        super().remove_namespaces()


@lru_cache(maxsize=1024)
def _query_of(language: Literal["css", "xpath"], text: str, parent: Query | None) -> Query:
    return Query(Expression(language, str(text)), parent)


class _RecordingResponse(HtmlResponse):
    """A copy made by ``replace()`` has no recorder: it is another page, which vidas has not examined."""

    _vidas_recorder: Recorder | None = None
    _vidas_selector: RecordingSelector | None = None

    @property
    def selector(self) -> Selector:
        if self._vidas_selector is None:
            self._vidas_selector = RecordingSelector(self)
        return self._vidas_selector

    def __reduce__(self) -> tuple[Any, ...]:
        """It is pickled as the response that it was made from."""
        plain: Any = next(
            kind for kind in type(self).__mro__ if not issubclass(kind, _RecordingResponse)
        )
        return copy.copy, (self.replace(cls=plain),)


@cache
def _recording_class(kind: type) -> type[_RecordingResponse]:
    bases = (_RecordingResponse,) if kind is HtmlResponse else (_RecordingResponse, kind)
    return kind if issubclass(kind, _RecordingResponse) else type(kind.__name__, bases, {})


def recordable(response: HtmlResponse) -> HtmlResponse:
    """The same response, ready for `start_recording`."""
    twin: _RecordingResponse = response.replace(cls=_recording_class(response.__class__))  # type: ignore[arg-type]
    # Download handlers and middlewares hang things of their own on responses.
    vars(twin).update(
        {k: v for k, v in getattr(response, "__dict__", {}).items() if k not in _OWN_ATTRIBUTES}
    )
    if (
        used := response._cached_selector
    ) is not None:  # A middleware has parsed the page, and may have edited it.
        twin._vidas_selector = RecordingSelector(
            root=used.root, type=used.type, namespaces=used.namespaces
        )
        twin._vidas_selector.response = twin
    return twin


def tree_of(response: HtmlResponse) -> Element:
    """The tree that the response's queries run on, for reading only."""
    return response.selector.root  # type: ignore[no-any-return]


def start_recording(response: HtmlResponse, recorder: Recorder) -> None:
    assert isinstance(response, _RecordingResponse)
    response._vidas_recorder = recorder
    if response._vidas_selector is not None:
        response._vidas_selector._recorder = recorder


def recorder_of(response: object) -> Recorder | None:
    return response._vidas_recorder if isinstance(response, _RecordingResponse) else None


def record_item_loaders() -> None:
    """``ItemLoader(response=...)`` builds a selector of its own, of this class. It is set for the whole process."""
    if ItemLoader.default_selector_class is Selector:
        ItemLoader.default_selector_class = RecordingSelector
