"""The smallest edits of a query, and the text handling under them."""

import random

import pytest

from tests.repair.pages import NAMES, framed, repaired, values
from vidas import repair_selector
from vidas.documents.page import Page, Scope
from vidas.documents.query import Expression, Query
from vidas.documents.query_profile import QueryProfile, QueryProfiler
from vidas.repair.counterparts import Alignment, Outline
from vidas.repair.edits import find_edits
from vidas.repair.query_text import is_by_position, parts_of, restructured, rewritten
from vidas.repair.target import RepairTarget


def expression_of(text):
    return Expression("xpath" if text[0] in "/(" else "css", text)


def edits(text, old, new):
    expression, before, after = expression_of(text), Page(old), Page(new)
    profiler = QueryProfiler()
    profiler.add([(Scope(before, before.root), expression.hits(before.root))])
    usual = profiler.added_to(QueryProfile())
    target = RepairTarget(Query(expression), usual, [before], expression)
    return find_edits(target, [Scope(after, after.root)])


def sure(text, old, new):
    return [edit.expression.text for edit in edits(text, old, new) if edit.is_sure]


def menu(names, box='<div class="teas">{}</div>', row="<p>{}</p>"):
    rows = "".join(map(row.format, names))
    return framed(f"<h1>Our teas</h1>{box.format(rows)}<div class='note'><p>Ask us</p></div>")


OLD, NEW = NAMES[:4], NAMES[4:]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("#main ul.teas > li:nth-child(2)::text", ["main", "ul", "teas", "li"]),
        ('a[rel="next"][href$="/2"]::attr(href)', ["a", "next"]),
        ('p:contains("a.b") .c', ["p", "c"]),
        ("//div[@id='a']/p[contains(@class, 'b')][2]/text()", ["div", "a", "p", "b"]),
        ('//th[.="div or p"]/following-sibling::td/@title', ["th", "td"]),
    ],
)
def test_the_names_that_a_query_asks_for(text, names):
    assert [part.name.value for part in parts_of(expression_of(text))] == names


@pytest.mark.parametrize(
    ("text", "name", "result"),
    [
        (".box p.price", "box", "p.price"),
        (".box p.price", "price", ".box p"),
        (".box > .price", "price", ".box > *"),
        ("//div[@id='box']/p", "box", "//div/p"),
        ("//p[@id='box' and @title]", "box", "//p[true() and @title]"),
    ],
)
def test_dropping_a_name(text, name, result):
    expression = expression_of(text)
    (part,) = (part for part in parts_of(expression) if part.name.value == name)

    assert rewritten(expression, {part: ""}).text == result


@pytest.mark.parametrize(
    ("text", "among"),
    [
        ("div > ul > li", {"div ul > li", "div > ul li", "div li", "ul > li"}),
        ("//div/ul/li[2]", {"//div//ul/li[2]", "//div//li[2]", "//div/ul/li[3]"}),
    ],
)
def test_changes_of_steps_and_positions(text, among):
    assert among <= {way.text for way in restructured(expression_of(text))}


@pytest.mark.parametrize(
    ("text", "result"),
    [("h2 + p", True), ("//p[last()]", True), ('[class~="a"]', False), ('//p[.="[1]"]', False)],
)
def test_which_queries_go_by_position(text, result):
    assert is_by_position(expression_of(text)) is result


@pytest.mark.parametrize(
    ("text", "box", "edited"),
    [
        (".teas p::text", '<div class="brews">{}</div>', ".brews p::text"),
        ("div.teas > p:nth-child(odd)", '<ul class="brews">{}</ul>', "ul.brews > p:nth-child(odd)"),
        (".teas p", '<div id="brews">{}</div>', "#brews p"),
        ('//div[@class="teas"]/p', '<div class="brews">{}</div>', '//div[@class="brews"]/p'),
    ],
)
def test_a_renamed_wrapper_keeps_the_rest_of_the_query(text, box, edited):
    assert sure(text, menu(OLD), menu(NEW, box)) == [edited]


def test_a_wrapper_that_was_renamed_and_lost_a_level():
    old = menu(OLD, '<div class="teas"><div><div>{}</div></div></div>')
    new = menu(NEW, '<div class="all-teas"><div>{}</div></div>')

    found = sure('//div[@class="teas"]/div/div/p', old, new)

    assert found
    assert all(values(xpath, new) == NEW for xpath in found)


def test_a_name_of_one_element_is_not_replaced_by_one_that_many_have():
    new = menu(NEW, '<div class="note brews">{}</div>').replace("note", "box")

    assert sure(".teas p", menu(OLD), new) == [".brews p"]


def test_an_edit_takes_nothing_from_the_menus():
    old = menu(OLD, row="<h4 class='tea'>{}</h4>")
    new = menu(NEW, row="<a class='tea'>{}</a>").replace('href="/about"', "class='tea'")

    assert repaired("h4.tea::text", old, new) == NEW


def test_the_place_of_a_single_value_proves_nothing():
    old, new = (framed(f"<h1>Tea</h1><p class={name}>$4</p>") for name in ("price", "postage"))

    assert sure("p.price", old, new) == []


def test_a_list_that_is_gone_has_no_sure_edit():
    assert sure(".teas p", menu(OLD), menu([], "{}")) == []


def test_a_query_that_works_is_kept():
    assert repair_selector(xpath="//div[1]/p", old=[menu(OLD)], new=[menu(NEW)]) == "//div[1]/p"


def test_a_region_between_the_same_words_is_the_same_in_any_markup():
    old = Page(menu(OLD)).root
    new = Page(menu(OLD, "<section><ol>{}</ol></section>", "<li>{}</li>")).root
    likeness = Alignment(Outline(old), Outline(new)).likeness

    before = old.find(".//div")
    assert likeness(before, new.find(".//section")) > 0.8 > likeness(before, new.find(".//div"))


@pytest.mark.parametrize("seed", range(30))
def test_a_rename_gives_what_the_query_would_have_given(seed):
    chance = random.Random(seed)
    text = chance.choice(
        [
            ".teas p::text",
            ".teas > p:not(:first-child)",
            "div.teas p:nth-child(even)::text",
            "//div[contains(@class, 'teas')]/p[position() > 1]",
            "//*[@class='teas']//text()",
        ]
    )
    old, now = (chance.sample(NAMES, chance.randint(5, 8)) for _ in range(2))
    name = "".join(chance.choices("bcdfghjk", k=7))
    new = menu(now, f'<div class="{name}">{{}}</div>')
    expression = expression_of(text)

    xpath = repair_selector(**{expression.language: text}, old=[menu(old)], new=[new])

    assert values(xpath, new) == values(expression.xpath, menu(now))
