"""Reading responses as plain text: for a refusal with status 200, and to explain exceptions."""

from __future__ import annotations

from scrapy import Spider
from scrapy.http import HtmlResponse, Response, TextResponse

from vidas.crawl import _compat, source
from vidas.crawl.extension import Session
from vidas.documents import arguments
from vidas.documents.block_pages import refusal_in
from vidas.documents.page import Page
from vidas.monitor.exceptions import MAX_REPLY, Raised, fault_of
from vidas.monitor.site import SiteMonitor
from vidas.safety import describe_error, scrub

#: A reply that only refuses a request has at most this many bytes.
_MAX_REFUSAL = 1000


def refusal(response: Response) -> str | None:
    """Return the words of a short reply that refuses the request, if it does."""
    if not isinstance(response, TextResponse) or len(response.body) > _MAX_REFUSAL:
        return None
    # A page is compared with the earlier ones instead.
    is_page = isinstance(response, HtmlResponse) and b"<" in response.body
    words = None if is_page else refusal_in(response.text)
    return words and arguments.hide(scrub(words))[:120]


def keep(session: Session, response: Response, *, has_items: bool) -> None:
    """Learn from one of the first responses that a callback has read to the end."""
    request = response.request
    if not (request and isinstance(response, TextResponse)):
        return
    # Other replies may be part of a login, and hold nothing but credentials.
    if not (has_items or (request.method == "GET" and isinstance(response, HtmlResponse))):
        return
    site, callback = session.sites.of(request), _compat.callback_name(request, session.spider)
    if site and site.wants_reply(callback):
        site.keep_reply(callback, _page(response))
    if site and has_items and not site.units.is_full:
        site.units.add(response.text)


def explain(error: BaseException, site: SiteMonitor, response: Response, spider: Spider) -> None:
    """Tell the site's monitor of a callback's first exception."""
    if not (response.request and isinstance(response, TextResponse)):
        return
    callback = _compat.callback_name(response.request, spider)
    if callback not in site.traffic.exceptions:
        place, code = source.raised_at(error, (type(spider),))
        raised = Raised(
            fault=fault_of(error),
            error=describe_error(error, response.url),
            url=scrub(response.url),
            source=place,
            code=scrub(code)[:200],
        )
        site.explain_exception(callback, raised, _page(response))


def _page(response: TextResponse) -> Page:
    return Page(response.text[:MAX_REPLY], scrub(response.url))
