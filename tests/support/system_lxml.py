"""An lxml that is built on the system's libxml2, which on Debian is older than its wheels'."""

import os
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

FOLDER = Path(sys.prefix, "system-lxml")
_DEBIAN = ("libxml2-dev", "libxslt1-dev", "zlib1g-dev")
ADVICE = (
    f"lxml is not built on the system's libxml2: `sudo apt-get install gcc {' '.join(_DEBIAN)}`, "
    "and then `python -m tests.support.programs`"
)


def is_built():
    return (FOLDER / "lxml").is_dir()


def install():
    """Build it in a folder of its own, which takes about half a minute."""
    if is_built():
        return
    if not shutil.which("xslt-config") and shutil.which("apt-get") and os.geteuid() == 0:
        subprocess.run(["apt-get", "update", "-qq"])
        subprocess.run(["apt-get", "install", "-y", "-qq", "gcc", *_DEBIAN])
    options = ["-q", "--no-deps", "--no-binary", "lxml", "--target", FOLDER]
    subprocess.run(
        [sys.executable, "-m", "pip", "install", *options, f"lxml=={version('lxml')}"],
        env=os.environ | {"CFLAGS": "-O0 -g0"},
    )
    if not is_built():
        print(f"{ADVICE}. The test that needs it will be skipped.")
