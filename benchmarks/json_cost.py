"""What watching JSON costs: in a healthy crawl, and as one reply grows.

    python benchmarks/json_cost.py [crawl] [size]

crawl: the CPU time of whole processes that read 200 replies of 100 records on loopback, with vidas
against without, as the median of five alternating rounds. The spider parses with `response.json()`
in one row, and with `json.loads` in the other.

size: the CPU time and the peak memory of learning from one reply, of checking it, and of repairing
it, at 1 MB and at just under 10 MB. The spider takes only its first 100 records.
"""

import json
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

from crawl import Server

sys.path.insert(0, str(Path(__file__).parents[1]))

REPLIES, RECORDS = 200, 100
SPIDER = """
import json, scrapy

class Api(scrapy.Spider):
    name, start_urls = "api", [{url!r}]

    def parse(self, response):
        reply = {parse}
        for record in reply["items"]:
            yield {{
                "id": record["id"],
                "name": record["name"],
                "brand": record["brand"],
                "price": record["offer"]["price"],
                "in_stock": record["offer"]["available"],
                "tags": record["tags"],
            }}
        if reply["next"]:
            yield response.follow(reply["next"])
"""
FIRST_RECORDS = """
def parse(response):
    for record in response.json()["items"][:100]:
        yield {"id": record["id"], "name": record["name"], "price": record["offer"].get("price")}
"""


def record(number):
    chance = random.Random(number)

    def words(count):
        syllables = ("ba", "ren", "to", "mil", "ka", "dor", "vi", "lun", "so", "pet")
        return ["".join(chance.choices(syllables, k=3)) for _ in range(count)]

    return {
        "id": 100_000 + number,
        "name": " ".join(words(3)).title(),
        "brand": chance.choice(["Acme", "Norda", "Pilo", "Quill", "Rusk"]),
        "offer": {"price": round(chance.uniform(5, 90), 2), "available": chance.random() < 0.8},
        "tags": words(chance.randint(1, 3)),
        "summary": " ".join(words(12)),
        "image": f"/images/{number}.jpg",
        "rating": {"mean": chance.randint(10, 50) / 10, "votes": chance.randint(0, 400)},
    }


def cpu_of_crawl(folder, *, with_vidas):
    settings = dict.fromkeys(
        ("HTTPPROXY_ENABLED", "TELNETCONSOLE_ENABLED", "REMOTE_CONTROL_ENABLED"), 0
    )
    settings |= {"LOG_LEVEL": "INFO", "VIDAS_DIR": folder / "state"}
    settings["ADDONS"] = json.dumps({"vidas.Addon": 500} if with_vidas else {})
    command = [sys.executable, "-m", "scrapy", "runspider", "api.py", "-O", "items.jsonl"]
    command += [f"--set={key}={value}" for key, value in settings.items()]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    log = subprocess.run(command, cwd=folder, capture_output=True, text=True).stderr
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    is_sound = not with_vidas or "Verdict on api: healthy" in log or "api: learning" in log
    if f"'item_scraped_count': {REPLIES * RECORDS}" not in log or not is_sound:
        sys.exit(f"{log[-3000:]}\nThe crawl was not whole and healthy.")
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def crawls():
    server = Server()
    for parse in ("response.json()", "json.loads(response.text)"):
        with tempfile.TemporaryDirectory() as name:
            server.root = folder = Path(name)
            for page in range(REPLIES):
                items = [record(page * RECORDS + n) for n in range(RECORDS)]
                link = f"/{page + 1}.json" if page + 1 < REPLIES else None
                (folder / f"{page}.json").write_text(json.dumps({"items": items, "next": link}))
            url = server.url.replace("index.html", "0.json")
            (folder / "api.py").write_text(SPIDER.format(url=url, parse=parse))
            cpu_of_crawl(folder, with_vidas=True)
            rounds = [
                (cpu_of_crawl(folder, with_vidas=False), cpu_of_crawl(folder, with_vidas=True))
                for _ in range(5)
            ]
        ratios = [watched / plain for plain, watched in rounds]
        print(
            f"{parse}: {statistics.median(ratios):.2f} times plain Scrapy "
            f"({min(ratios):.2f} to {max(ratios):.2f}), which takes {min(rounds)[0]:.1f} s"
        )


def costs(text, measure):
    """What `measure` gives for a first run, a healthy one and a repaired one on this reply."""
    from tests.json.api import Api

    with tempfile.TemporaryDirectory() as folder:
        api = Api(Path(folder), FIRST_RECORDS)
        replies = {"learning": text, "healthy": text, "repaired": text.replace('"price"', '"cost"')}
        for verdict, reply in replies.items():
            cost, run = measure(api.crawl, reply)
            if run.verdict != verdict:
                sys.exit(f"The run was {run.verdict}, and not {verdict}.")
            yield cost


def seconds(call, reply):
    start = time.process_time()
    run = call(reply)
    return time.process_time() - start, run


def megabytes(call, reply):
    tracemalloc.start()
    run = call(reply)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6, run


def sizes():
    each = len(json.dumps([record(n) for n in range(1000)])) / 1000
    texts = [
        json.dumps({"items": [record(n) for n in range(int(size / each))]})
        for size in (1e5, 1e6, 9.9e6)
    ]
    list(costs(texts[0], seconds))  # This one pays for the imports.
    for text in texts[1:]:
        found = zip(costs(text, seconds), costs(text, megabytes))
        cells = (f"{took:.2f} s and {peak:.0f} MB" for took, peak in list(found))
        print(f"{len(text) / 1e6:.1f} MB, learning, healthy and repaired: {'; '.join(cells)}")


if __name__ == "__main__":
    for part in sys.argv[1:] or ["crawl", "size"]:
        {"crawl": crawls, "size": sizes}[part]()
