"""``scrapy crawl forms -a start=ADDRESSES``, or ``-a file=FILE``"""

from __future__ import annotations

import re
from collections.abc import AsyncIterator, Iterable
from logging import DEBUG, WARNING
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import HtmlResponse, Response
from scrapy.settings import BaseSettings
from scrapy.spidermiddlewares.httperror import HttpError
from twisted.python.failure import Failure

from vidas.crawl._compat import add_component
from vidas.crawl.forms import FormPipeline, forms_in
from vidas.crawl.older_scrapy import run_in_thread
from vidas.crawl.spiders.base import OfferedSpider
from vidas.crawl.spiders.bounds import GIVEN, Bounds, PageLimit, RedirectGuard
from vidas.crawl.url_list import read_url_list
from vidas.documents.page import MAX_PAGE_BYTES, Page, normalize_text
from vidas.errors import VidasError
from vidas.forms.form import SUBMIT_KINDS, Form
from vidas.safety import describe_error, printable, scrub
from vidas.urls import split_urls, typed_url
from vidas.words import some_of

_USAGE = (
    "scrapy crawl forms -a start=ADDRESSES or -a file=FILE, "
    "with -a pages=N and -a depth=N if you like"
)
#: Such links are followed first, so that a page limit is spent where forms are likely.
_PROMISING = re.compile(
    r"log.?[io]n|sign.?(?:in|up)|regist|account|password|[ck]onta[ck]?t|search|busca|book|reserv|subscri|checkout",
    re.IGNORECASE,
)


class FormsSpider(OfferedSpider):
    """Stores the forms on some sites and yields an item for each. It never submits one."""

    name = "forms"
    #: Its pages have nothing in common from which to learn what is normal.
    vidas_watch = False
    form_pipeline: FormPipeline

    def __init__(
        self,
        start: str | Iterable[str] = "",
        file: str | Path = "",
        pages: str | int = 100,
        depth: str | int = 2,
        **kwargs: Any,
    ) -> None:
        if unknown := [name for name in kwargs if name != "name" and not name.startswith("_")]:
            raise VidasError(
                printable(f"The forms spider has no argument {unknown[0]!r}. Use {_USAGE}.")
            )
        super().__init__(**kwargs)
        self.start_urls = [
            _address(word) for word in (split_urls(start) if isinstance(start, str) else start)
        ]
        if file:
            listed = read_url_list(Path(file).expanduser())
            self.start_urls += listed.urls
            for problem in listed.problems:
                self.logger.warning("%s", problem)
        if not self.start_urls:
            raise VidasError(f"Name the sites: {_USAGE}.")
        self.bounds = Bounds(self.start_urls, _number("pages", pages, least=1))
        self._depth = _number("depth", depth, least=0)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        spider.form_pipeline = FormPipeline(crawler)
        # On either side of the middlewares for robots.txt.
        add_component(crawler.settings, "DOWNLOADER_MIDDLEWARES", RedirectGuard, 40)
        add_component(crawler.settings, "DOWNLOADER_MIDDLEWARES", PageLimit, 110)
        return spider

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        # The project's item pipelines were written for other items.
        own = {"ROBOTSTXT_OBEY": True, "ITEM_PIPELINES": {}, "DOWNLOAD_MAXSIZE": MAX_PAGE_BYTES}
        settings.setdict(own, priority="spider")
        super().update_settings(settings)

    async def start(self) -> AsyncIterator[Request]:
        for url in self.start_urls:
            request = Request(url, errback=self._note_failure, meta={GIVEN: url}, priority=2)
            if urlsplit(url).username is None:
                yield request
            else:
                self._say(
                    request, "Scrapy takes no user name in an address; give it with HTTPAUTH_USER"
                )

    async def parse(
        self, response: Response, **kwargs: Any
    ) -> AsyncIterator[dict[str, Any] | Request]:
        assert response.request
        if not isinstance(response, HtmlResponse):
            kind = (response.headers.get("Content-Type") or b"of no stated type").decode("latin-1")
            self._say(response.request, f"it is {kind[:100]}, not HTML")
            return
        try:
            forms = await run_in_thread(forms_in, response)
        except VidasError as error:
            self._say(response.request, str(error), WARNING)
            return
        self.form_pipeline.put(response, lambda: forms)
        if not forms:
            self._say(response.request, "the page has none, or makes them with a script")
        for form in forms:
            yield _item(form)
        if (depth := response.meta.get("depth", 0)) < self._depth:
            for link in self.bounds.links(
                Page(response.text, response.url, parse=lambda: response.selector.root)
            ):
                is_promising = bool(
                    _PROMISING.search(
                        f"{link.value.split('/', 3)[-1]} {normalize_text(link.element.text or '')}"
                    )
                )
                yield Request(
                    link.value, errback=self._note_failure, priority=is_promising - 2 * depth
                )
        await self.form_pipeline.catch_up()

    def closed(self, reason: str) -> None:
        """Count and report the links that were refused."""
        refused = sorted(self.bounds.refused)
        self.crawler.stats.set_value("vidas/forms/links_refused", len(refused))
        if refused:
            self.logger.info(
                "Links not followed, as they seem to log out or change something: %d (%s). "
                "To read such a page, give its address in `start`.",
                len(refused),
                printable(some_of([scrub(url) for url in refused])),
            )

    def _note_failure(self, failure: Failure) -> None:
        request, error = failure.request, failure.value  # type: ignore[attr-defined]
        if isinstance(error, HttpError):
            self._say(request, f"the site answers HTTP {error.response.status}")
            if error.response.status in (404, 410):
                self.form_pipeline.put(error.response, list)
        elif isinstance(error, IgnoreRequest):
            self._say(
                request, "robots.txt forbids it" if "robots.txt" in str(error) else str(error)
            )
        else:
            self._say(request, f"it cannot be fetched ({describe_error(error, request.url)})")

    def _say(self, request: Request, why: str, level: int = DEBUG) -> None:
        """Log why a page gave no forms: as a warning if the user gave its URL."""
        url = request.meta.get(GIVEN, request.url)
        message = printable(f"No forms from {url}: {why}.")
        self.logger.log(WARNING if GIVEN in request.meta else level, "%s", message)


def _address(word: str) -> str:
    if url := typed_url(word):
        return url
    advice = (
        "For a list in a file, use -a file=FILE."
        if "://" not in word
        else "Start it with http:// or https://."
    )
    raise VidasError(printable(f"{word[:200]!r} is not a web address. {advice}"))


def _number(name: str, value: str | int, *, least: int) -> int:
    text = str(value).strip()
    if not (text.isdecimal() and len(text) < 10 and int(text) >= least):
        raise VidasError(printable(f"{name} is {text[:50]!r}; use a whole number from {least} up."))
    return int(text)


def _item(form: Form) -> dict[str, Any]:
    buttons = (control for control in form.controls if control.kind in SUBMIT_KINDS)
    return {
        "url": scrub(form.url),
        "action": scrub(form.action),
        "method": form.method,
        "has_tag": form.has_tag,
        "fields": [
            {
                "name": field.name,
                "kind": field.kind,
                "label": field.label,
                "values": list(field.values),
            }
            for field in form.fields
        ],
        "buttons": [{"name": button.name, "label": button.label} for button in buttons],
    }
