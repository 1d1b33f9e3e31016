"""Running a scenario: each crawl and command is a fork of the preloaded server."""

import json
import os
import re
import runpy
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path
from subprocess import CompletedProcess

from tests.scenarios.server import Server
from tests.support.project import PROCESSES, in_order


@dataclass
class Run:
    """One crawl of a scenario, and the commands that followed it."""

    items: list
    stats: dict
    #: This run's lines of alarms.jsonl.
    alarms: list
    requests: list
    log: str
    #: A `CompletedProcess` for each command.
    commands: list
    #: The project's folder. The store is in its `state`.
    folder: Path

    @property
    def verdict(self):
        return self.stats.get("vidas/verdict")

    @property
    def quiet(self):
        return self.verdict in ("learning", "healthy") and not self.alarms

    @property
    def causes(self):
        """One for each incident."""
        return list({alarm["incident"]: alarm["cause"] for alarm in self.alarms}.values())

    @property
    def fields(self):
        return {alarm["field"] for alarm in self.alarms if alarm["field"]}

    @property
    def report(self):
        """What vidas said at the end: the log entry that begins "Verdict on"."""
        return re.split(r"\n\d{4}-\d\d-\d\d \d", self.log.partition("Verdict on")[2])[0]

    def exported(self, items):
        """Return whether the feed holds exactly these items, in any order."""
        ours, theirs = (json.dumps(in_order(side), sort_keys=True) for side in (self.items, items))
        return ours == theirs


class Scenario:
    """A scenario's file, and the `runs` made of it so far."""

    def __init__(self, path):
        self.path = path
        self.runs = []
        self._case = runpy.run_path(str(path))

    def play(self, folder):
        """Make the crawls in the empty `folder`, then the scenario's own check."""
        (folder / "scrapy.cfg").write_text("[settings]\ndefault = conf\n")
        shutil.copyfile(Path(__file__).with_name("project_settings.py"), folder / "conf.py")
        shutil.copyfile(self.path, folder / "case.py")
        with Server(self._case["site"]) as server:
            for step in self._case["RUNS"]:
                step = step if isinstance(step, dict) else {"version": step}
                self.runs.append(_crawl(server, folder, step))
        self._case["check"](self.runs)


def _crawl(server, folder, step):
    server.version, server.requests = step["version"], []
    for name, text in step.get("files", {}).items():
        (folder / name).write_text(text, "utf-8")
    if edit := step.get("edit"):
        source = folder / "case.py"
        source.write_text(source.read_text("utf-8").replace(*edit, 1), "utf-8")
    feed, stats, alarms = (
        folder / name for name in ("items.jsonl", "stats.json", "state/alarms.jsonl")
    )
    feed.unlink(missing_ok=True)
    stats.unlink(missing_ok=True)
    environment = {
        "SITE": server.url,
        "VIDAS_DIR": str(folder / "state"),
        "PLAIN": "1" if step.get("plain") else "",
    }
    words = ["scrapy", "crawl", "s", "-O", feed.name]
    for key, value in step.get("settings", {}).items():
        words.append(f"-s{key}={value if isinstance(value, str) else json.dumps(value)}")
    words += [f"-a{key}={value}" for key, value in step.get("args", {}).items()]
    earlier = len(_read_lines(alarms))
    log = _python(folder, environment, words).stderr
    if not stats.exists():
        raise RuntimeError(f"the crawl did not run: {log[-1500:]}")
    return Run(
        items=_read_lines(feed),
        stats=json.loads(stats.read_text()),
        alarms=_read_lines(alarms)[earlier:],
        requests=list(server.requests),
        log=log,
        commands=[
            _python(folder, environment, ["vidas", *command])
            for command in step.get("commands", [])
        ],
        folder=folder,
    )


def _read_lines(path):
    lines = path.read_text("utf-8").split("\n") if path.exists() else []
    return [json.loads(line) for line in lines if line]


def _python(folder, environment, words):
    """Return the result of `python -m WORDS` in the folder."""
    process = PROCESSES.Process(target=_run_module, args=(folder, environment, words))
    process.start()
    process.join(600)
    if process.is_alive():
        process.kill()
        raise AssertionError(f"{words} hangs")
    stdout, stderr = ((folder / name).read_text("utf-8") for name in ("stdout.txt", "stderr.txt"))
    return CompletedProcess(words, process.exitcode, stdout, stderr)


def _run_module(folder, environment, words):
    os.chdir(folder)
    os.environ.update(environment)
    for descriptor, name in ((1, "stdout.txt"), (2, "stderr.txt")):
        with open(name, "w") as output:
            os.dup2(output.fileno(), descriptor)
    # Python would miss an edit that keeps the size of `case.py` and comes within the same second.
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(folder))
    sys.argv = words
    runpy.run_module(words[0], run_name="__main__")
