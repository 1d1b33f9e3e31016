import csv
import sqlite3
import subprocess
import sys
import time

import pytest
import scrapy

from tests.support.project import Bug, in_order
from tests.support.servers import free_port
from tests.support.web import Reply, Web
from vidas.crawl.spiders.forms import FormsSpider
from vidas.errors import VidasError

SEARCH = '<form action="/find"><input name="q" placeholder="Search"><button>Go</button></form>'
LOGIN = """<form method="post" action="/session"><input type="hidden" name="token" value="s3cret">
<label>Member <input name="m"></label>
<label>PIN <input name="p" type="password" value="hunter2"></label></form>"""
COLLECT = {"VIDAS_COLLECT_FORMS": True}


def links(*paths):
    return "".join(f'<a href="{path}">more</a>' for path in paths)


def redirect(url):
    return Reply(status=302, headers={"Location": url})


def fetched(crawl):
    return sorted(
        request.removeprefix("GET ") for request in crawl.requests if request != "GET /robots.txt"
    )


def outcomes(crawl):
    return [crawl.stats[f"vidas/forms/{name}"] for name in ("new", "changed", "unchanged", "gone")]


@pytest.fixture
def other():
    with Web() as server:
        yield server
        server.shutdown()


def test_forms_are_exported_stored_and_followed_from_run_to_run(project, web):
    web.pages = {
        "/": SEARCH + links("/login", "/about"),
        "/login": SEARCH + LOGIN,
        "/about": "<p>Us</p>",
    }
    first = project.crawl("forms", start=web.url)
    assert fetched(first) == ["/", "/about", "/login"]
    assert len(first.items) == 3
    assert next(item for item in first.items if item["method"] == "post") == {
        "url": f"{web.url}/login",
        "action": f"{web.url}/session",
        "method": "post",
        "has_tag": True,
        "fields": [
            {"name": "m", "kind": "text", "label": "Member", "values": []},
            {"name": "p", "kind": "password", "label": "PIN", "values": []},
        ],
        "buttons": [],
    }
    assert outcomes(first) == [2, 0, 1, 0]
    with sqlite3.connect(project.state / "vidas.sqlite3") as store:
        stored = "\n".join(store.iterdump())
    assert "Member" in stored
    assert "s3cret" not in stored
    assert "hunter2" not in stored

    del web.pages["/login"]
    second = project.crawl("forms", COLLECT, start=web.url)
    assert outcomes(second) == [0, 0, 1, 1]
    assert not second.errors
    assert "vidas/verdict" not in second.stats
    assert project.incidents() == []


def test_it_keeps_to_its_sites_and_changes_nothing_there(project, web, other):
    away = f"{other.url}/page"
    web.pages = {
        "/robots.txt": Reply(
            "User-agent: *\nDisallow: /private", headers={"Content-Type": "text/plain"}
        ),
        "/": LOGIN
        + links(
            "/private",
            away,
            "/out",
            "/refresh",
            "/hop",
            "/moved",
            "/logout",
            "/item/1/delete",
            "/abmelden",
        )
        + links(
            "/vote?id=1&_wpnonce=ab",
            "/terms.pdf",
            "mailto:a@example.com",
            "javascript:go()",
            "http://[",
        )
        + '<a href="/a">Sign out</a><a href="/a">a</a><a href="/b" data-method="post">b</a>'
        + '<a href="/c" title="Delete"></a>'
        + '<a href="/d" onclick="return confirm(1)">d</a><iframe src="/framed"></iframe>',
        "/out": redirect(away),
        "/refresh": f'<meta http-equiv="refresh" content="0; url={away}">',
        "/hop": redirect("/logout"),
        "/moved": redirect("/here"),
        "/here": SEARCH,
        "/framed": SEARCH,
    }
    crawl = project.crawl("forms", {"ROBOTSTXT_OBEY": False}, start=f"{web.url}/")
    assert fetched(crawl) == ["/", "/framed", "/here", "/hop", "/moved", "/out", "/refresh"]
    assert other.requests == []
    assert len(crawl.items) == 3
    assert not crawl.errors
    assert crawl.stats["vidas/forms/links_refused"] == 8
    assert f"change something: 8 ({web.url}/a, {web.url}/abmelden, " in crawl.log


def test_a_word_in_a_slug_does_not_stop_it(project, web):
    paths = ["/cancel-culture", "/eliminar-manchas", "/flecken-entfernen"]
    web.pages = {"/": links(*paths)} | dict.fromkeys(paths, SEARCH)
    crawl = project.crawl("forms", start=f"{web.url}/")
    assert (fetched(crawl), crawl.stats["vidas/forms/links_refused"]) == (["/", *paths], 0)


def test_robots_txt_holds_for_all_the_addresses_that_wait_for_it(project, web):
    def rules():
        time.sleep(0.3)
        return Reply("User-agent: *\nDisallow: /private", headers={"Content-Type": "text/plain"})

    web.pages = {"/robots.txt": rules, "/good": SEARCH}
    start = [*(f"{web.url}/private/{number}" for number in range(7)), f"{web.url}/good"]
    assert fetched(project.crawl("forms", start=start)) == ["/good"]


def test_depth_counts_links_from_the_given_address(project, web):
    web.pages = {f"/{n}": SEARCH + links(f"/{n + 1}") for n in range(5)}
    assert fetched(project.crawl("forms", start=f"{web.url}/0", depth="0")) == ["/0"]
    assert fetched(project.crawl("forms", start=f"{web.url}/0", depth="3")) == [
        "/0",
        "/1",
        "/2",
        "/3",
    ]


def test_each_site_has_its_page_limit_and_likely_pages_come_first(project, web, other):
    many = [f"/{n}" for n in range(60)]
    web.pages = other.pages = {"/": links(*many[:30], "/contact", *many[30:]), "/contact": LOGIN}
    crawl = project.crawl(
        "forms", {"CONCURRENT_REQUESTS": 1}, start=f"{web.url}/,{other.url}/", pages="40"
    )
    assert len(fetched(crawl)) == len(other.requests) - 1 == 40
    assert len(crawl.items) == 2
    assert len(fetched(project.crawl("forms", start=web.url, pages=3))) == 3


def test_each_address_that_gives_nothing_is_explained_and_the_rest_go_on(project, web, other):
    web.pages = {
        "/robots.txt": Reply(
            "User-agent: *\nDisallow: /private", headers={"Content-Type": "text/plain"}
        ),
        "/good": SEARCH,
        "/plain": "<p>Nothing</p>",
        "/data": Reply("{}", headers={"Content-Type": "application/json"}),
        "/out": redirect(other.url),
        "/deep": "<div>" * 3000,
    }
    paths = ["/plain", "/data", "/lost", "/private", "/out", "/deep", "/good"]
    rows = [
        f"http://127.0.0.1:{free_port()}/",
        "htp://typo",
        web.url.replace("//", "//ann:hunter2@"),
    ]
    rows += [web.url + path for path in paths]
    (project.folder / "sites.csv").write_text(
        "Name;Address\r\n" + "".join(f"x;{row}\r\n" for row in rows), "utf-16"
    )
    crawl = project.crawl("forms", file="sites.csv")
    assert [item["url"] for item in crawl.items] == [f"{web.url}/good"]
    warnings = "\n".join(line for line in crawl.log.splitlines() if "[forms] WARNING" in line)
    for message in (
        "sites.csv:3: 'x htp://typo' is not an http",
        ": it cannot be fetched (",
        "takes no user name in an address",
        "/plain: the page has none",
        "/data: it is application/json, not HTML",
        "/lost: the site answers HTTP 404",
        "/private: robots.txt forbids it",
        f"/out: it redirects to another site, {other.url}",
        "/deep: the page's elements are nested deeper",
    ):
        assert message in warnings
    assert "hunter2" not in crawl.log


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "Name the sites"),
        ({"url": "a.example"}, "no argument 'url'"),
        ({"start": "sites.txt"}, "use -a file=FILE"),
        ({"start": "ftp://a.example"}, "Start it with http"),
        ({"file": "missing.txt"}, "There is no file"),
        ({"start": "a.example", "pages": "0"}, "pages is '0'; use a whole number from 1 up"),
        ({"start": "a.example", "depth": "two"}, "depth is 'two'"),
    ],
)
def test_wrong_arguments_name_their_fix(arguments, message):
    with pytest.raises(VidasError, match=message):
        FormsSpider(**arguments)


# Twisted prints one traceback itself, before anything is logged. The log must add none.
@pytest.mark.parametrize(
    ("twisted", "logged_as", "tracebacks"),
    [(False, "[asyncio] ERROR", 0), (True, "[twisted] CRITICAL", 1)],
)
@pytest.mark.parametrize(
    ("spider", "message"), [("forms", "Name the sites"), ("wrapper", "Name the wrapper file")]
)
def test_a_wrong_argument_fails_the_command_and_is_logged_in_one_line(
    project, twisted, logged_as, tracebacks, spider, message
):
    (project.folder / "scrapy.cfg").write_text("[settings]\ndefault = shop\n")
    (project.folder / "shop.py").write_text("ADDONS = {'vidas.Addon': 500}\n")
    setting = f"FORCE_CRAWLER_PROCESS={twisted}"
    command = [sys.executable, "-m", "scrapy", "crawl", spider, "-s", setting]
    result = subprocess.run(
        command, cwd=project.folder, capture_output=True, text=True, check=False
    )
    assert result.returncode == 1
    assert f"{logged_as}: {message}" in result.stderr.splitlines()[-1]
    assert result.stderr.count("Traceback") == tracebacks


def test_subdomains_belong_to_a_site_and_look_alikes_do_not():
    bounds = FormsSpider(start="www.shop.example").bounds
    hosts = (
        "shop.example",
        "login.shop.example",
        "myshop.example",
        "shop.example.evil.example",
        "shop.example:81",
    )
    assert [bool(bounds.site(f"http://{host}/")) for host in hosts] == [
        True,
        True,
        False,
        False,
        False,
    ]


def test_the_command_line_of_a_project_with_pipelines_of_its_own(project, web):
    web.pages = {"/": SEARCH}
    (project.folder / "scrapy.cfg").write_text("[settings]\ndefault = shop\n")
    (project.folder / "shop.py").write_text(
        "ADDONS = {'vidas.Addon': 500}\nITEM_PIPELINES = {'shop.Prices': 1}\n"
        "TELNETCONSOLE_ENABLED = REMOTE_CONTROL_ENABLED = HTTPPROXY_ENABLED = False\n"
        "SPIDER_MODULES = ['vidas.crawl.spiders.forms']\n"
        "class Prices:\n    def process_item(self, item):\n        return item['price']\n"
    )
    assert project.scrapy("list").split() == ["forms"]
    output = project.scrapy("crawl", "forms", "-a", f"start={web.url}", "-O", "forms.csv")
    assert "Forms: 1 new" in output
    assert "several spiders" not in output
    [row] = csv.DictReader((project.folder / "forms.csv").read_text().splitlines())
    assert row["action"] == f"{web.url}/find"


class Titles(scrapy.Spider):
    name = "titles"

    async def start(self):
        yield scrapy.Request(f"{self._url}/login")
        for n in range(50):
            yield scrapy.Request(f"{self._url}/{n}")

    def parse(self, response):
        if response.url.endswith("/login") and response.request.method == "GET":
            yield scrapy.Request(response.url, method="POST")
        response.css("form").drop()
        yield {"title": response.css("h1::text").get()}


@pytest.fixture
def titles(web):
    answers = iter([LOGIN, "<h1>Welcome</h1>"] * 2)
    web.pages = {f"/{n}": f"<h1>Page {n}</h1>{SEARCH}" for n in range(50)} | {
        "/login": lambda: next(answers)
    }
    web.pages["/7"] += "<div>" * 3000


@pytest.mark.usefixtures("titles")
@pytest.mark.parametrize(
    "reactor", [{}, {"TWISTED_REACTOR": "twisted.internet.selectreactor.SelectReactor"}]
)
def test_one_setting_collects_another_spiders_forms_and_leaves_its_feed(project, reactor):
    plain = project.crawl(Titles, plain=True)
    crawl = project.crawl(Titles, COLLECT | reactor)
    assert in_order(crawl.items) == in_order(plain.items)
    assert sorted(crawl.requests) == sorted(plain.requests)
    assert outcomes(crawl) == [2, 0, 48, 0]
    assert "/7: the page's elements are nested deeper" in crawl.log
    assert not crawl.errors


@pytest.mark.usefixtures("titles")
@pytest.mark.parametrize(
    ("settings", "prepare"),
    [
        (COLLECT, Bug("vidas.forms.detection.detect_forms")),
        (COLLECT, Bug("vidas.store.forms.saving.save_page")),
        ({"VIDAS_COLLECT_FORMS": "please"}, None),
    ],
)
def test_a_failure_in_collecting_costs_one_error_and_no_item(project, settings, prepare):
    crawl = project.crawl(Titles, settings, prepare=prepare)
    assert len(crawl.items) == 52
    [error] = crawl.errors
    assert "the crawl goes on" in error
    assert crawl.verdict == "learning"


@pytest.mark.usefixtures("titles")
def test_nothing_is_collected_unasked(project):
    assert "vidas/forms/pages" not in project.crawl(Titles).stats
