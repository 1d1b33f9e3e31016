import pytest

from vidas.documents.actions import is_action
from vidas.documents.links import LinkRule, is_pager, leads_through_pages, links_in, page_number
from vidas.documents.page import Hit, Page, element_hit

SITE = "https://shop.test"
ITEMS = LinkRule(f"{SITE}/tea/{slug}" for slug in ("amber", "pine", "needle"))
PAGES = LinkRule(f"{SITE}/teas?page={number}" for number in (2, 3))


def allows(rule, href, text="More", attributes=""):
    page = Page(f'<a href="{href}" {attributes}>{text}</a>', f"{SITE}/teas")
    (link,) = links_in(element_hit(page.root), page)
    return rule.allows(link, page)


@pytest.mark.parametrize("href", ["/tea/moon", "tea/moon#top", "/tea/how-to-remove-tea-stains"])
def test_urls_like_the_old_ones_are_allowed(href):
    assert allows(ITEMS, href)


@pytest.mark.parametrize(
    "href",
    [
        "/basket/moon",
        "/tea/moon/reviews",
        "/tea/moon?buy=1",
        "//other.test/tea/moon",
        "/tea/logout",
        "mailto:a@b.test",
    ],
)
def test_other_urls_are_not(href):
    assert not allows(ITEMS, href)


def test_a_link_that_acts_is_refused_whatever_its_url():
    assert not allows(ITEMS, "/tea/moon", "Delete")
    assert not allows(ITEMS, "/tea/moon", attributes='data-method="post"')


@pytest.mark.parametrize("rel", ["next", "nofollow NEXT"])
def test_a_link_is_a_pagers_by_its_relation(rel):
    assert is_pager(Page(f'<a rel="{rel}">More teas</a>').root.find(".//a"), "/teas/page/2")


def test_a_plain_pager_may_have_new_urls_on_the_same_site():
    assert allows(PAGES, "/teas/page/2", "Next")
    assert not allows(PAGES, "/teas/page/2", "Offers")
    assert not allows(PAGES, "//other.test/teas/page/2", "Next")
    assert not allows(ITEMS, "/teas/page/2", "Next")


@pytest.mark.parametrize(
    ("url", "number"), [("/?page=3", 3), ("/index12.html", 12), ("/shop7", None), ("/", None)]
)
def test_page_number(url, number):
    assert page_number(url) == number


@pytest.mark.parametrize(
    ("path", "does"), [("/book/destroyer", False), ("/cancelled", False), ("/deleteItem/3", True)]
)
def test_a_name_is_not_an_action(path, does):
    assert is_action(Hit(Page("<a>More</a>").root, f"http://shop.test{path}", "href")) is does


@pytest.mark.parametrize(
    ("links", "is_pager"),
    [
        ({"/": ["/?page=2"]}, True),
        ({"/": ["/?p=2"], "/?p=2": ["/?p=3"], "/?p=3": []}, True),
        ({"/news": ["/news/may"], "/news/may": ["/news/april"], "/news/april": []}, True),
        ({"/": ["/p/1", "/p/2"], "/?page=2": ["/p/3", "/p/4"]}, False),
        ({"/": []}, False),
    ],
)
def test_a_pager_leads_to_more_of_its_own_pages(links, is_pager):
    assert leads_through_pages(links) == is_pager
