"""The time limit of a review, and pages of XML."""

import itertools

import pytest
from scrapy import Spider
from scrapy.http import HtmlResponse, XmlResponse

from tests.crawl.test_properties import after, watching
from tests.support import shop
from vidas.crawl.review_clock import ReviewClock
from vidas.crawl.selectors import is_recordable, page_of
from vidas.documents.page import Page
from vidas.monitor.run import Run, SiteState
from vidas.monitor.site import SiteMonitor

FEED = "<feed><Item id='1'><unitPrice>4</unitPrice><br>Tea<![CDATA[ & <jam>]]></br></Item></feed>"


def response_of(number, design=shop.OLD):
    html = shop.framed(design.format(**shop.product(number)))
    return HtmlResponse(f"http://shop.test/{number}", body=html, encoding="utf-8")


def check(monitor, number):
    response = response_of(number, shop.NEW)
    return monitor.check(Page(response.text, response.url))


@pytest.fixture
def monitor():
    """The monitor of a callback that has met eight redesigned pages."""
    site = SiteMonitor("shop.test", SiteState(), Run())
    for response in map(response_of, range(8)):
        with watching(site, response):
            shop.extract(response)
    monitor = after(site).callback("parse")
    for number in range(8):
        check(monitor, number)
    return monitor


@pytest.mark.parametrize(
    ("seconds", "is_stopping", "ticks"), [(40, False, 40), (10**6, True, 6), (3, True, 3)]
)
def test_a_review_ends_at_its_limit_or_soon_after_the_crawl(
    monitor, caplog, seconds, is_stopping, ticks
):
    times = itertools.count()
    clock = ReviewClock(seconds, lambda: is_stopping, times.__next__)

    result = clock.run(monitor.take_job().review)

    assert (result.was_stopped, result.repairs) == (True, ())
    assert ticks <= next(times) <= ticks + 3
    assert "was stopped after" in caplog.text


def test_a_review_within_its_limit_makes_its_repairs(monitor, caplog):
    result = ReviewClock(1, lambda: False, lambda: 0).run(monitor.take_job().review)

    assert (len(result.repairs), caplog.text) == (3, "")


def test_a_review_that_was_stopped_is_not_repeated(monitor):
    job = monitor.take_job()

    monitor.adopt(job, job.review(lambda: True))

    assert all(check(monitor, number).anomalies for number in range(8, 60))
    assert monitor.take_job() is None


@pytest.mark.parametrize(
    ("kind", "body", "root"),
    [
        (XmlResponse, FEED, "feed"),
        (XmlResponse, f"\n<?xml version='1.0' encoding='utf-8'?>{FEED}", "feed"),
        (HtmlResponse, f"<?xml version='1.0'?>{FEED}", "html"),
    ],
)
def test_a_copy_of_a_page_is_parsed_as_its_response_is(kind, body, root):
    page = page_of(kind("http://shop.test/", body=body, encoding="utf-8"), Spider)

    assert page.root.tag == Page(page.html).root.tag == root


def test_xhtml_that_is_served_as_xml_is_left_alone():
    assert not is_recordable(XmlResponse("http://shop.test/", body=b"<html><p/></html>"))


@pytest.mark.parametrize(
    "probe",
    [
        lambda r: r.css("Item unitPrice::text").getall(),
        lambda r: r.css("item, br").getall(),
        lambda r: [(hit.type, hit.xpath("br").get(), hit.attrib) for hit in r.xpath("//Item")],
        lambda r: [hit.type for hit in r.xpath("//text()")],
        lambda r: (r.css("br").drop(), r.xpath("//Item").get()),
        lambda r: r.xpath("//br/text()").get() is not None and r.selector.type,
    ],
)
def test_watched_xml_gives_what_plain_xml_does(probe):
    site = SiteMonitor("shop.test", SiteState(), Run())
    for _ in ("new queries", "known queries"):
        plain, watched = (XmlResponse("http://shop.test/", body=FEED.encode()) for _ in range(2))
        with watching(site, watched):
            assert probe(watched) == probe(plain)
        site = after(site)
