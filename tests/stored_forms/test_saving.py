import random
import subprocess
import sys
from datetime import UTC, datetime

import pytest

from tests.stored_forms.pages import CONTACT, FLIGHTS, LOGIN, form, rows, save, select
from vidas.forms import Control, Field, Form
from vidas.services.forms.importing import written_form
from vidas.services.forms.service import FormService
from vidas.store.database import Database
from vidas.store.forms import retention, saving

A, B, C = (f"https://shop.example/{name}" for name in "abc")


def changes(service, id=1):
    return [what for change in service.form(id).changes for what in change.what]


def test_a_form_is_stored_once_for_a_site_with_its_pages(service):
    assert save(service, LOGIN + LOGIN + FLIGHTS, A) == [(1, "new"), (2, "new")]
    assert save(service, LOGIN.replace("/go", "/b/go"), "https://www.shop.example/b#top") == [
        (1, "unchanged")
    ]
    assert save(service, LOGIN, "https://other.example/") == [(3, "new")]

    assert service.form(1).pages == (A, "https://www.shop.example/b")
    assert [(f.label, f.values) for f in service.form(2).form.fields][-1] == (
        "Cabin",
        ("Economy", "Business"),
    )


@pytest.mark.parametrize(
    ("after", "said"),
    [
        (form("From", "To", "Date"), "'Date' was added"),
        (form("From"), "'To' was removed"),
        (form("From", ("Destination", "to")), "'To' is now labelled 'Destination'"),
        (form("From", ("To", "dest")), "'To' is now named 'dest'"),
        (form("To", "From"), "the fields are in another order"),
        (form("From", "To", method="get"), "it is now sent by GET"),
        (form("From", "To", action="/find"), "it is now sent to https://shop.example/find"),
    ],
)
def test_a_recrawl_updates_a_form_and_says_once_what_changed(service, after, said):
    for page in A, B:
        save(service, form("From", "To"), page)

    assert [save(service, after, page) for page in (A, B, A)] == [
        [(1, "changed")],
        [(1, "unchanged")],
        [(1, "unchanged")],
    ]
    assert changes(service) == [said]
    assert service.forms(changed=True).total == 1


def test_rotating_tokens_are_no_change_and_no_secret_is_stored(service, database):
    for token, number in ("5f3a9c0e77b1", 3), ("k2Xw9QpL0zRt", 8):
        inside = (
            f'<input type="hidden" name="csrf" value="secret-{token}">'
            f'<input type="hidden" name="{token}" value="1">'
            f'<input type="password" name="p" value="hunter2">'
            f'<label>{number} + 1 = <input name="sum_{token}"></label>'
            f'<label><input type="checkbox" name="human" value="{token}"> I am human</label>'
        )
        html = form(
            "Email",
            action=f"/go/{token};jsessionid=secret-{token}?api_key=secret-{token}",
            inside=inside,
        )
        saved = save(service, html, f"https://ann:hunter2@shop.example/?token=secret-{token}")

    assert saved == [(1, "unchanged")]
    assert service.form(1).pages == ("https://shop.example/?token=-",)
    assert "secret-" not in str(rows(database))
    assert "hunter2" not in str(rows(database))


def test_text_that_a_database_refuses_and_secrets_from_any_source(service, database):
    secret = Control(kind="password", name="p\0", values=("hunter2",), position=0)
    field = Field(
        kind="password",
        name="p\0",
        label="Pass\0word \ud800",
        values=("hunter2",),
        controls=(secret,),
    )
    long = "https://shop.example/\0\udc00" + "".join(
        random.Random(0).choices("abcdefghij", k=20_000)
    )
    saving.save_page(database, long, [Form(url=long, controls=(secret,), fields=(field,))])

    assert (
        service.search(written_form(["Password\0\ud800"])).matches[0].form.fields[0].label
        == "Pass\ufffdword \ufffd"
    )
    assert service.forms(site="\0", type="\ud800", text="\0").total == 0
    assert "hunter2" not in str(rows(database))


def test_a_form_is_gone_with_its_last_page_and_may_come_back(service):
    for page in A, B:
        save(service, LOGIN, page)

    assert [save(service, "", page) for page in (A, B, C)] == [[], [(1, "gone")], []]
    assert (
        service.forms().total,
        service.forms(gone=True).total,
        service.search(written_form(["Password"])).matches,
    ) == (0, 1, [])
    assert save(service, LOGIN, C) == [(1, "changed")]
    assert changes(service) == ["it is back", "it is gone"]


def test_another_form_in_its_place_is_not_a_change(service):
    save(service, LOGIN)
    assert save(service, FLIGHTS) == [(2, "new"), (1, "gone")]


def test_a_form_that_changes_on_one_page_only_becomes_two(service):
    for page in A, B:
        save(service, form("From", "To"), page)
    service.label_field(1, 2, "destination")
    crawls = [
        save(service, form("Via", "From", "To"), A) + save(service, form("From", "To"), B)
        for _ in range(2)
    ]

    assert crawls == [[(1, "changed"), (2, "new")], [(1, "unchanged"), (2, "unchanged")]]
    assert [[field.corrected for field in record.fields] for record in service.forms().items] == [
        [0, 0, 1],
        [0, 1],
    ]


def test_what_changes_every_day_does_not_fill_the_store(service, database):
    def size(days):
        for day in days:
            save(service, form("Town", inside=select("Day", f"Day {day}", f"Day {day + 1}")))
        service.recluster()
        return sum(len(found) for name, found in rows(database).items() if name != "vidas_postings")

    assert size(range(22)) == size(range(22, 26))


def test_a_form_keeps_its_first_pages_and_its_last(service, monkeypatch):
    monkeypatch.setattr(retention, "_PAGES_KEPT", 1)
    for page, html in (A, LOGIN), (B, LOGIN + CONTACT), (C + "1", LOGIN), (C, LOGIN):
        save(service, html, page)

    assert (service.form(1).pages, service.form(2).pages, service.counts().pages) == (
        (A, C),
        (B,),
        3,
    )


def test_old_forms_are_forgotten_unless_they_were_corrected(service, url, monkeypatch):
    monkeypatch.setattr(retention, "_GONE_KEPT", 1)
    monkeypatch.setattr(retention, "_UNSEEN_KEPT", 1)
    past = FormService(Database(url, clock=lambda: datetime(2020, 1, 1, tzinfo=UTC)))
    for word in "abc":
        save(past, form(word), f"{A}/{word}")
        past.label_form(1, "survey")
    for word in "xyz":
        save(service, form(word), B)

    assert [[record.id for record in service.forms(gone=gone).items] for gone in (False, True)] == [
        [1, 3, 6],
        [5],
    ]
    assert service.counts().pages == 3


def test_any_order_of_visits_leaves_each_page_with_its_latest_forms(service):
    versions = [LOGIN, CONTACT, form("From", "To"), form("From", "To", "Date"), form("To", "Date")]
    chance, latest = random.Random(1), {}
    titles = {
        html: tuple(f.title for f in service.form(save(service, html, C)[0][0]).form.fields)
        for html in versions
    }
    for _ in range(30):
        page = chance.choice([A, B, C])
        latest[page] = chance.sample(versions, chance.randrange(3))
        save(service, "".join(latest[page]), page)
    for page, forms in [*latest.items()] * 2:
        save(service, "".join(forms), page)

    stored = {
        (page, tuple(f.title for f in detail.form.fields))
        for detail in service.export()
        for page in detail.pages
    }
    assert stored == {(page, titles[html]) for page, forms in latest.items() for html in forms}


def test_a_form_with_hundreds_of_fields(service):
    save(service, form(*(f"Question {n}" for n in range(130))))
    assert service.search(written_form(["Question 3", "Question 129"])).matches[0].score == 1


WRITER = """
import sys
from vidas.forms import Field, Form
from vidas.store.database import Database
from vidas.store.forms.reclustering import Reclustering
from vidas.store.forms.saving import save_page

database = Database(sys.argv[1])
for n in "abcdefgh":
    form = Form(fields=(Field(kind="text", label=n * 3),))
    save_page(database, f"https://shop.example/{sys.argv[2]}{n}", [form])
    if n in "cf":
        Reclustering(database).run()
"""


def test_processes_write_and_recluster_at_once(service, url):
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, url, name]) for name in "xyz"]

    assert [writer.wait() for writer in writers] == [0, 0, 0]
    assert [record.page_count for record in service.forms().items] == [3] * 8
    assert [cluster.size for cluster in service.clusters()] == [1] * 8


def test_what_stored_rows_are_found_by_changes_only_with_a_migration(service, database):
    save(
        service,
        form(("Nº 2", "a1b2c3d4_7"), inside=select("É", "Øl")),
        "https://WWW.shop.example/a?z=1&b=2#c",
    )
    stored = rows(database)
    assert [
        row.digest
        for name in ("form_pages", "forms", "wordings")
        for row in stored[f"vidas_{name}"]
    ] == [
        *("a900af0fad11cf47f55708dc", "c4949910cf0be266aa535e57"),
        *("1228025177f7cadc2c55b47e", "1811ce5d7d5657cf10068564", "abba2fc927bc94769bead6b3"),
    ]
    lists = dict(stored["vidas_postings"])
    assert sorted(lists) == [" 2 ", " e ", " no", "+ol", "=2", "=e", "=no", "=no 2", "no ", "o 2"]
    assert lists[" 2 "] == b"\x01\x00\x00\x00\x0c6"
