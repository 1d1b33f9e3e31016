"""What training and checking found, in words."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from vidas.feeds.trainer import Result
from vidas.reporting.report import describe_examples
from vidas.verify.model import MIN_VALUES
from vidas.words import count


def describe_reading(result: Result) -> Iterator[str]:
    yield from result.notes
    yield from (f"{bad.file}:{bad.line}: {bad.cause}. {bad.fix}" for bad in result.bad_lines)
    if more := result.bad_line_count - len(result.bad_lines):
        yield f"And {count(more, 'more bad line')}."


def describe_refusal(result: Result, *, skip_bad_lines: bool) -> str:
    items = count(result.items, "item")
    if result.bad_line_count and not skip_bad_lines:
        skip = (
            f", or pass --skip-bad-lines to train on the {items} that can be read"
            if result.items
            else ""
        )
        return f"Nothing was saved because of {count(result.bad_line_count, 'bad line')}. Mend the feed{skip}."
    return f"Nothing was saved: with {items}, no field has the {MIN_VALUES} values it takes. Train on a larger feed."


def describe_training(result: Result, models: Path) -> Iterator[str]:
    skipped = (
        f", skipping {count(result.bad_line_count, 'bad line')}" if result.bad_line_count else ""
    )
    yield f"Trained {result.name!r}, version {result.version}, on {count(result.items, 'item')}{skipped}."
    yield f"  Fields: {', '.join(result.fields) or 'none'}"
    yield from _describe_unjudged(result)
    yield f"  The verifier is in {models}."


def describe_check(result: Result) -> Iterator[str]:
    if result.alarms:
        outcome = f"{count(len(result.alarms), 'alarm')}."
    elif not result.fields:
        outcome = "That is too few to judge."
    else:
        outcome = "No alarms." if result.bad_line_count or result.unjudged else "Nothing is wrong."
    unread = (
        f" {count(result.bad_line_count, 'bad line')} could not be checked."
        if result.bad_line_count
        else ""
    )
    yield f"{count(result.items, 'item')} checked by {result.name!r}, version {result.version}. {outcome}{unread}"
    for alarm in result.alarms:
        yield f"  - {alarm.field} {alarm.reason}" if alarm.field else f"  - {alarm.reason}"
        yield from describe_examples(alarm.before, alarm.after, addresses=3)
    yield from _describe_unjudged(result)
    if result.unknown:
        yield f"  Not in the baseline, so not judged: {', '.join(result.unknown)}"


def _describe_unjudged(result: Result) -> Iterator[str]:
    if result.unjudged:
        yield f"  Too little evidence (under {MIN_VALUES} values): {', '.join(result.unjudged)}"
