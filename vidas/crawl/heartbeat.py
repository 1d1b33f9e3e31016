"""Showing the store that a crawl is alive, from a thread, since a callback may keep the reactor busy for long."""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable

logger = logging.getLogger(__name__)

#: Seconds between beats. Those of workers are closer, as they also carry repairs.
ALONE, SHARED = 5, 2


class Heartbeat:
    def __init__(self, beat: Callable[[], None], seconds: float) -> None:
        self._stopped = threading.Event()
        threading.Thread(
            target=self._run, args=(beat, seconds), name="vidas pulse", daemon=True
        ).start()

    def _run(self, beat: Callable[[], None], seconds: float) -> None:
        while not self._stopped.wait(seconds):
            try:
                beat()
            except (
                Exception
            ) as error:  # The store may be back by the next beat, and the verdict needs none.
                logger.debug("Could not show the store that the crawl is alive: %s", error)

    def stop(self) -> None:
        self._stopped.set()
