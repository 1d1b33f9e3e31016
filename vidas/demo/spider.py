"""An ordinary spider. It knows nothing of vidas."""

from collections.abc import Iterator
from typing import Any

import scrapy


class BooksSpider(scrapy.Spider):
    """Collects the title, author, price and year of each book in the shop."""

    name = "books"
    url = "http://127.0.0.1:8765/page/1"

    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.start_urls = [self.url]

    def parse(self, response: Any) -> Iterator[scrapy.Request]:
        """Follow the links to the books, and to the next page."""
        yield from response.follow_all(css="ul.books a.book", callback=self.parse_book)
        if next_page := response.css("a.next::attr(href)").get():
            yield response.follow(next_page)

    def parse_book(self, response: Any) -> Iterator[dict[str, str | None]]:
        """Yield the book on this page."""
        yield {
            "title": response.css("div.product h1::text").get(),
            "author": response.css("a.author::text").get(),
            "price": response.css("p.price::text").get(),
            "year": response.css("ul.facts li:nth-child(1) span::text").get(),
        }
