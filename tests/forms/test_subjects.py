"""The subjects of search forms and the roles of their fields, built in and taught."""

import pytest

from tests.forms.test_classification import COMMON, form, select
from vidas.forms import FormIndex
from vidas.forms.classification.vocabulary import subject_vocabulary

TRIP = ["origin", "destination", "departure date", "return date"]


def read(found, index=None):
    answer = (index or FormIndex()).classify(found)
    return answer.subject, answer.meanings_of(found)


def search(*fields, button="Go", site="example.com"):
    return form(*fields, button=button, site=site, method="get")


@pytest.mark.parametrize(
    ("found", "subject", "meanings"),
    [
        (search("Flying from", "Flying to", "Depart", "Return"), "airfare", TRIP),
        (search("Von", "Nach", "Hinflug", "Rückflug"), "airfare", TRIP),
        (search("Откуда", "Куда", "Туда", "Обратно", button="Найти авиабилеты"), "airfare", TRIP),
        (search("De", "À", "Aller", "Retour", button="Voir les trains"), "train and bus", TRIP),
        (
            search("Arrival", "Departure", "Rooms", "Adults"),
            "hotel",
            ["check-in date", "check-out date", "rooms", "adults"],
        ),
        (
            search("Luogo di ritiro", "Data di ritiro", "Ora", "Data di riconsegna", "Ora"),
            "car rental",
            ["pick-up location", "pick-up date", "pick-up time", "drop-off date", "drop-off time"],
        ),
        (
            search(select("a", "Audi", "BMW", "Ford"), "Modell", "Preis von", "bis"),
            "used cars",
            ["make", "model", "min price", "max price"],
        ),
        (
            search("Bairro", select("t", "Apartamento", "Casa"), "Quartos", "Preço máximo"),
            "real estate",
            ["location", "property type", "bedrooms", "max price"],
        ),
        (
            search("Wat", "Waar", "Salaris vanaf", button="Zoek vacatures"),
            "jobs",
            ["search query", "location", "min salary"],
        ),
        (search("Tytuł", "Autor", "Wydawnictwo"), "books", ["title", "author", "publisher"]),
        (
            search("Qwx", "Vbn", "Zrt", "Plk", select("n", 1, 2, 3), button="Flights"),
            "airfare",
            [*TRIP, "adults"],
        ),
        (
            search(
                "Qwx", "Vbn", select("a", "08:00", "09:00"), "Zrt", select("b", "08:00", "09:00")
            ),
            "car rental",
            ["pick-up location", "pick-up date", "pick-up time", "drop-off date", "drop-off time"],
        ),
        (search("Qwx", "Vbn", "Zrt", "Plk"), None, [None] * 4),
        (search("Min weight", "Max weight", "Zorblat"), None, ["min weight", "max weight", None]),
        (form("First name", "Last name", "Town"), None, ["first name", "last name", "city"]),
    ],
)
def test_subjects_and_roles_are_known_with_nothing_stored(found, subject, meanings):
    assert read(found) == (subject, meanings)


def test_the_parts_of_a_date_share_its_role():
    days, months = range(1, 32), ("January", "February", "December")
    parts = [
        select(name, *options) for name, options in zip("abcd", [days, months] * 2, strict=True)
    ]
    _, meanings = read(search(*parts, "Adults", button="Find hotels"))
    assert meanings[:4] == ["check-in date"] * 2 + ["check-out date"] * 2


def test_common_forms_have_no_subject_even_on_a_site_that_has_one():
    letter = form("E-mail|email", button="Subscribe to cheap flights", action="/flights/letter")
    assert [read(found)[0] for found in (letter, *COMMON.values())] == [None] * 5


def test_a_checkout_has_no_subject_for_all_its_places_and_dates():
    asked = "First name", "Phone", "City", "Postcode", "Card number", "Expiry date", "Promo code"
    assert read(form(*asked, button="Check out"))[0] is None


def test_a_subject_leaves_the_type_as_it_was():
    assert FormIndex().classify(search("Flying from", "Flying to", "Depart")).form_type == "search"


def assert_common_forms_are_left_alone(index):
    for found in COMMON.values():
        assert index.classify(found) == FormIndex().classify(found)


def test_examples_name_a_built_in_subject_in_every_language():
    index = FormIndex()
    for labels in ("Flying from", "Flying to", "Depart"), ("Origem", "Destino", "Ida", "Volta"):
        index.add(search(*labels, button="Flights"), "plane tickets", {0: "leaves", 1: "lands"})

    answer = index.classify(search("Von", "Nach", "Hinflug", "Rückflug"))
    assert (answer.form_type, answer.subject) == ("plane tickets", "plane tickets")
    assert [answer.field_types[0], answer.field_meanings[1]] == ["leaves", "lands"]
    assert read(search("Destination", "Check in", "Check out", "Rooms"), index)[0] == "hotel"
    assert_common_forms_are_left_alone(index)


def test_a_subject_that_the_user_calls_by_its_own_name_is_given_on_little_evidence():
    index = FormIndex()
    index.add(search("ISBN", "Publisher", select("f", "Hardback", "Paperback")), "books")
    assert index.classify(search("Tytuł", "Autor")).form_type == "books"


def test_two_examples_teach_a_new_subject_and_its_roles():
    index = FormIndex()
    index.add(search("Keywords", "Grape", "Vineyard", button="Find wines"), "wine", {1: "grape"})
    index.add(search("Grape variety", "Winery", "Sweetness"), "wine", {0: "grape", 1: "winery"})

    subject, meanings = read(search("Winery name", "Grapes", "Bottle", button="Search"), index)
    assert (subject, meanings[:2]) == ("wine", ["winery", "grape"])
    assert read(search("Keywords", "Case number", "Court", button="Search"), index)[0] is None
    assert_common_forms_are_left_alone(index)


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ('<input name="email" type="email" style="display:none">', "honeypot"),
        ('<div hidden><input name="url"></div>', "honeypot"),
        ('<input name="zip" type="number" class="field d-none">', "honeypot"),
        ('<br>Thanks for writing <input name="phone" style="opacity: 0">', "honeypot"),
        ('<div style="left: -9999px"><input name="email"><input name="url"></div>', "honeypot"),
        ('<input name="email" style="opacity: 0.9; border-width: 0">', "email"),
        ('<input name="email" class="hidden md:block">', "email"),
        ('<div hidden><input name="city" placeholder="City"><input name="zip"></div>', "city"),
        ('<div hidden><label>Website <input name="url"></label></div>', "url"),
    ],
)
def test_a_concealed_box_without_a_label_is_a_trap(markup, expected):
    found = form("Name", "Message||textarea", markup, button="Send")
    assert FormIndex().classify(found).field_types[2] == expected


def test_types_that_differ_only_in_case_are_one():
    index, forms = FormIndex(), [search("Grape", "Winery", site=f"{n}.example") for n in range(3)]
    index.add(forms[0], "Wine", {0: "EMAIL"})
    index.add(forms[1], "wINE")
    assert [index.classify(found).form_type for found in forms] == ["Wine"] * 3
    assert index.classify(forms[0]).field_types[0] == "email"


def test_subjects_name_only_topics_that_there_are():
    known = subject_vocabulary()
    named = {t for s in known.subjects.values() for t in (*s.topics, *s.roles, *s.counts)}
    named |= {topic for s in known.subjects.values() for order in s.usual for topic in order}
    assert named - known.alone.keys() == {"two places", "two dates", "two times"}
