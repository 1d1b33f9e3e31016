"""Making a wrapper: reading the examples, getting their pages and writing the file."""

from __future__ import annotations

import time
from dataclasses import dataclass
from http.client import HTTPException, HTTPResponse
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import HTTPCookieProcessor, HTTPRedirectHandler, ProxyHandler, Request, build_opener

from parsel import Selector
from scrapy.http import HtmlResponse
from scrapy.settings import BaseSettings
from w3lib.url import safe_url_string

from vidas.errors import VidasError
from vidas.repair.page import MAX_PAGE_BYTES, Page
from vidas.repair.wrappers.addresses import address_in, canonical, site_of
from vidas.repair.wrappers.document import MAX_FILE_BYTES, parse, read_bytes
from vidas.repair.wrappers.examples import Example, read_examples
from vidas.repair.wrappers.extraction import Extractor, Item
from vidas.repair.wrappers.induction import induce
from vidas.repair.wrappers.wrapper import Wrapper
from vidas.repair.wrappers.wrapper_file import write_wrapper

TIMEOUT_SECONDS = 30.0


@dataclass(frozen=True, slots=True)
class Wrapping:
    wrapper: Wrapper
    #: What the wrapper extracts from each example page, by the page's name in the examples file.
    items: dict[str, list[Item]]


def wrap(source: Path, target: Path, settings: BaseSettings, *, overwrite: bool = False) -> Wrapping:
    """Write a wrapper to `target` from the examples file at `source`."""
    examples = read_examples(parse(read_bytes(source, MAX_FILE_BYTES), str(source)))
    if target.exists() and target.samefile(source):
        raise VidasError(f"{target} is the examples file. Name another with -o.")
    if target.exists() and not overwrite:  # Said before any page is fetched.
        raise VidasError(f"{target} exists. Name another file with -o, or replace it with --force.")
    browser = _Browser(settings, source.parent)
    pages = [browser.page_of(record) for record in examples.records]
    wrapper = induce(examples, pages, browser.fetch)
    try:
        with target.open("w" if overwrite else "x", encoding="utf-8") as file:
            file.write(write_wrapper(wrapper))
    except OSError as error:
        raise VidasError(f"Cannot write {target}: {error.strerror}.") from None
    items = {
        record.page.text(): Extractor(page).items(wrapper, Selector(root=page.root, type="html"))
        for record, page in zip(examples.records, pages, strict=True)
    }
    return Wrapping(wrapper, items)


class _SameSite(HTTPRedirectHandler):
    def redirect_request(self, req: Request, *args: Any, **kwargs: Any) -> Request | None:
        request = super().redirect_request(req, *args, **kwargs)
        if request and site_of(request.full_url) != site_of(req.full_url):
            raise ValueError(f"it redirects to another site, {request.full_url}")
        return request

    def http_error_302(self, req: Request, fp: Any, *args: Any, **kwargs: Any) -> Any:
        fp.close()  # Or its body would be read, however long.
        return super().http_error_302(req, fp, *args, **kwargs)

    http_error_301 = http_error_303 = http_error_307 = http_error_308 = http_error_302


class _Browser:
    """Gets each page once, from the web or from `folder`, and decodes it as Scrapy would."""

    def __init__(self, settings: BaseSettings, folder: Path) -> None:
        proxies = ProxyHandler(None if settings.getbool("HTTPPROXY_ENABLED") else {})
        self._opener = build_opener(_SameSite, HTTPCookieProcessor, proxies)
        self._opener.addheaders = [("User-Agent", settings["USER_AGENT"] or "vidas")]
        self._delay = settings.getfloat("DOWNLOAD_DELAY")
        self._folder = folder
        self._pages: dict[str, Page] = {}

    def page_of(self, example: Example) -> Page:
        name = example.page.text()
        url = address_in(example.page) if "://" in name else None
        try:
            if url:
                return self.fetch(url)
            if (key := canonical(example.url) or name) not in self._pages:
                self._pages[key] = saved_page(self._folder / name, example.url)
            return self._pages[key]
        except VidasError as error:
            raise example.page.error(str(error)) from None

    def fetch(self, url: str) -> Page:
        if canonical(url) not in self._pages:
            time.sleep(self._delay if self._pages else 0)
            try:
                page = self._download(url)
            except (OSError, HTTPException, ValueError) as error:
                raise VidasError(f"Cannot fetch {url}: {_cause(error)}. A saved copy of a page will do.") from None
            self._pages[canonical(url)] = self._pages.setdefault(canonical(page.url), page)
        return self._pages[canonical(url)]

    def _download(self, url: str) -> Page:
        if urlsplit(url).username is not None:
            raise ValueError("an address with a user name in it is not supported")
        deadline, body = time.monotonic() + TIMEOUT_SECONDS, bytearray()
        response: HTTPResponse
        with self._opener.open(safe_url_string(url), timeout=TIMEOUT_SECONDS) as response:
            kind = response.headers.get("Content-Type", "text/html")
            if "html" not in kind.lower():
                raise ValueError(f"it is {kind}, not HTML")
            while piece := response.read1(2**16):
                body += piece
                if len(body) > MAX_PAGE_BYTES:
                    raise ValueError(f"it is larger than the limit of {MAX_PAGE_BYTES:,} bytes")
                if time.monotonic() > deadline:
                    raise TimeoutError
            return _page(bytes(body), response.url, kind)


def saved_page(path: Path, url: str = "") -> Page:
    return _page(read_bytes(path, MAX_PAGE_BYTES), url)


def _page(body: bytes, url: str, kind: str = "text/html") -> Page:
    return Page(HtmlResponse(url, body=body, headers={"Content-Type": kind}).text, url)


def _cause(error: Exception) -> str:
    if isinstance(error, HTTPError):
        return f"the server answers HTTP {error.code}"
    reason = getattr(error, "reason", error)
    return f"it takes more than {TIMEOUT_SECONDS:g} seconds" if isinstance(reason, TimeoutError) else str(reason)
