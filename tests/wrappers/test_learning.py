"""Wrappers are made from some pages, and judged on others."""

from unicodedata import normalize

import pytest
import yaml
from parsel import Selector

from tests.support import shop
from vidas.documents.page import Page
from vidas.errors import VidasError
from vidas.wrappers.examples_file import read_examples
from vidas.wrappers.extraction import Extractor
from vidas.wrappers.learning import learn_wrapper
from vidas.wrappers.wrapper_file import read_wrapper, write_wrapper
from vidas.wrappers.yaml_nodes import parse

SITE = "http://127.0.0.1"


def learn(site, schema, *examples, start=None):
    """`examples` are pairs of a path and values. The wrapper goes through its file."""
    pages = {SITE + path: Page(html, SITE + path) for path, html in site.items()}

    def fetch(url):
        if url not in pages:
            raise VidasError("HTTP 404")
        return pages[url]

    data = {
        "schema": schema,
        "examples": [{"page": SITE + path, "values": values} for path, values in examples],
    }
    text = yaml.safe_dump(data | ({"start": SITE + start} if start else {}), sort_keys=False)
    wrapper = learn_wrapper(
        read_examples(parse(text.encode(), "e.yaml")), [pages[SITE + p] for p, _ in examples], fetch
    )
    return read_wrapper(parse(write_wrapper(wrapper).encode(), "w.yaml"))


def extract(wrapper, html):
    return Extractor(Page(html, SITE + "/")).items(wrapper, Selector(html, type="html"))


def follow(rule, html):
    return [
        url.removeprefix(SITE)
        for url in Extractor(Page(html, SITE)).urls(rule, Selector(html, type="html"))
    ]


@pytest.mark.parametrize(
    ("template", "selector"),
    [
        (
            '<h1>Shop</h1><div class="x1y2z"><p class="mt-2 price">{}</p>'
            "<p>Free delivery</p></div>",
            "p.price::text",
        ),
        (
            '<meta itemprop="price" content="{}"><meta itemprop="unit" content="EUR">',
            '[itemprop="price"]::attr(content)',
        ),
        (
            "<dl><dt>Size</dt><dd>7</dd><dt>Price</dt><dd>{}</dd></dl>",
            '="Price"]/following-sibling::dd[1]/text()',
        ),
        (
            "<p><b>Size:</b> 7 <b>Price:</b> {} <b>Stock:</b> 2</p>",
            '="Price:"]/following-sibling::text()[1]',
        ),
        ('<p class="price">Now only ${} each</p>', "p.price::text"),
        ("<p>Size: 7</p><p>Price: {}</p>", '"Price:")]]/text()'),
        (
            """<dl><dt>A</dt><dd>7</dd><dt>It's "now"]:</dt><dd>{}</dd></dl>""",
            "/following-sibling::dd[1]/text()",
        ),
        ('<dl><dt>A</dt><dd>7</dd><dt>Price\x1b:</dt><dd class="v">{}</dd></dl>', "dd.v::text"),
    ],
)
def test_a_value_gets_a_steady_selector(template, selector):
    wrapper = learn(
        {"/a": shop.framed(template.format("1.50"))}, {"price": "text"}, ("/a", {"price": "1.50"})
    )
    assert wrapper.fields[0].rule.expression.text.endswith(selector)
    assert extract(wrapper, shop.framed(template.format("22.75"))) == [{"price": "22.75"}]


def test_a_long_text_over_several_blocks_reads_as_it_is_seen():
    page = (
        '<div class="story"><p>{} <i>very</i> long</p><!-- x -->'
        "<p>one<br>two</p><script>f()</script></div>"
    )
    long = "word " * 100
    wrapper = learn(
        {"/a": page.format(long)}, {"story": "text"}, ("/a", {"story": f"{long}very long\none two"})
    )
    assert extract(wrapper, page.format("Not")) == [{"story": "Not very long one two"}]


def book(title, tags, reviews, seller):
    listed = "".join(f"<li><b>{who}</b><q>{says}</q></li>" for who, says in reviews)
    return shop.framed(
        f'<h1>{title}</h1><img class="cover" src="covers/{title}.png">'
        f'<p class="tags">Tags: {", ".join(tags)}</p>'
        f'<ul class="menu"><li><b>Help</b></li></ul><ul class="reviews">{listed}</ul>'
        + (
            f'<div class="seller"><h4>{seller[0]}</h4><span class="town">{seller[1]}</span></div>'
            if seller
            else ""
        )
    )


def test_lists_nested_records_links_and_optional_parts():
    schema = {
        "title": "text",
        "cover": "link",
        "tags": ["text"],
        "reviews?": [{"who": "text", "says": "text"}],
        "seller?": {"name": "text", "town": "text"},
    }
    site = {
        "/a": book(
            "Tides",
            ["sea", "moon"],
            [("Ana", "Deep"), ("Bo", "Wet"), ("Cy", "Long")],
            ("Quay", "Porto"),
        ),
        "/b": book("Dunes", ["sand"], [], None),
    }
    first = {"title": "Tides", "cover": "/covers/Tides.png", "tags": ["sea", "moon"]}
    first |= {
        "reviews": [{"who": "Bo", "says": "Wet"}],
        "seller": {"name": "Quay", "town": "Porto"},
    }
    wrapper = learn(
        site, schema, ("/a", first), ("/b", {"title": "Dunes", "reviews": [], "seller": None})
    )
    assert extract(
        wrapper, book("Peaks", ["ice", "rock", "air"], [("Di", "High"), ("Ed", "Cold")], None)
    ) == [
        {
            "title": "Peaks",
            "cover": f"{SITE}/covers/Peaks.png",
            "tags": ["ice", "rock", "air"],
            "reviews": [{"who": "Di", "says": "High"}, {"who": "Ed", "says": "Cold"}],
            "seller": None,
        }
    ]
    assert extract(wrapper, site["/a"])[0]["seller"] == {"name": "Quay", "town": "Porto"}


def test_a_list_may_be_given_in_part():
    page = (
        '<a href="/">Home</a><ul class="tags"><li>sea</li><li>moon</li><li>salt</li></ul>'
        "<ul><li>Help</li></ul>"
    )
    wrapper = learn({"/a": "<h1>Tides</h1>" + page}, {"tags": ["text"]}, ("/a", {"tags": ["sea"]}))
    assert extract(wrapper, page) == [{"tags": ["sea", "moon", "salt"]}]


def table(numbers, pager=""):
    row = '<tr class="{stripe}"><td>{name}</td><td>{price}</td></tr>'
    rows = "".join(row.format(stripe=("odd", "even")[n % 2], **shop.product(n)) for n in numbers)
    return shop.framed(f"<table><tr><th>Name</th><th>Price</th></tr>{rows}</table>{pager}")


def priced(number):
    return {key: shop.product(number)[key] for key in ("name", "price")}


@pytest.mark.parametrize("numbers", [[2], [0, 2]])
def test_examples_from_every_other_row_give_all_rows(numbers):
    wrapper = learn(
        {"/": table(range(6))},
        {"name": "text", "price": "text"},
        *(("/", priced(n)) for n in numbers),
    )
    assert extract(wrapper, table(range(10, 15))) == [priced(n) for n in range(10, 15)]


def test_an_optional_field_is_not_filled_by_its_neighbour():
    def card(name, colour):
        optional = f"<p>Colour: <i>{colour}</i></p>" if colour else ""
        return f"<article><h2>{name}</h2>{optional}<p>Size: <i>big</i></p></article>"

    page = card("Mug", "red") + card("Jug", "blue") + card("Cup", "") + card("Pot", "green")
    examples = [("/", {"name": "Mug", "colour": "red"}), ("/", {"name": "Jug", "colour": "blue"})]
    wrapper = learn({"/": page}, {"name": "text", "colour?": "text"}, *examples)
    assert [item["colour"] for item in extract(wrapper, page)] == ["red", "blue", None, "green"]


def test_a_label_that_only_one_example_shows_still_finds_its_field():
    def page(*pairs):
        return "".join(f"<div><span>{label}</span><b>{value}</b></div>" for label, value in pairs)

    site = {"/a": page(("Imprint", "Quay"), ("Year", "1999")), "/b": page(("Year", "2004"))}
    wrapper = learn(
        site, {"publisher?": "text"}, ("/a", {"publisher": "Quay"}), ("/b", {"publisher": None})
    )
    assert extract(wrapper, page(("Year", "2010"), ("Imprint", "Dune"))) == [{"publisher": "Dune"}]


PAGERS = {
    "numbers": lambda n: (
        "<p>" + "".join(f'<a href="/?page={i}">{i}</a>' for i in range(1, 6) if i != n) + "</p>"
    ),
    "arrows": lambda n: (
        f'<p><a href="/?page={n - 1}">«</a>' * (n > 1) + f'<a href="/?page={n + 1}">»</a>' * (n < 5)
    ),
    "rel": lambda n: f'<a rel="next" href="/?page={n + 1}">Seguinte</a>' * (n < 5),
}


@pytest.mark.parametrize("pager", PAGERS.values(), ids=PAGERS)
def test_the_pager_is_followed_to_the_link_to_an_example(pager):
    site = shop.pages(numbers=range(20))
    for n in range(1, 6):
        links = "".join(
            shop.NEW_LINK.format(number=i, **shop.product(i)) for i in range(4 * n - 4, 4 * n)
        )
        links += (
            '<div class="tile"><a href="/about">About</a></div><a href="/item/1/delete">Bin</a>'
        )
        site["/" if n == 1 else f"/?page={n}"] = shop.framed(links + pager(n))
    wrapper = learn(site, {"name": "text", "price": "text"}, ("/item/13", priced(13)), start="/")
    assert "/?page=5" in follow(wrapper.pager, site["/?page=4"])
    assert all(url.startswith("/?page=") for url in follow(wrapper.pager, site["/?page=4"]))
    assert follow(wrapper.links, site["/"]) == [f"/item/{n}" for n in range(4)]
    assert extract(wrapper, site["/item/2"]) == [priced(2)]


def test_a_value_that_is_not_on_the_page_names_the_nearest():
    with pytest.raises(
        VidasError,
        match=r"e\.yaml:6: The name 'Ceder Lantren' is not on .*/a\. "
        r"The nearest is 'Cedar Lantern'",
    ):
        learn(
            {"/a": shop.framed("<h1>Cedar Lantern</h1>")},
            {"name": "text"},
            ("/a", {"name": "Ceder Lantren"}),
        )


def test_a_part_of_a_number_is_not_a_value():
    with pytest.raises(VidasError, match=r"The nearest is '14\.50'"):
        learn({"/a": "<p>14.50</p>"}, {"price": "text"}, ("/a", {"price": "4.50"}))


def test_examples_that_disagree_name_the_odd_one():
    site = {f"/{n}": f"<h1>Name {n}</h1><p>Maker {n}</p>" for n in "abc"}
    examples = [("/a", {"name": "Name a"}), ("/b", {"name": "Name b"}), ("/c", {"name": "Maker c"})]
    with pytest.raises(
        VidasError, match=r"e\.yaml:12: No selector .* css\('h1::text'\), gives 'Name c' here"
    ):
        learn(site, {"name": "text"}, *examples)


def test_values_of_two_rows_are_no_record():
    examples = [("/", priced(0)), ("/", priced(1) | {"price": priced(2)["price"]})]
    with pytest.raises(VidasError, match="from one record"):
        learn({"/": table(range(4))}, {"name": "text", "price": "text"}, *examples)


def test_an_example_with_no_link_to_it_names_the_nearest():
    site = shop.pages(numbers=range(3)) | {"/items/2": shop.pages()["/item/2"]}
    with pytest.raises(
        VidasError, match=rf"e\.yaml:5: No link on the start page .* nearest is '{SITE}/item/2'"
    ):
        learn(site, {"name": "text", "price": "text"}, ("/items/2", priced(2)), start="/")


@pytest.mark.parametrize(("typed", "shown"), [("NFD", "NFC"), ("NFC", "NFD"), ("NFD", "NFD")])
def test_an_example_is_found_however_its_accents_were_typed(typed, shown):
    site = {"/1": normalize(shown, "<h1>Crème brûlée</h1><p>Sweet</p>")}

    wrapper = learn(site, {"name": "text"}, ("/1", {"name": normalize(typed, "Crème brûlée")}))

    assert list(extract(wrapper, "<h1>Flan</h1><p>Sweet</p>")) == [{"name": "Flan"}]
