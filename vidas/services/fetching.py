"""Getting single pages without a crawl, decoded as Scrapy would decode them."""

from __future__ import annotations

import time
from http.client import HTTPException, HTTPResponse
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import (
    HTTPCookieProcessor,
    HTTPRedirectHandler,
    ProxyHandler,
    Request,
    build_opener,
)

from scrapy.http import HtmlResponse
from scrapy.settings import BaseSettings
from w3lib.url import safe_url_string

from vidas.addresses import site_of
from vidas.documents.page import MAX_PAGE_BYTES
from vidas.errors import VidasError

TIMEOUT_SECONDS = 30.0


class FetchError(VidasError):
    def __init__(self, url: str, cause: str, missing: str | None = None) -> None:
        super().__init__(f"Cannot fetch {url}: {cause}.")
        #: If the server says that there is no such page, its address after any redirects.
        self.missing = missing


class _Redirects(HTTPRedirectHandler):
    def __init__(self, *, same_site: bool) -> None:
        self._same_site = same_site

    def redirect_request(self, req: Request, *args: Any, **kwargs: Any) -> Request | None:
        request = super().redirect_request(req, *args, **kwargs)
        if request and self._same_site and site_of(request.full_url) != site_of(req.full_url):
            raise ValueError(f"it redirects to another site, {request.full_url}")
        if request and not site_of(request.full_url):
            raise ValueError(f"it redirects to {request.full_url}, which is not a web address")
        return request

    def http_error_302(self, req: Request, fp: Any, *args: Any, **kwargs: Any) -> Any:
        fp.close()  # Or its body would be read, however long.
        return super().http_error_302(req, fp, *args, **kwargs)

    http_error_301 = http_error_303 = http_error_307 = http_error_308 = http_error_302


class Fetcher:
    """Speaks only HTTP and HTTPS, and keeps cookies for as long as it lives."""

    def __init__(
        self,
        settings: BaseSettings,
        *,
        same_site: bool = False,
        timeout: float = TIMEOUT_SECONDS,
        max_bytes: int = MAX_PAGE_BYTES,
    ) -> None:
        proxies = ProxyHandler(None if settings.getbool("HTTPPROXY_ENABLED") else {})
        self._opener = build_opener(_Redirects(same_site=same_site), HTTPCookieProcessor, proxies)
        self._opener.addheaders = [("User-Agent", settings["USER_AGENT"] or "vidas")]
        self._timeout, self._max_bytes = timeout, max_bytes

    def fetch(self, url: str) -> tuple[str, str]:
        """The page's HTML, and its address after any redirects."""
        try:
            return self._download(url)
        except HTTPError as error:
            error.close()
            missing = error.filename if error.code in (404, 410) else None
            raise FetchError(url, f"the server answers HTTP {error.code}", missing) from None
        except (OSError, HTTPException, ValueError) as error:
            reason = getattr(error, "reason", error)
            if isinstance(reason, TimeoutError):
                reason = f"it takes more than {self._timeout:g} seconds"
            raise FetchError(url, getattr(reason, "strerror", None) or str(reason)) from None

    def _download(self, url: str) -> tuple[str, str]:
        if not site_of(url):
            raise ValueError("it is not an address that starts with http:// or https://")
        if urlsplit(url).username is not None:
            raise ValueError("an address with a user name in it is not supported")
        deadline, body = time.monotonic() + self._timeout, bytearray()
        response: HTTPResponse
        with self._opener.open(safe_url_string(url), timeout=self._timeout) as response:
            kind = response.headers.get("Content-Type", "text/html")
            if "html" not in kind.lower():
                raise ValueError(f"it is {kind}, not HTML")
            if (packing := response.headers.get("Content-Encoding", "").lower()) in (
                "gzip",
                "deflate",
                "br",
                "zstd",
            ):
                raise ValueError(
                    f"the server compresses it with {packing} unasked, which only a crawl can read"
                )
            while piece := response.read1(2**16):
                body += piece
                if len(body) > self._max_bytes:
                    raise ValueError(f"it is larger than the limit of {self._max_bytes:,} bytes")
                if time.monotonic() > deadline:
                    raise TimeoutError
            if (
                response.length
            ):  # Half a page would pass for one that has lost what was in the other half.
                raise ValueError("the server hung up before the end of the page")
            return decode(bytes(body), kind), response.url


def decode(body: bytes, kind: str = "text/html") -> str:
    return HtmlResponse("", body=body, headers={"Content-Type": kind}).text
