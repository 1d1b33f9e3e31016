import pytest

from vidas.documents.query import Expression, Query


def expression(text):
    return Expression(*text.split(" ", 1))


ANYWHERE = [
    ("xpath text()", "xpath ./text()"),
    ("xpath ././b/./text()", "xpath child::b/text()"),
    ("xpath a[@id = 'x']/attribute::href", 'xpath ./a[@id="x"]/@href'),
    ("xpath dd[position()=2]", "xpath dd[2]"),
    ("xpath descendant::b", "xpath .//b"),
    ("xpath normalize-space(./b)", "xpath normalize-space( b )"),
    ("css h1::text", "xpath descendant-or-self::h1/text()"),
    ("css dl>dd:nth-child(2)", "css dl > dd:nth-child(2)"),
    ("css ::text", "xpath .//text()"),
]
ON_A_PAGE = [
    ("css h1::text", "xpath //h1/text()"),
    ("css #main a::attr(href)", "xpath //*[@id='main']//a/@href"),
    ("css p ::text", "xpath //p//text()"),
    ("xpath .//dd[2]", "xpath //dd[2]"),
]
DIFFERENT = [
    ("xpath text()", "xpath .//text()"),
    ("xpath ../b", "xpath b"),
    ("xpath ./b", "xpath /b"),
    ("xpath a[.='./x']", "xpath a[.='x']"),
    ("xpath a[.='x  y']", "xpath a[.='x y']"),
    ("xpath descendant-or-self::dd[2]", "xpath //dd[2]"),
    ("xpath descendant::dd[last()]", "xpath .//dd[last()]"),
    ("css p::text", "css p ::text"),
    ("css p", "css p::text"),
]


@pytest.mark.parametrize("pair", ANYWHERE + ON_A_PAGE + DIFFERENT, ids=" | ".join)
def test_two_spellings_of_one_query_are_equivalent(pair):
    one, other = map(expression, pair)
    in_a_row = Query(one, Query(expression("css li")))

    assert Query(one).is_equivalent(other) == (pair not in DIFFERENT)
    assert in_a_row.is_equivalent(other) == other.is_equivalent(one) == (pair in ANYWHERE)


def test_other_variables_make_another_query():
    first, second = (Expression("xpath", "dd[$n]", (("n", number),)) for number in (1, 2))

    assert not first.is_equivalent(second)
