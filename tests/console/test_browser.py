"""An operator's work, done in a real browser on a console that the command serves."""

import re

import pytest
from playwright.sync_api import expect

from tests.cli.test_corrections import ambiguous
from tests.support import shop
from tests.support.project import in_order
from tests.support.shop import Shop

expect.set_options(timeout=60_000)

TOKEN = "open-sesame-open-sesame"
LOGIN = """<html><body><form action="/in" method="post">
    <label>Card number <input name="card"></label>
    <label>Password <input type="password" name="secret"></label>
    <button>Sign in</button></form></body></html>"""


def marked(page, side, kind="right"):
    return page.frame_locator(f"iframe[title='{side} page']").locator(f"[data-vidas={kind}]")


def choose(page, field):
    page.get_by_role("navigation", name="What changed").get_by_role("link", name=field).click()
    expect(page.get_by_role("heading", name=field, exact=True)).to_be_visible()


def test_an_incident_is_reviewed_and_accepted(redesigned, start, page):
    page.goto(start())
    expect(page.get_by_role("heading", level=1)).to_have_text("1 spider has something to review")
    page.get_by_role("link", name="The site's markup has changed").click()
    choose(page, "price")

    for side in ("Old", "New"):
        address = (
            page.locator("figure", has_text=f"{side} page").locator("figcaption span").inner_text()
        )
        expect(marked(page, side)).to_have_text(
            shop.product(int(address.rpartition("/")[2]))["price"]
        )
    page.clock.install(time=0)
    page.clock.pause_at(3600)  # The button says "Copied" for only two seconds.
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    page.clock.resume()
    (repair,) = [repair for repair in redesigned.ask("repairs") if repair["fields"] == ["price"]]
    assert page.evaluate("navigator.clipboard.readText()") == repair["replacement"]

    page.get_by_text("Accept all").click()
    page.get_by_role("textbox", name="Note").fill("New theme")
    page.get_by_role("button", name="Accept and close").click()

    expect(page.get_by_text("This incident is closed: the change was accepted.")).to_be_visible()
    assert [(i["state"], i["note"]) for i in redesigned.ask("incidents", "--all")] == [
        ("accepted", "New theme")
    ]
    crawl = redesigned.crawl(Shop)
    assert (in_order(crawl.items), crawl.verdict) == (in_order(shop.products()), "healthy")
    page.keyboard.press("s")
    expect(page.get_by_role("heading", level=1)).to_have_text("All is well")


def test_the_next_crawl_respects_a_rejected_repair(redesigned, start, page):
    page.goto(f"{start()}/incidents/1")
    choose(page, "price")

    page.get_by_role("button", name="Reject repair").click()

    expect(page.get_by_role("status")).to_contain_text("is rejected")
    expect(page.get_by_role("heading", name="price", exact=True)).to_be_visible()
    crawl = redesigned.crawl(Shop)
    assert in_order(crawl.items) == in_order(
        [product | {"price": None} for product in shop.products()]
    )
    page.get_by_role("link", name="Spiders").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("1 of 1 spider needs attention")


def test_a_correction_is_previewed_and_then_used(project, web, start, page):
    for design in (lambda _: shop.OLD, ambiguous):
        web.pages = shop.pages(
            lambda n, design=design: f'<hr style="height: 3000px">{design(n)}', numbers=range(8)
        )
        project.crawl(Shop)
    page.goto(f"{start()}/incidents/1")
    answer = page.get_by_role("textbox", name="The value or the selector")

    answer.fill("EUR 1033")
    answer.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("The nearest is 'EUR 103'")
    answer.fill("EUR 103")
    answer.press("Enter")

    expect(marked(page, "New")).to_have_text(re.compile(r"EUR 10\d"))
    expect(marked(page, "New")).to_be_in_viewport()
    page.set_viewport_size({"width": 360, "height": 700})
    answer.fill("EUR 103 ")
    answer.press("Enter")
    expect(page.get_by_role("button", name="Use this from the next run")).to_be_in_viewport()
    assert project.ask("repairs") == []
    page.get_by_role("button", name="Use this from the next run").click()
    expect(page.get_by_role("status")).to_contain_text("The next run uses")
    assert {item["price"] for item in project.crawl(Shop).items} == {
        f"EUR {100 + n}" for n in range(8)
    }


def test_items_in_quarantine_are_ticked_and_released_by_keyboard(project, web, start, page):
    for design in (shop.OLD, shop.OLD.replace("{price}", "")):
        web.pages = shop.pages(design)
        project.crawl(Shop, {"VIDAS_QUARANTINE": True})
    page.goto(f"{start()}/incidents/1")
    page.get_by_role("link", name="items in quarantine").press("Enter")
    page.wait_for_url(re.compile("tab=quarantine"))

    for key in ("j", "Space", "j", "j", "Enter"):
        page.keyboard.press(key)
    page.get_by_role("button", name="Release into the next run").press("Enter")

    expect(page.get_by_role("status")).to_contain_text("2 items will go")
    assert [item["released"] for item in project.ask("quarantine")][:4] == [
        True,
        False,
        True,
        False,
    ]


def test_a_form_is_added_and_its_field_corrected(project, web, start, page):
    web.pages = {"/login": LOGIN}
    page.goto(f"{start()}/forms")
    expect(page.get_by_text("No forms yet")).to_be_visible()
    page.get_by_role("textbox", name="The URL of a page").fill(f"{web.url}/login")
    page.keyboard.press("Enter")
    row = page.get_by_role("row", name="Card number")

    row.get_by_text("Correct", exact=True).click()
    row.get_by_label("The type of").fill("library card")
    page.keyboard.press("Enter")

    expect(row).to_contain_text("You said so")
    field = project.ask("forms", "show", 1)["form"]["fields"][0]
    assert (field["label"], field["type"], field["corrected"]) == (
        "Card number",
        "library card",
        True,
    )
    row.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("status")).to_contain_text("left to inference")
    assert not project.ask("forms", "show", 1)["form"]["fields"][0]["corrected"]


def test_signing_in_opens_the_page_that_was_asked_for_and_its_frames(redesigned, start, page):
    page.goto(f"{start(VIDAS_CONSOLE_TOKEN=TOKEN)}/incidents/1")
    for token in ("a guess", TOKEN):
        expect(page.get_by_text("Incident 1")).to_have_count(0)
        page.get_by_label("Token").fill(token)
        page.get_by_role("button", name="Sign in").click()
        expect(
            page.get_by_text("Incident 1" if token == TOKEN else "That is not the token.")
        ).to_be_visible()

    expect(marked(page, "New")).to_have_count(1)
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("Token")).to_be_visible()


def test_a_page_on_another_port_cannot_decide(redesigned, web, start, page):
    action = f"{start()}/api/repairs/1/reject"
    web.pages = {"/": f'<form method="post" action="{action}"><button>Go</button></form>'}
    page.goto(web.url)

    with page.expect_response(re.compile("reject")) as answer:
        page.get_by_role("button").click()

    assert answer.value.status == 403
    assert {repair["state"] for repair in redesigned.ask("repairs", "--all")} == {"applied"}


@pytest.fixture
def busy(web):
    """Markup that asks the test's own server for something in each way that a page can."""
    at = f"{web.url}/asked"
    return f"""
        <script>document.documentElement.dataset.ran = 1; fetch("{at}/fetch")</script>
        <script src="{at}/js"></script>
        <link rel="stylesheet" href="{at}/sheet"><link rel="prefetch" href="{at}/prefetch">
        <style>@import "{at}/import"; @font-face {{ font-family: f; src: url({at}/font) }}
          footer {{ font-family: f; background: url({at}/sheet-picture) }}</style>
        <img src="{at}/img" onerror="document.documentElement.dataset.ran = 1">
        <img srcset="{at}/srcset 1x">
        <p style="background: url({at}/style)">Styled</p><iframe src="{at}/frame"></iframe>
        <video poster="{at}/poster"></video><object data="{at}/object"></object>
        <svg><image href="{at}/svg"/></svg><noscript><img src="{at}/noscript"></noscript>
        <a href="{at}/link" ping="{at}/ping">Follow</a>
        <form action="{at}/form"><button>Send</button></form>"""


def test_a_stored_page_runs_nothing_and_fetches_nothing(project, web, start, page, busy):
    refresh = f'<meta http-equiv="refresh" content="0; url={web.url}/asked/refresh">'
    for design in (shop.OLD, shop.NEW):
        web.pages = shop.pages(
            lambda _, design=design: design + (busy + refresh).replace("{", "{{").replace("}", "}}")
        )
        project.crawl(Shop, {"METAREFRESH_ENABLED": False})
    web.requests.clear()
    page.goto(f"{start()}/incidents/1")
    expect(marked(page, "New")).to_have_count(1)
    frames = page.main_frame.child_frames
    alone = page.context.new_page()
    alone.goto(page.get_by_role("link", name="Enlarge the new page").evaluate("link => link.href"))

    for frame in (*frames, alone.main_frame):
        expect(frame.locator("[data-vidas=right]")).to_have_count(1)
        frame.get_by_text("Follow").click()
        frame.get_by_text("Send").click()
        assert frame.locator("html").get_attribute("data-ran") is None
    alone.wait_for_load_state("networkidle")
    assert web.requests == []

    web.pages = {"/": busy}  # Served as it is, the same markup does run and fetch.
    alone.goto(web.url, wait_until="networkidle")
    assert alone.locator("html").get_attribute("data-ran") == "1"
    assert {"GET /asked/js", "GET /asked/img", "GET /asked/style", "GET /asked/frame"} <= set(
        web.requests
    )


def test_the_demo_ends_in_a_console_that_fits_a_phone_and_loads_only_its_own(start, page):
    address, asked, complaints = start("demo", "--console"), [], []
    page.on("request", lambda request: asked.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.set_viewport_size({"width": 360, "height": 700})
    tabs = [f"/spiders/books?tab={tab}" for tab in ("trends", "runs", "baselines", "quarantine")]
    forms = ["/forms", "/forms/1", "/forms/clusters", "/forms/search?q=Email"]

    for path in ("/", *tabs, "/incidents", "/incidents/1?change=4", *forms):
        assert page.goto(address + path).ok
        assert page.evaluate("document.documentElement.scrollWidth") == 360, path

    assert [url for url in asked if not url.startswith(address)] == complaints == []
    page.goto(f"{address}/incidents/1?change=3")
    page.keyboard.press("j")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="year")).to_be_visible()
    expect(marked(page, "New")).to_have_text(re.compile(r"^\d{4}$"))
    expect(marked(page, "New", "wrong")).to_have_text(re.compile(r"^\d{3}$"))

    page.goto(f"{address}/incidents")
    page.get_by_label("State").press("ArrowDown")
    page.wait_for_url(re.compile("state=all"))
    expect(page.get_by_label("State")).to_be_focused()
    for key in ("Escape", "j", "Enter"):
        page.keyboard.press(key)
    page.wait_for_url("**/incidents/2")

    page.goto(f"{address}/forms/doubts")
    answer = page.locator("tbody button[name=type]").first
    kind = answer.get_attribute("value")
    answer.click()
    expect(page.get_by_role("status")).to_contain_text(f"is now of the type {kind}")
