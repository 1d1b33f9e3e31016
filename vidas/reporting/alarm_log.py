"""``alarms.jsonl``: one line for each alarm of each run, for tools that follow a file."""

from __future__ import annotations

import logging
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from vidas.store.database import dump
from vidas.store.records import IncidentRecord

logger = logging.getLogger(__name__)

#: At this size the file becomes ``alarms.jsonl.1``, in place of the one before.
MAX_BYTES = 20_000_000


def append_alarms(folder: Path, run: int, incidents: Sequence[IncidentRecord]) -> None:
    lines = [
        {
            "time": i.last_seen_at,
            "project": i.project,
            "spider": i.spider,
            "site": i.site,
            "run": run,
        }
        | {"incident": i.id, "cause": i.cause, **asdict(alarm)}
        for i in incidents
        for alarm in i.alarms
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
            error.strerror,
        )


def _append(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with suppress(FileNotFoundError):  # It is new, or another crawl has just moved it.
        if path.stat().st_size > MAX_BYTES:
            path.replace(f"{path}.1")
    with path.open("a+b", buffering=0) as file:
        if size := file.seek(0, os.SEEK_END):
            file.seek(size - 1)
            if (
                file.read(1) != b"\n"
            ):  # A full disk cut the last line short. It must not spoil the next.
                content = b"\n" + content
        while content:  # As a rule one write, so that crawls that end together do not interleave.
            content = content[file.write(content) :]
