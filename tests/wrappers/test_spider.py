"""``scrapy crawl wrapper``"""

import json
import subprocess
import time
from pathlib import Path

import pytest

from tests.support import shop
from tests.support.project import QUIET, in_order
from tests.support.web import Reply

WRAPPER = """\
version: 1
start: {url}/
links:
  css: a.item::attr(href)
fields:
  name:
    css: h1.name::text
  price:
    css: p.price::text
"""


def write_wrapper(web, name="w.yaml", text=WRAPPER):
    Path(name).write_text(text.format(url=web.url))


def test_a_wrapper_from_examples_survives_a_redesign(project, web):
    web.pages = shop.pages()
    examples = [
        {"page": f"{web.url}/item/{number}", "values": shop.product(number)} for number in (1, 2)
    ]
    schema = dict.fromkeys(shop.product(0), "text")
    Path("e.yaml").write_text(
        json.dumps({"start": f"{web.url}/", "schema": schema, "examples": examples})
    )
    assert project.vidas("wrap", "e.yaml", "-o", "w.yaml").exit_code == 0
    first = project.crawl("wrapper", wrapper="w.yaml")
    assert (first.verdict, in_order(first.items)) == ("learning", in_order(shop.products()))

    web.pages = shop.pages(shop.NEW, shop.NEW_LINK)
    second = project.crawl("wrapper", wrapper="w.yaml")
    assert (second.verdict, in_order(second.items)) == ("repaired", in_order(shop.products()))
    lines = enumerate(Path("w.yaml").read_text().splitlines(), 1)
    selectors = {
        f"w.yaml:{number}" for number, line in lines if line.strip().startswith(("css:", "xpath:"))
    }
    assert {repair["source"] for repair in project.ask("repairs")} == selectors

    subprocess.run(
        ["git", "apply"], input=project.vidas("repairs", "diff").stdout_bytes, check=True
    )
    third = project.crawl("wrapper", wrapper="w.yaml")
    assert (third.verdict, in_order(third.items)) == ("healthy", in_order(shop.products()))


def test_each_file_has_its_own_baseline_and_an_edit_is_no_alarm(project, web):
    web.pages = shop.pages()
    write_wrapper(web)
    Path("other").mkdir()
    write_wrapper(web, "other/w.yaml")
    assert project.crawl("wrapper", wrapper="w.yaml").verdict == "learning"
    assert project.crawl("wrapper", wrapper="other/w.yaml").verdict == "learning"
    write_wrapper(web, text=WRAPPER.replace("p.price", "a.maker"))
    edited = project.crawl("wrapper", wrapper="w.yaml")
    assert edited.counts() == (0, 0, 0)
    assert "learned anew: price" in edited.log
    names = [row["spider"] for row in project.ask("status")]
    assert sorted(names) == [
        f"wrapper:{Path(name).resolve()}" for name in ("other/w.yaml", "w.yaml")
    ]


def test_it_stays_on_the_site_and_changes_nothing(project, web):
    elsewhere = web.url.replace("127.0.0.1", "localhost")
    web.pages = shop.pages(numbers=range(2))
    web.pages["/moved"] = Reply(status=302, headers={"Location": f"{elsewhere}/away"})
    web.pages["/"] = shop.framed(
        '<a href="/item/0">One</a><a href="/item/1">Two</a>'
        f'<a href="{elsewhere}/away">Away</a><a href="/item/1/delete">Bin</a>'
        '<a href="/bye">Sign out</a>'
        '<a href="/item/9" data-method="delete">x</a><a href="mailto:a@localhost">Mail</a>'
        '<a href="/moved">Moved</a>'
    )
    write_wrapper(web, text=WRAPPER.replace("a.item::attr(href)", "a"))
    crawl = project.crawl("wrapper", wrapper="w.yaml")
    assert sorted(crawl.requests) == ["GET /", "GET /item/0", "GET /item/1", "GET /moved"]
    assert not crawl.errors


def test_a_list_page_with_two_addresses_gives_its_items_once(project, web):
    def page(numbers):
        rows = "".join(
            f"<article>{shop.OLD.format(**shop.product(number))}</article>" for number in numbers
        )
        return f'{rows}<nav><a href="/all?page=1">1</a><a href="/all?page=2">2</a></nav>'

    web.pages = {"/all": page([0, 1]), "/all?page=1": page([0, 1]), "/all?page=2": page([2])}
    write_wrapper(
        web,
        text=WRAPPER.replace(
            "links:\n  css: a.item", "rows: {{css: article}}\npager:\n  css: nav a"
        ),
    )
    crawl = project.crawl("wrapper", wrapper="w.yaml", start=f"{web.url}/all")
    assert [item["name"] for item in crawl.items] == [
        product["name"] for product in shop.products(range(3))
    ]


@pytest.fixture
def own_project(project):
    Path("scrapy.cfg").write_text("[settings]\ndefault = own_settings\n")
    settings = QUIET | {
        "ADDONS": {"vidas.Addon": 500},
        "SPIDER_MODULES": ["own_spiders"],
        "VIDAS_DIR": "state",
    }
    Path("own_settings.py").write_text(
        "".join(f"{name} = {value!r}\n" for name, value in settings.items())
    )
    Path("own_spiders.py").write_text(
        "import scrapy\nclass Mine(scrapy.Spider):\n    name = 'mine'\n"
    )
    return project


def test_it_is_offered_in_the_users_project(own_project, web):
    web.pages = shop.pages(numbers=range(3))
    write_wrapper(web)
    own_project.scrapy(
        "crawl", "wrapper", "-a", f"wrapper={Path('w.yaml').resolve()}", "-o", "%(name)s.json"
    )
    assert len(json.loads(Path("wrapper.json").read_text())) == 3
    assert [row["spider"] for row in own_project.ask("status")] == ["wrapper:w.yaml"]


def test_the_users_own_spider_of_that_name_wins(own_project):
    spider = (
        "import scrapy\nclass Mine(scrapy.Spider):\n    name = 'wrapper'\n"
        "    def __init__(self): print('mine')\n"
    )
    Path("own_spiders.py").write_text(spider)
    output = own_project.scrapy("crawl", "wrapper")
    assert "mine" in output.splitlines()
    assert "same name" not in output


def test_a_mistake_stops_the_crawl_before_any_request(own_project, web):
    assert "Name the wrapper file" in own_project.scrapy("crawl", "wrapper")
    write_wrapper(web, text=WRAPPER.replace("links", "lnks"))
    output = own_project.scrapy("crawl", "wrapper", "-a", "wrapper=w.yaml")
    assert "w.yaml:3: Unknown key 'lnks'. The nearest is 'links'." in output
    assert not web.requests


@pytest.mark.parametrize("obeys", [True, False])
def test_robots_txt_holds_for_every_start_address_if_the_project_obeys_it(project, web, obeys):
    def rules():
        time.sleep(0.3)  # So that the start addresses all wait for it.
        return Reply("User-agent: *\nDisallow: /item", headers={"Content-Type": "text/plain"})

    web.pages = shop.pages() | {"/robots.txt": rules}
    start = [f"{web.url}/item/{number}" for number in range(8)]
    Path("w.yaml").write_text(
        json.dumps({"version": 1, "start": start, "fields": {"name": {"css": "h1::text"}}})
    )
    crawl = project.crawl("wrapper", {"ROBOTSTXT_OBEY": obeys}, wrapper="w.yaml")
    assert sum("/item/" in request for request in crawl.requests) == (0 if obeys else 8)
    assert crawl.stats.get("robotstxt/forbidden", 0) == (8 if obeys else 0)
