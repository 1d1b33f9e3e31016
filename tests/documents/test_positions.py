import ast
import random

import pytest

from vidas.documents.page import Page
from vidas.documents.positions import OTHERS, OrderCounter
from vidas.documents.query import Expression
from vidas.documents.single_hit import SingleHit
from vidas.documents.usage import find_usage

CELLS = Expression("css", "td::text")


def table(*headings):
    head, row = ("".join(map(cell.format, headings)) for cell in ("<th>{}</th>", "<td>{}!</td>"))
    return Page(f"<table><tr>{head}</tr><tr>{row}</tr></table>").root


def facts(*labels):
    rows = "".join(f"<tr><td>{label}</td><td>7</td></tr>" for label in labels)
    return Page(f"<table>{rows}</table>").root


def order_of(roots, positions, expression=CELLS):
    counter = OrderCounter()
    for root in roots:
        counter.add([(root, expression.hits(root))])
    return counter.order(positions)


def arranged(order, root):
    expression = Expression("css", "td::text", order=order)
    texts = root.xpath("//td/text()")
    return " ".join("-" if i is None else texts[i][:-1] for i in expression.arrange(texts, root))


@pytest.mark.parametrize(
    ("headings", "positions", "order"),
    [
        ("Name Price Stock", [1], ("name", "price", OTHERS, "stock")),
        ("Name Price Stock", [0, -1], ("name", "price", "stock")),
        ("Name Price Stock", [], ()),
        ("Name 2031 2030", [1], ("name", OTHERS)),
        ("Mon Tue Wed", [0], ()),
    ],
)
def test_the_order_of_columns(headings, positions, order):
    assert order_of([table(*headings.split())], positions) == order


@pytest.mark.parametrize(
    ("pages", "order"),
    [
        (["Code Weight"] * 3, ("code", "weight", OTHERS)),
        (["Code: Weight:"], ("code", "weight", OTHERS)),
        (["Rovers United"], ()),
        (["Rovers United", "City Town", "Albion Rovers"], ()),
        (["Code Weight", "Code Maker", "Code Weight"], ("code", OTHERS, "weight")),
    ],
)
def test_the_names_of_records_make_no_order_of_rows(pages, order):
    roots = [facts(*page.split()) for page in pages]

    assert order_of(roots, [1], Expression("css", "tr")) == order


@pytest.mark.parametrize(
    ("now", "given"),
    [
        ("name price stock", "name price stock"),
        ("name was price stock", "name price was stock"),
        ("stock price name", "name price stock"),
        ("name cost stock", "name cost stock"),
        ("code name cost stock", "name cost code stock"),
        ("code name was now stock", "name - code was now stock"),
        ("name stock", "name - stock"),
        ("name price code stock", "name price code stock"),
    ],
)
def test_hits_go_back_to_their_positions(now, given):
    assert arranged(("name", "price", OTHERS, "stock"), table(*now.split())) == given


def test_a_label_moves_with_its_value_if_both_are_hits():
    order = order_of([facts("Code", "Weight")] * 3, [3])

    hits = Expression("css", "td::text", order=order).hits(facts("Code", "Gross", "Weight"))

    assert [hit.value for hit in hits] == ["Code", "7", "Weight", "7", "Gross", "7"]


@pytest.mark.parametrize("seed", range(25))
def test_a_position_keeps_its_column_whatever_is_added_or_moved(seed):
    chance = random.Random(seed)
    words = chance.sample(["name", "price", "stock", "code", "maker", "size", "colour"], 7)
    old, now = words[:4], chance.sample(words[: (size := chance.randint(4, 7))], size)
    position = chance.randint(-4, 3)

    order = order_of([table(*old)], [position])

    assert arranged(order, table(*now)).split()[position] == old[position]


@pytest.mark.parametrize(
    ("code", "positions"),
    [
        ("yield r.css('td').getall()[2]", {2}),
        ("c = r.css('td'); yield c[0], c[-2]", {0, -2}),
        ("c = [t.strip() for t in r.css('td').extract()]; assert c; yield c[1]", {1}),
        ("c = r.css('td').getall(); c = list(map(str.strip, c)); yield c[1]", {1}),
        ("a, b = r.css('td')", {0, 1, -1}),
        ("a, b, *rest = r.css('td')", {0, 1}),
        ("a, b = r.css('td')[:2]", {0, 1}),
        ("c = r.css('td'); yield len(c) == 3 and c[1]", {1, -1}),
        ("yield dict(zip(('name', 'price'), r.css('td').getall()))", {0, 1}),
        ("yield self.read(r.css('td').getall())", {3}),
        ("yield dict(zip(headings, r.css('td').getall()))", set()),
        ("c = r.css('td'); yield c[0], c[headings.index('Price')]", set()),
        ("c = r.css('td'); yield c[0], ' '.join(c)", set()),
        ("yield from r.css('td')[1:]", set()),
        ("yield r.css('td').get()[1]", set()),
    ],
)
def test_the_positions_that_the_source_takes(code, positions):
    source = f"def parse(self, r):\n    {code}\ndef read(self, cells):\n    return cells[3]"

    assert find_usage([ast.parse(source)])["td"].positions == positions


@pytest.mark.parametrize(
    ("html", "is_first", "kept"),
    [
        ("<p class=a><b>1</b></p>", False, ["1"]),
        ("<p class=sale><b>1</b></p>", False, ["1"]),
        ("<p class=a><del><b>2</b></del><ins><b>1</b></ins></p>", False, ["1"]),
        ("<p class=a><small><b>2</b></small><b>1</b></p>", False, ["1"]),
        ("<p class=a><b class=was>2</b><b class=now>1</b></p>", False, []),
        ("<p class=a><b>1</b><b>2</b></p>", False, ["1", "2"]),
        ("<p class=a><b>1</b><b>2</b></p>", True, ["1"]),
    ],
)
def test_a_repair_of_one_value_gains_no_others(html, is_first, kept):
    bold = Expression("css", "b::text")
    single = SingleHit.of(bold.hits(Page("<p class=a><b>9</b></p>").root), is_first=is_first)

    assert [hit.value for hit in single.among(bold.hits(Page(html).root))] == kept
