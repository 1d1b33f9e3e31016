from tests.repair.pages import framed, teas
from vidas.documents.layout import Layout, marks
from vidas.documents.page import Page

OLD, NEW = (
    '<h1 class="name">{name}</h1><p>{price}</p>',
    '<h2 class="title">{name}</h2><p><b>{price}</b></p>',
)


def pages(template, numbers):
    return [Page(html) for html in teas(template, numbers)]


def test_pages_not_seen_before_are_told_apart():
    layout = Layout.between(pages(OLD, [0, 1]), pages(NEW, [2, 3]))

    assert [layout.resemblance(marks(pages(design, [4])[0])) for design in (OLD, NEW)] == [-1, 1]


def test_other_records_are_no_other_layout():
    assert not Layout.between(pages(OLD, [0, 1]), pages(OLD, [2, 3]))


def test_swapped_columns_are_another_layout():
    old, new = (
        Page(framed(f"<table><tr><th>{a}</th><th>{b}</th></tr></table>")) for a, b in ("AB", "BA")
    )
    layout = Layout.between([old], [new])

    assert layout.resemblance(marks(old)) < 0 < layout.resemblance(marks(new))
