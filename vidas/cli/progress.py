"""Progress bars. They go to standard error, and only if that is a terminal."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from contextlib import ExitStack
from typing import Any

import click

from vidas.cli.common import print_lines


class Bar(ExitStack):
    """Call it with how much is done, and of how much. Nothing is drawn until then."""

    def __init__(self, label: str) -> None:
        super().__init__()
        self._label = label
        self._bar: Any = None
        self._shown = 0

    def __call__(self, done: int, total: int) -> None:
        if not sys.stderr.isatty():
            return
        if self._bar is None:
            self._bar = self.enter_context(
                click.progressbar(length=total, label=self._label, file=sys.stderr, show_pos=True)
            )
        if done == total or done - self._shown >= total / 500:
            self._bar.update(done - self._shown)
            self._shown = done

    def say(self, lines: Iterable[str], *, err: bool = False) -> None:
        """Print above the bar."""
        if self._bar is not None:
            click.echo("\r\033[K", nl=False, err=True)
        print_lines(lines, err=err)
