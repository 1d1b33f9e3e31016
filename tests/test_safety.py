import pytest
from hypothesis import given
from hypothesis import strategies as st

from vidas.safety import printable, scrub


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        ("http://ann:p%40ss@shop.test/a", "http://shop.test/a"),
        ("http://ann:p@ss@shop.test/a", "http://shop.test/a"),
        ('<a href="/in?user=ann&amp;password=x1">', '<a href="/in?user=ann&amp;password=-">'),
        ("/?access_token=abc#top", "/?access_token=-#top"),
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
