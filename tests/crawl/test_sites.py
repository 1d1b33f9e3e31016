"""A spider whose sites change, or are more than are watched."""

import scrapy

from tests.services.store import Store
from tests.support import shop

ONE = {"VIDAS_MAX_SITES": 1, "CONCURRENT_REQUESTS": 1}


class Roaming(shop.Shop):
    """Visits the one shop under each of the names in `_sites`, in that order."""

    async def start(self):
        for place, site in enumerate(self._sites):
            yield scrapy.Request(
                f"{self._url}/", meta={"vidas_site": site}, priority=-place, dont_filter=True
            )


def remembered(project):
    return sorted({baseline["site"] for baseline in project.ask("baselines")})


def test_a_spider_that_moves_on_is_watched_again_and_its_old_sites_are_forgotten(project, web, url):
    project.store, web.pages = url, shop.pages()

    def crawl(site):
        done = project.crawl(Roaming, ONE, _sites=[site])
        return (
            done.verdict,
            done.stats["vidas/items_checked"],
            done.log.count("Forgot 1 site, such as a:"),
        )

    assert [crawl(site) for site in "abb"] == [
        ("learning", 24, 0),
        ("learning", 0, 0),
        ("learning", 24, 0),
    ]
    Store(project).wait(minutes=1)
    assert [crawl(site) for site in "ccc"] == [
        ("learning", 0, 0),
        ("learning", 24, 1),
        ("healthy", 24, 0),
    ]
    assert (remembered(project), project.incidents()) == (["b", "c"], [])
    assert len(list(project.state.rglob("*.joblib"))) == 2


def test_a_broad_crawl_keeps_to_the_sites_that_it_watched_last_time(project, web):
    web.pages = shop.pages()
    project.crawl(Roaming, ONE, _sites="a")

    crawl = project.crawl(Roaming, ONE, _sites="ba")

    assert ("b is not one of them" in crawl.log, remembered(project)) == (True, ["a"])
