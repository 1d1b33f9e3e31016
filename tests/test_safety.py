import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vidas.safety import escaped, printable, scrub


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        ("http://ann:p%40ss@shop.test/a", "http://shop.test/a"),
        ("http://ann:p@ss@shop.test/a", "http://shop.test/a"),
        ('<a href="/in?user=ann&amp;password=x1">', '<a href="/in?user=ann&amp;password=-">'),
        ("/?access_token=abc#top", "/?access_token=-#top"),
        ("/back#access_token=abc&state=1", "/back#access_token=-&state=1"),
        ("/?clientSecret=abc&user[password]=x", "/?clientSecret=-&user[password]=-"),
        ("/?to=%2Fa%3Ftoken%3Dabc%26page%3D2&b=1", "/?to=%2Fa%3Ftoken%3D-%26page%3D2&b=1"),
        ("/?to=%253Ftoken%253Dabc%2526a%26b", "/?to=%253Ftoken%253D-%2526a%26b"),
        ("/?to=%3Ftoken%3Da%2526b%26c", "/?to=%3Ftoken%3D-%26c"),
        ("/?to=http%3A%2F%2Fann%3Apw%40a.test%2F", "/?to=http%3A%2F%2Fa.test%2F"),
        (r'"http:\/\/ann:pw@a.test\/?a=1\u0026token=abc"', r'"http:\/\/a.test\/?a=1\u0026token=-"'),
        ("/?a&#x3D;1&amp;token&#x3D;abc", "/?a&#x3D;1&amp;token&#x3D;-"),
        ("/?monkey=1&keyword=tea&design=2&inside=3&token=&compass=4", None),
        ("http://shop.test:8080/ann@example.org?author=ann&passage=3", None),
    ],
)
def test_credentials_are_taken_out_of_addresses(text, clean):
    assert scrub(text) == (clean or text)


@given(st.text(st.characters()))
def test_any_text_becomes_one_printable_line(text):
    assert printable(text).isprintable()


@pytest.mark.parametrize("name", ["csrf", "_xsrf", "csrftoken", "_wpnonce", "auth_key"])
def test_what_guards_a_form_is_not_kept(name):
    assert scrub(f"https://shop.test/?{name}=123&page=2") == f"https://shop.test/?{name}=-&page=2"


@pytest.mark.parametrize(
    "name", ["key", "access_key", "accessToken", "jwt", "sid", "sig", "X-Amz-Credential"]
)
def test_urls_that_differ_only_in_a_possible_credential_stay_distinct(name):
    one, other = (scrub(f"/item?{name}=hunter{number}&page=2") for number in (1, 2))

    assert re.fullmatch(rf"/item\?{name}=-\d{{8}}&page=2", one)
    assert one != other


URL_PARTS = [
    "http://",
    "ann:",
    "key",
    "token",
    "pass",
    "%3F",
    "%26",
    "%3D",
    "%253D",
    "%40",
    *"@/?&;#=-1x.",
]


@settings(max_examples=500)
@given(st.lists(st.sampled_from([*URL_PARTS, "?key=", "&token=", "%3Fsig%3D", " "])).map("".join))
def test_redacting_twice_changes_nothing(text):
    assert scrub(scrub(text)) == scrub(text)


def test_escaping_alone_keeps_the_words():
    assert escaped("ski;pass=day\x1b") == "ski;pass=day\\x1b"
