"""Each published method on its own."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from parsel import Selector

from vidas import VidasError, repair_selector
from vidas.documents.page import Page
from vidas.repair.tree_matching import clustered_tree_matching, simple_tree_matching, tree_of

METHODS = ["stm", "ctm", "xtpath", "sg-wram"]


def tree(html):
    return tree_of(Page(html).root.find("body")[0])


def values(method, css, old, new):
    xpath = repair_selector(css=css, old=[old], new=[new], method=method)
    return Selector(new).xpath(xpath).getall() if xpath else None


def test_clustered_matching_weighs_a_node_by_its_siblings():
    whole = tree("<div><p><b></b></p><ul><li></li><li></li><li></li><li></li></ul></div>")
    one_of_four_gone = tree("<div><p><b></b></p><ul><li></li><li></li><li></li></ul></div>")
    an_only_child_changed = tree(
        "<div><p><i></i></p><ul><li></li><li></li><li></li><li></li></ul></div>"
    )

    assert (
        simple_tree_matching(whole, one_of_four_gone)
        == simple_tree_matching(whole, an_only_child_changed)
        == 7
    )
    assert clustered_tree_matching(whole, one_of_four_gone) == pytest.approx(1 / 2 + 3 / 8)
    assert clustered_tree_matching(whole, an_only_child_changed) == pytest.approx(1 / 2)


markup = st.recursive(
    st.just(""),
    lambda inner: st.builds(
        "<{0}>{1}</{0}>".format, st.sampled_from(["b", "i", "u"]), st.lists(inner).map("".join)
    ),
    max_leaves=12,
).map("<div>{}</div>".format)


@given(markup, markup)
def test_both_measures_are_symmetric_and_bounded(one, other):
    first, second = tree(one), tree(other)

    assert (
        simple_tree_matching(first, second)
        == simple_tree_matching(second, first)
        <= min(first.size, second.size)
    )
    assert clustered_tree_matching(first, second) == pytest.approx(
        clustered_tree_matching(second, first)
    )
    assert (
        0
        <= clustered_tree_matching(first, second)
        <= clustered_tree_matching(first, first)
        == pytest.approx(1)
    )


PAGE = (
    "<div><h1>Tea</h1></div>"
    "<section><p><b>Price</b><span class='{}'>{}</span></p><ul class='{}'>{}</ul></section>"
)


@pytest.mark.parametrize("method", METHODS)
def test_a_value_and_a_list_are_found_again(method):
    old = PAGE.format("price", "$4.50", "sizes", "<li>250 g</li><li>500 g</li>")
    new = "<nav><span>Menu</span></nav>" + PAGE.format(
        "c1", "$6.20", "c2", "<li>100 g</li><li>1 kg</li><li>2 kg</li>"
    )

    assert values(method, "span.price::text", old, new) == ["$6.20"]
    if (
        method != "sg-wram"
    ):  # The list's label would be the price before it, which is not preserved.
        assert values(method, "ul.sizes li::text", old, new) == ["100 g", "1 kg", "2 kg"]


def test_only_clustered_matching_has_a_threshold():
    old, new = (
        PAGE.format("price", "$4.50", "", ""),
        "<table><tr><td><span>Menu</span></td></tr></table>",
    )

    assert [values(method, "span.price::text", old, new) for method in ("stm", "ctm")] == [
        ["Menu"],
        None,
    ]


def test_sg_wram_needs_the_syntax_the_link_and_the_label():
    old = "<p><b>Maker</b> <a class='maker' href='/m/1'>Abara Works</a></p>"
    decoys = (
        "<p>Maker <i>Ferro Goods</i></p><p>Maker <a>12345</a></p><p>Seller <a>Hollis Market</a></p>"
    )

    assert values(
        "sg-wram", "a.maker::text", old, f"{decoys}<dl><dt>Maker:</dt><dd><a>Eklund</a></dd></dl>"
    ) == ["Eklund"]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "filler", ["<div><span>x</span></div>" * 25_000, "<div>" * 990], ids=["wide", "deep"]
)
def test_a_huge_page_gets_an_answer(method, filler):
    old, new = (PAGE.format(name, "$4.50", "", "") + filler for name in ("price", "c1"))

    assert values(method, "span.price::text", old, new) == ["$4.50"]


def test_an_unknown_method_is_named():
    with pytest.raises(VidasError, match="use default, stm, ctm, xtpath, sg-wram"):
        repair_selector(css="p", old=["<p>a</p>"], new=["<p>b</p>"], method="magic")
