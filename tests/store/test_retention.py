"""The year of benchmarks/retention.py, in few runs and with limits as small."""

import asyncio
import json
import logging
import sys
from datetime import timedelta

import pytest

from benchmarks import retention
from vidas.crawl import quarantine
from vidas.reporting import alarm_log
from vidas.store.forms import reclustering
from vidas.store.forms import retention as of_forms

DAYS = {
    "troubles come and go": ("healthy", "renamed", "healthy", "blocked", "healthy", "no prices"),
    "one incident never ends": ("renamed",),
}


def _live_a_year(folder, day):
    logging.disable()
    for name, module in sys.modules.items():
        for constant in vars(module) if name.startswith("vidas.store.") else ():
            if constant.endswith("_KEPT") and isinstance(getattr(module, constant), int):
                setattr(module, constant, 2)
    alarm_log.MAX_BYTES, quarantine.MAX_ITEMS = 500, 15
    of_forms._LONG_UNSEEN, reclustering._DUE_COUNT = timedelta(days=1), 1
    year = retention.live_a_year(folder / "state", 24, day, forms=len(day) > 1)
    (folder / "year.json").write_text(json.dumps(asyncio.run(year)))


@pytest.mark.parametrize("day", DAYS.values(), ids=DAYS)
def test_nothing_keeps_growing(project, day):
    project.run(_live_a_year, day)

    (*_, third, fourth), verdicts = json.loads((project.folder / "year.json").read_text())
    assert (verdicts["repaired"] >= 4, "unchecked" in verdicts) == (True, False)
    # Steady growth would add a third.
    assert {
        what for what in fourth if "bytes" not in what and fourth[what] > 1.1 * third[what]
    } == set()
    assert fourth["alarms.jsonl, bytes"] < 3000
