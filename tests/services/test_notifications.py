import io
import json
import logging
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from datetime import timedelta

import apprise
import pytest
from scrapy.settings import Settings

from tests.services.receivers import SECRET
from tests.support import shop
from tests.support.project import in_order
from tests.support.servers import free_port
from vidas.reporting import apprise_worker, notifications
from vidas.reporting.apprise_worker import Message
from vidas.store import outbox

OPENED, CLOSED = "shop: bad-values, broken (incident 1)", "shop: bad-values, closed (incident 1)"
HOSTILE = "<b>x</b> <!channel> @everyone ``` [a](http://b.example)"


@pytest.fixture
def instant(monkeypatch):
    """All that was sent to a target that is `up`, without the slow start of Apprise's process."""

    class Post(list):
        up = True

        def deliver(self, mail, seconds):
            self.extend(
                message.title.removeprefix("[vidas] ") for sent in mail.values() for message in sent
            )
            return {
                url: dict.fromkeys(range(len(sent)), "") if self.up else {0: "down"}
                for url, sent in mail.items()
            }

    monkeypatch.setattr(apprise_worker, "deliver", (post := Post()).deliver)
    monkeypatch.setenv("VIDAS_NOTIFY", "json://127.0.0.1")
    return post


def test_crawls_tell_of_an_incident_once_as_it_opens_and_once_as_it_closes(
    project, web, hook, mailbox
):
    addresses = f"{hook.address}, {mailbox.address}"
    settings = {"VIDAS_NOTIFY": addresses, "VIDAS_NOTIFY_TIMEOUT": 120, "LOG_LEVEL": "DEBUG"}
    crawls = []
    for design, status in [(shop.OLD, 200), (shop.NEW, 503), (shop.NEW, 200), (shop.OLD, 200)]:
        web.pages, hook.status = shop.pages(design), status
        crawls.append(project.crawl(shop.Shop, settings))

    assert [crawl.verdict for crawl in crawls] == ["learning", "repaired", "repaired", "healthy"]
    assert (in_order(crawls[1].items), crawls[1].errors) == (in_order(shop.products()), [])
    assert "Cannot notify target 1 of VIDAS_NOTIFY (json://...): HTTP status 503" in crawls[1].log
    assert hook.titles == [
        "shop: redesign, repaired (incident 1)",
        "shop: redesign, closed (incident 1)",
    ]
    assert [mail["Subject"] for mail in mailbox.received] == [
        f"[vidas] {title}" for title in hook.titles
    ]
    for payload in hook.received:
        for words in (
            "the site's markup has changed",
            "before  '$",
            "after   '$",
            "css('b.price-now::text')",
        ):
            assert words in payload["message"]
    assert SECRET not in "".join(crawl.log for crawl in crawls)
    assert [
        file for file in project.state.rglob("*.*") if SECRET.encode() in file.read_bytes()
    ] == []


@pytest.mark.parametrize(
    "words",
    [
        ("incidents", "accept", 1),
        ("incidents", "false-alarm", 1),
        ("baselines", "reset", "shop"),
        ("schedule", "shop", "--retire"),
    ],
)
def test_a_command_that_closes_an_incident_tells_of_it(store, instant, words):
    store.open()
    store.notify("json://127.0.0.1")

    assert store.vidas(*words).exit_code == 0

    assert instant == [OPENED, CLOSED]


def test_a_closing_waits_for_a_process_that_knows_the_address(store, instant, monkeypatch):
    store.open()
    store.notify("json://127.0.0.1/shop", spider="shop")
    monkeypatch.delenv("VIDAS_NOTIFY")
    store.vidas("incidents", "accept", 1)
    store.open("jobs")
    assert instant == [OPENED]

    store.notify("json://127.0.0.1/shop", spider="shop")

    assert instant == [OPENED, CLOSED]  # And the other spider's news is left to its own addresses.


def test_processes_that_send_at_once_send_each_once(each_store, hook):
    for number in range(4):
        each_store.open(f"shop{number}")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(each_store.notify, [hook.address] * 4))

    assert hook.titles == [
        f"shop{number}: bad-values, broken (incident {number + 1})" for number in range(4)
    ]


def test_what_a_killed_sender_had_claimed_is_sent_later(each_store, instant):
    each_store.open()
    recipient = notifications._recipient("json://127.0.0.1")
    with each_store.database.writing() as connection:
        outbox.address(connection, [recipient], None)
        outbox.claim(connection, recipient, timedelta(minutes=30))
    each_store.recover(1)

    each_store.notify("json://127.0.0.1")
    assert instant == []  # The closing does not overtake the opening.
    each_store.wait(hours=1)
    each_store.notify("json://127.0.0.1")
    assert instant == [OPENED.replace("broken", "over by now"), CLOSED]


def test_attempts_are_spaced_out_and_come_to_an_end(store, instant, caplog):
    store.open()
    instant.up = False

    for _ in range(5):
        store.notify("json://127.0.0.1")
    assert len(instant) == 2
    for _ in range(12):
        store.wait(hours=25)
        store.notify("json://127.0.0.1")

    assert (len(instant), caplog.text.count("1 notification given up")) == (10, 1)


def test_one_message_that_is_refused_holds_up_only_its_own_incident(store, hook):
    store.open()
    store.open("jobs")
    hook.status = lambda payload: 400 if "shop" in payload["title"] else 200
    store.notify(hook.address)
    store.recover(1)

    store.notify(hook.address)

    assert (hook.titles, hook.tries) == (["jobs: bad-values, broken (incident 2)"], 3)


def test_a_server_that_hangs_is_cut_off(store, hook, caplog):
    store.open()
    hook.status = None

    store.notify(f"{hook.address}?rto=600", timeout=3)

    assert "no answer in 3 seconds. 1 notification will be tried again" in caplog.text
    hook.status = 200
    store.notify(f"{hook.address}?rto=600")
    assert hook.titles == [OPENED]


def test_addresses_that_fail_spoil_no_other_and_give_no_secret_away(
    store, hook, caplog, monkeypatch
):
    caplog.set_level(logging.DEBUG)
    store.open()
    addresses = [f"jsno://{SECRET}", f"json://127.0.0.1:{free_port()}/{SECRET}", hook.address]

    store.notify(*addresses)
    notifications.notify(store.database, Settings({"VIDAS_NOTIFY": {"url": hook.address}}))
    monkeypatch.setenv("VIDAS_NOTIFY", "\n".join(addresses))
    monkeypatch.setenv("VIDAS_NOTIFY_TIMEOUT", "120")
    result = store.vidas("test-notify")

    assert hook.titles == [OPENED, "a test"]
    assert result.exit_code == 1
    assert result.stdout.splitlines() == [
        "Cannot notify target 1 of VIDAS_NOTIFY (jsno://...): Apprise cannot read the URL.",
        "Cannot notify target 2 of VIDAS_NOTIFY (json://...): the connection or the log-in failed.",
        "Sent to target 3 of VIDAS_NOTIFY (json://...).",
    ]
    assert "give them as a list" in caplog.text
    assert SECRET not in caplog.text + result.output


def test_scraped_text_stays_text(store, hook, mailbox):
    store.open(value=HOSTILE)

    store.notify(mailbox.address, f"{mailbox.address}&format=html", f"mmost://{hook.host}/token")

    mails = {
        (body := mail.get_body()).get_content_type(): body.get_content()
        for mail in mailbox.received
    }
    assert "<b>x</b>" in mails["text/plain"]
    assert ("&lt;b&gt;x" in mails["text/html"], "<b>" in mails["text/html"]) == (True, False)
    _, fenced, rest = hook.received[0]["text"].split("```")
    assert ("[a](http://b.example)" in fenced, "@everyone" in fenced, rest) == (True, False, "")


def test_scraped_text_stays_text_in_slack(hook, monkeypatch):
    """Slack's host is fixed in Apprise, so the worker runs here, where it can be replaced."""
    monkeypatch.setattr("apprise.plugins.slack.NotifySlack.webhook_url", f"http://{hook.host}")
    monkeypatch.setattr(logging.getLogger("apprise"), "handlers", [])
    task = [["slack://T1/B2/c3", [asdict(apprise_worker.Message("a title", HOSTILE, "failure"))]]]
    monkeypatch.setattr("sys.stdin", io.StringIO(json.dumps(task)))

    apprise_worker._main()

    (payload,) = hook.received
    assert payload["mrkdwn"] is False
    assert payload["attachments"][0]["text"].startswith("&lt;b&gt;x&lt;/b&gt; &lt;!channel&gt;")


def test_nothing_is_sent_of_a_muted_incident_or_of_one_that_is_long_over(store, instant):
    store.recover(store.open("jobs"))
    store.vidas("incidents", "mute", store.open())
    store.recover(2)
    store.open()

    store.notify("json://127.0.0.1")
    assert instant == []
    store.wait(days=2)
    store.notify("json://127.0.0.1")
    assert instant == ["shop: bad-values, broken (incident 3)"]


@pytest.mark.parametrize("decision", ["accept", "false-alarm"])
def test_settling_an_incident_ends_its_mute(store, instant, decision):
    store.vidas("incidents", "mute", store.open())
    store.vidas("incidents", decision, 1)
    store.open()

    store.notify("json://127.0.0.1")

    assert instant == ["shop: bad-values, broken (incident 2)"]


def test_status_tells_of_each_lapse_once(each_store, instant):
    store = each_store

    def news():
        instant.clear()
        assert [store.vidas("status", "--notify").stderr for _ in range(2)] == ["", ""]
        return instant

    store.run()
    store.vidas("schedule", "shop", "--every", "1d")
    assert news() == []
    for _ in range(2):
        store.wait(days=2)
        assert (store.vidas("status").exit_code, news()) == (3, ["shop: overdue"])
        store.run(hours_ago=1, ended=False)
        assert news() == ["shop: unfinished"]
        store.run(hours_ago=1, ended=False)
        assert news() == []
        store.run()
    store.run(verdict="unchecked")
    assert news() == ["shop: unchecked"]


def test_a_repaired_incident_that_turns_broken_is_reported_once(each_store, instant):
    each_store.open(mended=True)
    for mended in (True, False, False, True, False):
        each_store.notify("json://127.0.0.1")
        each_store.open(mended=mended, continues=1)
    each_store.recover(1)
    each_store.notify("json://127.0.0.1")

    states = ("repaired", "now broken", "closed")
    assert instant == [f"shop: bad-values, {state} (incident 1)" for state in states]


def test_an_incident_that_turns_broken_before_anyone_is_told_is_one_message(store, instant):
    store.open(mended=True)
    store.open(continues=1)

    store.notify("json://127.0.0.1")

    assert instant == [OPENED]


@pytest.mark.parametrize(
    ("url", "limit"), [("pover://user@token", 1024), ("tgram://123456789:abc/12", 4096)]
)
def test_a_long_message_is_cut_to_the_services_limit_with_the_advice_first(url, limit):
    service = apprise.Apprise.instantiate(url)  # Nothing is sent.
    long, short = (Message("Tea", f"{'cold ' * n}\n\nBoil it.", "info") for n in (2000, 20))

    cut = apprise_worker._fit(long, service)

    assert cut.body.startswith("Boil it.\n\ncold cold")
    assert limit - 50 < len(cut.title + cut.body) <= limit
    assert apprise_worker._fit(short, service) == short


def spoil_store(project):
    project.state.mkdir(exist_ok=True)
    (project.state / "vidas.sqlite3").write_bytes(b"This is no database. " * 100)


def test_a_crawl_tells_of_a_store_that_it_cannot_use(project, web, hook):
    spoil_store(project)
    web.pages = shop.pages(numbers=range(3))

    crawl = project.crawl(shop.Shop, {"VIDAS_NOTIFY": hook.address, "VIDAS_NOTIFY_TIMEOUT": 120})

    assert (crawl.verdict, len(crawl.errors), hook.titles) == ("unchecked", 1, ["shop: unchecked"])


def test_status_tells_of_a_store_that_it_cannot_use_until_that_has_arrived(project, instant):
    spoil_store(project)

    for is_up in (False, True, True):
        instant.up = is_up
        assert project.vidas("status", "--notify").exit_code == 1

    assert instant == ["the store is unusable"] * 2
