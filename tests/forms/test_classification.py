import random
import subprocess
import sys
from zlib import crc32

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vidas import VidasError
from vidas.forms import Control, Field, Form, FormIndex, detect_forms
from vidas.forms.classification import METHODS, Example, select_examples
from vidas.forms.classification.vocabulary import vocabulary


def form(*fields, button="OK", site="example.com", action="/f", method="post"):
    """A field is markup, or `label|name|input type` with the last two optional."""
    rows = []
    for field in fields:
        label, name, kind = [*field.split("|"), "", ""][:3]
        attributes = f'name="{name or crc32(f"{field}{site}".encode())}"'
        box = (
            f"<textarea {attributes}></textarea>"
            if kind == "textarea"
            else f'<input {attributes} type="{kind}">'
        )
        rows.append(field if field.startswith("<") else f"<p><label>{label} {box}</label></p>")
    html = (
        f'<form action="{action}" method="{method}">{"".join(rows)}<button>{button}</button></form>'
    )
    [found] = detect_forms(html, f"https://{site}/")
    return found


def select(name, *options):
    listed = "".join(f"<option>{option}</option>" for option in options)
    return f'<select name="{name}">{listed}</select>'


def fields_of(answer):
    return list(answer.field_types.values())[:-1]


def flights(site, *labels):
    return form(
        *(labels or ("Leaving from", "Going to", "Departure date")),
        button="Search flights",
        site=site,
    )


LOGIN = form("E-mail|email", "Password||password", "Remember me||checkbox", button="Log in")
NEWSLETTER = form("E-mail|email", button="Subscribe")
SEARCH = form("|q", button="Search", method="get")
CONTACT = form("Name", "E-mail|email", "Subject", "Message||textarea", button="Send")
COMMON = {
    "login": LOGIN,
    "join mailing list": NEWSLETTER,
    "search": SEARCH,
    "contact/comment": CONTACT,
}


@pytest.mark.parametrize(
    ("found", "form_type", "field_types"),
    [
        (LOGIN, "login", ["email", "password", "remember me checkbox"]),
        (
            CONTACT,
            "contact/comment",
            ["full name", "email", "comment title or subject", "comment text"],
        ),
        (form("", "||password"), "login", ["username", "password"]),
        (
            form("Benutzername oder E-Mail", "Kennwort||password"),
            "login",
            ["username or email", "password"],
        ),
        (
            form(
                "Prénom",
                "Nom",
                "Courriel",
                "Mot de passe||password",
                "||password",
                "J'accepte les CGU||checkbox",
            ),
            "registration",
            [
                "first name",
                "last name",
                "email",
                "password",
                "password confirmation",
                "TOS confirmation",
            ],
        ),
        (form("Nombre", "Mensaje||textarea"), "contact/comment", ["full name", "comment text"]),
        (
            form("Электронная почта", button="Восстановить пароль"),
            "password/login recovery",
            ["email"],
        ),
        (form("メールアドレスを入力", button="購読する"), "join mailing list", ["email"]),
        (
            form("", select("c", "All", "Toys"), select("o", "Newest", "Relevance"), button="بحث"),
            "search",
            ["search query", "search category / refinement", "sorting option"],
        ),
        (
            form('<input name="n" value="1">', button="In den Warenkorb"),
            "order/add to cart",
            ["product quantity"],
        ),
    ],
)
def test_common_forms_are_typed_with_nothing_stored(found, form_type, field_types):
    answer = FormIndex().classify(found)
    assert (answer.form_type, fields_of(answer)) == (form_type, field_types)
    assert answer.field_types[len(field_types)] == "submit button"


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ('<input name="a" autocomplete="section-x shipping postal-code">', "postal code"),
        ('<input name="a" type="tel">', "phone"),
        ('<input name="a" type="tel" placeholder="Postcode">', "postal code"),
        ('<input name="user[billingfirstname]">', "first name"),
        ('<input name="a" placeholder="E-mail address">', "email"),
        ('<input name="a" placeholder="Leave this field blank">', "honeypot"),
        ('<input name="a" placeholder="Telephnoe">', "phone"),
        ('<input name="a" placeholder="Arrival city">', "city"),
        ('<input name="a" placeholder="Arrival station">', "other"),
        (select("a", "Albania", "Algeria", "Andorra"), "country"),
        (select("a", *range(1950, 2010)), "year"),
        (select("a", *range(1, 32)), "day"),
        ('<input type="reset">', "reset/clear button"),
    ],
)
def test_markup_alone_types_a_field(markup, expected):
    assert (
        FormIndex().classify(form(markup, "Password||password", "||password")).field_types[0]
        == expected
    )


def test_no_evidence_gives_no_confidence():
    vague = FormIndex().classify(form("Zorblat", "Quux"))
    assert max(vague.confidence, vague.field_confidences[0], vague.field_confidences[1]) < 0.5
    assert len(vague.form_candidates) > 1
    assert FormIndex().classify(LOGIN).confidence > 0.9
    assert FormIndex().classify(Form()).form_type is None


def test_a_group_has_one_type_and_a_hidden_input_none():
    radios = "".join(
        f'<label><input type="radio" name="g">{text}</label>' for text in ("Male", "Female")
    )
    found, index = form(radios, '<input type="hidden" name="email">'), FormIndex()
    assert index.classify(found).field_types == {0: "gender", 1: "gender", 3: "submit button"}
    index.add(found, field_types={1: "sex", 2: "token", 99: "elsewhere"})
    assert index.classify(found).field_types == {0: "sex", 1: "sex", 3: "submit button"}


def test_a_form_written_by_hand_is_typed():
    written = Form(
        fields=(Field(kind="text", label="User name"), Field(kind="password", label="Password"))
    )
    assert FormIndex().classify(written).form_type == "login"


@pytest.mark.parametrize("method", METHODS)
def test_what_was_said_of_a_form_adds_up_and_the_latest_wins(method):
    index = FormIndex(method=method)
    index.add(LOGIN, "portal", {0: "member", 1: "secret"})
    index.classify(LOGIN)
    index.add(LOGIN, field_types={0: "customer"})
    answer = index.classify(LOGIN)
    assert (answer.form_type, answer.confidence) == ("portal", 1)
    assert (answer.field_types[0], answer.field_types[1]) == ("customer", "secret")


@pytest.mark.parametrize("corrections", [1, 3])
def test_a_few_corrections_sway_look_alikes_and_nothing_else(corrections):
    index = FormIndex()
    for number in range(corrections):
        index.add(flights(f"air{number}.example"), "airfare", {0: "origin", 1: "destination"})
    answer = index.classify(
        flights("other.example", "Leaving from:", "Going to:", "Date of departure", "Adults")
    )
    assert (answer.form_type, fields_of(answer)[:2]) == ("airfare", ["origin", "destination"])
    for form_type, found in COMMON.items():
        answer = index.classify(found)
        assert (answer.form_type, answer.field_types) == (
            form_type,
            FormIndex().classify(found).field_types,
        )
    assert index.classify(form("Zorblat", "Quux")).field_types[0] == "other"


def test_a_corrected_field_stays_what_it_was_in_other_kinds_of_form():
    index = FormIndex()
    index.add(LOGIN, field_types={0: "username"})
    other_login = form("Email|email", "Password||password", button="Sign in", site="other.example")
    assert index.classify(other_login).field_types[0] == "username"
    assert (
        index.classify(NEWSLETTER).field_types[0]
        == index.classify(CONTACT).field_types[1]
        == "email"
    )


def test_many_exceptions_do_not_undo_the_rule():
    index = FormIndex()
    for word in (
        "Parcel",
        "Zorblat",
        "Quux",
        "Ticket",
        "Plate",
        "Flight",
        "Stock",
        "Word",
        "Domain",
        "Serial",
    ):
        index.add(
            form(word, button=f"Find {word}", action=f"/{word}", method="get"),
            "other",
            {0: "other"},
        )
    answer = index.classify(SEARCH)
    assert (answer.form_type, answer.field_types[0]) == ("search", "search query")
    assert answer.confidence > 0.75


def test_a_corrected_form_changes_what_its_fields_are_taken_for():
    index, found = FormIndex(), form("Zorblat")
    index.add(found, "search")
    assert FormIndex().classify(found).field_types[0] == "other"
    assert index.classify(found).field_types[0] == "search query"


def test_stored_names_take_over_even_in_languages_that_were_not_stored():
    index = FormIndex()
    stored = [
        ("First name", "Last name"),
        ("Prénom", "Nom"),
        ("Vorname", "Nachname"),
        ("Nome", "Cognome"),
    ]
    for labels in [
        *stored,
        ("Given name", "Surname"),
        ("Voornaam", "Achternaam"),
        ("Nombre", "Apellidos"),
    ]:
        index.add(form(*labels, "Zip"), field_types={0: "given-name", 1: "family-name"})
    assert fields_of(index.classify(form("Имя", "Фамилия", "Индекс"))) == [
        "given-name",
        "family-name",
        "postal code",
    ]


@pytest.mark.parametrize("method", METHODS)
def test_subjects_are_learned_despite_misspellings(method):
    index = FormIndex(method=method)
    index.add(flights("a.example"), "airfare", {0: "origin", 1: "destination"})
    index.add(
        form("Author", "Book title", "ISBN", button="Search"), "books", {0: "author", 1: "title"}
    )
    answer = index.classify(form("Autor", "Book tittle", "ISBN", button="Search", site="b.example"))
    assert (answer.form_type, answer.field_types[1]) == ("books", "title")


def test_the_thesis_method_knows_only_what_it_is_given():
    index = FormIndex(method="wfit")
    assert (index.classify(LOGIN).form_type, index.classify(LOGIN).field_types) == (None, {})
    index.add(flights("a.example"), "airfare", {0: "origin"})
    assert (index.classify(LOGIN).form_type, index.classify(LOGIN).field_types) == (None, {})


@pytest.mark.parametrize(
    ("parameters", "label", "expected"),
    [
        ({}, "Book tilte", "title"),
        ({"n": 6}, "Book tilte", None),
        ({"threshold": 1}, "Book tilte", None),
        ({"threshold": 1}, "Book title", "title"),
        ({}, "Book titles", "title"),
        ({"radius": 0.01}, "Book titles", "titles"),
    ],
)
def test_the_thesis_method_heeds_its_parameters(parameters, label, expected):
    index = FormIndex(method="wfit", **parameters)
    index.add(
        form("Book title", "Book title", "Book titles"),
        field_types={0: "title", 1: "title", 2: "titles"},
    )
    assert index.classify(form(label)).field_types.get(0) == expected


def test_past_the_limit_the_newest_and_the_rare_are_learned_from(monkeypatch):
    monkeypatch.setattr("vidas.forms.classification.MAX_FORMS", 4)
    many = [Example(Form(), "rare" if number == 0 else "common", {}) for number in range(50)]
    assert select_examples(many) == [many[0], *many[-3:]]
    index, forms = (
        FormIndex(),
        [form("|q", button="Search", site=f"{number}.example") for number in range(20)],
    )
    for found in forms:
        index.add(found, "site search")
    assert index.classify(forms[0]).confidence == 1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: FormIndex(method="bets"), "use default or wfit"),
        (lambda: FormIndex(n=2.5), "whole number"),
        (lambda: FormIndex(radius=float("nan")), "radius is nan"),
        (lambda: FormIndex().classify([LOGIN]), "not a list"),
        (lambda: FormIndex().add(LOGIN, " "), "cannot be a type"),
        (lambda: FormIndex().add(LOGIN, field_types={0: 5}), "cannot be a type"),
        (lambda: FormIndex().add(LOGIN, field_types={"email": "email"}), "position"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(VidasError, match=message):
        call()


def test_the_built_in_rules_need_no_heavy_library():
    code = (
        "import sys, vidas.forms as f; f.FormIndex().classify(f.Form());"
        "print({'numpy', 'scipy'} & {*sys.modules})"
    )
    assert (
        subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
        == "set()\n"
    )


def test_forms_expect_only_meanings_that_fields_can_have():
    known = vocabulary()
    wanted = {
        meaning
        for table in (known.expects, known.needs)
        for weights in table.values()
        for meaning in weights
    }
    assert wanted | {*known.type_of_meaning.values()} <= known.type_of_meaning.keys()


TEXTS = st.text(max_size=12) | st.sampled_from(
    ["email", "name", "first name", "+1", "²", "1", "31", "a[b]", "\ud800"]
)
KINDS = st.sampled_from(
    ["text", "password", "select", "radio", "checkbox", "submit", "button", "file", "hidden", "?"]
)


@st.composite
def forms(draw):
    control = st.tuples(KINDS, TEXTS, st.none() | TEXTS, st.lists(TEXTS, max_size=4).map(tuple))
    controls = [
        Control(kind=kind, name=name, label=label, values=values, position=position)
        for position, (kind, name, label, values) in enumerate(draw(st.lists(control, max_size=5)))
    ]
    return Form(controls=tuple(controls), action=draw(TEXTS), text=draw(TEXTS), links=("",) * 40)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(stored=st.lists(forms(), max_size=3), asked=forms(), method=st.sampled_from(METHODS))
def test_any_form_gets_ranked_chances(stored, asked, method):
    index, chance = FormIndex(method=method), random.Random(0)
    for found in stored:
        index.add(found, chance.choice(["a", "login", None]), {0: chance.choice(["b", "email"])})
    answer = index.classify(asked)
    assert answer.field_candidates.keys() <= {
        control.position for control in asked.controls if control.kind != "hidden"
    }
    for guesses in (answer.form_candidates, *answer.field_candidates.values()):
        confidences = [guess.confidence for guess in guesses]
        assert confidences == sorted(confidences, reverse=True)
        assert min(confidences, default=1) > 0
        assert sum(confidences) < 1.01


def test_a_repeated_autocomplete_token_counts_once():
    once, often = (
        detect_forms(f"<form><input autocomplete='{'tel ' * times}'></form>")[0]
        for times in (1, 200)
    )
    assert FormIndex().classify(often) == FormIndex().classify(once)


def test_the_offsets_of_time_zones_are_no_dialling_codes():
    options = "".join(f"<option>GMT +{hours}" for hours in range(1, 9))
    [found] = detect_forms(f"<form><select name=a>{options}</select></form>")
    assert FormIndex().classify(found).field_types == {0: "time zone"}
