"""An ordinary spider for the shop's API. It knows nothing of vidas."""

from collections.abc import Iterator
from typing import Any

import scrapy


class BooksApiSpider(scrapy.Spider):
    """Collects the title, author and price of each book from the shop's JSON."""

    name = "books_api"
    url = "http://127.0.0.1:8765/api/1"

    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.start_urls = [self.url]

    def parse(self, response: Any) -> Iterator[scrapy.Request | dict[str, str | None]]:
        """Yield the books in a reply, and follow its link to the next."""
        reply = response.json()
        for book in reply["books"]:
            yield {
                "title": book["title"],
                "author": book["author"],
                "price": book.get("price"),
            }
        if next_page := reply.get("next"):
            yield response.follow(next_page)
