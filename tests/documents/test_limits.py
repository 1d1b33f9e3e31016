import pytest

from vidas import VidasError, repair_selector
from vidas.documents.limits import MAX_ATTRIBUTES, MAX_ELEMENTS, has_too_many_attributes
from vidas.documents.page import Page
from vidas.documents.query import Expression
from vidas.documents.xpath import compile_xpath


def tag(count, form):
    return f"<p {' '.join(form.format(number) for number in range(count))}>Tea</p>"


@pytest.mark.parametrize("form", ["a{}", "a{}=1", 'a{}="x > y"', "a{}='x y'"])
def test_attributes_are_counted_without_parsing(form):
    assert not has_too_many_attributes(tag(MAX_ATTRIBUTES, form) * 3)
    assert has_too_many_attributes(tag(MAX_ATTRIBUTES + 1, form))


@pytest.mark.parametrize(
    ("page", "limit"),
    [("<br>" * MAX_ELEMENTS, "300,000 elements"), (tag(40_000, "a{}"), "1,000 attributes")],
    ids=["elements", "attributes"],
)
def test_a_saved_page_past_a_limit_is_refused(page, limit):
    with pytest.raises(VidasError, match=f"A page in new= has .*more than {limit}"):
        repair_selector(css="p::text", old=["<p>Tea</p>"], new=[page])


def test_the_errors_of_a_query_do_not_pile_up():
    query, root = Expression("xpath", "//p[unknown()]"), Page("<p>Tea</p>").root

    for _ in range(20):
        with pytest.raises(Exception, match="Unregistered function"):
            query.hits(root)

    assert len(compile_xpath(query.xpath).path.error_log) == 0
