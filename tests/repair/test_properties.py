from html import escape

from hypothesis import assume, given
from hypothesis import strategies as st
from parsel import Selector

from tests.repair.pages import repaired
from vidas import repair_selector
from vidas.documents.labels import label_of
from vidas.documents.page import Page, text_hits
from vidas.documents.xpath import literal
from vidas.repair.writer import SelectorWriter

texts = st.text(
    st.characters(exclude_categories=["Cs"]) | st.sampled_from("\"': a\x01"), max_size=12
)
names = (
    st.sampled_from(
        ["a", "a b", "price", "md:w-1/2", "1st", "-x", "é", 'say"so', "it's", "a\tb", "a\xa0b"]
    )
    | texts
)
attributes = st.dictionaries(
    st.sampled_from(["class", "id", "href", "itemprop", "data-x", "data-a:b", "@on"]),
    names,
    max_size=3,
)
tags = st.sampled_from(
    [
        "div",
        "p",
        "b",
        "a",
        "li",
        "h1",
        "dt",
        "table",
        "tr",
        "th",
        "td",
        "o:p",
        "x-y",
        "svg",
        "script",
    ]
)


def element(tag, attributes, content):
    written = "".join(f' {name}="{escape(value)}"' for name, value in attributes.items())
    return f"<{tag}{written}>{''.join(content)}</{tag}>"


leaves = texts.map(escape) | st.sampled_from(
    ["Price:", "Price: $4.50", "$6.20", "<!-- note -->", "<br>"]
)
fragments = st.recursive(
    leaves,
    lambda inner: st.builds(element, tags, attributes, st.lists(inner, max_size=4)),
    max_leaves=14,
)
pages = st.lists(fragments, min_size=1, max_size=4).map(
    lambda parts: f"<body>{''.join(parts)}</body>"
)


@given(texts.filter(str.isprintable))
def test_any_printable_text_can_be_written_in_xpath(text):
    assert Page("").root.xpath(literal(text)) == text


@given(pages)
def test_every_draft_is_valid_and_selects_what_it_claims(html):
    page = Page(html)
    writer = SelectorWriter(page.root, frozenset())
    for element in page.elements:
        drafts = list(writer.drafts(element))
        assert all(element in draft.found for draft in drafts)
        for hit in text_hits(element):
            drafts += writer.labelled(hit, label) if (label := label_of(hit, page.root)) else []
        for draft in drafts:
            assert {hit.element for hit in draft.taking("").hits(page.root)} == draft.found, (
                draft.text
            )


@given(
    pages,
    pages,
    st.sampled_from(["b.price", "b.price::text", "b.price::attr(class)", "*", "::text"]),
)
def test_any_pages_give_none_or_a_selector_that_finds_something(old, new, css):
    new += '<i class="price">$6.20</i>'

    xpath = repair_selector(
        css=css, old=[f'<p>Price: <b class="price">$4.50</b></p>{old}'], new=[new]
    )

    assert xpath is None or Selector(new, type="html").xpath(xpath)


@given(pages, st.sampled_from(["b.price", "b.price::text"]))
def test_a_plainly_renamed_value_is_found_whatever_else_the_page_holds(html, css):
    old = f'<p>Total due: <b class="price total-due">$1,204.50</b></p>{html}'
    new = f'<p>Total due: <i class="due-total">$1,204.50</i></p>{html}'
    assume(not Selector(new, type="html").css("b.price"))

    assert repaired(css, old, new) == ["$1,204.50"]
