"""Responses and selectors that note the queries run on them, and let a repair answer in a query's place.

This relies on parsel building hits with ``self.__class__`` and ``selectorlist_cls``, and on ``css`` calling
``xpath``. ``tests/crawl/test_hooks.py`` fails if that changes.
"""

from __future__ import annotations

import copy
from collections.abc import Iterator, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any

from scrapy.http import HtmlResponse
from scrapy.loader import ItemLoader
from scrapy.selector import Selector, SelectorList

from vidas.crawl import hooks
from vidas.repair.query import Expression, Query
from vidas.watch.visit import Use

if TYPE_CHECKING:
    from vidas.crawl.recorder import Recorder

_PLAIN_VALUES = (str, bool, int, float)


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
        super().__init__(response, *args, **kwargs)
        self._recorder = recorder_of(response)
        self._query: Query | None = None

    def css(self, query: str) -> Any:
        return self._run(Expression("css", query)) if self._is_recorded(query) else super().css(query)

    def xpath(self, query: str, namespaces: Mapping[str, str] | None = None, **kwargs: Any) -> Any:
        if namespaces or not self._is_recorded(query) or not all(type(v) in _PLAIN_VALUES for v in kwargs.values()):
            return super().xpath(query, namespaces, **kwargs)
        return self._run(Expression("xpath", str(query), tuple(sorted(kwargs.items()))))

    def _is_recorded(self, query: object) -> bool:
        is_watched = self._recorder is not None and isinstance(query, str)
        return is_watched and hasattr(self.root, "tag") and not hooks.has_own_namespaces(self)

    def _run(self, expression: Expression) -> RecordingSelectorList:
        assert self._recorder
        query = Query(expression, self._query)
        answer = self._recorder.answer(query)
        found = super().xpath(answer.xpath, None, **dict(answer.variables)) if answer else []
        hits = RecordingSelectorList(self._recorder.permitted(query, answer, self.root, found))
        for hit in hits:
            hit._recorder, hit._query = self._recorder, query
        hits.use = self._recorder.note(query)
        return hits

    @property
    def attrib(self) -> dict[str, str]:
        use = self._recorder.visit.uses.get(self._query) if self._recorder and self._query else None
        return _Attributes(super().attrib, use) if use else super().attrib

    def drop(self) -> None:
        if self._recorder:
            self._recorder.visit.is_edited = True
        super().drop()


class _RecordingResponse(HtmlResponse):
    """A copy made by ``replace()`` has no recorder: it is another page, which vidas has not examined."""

    recorder: Recorder | None = None
    _recording_selector: RecordingSelector | None = None

    @property
    def selector(self) -> Selector:
        if self._recording_selector is None:
            self._recording_selector = RecordingSelector(self)
        return self._recording_selector

    def __reduce__(self) -> tuple[Any, ...]:
        """It is pickled as the response that it was made from."""
        plain: Any = next(kind for kind in type(self).__mro__ if not issubclass(kind, _RecordingResponse))
        return copy.copy, (self.replace(cls=plain),)


@cache
def _recording_class(kind: type) -> type[_RecordingResponse]:
    bases = (_RecordingResponse,) if kind is HtmlResponse else (_RecordingResponse, kind)
    return kind if issubclass(kind, _RecordingResponse) else type(kind.__name__, bases, {})


def recordable(response: HtmlResponse) -> HtmlResponse:
    """The same response, ready for `start_recording`."""
    twin: HtmlResponse = response.replace(cls=_recording_class(response.__class__))  # type: ignore[arg-type]
    # Download handlers and middlewares hang things of their own on responses.
    vars(twin).update({k: v for k, v in getattr(response, "__dict__", {}).items() if "record" not in k})
    return twin


def start_recording(response: HtmlResponse, recorder: Recorder) -> None:
    assert isinstance(response, _RecordingResponse)
    response.recorder = recorder
    if response._recording_selector is not None:
        response._recording_selector._recorder = recorder


def recorder_of(response: object) -> Recorder | None:
    return response.recorder if isinstance(response, _RecordingResponse) else None


def record_item_loaders() -> None:
    """``ItemLoader(response=...)`` builds a selector of its own, of this class. It is set for the whole process."""
    if ItemLoader.default_selector_class is Selector:
        ItemLoader.default_selector_class = RecordingSelector
