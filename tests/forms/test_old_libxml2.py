"""Detection gives the same forms with a libxml2 from before 2.14, as Debian's is."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import system_lxml

HERE = Path(__file__).parent


def run(*arguments):
    paths = os.pathsep.join([str(system_lxml.FOLDER), *sys.path])
    return subprocess.run(
        [sys.executable, *arguments],
        cwd=HERE.parent.parent,
        env=os.environ | {"PYTHONPATH": paths},
        capture_output=True,
        text=True,
    )


@pytest.mark.slow
def test_the_tests_of_detection_pass_with_the_systems_libxml2(chromium):
    if not system_lxml.is_built():
        pytest.skip(system_lxml.ADVICE)
    found = run("-c", "from lxml import etree; print(*etree.LIBXML_VERSION)").stdout
    if (version := tuple(map(int, found.split()))) >= (2, 14):
        pytest.skip(f"The system's libxml2 is {version}, and this needs one before 2.14.")

    files = (HERE / f"test_{name}.py" for name in ("detection", "labels", "in_a_browser"))
    done = run("-m", "pytest", "-q", "-p", "no:cacheprovider", *files)

    assert done.returncode == 0, done.stdout + done.stderr
