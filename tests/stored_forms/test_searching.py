import pytest
from scrapy.settings import Settings

from tests.stored_forms.pages import CONTACT, FLIGHTS, LOGIN, form, rows, save, select
from vidas.errors import VidasError
from vidas.forms import classification
from vidas.forms.classification import Guess
from vidas.services.forms import classifier
from vidas.services.forms.importing import written_form
from vidas.services.forms.service import FormService
from vidas.store.forms import index, reclustering, search


@pytest.fixture
def thesis(database):
    """A service whose clusters go by spelling alone."""
    return FormService(database, Settings({"VIDAS_FORM_METHOD": "wfit"}))


def stock(service, *pages):
    for html in pages:
        save(service, html, f"https://site{service.forms(limit=0).total}.example/")


def found(service, text, **options):
    matches = service.search(written_form([text]), **options).matches
    return [
        (match.form.id, {pair.query: pair.field.label for pair in match.fields})
        for match in matches
    ]


def sizes(service):
    return {cluster.label: (cluster.size, cluster.modified) for cluster in service.clusters()}


def test_forms_rank_by_matched_fields_and_say_which_matched_which(service):
    stock(service, LOGIN, form("Date of departure"), FLIGHTS, CONTACT)

    assert found(service, "Arival city, departure date") == [
        (3, {"Arival city": "Arrival city", "departure date": "Departure date"}),
        (2, {"departure date": "Date of departure"}),
    ]
    assert [match.form.id for match in service.similar(2).matches] == [3]
    assert found(service, "Arival city", threshold=1) == found(service, "Zzyzx") == []


@pytest.mark.parametrize("reclustered", [False, True])
def test_misspellings_accents_and_other_scripts(service, reclustered):
    labels = {
        "endereco": "Endereço",
        "pasword": "Password",
        "ФАМИЛЯ": "Фамилия",
        "電子郵件": "電子郵件地址",
        "البريد": "البَرِيد",
    }
    stock(service, *map(form, labels.values()))
    if reclustered:
        service.recluster()

    assert [found(service, query)[0][1] for query in labels] == [
        {query: label} for query, label in labels.items()
    ]


def test_values_tell_fields_with_one_label_apart(service):
    stock(
        service,
        *(
            form(inside=select("Class", *values))
            for values in (("Economy", "First"), ("Maths", "History"))
        ),
    )
    assert [id for id, _ in found(service, "Class: First | Economy")] == [1, 2]


def test_no_field_is_matched_twice(service):
    stock(service, form("Password", "Repeat password"), form("Password"))
    assert [(id, len(pairs)) for id, pairs in found(service, "Password, Password again")] == [
        (1, 2),
        (2, 1),
    ]


def test_an_old_form_is_found_behind_many_that_share_its_common_fields(service, monkeypatch):
    monkeypatch.setattr(search, "_FORMS", 2)
    monkeypatch.setattr(index, "MAX_POSTINGS", 2)
    stock(
        service,
        form("Email", "Licence plate"),
        *(form("Email", f"Email {word}") for word in "abcdef"),
    )

    assert found(service, "Email, License plate", limit=1) == [
        (1, {"Email": "Email", "License plate": "Licence plate"})
    ]
    assert found(service, "Email f", limit=1) == [(7, {"Email f": "Email f"})]


def test_a_new_field_joins_a_cluster_or_starts_one_which_is_marked(thesis):
    stock(thesis, form("Your email", "Town"), form("Email", "Phone"), form("Email"))
    assert sizes(thesis)["your email"] == (3, True)
    thesis.recluster()
    assert sizes(thesis) == {"email": (3, False), "town": (1, False), "phone": (1, False)}

    stock(thesis, form("Phone no", "Country"))
    assert sizes(thesis) == {
        "email": (3, False),
        "town": (1, False),
        "phone": (2, True),
        "country": (1, True),
    }


def test_reclustering_is_due_when_enough_is_new_and_keeps_its_settings(thesis, monkeypatch):
    monkeypatch.setattr(reclustering, "_DUE_COUNT", 3)
    thesis.recluster(n=3, radius=0.01)
    stock(thesis, form("Email", "Your email"))
    assert not thesis.recluster_if_due()

    stock(thesis, form("An email"))
    assert [thesis.recluster_if_due(), thesis.recluster_if_due()] == [True, False]
    assert [cluster.modified for cluster in thesis.clusters()] == [False] * 3
    assert thesis.counts().clusters == 3


def test_the_store_is_free_while_it_reclusters_and_nothing_saved_meanwhile_is_lost(
    thesis, database, monkeypatch
):
    monkeypatch.setattr(reclustering, "_ROWS", 2)
    monkeypatch.setattr(reclustering, "_TEXTS", 1)
    save(thesis, form("Town", "Forgotten"))
    save(thesis, form("Town"))
    stock(thesis, form("Your email"), form("Email"), form("Email"))
    meanwhile = []

    def crawl(done, total):
        if done == total:
            stock(thesis, form("Postcode", "Email here"))
            meanwhile.extend(sizes(thesis))

    thesis.recluster(progress=crawl)

    assert "your email" in meanwhile
    assert sizes(thesis) == {"email": (4, True), "town": (1, False), "postcode": (1, True)}
    assert len(rows(database)["vidas_members"]) == 5
    assert "forgotten" not in {row.label for row in rows(database)["vidas_wordings"]}
    assert "=forgotten" not in {row.key for row in rows(database)["vidas_postings"]}


def test_a_reclustering_that_is_stopped_or_overtaken_changes_nothing(thesis):
    stock(thesis, form("Your email"), form("Email"), form("Email"))

    def stop(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        thesis.recluster(progress=stop)
    assert sizes(thesis) == {"your email": (3, True)}

    thesis.recluster(progress=lambda done, total: thesis.recluster(radius=0.01))
    assert sizes(thesis) == {"email": (2, False), "your email": (1, False)}


def test_lists_are_filtered_and_paged(service):
    for html, site in (
        (LOGIN, "shop.example"),
        (FLIGHTS, "fly.shop.example"),
        (CONTACT, "myshop.example"),
    ):
        save(service, html, f"https://{site}/")

    def ids(**options):
        return [record.id for record in service.forms(**options).items]

    assert ids(site="https://WWW.shop.example/a") == [1, 2]
    assert (ids(type="login"), ids(text="ÉCONOMY"), ids(text="%"), ids(offset=1, limit=1)) == (
        [1],
        [2],
        [],
        [2],
    )


def test_a_correction_wins_teaches_and_can_be_undone(service):
    stock(service, FLIGHTS, FLIGHTS, LOGIN)
    before = service.form(1).form
    service.label_form(1, "airfare")
    service.label_field(1, 1, "origin")
    service.recluster()

    taught = service.form(2).form
    assert (taught.type, taught.corrected, taught.fields[0].type) == ("airfare", False, "origin")
    assert [record.id for record in service.forms(type="airfare").items] == [1, 2]
    assert service.form(3).form.type == "login"
    service.label_form(2, "other")
    assert [service.form(id).form.type for id in (1, 2)] == ["airfare", "other"]

    for id in 1, 2:
        service.label_form(id, None)
    assert service.label_field(1, 1, None) == before
    with pytest.raises(VidasError, match="Form 1 has no field 5"):
        service.label_field(1, 5, "origin")


def test_another_release_types_the_forms_again_and_keeps_the_corrections(
    service, database, monkeypatch
):
    stock(service, LOGIN, FLIGHTS)
    service.label_form(2, "airfare")
    service.infer()
    monkeypatch.setattr(classification, "best_guesses", lambda _: (Guess("wiser", 0.9),))
    assert FormService(database).forms(type="wiser").total == 0

    monkeypatch.setattr(classifier, "version", lambda name: "99.0")
    assert [record.id for record in FormService(database).forms(type="wiser").items] == [1]
    assert FormService(database).form(2).form.type == "airfare"


def test_a_threshold_of_one_finds_equal_fields(service):
    labels = ("User name", "Town", "Subject", "Message")
    stock(service, *map(form, labels), form("Towns"))
    assert [[id for id, _ in found(service, label, threshold=1)] for label in labels] == [
        [1],
        [2],
        [3],
        [4],
    ]


def test_a_site_is_the_same_however_its_name_is_written(service):
    for page in "https://www.bücher.example/a", "http://xn--bcher-kva.example:80/b":
        save(service, LOGIN, page)
    assert [record.page_count for record in service.forms(site="Bücher.example").items] == [2]


def test_a_correction_follows_its_field_through_recrawls(service):
    def corrected(*labels):
        save(service, form(*labels) if labels else "")
        return {field.label: field.type for field in service.form(1).form.fields if field.corrected}

    save(service, form("From", "To", "Date"))
    service.label_form(1, "trains")
    service.label_field(1, 2, "station")

    assert corrected("Via", "From", ("Destination", "to"), "Date") == {"Destination": "station"}
    assert corrected("Via", "From", "Date") == {}
    corrected()
    corrected("Via", "From", "Date")
    assert corrected(("Destination", "dest"), "From", "Date") == {"Destination": "station"}
    assert service.form(1).form.type == "trains"


def test_ambiguous_fields_wait_in_a_queue_until_they_are_labelled(service):
    stock(service, LOGIN, form("Qwxz", "Vbnk"))
    waiting = service.ambiguous_fields()
    assert {(item.form.id, item.field.label) for item in waiting.items} == {
        (2, "Qwxz"),
        (2, "Vbnk"),
    }
    assert service.ambiguous_fields(offset=1).items == waiting.items[1:]

    service.label_field(2, 1, "code")
    assert "Qwxz" not in [item.field.label for item in service.ambiguous_fields().items]
