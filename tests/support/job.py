"""`vidas crawl` as a scheduler runs it: in a project and its own process, for its exit code."""

import json
import os
import signal
import sys
import tempfile
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from tests.support.project import PROCESSES, QUIET, in_order
from vidas.cli import main

_SPIDER = """
from tests.support import shop

class Spider(shop.Shop):
    pass
"""


@dataclass
class Result:
    exit_code: int
    items: list
    log: str

    @property
    def errors(self):
        return [line for line in self.log.splitlines() if "] ERROR: " in line]


class Job:
    """A crawl of the shop, which starts at once. It runs inside the context managers `within`."""

    def __init__(self, project, *within, **settings):
        self._folder = Path(tempfile.mkdtemp(dir=project.folder))
        defaults = {
            "ADDONS": {"vidas.Addon": 500},
            "SPIDER_MODULES": ["spider"],
            "LOG_LEVEL": "INFO",
        }
        defaults |= {"VIDAS_DIR": str(project.state), "VIDAS_STORE": project.store}
        lines = [f"{name} = {value!r}\n" for name, value in (QUIET | defaults | settings).items()]
        (self._folder / "settings.py").write_text("".join(lines))
        (self._folder / "scrapy.cfg").write_text("[settings]\ndefault = settings\n")
        (self._folder / "spider.py").write_text(_SPIDER)
        self.process = PROCESSES.Process(
            target=_run, args=(self._folder, project.web.url, within), daemon=True
        )
        self.process.start()

    def kill(self):
        if self.process.is_alive():
            os.kill(self.process.pid, signal.SIGKILL)

    def result(self):
        self.process.join(240)
        if self.process.is_alive():
            self.kill()
            raise AssertionError("the crawl hangs")
        feed, log = (path.read_text() if path.exists() else "" for path in self._files())
        items = [json.loads(line) for line in feed.split("\n")[:-1]]
        return Result(self.process.exitcode, in_order(items), log)

    def _files(self):
        return self._folder / "items.jsonl", self._folder / "output.txt"


def _run(folder, url, within):
    os.chdir(folder)
    sys.path.insert(0, str(folder))
    os.environ["SCRAPY_SETTINGS_MODULE"] = "settings"
    with open("output.txt", "w") as output:
        os.dup2(output.fileno(), 1)
        os.dup2(output.fileno(), 2)
    with ExitStack() as stack:
        for context in within:
            stack.enter_context(context)
        sys.argv = ["vidas", "crawl", "shop", "-a", f"_url={url}", "-O", "items.jsonl"]
        main()
