"""``alarms.jsonl``: one line for each alarm of each run, for tools that follow a file."""

from __future__ import annotations

import logging
import os
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from filelock import FileLock

from vidas.store.database import dump
from vidas.store.records import IncidentRecord

logger = logging.getLogger(__name__)

#: At this size the file becomes ``alarms.jsonl.1``, in place of the one before.
MAX_BYTES = 20_000_000
_LOCK_SECONDS = 30


def append_alarms(folder: Path, run: int, incidents: Sequence[IncidentRecord]) -> None:
    """Append the incidents' alarms to the log in `folder`. A failure is logged, not raised."""
    lines = [
        {
            "time": incident.last_seen_at,
            "project": incident.project,
            "spider": incident.spider,
            "site": incident.site,
            "run": run,
            "incident": incident.id,
            "cause": incident.cause,
            **asdict(alarm),
        }
        for incident in incidents
        for alarm in incident.alarms
    ]
    if not lines:
        return
    path = folder / "alarms.jsonl"
    try:
        _append(path, "".join(f"{dump(line)}\n" for line in lines).encode())
    except OSError as error:
        logger.error(
            "Cannot write %s: %s. The alarms are in the store; see `vidas incidents`.",
            path,
            error.strerror or "another process keeps it locked",
        )


def _append(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    # Unlocked, another crawl's half-written line looks torn, and two crawls may both rotate.
    with FileLock(f"{path}.lock", timeout=_LOCK_SECONDS):
        if path.exists() and path.stat().st_size > MAX_BYTES:
            path.replace(f"{path}.1")
        with path.open("a+b") as file:
            if size := file.seek(0, os.SEEK_END):
                file.seek(size - 1)
                # A line that a full disk cut short must not spoil the next.
                if file.read(1) != b"\n":
                    content = b"\n" + content
            file.write(content)
