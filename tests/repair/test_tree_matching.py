import pytest

from vidas.documents.page import Page
from vidas.repair.tree_matching import Tree, follow_path, simple_tree_matching, subtree_similarity

CARD = '<div class="card"><h2>Tea</h2><p><b>wanted</b><i>other</i></p></div>'
ASIDE = "<div><ul><li>One</li><li>Two</li></ul></div>"


def tree(label, *children):
    return Tree(
        label, tuple(tree(child) if isinstance(child, str) else child for child in children)
    )


@pytest.mark.parametrize(
    ("first", "second", "matched"),
    [
        (tree("a", tree("b", "c"), "d"), tree("a", tree("b", "c"), "d"), 4),
        (tree("a", "b"), tree("x", "b"), 0),
        (tree("a", "b", "c"), tree("a", "b", "x", "c"), 3),
        (tree("a", "b", "c"), tree("a", "c", "b"), 2),
        (tree("a", "b"), tree("a", tree("x", "b")), 1),
        (tree("a", tree("b", "c", "d")), tree("a", tree("b", "c"), tree("b", "c", "d")), 4),
    ],
    ids=["same", "other root", "inserted", "order is kept", "levels are kept", "best of two"],
)
def test_simple_tree_matching(first, second, matched):
    assert simple_tree_matching(first, second) == simple_tree_matching(second, first) == matched


def followed(old, new):
    before = Page(old).root
    found = follow_path(before.find(".//b"), before, Page(new).root)
    return None if found is None else found.text


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (CARD, f"<section><article>{CARD}</article></section>"),
        (f"<section><article>{CARD}</article></section>", CARD),
        (CARD + ASIDE, ASIDE + ASIDE + CARD),
        (CARD, CARD.replace("<p>", "<p><i>new</i>")),
        (CARD + ASIDE, f"{ASIDE}<section>{ASIDE}{CARD}</section>"),
    ],
    ids=["down", "up", "sideways", "among its siblings", "down and sideways"],
)
def test_a_shifted_element_is_followed(old, new):
    assert followed(old, new) == "wanted"


def test_an_element_with_nothing_like_it_is_lost():
    assert followed(CARD, '<div class="card"><h2>Tea</h2><p></p></div>') is None


def test_similarity_counts_form_and_names():
    card, renamed, other = (
        Page(h).root.find(".//div") for h in (CARD, CARD.replace("card", "tile"), ASIDE)
    )

    assert (
        1
        == subtree_similarity(card, card)
        > subtree_similarity(card, renamed)
        > subtree_similarity(card, other)
    )
