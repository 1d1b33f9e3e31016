"""Downloading one page, from servers that behave and servers that do not."""

import gzip
import socket
import threading
import tracemalloc
from contextlib import suppress

import pytest
from scrapy.settings import Settings

from tests.support.web import Reply
from vidas.services import fetching
from vidas.services.fetching import Fetcher, FetchError

OK = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"
GZIP = {"Content-Type": "text/html", "Content-Encoding": "gzip"}


def fetch(url, **settings):
    return Fetcher(Settings(settings)).fetch(url)


@pytest.fixture
def serve():
    """Answers one request with `start`, then `repeated` forever. Gives its URL and the request."""
    with socket.create_server(("127.0.0.1", 0)) as server:

        def serve(start, repeated=b""):
            received = []

            def answer():
                with suppress(OSError), server.accept()[0] as connection:
                    received.append(connection.recv(10_000).decode())
                    connection.sendall(start)
                    while repeated:
                        connection.sendall(repeated)

            threading.Thread(target=answer, daemon=True).start()
            return f"http://127.0.0.1:{server.getsockname()[1]}/", received

        yield serve


def test_a_compressed_page_is_read(web):
    web.pages["/"] = Reply(gzip.compress("<p>Café</p>".encode()), headers=GZIP)
    assert fetch(f"{web.url}/") == ("<p>Café</p>", f"{web.url}/")


def test_the_size_limit_holds_while_decompressing(web, monkeypatch):
    monkeypatch.setattr(fetching, "MAX_PAGE_BYTES", 100_000)
    web.pages["/"] = Reply(gzip.compress(bytes(30_000_000)), headers=GZIP)
    tracemalloc.start()
    try:
        with pytest.raises(FetchError, match="larger than the limit of 100,000 bytes"):
            fetch(web.url)
        assert tracemalloc.get_traced_memory()[1] < 10_000_000
    finally:
        tracemalloc.stop()


def test_a_body_that_never_ends_or_grows_is_given_up(serve, monkeypatch):
    monkeypatch.setattr(fetching, "TIMEOUT_SECONDS", 0.3)
    gzip_header, empty_block = gzip.compress(b"")[:10], b"\0\0\0\xff\xff"
    url, _ = serve(OK + b"Content-Encoding: gzip\r\n\r\n" + gzip_header, empty_block)
    with pytest.raises(FetchError, match=r"takes more than 0\.3 seconds"):
        fetch(url)


@pytest.mark.parametrize(
    "rest", [b"Content-Length: 99\r\n\r\n<p>", b"Transfer-Encoding: chunked\r\n\r\n3\r\n<p>\r\n"]
)
def test_half_a_page_is_refused(serve, rest):
    with pytest.raises(FetchError, match="hung up before the end"):
        fetch(serve(OK + rest)[0])


def test_the_body_of_a_redirect_is_not_read(serve, web):
    web.pages["/b"] = "<p>Here</p>"
    url, _ = serve(f"HTTP/1.1 302 Found\r\nLocation: {web.url}/b\r\n\r\n".encode(), b"x")
    assert fetch(url) == ("<p>Here</p>", f"{web.url}/b")


@pytest.mark.parametrize(
    ("target", "cause"),
    [("file:///a.html", "not an HTTP or HTTPS URL"), ("//ann:x@{host}/b", "user name")],
)
def test_a_redirect_is_held_to_the_rules_for_the_first_url(web, target, cause):
    location = target.format(host=web.url.removeprefix("http://"))
    web.pages["/"] = Reply(status=302, headers={"Location": location})
    with pytest.raises(FetchError, match=cause):
        fetch(web.url)
    assert web.requests == ["GET /"]


def test_a_missing_page_is_named_as_it_is_after_redirects(web):
    web.pages["/"] = Reply(status=301, headers={"Location": "/gone"})
    with pytest.raises(FetchError) as caught:
        fetch(web.url)
    assert caught.value.missing == f"{web.url}/gone"


def test_a_refused_connection_is_told_in_a_few_words():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        with pytest.raises(FetchError, match=r"/: Connection refused\.$"):
            fetch(f"http://127.0.0.1:{unheard.getsockname()[1]}/")


def test_cookies_are_sent_and_saved_passwords_are_not(serve, web, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("default login ann password hunter2\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    web.pages["/"] = Reply(headers={"Set-Cookie": "seen=1"})
    url, received = serve(OK + b"\r\n<p>")
    fetcher = Fetcher(Settings({"USER_AGENT": "shop"}))
    fetcher.fetch(web.url)
    fetcher.fetch(url)
    assert "Cookie: seen=1" in received[0]
    assert "User-Agent: shop" in received[0]
    assert "Authorization" not in received[0]


@pytest.mark.parametrize("enabled", [True, False])
def test_the_proxy_is_used_if_the_project_uses_it(serve, web, monkeypatch, enabled):
    web.pages["/"] = "direct"
    monkeypatch.setenv("http_proxy", serve(OK + b"\r\nproxied")[0])
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.setenv("NO_PROXY", "")
    assert fetch(web.url, HTTPPROXY_ENABLED=enabled)[0] == ("proxied" if enabled else "direct")
