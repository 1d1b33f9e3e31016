"""Install the committed vidas as users would, and try it with old and new dependencies.

Each install crawls and repairs, plays some scenarios, collects forms, migrates a released store and
serves the console.
"""

import os
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

from tests.support.servers import PostgreSQL, free_port, new_database, wait_for_port  # noqa: E402
from tests.support.web import Web  # noqa: E402

#: How uv resolves the dependencies, and within which constraints.
AGES = {
    "oldest": ("lowest-direct", ""),
    "middle": ("highest", "scrapy==2.14.*"),
    "newest": ("highest", ""),
}
INSTALLS = [("oldest", "wheel"), ("middle", "wheel"), ("newest", "wheel"), ("newest", "git URL")]
#: One for each of the ways in which vidas reaches into a crawl.
SCENARIOS = (
    "decisions/released_items_outlast_a_block",
    "harmless/sold_out",
    "verdicts/domain_moved",
    "verdicts/pipeline_drops_everything",
    "verdicts/pipeline_empties_field",
    "verdicts/schema_rules",
)
FORM = '<form><label>Email <input name="email"></label><input type="password"></form>'

ENVIRONMENT = {
    name: value
    for name, value in os.environ.items()
    if not re.match("VIDAS_|SCRAPY_|PYTHONPATH", name)
}


def run(*command, folder, **variables):
    done = subprocess.run(
        command, cwd=folder, env=ENVIRONMENT | variables, stdout=subprocess.PIPE, text=True
    )
    assert done.returncode == 0, f"{command} exits with {done.returncode}:\n{done.stdout}"
    return done.stdout


def uv(*words, folder):
    return run(sys.executable, "-m", "uv", "--quiet", *words, folder=folder)


def collect_forms(vidas, folder):
    with Web() as web:
        web.pages = {"/": FORM}
        quiet = ["-sTELNETCONSOLE_ENABLED=0", "-sREMOTE_CONTROL_ENABLED=0", "-sHTTPPROXY_ENABLED=0"]
        command = [vidas, "crawl", "forms", "-a", f"start={web.url}/", "--nolog", *quiet]
        run(*command, folder=folder, VIDAS_DIR="demo", SCRAPY_SETTINGS_MODULE="vidas.demo")
        web.shutdown()


def play_scenarios(python, folder):
    shutil.copytree(ROOT / "tests", folder / "tests")
    paths = [f"tests/scenarios/{name}.py" for name in SCENARIOS]
    run(python, "-m", "tests.scenarios", *paths, folder=folder)


def migrate(vidas, folder):
    with closing(sqlite3.connect(folder / "vidas.sqlite3")) as store:
        store.executescript((ROOT / "tests/store/released/0.1.0.sql").read_text(encoding="utf-8"))
    assert "redesign" in run(vidas, "incidents", "--all", folder=folder, VIDAS_DIR=".")
    assert "book search" in run(vidas, "forms", "list", folder=folder, VIDAS_DIR=".")


def try_out(vidas, folder, store):
    assert "Verdict: repaired" in run(vidas, "demo", "--keep", "demo", folder=folder)
    collect_forms(vidas, folder)
    migrate(vidas, folder)
    run(vidas, "copy", "--from", "demo/vidas.sqlite3", store, folder=folder)
    port, environment = free_port(), ENVIRONMENT | {"VIDAS_STORE": store}

    def get(path):
        with build_opener(ProxyHandler({})).open(
            f"http://127.0.0.1:{port}{path}", timeout=60
        ) as response:
            return response.read().decode(errors="replace")

    command = [vidas, "console", "--port", str(port)]
    with subprocess.Popen(
        command, cwd=folder, env=environment, stdout=subprocess.DEVNULL
    ) as console:
        try:
            wait_for_port(port, console)
            overview = get("/")
            assert "books" in overview
            links = set(re.findall(r'(?:href|src)="(/[^"]*)"', overview))
            assert any(link.partition("?")[0].endswith(".css") for link in links), links
            assert all(get(link.replace("&amp;", "&")) for link in links)
            assert "Redesign on" in get("/incidents/1")
            assert "Email" in get("/forms/1")
            assert "vidas_" in get("/metrics")
        finally:
            console.terminate()


def main():
    with tempfile.TemporaryDirectory() as scratch, PostgreSQL() as server:
        scratch = Path(scratch)
        run("git", "clone", "--quiet", ROOT, "clone", folder=scratch)
        # The wheel is built by way of the sdist.
        uv("build", "--python", sys.executable, "--out-dir", "dist", "clone", folder=scratch)
        sources = {
            "wheel": next(scratch.glob("dist/*.whl")),
            "git URL": f"git+{(scratch / 'clone').as_uri()}",
        }
        for age, name in INSTALLS:
            folder = Path(tempfile.mkdtemp(dir=scratch))
            resolution, constraints = AGES[age]
            (folder / "constraints.txt").write_text(constraints)
            options = ["--python", sys.executable, "--only-binary", ":all:", "-o", "pins.txt"]
            options += ["--resolution", resolution, "-c", "constraints.txt"]
            uv("pip", "compile", scratch / "clone/pyproject.toml", *options, folder=folder)
            uv("venv", "--python", sys.executable, folder=folder)
            packages = ["-c", "pins.txt", sources[name]]
            uv("pip", "install", "--python", ".venv", *packages, folder=folder)
            try_out(folder / ".venv/bin/vidas", folder, new_database(server.url))
            uv("pip", "install", "--python", ".venv", "pytest", folder=folder)
            play_scenarios(folder / ".venv/bin/python", folder)
            print(f"It runs from a {name}, with the {age} dependencies.")


if __name__ == "__main__":
    main()
