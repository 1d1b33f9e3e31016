import random

from vidas.documents.page import Page
from vidas.documents.query import Expression, Query, scopes_of
from vidas.documents.query_profile import QueryProfile, QueryProfiler
from vidas.repair.engine import DecisionKind, decide_repairs
from vidas.repair.target import RepairTarget

OLD = (
    '<li class="record"><h2>{name}</h2>'
    '<p class="maker">{maker} Ltd</p><p class="price">${price:.2f}</p></li>'
)
NEW = (
    '<li class="record"><div><h2>{name}</h2></div>'
    '<p class="maker">{maker} Ltd</p><button>Ask us</button></li>'
)
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstv" for vowel in "aeiou"]


def record(number):
    chance = random.Random(number)
    words = [
        "".join(chance.choices(SYLLABLES, k=chance.randint(2, 4))).title()
        for _ in range(chance.randint(3, 6))
    ]
    return {"name": " ".join(words[1:]), "maker": words[0], "price": chance.uniform(5, 500)}


def listing(row, page):
    rows = "".join(row.format(**record(100 * page + n)) for n in range(10))
    return Page(f"<h1>Catalogue</h1><ul>{rows}</ul>")


def target(css, pages, parent=None, *, is_suspect=False):
    query, sums = Query(Expression("css", css), parent), QueryProfiler()
    for page in pages:
        sums.add(
            [(scope, query.expression.hits(scope.element)) for scope in scopes_of(parent, [page])]
        )
    return RepairTarget(
        query, sums.added_to(QueryProfile()), pages, query.expression, is_suspect=is_suspect
    )


def test_rows_that_still_work_are_not_replaced_when_a_value_in_them_is_gone():
    old = [listing(OLD, seed) for seed in range(3)]
    rows = target("li.record", old)
    rows.children = [
        target(css, old, rows.query, is_suspect="price" in css)
        for css in ("h2::text", "p.maker::text", "p.price::text")
    ]

    decisions = decide_repairs([rows], [listing(NEW, seed) for seed in range(5, 8)])

    assert [decisions[one.query].outcome for one in (rows, *rows.children)] == [
        DecisionKind.KEEP
    ] * 3 + [DecisionKind.ABSTAIN]
