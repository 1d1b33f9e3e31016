"""What keeps a failure in vidas from reaching the crawl."""

from __future__ import annotations

import logging
from types import TracebackType

from vidas.errors import VidasError
from vidas.safety import printable

logger = logging.getLogger(__name__)


class ErrorBoundary:
    """A ``with`` block that swallows exceptions. The first is logged, and switches vidas off."""

    def __init__(self) -> None:
        self.cause: str | None = None

    @property
    def is_intact(self) -> bool:
        """Whether nothing has failed so far."""
        return self.cause is None

    def __enter__(self) -> None:
        pass

    def __exit__(
        self, kind: object, error: BaseException | None, traceback: TracebackType | None
    ) -> bool:
        if not isinstance(error, Exception):
            return False
        if self.is_intact:
            is_bug = not isinstance(error, VidasError)
            self.cause = printable(f"{type(error).__name__}: {error}" if is_bug else str(error))
            logger.error(
                "vidas stops here, and the crawl goes on unchecked: %s",
                self.cause,
                exc_info=error if is_bug else None,
            )
        return True
