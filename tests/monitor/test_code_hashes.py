"""What an edit of the spider's code could have changed."""

import ast

import pytest

from vidas.monitor.code_hashes import hash_reachable
from vidas.monitor.edits import edit_between

CODE = '''
"""A shop."""
import scrapy

CURRENCY, UNUSED_PAIR = "$", 1
UNUSED = 1
PAGES = {"lamps": "/lamps", "mugs": "/mugs"}

def clean(text):
    """Drop the currency."""
    return text.strip(CURRENCY)

class Other(scrapy.Spider):
    def parse(self, response):
        yield {"name": "other"}

class Shop(scrapy.Spider):
    start_urls = list(PAGES.values())
    custom_settings = {"DOWNLOAD_DELAY": 1, "DEPTH_LIMIT": 9}
    sitemap_rules = [("/m/", "maker")]

    def parse(self, response):
        self.logger.info("A page")
        for row in response.css("li"):
            price = row.css("b::text").get()
            yield {"name": row.css("h3::text").get(), "price": clean(price)}
        yield from response.follow_all(css="a.next")

    def maker(self, response):
        loader = Loader(response=response)
        loader.add_css("town", "address::text")
        item = loader.load_item()
        item["year"] = response.css("time::text").get()
        yield item

    def spare(self):
        return 2
'''
FIELDS = ["name", "price", "town", "year", "stock"]


def hashes(code):
    hooks = ["start_urls", "custom_settings", "sitemap_rules", "parse"]
    return hash_reachable([ast.parse(code)], ["Shop"], hooks)


@pytest.mark.parametrize(
    ("old", "new", "reach"),
    [
        ("UNUSED = 1", "UNUSED = 2\nMORE = 3", ""),
        ("import scrapy", "import scrapy, json", ""),
        ("Drop the currency.", "Remove it.", ""),
        ("A page", "Another page", ""),
        ("def clean(text):", "def clean(text: str) -> str:", ""),
        ("row", "entry", ""),
        ('"other"', '"another"', ""),
        ("return 2", "return 3", ""),
        ('"DOWNLOAD_DELAY": 1', '"DOWNLOAD_DELAY": 5', ""),
        ('"DEPTH_LIMIT": 9', '"DEPTH_LIMIT": 9, "RETRY_TIMES": 5', ""),
        ('self.logger.info("A page")', 'self.crawler.stats.inc_value("pages")', ""),
        ('"$"', '"€"', "price"),
        ("text.strip(", "text.lstrip(", "price"),
        ("b::text", "i::text", "price"),
        ("h3::text", "h2::text", "name"),
        ("address::text", "p::text", "town"),
        ("time::text", "p::text", "year"),
        ("clean(price)}", 'clean(price), "stock": 1}', "stock"),
        (', "mugs": "/mugs"', "", "all"),
        ('"DEPTH_LIMIT": 9', '"DEPTH_LIMIT": 1', "all"),
        ('css("li")', 'css("li")[:3]', "all"),
        ("a.next", "a.more", "all"),
        ("        yield item", "        if item:\n            yield item", "all"),
    ],
)
def test_the_reach_of_an_edit(old, new, reach):
    assert old in CODE

    edit = edit_between(hashes(CODE), hashes(CODE.replace(old, new)), FIELDS)

    assert ("all" if edit.is_general else " ".join(filter(edit.touches, FIELDS))) == reach


def test_with_no_hashes_from_before_any_edit_is_general():
    assert edit_between(None, hashes(CODE), FIELDS).is_general
