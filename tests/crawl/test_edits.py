"""The user's edits are not blamed on the site, and do not hide damage."""

import pytest

from tests.support import shop

SPIDER = """
from scrapy.loader import ItemLoader

from parts import price_of
from tests.support.shop import Base

class Spider(Base):
    def parse(self, response):
        yield from response.follow_all(css="a.item", callback=self.parse_item)

    def parse_item(self, response):
        loader = ItemLoader(item={}, response=response)
        loader.add_css("name", "h1.name::text")
        loader.add_css("maker", "a.maker::text")
        loader.add_css("price", "p.price::text", price_of)
        yield loader.load_item()
"""
PARTS = (
    "from formats import PRICE\n\n"
    "def price_of(texts):\n    return [PRICE.format(text) for text in texts]\n"
)


@pytest.fixture
def spider(project, web):
    for name, code in {"spider": SPIDER, "parts": PARTS, "formats": 'PRICE = "{}"'}.items():
        (project.folder / f"{name}.py").write_text(code)
    web.pages = shop.pages(numbers=range(40))
    assert project.crawl(project.folder / "spider.py").verdict == "learning"
    return project.folder / "spider.py"


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


@pytest.mark.parametrize(
    ("module", "old", "new"),
    [("spider", "parse_item", "parse_product"), ("formats", "{}", "<b>{}</b>")],
    ids=["a renamed callback", "a constant two imports away"],
)
def test_an_edit_is_still_new_after_a_short_trial(project, spider, module, old, new):
    edit(spider.with_stem(module), old, new)
    trial = {"CLOSESPIDER_ITEMCOUNT": 3, "CONCURRENT_REQUESTS": 1}

    assert [project.crawl(spider, settings).counts() for settings in (trial, {}, {})] == [
        (0, 0, 0)
    ] * 3


@pytest.mark.parametrize(
    ("old", "new", "fields"), [("p.price", "p.prize", ["price"]), ("a.item", "a.itme", [])]
)
def test_a_typing_slip_is_not_taken_as_meant(project, spider, old, new, fields):
    edit(spider, old, new)

    assert [project.crawl(spider).verdict for _ in range(2)] == ["broken"] * 2
    assert project.incidents() == [("spider-error", fields)]
