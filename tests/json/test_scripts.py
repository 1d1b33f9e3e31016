"""JSON in a page's scripts, and the elements that are made of it."""

import json

import pytest
from lxml import etree

from tests.json.api import Api, products, renamed
from vidas.documents.json.conversions import Conversion
from vidas.documents.json.wording import Wording, wordings_between
from vidas.documents.page import Page

PATHS = [f"/p/{n}" for n in range(6)]
LD = '<script type="application/ld+json">%s</script>'
BY_TYPE = """next(
        (b for b in map(json.loads, response.css('[type="application/ld+json"]::text').getall())
         if isinstance(b, dict) and b.get("@type") == "Product"), {})"""


def spider(record):
    return f"""
import re
def parse(response):
    record = {record}
    yield {{"id": record.get("id"), "name": record.get("name"), "price": record.get("price")}}
"""


def page(script, shape=lambda record: record):
    def reply(request):
        record = products(6)[int(request.url[-1])]
        return f"<html><body><p>Shop</p>{script % json.dumps(shape(record))}</body></html>"

    return reply


def cost(record):
    return renamed([record], price="cost")[0]


def typed(record):
    return {"@type": "Product", **record}


VARIABLE = r"""json.loads(re.search(r"var item = (\{.*\}); start", response.text)[1])"""
CHANGES = {
    "key in a variable": (
        VARIABLE,
        page("<script>var item = %s; start()</script>"),
        page("<script>var item = %s; start()</script>", cost),
    ),
    "variable renamed": (
        VARIABLE,
        page("<script>var item = %s; start()</script>"),
        page("<script>var pageItem = %s; start()</script>", cost),
    ),
    "variable to tag": (
        r"""json.loads(response.css("script::text").re_first(r"window.DATA\s*=\s*(.*);"))""",
        page("<script>window.DATA = %s;</script>"),
        page('<script id="data" type="application/json">%s</script>'),
    ),
    "tag with a data attribute": (
        """json.loads(response.css("script[data-product]::text").get())""",
        page('<script type="application/json" data-product>%s</script>'),
        page('<script type="application/json" data-item="1">%s</script>', cost),
    ),
    "tag with only a type": (
        """json.loads(response.css('script[type="application/json"]::text').get())""",
        page('<script type="application/json">%s</script>'),
        page('<script type="application/json">%s</script>', lambda r: {"data": r}),
    ),
    "into a graph": (
        BY_TYPE,
        page(LD, typed),
        page(LD, lambda r: {"@graph": [{"@type": "WebSite", "name": "Shop"}, typed(r)]}),
    ),
    "into a list": (BY_TYPE, page(LD, typed), page(LD, lambda r: [typed(cost(r))])),
}


@pytest.mark.parametrize("name", CHANGES)
def test_a_change_in_a_script_is_repaired(tmp_path, name):
    code, old, new = CHANGES[name]
    api = Api(tmp_path, spider(code))
    api.crawl(old, starts=PATHS)

    run = api.crawl(new, starts=PATHS)

    assert (run.items, run.verdict, api.causes()) == (products(6), "repaired", ["redesign"])
    assert "<p>Shop</p>" in run.given[0].text


def test_scripts_that_the_spider_does_not_read_may_come_and_go(tmp_path):
    api = Api(tmp_path, spider(BY_TYPE))
    api.crawl(page('<script>var ads = {"name": "x"}</script>' + LD, typed), starts=PATHS)

    run = api.crawl(page(LD % '{"@type": "WebSite", "name": "Shop"}' + LD, typed), starts=PATHS)

    assert (run.given, run.verdict) == (run.sent, "healthy")


def test_a_value_cannot_end_the_script_that_is_written(tmp_path):
    code, old, _ = CHANGES["into a graph"]
    api = Api(tmp_path, spider(code))
    api.crawl(old, starts=PATHS)
    new = page(LD, lambda r: typed(cost(r)) | {"note": "?"})

    run = api.crawl(lambda q: new(q).replace("?", r"<\/script><h1>"), starts=PATHS)

    assert run.items == products(6)
    assert not run.given[0].css("h1")


def test_a_path_in_a_script_is_corrected_on_the_stored_page(tmp_path):
    code, old, _ = CHANGES["key in a variable"]
    api = Api(tmp_path, spider(code))
    api.crawl(old, starts=PATHS)
    new = page("<script>var item = %s; start()</script>", lambda r: cost(r) | {"sold": True})
    api.crawl(new, starts=PATHS)

    result = api.vidas("repairs", "correct", 1, "price", "--value", "45.23", "--accept")

    assert "item.price becomes item.cost" in result.stdout
    assert api.crawl(new, starts=PATHS).items == products(6)


STATE = {"shop": "A\x00B", "rows": [{"n": 1, "tags": ["a", "b"]}, {"n": 2500, "tags": []}, None]}
PAGE = f"<p>Hi</p><script>window.s = {json.dumps(STATE)}</script>"


@pytest.mark.parametrize(
    ("xpath", "found"),
    [
        ('from-script("s.shop")/text()', ["AB"]),
        ('from-script("s.rows[].n", "/p/{}", "href")/@href', ["/p/1", "/p/2500"]),
        ('from-script("s.rows[].n | text(2) / 100", "{1000,0} €")/text()', ["0,01 €", "25,00 €"]),
        ('from-script("s.rows[].tags")/text()', []),
        ('from-script("other.key")', []),
    ],
)
def test_elements_are_made_of_values(xpath, found):
    root = Page(PAGE).root
    before = etree.tostring(root)

    assert root.xpath(xpath) == found
    assert etree.tostring(root) == before


def test_a_row_reads_its_own_record_and_is_always_the_same_element():
    root = Page(PAGE).root
    rows = root.xpath('from-script("s.rows[]")')

    assert [row.xpath('from-script("s.rows[].tags[]")/text()') for row in rows] == [["a", "b"], []]
    assert rows[1].xpath('from-script("s.shop")/text()') == ["AB"]
    assert root.xpath('from-script("s.rows[]")') == rows


@pytest.mark.parametrize("arguments", ["", "1", '"a..b"'])
def test_a_wrong_call_is_an_xpath_error(arguments):
    with pytest.raises(etree.XPathError):
        Page(PAGE).root.xpath(f"from-script({arguments})")


@pytest.mark.parametrize(
    ("value", "text", "wording"),
    [
        ("Tea", "Tea", Wording()),
        (12.5, "$12.50", Wording("${}", Conversion("text", 0, 2))),
        (129900, "1.299,00 €", Wording("{1.000,0} €", Conversion("text", -2, 2))),
        (21000, "£21,000 a year", Wording("£{1,000.0} a year")),
        (2, "$12", None),
    ],
)
def test_a_wording_is_learned_from_one_example(value, text, wording):
    assert next(wordings_between(value, text), None) == wording
