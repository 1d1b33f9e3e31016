from vidas.documents.page import Page, Scope
from vidas.documents.query import Expression
from vidas.documents.query_profile import QueryProfile, QueryProfiler


def test_a_url_that_redaction_made_the_same_for_several_pages_identifies_none():
    sums, shared = QueryProfiler(), "/view?token=-"
    for url, name in [(shared, "Tea"), (shared, "Jam"), (shared, "Oil"), ("/rye?token=-", "Rye")]:
        page = Page(f"<h1>{name}</h1>", url)
        sums.add([(Scope(page, page.root), Expression("css", "h1::text").hits(page.root))])

    usual = sums.added_to(QueryProfile(records={shared: ("Figs",)}))

    assert sorted(usual.values) == ["Jam", "Oil", "Rye", "Tea"]
    assert (shared in usual.records, usual.records["/rye?token=-"]) == (False, ("Rye",))
