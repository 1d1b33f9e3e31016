"""What is like the value, and stands where it stood, but is something else."""

import pytest
from parsel import Selector

from vidas import repair_selector


def pages(markup, numbers):
    head = '<link rel="canonical" href="https://shop.test/item/{0}"><h1>Item {0}</h1>'
    return [
        head.format(n) + markup.format(price=f"${n + 10}.50", other=f"${n + 60}.25")
        for n in numbers
    ]


def values(markup, numbers):
    old, new = pages('<p><span class="price">{price}</span></p>', range(6)), pages(markup, numbers)
    xpath = repair_selector(css="span.price::text", old=old, new=new)
    return [Selector(page).xpath(xpath).get() for page in new] if xpath else None


@pytest.mark.parametrize("tag", ["s", "del"])
def test_a_struck_out_value_is_never_taken(tag):
    markup = f'<p><{tag} class="old-price">{{other}}</{tag}></p>'

    assert values(markup, range(20, 26)) is None
    assert values(markup + '<b class="price-now">{price}</b>', range(20, 26)) == [
        f"${n}.50" for n in range(30, 36)
    ]


def test_other_values_of_the_same_form_on_the_same_records_are_not_taken():
    assert values('<p><span class="shipping-price">{other}</span></p>', range(6)) is None
    assert values('<p><span class="shelf-price">{price}</span></p>', range(6))[0] == "$10.50"


def test_a_value_is_cut_only_from_a_label_that_names_it():
    assert (
        values('<p><span class="shipping-price">Shipping: {other}</span></p>', range(20, 26))
        is None
    )
    assert (
        values('<p><span class="the-price">Price: {price}</span></p>', range(20, 26))[0] == "$30.50"
    )


@pytest.mark.parametrize("frame", ['<p class="c9f2">by {}</p>', '<div class="authors">{}</div>'])
def test_a_query_for_the_first_of_several_stays_one(frame):
    names = ["Ada Quill", "Bo Marsh", "Cy Lowell", "Di Ferris"]
    old = [
        f'<h1>Book {n}</h1><h3 class="authors">by <a>{name}</a></h3>'
        for n, name in enumerate(names)
    ]
    new = [
        f"<h1>Book {n}</h1>" + frame.format(f'<a href="/by?name={n}">{name}</a>')
        for n, name in enumerate(names)
    ]

    xpath = repair_selector(xpath="//h3[@class='authors']/a[1]/text()", old=old, new=new)

    two = '<a href="/by?name=8">Ed Vance</a> and <a href="/by?name=9">Flo Nye</a>'
    assert Selector(frame.format(two)).xpath(xpath).getall() == ["Ed Vance"]
