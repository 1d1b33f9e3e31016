"""Each decision has the effect that its command announces."""

import ast
import re

import pytest

from tests.crawl.test_repairing import Rows, listing, old_pager
from tests.support import shop
from tests.support.project import in_order
from tests.support.shop import Shop

NUMBERS = range(8)
RENAMED = shop.OLD.replace('class="price"', 'class="price-now"')
WITHOUT_PRICE = shop.OLD.replace('<p class="price">{price}</p>', "")
SUGGEST = {"VIDAS_REPAIR": "suggest"}
READERS = {
    "text": lambda page: page.css("p.price::text").get(),
    "all text": lambda page: "".join(page.css("p.price ::text").getall()),
    "attribute": lambda page: page.css("p.price::attr(title)").get(),
    "attrib": lambda page: page.css("p.price").attrib.get("title"),
    "function": lambda page: page.xpath("normalize-space(//p[@class='price'])").get(),
    "markup": lambda page: page.css("p.price").get(),
}


class Reading(Shop):
    def parse_item(self, response):
        name = response.css("h1.name::text").get()
        yield {"url": response.url, "name": name, "price": READERS[self.reader](response)}


def two_amounts(item):
    """Designs in which nothing says which of two list items is the price."""

    def design(number):
        amounts = (item.format(f"EUR {start + number}") for start in (200, 100))
        return f'<h1 class="name">{{name}}</h1><ol>{"".join(amounts)}</ol>'

    return design


def crawl_each(project, web, spider, designs, numbers=NUMBERS, **arguments):
    for design in designs:
        web.pages = shop.pages(design, numbers=numbers)
        crawl = project.crawl(spider, **arguments)
    return crawl


def previewed(output):
    lines = re.findall(r"^  (http\S+): (\[.*\])$", output, re.MULTILINE)
    return {url: "".join(ast.literal_eval(values)) for url, values in lines}


@pytest.mark.parametrize(
    ("reader", "item", "answer", "value"),
    [
        ("text", "<li> {0}\n</li>", "--css=li + li", " EUR 105\n"),
        ("text", "<li>\n<b>{0}</b></li>", "--xpath=//li[2] | //dd", "EUR 105"),
        ("all text", "<li>{0}<i>!</i></li>", "--css=li + li", "EUR 105!"),
        ("attribute", '<li title="{0}">Buy</li>', "--xpath=//li[2]", "EUR 105"),
        ("attrib", '<li title="{0}">Buy</li>', "--css=li + li::attr(title)", "EUR 105"),
        ("function", "<li> {0} </li>", "--css=li + li", "EUR 105"),
        ("markup", "<li>{0}</li>", "--css=li + li", "<li>EUR 105</li>"),
    ],
)
def test_a_correction_gives_the_feed_what_it_previewed(project, web, reader, item, answer, value):
    old = shop.OLD.replace('class="price"', 'class="price" title="{price}"')
    crawl_each(project, web, Reading, [old, two_amounts(item)], reader=reader)

    output = project.vidas("repairs", "correct", 1, "price", answer, "--accept").output

    feed = {item["url"]: item["price"] for item in project.crawl(Reading, reader=reader).items}
    assert feed[f"{web.url}/item/5"] == value
    assert previewed(output) == feed


def test_a_correction_is_used_even_if_the_old_values_look_more_usual(project, web):
    design = shop.OLD + "<b>from {price} up</b>"
    stuck = design.replace("{price}</p>", "$10.10</p>")
    crawl_each(project, web, Shop, [design, stuck], numbers=range(24))

    project.vidas("repairs", "correct", 1, "price", "--css", "b::text", "--accept")

    right = (item | {"price": f"from {item['price']} up"} for item in shop.products())
    assert in_order(project.crawl(Shop).items) == in_order(right)


def test_the_query_itself_is_no_correction(project, web):
    crawl_each(project, web, Shop, [shop.OLD, shop.OLD.replace("{price}", "$0.00")], range(24))

    for answer in ("--css=p.price::text", "--css=p.price", "--value=$0.00"):
        result = project.vidas("repairs", "correct", 1, "price", answer, "--accept")
        assert (result.exit_code, "is the spider's own query" in result.stderr) == (1, True)
    assert project.ask("repairs") == []


def test_links_that_the_crawl_would_refuse_are_no_correction(project, web):
    for link in (shop.OLD_LINK, shop.NEW_LINK):
        web.pages = shop.pages(link=link)
        project.crawl(Shop)

    refused = project.vidas("repairs", "correct", 1, "a.item", "--css", "a[href='/logout']")
    mixed = project.vidas("repairs", "correct", 1, "a.item", "--css", "a[href='/logout'], .tile a")

    assert (refused.exit_code, "may not follow" in refused.stderr) == (1, True)
    assert ("/item/0" in mixed.stdout, f"{web.url}/logout" in mixed.stdout) == (True, False)


def test_accepting_a_repair_under_a_suggestion_says_what_else_it_needs(project, web):
    for row in (f'<li class="book">{shop.OLD}</li>', f'<li class="entry">{RENAMED}</li>'):
        web.pages = listing(row, old_pager, pages=1)
        project.crawl(Rows, SUGGEST)
    ids = {tuple(repair["fields"]): repair["id"] for repair in project.ask("repairs")}

    output = project.vidas("repairs", "accept", ids["price",]).stdout

    assert f"It runs under repair {ids[()]}, which is only suggested." in output


@pytest.mark.parametrize("earlier", [(), ("repairs", "accept", 1), ("incidents", "accept", 1)])
def test_a_rejection_shows_in_the_status_until_the_site_is_sound(project, web, earlier):
    crawl_each(project, web, Shop, [shop.OLD, RENAMED])
    if earlier:
        project.vidas(*earlier)
    assert project.vidas("status").exit_code == 0

    project.vidas("repairs", "reject", 1)

    assert (project.vidas("status").exit_code, project.ask("status")[0]["state"]) == (3, "broken")
    assert project.incidents() == [("redesign", ["price"])]
    crawl_each(project, web, Shop, [shop.OLD])
    assert (project.vidas("status").exit_code, project.incidents()) == (0, [])


@pytest.mark.parametrize(
    ("design", "settings", "rejects", "empty"),
    [
        (WITHOUT_PRICE.replace('class="name"', 'class="product-name"'), {}, False, "price"),
        (RENAMED, {}, True, "price"),
        (RENAMED, {}, False, None),
        (RENAMED, SUGGEST, False, None),
    ],
    ids=["gone", "rejected", "repaired", "suggested"],
)
def test_accepting_names_the_fields_that_stay_empty(project, web, design, settings, rejects, empty):
    crawl_each(project, web, Shop, [shop.OLD, design], range(24), settings=settings)
    if rejects:
        project.vidas("repairs", "reject", 1)

    output = "".join(
        project.vidas("incidents", "accept", incident["id"]).stdout
        for incident in project.ask("incidents")
    )

    assert re.findall("No repair fills (.*?):", output) == ([empty] if empty else [])


class InCurrency(Shop):
    def parse_item(self, response):
        price = response.xpath("//p[@title=$unit]/text()", unit=self.unit).get()
        yield {"name": response.css("h1.name::text").get(), "price": price}


def test_a_query_that_takes_an_argument_is_corrected_by_a_selector(project, web):
    old = shop.OLD.replace('class="price"', 'title="euro"')
    crawl_each(project, web, InCurrency, [old, two_amounts("<li>{0}</li>")], unit="euro")

    by_value = project.vidas("repairs", "correct", 1, "price", "--value", "EUR 103")
    project.vidas("repairs", "correct", 1, "price", "--css", "li + li", "--accept")

    assert (by_value.exit_code, "Give a CSS or XPath selector" in by_value.stderr) == (1, True)
    prices = {item["price"] for item in project.crawl(InCurrency, unit="euro").items}
    assert prices == {f"EUR {100 + number}" for number in NUMBERS}
