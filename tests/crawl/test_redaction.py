"""Secrets stay out of all that vidas writes, and redaction changes no verdict and no item."""

import hashlib
import json
import re
import sqlite3
import zlib
from contextlib import closing

import pytest
import scrapy

from tests.services.receivers import Hook
from tests.support import shop
from tests.support.project import in_order
from tests.support.shop import Base, Shop, extract
from tests.support.web import Reply

RIGHT = in_order(shop.products())
RENAMED = shop.OLD.replace('class="price"', 'class="price-now"')


def written(project):
    """Every file that vidas wrote, and every stored page."""
    with closing(sqlite3.connect(project.state / "vidas.sqlite3")) as store:
        bodies = store.execute("SELECT body FROM vidas_samples UNION SELECT body FROM vidas_pages")
        pages = [zlib.decompress(body) for (body,) in bodies]
    files = [path.read_bytes() for path in project.state.rglob("*") if path.is_file()]
    return b"\n".join([*pages, *files]).decode(errors="replace")


def token(*seeds):
    return "hunter" + hashlib.sha256(repr(seeds).encode()).hexdigest()[:24]


def signed_site(path, design=shop.OLD, link_class="item", day=0):
    """The shop with a token in each product's URL and in those of its two images."""
    site, index = {}, ""
    for number, product in enumerate(shop.products()):
        url = path.format(number=number, token=token(number, day))
        index += f'<li><a class="{link_class}" href="{url}">{product["name"]}</a></li>'
        images = "".join(f'<img src="{url}&amp;view={view}">' for view in range(2))
        site[url] = shop.framed(design.format(**product) + images)
    return site | {"/": shop.framed(f"<ul>{index}</ul>")}


class Gallery(Shop):
    def parse_item(self, response):
        images = response.css("img::attr(src)").getall()
        yield extract(response) | {"url": response.url, "images": images}


def products_in(crawl):
    return in_order({name: item[name] for name in RIGHT[0]} for item in crawl.items)


@pytest.mark.parametrize(
    "path",
    [
        "/item/{number}?token={token}",
        "/item/{number}?accessToken={token}&clientSecret={token}&jwt={token}&sig={token}",
        "/item/{number}?from=https%3A%2F%2Fa.test%2F%3Faccess_key%3D{token}%26sid%3D{token}",
        "/item?key={token}",
        "/item?token={token}",
    ],
)
def test_signed_urls_are_quiet_then_repaired_and_never_kept(project, web, path):
    with Hook() as hook:
        crawls = []
        for day, change in enumerate([(), (), (RENAMED, "item-link")]):
            web.pages = signed_site(path, *change, day=day)
            crawls.append(project.crawl(Gallery, {"VIDAS_NOTIFY": hook.address}))
        hook.shutdown()

    assert [crawl.verdict for crawl in crawls] == ["learning", "healthy", "repaired"]
    assert products_in(crawls[2]) == RIGHT
    assert all("hunter" in item["url"] for item in crawls[2].items)
    assert hook.received
    assert "hunter" not in written(project) + json.dumps(hook.received)


def test_a_block_page_that_quotes_a_token_is_not_kept(project, web):
    web.pages = shop.pages()
    project.crawl(Shop)
    block = "<h1>Access denied</h1><p>Verify you are human at /check?sid=hunter2</p>"
    web.pages |= {f"/item/{number}": block for number in range(24)}

    assert project.crawl(Shop).verdict == "broken"
    assert "/check?sid=-" in written(project)
    assert "hunter" not in written(project)


def redact_only_what_the_first_release_did():
    pytest.MonkeyPatch().setattr("vidas.safety._POSSIBLE_CREDENTIAL", re.compile("(?!)"))


def test_a_baseline_that_was_redacted_less_raises_no_alarm_and_serves_a_repair(project, web):
    path = "/item?key={token}&signature={token}"
    web.pages = signed_site(path)
    for _ in range(2):
        project.crawl(Gallery, prepare=redact_only_what_the_first_release_did)
    assert "key=hunter" in written(project)

    assert project.crawl(Gallery).verdict == "healthy"
    project.vidas("baselines", "rollback", "shop", 2)
    web.pages = signed_site(path, RENAMED, "item-link")
    crawl = project.crawl(Gallery)

    assert (products_in(crawl), crawl.verdict) == (RIGHT, "repaired")
    assert "hunter" not in (project.state / "alarms.jsonl").read_text()


class Account(Shop):
    def parse_item(self, response):
        price = response.xpath('//p[@data-account=$id]/b[@class="price"]/text()', id=self.account)
        yield {
            "name": response.css("h1.name::text").get(),
            "price": price.get(),
            "maker": response.css("a.maker::text").get(),
        }


def account_pages(account, price_class="price"):
    price = f'<p data-account="{account}">{account}: <b class="{price_class}">{{price}}</b></p>'
    return shop.pages(shop.OLD.replace('<p class="price">{price}</p>', price))


def test_a_query_that_takes_an_argument_is_repaired_and_the_argument_is_not_kept(project, web):
    verdicts = []
    for price_class in ("price", "price", "price-now", "price-now"):
        web.pages = account_pages("hunter2", price_class)
        crawl = project.crawl(Account, account="hunter2")
        assert in_order(crawl.items) == RIGHT
        verdicts.append(crawl.verdict)

    assert verdicts == ["learning", "healthy", "repaired", "repaired"]
    assert "hunter" not in written(project)
    [repair] = project.ask("repairs")
    assert re.search(r"id='\(argument \w+\)'", repair["query"])


def test_a_query_with_another_argument_is_another_query(project, web):
    for account in ("hunter1", "hunter2", "hunter1"):
        web.pages = account_pages(account)
        crawl = project.crawl(Account, account=account)
        assert (in_order(crawl.items), crawl.counts()) == (RIGHT, (0, 0, 0))


class Echo(Base):
    async def start(self):
        yield scrapy.Request(f"{self._url}/?jwt=hunter2")

    def parse(self, response):
        yield {"own": response.xpath("//a[contains($url, @href)]/text()", url=response.url).get()}


def test_a_variable_with_a_token_in_it_works_and_is_not_kept(project, web):
    web.pages = {"/?jwt=hunter2": Reply('<a href="/?jwt=hunter2">Home</a>')}

    assert project.crawl(Echo).items == [{"own": "Home"}]
    assert "hunter" not in written(project)


class Download(Base):
    def parse(self, response):
        yield {"file": response.css(f'a[href="/get?token={self.token}"]::text').get()}


def test_an_argument_that_is_written_into_a_query_as_a_token_is_not_kept(project, web):
    web.pages = {"/": '<a href="/get?token=other">Old</a><a href="/get?token=hunter2">New</a>'}

    crawls = [project.crawl(Download, token="hunter2") for _ in range(2)]

    assert (crawls[1].items, crawls[1].verdict) == ([{"file": "New"}], "healthy")
    assert "hunter" not in written(project)


class Passes(Shop):
    def parse_item(self, response):
        price = response.css('p[title="ski;pass=day"] .price::text').get()
        yield {"price": price, "kind": "ski;pass=day", "url": f"{response.url}?token=abc"}


def pass_pages(price):
    return shop.pages(
        lambda number: f'<h1>{{name}}</h1><p title="ski;pass=day">{price(number)}</p>'
    )


def test_queries_and_quarantined_items_come_back_exactly(project, web):
    settings, price = {"VIDAS_QUARANTINE": True}, '<b class="price">{price}</b>'
    web.pages = pass_pages(lambda number: price)
    project.crawl(Passes, settings)
    assert project.crawl(Passes, settings).verdict == "healthy"
    assert 'p[title="ski;pass=day"]' in " ".join(project.ask("baselines")[0]["queries"])

    web.pages = pass_pages(lambda number: price if number else "Ask us")
    project.crawl(Passes, settings)
    project.vidas("quarantine", "release", "--spider", "shop")
    web.pages = pass_pages(lambda number: price)

    scraped = {"price": None, "kind": "ski;pass=day", "url": f"{web.url}/item/0?token=abc"}
    assert scraped in project.crawl(Passes, settings).items
