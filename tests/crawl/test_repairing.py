"""What is repaired, what is left alone, and what becomes of a repair."""

import random

import pytest
import scrapy

from tests.support import shop
from tests.support.project import in_order
from tests.support.shop import Base, Shop, extract, framed, product
from tests.support.web import Reply

RIGHT = in_order(shop.products())


@pytest.fixture
def learned(project, web):
    web.pages = shop.pages()
    project.crawl(Shop)
    return project


def test_a_repair_persists_until_the_site_goes_back(learned, web):
    web.pages = shop.pages(shop.NEW)
    assert learned.crawl(Shop).counts() == (3, 1, 3)
    repairs = learned.ask("repairs")

    again = learned.crawl(Shop)
    assert (in_order(again.items), again.verdict, again.counts()) == (RIGHT, "repaired", (3, 0, 3))
    assert [(r["id"], r["pages"]) for r in learned.ask("repairs")] == [
        (r["id"], 48) for r in repairs
    ]

    web.pages = shop.pages()
    back = learned.crawl(Shop)
    assert (in_order(back.items), back.verdict, learned.incidents(), learned.ask("repairs")) == (
        RIGHT,
        "healthy",
        [],
        [],
    )


def test_a_second_redesign_on_top_of_the_first(learned, web):
    web.pages = shop.pages(shop.NEW)
    learned.crawl(Shop)
    web.pages = shop.pages(
        '<h3 itemprop="name">{name}</h3><i id="price">{price}</i><p><b>Maker</b> <u>{maker}</u></p>'
    )

    crawl = learned.crawl(Shop)

    assert (in_order(crawl.items), crawl.verdict, crawl.counts()) == (RIGHT, "repaired", (3, 0, 3))
    assert [repair["state"] for repair in learned.ask("repairs", "--all")] == ["retired"] * 3 + [
        "applied"
    ] * 3


@pytest.mark.parametrize(("mode", "repairs"), [("suggest", 3), ("off", 0)])
def test_the_other_modes_alarm_and_leave_the_feed_alone(learned, web, mode, repairs):
    web.pages = shop.pages(shop.NEW)

    for _ in range(2):
        crawl = learned.crawl(Shop, {"VIDAS_REPAIR": mode})
        assert (crawl.items, crawl.verdict) == ([dict.fromkeys(product(0))] * 24, "broken")
        assert learned.incidents() == [("redesign", ["maker", "name", "price"])]
        assert [repair["state"] for repair in learned.ask("repairs")] == ["suggested"] * repairs
        assert ("h2.product-name::text" in crawl.log) == (mode == "suggest")

    assert in_order(learned.crawl(Shop).items) == RIGHT


def test_two_layouts_in_one_run(learned, web):
    other = shop.OLD.replace('<h1 class="name">{name}</h1>', '<div data-role="name">{name}</div>')
    web.pages = shop.pages(lambda number: other if number % 2 else shop.OLD)

    crawl = learned.crawl(Shop)

    assert (in_order(crawl.items), learned.incidents()) == (RIGHT, [("redesign", ["name"])])
    assert learned.ask("incidents")[0]["alarms"][0]["share"] == 0.5
    assert learned.ask("repairs")[0]["pages"] == 12


def test_a_redesign_in_the_middle_of_a_run(learned, web):
    web.pages = shop.pages(lambda number: shop.NEW if number < 30 else shop.OLD, numbers=range(90))

    assert in_order(learned.crawl(Shop).items) == in_order(shop.products(range(90)))


class Rows(Base):
    def parse(self, response):
        yield from map(extract, response.css("li.book"))
        if link := response.css("a.next::attr(href)").get():
            yield response.follow(link, dont_filter=True)


def listing(row, pager, pages=4):
    site = {}
    for page in range(1, pages + 1):
        rows = "".join(
            row.format(**item) for item in shop.products(range(page * 10 - 10, page * 10))
        )
        site["/" if page == 1 else f"/?page={page}"] = framed(
            f"<ul>{rows}</ul>{pager(page, pages)}"
        )
    return site


def old_pager(page, pages):
    return f'<a class="next" href="/?page={page + 1}">Next</a>' if page < pages else ""


def new_pager(page, pages):
    links = [("Previous", page - 1)] * (page > 1) + [("Forward", page + 1), ("Last", pages)] * (
        page < pages
    )
    anchors = "".join(f'<a href="/?page={number}">{text}</a>' for text, number in links)
    return f"<nav>{anchors}</nav>"


def buttons(page, pages):
    links = [("Zurück", page - 1)] * (page > 1) + [("Weiter", page + 1)] * (page < pages)
    return "".join(f'<a class="btn" href="/?page={number}">{text}</a>' for text, number in links)


@pytest.mark.parametrize(
    ("row", "pager", "cause"),
    [
        (f'<li class="entry">{shop.OLD}</li>', old_pager, "redesign"),
        (f'<li class="book">{shop.OLD}</li>', new_pager, "pagination"),
        (f'<li class="book">{shop.OLD}</li>', buttons, "pagination"),
        (f"<article>{shop.NEW}</article>", new_pager, "redesign"),
    ],
    ids=["rows", "pager", "look-alike buttons", "everything"],
)
def test_a_chain_of_list_pages_comes_back_whole_and_in_order(project, web, row, pager, cause):
    web.pages = listing(f'<li class="book">{shop.OLD}</li>', old_pager)
    before = project.crawl(Rows)
    web.pages = listing(row, pager)

    crawl = project.crawl(Rows)

    assert (crawl.items, crawl.requests) == (shop.products(range(40)), before.requests)
    assert (crawl.verdict, [found for found, _ in project.incidents()]) == ("repaired", [cause])


def test_a_list_that_ends_sooner_is_not_sent_backwards(project, web):
    def pager(page, pages):
        return (
            f'<a class="back" href="/?page={page - 1}">Back</a>' if page > 2 else ""
        ) + old_pager(page, pages)

    web.pages = listing(f'<li class="book">{shop.OLD}</li>', pager, pages=6)
    project.crawl(Rows)
    web.pages = listing(f'<li class="book">{shop.OLD}</li>', pager, pages=5)

    crawl = project.crawl(Rows)

    assert (len(crawl.requests), crawl.verdict) == (5, "healthy")


class Towns(Base):
    def parse(self, response):
        for row in response.css("tbody tr"):
            yield {
                name: row.css(f"td:nth-child({n})::text").get()
                for n, name in enumerate(("town", "shops", "staff"), 1)
            }


def town(number):
    chance = random.Random(number)
    return {"town": product(number)["name"]} | {
        key: str(chance.randint(10, 99)) for key in ("shops", "vans", "staff")
    }


def table(*columns):
    head = "".join(f"<th>{column.partition('=')[0].title()}</th>" for column in columns)
    cells = (
        "".join(f"<td>{town(n)[column.split('=')[-1]]}</td>" for column in columns)
        for n in range(20)
    )
    return {
        "/": framed(
            f"<table><thead><tr>{head}</tr></thead><tbody><tr>{'</tr><tr>'.join(cells)}</tr></tbody></table>"
        )
    }


@pytest.mark.parametrize(
    ("columns", "has_staff", "verdict", "incidents"),
    [
        (("town", "shops", "vans", "staff"), True, "repaired", [("field-swap", ["staff"])]),
        (("town", "staff", "shops"), True, "repaired", [("field-swap", ["shops", "staff"])]),
        (("town", "shops", "vans"), False, "broken", [("field-swap", ["staff"])]),
        (("town", "shops", "employees=staff"), True, "healthy", []),
    ],
    ids=["inserted", "swapped", "replaced", "renamed"],
)
def test_columns_of_numbers_are_told_apart(project, web, columns, has_staff, verdict, incidents):
    web.pages = table("town", "shops", "staff")
    before = project.crawl(Towns).items
    web.pages = table(*columns)

    crawl = project.crawl(Towns)

    assert crawl.items == (before if has_staff else [item | {"staff": None} for item in before])
    assert (crawl.verdict, project.incidents()) == (verdict, incidents)
    web.pages = table("town", "shops", "staff")
    assert project.crawl(Towns).items == before


class Phones(Shop):
    def parse_item(self, response):
        yield {"name": response.css("h1::text").get(), "tel": response.css("b.tel::text").get()}


def test_a_look_alike_is_never_taken(project, web):
    tel, fax = '<b class="tel">555 01{:02}</b>', '<b class="fax">555 02{:02}</b>'
    web.pages = shop.pages(lambda n: f"<h1>{{name}}</h1><p>{tel.format(n)}{fax.format(n)}</p>")
    project.crawl(Phones)
    web.pages = shop.pages(
        lambda n: f"<h1>{{name}}</h1><p>{fax.format(n)}</p>", numbers=range(30, 54)
    )

    crawl = project.crawl(Phones)

    assert {item["tel"] for item in crawl.items} == {None}
    assert (crawl.verdict, project.incidents(), project.ask("repairs")) == (
        "broken",
        [("field-gone", ["tel"])],
        [],
    )


@pytest.mark.parametrize(
    "wall",
    [
        '<p>Type the letters shown</p><img src="/puzzle.png">',
        framed('<h1 class="name">Before You Go On</h1><button>Agree</button>'),
        Reply("Slow down", 429),
    ],
    ids=["challenge", "consent", "refusal"],
)
def test_a_wall_is_one_incident_and_nothing_is_repaired(learned, web, wall):
    web.pages = dict.fromkeys(web.pages, wall) | {"/": web.pages["/"]}

    crawl = learned.crawl(Shop)

    assert (crawl.verdict, [cause for cause, _ in learned.incidents()]) == ("broken", ["blocked"])
    assert (learned.ask("repairs", "--all"), len(learned.ask("baselines"))) == ([], 1)
    web.pages = shop.pages()
    assert (learned.crawl(Shop).counts(), learned.incidents()) == ((0, 0, 0), [])


class Confined(Shop):
    allowed_domains = ["127.0.0.1"]


def test_repaired_links_lead_only_where_the_old_ones_did(project, web):
    web.pages = shop.pages()
    project.crawl(Confined)
    web.pages = shop.pages(link=shop.NEW_LINK)
    project.crawl(Confined)
    # They match the repair's selector, but were not there when it was made.
    elsewhere = web.url.replace("127.0.0.1", "localhost")
    traps = ["/item/3/delete", "/item/logout", "/item/3?remove=1", f"{elsewhere}/item/99"]
    tiles = "".join(f'<div class="tile"><a href="{trap}">More</a></div>' for trap in traps)
    web.pages["/"] = web.pages["/"].replace("</ul>", f"{tiles}</ul>")

    crawl = project.crawl(Confined)

    assert sorted(crawl.requests) == sorted(f"GET {path}" for path in web.pages)
    assert "offsite/filtered" not in crawl.stats


def test_links_are_not_repaired_to_other_addresses(learned, web):
    web.pages = shop.pages(
        link='<li><a class="item-link" href="/basket/add/{number}">{name}</a></li>'
    )

    crawl = learned.crawl(Shop)

    assert (crawl.requests, crawl.verdict, learned.ask("repairs")) == (["GET /"], "broken", [])


class Ordering(Shop):
    def parse_item(self, response):
        yield {"name": response.css("h1.name::text").get()}
        if price := response.css("p.price::text").get():
            yield scrapy.Request(
                response.urljoin("/"), self.done, method="POST", body=f"bid={price}"
            )

    def done(self, response):
        pass


def test_a_repair_that_would_feed_a_post_is_only_suggested(project, web):
    web.pages = shop.pages()
    assert any(request.startswith("POST") for request in project.crawl(Ordering).requests)
    web.pages = shop.pages(shop.NEW)

    crawl = project.crawl(Ordering)

    assert not any(request.startswith("POST") for request in crawl.requests)
    assert {r["query"]: r["state"] for r in project.ask("repairs")} == {
        "css('h1.name::text')": "applied",
        "css('p.price::text')": "suggested",
    }
    assert crawl.verdict == "broken"


class Either(Shop):
    def parse_item(self, response):
        yield extract(response) | {"note": response.css("em.note::text").get()}


def test_an_optional_field_stays_empty_where_it_is_lacking(project, web):
    def noted(design, note):
        return lambda number: (
            design + (note.format(f"Ships in {number + 2} weeks") if number % 3 == 0 else "")
        )

    web.pages = shop.pages(noted(shop.OLD, '<em class="note">{}</em>'))
    before = project.crawl(Either)
    web.pages = shop.pages(noted(shop.NEW, '<small class="shipping-note">{}</small>'))

    assert in_order(project.crawl(Either).items) == in_order(before.items)


class Bare(Shop):
    def parse_item(self, response):
        yield {
            name: response.css(f"p:nth-child({n})::text").get()
            for n, name in enumerate(("maker", "seller"), 1)
        }


def test_values_that_change_places_in_the_same_markup(project, web):
    sellers = ["Garnet Stores", "Hollis Market", "Ingram and Co", "Jessop Trading", "Kovac Outlet"]
    usual = shop.pages(lambda number: f"<p>{{maker}}</p><p>{sellers[number % 5]}</p>")
    web.pages = usual
    before = in_order(project.crawl(Bare).items)
    web.pages = shop.pages(lambda number: f"<p>{sellers[number % 5]}</p><p>{{maker}}</p>")

    assert in_order(project.crawl(Bare).items) == before
    assert project.incidents() == [("field-swap", ["maker", "seller"])]
    web.pages = usual
    assert (in_order(project.crawl(Bare).items), project.incidents()) == (before, [])


def test_products_with_two_addresses_are_not_a_wall(learned, web):
    web.pages = shop.pages(shop.NEW)
    web.pages |= {f"/item/{number}": web.pages[f"/item/{number + 1}"] for number in range(0, 24, 2)}

    crawl = learned.crawl(Shop)

    assert in_order(crawl.items) == in_order(shop.products(range(1, 24, 2)) * 2)


class Sliced(Base):
    def parse(self, response):
        for row in response.css("table.goods tr")[1:]:
            yield dict(zip(("name", "price", "maker"), row.css("td::text").getall(), strict=False))


def test_rows_that_the_spider_slices_keep_their_heading_or_are_not_repaired(project, web):
    def serve(frame, row):
        web.pages = {
            "/": framed(frame.format("".join(row.format(**item) for item in shop.products())))
        }

    head, row = (
        "<tr><th>Name</th><th>Price</th><th>Maker</th></tr>",
        "<tr><td>{name}</td><td>{price}</td><td>{maker}</td></tr>",
    )
    serve(f'<table class="goods">{head}{{}}</table>', row)
    project.crawl(Sliced)

    serve("<div>{}</div>", '<div class="good"><b>{name}</b><b>{price}</b><b>{maker}</b></div>')
    crawl = project.crawl(Sliced)
    assert (crawl.items, crawl.verdict) == ([], "broken")

    serve(f'<table class="stock">{head}{{}}</table>', row)
    assert project.crawl(Sliced).items == shop.products()


def test_a_site_with_no_record_in_common_with_the_last_crawl(learned, web):
    web.pages = shop.pages(shop.NEW, shop.NEW_LINK, range(500, 524))

    assert in_order(learned.crawl(Shop).items) == in_order(shop.products(range(500, 524)))


def test_a_few_unusual_values_do_not_undo_a_repair(project, web):
    old = '<h1 class="name">{name}</h1><dl><dt>Price</dt><dd><p class="price">{price}</p></dd></dl>'
    new = old.replace("Price", "Ours").replace('"price"', '"our-price"')
    web.pages = shop.pages(old, numbers=range(40))
    project.crawl(Shop)
    web.pages = shop.pages(
        lambda n: new.replace("{price}", "Not Available") if n < 5 else new, numbers=range(40)
    )

    crawl = project.crawl(Shop, {"CONCURRENT_REQUESTS": 8})

    assert [item["price"] for item in crawl.items].count("Not Available") == 5
    assert crawl.verdict == "repaired"
