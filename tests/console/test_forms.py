"""The console's pages about forms, most of them in a real browser."""

import re

import pytest
from parsel import Selector
from playwright.sync_api import expect

from tests.stored_forms.pages import CONTACT, FLIGHTS, LOGIN, form, save
from tests.support.waiting import wait_for
from vidas.forms.classification import FormIndex
from vidas.services.forms.service import FormService
from vidas.store.database import Database

expect.set_options(timeout=60_000)


@pytest.fixture
def service(project):
    return FormService(Database(project.state / "vidas.sqlite3"))


def nonsense(number):
    """A label that is unlike that of any other number."""
    letters = "bcdfghjklmnpqrstvwxz"
    return "".join(letters[(number * step + number // 20) % 20] for step in (1, 3, 7, 9, 11, 13))


def fill_queue(service, count):
    for number in range(count):
        save(service, form("Email", nonsense(number)), f"https://site{number}.example/")
    service.infer()


def test_a_cluster_is_found_and_shows_its_members_and_sites(service, start, page):
    for site, labels in {"fly": ("Flying from", "Flying to"), "flug": ("Von", "Nach")}.items():
        save(
            service, form(*labels, "Departure date", action="/flights"), f"https://{site}.example/"
        )
    save(service, form(*map(nonsense, range(70))), "https://odd.example/")
    page.goto(f"{start()}/forms/clusters")

    page.get_by_role("link", name="Next").click()
    expect(page.get_by_text("Page 2")).to_be_visible()
    page.get_by_label("Find a cluster").fill("flying FROM")
    page.keyboard.press("Enter")
    expect(page.locator("tbody [data-row]")).to_have_text(["origin"])
    page.locator("tbody [data-row]").click()

    expect(page.get_by_role("heading", level=1)).to_have_text("origin")
    expect(page.get_by_label("Members").locator("strong")).to_have_text(["Flying from", "Von"])
    sites = page.get_by_label("Sites").get_by_role("link")
    expect(sites).to_have_text(["flug.example 1", "fly.example 1"])
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.get_by_label("Members").get_by_role("link", name="fly.example").click()
    page.get_by_role("link", name="destination").click()
    expect(page.get_by_label("Members").locator("strong")).to_have_text(["Flying to", "Nach"])


def test_the_front_page_leads_to_the_changed_and_the_gone_forms(service, start, page):
    save(service, form("From", "To") + CONTACT + LOGIN)
    save(service, form("Via", "From", ("To", "where")) + LOGIN)
    page.goto(start())
    expect(page.get_by_label("Forms", exact=True)).to_contain_text("2 forms on 1 site")

    page.get_by_role("link", name="1 gone").click()
    expect(page.locator("tbody tr")).to_have_text([re.compile(r"Gone\s+Form 2")])
    page.get_by_role("link", name="Changed").click()
    expect(page.locator("tbody tr")).to_have_text([re.compile(r"Changed\s+Form 1")])
    expect(page.locator("mark")).to_have_text(["Via added", "To changed"])
    page.get_by_label("Site").fill("shop.example")
    page.keyboard.press("Enter")
    page.wait_for_url(re.compile("changed=true&site=shop"))
    page.locator("[data-row]").click()

    marked = page.get_by_label("Fields").locator("td.name:has(.badge)")
    expect(marked).to_have_text([re.compile(r"Via\s+Added"), re.compile(r"To\s+Changed")])


def test_back_works_from_a_search_by_url_and_adding_shows_every_form(service, web, start, page):
    save(service, FLIGHTS, "https://fly.example/")
    web.pages = {"/": FLIGHTS + LOGIN}
    page.goto(f"{start()}/forms")
    page.get_by_role("searchbox").fill(web.url)
    page.keyboard.press("Enter")
    page.get_by_role("link", name="fly.example").click()
    page.wait_for_url("**/forms/1")

    page.go_back()
    page.reload()

    expect(page.get_by_role("link", name="fly.example")).to_be_visible()
    assert web.requests == ["GET /"]
    page.get_by_role("button", name="Add them").click()
    expect(page.get_by_role("status")).to_contain_text("2 new")
    expect(page.locator("tbody tr")).to_have_text([re.compile("Form 2"), re.compile("Form 3")])


def test_an_answer_in_the_queue_keeps_the_place_and_can_be_undone(service, start, page):
    fill_queue(service, 60)
    page.goto(f"{start()}/forms/doubts?page=2")
    row = page.locator("tbody tr").nth(15)
    row.scroll_into_view_if_needed()
    label, top = row.locator("strong").inner_text(), row.bounding_box()["y"]

    row.get_by_text("Another…").click()
    row.get_by_label("The type of").fill("shoe size")
    page.keyboard.press("Enter")

    answered = page.locator("#answered")
    expect(answered).to_contain_text(re.compile(f"{label}.*shoe size", re.DOTALL))
    expect(page.locator("#answered + tr [data-row]")).to_be_focused()
    expect(page.get_by_text("Page 2")).to_have_count(1)
    assert answered.bounding_box()["y"] == pytest.approx(top, abs=2)
    assert service.types()[1].count("shoe size") == 1

    answered.get_by_role("button", name="Undo").click()

    expect(answered.locator("button[name=type]").first).to_be_in_viewport()
    expect(page.locator("tbody strong", has_text=label)).to_have_count(1)
    assert not any(f.corrected for each in service.forms(limit=60).items for f in each.fields)


def test_a_correction_on_a_page_from_before_a_recrawl_finds_its_field(service, start, page):
    save(service, form("From", "To", "Date"))
    page.goto(f"{start()}/forms/1")

    def correct(label):
        row = page.get_by_label("Fields").get_by_role("row", name=re.compile(f"^{label}"))
        row.get_by_text("Correct", exact=True).click()
        row.get_by_label("The type of").fill("mine")
        page.keyboard.press("Enter")

    save(service, form("Via", "From", "To", "Date"))
    correct("To")
    expect(page.get_by_role("status")).to_contain_text("“To” is now of the type mine")
    save(service, form("Via", "From", "To", "Seats"))
    correct("Date")
    expect(page.get_by_role("alert")).to_contain_text("no longer has that field")
    assert [field.label for field in service.form(1).form.fields if field.corrected] == ["To"]


def test_no_link_fetches_a_page_that_the_console_has_forgotten(service, web, client):
    save(service, LOGIN)
    shown = client.get("/forms/search", query_string={"q": web.url, "fetched": "old"})
    assert ("Fetch it again" in shown.text, web.requests) == (True, [])


def test_an_answer_classifies_few_forms_and_the_rest_follow(service, client, monkeypatch):
    fill_queue(service, 150)
    classified, classify = [], FormIndex.classify
    monkeypatch.setattr(FormIndex, "classify", lambda *a: classified.append(1) or classify(*a))
    with monkeypatch.context() as busy:
        busy.setattr("vidas.console.services.Services.classify_forms_later", lambda _: None)
        first = Selector(client.get("/forms/doubts").text).css("tbody form")[0]
        data = {each.attrib["name"]: each.attrib["value"] for each in first.css("[name]")}
        client.post(first.attrib["action"], data=data, follow_redirects=True)
    assert 0 < len(classified) < 45

    wait_for(lambda: "still working" not in client.get("/forms/doubts").text)


def test_the_api_gives_a_cluster_with_its_members(service, client):
    save(service, FLIGHTS)
    [found] = client.get("/api/forms/clusters?q=origin").json
    detail = client.get(f"/api/forms/clusters/{found['id']}").json
    assert [member["field"]["label"] for member in detail["members"]] == ["Departure city"]
    assert client.get("/api/forms/clusters/999").status_code == 404
    assert len(client.get("/api/forms?subject=Airfare").json) == 1
