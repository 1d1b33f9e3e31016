"""Responses that vidas must leave as they are: fetched inline, or changed by a middleware."""

import scrapy

from tests.support import shop
from tests.support.project import in_order
from tests.support.shop import Shop, extract
from tests.support.web import Reply


class Fetching(Shop):
    async def parse_item(self, response):
        stock = await self.crawler.engine.download_async(
            scrapy.Request(response.url.replace("item", "moved"))
        )
        yield extract(response) | {
            "stock": stock.css("p::text").get(),
            "is_plain": type(stock).__name__,
        }


def test_a_page_fetched_inline_is_not_taken_for_one_of_parse(project, web):
    web.pages = shop.pages()
    for number in range(24):
        web.pages[f"/moved/{number}"] = Reply(status=302, headers={"Location": f"/stock/{number}"})
        web.pages[f"/stock/{number}"] = shop.framed(
            f"<p>{number}</p>{shop.NEW_LINK.format(number=number, name='Back')}"
        )
    plain = project.crawl(Fetching, plain=True)
    project.crawl(Fetching)

    crawl = project.crawl(Fetching)

    assert in_order(crawl.items) == in_order(plain.items)
    assert (len(crawl.items), crawl.verdict, crawl.counts()) == (24, "healthy", (0, 0, 0))


class Decorating:
    def process_response(self, request, response):
        response = response.replace(cls=Decorated)
        response.recorder, response.warc_record = "mine", "kept"
        response.css("footer").drop()
        return response


class Decorated(scrapy.http.HtmlResponse):
    pass


class Reading(Shop):
    custom_settings = {"DOWNLOADER_MIDDLEWARES": {Decorating: 100}}

    def parse_item(self, response):
        yield extract(response) | {
            "own": [response.recorder, response.warc_record, *response.css("footer").getall()]
        }


def test_a_middlewares_attributes_and_edits_reach_the_callback(project, web):
    web.pages = shop.pages()
    project.crawl(Reading)
    web.pages = shop.pages(shop.NEW)

    crawl = project.crawl(Reading)

    assert in_order(crawl.items) == in_order(
        [item | {"own": ["mine", "kept"]} for item in shop.products()]
    )
    assert crawl.verdict == "repaired"
