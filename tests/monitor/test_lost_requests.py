"""When requests lost to redirects and filters are an alarm, and with which cause."""

from dataclasses import replace

import pytest

from tests.monitor.summaries import BASELINE, SIZE, ended, site
from vidas.monitor.lost_requests import Loss, LostRequests
from vidas.monitor.run import Run

SHOP = "http://shop.example"
COUNTED = replace(BASELINE, counts={"": (replace(SIZE, lost={}),)})


def losing(loss, target, number, **counts):
    summary = site(**counts)
    for n in range(number):
        summary.traffic.lost.note(loss, target.format(n), f"{SHOP}/p/{n}")
    return summary


def causes(summary, baseline=COUNTED, **facts):
    return " ".join(group.cause for group in ended(summary, baseline=baseline, **facts).groups)


@pytest.mark.parametrize(
    ("loss", "target", "number", "items", "expected"),
    [
        (Loss.LOOP, SHOP + "/p/{}", 6, 190, "moved"),
        (Loss.LOOP, SHOP + "/p/{}", 1, 190, ""),
        (Loss.OFFSITE, "http://new.example/p/{}", 6, 190, "moved"),
        (Loss.DUPLICATE, SHOP + "/account/sign-in", 6, 190, "blocked"),
        (Loss.DUPLICATE, SHOP, 6, 150, "moved"),
        (Loss.DUPLICATE, SHOP + "/goods/{}", 6, 200, ""),
        (Loss.ELSEWHERE, SHOP + "/goods/{}", 20, 200, ""),
        (Loss.ELSEWHERE, SHOP + "/goods/{}", 20, 0, "moved"),
        (Loss.ELSEWHERE, "https://shop.example/p/{}/", 20, 0, "pagination"),
        (Loss.OFFSITE_LINK, "http://ads.example/{}", 50, 200, ""),
        (Loss.OFFSITE_LINK, "http://new.example/{}", 50, 20, "moved"),
        (Loss.UNMATCHED_URL, SHOP + "/blog/{}", 50, 200, ""),
        (Loss.UNMATCHED_URL, SHOP + "/goods/{}", 50, 20, "moved"),
        (Loss.UNMATCHED_URL, "http://[{}", 50, 20, "pagination"),
    ],
)
def test_new_losses(loss, target, number, items, expected):
    assert causes(losing(loss, target, number, items=items)) == expected


def test_losses_that_the_spider_always_had_explain_nothing():
    usual = losing(Loss.OFFSITE, "http://partner.example/{}", 8)
    baseline = ended(usual, baseline=None).baseline

    assert causes(usual, baseline) == ""
    assert causes(losing(Loss.OFFSITE, "http://partner.example/{}", 8, items=20), baseline) == (
        "pagination"
    )


def test_a_baseline_that_never_counted_losses_learns_them_first():
    summary = losing(Loss.OFFSITE, "http://partner.example/{}", 8)

    assert causes(summary, BASELINE) == ""
    assert ended(summary).baseline.counts[""][-1].lost == summary.traffic.lost.counts != {}


def test_a_first_run_that_reaches_no_page_is_broken():
    assert causes(losing(Loss.LOOP, SHOP, 1, items=0, requests=0), None) == "moved"


def test_an_edit_may_narrow_the_domains():
    summary = losing(Loss.OFFSITE_LINK, "http://new.example/{}", 50, items=20)

    assert causes(summary, run=Run(code="edited")) == ""


def test_counts_are_bounded_and_add_up_over_workers():
    lost = LostRequests()
    for n in range(1000):
        lost.note(Loss.OFFSITE_LINK, f"http://host{n}.example/", SHOP)

    counts = (lost + lost).counts

    assert (len(counts), sum(counts.values())) == (31, 2000)
