"""The programs that tests need beside Python. Run this file to install those that are missing."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from tests.support import system_lxml

CONDA_PREFIX = Path(sys.prefix, "servers")


@dataclass(frozen=True)
class Program:
    title: str
    commands: tuple
    debian: str
    conda: str | None

    def find(self):
        folders = [
            *os.get_exec_path(),
            CONDA_PREFIX / "bin",
            "/usr/sbin",
            *Path("/usr/lib/postgresql").glob("*/bin"),
        ]
        found = (
            shutil.which(command, path=os.pathsep.join(map(str, folders)))
            for command in self.commands
        )
        return next(filter(None, found), None)

    @property
    def advice(self):
        conda = f", or conda-forge's {self.conda}" if self.conda else ""
        return f"{self.title} is not installed: `sudo apt-get install {self.debian}`{conda}"


POSTGRESQL = Program("PostgreSQL", ("initdb",), "postgresql", "postgresql")
PGBOUNCER = Program("PgBouncer", ("pgbouncer",), "pgbouncer", "pgbouncer")
REDIS = Program("Redis", ("redis-server",), "redis-server", "redis-server")
CHROMIUM = Program("Chromium", ("chromium", "chromium-browser", "google-chrome"), "chromium", None)


def missing():
    return [program for program in (POSTGRESQL, PGBOUNCER, REDIS, CHROMIUM) if not program.find()]


def install():
    """Install what is missing: by apt if root, then by conda-forge. Never ask for a password."""
    if missing() and shutil.which("apt-get") and os.geteuid() == 0:
        subprocess.run(["apt-get", "update", "-qq"])
        command = ["apt-get", "install", "-y", "-qq", "--no-install-recommends"]
        environment = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
        subprocess.run(command + [program.debian for program in missing()], env=environment)
    conda = shutil.which("micromamba") or shutil.which("mamba") or shutil.which("conda")
    if conda and (packages := [program.conda for program in missing() if program.conda]):
        verb = "install" if (CONDA_PREFIX / "conda-meta").exists() else "create"
        subprocess.run(
            [
                conda,
                verb,
                "-qy",
                "-p",
                CONDA_PREFIX,
                "--override-channels",
                "-c",
                "conda-forge",
                *packages,
            ]
        )
    for program in missing():
        print(f"{program.advice}. The tests that need it will be skipped.")


if __name__ == "__main__":
    install()
    system_lxml.install()
