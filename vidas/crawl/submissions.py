"""Showing a site's `FormMonitor` the requests that may submit a form, and their replies."""

from __future__ import annotations

import re
from collections.abc import Sequence
from urllib.parse import parse_qs, quote_plus, unquote_plus
from weakref import WeakKeyDictionary

from scrapy import Request
from scrapy.http import HtmlResponse, Response

from vidas.crawl import _compat
from vidas.crawl.extension import Session
from vidas.crawl.selectors import page_of, recorder_of
from vidas.monitor.forms.monitor import Rename
from vidas.monitor.forms.page import FormPage, Submission
from vidas.monitor.site import SiteMonitor
from vidas.safety import scrub

#: A larger body is an upload.
_MAX_BODY = 1_000_000
#: A part of a multipart body, with the first line of its value.
_PART = re.compile(r'; name="([^"\r\n]*)"[^\r\n]*\r\n(?:[^\r\n]+\r\n)*\r\n([^\r]*)')

#: The requests on their way whose form was not on the page before them, and those whose form was.
_unseen = WeakKeyDictionary[Request, Submission]()
_seen = WeakKeyDictionary[Request, Submission]()


def form_page(session: Session, request: Request, response: object) -> FormPage | None:
    """Return the forms of a response, if it is a page that vidas watches."""
    if not (isinstance(response, HtmlResponse) and recorder_of(response)):
        return None
    page = page_of(response, type(session.spider))
    return FormPage(page, _compat.callback_name(request, session.spider))


def has_parameters(request: Request) -> bool:
    """Return whether a request could be the submission of a form."""
    return "?" in request.url if request.method == "GET" else bool(request.body)


def repaired(site: SiteMonitor, request: Request, page: FormPage | None) -> Request:
    """Return the request, or a copy with its renamed fields repaired. `page` led to it."""
    submission = _submission(request)
    if submission is None or (page and page.links_to(submission)):
        return request
    renames = site.forms.submit(submission, page) if page else None
    is_seen = renames is not None
    if not is_seen:
        renames = site.forms.submit_unseen(submission)
    if renames:
        request = _with_renames(request, renames)
    if is_seen:
        _seen[request] = submission
    elif site.forms.wants_reply(submission):
        _unseen[request] = submission
    return request


def note_download(session: Session, request: Request, response: Response) -> None:
    """Note a submission that failed, or that is redirected to an address with no parameters."""
    location = response.headers.get("Location") if 300 <= response.status < 400 else None
    is_emptied = request.method == "GET" and location and b"?" not in location
    submission = _seen.get(request) if is_emptied or response.status >= 400 else None
    if submission and (site := session.sites.of(request)):
        site.forms.note_failure(submission)


def note_reply(session: Session, site: SiteMonitor, request: Request, response: Response) -> None:
    """Read the reply to a login, or to a request whose form has not been seen."""
    if (submission := _unseen.get(request)) and (page := form_page(session, request, response)):
        site.forms.read_reply(submission, page)
    redirects = request.meta.get("redirect_urls")
    # The page with the form often has the URL that the form is sent to.
    if redirects or has_parameters(request):
        url = scrub(redirects[0] if redirects else request.url)
        if url in site.forms.logins:
            site.forms.logins.note_reply(url, form_page(session, request, response))


def _submission(request: Request) -> Submission | None:
    kind = (request.headers.get("Content-Type") or b"").lower()
    is_multipart = kind.startswith(b"multipart/form-data")
    is_form = request.method == "GET" or is_multipart or b"x-www-form-urlencoded" in kind
    if not is_form or len(request.body) > _MAX_BODY:
        return None
    text, values = _parameters(request), dict[str, list[str]]()
    if is_multipart:
        for name, value in _PART.findall(request.body.decode(request.encoding, "replace")):
            values.setdefault(name, []).append(value)
    else:
        values = parse_qs(text, encoding=request.encoding)
    return Submission(
        method=request.method,
        url=scrub(request.url),
        query=text,
        values=values,
        can_rewrite=not is_multipart,
    )


def _parameters(request: Request) -> str:
    if request.method == "GET":
        return request.url.partition("#")[0].partition("?")[2]
    return request.body.decode("latin-1")


def _with_renames(request: Request, renames: Sequence[Rename]) -> Request:
    """Return a copy with other names for some parameters. All else stays as it was written."""
    by_old, new_names = {one.old: one for one in renames}, {one.new for one in renames}
    old, pairs = _parameters(request), []
    for pair in old.split("&"):
        written, _, value = pair.partition("=")
        name = unquote_plus(written, request.encoding)
        rename = by_old.get(name)
        # A spider that fills in the page's form sends the new field too, with its default.
        if name not in new_names and (rename is None or rename.keeps_old):
            pairs.append(pair)
        if rename:
            pairs.append(f"{quote_plus(rename.new, encoding=request.encoding)}={value}")
    if request.method == "GET":
        return request.replace(url=request.url.replace(f"?{old}", f"?{'&'.join(pairs)}", 1))
    return request.replace(body="&".join(pairs).encode("latin-1"))
