"""When a proposed repair may touch the feed: redesigns are applied, changes of state are not."""

import ast

import pytest

from tests.support.shop import framed, product
from vidas.documents.page import Page
from vidas.documents.query import Expression, Query, scopes_of
from vidas.documents.query_profile import QueryProfile, QueryProfiler
from vidas.documents.usage import find_usage
from vidas.repair.proof import Proposal
from vidas.repair.target import RepairTarget

OLD = '<div class="offer"><b>Price:</b> <span class="price">{price}</span> <i>Order now</i></div>'
RENAMED = OLD.replace('"price"', '"cost"')
KNOWN, UNKNOWN = range(4), range(50, 54)


def pages(design, numbers, frame=framed):
    def page(number):
        record = product(number) | {"other": product(number + 900)["price"]}
        return frame(f"<h1>{record['name']}</h1>{design.format(**record)}")

    return [Page(page(number), f"http://shop.test/{number}") for number in numbers]


def doubt(new, *, numbers=KNOWN, old=OLD, query=".offer .price::text", use=".cost::text", **more):
    """Return the doubt about answering `query` with `use`, once `old` has become `new`."""
    query, earlier, sums = Query(Expression("css", query)), pages(old, range(8)), QueryProfiler()
    sums.add([(scope, query.expression.hits(scope.element)) for scope in scopes_of(None, earlier)])
    target = RepairTarget(
        query, sums.added_to(QueryProfile()), earlier, query.expression, fields=("price",)
    )
    proposal = Proposal(
        {query: target},
        {query: Expression("css", use) if use else None},
        pages(new, numbers, more.get("frame", framed)),
        find_usage([ast.parse(more.get("code", ""))]),
    )
    working = [(page, {}) for page in pages(old, more.get("working", ()))]
    return proposal.doubt_about(query, working)


def new_theme(content):
    return (
        '<header><nav><a href="/">Home</a> <a href="/logout">Log out</a></nav></header>'
        f"<main>{content}</main><div class='legal'><small>All prices include tax</small></div>"
    )


def facts(*labels):
    values = {"Price": "{price}", "Now": "{price}", "Maker": "{maker}", "Postage": "{other}"}
    return f"<dl>{''.join(f'<dt>{label}</dt><dd>{values[label]}</dd>' for label in labels)}</dl>"


SECOND = {"old": facts("Maker", "Price"), "query": "dd:nth-of-type(2)::text"}
REDESIGNS = {
    "a class is renamed": (RENAMED, {}),
    "and all records are new": (RENAMED, {"numbers": UNKNOWN}),
    "on some pages, for known records": (RENAMED, {"working": [6, 7]}),
    "with its label": (RENAMED.replace("Price", "Cost"), {}),
    "a new theme with new words": (
        '<p><em class="cost">{price}</em> with free delivery</p>',
        {"frame": new_theme, "numbers": UNKNOWN, "working": [6, 7]},
    ),
    "a row is inserted": (
        facts("Maker", "Postage", "Price"),
        SECOND | {"use": "dd:nth-of-type(3)::text"},
    ),
    "another row takes its place": (facts("Price", "Maker"), SECOND | {"use": None}),
}
STATES = {
    "a notice beside it": (RENAMED + "<p>None left</p>", {}, "'None left' is new beside it"),
    "a notice far away": (
        RENAMED,
        {"frame": lambda content: framed(f"<em>Called off</em>{'<p>Home</p>' * 9}{content}")},
        "'Called off' is new on those pages",
    ),
    "words are gone": (RENAMED.replace("Order now", ""), {}, "'Order now' is gone"),
    "an extra value": (RENAMED.replace("<i>", "<u>{other}</u><i>"), {}, "is new beside it"),
    "other values": (RENAMED.replace("{price}", "{other}"), {}, "have other values"),
    "a state's name": (RENAMED.replace('"cost"', '"cost expired"'), {}, "names a state"),
    "a class is lost": (
        OLD.replace('"price"', '"cost"'),
        {"old": OLD.replace('"price"', '"price cost"')},
        "only lost a class",
    ),
    "one word swapped in many names": (
        "".join(f'<p class="{n}-let"><i>{n}</i></p>' for n in "abcdefg")
        + '<b class="cost">{price}</b> Taken',
        {
            "old": "".join(f'<p class="{n}-free"><i>{n}</i></p>' for n in "abcdefg")
            + '<b class="price">{price}</b>',
            "query": ".price::text",
        },
        "'Taken' is new",
    ),
    "the spider tests for it on some pages": (
        RENAMED,
        {"working": [6, 7], "code": "def f(r):\n if p := r.css('.offer .price::text'): yield p"},
        "may be testing",
    ),
    "unknown records on some pages": (
        RENAMED,
        {"numbers": UNKNOWN, "working": [6, 7]},
        "works on other pages",
    ),
    "markup that held something else": (
        '<aside><span class="cost">{other}</span></aside>',
        {"old": OLD + '<aside><span class="cost">{other}</span></aside>', "numbers": UNKNOWN},
        "for something else",
    ),
    "a new label on the usual element": (
        OLD.replace("Price", "Now"),
        {"use": None},
        "still finds its usual element",
    ),
    "a new label on a counted one": (facts("Maker", "Now"), SECOND | {"use": None}, "label alone"),
}


@pytest.mark.parametrize(("new", "more"), REDESIGNS.values(), ids=REDESIGNS)
def test_a_redesign_is_repaired(new, more):
    assert doubt(new, **more) == ""


@pytest.mark.parametrize(("new", "more", "reason"), STATES.values(), ids=STATES)
def test_a_change_of_state_is_left_alone_with_its_reason(new, more, reason):
    assert reason in doubt(new, **more)


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("yield {'sold': bool(r.css(Q).get())}", "only tests"),
        ("found = r.css(Q)\n if not found: return", "only tests"),
        ("yield {'sold': r.css(Q).get() is None}", "only tests"),
        ("yield {'price': r.css(Q).get() or r.css('em::text').get()}", "own css('em::text')"),
        ("l.add_css('price', Q)\n l.add_xpath('price', '//em')", "own xpath('//em')"),
        ("for q in (Q, 'em::text'): r.css(q)", "own css('em::text')"),
        ("PATH = Q\n yield {'sold': r.css(PATH).re_first('.') != ''}", "only tests"),
        ("yield {'price': r.css(Q).get() or meta(r, 'price')}", "a fallback of its own"),
        ("yield {'price': r.css(Q).get() or 'none'}", None),
        ("yield {'price': r.css(Q).get() or r.css('s::text').get()}", None),
        ("if r.css(Q): yield {'price': r.css(Q).get()}", None),
        ("price = r.css(Q).get()\n if price: yield {'price': price}", None),
    ],
)
def test_the_spiders_own_answer_stands_even_in_a_redesign(body, reason):
    code = f"def parse(r):\n {body}".replace("Q", "'.offer .price::text'")

    found = doubt('<p><em class="cost">{price}</em></p>', frame=new_theme, code=code)

    assert reason in found if reason else found == ""


def test_a_query_is_judged_by_the_function_in_which_it_ran():
    code = "def ours(r): yield r.css('.a')\ndef theirs(r): yield r.css('.a') or r.css('.b')"

    by_line = [find_usage([ast.parse(code)], {".a": line})[".a"].followers for line in (1, 2, 9)]

    assert by_line == [(), (Expression("css", ".b"),), (Expression("css", ".b"),)]
