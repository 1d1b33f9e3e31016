import pytest

from tests.repair.pages import first
from vidas.documents.labels import label_of, split_label
from vidas.documents.tokens import words_in


def label(html):
    hit = first("b::text", html)
    return label_of(hit, hit.element.getroottree().getroot())


@pytest.mark.parametrize(
    "html",
    [
        "<p>Net weight: <b>40 g</b> or so</p>",
        "<dl><dt>Net Weight</dt><dd><b>40 g</b></dd><dt>Origin</dt><dd>Fujian</dd></dl>",
        "<p><span>Net weight</span> | <b>40 g</b></p>",
        "<div><h3>Net weight</h3><b>40 g</b><p>Packed by hand.</p></div>",
        "<table><tr><th>Net weight</th><td><b>40 g</b></td></tr></table>",
        '<table><tr><th colspan="2">Tea</th><th>Net weight</th></tr>'
        "<tr><td>1</td><td>2</td><td><b>40 g</b></table>",
        "<table><thead><tr><td>Tea</td><td>Net weight</td></tr></thead>"
        "<tr><td>Pine</td><td><b>40 g</b></table>",
    ],
    ids=["colon", "term", "pair", "section", "row heading", "spanned columns", "thead"],
)
def test_markup_binds_a_label_to_its_value(html):
    assert (label(html).key, label(html).is_bound) == ("net weight", True)


def test_a_text_that_merely_comes_first_is_not_bound():
    found = label("<p><a>Share</a><a>Print</a><b>40 g</b><a>Save</a></p>")

    assert (found.key, found.is_bound) == ("print", False)


@pytest.mark.parametrize(
    "before", ["", f"<p>{'A long sentence. ' * 4}</p>", "<script>var weight</script>"]
)
def test_no_label(before):
    assert label(f"<div>{before}<b>40 g</b></div>") is None


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("Price: $4.50", ("Price:", "$4.50")),
        ("価格：450円", ("価格：", "450円")),
        ("At 12:30", None),
        ("Price:", None),
    ],
)
def test_split_label(text, parts):
    assert split_label(text) == parts


def test_names_give_the_same_words_however_they_are_joined():
    assert (
        words_in("entryTitle")
        == words_in("entry-titles")
        == words_in("ENTRY__title")
        == {"entry", "title"}
    )
