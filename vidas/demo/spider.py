"""An ordinary spider. It knows nothing of vidas."""

from collections.abc import AsyncIterator, Iterator
from typing import Any

import scrapy


class BooksSpider(scrapy.Spider):
    name = "books"
    url = "http://127.0.0.1:8765/page/1"

    async def start(self) -> AsyncIterator[scrapy.Request]:
        yield scrapy.Request(self.url)

    def parse(self, response: Any) -> Iterator[scrapy.Request]:
        yield from response.follow_all(css="ul.books a.book", callback=self.parse_book)
        if next_page := response.css("a.next::attr(href)").get():
            yield response.follow(next_page)

    def parse_book(self, response: Any) -> Iterator[dict[str, str | None]]:
        yield {
            "title": response.css("div.product h1::text").get(),
            "author": response.css("a.author::text").get(),
            "price": response.css("p.price::text").get(),
            "year": response.css("ul.facts li:nth-child(1) span::text").get(),
        }
