"""On any page, any query gives with vidas what it gives in plain Scrapy, and can be reviewed."""

from contextlib import contextmanager, suppress
from html import escape

from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree
from scrapy import Spider
from scrapy.http import HtmlResponse

from tests.repair.test_properties import names, pages
from vidas.crawl.error_boundary import ErrorBoundary
from vidas.crawl.limits import LimitLog
from vidas.crawl.recorder import PageRecorder
from vidas.crawl.selectors import start_recording, tree_of
from vidas.documents.page import Page
from vidas.documents.xpath import literal
from vidas.monitor.baseline import Baseline
from vidas.monitor.repairs import Mode
from vidas.monitor.run import Run, SiteState
from vidas.monitor.site import SiteMonitor
from vidas.store.database import dump, load


def css_string(text):
    return '"' + "".join(c if c.isalnum() else f"\\{ord(c):x} " for c in text) + '"'


CSS = [
    "*",
    "b, p",
    "::text",
    "p ::text",
    "a::attr(href)",
    "li:nth-child(2)",
    "[class={}]",
    "*:contains({})",
    "[x={",
]
XPATHS = [
    *[
        "//*",
        "*",
        ".",
        "..",
        "/",
        "//node()",
        "//@*",
        "//comment()",
        "//namespace::*",
        "following::text()",
        "//*[",
    ],
    *[
        "count(//*)",
        "1 div 0",
        "boolean(//b)",
        "name(*)",
        "string(.)",
        "string()",
        "string(//b) = string(//p)",
    ],
    *[
        "normalize-space(//b)",
        "normalize-space(count(*))",
        "string({})",
        "//b[nonsense()]",
        "//b[$unset]",
        "//o:p",
    ],
    *[
        "//*[@class={}]",
        "//*[contains(., {})]/text()",
        "//*[re:test(., {})]",
        "//*[has-class({})]",
        "//*[@id=$name]",
    ],
    'normalize-space(substring-after(//p, "Price:"))',
]
steps = st.one_of(
    st.builds(
        lambda css, text: ("css", css.replace("{}", css_string(text)), {}),
        st.sampled_from(CSS),
        names,
    ),
    st.builds(
        lambda xpath, text, value: (
            "xpath",
            xpath.replace("{}", literal(text)),
            {"name": value} if "$n" in xpath else {},
        ),
        st.sampled_from(XPATHS),
        names,
        names | st.booleans() | st.integers() | st.floats(),
    ),
)
EDITS = {
    "none": lambda response: None,
    "drop": lambda response: response.css("body *")[:1].drop(),
    "unrecorded drop": lambda response: response.xpath(
        "//body/*", namespaces={"x": "urn:x"}
    ).drop(),
    "lxml": lambda response: etree.strip_tags(response.selector.root, "b", "p", "div"),
    "lxml on a hit": lambda response: [hit.root.clear() for hit in response.css("body")],
}


def callback(response, chains, edit):
    with suppress(ValueError):  # lxml cannot move a text with control characters.
        EDITS[edit](response)
    results = []
    for chain in chains:
        try:
            found = response
            for language, text, variables in chain:
                found = getattr(found, language)(text, **variables)
            results.append([(hit.get(), type(hit.get()), hit.type) for hit in found])
        except Exception as error:
            results.append(type(error))
    return results


@contextmanager
def watching(site, response):
    monitor, boundary = site.callback("parse"), ErrorBoundary()
    check = monitor.check(Page(response.text, response.url, parse=lambda: tree_of(response)))
    if job := monitor.take_job():
        monitor.adopt(job, job.review())
    recorder = PageRecorder(site, monitor, check, Spider, boundary, LimitLog())
    start_recording(response, recorder)
    yield
    recorder.end()
    assert boundary.is_intact


def watched(site, html, chains, edit):
    response = HtmlResponse("http://shop.test/", body=html, encoding="utf-8")
    with watching(site, response):
        return callback(response, chains, edit)


def after(site):
    """The next run's watch, which knows this run's queries as the store gives them back."""
    stats = site.callbacks["parse"].stats
    known = [query.learned() for query in stats.queries.values()]
    baseline = load(dump(Baseline(queries={"parse": known})), Baseline)
    return SiteMonitor(
        "shop.test", SiteState(baseline=baseline, samples=stats.samples), Run(mode=Mode.SUGGEST)
    )


soup = st.lists(
    st.sampled_from(["<b>", "</p>", "<!--", "-->", "<?x ?>", "</html>", "<table>", "\0"]) | names
).map("".join)
any_pages = (
    pages
    | soup
    | names.map(lambda name: f'<p class="{escape(name)}">Price: <b>{escape(name)}</b> each</p>')
)


@settings(max_examples=250)
@given(
    any_pages,
    any_pages,
    st.lists(st.lists(steps, min_size=1, max_size=2), max_size=6),
    st.sampled_from([*EDITS]),
)
def test_a_callback_gets_what_it_would_without_vidas(old, new, chains, edit):
    site = SiteMonitor("shop.test", SiteState(), Run())
    for html in (old, old, new):
        plain = callback(
            HtmlResponse("http://shop.test/", body=html, encoding="utf-8"), chains, edit
        )
        assert watched(site, html, chains, edit) == plain
        site = after(site)
