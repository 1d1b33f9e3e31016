import pytest

from tests.repair.pages import framed, teas
from vidas.documents.block_pages import is_block_page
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
