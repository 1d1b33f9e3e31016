"""Every ordinary way of writing a spider is recorded, and survives a redesign."""

import json
import pickle

import pytest
import scrapy
from itemloaders.processors import TakeFirst
from parsel import Selector
from scrapy.linkextractors import LinkExtractor
from scrapy.loader import ItemLoader
from scrapy.spiders import CrawlSpider, Rule

from tests.support import shop
from tests.support.project import in_order
from tests.support.shop import Base, Shop, extract
from tests.support.web import Reply


class XPaths(Base):
    def parse(self, response):
        for link in response.xpath("//a[@class=$kind]/@href", kind="item").getall():
            yield response.follow(link, self.parse_item)

    def parse_item(self, response):
        return {
            "name": response.xpath("normalize-space(//h1[has-class('name')])").get(),
            "price": response.xpath("//p[@class='price']/text()").re_first(r"\$[\d.]+"),
            "maker": response.xpath("//a[@class='maker']/text()")[0].get(),
        }


class Nested(Base):
    def parse(self, response):
        for link in response.css("a.item"):
            yield response.follow(link.attrib["href"], self.parse_item)

    def parse_item(self, response):
        yield extract(response.css("#content"))


class Asynchronous(Base):
    async def parse(self, response):
        for link in response.css("a.item"):
            yield response.follow(link, self.parse_item)

    async def parse_item(self, response):
        return [extract(response)]


class Loaded(Shop):
    def parse_item(self, response):
        loader = ItemLoader(item={}, response=response)
        loader.default_output_processor = TakeFirst()
        loader.add_css("name", "h1.name::text")
        loader.add_xpath("price", "//p[@class='price']/text()")
        loader.nested_css("#content").add_css("maker", "a.maker::text")
        yield loader.load_item()


class Carrying(Base):
    def parse(self, response):
        for link in response.css("a.item"):
            item = {"name": link.css("::text").get()}
            yield response.follow(
                link.css("::attr(href)").get(), self.parse_item, cb_kwargs={"item": item}
            )

    def parse_item(self, response, item):
        yield extract(response) | item


class Ruled(Base, CrawlSpider):
    rules = [Rule(LinkExtractor(restrict_css="#content li"), callback="parse_item")]

    def parse_item(self, response):
        yield extract(response)


class Dropping(Shop):
    def parse_item(self, response):
        response.css("#top").drop()
        yield extract(response)


@pytest.mark.parametrize(
    "spider", [Shop, XPaths, Nested, Asynchronous, Loaded, Carrying, Ruled, Dropping]
)
def test_a_spider_survives_a_redesign(project, web, spider):
    web.pages = shop.pages()
    assert project.crawl(spider).verdict == "learning"
    web.pages = shop.pages(shop.NEW, shop.NEW_LINK, range(12, 36))

    crawl = project.crawl(spider)

    assert in_order(crawl.items) == in_order(shop.products(range(12, 36)))
    assert (crawl.verdict, crawl.errors) == ("repaired", [])
    assert project.incidents() == [("redesign", ["maker", "name", "price"])]
    for repair in project.ask("repairs"):
        file, line = repair["source"].rsplit(":", 1)
        with open(file) as source:
            written = source.readlines()[int(line) - 1]
        assert "css" in written or "xpath" in written or "response.follow" in written


class Api(Base):
    def parse(self, response):
        yield from response.json()


class OwnParser(Base):
    def parse(self, response):
        yield from map(extract, Selector(response.text).css("li"))


def _json(items):
    return Reply(json.dumps(items), headers={"Content-Type": "application/json"})


def _html(items):
    return "".join(
        f"<li>{shop.OLD.format(**item | {'price': item['price'] or ''})}</li>" for item in items
    )


@pytest.mark.parametrize(("spider", "render"), [(Api, _json), (OwnParser, _html)])
def test_items_are_verified_where_queries_cannot_be_seen(project, web, spider, render):
    web.pages = {"/": render(shop.products())}
    project.crawl(spider)
    web.pages = {"/": render([item | {"price": None} for item in shop.products()])}

    crawl = project.crawl(spider)

    assert (crawl.verdict, crawl.stats["vidas/items_checked"]) == ("broken", 24)
    assert project.incidents() == [("field-gone", ["price"])]
    assert ("repair is not available" in crawl.log) == (spider is OwnParser)


class Improvising(Shop):
    """Builds a new query for every page."""

    def parse_item(self, response):
        yield extract(response) | {
            "own": response.xpath(f"//h1[not(@id='{response.url}')]/text()").get()
        }


def test_queries_made_for_one_page_are_not_learned(project, web):
    web.pages = shop.pages()
    project.crawl(Improvising)

    assert len(project.ask("baselines")[0]["queries"]) == 4
    assert project.crawl(Improvising).verdict == "healthy"


class Inspecting(Shop):
    def parse_item(self, response):
        copy = response.replace(body=response.body.replace(b"$", b"EUR "))
        yield {
            "is_html": isinstance(response, scrapy.http.HtmlResponse),
            "meta": sorted(response.meta),
            "price": copy.css("p.price::text").get(),
            "attributes": response.css("h1").attrib,
            "count": response.xpath("count(//a)").get(),
            "letters": response.css("h1::text").xpath(".").re("[A-Z]"),
            "named": response.xpath("//x:h1", namespaces={"x": "urn:x"}).getall(),
            "pickled": pickle.loads(pickle.dumps(response.replace(request=None)))
            .css("h1::text")
            .get(),
            "tail": response.css("a::text")[1:].getall(),
        }


def test_a_watched_response_behaves_as_a_plain_one(project, web):
    web.pages = shop.pages()
    plain = project.crawl(Inspecting, plain=True)
    project.crawl(Inspecting)

    crawl = project.crawl(Inspecting)

    assert in_order(crawl.items) == in_order(plain.items)
    assert (len(crawl.items), crawl.verdict) == (24, "healthy")
