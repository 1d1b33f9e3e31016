"""Telling at once that a crawl on this machine has died, where one elsewhere has to fall silent first."""

from __future__ import annotations

import hashlib
import os
from functools import cache
from pathlib import Path


@cache
def _place() -> str:
    """The same for processes that can see each other, which a host's name does not promise. Empty except on Linux."""
    try:
        place = Path("/proc/sys/kernel/random/boot_id").read_text() + os.readlink(
            "/proc/self/ns/pid"
        )
    except OSError:
        return ""
    return hashlib.sha256(f"{place} {os.getuid()}".encode()).hexdigest()[:16]


def own() -> str:
    return f"{_place()} {os.getpid()}" if _place() else ""


def is_gone(process: str) -> bool:
    """`process` is what `own` gave there. False if there is no telling."""
    place, _, number = process.partition(" ")
    return bool(place) and place == _place() and not Path("/proc", number).exists()
