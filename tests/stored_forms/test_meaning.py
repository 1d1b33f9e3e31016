"""Search and clusters go by what fields mean."""

import sqlalchemy as sa
from scrapy.settings import Settings

from tests.stored_forms.pages import CONTACT, form
from tests.stored_forms.test_searching import found, stock
from vidas.services.forms.service import FormService
from vidas.store import schema

HOTEL = form("Destination", "Arrival date", "Departure date", "Rooms", "Adults", method="get")
FLUG = form("Von", "Nach", "Hinflug", "Rückflug", method="get")
FLIGHT = form("Flying from", "Flying to", "Depart", method="get")


def clusters(service):
    """Return the labels of the fields in each cluster."""
    members = {}
    for record in service.forms().items:
        for field in record.fields:
            members.setdefault(field.cluster, []).append(field.label)
    return sorted(members.values())


def test_flights_rank_above_hotels_in_any_language(service):
    stock(service, HOTEL, FLUG, CONTACT)
    assert found(service, "origin, destination, departure date") == [
        (2, {"origin": "Von", "destination": "Nach", "departure date": "Hinflug"}),
        (1, {"destination": "Destination"}),
    ]
    assert [record.id for record in service.forms(subject="Hotel").items] == [1]


def test_opposites_do_not_match(service):
    stock(service, form("Last name"), form("Max weight"), form("Vorname"), form("Minimum weight"))
    assert [id for id, _ in found(service, "First name")] == [3]
    assert [id for id, _ in found(service, "Min weight")] == [4]


def test_clusters_join_synonyms_and_part_opposites(service):
    stock(service, FLIGHT, FLUG, form("Zorblat"), form("Zorblats"))
    expected = [
        ["Depart", "Hinflug"],
        ["Flying from", "Von"],
        ["Flying to", "Nach"],
        ["Rückflug"],
        ["Zorblat", "Zorblats"],
    ]
    assert clusters(service) == expected
    service.recluster()
    assert clusters(service) == expected
    [origin] = service.clusters(text="flying FROM")
    detail = service.cluster(origin.id, offset=1)
    assert (origin.label, detail.site_count) == ("origin", 2)
    assert [member.field.label for member in detail.members] == ["Von"]


def test_the_thesis_method_goes_by_spelling_alone(service, database):
    stock(service, FLIGHT, FLUG)
    thesis = FormService(database, Settings({"VIDAS_FORM_METHOD": "wfit"}))
    assert ["Flying from", "Flying to"] in clusters(thesis)
    assert [id for id, _ in found(thesis, "Flying from")] == [1]


def test_corrections_join_and_part_fields(service):
    stock(service, form("Zorblat"), form("Qwxz"), form("Zorblats"))
    for id, type in (1, "Plate"), (2, "plate"), (3, "badge"):
        service.label_field(id, 1, type)
    assert clusters(service) == [["Zorblat", "Qwxz"], ["Zorblats"]]
    assert [match.form.id for match in service.similar(1).matches] == [2]


def test_forms_are_found_before_they_have_the_users_new_name(service):
    stock(service, FLIGHT, FLUG)
    service.label_field(1, 1, "leaves")
    assert [id for id, _ in found(service, "Flying from")] == [1, 2]


def test_forms_stored_without_meanings_get_them(service, database):
    stock(service, FLUG)
    with database.writing() as connection:
        connection.execute(sa.update(schema.forms).values(meanings=None, subject=None))
        connection.execute(sa.update(schema.fields).values(meaning_id=None))
    assert found(service, "Flying from") == []
    service.infer_batch()
    assert found(service, "Flying from") == [(1, {"Flying from": "Von"})]
