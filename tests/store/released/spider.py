"""The spider of the released stores. They hold its queries and a hash of its code, so it stays as it is."""

import scrapy


class Spider(scrapy.Spider):
    name = "shop"

    async def start(self):
        yield scrapy.Request(f"{self._url}/")

    def parse(self, response):
        yield from response.follow_all(css="a.item", callback=self.parse_item)

    def parse_item(self, response):
        yield {
            "name": response.css("h1.name::text").get(),
            "price": response.css("p.price::text").get(),
            "maker": response.css("a.maker::text").get(),
        }
