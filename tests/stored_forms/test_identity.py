"""Which sightings are of one form, and what follows a form through its changes."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.store.released import make
from tests.store.test_released import restore
from tests.stored_forms.pages import LOGIN, form, save, select
from tests.support.web import Reply
from vidas.errors import VidasError
from vidas.forms import detect_forms
from vidas.services.forms.service import FormService
from vidas.store.database import Database
from vidas.store.forms.reading import detected_form
from vidas.store.forms.saving import save_page

A, B, C = (f"https://shop.example/{name}" for name in "abc")
OLD, NEW = form("From", "To", "Date"), form("Via", "From", "To", "Date")
MAINTENANCE = "<p>Back soon</p>"


def corrected(service, page=A, html=OLD):
    save(service, html, page)
    service.label_form(1, "trains")
    service.label_field(1, 2, "station")


def assert_one_changed_form(service):
    [record] = service.forms().items
    history = [what for change in service.form(1).changes for what in change.what]
    assert (record.id, record.type, service.forms(gone=True).total) == (1, "trains", 0)
    assert [(f.label, f.type) for f in record.fields if f.corrected] == [("To", "station")]
    assert [field.change for field in record.fields] == ["added", None, None, None]
    assert history.count("'Via' was added") == 1


@pytest.mark.parametrize(
    "visits",
    [
        [(B, NEW)],
        [(B, NEW), (A, NEW)],
        [(A, MAINTENANCE), (A, NEW)],
        [(A, MAINTENANCE), (B, NEW)],
        [(B, NEW), (A, MAINTENANCE)],
        # With another action too, it is taken for a new form until its old page shows otherwise.
        [(B, NEW.replace("/go", "/v2/find")), (A, NEW.replace("/go", "/v2/find"))],
    ],
)
def test_a_changed_form_keeps_its_id_history_and_corrections(service, visits):
    corrected(service)
    outcomes = [save(service, html, page) for page, html in visits]
    assert (1, "changed") in [each for saved in outcomes for each in saved]
    assert_one_changed_form(service)


@pytest.mark.parametrize("order", [1, -1])
def test_a_form_that_is_sent_to_its_own_page_moves_with_it(service, order):
    corrected(service, html=OLD.replace("/go", ""))
    for page, html in [(A, MAINTENANCE), (B, NEW.replace("/go", ""))][::order]:
        save(service, html, page)
    assert_one_changed_form(service)


def test_a_form_follows_a_redirect(service, web):
    corrected(service, f"{web.url}/old", OLD.replace("/go", ""))
    web.pages = {"/old": Reply(status=301, headers={"Location": "/new"})}
    web.pages["/new"] = NEW.replace("/go", "")
    service.importer.add_url(f"{web.url}/old")

    assert_one_changed_form(service)
    assert service.form(1).pages == (f"{web.url}/new",)


def test_a_form_that_was_wrongly_taken_for_changed_gets_its_id_back(service):
    corrected(service)
    crawls = [save(service, NEW, B) + save(service, OLD, A) for _ in range(2)]

    assert crawls[1] == [(2, "unchanged"), (1, "unchanged")]
    assert (service.form(1).pages, service.form(1).changes) == ((A,), ())
    assert [field.corrected for field in service.form(1).form.fields] == [False, True, False]


def test_forms_seen_in_one_go_and_other_options_are_no_changes(service):
    save(service, OLD, A)
    assert service.importer.add_html(NEW, B, seen={1}).forms[0].outcome == "new"
    sizes = [form(action="/cart", inside=select("Size", *each)) for each in ("SM", "ML")]
    assert save(service, sizes[0], C) == [(3, "new")]
    assert save(service, sizes[1], C + "2") == [(4, "new")]


JOURNEYS = [form("From", "To", "Date", action=f"/{by}/search") for by in ("flight", "bus", "train")]
CONTENTS = [OLD, NEW, OLD + NEW, MAINTENANCE, NEW.replace("/go", ""), *JOURNEYS, "".join(JOURNEYS)]


@pytest.mark.parametrize(
    "pages",
    [
        {A: "".join(JOURNEYS)},
        dict(zip((A, B, C), JOURNEYS, strict=True)),
        {f"https://shop.example/en/{by}": OLD.replace("/go", "") for by in ("air", "bus", "rail")},
        {f"{A}/{by}": OLD.replace("/go", "") for by in ("flights", "buses", "trains")},
    ],
)
def test_forms_with_the_same_fields_and_other_actions_are_other_forms(service, pages):
    for outcome in "new", "unchanged":
        saved = [each for page, html in pages.items() for each in save(service, html, page)]
        assert saved == [(id, outcome) for id in (1, 2, 3)]


@pytest.mark.parametrize("order", [1, -1])
def test_such_a_form_is_not_taken_for_one_that_is_gone(service, order):
    html, flights, buses = OLD.replace("/go", ""), f"{A}/flights", f"{A}/buses"
    save(service, html, flights)
    for page, content in [(flights, MAINTENANCE), (buses, html)][::order]:
        save(service, content, page)
    assert [record.id for record in service.forms().items] == [2]
    assert save(service, html, flights) == [(1, "changed")]


def test_forms_that_were_there_together_are_never_merged(service):
    save(service, OLD, A)
    service.importer.add_html(NEW, B, seen={1})
    assert save(service, MAINTENANCE, A) == [(1, "gone")]
    assert save(service, NEW, B) == [(2, "unchanged")]


def test_a_changed_search_box_gets_its_id_once_its_old_pages_are_read(service):
    old, new = form(("Search", "q")), form(("Search the shop", "q"))
    for page in A, B:
        save(service, old, page)
    service.label_form(1, "shop search")
    for page in C, A, B:
        save(service, new, page)
    [record] = service.forms().items
    assert (record.id, record.type, record.page_count) == (1, "shop search", 3)


@pytest.mark.slow
@given(st.lists(st.tuples(st.sampled_from((A, B, C)), st.sampled_from(CONTENTS)), max_size=8))
def test_after_any_visits_a_whole_crawl_leaves_the_store_as_the_site_is(tmp_path_factory, visits):
    service, site = FormService(Database(tmp_path_factory.mktemp("store") / "db")), dict(visits)
    for page, html in [*visits, *site.items()]:
        save(service, html, page)

    for page, html in site.items():
        saved = save(service, html, page)
        assert {outcome for _, outcome in saved} <= {"unchanged"}
        stored = [service.form(id) for id, _ in saved]
        assert [[field.label for field in each.form.fields] for each in stored] == [
            [field.label for field in each.fields] for each in detect_forms(html)
        ]
        assert all(page in each.pages for each in stored)
    assert all(record.page_count for record in service.forms().items)


def test_one_of_such_forms_can_go_or_change(service):
    flight, bus, train = JOURNEYS
    save(service, flight + bus + train)
    assert save(service, train + bus.replace("/search", "/find")) == [
        (3, "unchanged"),
        (2, "changed"),
        (1, "gone"),
    ]


@pytest.mark.parametrize(
    "html",
    [
        form("Keywords", "Max price", action="", method="get"),
        form("Name", "Email", "Comment", action="/comment/{}"),
        form("Quantity", action="/cart/add/{}").replace("Send", "Add to cart"),
    ],
)
def test_a_form_whose_action_goes_with_each_page_is_one_form(service, html):
    pages = [(html.format(name), f"https://shop.example/{name}") for name in ("mugs", "rugs")]
    assert [save(service, *page) for page in pages] == [[(1, "new")], [(1, "unchanged")]]


def test_a_late_correction_goes_to_its_field_or_nowhere(service):
    save(service, OLD)
    _, to, date = service.form(1).form.fields
    save(service, form("Via", "From", "To"))

    fields = service.label_field(1, to.number, "station", key=to.key).fields
    assert [field.label for field in fields if field.corrected] == ["To"]
    with pytest.raises(VidasError, match="no longer has that field"):
        service.label_field(1, date.number, "day", key=date.key)


def test_a_late_correction_of_one_of_two_fields_that_look_alike_is_refused(service):
    save(service, form("From", "Time", "To", "Time"))
    first = service.form(1).form.fields[1]
    assert service.label_field(1, 2, "start", key=first.key).fields[1].corrected
    save(service, form("To", "Time"))
    with pytest.raises(VidasError, match="no longer has that field"):
        service.label_field(1, 2, "start", key=first.key)


def test_types_that_differ_only_in_case_are_one(service):
    save(service, OLD + form("Qwxz") + form("Vbnk", "Zorblat", action="/z"))
    types = [service.label_form(*each).type for each in ((1, "Rail"), (2, "RAIL"), (3, "Login"))]
    assert types == ["Rail", "Rail", "login"]
    assert service.forms(type="rail").total == 2


def test_adding_a_page_without_its_form_says_that_it_is_gone(service):
    save(service, LOGIN, A)
    assert service.importer.add_html(MAINTENANCE, A).error.endswith("stored form 1 is now gone.")
    assert "gone" not in service.importer.add_html(MAINTENANCE, A).error


def test_a_store_of_the_first_release_keeps_its_forms_ids_and_corrections(url, tmp_path):
    restore(make.HERE / "0.1.0.sql", url, tmp_path / "scratch.db")
    database = Database(url)
    service = FormService(database)
    with database.reading() as connection:
        stored = [detected_form(connection, id) for id in (1, 2)]

    saved = save_page(database, stored[0].url, stored)

    assert [(each.id, each.outcome) for each in saved] == [(1, "unchanged"), (2, "unchanged")]
    login, books = service.forms(url=stored[0].url).items
    assert (login.type, books.type, books.corrected) == ("login", "book search", True)
    assert "password" in [field.meaning for field in login.fields]
