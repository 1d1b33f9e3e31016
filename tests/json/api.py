"""Runs of a spider over a JSON API, through the real monitors and store but with no engine."""

import ast
import json
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from types import SimpleNamespace

from scrapy import Request
from scrapy.http import HtmlResponse, TextResponse

from tests.monitor.history import DOMAIN, History
from vidas.crawl.error_boundary import ErrorBoundary
from vidas.crawl.json_watcher import JsonWatcher, json_recorder_of
from vidas.crawl.limits import LimitLog
from vidas.monitor.repairs import Mode
from vidas.monitor.run import Run
from vidas.monitor.site import SiteMonitor
from vidas.verify.alarm import Symptom
from vidas.verify.items import flatten

ROOT = f"http://{DOMAIN}"
SPIDER = """
def parse(response):
    data = response.json()
    for record in data["items"]:
        yield {"id": record["id"], "name": record.get("name"), "price": record.get("price")}
    if cursor := data.get("next_cursor"):
        yield response.follow(f"/api?cursor={cursor}")
"""
_WORDS = "Amber Birch Cedar Delta Ember Fjord Grove Heath Inlet Jade"
_THINGS = "Lamp Mug Chair Desk Rug Vase Clock Shelf Bowl Stool"


def products(count=30, start=0):
    return [
        {
            "id": 1000 + n,
            "name": f"{_WORDS.split()[n % 10]} {_THINGS.split()[n // 10 % 10]}",
            "price": f"{8 + n * 37 % 83}.{10 + n * 13 % 90}",
        }
        for n in range(start, start + count)
    ]


def renamed(records, **names):
    return [{names.get(key, key): value for key, value in record.items()} for record in records]


@dataclass
class Outcome:
    items: list
    verdict: str
    requests: list
    #: The responses that the callback got, and those that the API sent.
    given: list
    sent: list


class _Buffer:
    """Reviews a held document at once, as the real one does when no other is coming."""

    async def pass_through(self, monitor, check):
        if monitor.should_hold(check) and (job := monitor.take_job()):
            monitor.adopt(job, job.review())
            check = monitor.check_again(check)
        monitor.trials.join(check)
        return check


def _response(request, reply):
    body = reply if isinstance(reply, str | bytes) else json.dumps(reply)
    kind = HtmlResponse if body[:1] == "<" else TextResponse
    return kind(request.url, body=body, encoding="utf-8", request=request)


def _callback(source):
    names = {"json": json, "Request": Request}
    exec(source, names)
    return names["parse"]


def plain_feed(source, reply):
    """The items that plain Scrapy gets from one reply."""
    items = []
    with suppress(Exception):
        items.extend(_callback(source)(_response(Request(f"{ROOT}/api"), reply)))
    return items


class Api(History):
    def __init__(self, folder, spider=SPIDER):
        super().__init__(folder)
        self.spider = spider

    def crawl(self, replies, *, mode=Mode.APPLY, starts=("/api",)):
        """`replies` is the one reply, or a function from a request to its reply."""
        recorder, state = self.start()
        facts = {"code": self.spider, "mode": mode}
        run = Run(modules=(ast.parse(self.spider),), files=("spider.py",), **facts)
        site, watcher = SiteMonitor(DOMAIN, state, run), JsonWatcher(ErrorBoundary(), LimitLog())
        session, parse = SimpleNamespace(spider=None, buffer=_Buffer()), _callback(self.spider)
        outcome, queue = Outcome([], "", [], [], []), deque(Request(ROOT + s) for s in starts)
        while queue and len(outcome.requests) < 200:
            request = queue.popleft()
            site.traffic.requests += 1
            sent = _response(request, replies(request) if callable(replies) else replies)
            try:
                watcher.watch(session, site, request, sent).send(None)
            except StopIteration as done:
                given = done.value
            outcome.requests.append(request.url.removeprefix(ROOT))
            outcome.sent.append(sent)
            outcome.given.append(given)
            queue += self._call(parse, given, site, outcome.items)
        for monitor in site.monitors.values():
            if job := monitor.take_job(is_last=True):
                monitor.adopt(job, job.review())
        outcome.verdict = self.finish(recorder, site.summary(), **facts)
        return outcome

    def _call(self, parse, response, site, items):
        recorder, error, requests = json_recorder_of(response, forget=True), "", []
        outputs = []
        try:
            outputs.extend(parse(response))
        except Exception as raised:
            error = repr(raised)
            site.traffic.note(Symptom.RAISED, error, response.url)
        for output in outputs:
            if isinstance(output, Request):
                requests.append(output)
                if recorder:
                    recorder.note_request(output)
            else:
                if recorder:
                    recorder.note_item(output, lambda: "item")
                site.add_item("item", flatten(output), response.url)
                items.append(output)
        if recorder:
            recorder.end(error)
        return requests

    def causes(self):
        return [cause for cause, _ in self.incidents()]

    def repairs(self):
        return {(r["query"], r["replacement"], r["state"]) for r in self.ask("repairs")}
