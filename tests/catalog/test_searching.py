import pytest

from tests.catalog.pages import CONTACT, FLIGHTS, LOGIN, form, rows, save, select
from vidas.errors import VidasError
from vidas.services.forms import typist
from vidas.services.forms.desk import FormDesk
from vidas.services.forms.queries import written
from vidas.store.forms import postings, reclustering, searching
from vidas.store.forms.records import Candidate


def stock(desk, *pages):
    for html in pages:
        save(desk, html, f"https://site{desk.forms(limit=0).total}.example/")


def found(desk, text, **options):
    matches = desk.search(written([text]), **options)
    return [
        (match.form.id, {pair.query: pair.field.label for pair in match.fields})
        for match in matches
    ]


def sizes(desk):
    return {cluster.label: (cluster.size, cluster.modified) for cluster in desk.clusters()}


def test_forms_rank_by_matched_fields_and_say_which_matched_which(desk):
    stock(desk, LOGIN, form("Date of departure"), FLIGHTS, CONTACT)

    assert found(desk, "Arival city, departure date") == [
        (3, {"Arival city": "Arrival city", "departure date": "Departure date"}),
        (2, {"departure date": "Date of departure"}),
    ]
    assert [match.form.id for match in desk.similar(2)] == [3]
    assert found(desk, "Arival city", threshold=1) == found(desk, "Zzyzx") == []


@pytest.mark.parametrize("reclustered", [False, True])
def test_misspellings_accents_and_other_scripts(desk, reclustered):
    labels = {
        "endereco": "Endereço",
        "pasword": "Password",
        "ФАМИЛЯ": "Фамилия",
        "電子郵件": "電子郵件地址",
        "البريد": "البَرِيد",
    }
    stock(desk, *map(form, labels.values()))
    if reclustered:
        desk.recluster()

    assert [found(desk, query)[0][1] for query in labels] == [
        {query: label} for query, label in labels.items()
    ]


def test_values_tell_fields_with_one_label_apart(desk):
    stock(
        desk,
        *(
            form(inside=select("Class", *values))
            for values in (("Economy", "First"), ("Maths", "History"))
        ),
    )
    assert [id for id, _ in found(desk, "Class: First | Economy")] == [1, 2]


def test_no_field_is_matched_twice(desk):
    stock(desk, form("Password", "Repeat password"), form("Password"))
    assert [(id, len(pairs)) for id, pairs in found(desk, "Password, Password again")] == [
        (1, 2),
        (2, 1),
    ]


def test_an_old_form_is_found_behind_many_that_share_its_common_fields(desk, monkeypatch):
    monkeypatch.setattr(searching, "_FORMS", 2)
    monkeypatch.setattr(postings, "MAX_ENTRIES", 2)
    stock(
        desk, form("Email", "Licence plate"), *(form("Email", f"Email {word}") for word in "abcdef")
    )

    assert found(desk, "Email, License plate", limit=1) == [
        (1, {"Email": "Email", "License plate": "Licence plate"})
    ]
    assert found(desk, "Email f", limit=1) == [(7, {"Email f": "Email f"})]


def test_a_new_field_joins_a_cluster_or_starts_one_which_is_marked(desk):
    stock(desk, form("Your email", "Town"), form("Email", "Phone"), form("Email"))
    assert sizes(desk)["your email"] == (3, True)
    desk.recluster()
    assert sizes(desk) == {"email": (3, False), "town": (1, False), "phone": (1, False)}

    stock(desk, form("Phone no", "Country"))
    assert sizes(desk) == {
        "email": (3, False),
        "town": (1, False),
        "phone": (2, True),
        "country": (1, True),
    }


def test_reclustering_is_due_when_enough_is_new_and_keeps_its_settings(desk, monkeypatch):
    monkeypatch.setattr(reclustering, "_DUE_COUNT", 3)
    desk.recluster(n=3, radius=0.01)
    stock(desk, form("Email", "Your email"))
    assert not desk.recluster_if_due()

    stock(desk, form("An email"))
    assert [desk.recluster_if_due(), desk.recluster_if_due()] == [True, False]
    assert (desk.counts().clusters, desk.counts().modified_clusters) == (3, 0)


def test_the_store_is_free_while_it_reclusters_and_nothing_saved_meanwhile_is_lost(
    desk, database, monkeypatch
):
    monkeypatch.setattr(reclustering, "_ROWS", 2)
    monkeypatch.setattr(reclustering, "_WORDINGS", 1)
    save(desk, form("Town", "Forgotten"))
    save(desk, form("Town"))
    stock(desk, form("Your email"), form("Email"), form("Email"))
    meanwhile = []

    def crawl(done, total):
        if done == total:
            stock(desk, form("Postcode", "Email here"))
            meanwhile.extend(sizes(desk))

    desk.recluster(progress=crawl)

    assert "your email" in meanwhile
    assert sizes(desk) == {"email": (4, True), "town": (1, False), "postcode": (1, True)}
    assert len(rows(database)["vidas_members"]) == len(rows(database)["vidas_wordings"]) == 5
    assert "=forgotten" not in {row.key for row in rows(database)["vidas_postings"]}


def test_a_reclustering_that_is_stopped_or_overtaken_changes_nothing(desk):
    stock(desk, form("Your email"), form("Email"), form("Email"))

    def stop(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        desk.recluster(progress=stop)
    assert sizes(desk) == {"your email": (3, True)}

    desk.recluster(progress=lambda done, total: desk.recluster(radius=0.01))
    assert sizes(desk) == {"email": (2, False), "your email": (1, False)}


def test_lists_are_filtered_and_paged(desk):
    for html, site in (
        (LOGIN, "shop.example"),
        (FLIGHTS, "fly.shop.example"),
        (CONTACT, "myshop.example"),
    ):
        save(desk, html, f"https://{site}/")

    def ids(**options):
        return [record.id for record in desk.forms(**options).items]

    assert ids(site="https://WWW.shop.example/a") == [1, 2]
    assert (ids(type="login"), ids(text="ÉCONOMY"), ids(text="%"), ids(offset=1, limit=1)) == (
        [1],
        [2],
        [],
        [2],
    )


def test_a_correction_wins_teaches_and_can_be_undone(desk):
    stock(desk, FLIGHTS, FLIGHTS, LOGIN)
    before = desk.form(1).form
    desk.label_form(1, "airfare")
    desk.label_field(1, 1, "origin")
    desk.recluster()

    taught = desk.form(2).form
    assert (taught.type, taught.corrected, taught.fields[0].type) == ("airfare", False, "origin")
    assert [record.id for record in desk.forms(type="airfare").items] == [1, 2]
    assert desk.form(3).form.type == "login"
    desk.label_form(2, "other")
    assert [desk.form(id).form.type for id in (1, 2)] == ["airfare", "other"]

    for id in 1, 2:
        desk.label_form(id, None)
    assert desk.label_field(1, 1, None) == before
    with pytest.raises(VidasError, match="Form 1 has no field 5"):
        desk.label_field(1, 5, "origin")


def test_another_release_types_the_forms_again_and_keeps_the_corrections(
    desk, database, monkeypatch
):
    stock(desk, LOGIN, FLIGHTS)
    desk.label_form(2, "airfare")
    desk.infer()
    monkeypatch.setattr(typist, "_candidates", lambda guesses: [Candidate("wiser", 0.9)])
    assert FormDesk(database).forms(type="wiser").total == 0

    monkeypatch.setattr(typist, "version", lambda name: "99.0")
    assert [record.id for record in FormDesk(database).forms(type="wiser").items] == [1]
    assert FormDesk(database).form(2).form.type == "airfare"


def test_a_threshold_of_one_finds_equal_fields(desk):
    labels = ("User name", "Town", "Subject", "Message")
    stock(desk, *map(form, labels), form("Towns"))
    assert [[id for id, _ in found(desk, label, threshold=1)] for label in labels] == [
        [1],
        [2],
        [3],
        [4],
    ]


def test_a_site_is_the_same_however_its_name_is_written(desk):
    for page in "https://www.bücher.example/a", "http://xn--bcher-kva.example:80/b":
        save(desk, LOGIN, page)
    assert [record.page_count for record in desk.forms(site="Bücher.example").items] == [2]


def test_a_correction_follows_its_field_through_recrawls(desk):
    def corrected(*labels):
        save(desk, form(*labels) if labels else "")
        return {field.label: field.type for field in desk.form(1).form.fields if field.corrected}

    save(desk, form("From", "To", "Date"))
    desk.label_form(1, "trains")
    desk.label_field(1, 2, "station")

    assert corrected("Via", "From", ("Destination", "to"), "Date") == {"Destination": "station"}
    assert corrected("Via", "From", "Date") == {}
    corrected()
    corrected("Via", "From", "Date")
    assert corrected(("Destination", "dest"), "From", "Date") == {"Destination": "station"}
    assert desk.form(1).form.type == "trains"


def test_ambiguous_fields_wait_in_a_queue_until_they_are_labelled(desk):
    stock(desk, LOGIN, form("Qwxz", "Vbnk"))
    waiting = desk.doubts()
    assert {(doubt.form.id, doubt.field.label) for doubt in waiting.items} == {
        (2, "Qwxz"),
        (2, "Vbnk"),
    }
    assert desk.doubts(offset=1).items == waiting.items[1:]

    desk.label_field(2, 1, "code")
    assert "Qwxz" not in [doubt.field.label for doubt in desk.doubts().items]
