import json

import pytest

from tests.repair.pages import NAMES, framed, repaired, tea, teas
from vidas.documents.page import Page
from vidas.documents.query import Expression, Query, scopes_of
from vidas.documents.query_profile import QueryProfile, QueryProfiler
from vidas.repair.api import decide_on_saved_pages
from vidas.repair.engine import decide_repairs
from vidas.repair.target import RepairTarget

BEFORE, AFTER = range(4), range(4, 8)
PRICES = [tea(number)["price"] for number in AFTER]
STEPS = [
    "Warm the pot with a little water",
    "Add two spoons of dry leaves",
    "Wait for three whole minutes",
]
OTHER_STEPS = [
    "Rinse the leaves in a small bowl",
    "Pour from a good height",
    "Cover it and count to sixty",
    "Share it out",
]


def items(texts, template="<li>{}</li>"):
    return "".join(map(template.format, texts))


def stating(**properties):
    data = json.dumps({"@type": "Product"} | properties)
    return f'<script type="application/ld+json">{data}</script>'


@pytest.mark.parametrize(
    ("css", "old", "new"),
    [
        (
            "b.x::text",
            '<p>Price: <b class="x">{price}</b></p>',
            "<dl><dt>Price</dt><dd>{price}</dd></dl>",
        ),
        (
            "b.price::text",
            '<b class="price">{price}</b>',
            '<div class="teaPrice"><span>{price}</span></div>',
        ),
        (
            "b.price::text",
            '<b class="price">{price}</b>',
            '<meta itemprop="price" content="{price}">',
        ),
        (
            "b.price::text",
            '<b class="price">{price}</b>',
            '<button data-price="{price}">Buy</button>',
        ),
        (
            "b::attr(content)",
            '<b class="price" content="{price}"></b>',
            '<span class="price">{price}</span>',
        ),
        (
            "b.price::text",
            '<b class="price">{price}</b>',
            '<p class="price"><i>Price:</i> {price}</p>',
        ),
        ("b.price::text", '<b class="price">{price}</b>', '<b class="price">Price: {price}</b>'),
        ("b::text", "<p>Price: <b>{price}</b></p>", "<p>Weight: {weight}</p><p>Price: {price}</p>"),
    ],
    ids=[
        "by its label",
        "by its name",
        "into an attribute",
        "into a data attribute",
        "out of an attribute",
        "beside its label",
        "label added to the text",
        "label merged into the text",
    ],
)
def test_a_value_is_followed_with_no_record_in_common(css, old, new):
    assert (
        repaired(css, teas("<h1>{name}</h1>" + old, BEFORE), teas("<h1>{name}</h1>" + new, AFTER))
        == PRICES
    )


def test_an_element_that_now_holds_its_label_too_is_no_repair():
    old, new = (
        teas('<b class="price">{price}</b>', BEFORE),
        teas('<p class="price">Price: {price}</p>', AFTER),
    )

    assert repaired("b.price", old, new) is None


def test_values_that_changed_places_are_told_by_their_labels():
    row = "<table><tr><th>{}</th><td>{}</td></tr><tr><th>{}</th><td>{}</td></tr></table>"
    old = [framed(row.format("Stock", 20 + n, "Sold", 60 + n)) for n in BEFORE]
    new = [framed(row.format("Sold", 60 + n, "Stock", 20 + n)) for n in AFTER]

    assert repaired("tr:first-child td::text", old, new) == ["24", "25", "26", "27"]


def test_a_neighbour_does_not_inherit_a_loose_label():
    line = (
        '<h1>{}</h1><p class="facts"><a>Print</a><a>Share</a>{}<span class="region">{}</span></p>'
    )
    old = line.format("Amber Oolong", '<span class="grower">Mei Lin</span>', "North Fujian")

    assert (
        repaired("span.grower", framed(old), framed(line.format("Red Robe", "", "West Yunnan")))
        is None
    )


def test_the_classes_of_a_large_ancestor_identify_nothing():
    sheet = '<div class="fact-sheet"><h1>Tea</h1>{}<p>{}</p></div>'
    card = f'<div class="tea-card tea-facts">{sheet}</div>'
    old = card.format('<span class="grower">Mei Lin</span>', STEPS[0])
    new = card.format('<span class="region">West Yunnan</span>', OTHER_STEPS[0])

    assert repaired("span.grower", framed(old), framed(new)) is None


def test_an_element_that_had_another_role_is_not_taken():
    was = '<b class="price price-was">{}</b>'
    old = '<h1>Tea</h1><b class="price price-now">$4.50</b>' + was.format("$5.50")

    assert (
        repaired("b.price-now", framed(old), framed("<h1>Jam</h1>" + was.format("$7.20"))) is None
    )
    assert repaired(
        "b.price-now",
        framed(old.partition('<b class="price price-was')[0]),
        framed("<h1>Jam</h1>" + was.format("$7.20")),
    )


def test_text_that_the_old_page_had_elsewhere_is_not_taken():
    old = framed('<h1>Tea</h1><b class="grower">Mei Lin</b><p>Our Growers</p>')

    assert (
        repaired("b.grower", old, framed('<h1>Jam</h1><b class="grower-name">Our Growers</b>'))
        is None
    )
    assert repaired(
        "b.grower", old, framed('<h1>Jam</h1><b class="grower-name">Ana Reyes</b>')
    ) == ["Ana Reyes"]


def test_structured_data_chooses_between_look_alikes():
    old = framed('<h1>Tea</h1><b class="a">Mei Lin</b>', stating(brand="Mei Lin"))
    new = '<h1>Jam</h1><i class="b">Tom Baker</i><i class="c">Ana Reyes</i>'

    assert repaired("b.a", old, framed(new, stating(brand={"name": "Ana Reyes"}))) == ["Ana Reyes"]
    assert repaired("b.a", old, framed(new)) is None


def test_the_same_record_is_known_by_the_url_that_it_states():
    head = '<link rel="canonical" href="https://shop.test/tea/1">'
    old = framed(
        '<h1>Tea</h1><p class="a">A dark and smoky tea from the high hills of the north</p>', head
    )
    text = "A dark, smoky tea from the high hills in the north"
    other = "We pack each order by hand within two working days"
    new = f'<h1>Tea</h1><p class="b">{other}</p><p class="c">{text}</p>'

    assert repaired("p.a", old, framed(new, head)) == [text]
    assert repaired("p.a", old, framed(new)) is None


def test_a_list_in_several_parts_comes_back_whole_and_alone():
    old = framed(f'<h1>Tea</h1><ol class="steps">{items(STEPS)}</ol>')
    parts = items([items(OTHER_STEPS[:2]), items(OTHER_STEPS[2:])], "<ul>{}</ul>")
    new = framed(
        f'<h1>Jam</h1><div class="brew-steps">{parts}</div><ul class="more">{items(NAMES)}</ul>'
    )

    assert repaired("ol.steps li", old, new) == OTHER_STEPS


def test_empty_elements_are_kept_out_of_a_list():
    old = framed(f"""<h1>Tea</h1>{items(STEPS, '<p class="step">{}</p>')}""")
    steps = items(OTHER_STEPS, '<li class="step-item filled">{}</li>')

    assert (
        repaired("p.step", old, framed(f'<h1>Jam</h1><ul>{steps}<li class="step-item"></li></ul>'))
        == OTHER_STEPS
    )


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        ('<b class="kGHzwr mt-2 grower-name">Ana Reyes</b>', "b.grower-name"),
        ('<b class="css-1x9 bold" itemprop="grower">Ana Reyes</b>', 'b[itemprop="grower"]'),
        ('<p class="growers"><b aria-label="grower Ana Reyes">Ana Reyes</b></p>', "p.growers"),
        ('<p class="growers"><b id="grower-7">Ana Reyes</b></p>', "p.growers > b"),
    ],
)
def test_selectors_use_the_names_that_last(new, expected):
    old, others = (
        framed('<h1>Tea</h1><b class="grower">Mei Lin</b>'),
        "<b>Free delivery on orders over $40</b>",
    )

    decision = decide_on_saved_pages(
        Expression("css", "b.grower"), [Page(old)], [Page(framed(f"<h1>Jam</h1>{new}{others}"))]
    )

    assert decision.replacement.text == expected


def test_a_records_own_text_is_no_label_to_select_by():
    old, new = (
        framed(
            f"<div><h2>Amber Oolong</h2>{steps}</div><div><ol><li>Gifts</li></ol></div>",
            "<title>Amber Oolong</title>",
        )
        for steps in (f'<ul class="steps">{items(STEPS)}</ul>', f"<ol>{items(STEPS)}</ol>")
    )

    assert (
        "Amber"
        not in decide_on_saved_pages(
            Expression("css", "ul.steps li"), [Page(old)], [Page(new)]
        ).replacement.text
    )


def test_a_query_left_with_empty_elements_is_known_to_misread():
    old = [Page(html) for html in teas('<h1>{name}</h1><b class="price">{price}</b>', BEFORE)]
    new = [
        Page(html)
        for html in teas(
            '<h1>{name}</h1><b class="price"></b><i class="new-price">{price}</i>', AFTER
        )
    ]

    decision = decide_on_saved_pages(Expression("css", "b.price"), old, new)

    assert (decision.replacement.text, decision.misread) == ("i.new-price", True)


def test_a_selector_that_reads_the_old_pages_too_survives_hashed_classes():
    design = '<div class="{}"><h2>{{name}}</h2><p>{{price}}</p></div>'
    old, new = (
        [f"<h1>Shop</h1>{design.format(c)}".format(**tea(n)) for n in ns]
        for c, ns in (("card", BEFORE), ("c3f9", AFTER))
    )

    assert repaired("div.card h2::text", old, new) == NAMES[4:]


def test_a_query_is_never_replaced_with_itself():
    old, new = ([*map(Page, teas("<h1>{name}</h1>", range(4)))] for _ in range(2))
    query, sums = Query(Expression("xpath", "//h1/text()")), QueryProfiler()
    for page, other in zip(old, new, strict=True):
        page.url = other.url = page.texts[2]
    sums.add([(scope, query.expression.hits(scope.element)) for scope in scopes_of(None, old)])
    # An earlier repair has emptied it, so the search finds the query's own element again.
    target = RepairTarget(query, sums.added_to(QueryProfile()), old, current=None)

    assert decide_repairs([target], new)[query].replacement is None
