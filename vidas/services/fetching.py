"""Getting single pages without a crawl, from the web or a file, decoded as Scrapy decodes them."""

from __future__ import annotations

import ssl
import threading
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import urljoin, urlsplit

import requests
import urllib3
from scrapy.http import HtmlResponse
from scrapy.settings import BaseSettings
from w3lib.url import safe_url_string

from vidas.documents.limits import require_within_limits
from vidas.documents.page import MAX_PAGE_BYTES, Page
from vidas.errors import VidasError
from vidas.files import read_bytes
from vidas.urls import site_of

TIMEOUT_SECONDS = 30.0
_MAX_REDIRECTS = 10


class FetchError(VidasError):
    """A page could not be downloaded."""

    def __init__(self, url: str, cause: str, missing: str | None = None) -> None:
        super().__init__(f"Cannot fetch {url}: {cause}.")
        #: If the server says that there is no such page, its URL after any redirects.
        self.missing = missing


class Fetcher:
    """Downloads HTML pages over HTTP and HTTPS, and keeps cookies for as long as it lives."""

    def __init__(self, settings: BaseSettings, *, same_site: bool = False) -> None:
        self._same_site = same_site
        self._uses_proxies = settings.getbool("HTTPPROXY_ENABLED")
        self._session = requests.Session()
        self._session.headers["User-Agent"] = settings["USER_AGENT"] or "vidas"
        self._session.trust_env = False  # Otherwise it would send the passwords in ~/.netrc.
        system = ssl.get_default_verify_paths()
        self._session.verify = system.cafile or system.capath or True

    def fetch(self, url: str) -> tuple[str, str]:
        """Return the page's HTML, and its URL after any redirects. Raises `FetchError`."""
        deadline = time.monotonic() + TIMEOUT_SECONDS
        try:
            response, final = self._follow_redirects(url, deadline)
            with response:
                if (status := response.status_code) >= 300:
                    missing = final if status in (404, 410) else None
                    raise FetchError(url, f"the server answers HTTP {status}", missing)
                return _read_html(response, deadline), final
        except (OSError, ValueError, urllib3.exceptions.HTTPError) as error:
            if time.monotonic() >= deadline:
                raise FetchError(url, f"it takes more than {TIMEOUT_SECONDS:g} seconds") from None
            raise FetchError(url, _root_cause(error)) from None
        finally:
            self._session.close()  # This drops the connections, and keeps the cookies.

    def _follow_redirects(self, url: str, deadline: float) -> tuple[requests.Response, str]:
        """Return the last response, with its body still unread, and its URL."""
        if not site_of(url):
            raise ValueError("it is not a URL that starts with http:// or https://")
        for _ in range(1 + _MAX_REDIRECTS):
            if urlsplit(url).username is not None:
                raise ValueError("a URL with a user name in it is not supported")
            url = safe_url_string(url)
            response = self._session.get(
                url,
                stream=True,
                allow_redirects=False,
                timeout=deadline - time.monotonic(),
                proxies=requests.utils.get_environ_proxies(url) if self._uses_proxies else None,
                # requests would read a redirect's body, however long.
                hooks={"response": lambda reply, **_: reply.close() if reply.is_redirect else None},
            )
            if not (location := self._session.get_redirect_target(response)):
                break
            target = urljoin(url, location)
            if self._same_site and site_of(target) != site_of(url):
                raise ValueError(f"it redirects to another site, {target}")
            if not site_of(target):
                raise ValueError(f"it redirects to {target}, which is not an HTTP or HTTPS URL")
            url = target
        return response, url


def _read_html(response: requests.Response, deadline: float) -> str:
    """Return the body as text. The limit on its size holds after decompression."""
    content_type = response.headers.get("Content-Type", "text/html")
    if "html" not in content_type.lower():
        raise ValueError(f"it is {content_type}, not HTML")

    def hang_up() -> None:
        with suppress(OSError, RuntimeError, ValueError):  # The body has just ended.
            response.raw.shutdown()

    # The client's timeout is for each read, so it never stops a server that keeps trickling.
    timer = threading.Timer(deadline - time.monotonic(), hang_up)
    timer.start()
    try:
        body = response.raw.read(MAX_PAGE_BYTES + 1, decode_content=True)
    except urllib3.exceptions.ProtocolError:
        raise ValueError("the server hung up before the end of the page") from None
    finally:
        timer.cancel()
    if time.monotonic() >= deadline:
        raise TimeoutError
    if len(body) > MAX_PAGE_BYTES:
        raise ValueError(f"it is larger than the limit of {MAX_PAGE_BYTES:,} bytes")
    return decode(body, content_type)


def _root_cause(error: BaseException) -> str:
    """Return the message of the error that the client's own errors wrap."""
    while inner := (error.__cause__ if error.__suppress_context__ else error.__context__):
        error = inner
    return getattr(error, "strerror", None) or str(error)


def decode(body: bytes, content_type: str = "text/html") -> str:
    """Return a page's text, as a spider would get it."""
    return HtmlResponse("", body=body, headers={"Content-Type": content_type}).text


def saved_page(path: Path, url: str = "") -> Page:
    """Return the page that is saved in a file. `url` is where it came from."""
    return require_within_limits(Page(decode(read_bytes(path, MAX_PAGE_BYTES)), url), str(path))
