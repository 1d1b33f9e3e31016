"""Showing a callback's JSON to its monitor, and handing the callback a repaired response.

There is no query to record, as spiders read JSON in many ways. So a repair changes the response,
and the paths that a callback reads are worked out from what it yields.
"""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Callable
from typing import Any, Protocol
from weakref import WeakKeyDictionary

from scrapy import Request
from scrapy.http import HtmlResponse, TextResponse

from vidas.crawl import _compat
from vidas.crawl.error_boundary import ErrorBoundary
from vidas.crawl.extension import Session
from vidas.crawl.limits import LimitLog
from vidas.crawl.recorder import carried_by, payload_of
from vidas.crawl.selectors import is_recordable
from vidas.documents.json.text import TOO_DEEP, TOO_LONG
from vidas.documents.limits import PageLimit
from vidas.documents.page import MAX_PAGE_BYTES, Page
from vidas.monitor.json.callback import JsonCheck, JsonMonitor
from vidas.monitor.page import KEPT_ITEMS, CallbackTrace, SentRequest
from vidas.monitor.site import SiteMonitor
from vidas.safety import scrub
from vidas.verify.alarm import Symptom
from vidas.verify.items import flatten

_START = re.compile(rb"(?:\xef\xbb\xbf)?\s{0,1000}[{\[]")
#: Of a reply's items, this many are looked through for fields that are seldom filled.
_SEARCHED_ITEMS, _VALUES_WANTED = 300, 3
_MAX_REQUESTS = 200
_recorders = WeakKeyDictionary[Request, "Recorder"]()


class JsonWatcher:
    """Checks the JSON of replies, and that in the scripts of pages if the spider parses any."""

    def __init__(self, boundary: ErrorBoundary, log: LimitLog) -> None:
        self._boundary, self._log = boundary, log

    async def watch(
        self, session: Session, site: SiteMonitor, request: Request, response: TextResponse
    ) -> TextResponse:
        """Return the response itself, unless its JSON has been repaired."""
        callback = _compat.callback_name(request, session.spider)
        is_json, url = bool(_START.match(response.body)), scrub(response.url)
        is_json = is_json or site.expects_json(callback, url)
        is_page = isinstance(response, HtmlResponse) and is_recordable(response)
        if not (is_json or (is_page and site.reads_scripts)):
            return response
        if len(response.body) > MAX_PAGE_BYTES:
            self._log.page(PageLimit.SIZE, response.url)
            return response
        site.receive_repairs()
        monitor = site.json(callback, in_scripts=not is_json)
        if not monitor.wants_documents:
            return response
        try:
            value = _parsed(response) if is_json and monitor.has_paths else None
        except json.JSONDecodeError as error:
            if response.body.lstrip()[:1] in (b"{", b"[", b"<"):
                _recorders[request] = InvalidReplyRecorder(site, url, error)
            return response
        except RecursionError:
            self._log.page(TOO_DEEP, response.url)
            return response
        except ValueError:
            self._log.page(TOO_LONG, response.url)
            return response
        page = Page(_text(response) if is_json else response.text, url)
        check = await session.buffer.pass_through(monitor, monitor.check(page, value))
        if not self._boundary.is_intact:
            return response
        trace, repaired = monitor.start_page(check)
        _recorders[request] = JsonRecorder(site, monitor, check, trace, self._log)
        if repaired is None:
            return response
        return response.replace(body=repaired.encode(response.encoding, "xmlcharrefreplace"))


def _text(response: TextResponse) -> str:
    """Return the text that ``response.json()`` reads."""
    try:
        return response.body.decode(json.detect_encoding(response.body))
    except UnicodeDecodeError:
        return response.text


def _parsed(response: TextResponse) -> Any:
    try:
        # Scrapy keeps the result, so a callback that calls this too does not parse again.
        return response.json() if type(response).json is TextResponse.json else _loads(response)
    except (json.JSONDecodeError, UnicodeDecodeError):
        return _loads(response)


def _loads(response: TextResponse) -> Any:
    return json.loads(_text(response), strict=False)


class Recorder(Protocol):
    """What the spider middleware tells of a callback's work on one response."""

    def note_item(self, item: object, kind: Callable[[], str]) -> None: ...
    def note_request(self, request: Request) -> None: ...
    def end(self, error: str = "") -> None: ...


class InvalidReplyRecorder:
    """Counts a reply that is no valid JSON as a failed request, unless its callback copes."""

    def __init__(self, site: SiteMonitor, url: str, error: json.JSONDecodeError) -> None:
        self._site, self._url, self._reason = site, url, f"invalid or cut-off JSON: {error}"
        self._has_output = False

    def note_item(self, item: object, kind: Callable[[], str]) -> None:
        """Note that the callback could read it, as it may JSON Lines."""
        self._has_output = True

    def note_request(self, request: Request) -> None:
        """Note that the callback goes on, perhaps by asking again."""
        self._has_output = True

    def end(self, error: str = "") -> None:
        """Note that the callback is done with the reply."""
        if not self._has_output:
            self._site.traffic.note(Symptom.UNREACHABLE, self._reason, self._url)


class JsonRecorder:
    """Notes what a callback yields for one document, as far as its monitor wants to know."""

    def __init__(
        self,
        site: SiteMonitor,
        monitor: JsonMonitor,
        check: JsonCheck,
        trace: CallbackTrace,
        log: LimitLog,
    ) -> None:
        self._site, self._monitor, self._log = site, monitor, log
        self._check, self._trace = check, trace
        self._is_on_trial = monitor.trials.has_joined(check)
        self._filled: Counter[str] = Counter()

    def note_item(self, item: object, kind: Callable[[], str]) -> None:
        """Note an item that the callback yielded."""
        trace = self._trace
        trace.item_count += 1
        if self._is_on_trial and len(trace.checked) < KEPT_ITEMS:
            trace.checked.append(self._site.check_for_trial(kind(), flatten(item)))
        if trace.item_count <= _SEARCHED_ITEMS and self._monitor.learns_from(self._check):
            record = flatten(item)
            filled = [field for field, values in record.items() if values]
            is_news = any(self._filled[field] < _VALUES_WANTED for field in filled)
            if is_news or len(trace.items) < KEPT_ITEMS:
                trace.items.append(record)
                self._filled.update(filled)

    def note_request(self, request: Request) -> None:
        """Note a request that the callback yielded. It is compared as it is, and never stored."""
        trace, is_get = self._trace, request.method == "GET"
        if len(trace.requests) < _MAX_REQUESTS:
            trace.requests.append(SentRequest(request.url, is_get, payload_of(request)))
        is_wanted = len(trace.carried) < KEPT_ITEMS and self._monitor.learns_from(self._check)
        if is_wanted and (carried := carried_by(request)):
            trace.carried.append(flatten(carried))

    def end(self, error: str = "") -> None:
        """Note that the callback is done with the document."""
        self._trace.error = error
        self._site.end_page(self._monitor.callback, self._check, self._trace)
        if self._monitor.limit:
            self._log.page(self._monitor.limit, self._check.page.url)


def json_recorder_of(response: object, *, forget: bool = False) -> Recorder | None:
    """Return the recorder of a response whose JSON is watched. With `forget`, for the last time."""
    request = getattr(response, "request", None)
    if request is None:
        return None
    return _recorders.pop(request, None) if forget else _recorders.get(request)
