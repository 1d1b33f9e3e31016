import pytest

from tests.repair.pages import framed, teas
from vidas.documents.block_pages import is_block_page, refusal_in
from vidas.documents.page import Page

OLD = [
    Page(html)
    for html in teas(
        "<h1>{name}</h1><p>{price}</p><p>{weight}</p><p>{name} is picked in spring.</p>", [0, 1]
    )
]


@pytest.mark.parametrize(
    "html",
    [
        "",
        "<p>Wait</p>",
        "<div></div><script src='/cdn-cgi/check.js'></script>",
        "<p>We are checking your browser before you go on.</p>",
        '<p>Sign in to go on to the shop</p><input type="password">',
    ],
)
def test_block_pages(html):
    assert is_block_page(Page(html), OLD)


@pytest.mark.parametrize(
    "html",
    [
        framed("<p>We use cookies.</p>"),
        "<h1>Red Robe</h1><p>A whole new theme, with little to say.</p>",
        "<p>Tea and cookies.</p>" * 200,
    ],
    ids=["template kept", "redesign", "long page"],
)
def test_content(html):
    assert not is_block_page(Page(html), OLD)


def test_nothing_is_a_block_page_without_old_pages():
    assert not is_block_page(Page(""), [])


@pytest.mark.parametrize(
    "html",
    [
        "<p>No results</p>",
        "<p class='empty'>Leer</p>",
        "<p>Sorry, we couldn't find anything.</p>",
        "<p>Keine Treffer</p>",
        "<tea-shop></tea-shop><script src='/main.js'></script>",
        "<div></div><script type='application/json'>[1]</script>",
        "<div id='root'></div><script src='/main.js'></script>",
        "<script>state = {" + "name: 'Red Robe', price: 12, " * 9 + "}</script>",
    ],
)
def test_an_empty_list_or_a_script_is_no_block_page(html):
    assert not is_block_page(Page(html), OLD)


def test_a_quota_message_within_the_template_is_a_block_page():
    assert is_block_page(Page(framed("<p>You have reached your daily limit.</p>")), OLD)


@pytest.mark.parametrize(
    ("reply", "is_refusal"),
    [
        ('{"results": [], "status": "OVER_QUERY_LIMIT"}', True),
        ('{"Note": "Our standard frequency is 5 calls per minute."}', True),
        ('{"success": false, "error": {"code": 429}, "request": "a1"}', True),
        ("<?xml version='1.0'?><error><text>Quota exceeded</text></error>", True),
        ("Rate limit exceeded", True),
        ("Request limit hit. Try again in an hour.", True),
        ('{"error": {"info": "Your plan has been used up."}}', True),
        ('{"fehler": "Tageskontingent überschritten"}', True),
        ('{"results": [], "status": "ok", "quota_left": 40}', False),
        ('{"error": "No such product"}', False),
        ('{"id": 4, "town": "Oslo", "day": "Monday", "note": "Fishing quota reached"}', False),
        ('{"items": [{"a": 1, "b": 2, "c": 3}], "warning": "Near your rate limit"}', False),
        ("id,event\n1,login\n2,access denied\n3,logout", False),
    ],
)
def test_refusals_sent_with_status_200(reply, is_refusal):
    assert bool(refusal_in(reply)) == is_refusal
