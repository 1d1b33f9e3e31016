"""What the console says of a spider or an incident is what the next run will do."""

from parsel import Selector

from tests.support import shop
from tests.support.web import Reply
from vidas.monitor.baseline import Baseline
from vidas.store import baselines, quarantine, spiders
from vidas.store.database import Database
from vidas.words import squeeze


def text_of(response):
    return squeeze(Selector(response.text).xpath("string(//main)").get())


def test_items_in_quarantine_show_beside_a_healthy_run(project, web, client):
    web.pages = shop.pages(numbers=range(8))
    for _ in range(2):
        project.crawl(shop.Shop)
    with Database(project.state / "vidas.sqlite3").writing() as connection:
        ids = [quarantine.add(connection, 1, "{}", "", ["odd"]) for _ in range(7)]
        quarantine.release(connection, quarantine.chosen([1], ids[:1]))

    overview = text_of(client.get("/"))

    assert "1 spider has something to review" in overview
    assert "It has 6 items in quarantine" in overview
    assert project.ask("status")[0]["quarantined"] == 6


def test_accepting_an_outage_points_to_mute(project, web, client):
    for pages in (shop.pages(numbers=range(8)), {"/": Reply("Go away", 403)}):
        web.pages = pages
        project.crawl(shop.Shop)

    before = text_of(client.get("/incidents/1"))
    after = text_of(client.post("/incidents/1/accept", follow_redirects=True))

    for text in (before, after):
        assert "mute the incident" in text
        assert "new normal" not in text
        assert "takes this to be normal" not in text
    assert project.crawl(shop.Shop).verdict == "broken"


def test_an_incident_whose_queries_all_have_an_accepted_repair_is_corrected(project, web, client):
    for link in (shop.OLD_LINK, shop.NEW_LINK):
        web.pages = shop.pages(shop.OLD, link, numbers=range(12))
        project.crawl(shop.Shop, {"VIDAS_REPAIR": "suggest"})
    assert "Not mended" in text_of(client.get("/incidents/1"))

    project.vidas("repairs", "accept", 1)

    page = text_of(client.get("/incidents/1"))
    assert ("Corrected" in page, "Not mended" in page) == (True, False)
    assert "; corrected;" in project.vidas("incidents").stdout


def test_a_version_says_what_accepting_an_incident_changed(project, web, client):
    for design in (shop.OLD, shop.OLD, shop.OLD.replace('<p class="price">{price}</p>', "")):
        web.pages = shop.pages(design, numbers=range(12))
        project.crawl(shop.Shop)
    project.vidas("incidents", "accept", 1)

    changes = [version["changes"] for version in project.ask("baselines")]

    assert changes == [["learned anew: price", "dropped queries: css('p.price::text')"], [], [], []]
    assert "Learned anew: price." in text_of(client.get("/spiders/shop?tab=baselines"))


def test_the_versions_before_the_last_decisions_outlast_later_runs(url):
    database = Database(url)
    database.prepare()
    with database.writing() as connection:
        site = spiders.enrol_site(connection, spiders.enrol(connection, "p", "s"), "a.example")
        for version in range(1, 171):
            origin = "incident 1, accepted" if version % 20 == 0 else f"run {version}"
            baselines.add(connection, site, Baseline(), origin)
        kept = [record.version for record in baselines.records(connection, site)]

    assert kept == [*range(170, 160, -1), 159, 139, 119, 99, 79]
