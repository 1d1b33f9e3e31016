"""What the commands give back: lines, tables, JSON, CSV, progress bars and exit codes."""

from __future__ import annotations

import sys
from collections.abc import Collection, Iterable, Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import click

from vidas.safety import escaped

if TYPE_CHECKING:
    from vidas.store.records import BaselineRecord, QuarantineRecord, StatusRecord

FAILURE, NEEDS_ATTENTION = 1, 3


def exit_code(states: Collection[str]) -> int:
    """Return the exit code for the worst of these verdicts, or states of spiders."""
    if "unchecked" in states:
        return FAILURE
    return 0 if {"broken", "unfinished", "overdue"}.isdisjoint(states) else NEEDS_ATTENTION


def print_json(value: object) -> None:
    """Print records as JSON."""
    from vidas.reporting.exports import to_json

    click.echo(to_json(value))


def print_lines(lines: Iterable[str], *, err: bool = False) -> None:
    """Print lines, with nothing in them that a terminal would obey."""
    for line in lines:
        click.echo(escaped(line), err=err)


def print_line(line: str, *, err: bool = False) -> None:
    """Print one line, with nothing in it that a terminal would obey."""
    print_lines([line], err=err)


def print_blocks(blocks: Iterable[Iterable[str]], *, if_none: str) -> None:
    """Print groups of lines with a blank line between them, or `if_none` if there are none."""
    lines = [line for block in blocks for line in ("", *block)]
    print_lines(lines[1:] or [if_none])


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print rows in aligned columns."""
    table = [list(headings), *([escaped(str(cell)) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    print_lines("  ".join(map(str.ljust, row, widths)).rstrip() for row in table)


def spider_names(records: Sequence[BaselineRecord | QuarantineRecord | StatusRecord]) -> list[str]:
    """Return the names of the records' spiders, with their projects if there are several."""
    if len({record.project for record in records}) > 1:
        return [f"{record.project}/{record.spider}" for record in records]
    return [record.spider for record in records]


class Bar(ExitStack):
    """A progress bar on standard error, if that is a terminal. It is drawn from its first call."""

    def __init__(self, label: str) -> None:
        super().__init__()
        self._label = label
        self._bar: Any = None
        self._shown = 0

    def __call__(self, done: int, total: int) -> None:
        """Show how much is done, and of how much."""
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
        """Print lines above the bar."""
        if self._bar is not None:
            click.echo("\r\033[K", nl=False, err=True)
        print_lines(lines, err=err)
