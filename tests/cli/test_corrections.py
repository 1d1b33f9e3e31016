"""Accepting, pasting and correcting repairs, and repairing with no crawl."""

import sqlite3
import subprocess
from contextlib import closing

import pytest

from tests.crawl.test_promises import SPIDER_FILE
from tests.crawl.test_repairing import Ordering, Rows, listing, old_pager
from tests.support import shop
from tests.support.project import in_order
from tests.support.shop import Shop

RIGHT = in_order(shop.products())
#: Nothing here says which of the two amounts is the price.
AMBIGUOUS = shop.OLD.replace(
    '<p class="price">{price}</p>', "<ol><li>{was}</li><li>{now}</li></ol>"
)


def ambiguous(number):
    return AMBIGUOUS.replace("{was}", f"EUR {200 + number}").replace("{now}", f"EUR {100 + number}")


def test_accepting_every_repair_closes_the_incident(project, web):
    web.pages = shop.pages()
    project.crawl(Shop)
    web.pages = shop.pages(shop.NEW)
    project.crawl(Shop)

    left_open = [
        project.vidas("repairs", "accept", number) and len(project.incidents())
        for number in (1, 2, 3)
    ]

    assert left_open == [1, 1, 0]
    crawl = project.crawl(Shop)
    assert (in_order(crawl.items), crawl.verdict) == (RIGHT, "healthy")


def test_an_accepted_repair_may_feed_a_post(project, web):
    web.pages = shop.pages()
    before = project.crawl(Ordering)
    web.pages = shop.pages(shop.NEW)
    project.crawl(Ordering)

    project.vidas(
        "repairs",
        "accept",
        next(r["id"] for r in project.ask("repairs") if r["state"] == "suggested"),
    )

    assert sorted(project.crawl(Ordering).requests) == sorted(before.requests)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_diff_mends_the_spider(project, web, newline):
    file = project.folder / "spider.py"
    code = SPIDER_FILE.replace('"maker": response.css', '"maker": "é" and response.css').rstrip()
    file.write_text(code, encoding="utf-8", newline=newline)
    web.pages = shop.pages()
    project.crawl(file)
    web.pages = shop.pages(shop.NEW, shop.NEW_LINK)
    project.crawl(file)

    patch = project.vidas("repairs", "diff").stdout_bytes
    subprocess.run(["git", "apply"], input=patch, cwd=project.folder, check=True)

    assert b".xpath(" in patch
    assert in_order(project.crawl(file, plain=True).items) == RIGHT


@pytest.mark.parametrize("answer", [("--css", "li + li::text"), ("--value", "EUR 1{:02}")])
def test_the_operator_settles_what_vidas_could_not(project, web, answer):
    web.pages = shop.pages(numbers=range(8))
    project.crawl(Shop)
    web.pages = shop.pages(ambiguous, numbers=range(8))
    assert {item["price"] for item in project.crawl(Shop).items} == {None}
    words = ("repairs", "correct", 1, "price", answer[0], answer[1].format(3))

    preview = project.vidas(*words).stdout
    assert f"{web.url}/item/5: ['EUR 105']" in preview
    assert project.ask("repairs") == []

    project.vidas(*words, "--accept")
    web.pages = shop.pages(ambiguous, numbers=range(8, 15))
    crawl = project.crawl(Shop)
    assert {item["price"] for item in crawl.items} == {f"EUR {n}" for n in range(108, 115)}
    # The query is settled, but the prices used to be in dollars.
    (incident,) = project.ask("incidents")
    assert [alarm["symptom"] for alarm in incident["alarms"]] == ["unit"]


def test_bad_values_have_their_pages_and_can_be_corrected(project, web):
    web.pages = shop.pages()
    project.crawl(Shop)
    web.pages = shop.pages(
        shop.OLD.replace("{price}</p>", "$0.00</p><b data-amount='{price}'></b>")
    )
    project.crawl(Shop)
    assert project.incidents() == [("bad-values", ["price"])]

    project.vidas("repairs", "correct", 1, "price", "--css", "b::attr(data-amount)", "--accept")

    assert project.incidents() == []
    crawl = project.crawl(Shop)
    assert (in_order(crawl.items), crawl.verdict) == (RIGHT, "healthy")


def test_a_correction_runs_under_the_repaired_rows(project, web):
    web.pages = listing(f'<li class="book">{shop.OLD}<i>On sale</i></li>', old_pager, pages=1)
    project.crawl(Rows)
    web.pages = listing(
        f'<li class="entry">{shop.OLD.replace("price", "x", 1)}<i>On sale</i></li>',
        old_pager,
        pages=1,
    )
    project.crawl(Rows)

    project.vidas("repairs", "correct", 1, "price", "--xpath", "i/text()", "--accept")

    assert [item["price"] for item in project.crawl(Rows).items] == ["On sale"] * 10


def test_mistakes_in_a_correction_are_named(project, web):
    web.pages = shop.pages(numbers=range(8))
    project.crawl(Shop)
    web.pages = shop.pages(ambiguous, numbers=range(8))
    project.crawl(Shop)

    for words, code, message in [
        (("price", "--value", "EUR103"), 1, "The nearest is 'EUR 103'"),
        (("price", "--css", "li["), 1, "is not a valid selector"),
        (("price", "--css", "table"), 1, "finds nothing on the stored pages"),
        (("prize", "--css", "li"), 1, "Choose from: price."),
        (("price",), 2, "Give one of"),
    ]:
        result = project.vidas("repairs", "correct", 1, *words, "--accept")
        assert (result.exit_code, message in result.stderr) == (code, True), result.stderr
    assert project.ask("repairs") == []


def test_a_selector_is_mended_from_saved_pages(project):
    item = shop.product(1) | {"name": "Crème Brûlée Torch"}
    for name, design, encoding in [
        ("old", shop.OLD, "utf-8-sig"),
        ("new", shop.NEW, "utf-16"),
        ("gone", "", "ascii"),
    ]:
        (project.folder / name).write_text(shop.framed(design.format(**item)), encoding=encoding)
    words = ("mend", "--css", "h1.name::text", "--old", "old", "--new")

    answer = project.ask(*words, "new")

    assert (answer["selector"], answer["values"]) == (
        {"css": "h2.product-name::text"},
        [[item["name"]]],
    )
    assert "h2.product-name" in project.vidas(*words, "new").stdout
    assert [project.vidas(*words, name).exit_code for name in ("old", "gone", "missing")] == [
        0,
        3,
        2,
    ]


def test_an_incident_keeps_a_page_that_the_baseline_has_too(project, web):
    web.pages = shop.pages(numbers=range(60))
    project.crawl(Shop)
    web.pages = shop.pages(
        shop.NEW, numbers=range(59, -1, -1)
    )  # The baseline's pages now come last.

    project.crawl(Shop)

    with closing(sqlite3.connect(project.state / "vidas.sqlite3")) as store:
        assert store.execute(
            "SELECT url FROM vidas_pages INTERSECT SELECT url FROM vidas_samples"
        ).fetchall()
