"""What the fitted scorer makes of a value's place, its rivals and its vetoes."""

from random import Random

import pytest

from tests.repair.pages import NAMES, framed, repaired, teas
from vidas.documents.page import Page
from vidas.documents.query import Expression, Query, scopes_of
from vidas.documents.query_profile import QueryProfile, QueryProfiler
from vidas.repair.engine import DecisionKind, decide_repairs
from vidas.repair.target import RepairTarget


def decision(css, old, new):
    expression, profiler = Expression("css", css), QueryProfiler()
    old, new = ([Page(html, f"/{hash(html)}") for html in pages] for pages in (old, new))
    profiler.add([(scope, expression.hits(scope.element)) for scope in scopes_of(None, old)])
    target = RepairTarget(Query(expression), profiler.added_to(QueryProfile()), old, expression)
    return decide_repairs([target], new)[target.query]


def test_a_value_that_only_its_place_on_one_page_speaks_for_is_suggested():
    page = '<h1>{name}</h1><b class="{0}">{{price}}</b><p>Ships today</p>'
    old, new = (page.replace("{name}", "{{name}}").format(name) for name in ("k7", "z2"))

    alone = decision("b.k7::text", teas(old, range(4)), teas(new, [4]))
    several = decision("b.k7::text", teas(old, range(4)), teas(new, range(4, 8)))

    assert alone.outcome is several.outcome is DecisionKind.REPLACE
    assert alone.doubt == "the chance that it is right is only 59%"
    assert (several.doubt, several.confidence > 0.9) == ("", True)


def test_an_equal_rival_keeps_a_repair_from_being_applied():
    old = teas('<h1>{name}</h1><b class="price">{price}</b>', range(4))
    one, two = (
        '<h1>{name}</h1><b class="price-a">{price}</b>',
        '<b class="price-b">$9{weight[0]}.{weight[1]}5</b>',
    )

    alone, rivalled = (
        decision("b.price::text", old, teas(n, range(4, 8))) for n in (one, one + two)
    )

    assert alone.confidence > 0.9
    assert rivalled.confidence < alone.confidence - 0.15


@pytest.mark.parametrize("seed", range(8))
def test_a_value_is_told_from_its_like_by_the_texts_around_it(seed):
    chance = Random(seed)
    wanted, notes = chance.randrange(3), ["in the shop", "by post", "for members"]

    def page(number, salt):
        prices = [f"${chance.randrange(10, 99)}.{chance.randrange(10, 99)}" for _ in notes]
        lines = (
            f'<p><b class="{salt}{place}">{price}</b> <i>{note}</i></p>'
            for place, (price, note) in enumerate(zip(prices, notes, strict=True))
        )
        return framed(f"<h1>{NAMES[number]}</h1>{''.join(lines)}"), prices[wanted]

    old = [page(number, "k")[0] for number in range(4)]
    new, prices = zip(*(page(number, "z") for number in range(4, 8)), strict=True)

    assert repaired(f"b.k{wanted}::text", old, list(new)) == list(prices)


def test_a_list_is_not_cut_to_its_first_item_where_most_pages_have_one():
    def page(markup, number):
        names = ["Ada Quill", "Bo Marsh", "Cy Lowell", "Di Ferris", "Ed Vance", "Flo Nye"]
        shown = [names[(number + n) % 6] + "s" * number for n in range(1 + (number % 4 == 3))]
        return framed(markup.format(NAMES[number], "".join(f"<a>{name}</a>" for name in shown)))

    old = [page('<h1>{}</h1><address class="author">By {}</address>', n) for n in range(4)]
    new = [page("<h1>{}</h1><footer><address>By {}</address></footer>", n) for n in range(4, 8)]

    assert len(repaired("address.author a::text", old, new)) == 5


def test_a_name_that_tells_of_another_thing_lowers_the_confidence():
    old = teas('<h1>{name}</h1><b class="price">{price}</b>', [0])
    new = '<h1>{{name}}</h1><b class="{}-price">{{price}}</b>'

    plain, other = (
        decision("b.price::text", old, teas(new.format(word), [4])) for word in ("shelf", "related")
    )

    assert other.score < plain.score - 3
    assert other.confidence < plain.confidence
