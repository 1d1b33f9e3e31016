"""Install the committed vidas as users would, and run its demo, console and migrations.

It is installed from a wheel and from a git URL, each with the oldest and the newest dependencies
that it declares.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

from tests.support.servers import PostgreSQL, free_port, new_database, wait_for_port  # noqa: E402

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


def try_out(vidas, folder, store):
    assert "Verdict: repaired" in run(vidas, "demo", "--keep", "demo", folder=folder)
    (folder / "page.html").write_text(
        '<form><label>Email <input name="email"></label><input type="password"></form>'
    )
    run(vidas, "forms", "add", "page.html", folder=folder, VIDAS_DIR="demo")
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
        for age, resolution in (("oldest", "lowest-direct"), ("newest", "highest")):
            pins = scratch / f"{age}.txt"
            options = ["--python", sys.executable, "--only-binary", ":all:"]
            options += ["--resolution", resolution, "-o", pins]
            uv("pip", "compile", "clone/pyproject.toml", *options, folder=scratch)
            for name, source in sources.items():
                folder = Path(tempfile.mkdtemp(dir=scratch))
                uv("venv", "--python", sys.executable, folder=folder)
                uv("pip", "install", "--python", ".venv", "-c", pins, source, folder=folder)
                try_out(folder / ".venv/bin/vidas", folder, new_database(server.url))
                print(f"It runs from a {name}, with the {age} dependencies.")


if __name__ == "__main__":
    main()
