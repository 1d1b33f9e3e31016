"""How the console's answers slow down as the store grows: ``python benchmarks/console.py``.

Both stores start as the demo's, with its real incident. Invented spiders, runs and incidents are
added to them.
"""

import argparse
import json
import random
import shutil
import statistics
import tempfile
import time
from datetime import timedelta
from pathlib import Path

from scrapy.settings import Settings

from vidas.console.access import Access
from vidas.console.app import create_app
from vidas.demo.run import run_demo
from vidas.monitor.alarms import Finding
from vidas.monitor.incidents import Cause, Group
from vidas.store import incidents
from vidas.store.database import Database, insert, system_time
from vidas.store.schema import runs, sites, spiders
from vidas.verify.alarm import Alarm, Example, Symptom

SIZES = {"small": (50, 20), "large": (500, 200)}
FIELDS = (
    "title",
    "price",
    "brand",
    "rating",
    "stock",
    "image",
    "seller.name",
    "seller.city",
    "sku",
    "reviews",
)
PATHS = (
    "/",
    "/?show=attention",
    "/spiders/shop-007",
    "/spiders/shop-007?tab=runs",
    "/incidents?state=all",
    "/incidents/1",
    "/incidents/1/changes/1/new",
    "/api/status",
    "/api/incidents?state=all",
    "/metrics",
)


def fill(database, spider_count, run_count):
    """Hourly spiders. One in eight is broken, and each has had an incident in every twenty runs."""
    chance = random.Random(1)
    with database.writing() as connection:
        for number in range(spider_count):
            spider = insert(connection, spiders, project="shops", name=f"shop-{number:03}")
            site = insert(connection, sites, spider_id=spider, domain=f"shop-{number:03}.example")
            is_broken = number % 8 == 7
            connection.execute(
                runs.insert(), list(invent_runs(chance, spider, run_count, is_broken))
            )
            incidents.close(
                connection,
                site,
                [incidents.save(connection, site, LOSS) for _ in range(run_count // 20)],
            )
            if is_broken:
                incidents.save(connection, site, LOSS)


LOSS = Group(
    Cause.FIELD_GONE,
    (
        Finding(
            alarm=Alarm(
                field="price",
                symptom=Symptom.EMPTY,
                reason="is empty in 48 of 50 items; it was always filled",
                share=0.96,
                before=("$4.50", "$12.99"),
                after=(Example("", "https://shop.example/1"),),
            ),
            subject="field dict: price",
            fields=("price",),
        ),
    ),
)


def invent_runs(chance, spider, count, is_broken):
    size, last = chance.randint(40, 9000), system_time() - timedelta(minutes=chance.randint(6, 50))
    usual = {field: chance.choice((1, 1, 1, 0.8, 0.4)) for field in FIELDS}
    for age in reversed(range(count)):
        start, is_bad = last - timedelta(hours=age), is_broken and age < 3
        fills = {
            field: 1 if share == 1 else round(chance.gauss(share, 0.03), 3)
            for field, share in usual.items()
        }
        yield {
            "spider_id": spider,
            "started_at": start,
            **dict.fromkeys(
                ("ended_at", "seen_at"), start + timedelta(seconds=chance.randint(100, 300))
            ),
            "verdict": "broken" if is_bad else "healthy",
            "reason": "finished",
            "items": int(size * chance.uniform(0.85, 1)),
            "fills": json.dumps(fills | ({"price": 0.04} if is_bad else {})),
        }


def cost(client, path):
    """The median CPU time of a request, in milliseconds."""
    times = []
    for _ in range(9):
        start = time.process_time()
        assert client.get(path).status_code == 200, path
        times.append(1000 * (time.process_time() - start))
    return statistics.median(times[2:])


def main():
    argparse.ArgumentParser(description=__doc__).parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        list(run_demo(Path(scratch, "demo")))
        clients = []
        for name, size in SIZES.items():
            database = Database(
                shutil.copy(Path(scratch, "demo", "vidas.sqlite3"), Path(scratch, name))
            )
            fill(database, *size)
            clients.append(create_app(database, Settings(), Access()).test_client())
        headings = [f"{count} spiders, {count * each:,} runs" for count, each in SIZES.values()]
        print(f"| Address | {' | '.join(headings)} | Ratio |\n| --- | ---: | ---: | ---: |")
        for path in PATHS:
            small, large = (cost(client, path) for client in clients)
            print(f"| `{path}` | {small:.0f} ms | {large:.0f} ms | {large / small:.1f} |")


if __name__ == "__main__":
    main()
