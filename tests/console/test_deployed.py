"""The console and the fetching of forms as they are deployed: on PostgreSQL, and over TLS."""

import gzip
import re

from playwright.sync_api import expect

from tests.support import shop
from tests.support.tls import tls_proxy
from tests.support.web import Reply

TOKEN = "a token of some length"
FORM = '<form><label>Größe <input name="size"></label><button>Find</button></form>'


def test_an_incident_is_settled_behind_a_tls_proxy_with_the_store_in_postgresql(
    redesigned, postgresql_url, start, browser, tmp_path
):
    redesigned.vidas("copy", postgresql_url)
    redesigned.store = postgresql_url
    console = start(VIDAS_STORE=postgresql_url, VIDAS_CONSOLE_TOKEN=TOKEN)
    with (
        tls_proxy(console, tmp_path / "ca.pem") as address,
        browser.new_context(ignore_https_errors=True) as context,
    ):
        context.set_default_timeout(60_000)
        page, asked = context.new_page(), []
        page.on("request", lambda request: asked.append(request.url))
        page.goto(f"{address}/incidents/1")
        page.get_by_label("Token").fill(TOKEN)
        page.get_by_role("button", name="Sign in").click()
        page.get_by_text("Accept all").click()
        page.get_by_role("button", name="Accept and close").click()

        expect(page.get_by_role("status")).to_contain_text("takes this to be normal")
        assert [url for url in asked if not url.startswith(address)] == []
    assert redesigned.crawl(shop.Shop).verdict == "healthy"


def test_every_page_opens_on_postgresql(redesigned, postgresql_url, connect):
    (redesigned.folder / "page.html").write_text(FORM, "utf-8")
    redesigned.vidas("forms", "add", redesigned.folder / "page.html", "--url", "https://a.example")
    redesigned.vidas("copy", postgresql_url)
    redesigned.store = postgresql_url
    client, statuses, waiting = connect(), {}, ["/", "/metrics", "/api/status", "/api/incidents"]

    while waiting:
        if (path := waiting.pop()) not in statuses:
            response = client.get(path)
            statuses[path] = response.status_code
            links = re.findall(r'(?:href|src)="(/[^"#]*)', response.get_data().decode("latin-1"))
            waiting += [link.replace("&amp;", "&") for link in links if "/static/" not in link]

    assert {"/incidents/1", "/forms/1", "/forms/clusters"} <= statuses.keys()
    assert {path: status for path, status in statuses.items() if status != 200} == {}


def test_a_compressed_page_is_added_over_tls_if_its_certificate_is_trusted(
    project, web, tmp_path, monkeypatch
):
    headers = {"Content-Type": "text/html; charset=iso-8859-1", "Content-Encoding": "gzip"}
    web.pages = {"/": Reply(gzip.compress(FORM.encode("latin-1")), headers=headers)}
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with tls_proxy(web.url, tmp_path / "ca.pem") as address:
        refused = project.vidas("forms", "add", address)
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        added = project.vidas("forms", "add", address)

    assert (refused.exit_code, added.exit_code) == (1, 0)
    assert "certificate" in refused.output
    assert "Größe" in project.vidas("forms", "show", 1).stdout
