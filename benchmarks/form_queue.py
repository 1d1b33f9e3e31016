"""Measure how long an answer takes in the console's queue of ambiguous fields.

python benchmarks/form_queue.py [--sizes 200 2000] [--answers 20] [--corrected 100]

Each store is filled with made-up forms, of which some are already corrected. An answer is the POST
and the page that follows it. Times are by the clock, since the console classifies the other forms
in the background meanwhile. Answers come at once and after a pause by turns.
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

from form_search import fill
from made_up_forms import Web
from parsel import Selector
from scrapy.settings import Settings

from vidas.console.access import Access
from vidas.console.app import create_app
from vidas.services.forms.service import FormService
from vidas.store.database import Database

PAUSE = 1.5


def build(path, size, corrected):
    web = Web()
    (database := Database(path)).prepare()
    with database.writing() as connection:
        fill(connection, [web.form() for _ in range(size)])
    service = FormService(database)
    service.recluster()
    for id in range(1, corrected + 1):
        service.label_field(id, 1, f"type {id % 20}")
    service.infer()
    return database


def answer_times(database, count):
    client = create_app(database, Settings(), Access()).test_client()
    client.environ_base["HTTP_ORIGIN"] = "http://localhost"
    page, clock, cpu = client.get("/forms/doubts"), [], []
    for number in range(count + 1):
        form = Selector(page.text).css("tbody form:has(button[name=type])")[0]
        data = {each.attrib["name"]: each.attrib["value"] for each in form.css("[name]")}
        time.sleep(PAUSE * (number % 2))
        start, start_cpu = time.perf_counter(), time.process_time()
        page = client.post(form.attrib["action"], data=data, follow_redirects=True)
        clock.append(1000 * (time.perf_counter() - start))
        cpu.append(1000 * (time.process_time() - start_cpu))
        assert 'id="answered"' in page.text
    while "still working" in client.get("/forms/doubts").text:
        time.sleep(10)  # The background must not slow the next store's answers.
    return {
        "first answer, ms": clock[0],
        "median of the rest, ms": statistics.median(clock[1:]),
        "slowest of the rest, ms": max(clock[1:]),
        "median CPU time, ms": statistics.median(cpu[1:]),
    }


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--sizes", type=int, nargs="+", default=[200, 2000])
    parser.add_argument("--answers", type=int, default=20)
    parser.add_argument("--corrected", type=int, default=100)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        columns = [
            answer_times(
                build(Path(scratch, f"{size}.db"), size, arguments.corrected), arguments.answers
            )
            for size in arguments.sizes
        ]
    print(f"{'forms':26}", *(f"{size:8,}" for size in arguments.sizes))
    for name in columns[0]:
        values = [column[name] for column in columns]
        print(
            f"{name:26}", *(f"{value:8,.0f}" for value in values), f"{values[-1] / values[0]:6.2f}x"
        )


if __name__ == "__main__":
    main()
