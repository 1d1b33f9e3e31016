"""A project deployed on a real Scrapyd, whose three jobs share one crawl through a real Redis."""

import io
import json
import os
import signal
import subprocess
import sys
import threading
import zipfile
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import pytest
from redis import Redis

from tests.support import shop
from tests.support.project import QUIET, in_order
from tests.support.servers import free_port, wait_for_port
from tests.support.waiting import wait_for

NUMBERS = range(60)
AT_ONCE = 4
SPIDER = """
from scrapy.exceptions import DontCloseSpider
from scrapy_redis.spiders import RedisSpider


class Shop(RedisSpider):
    name = "shop"

    def parse(self, response):
        yield from response.follow_all(css="a.item", callback=self.parse_item)

    def parse_item(self, response):
        yield {
            "name": response.css("h1.name::text").get(),
            "price": response.css("p.price::text").get(),
            "maker": response.css("a.maker::text").get(),
        }

    def spider_idle(self):
        # MAX_IDLE_TIME_BEFORE_CLOSE would depend on how fast the machine is.
        self.schedule_next_requests()
        if not self.server.exists("done"):
            raise DontCloseSpider
"""


class Scrapyd:
    def __init__(self, folder, port):
        self.folder = folder
        self._url = f"http://127.0.0.1:{port}"

    def ask(self, service, **form):
        body = urlencode(form).encode() if form else None
        with build_opener(ProxyHandler({})).open(f"{self._url}/{service}.json", body) as response:
            answer = json.load(response)
        assert answer["status"] == "ok", answer
        return answer

    def deploy(self, settings):
        file = io.BytesIO()
        settings = settings | {"BOT_NAME": "store", "SPIDER_MODULES": ["store.spider"]}
        with zipfile.ZipFile(file, "w") as egg:
            egg.writestr("store/__init__.py", "")
            egg.writestr("store/spider.py", SPIDER)
            egg.writestr(
                "store/settings.py",
                "\n".join(f"{name} = {value!r}" for name, value in settings.items()),
            )
            egg.writestr("EGG-INFO/PKG-INFO", "Metadata-Version: 1.0\nName: store\nVersion: 1\n")
            egg.writestr("EGG-INFO/entry_points.txt", "[scrapy]\nsettings = store.settings\n")
        self.ask("addversion", project="store", version="1", egg=file.getvalue())

    def running(self):
        return {job["id"]: job["pid"] for job in self.ask("listjobs")["running"]}

    def read(self, kind, job):
        return "".join(path.read_text() for path in self.folder.glob(f"{kind}/store/shop/{job}.*"))


@pytest.fixture
def scrapyd(tmp_path):
    port, folder = free_port(), tmp_path / "scrapyd"
    folder.mkdir()
    (folder / "scrapyd.conf").write_text(
        f"[scrapyd]\nhttp_port = {port}\npoll_interval = 0.2\nitems_dir = items\n"
        "max_proc = 3\njobs_to_keep = 9\n"
    )
    command = [sys.executable, "-m", "scrapyd", "--pidfile=", "--logfile=scrapyd.log"]
    with subprocess.Popen(command, cwd=folder, start_new_session=True) as server:
        try:
            wait_for_port(port, server)
            yield Scrapyd(folder, port)
        finally:
            os.killpg(server.pid, signal.SIGKILL)


def test_three_workers_give_one_run_one_incident_and_one_notification_though_one_is_killed(
    scrapyd, project, web, redis, postgresql_url
):
    project.store, queue = postgresql_url, Redis.from_url(redis)
    scrapyd.deploy(
        QUIET
        | {
            "ADDONS": {"vidas.Addon": 500},
            "VIDAS_STORE": project.store,
            "VIDAS_DIR": str(project.state),
        }
        | {"VIDAS_NOTIFY": f"json://127.0.0.1:{web.server_port}/hook", "LOG_LEVEL": "INFO"}
        | {
            "SCHEDULER": "scrapy_redis.scheduler.Scheduler",
            "SCHEDULER_PERSIST": True,
            "REDIS_URL": redis,
        }
        | {"DUPEFILTER_CLASS": "scrapy_redis.dupefilter.RFPDupeFilter"}
        | {"CONCURRENT_REQUESTS": AT_ONCE, "CONCURRENT_REQUESTS_PER_DOMAIN": AT_ONCE}
    )

    def asked():
        return sum(request.startswith("GET /item/") for request in web.requests)

    def crawl(design, *, kill=False):
        queue.flushall()
        web.requests.clear()
        is_open = threading.Event()
        pages = shop.pages(design, numbers=NUMBERS)
        web.pages = {
            path: lambda page=page: is_open.wait(150) and page for path, page in pages.items()
        }
        web.pages |= {"/": pages["/"], "/hook": "Thanks"}
        jobs = [scrapyd.ask("schedule", project="store", spider="shop")["jobid"] for _ in range(3)]
        wait_for(lambda: all("store at" in scrapyd.read("logs", job) for job in jobs))
        queue.lpush("shop:start_urls", json.dumps({"url": f"{web.url}/"}))
        wait_for(lambda: asked() == 3 * AT_ONCE)  # Each has taken its fill.
        if kill:
            os.kill(scrapyd.running()[jobs.pop()], signal.SIGKILL)
        is_open.set()
        queue.set("done", 1)
        wait_for(lambda: not scrapyd.running())
        return in_order(
            json.loads(line) for job in jobs for line in scrapyd.read("items", job).splitlines()
        )

    def status():
        return [
            (s["project"], s["verdict"], s["reason"], s["items"]) for s in project.ask("status")
        ]

    everything = in_order(shop.products(NUMBERS))
    assert crawl(shop.OLD) == everything
    assert status() == [("store", "learning", "finished", 60)]

    items = crawl(shop.NEW, kill=True)

    assert (
        len(items) == 60 - AT_ONCE
    )  # scrapy-redis does not hand out again what a worker had taken.
    assert all(item in everything for item in items)
    assert status() == [("store", "unfinished", "1 of 3 workers died", 60 - AT_ONCE)]
    [incident] = project.ask("incidents")
    assert (incident["cause"], incident["mended"]) == ("redesign", True)
    assert {repair["source"].partition(":")[0] for repair in incident["repairs"]} == {
        "store/spider.py"
    }
    assert len([request for request in web.requests if request.startswith("POST /hook")]) == 1
    assert len(project.ask("baselines")) == 1
