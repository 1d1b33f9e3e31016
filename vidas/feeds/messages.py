"""What `vidas train` and `vidas check` print."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from vidas.feeds.training import FeedResult
from vidas.reporting.text import describe_examples
from vidas.verify.model import MIN_VALUES
from vidas.words import count


def describe_reading(result: FeedResult) -> Iterator[str]:
    """Yield a line for each note and each bad line."""
    yield from result.notes
    yield from (f"{bad.file}:{bad.line}: {bad.cause}. {bad.fix}" for bad in result.bad_lines)
    if more := result.bad_line_count - len(result.bad_lines):
        yield f"And {count(more, 'more bad line')}."


def describe_refusal(result: FeedResult, *, skip_bad_lines: bool) -> str:
    """Return why training saved nothing."""
    items, bad_lines = count(result.items, "item"), count(result.bad_line_count, "bad line")
    if skip_bad_lines or not result.bad_line_count:
        return (
            f"Nothing was saved: with {items}, no field has the {MIN_VALUES} values it takes. "
            "Train on a larger feed."
        )
    skip = f", or pass --skip-bad-lines to train on the {items} that can be read"
    return f"Nothing was saved because of {bad_lines}. Mend the feed{skip if result.items else ''}."


def describe_training(result: FeedResult, models: Path) -> Iterator[str]:
    """Yield the lines that say what was learned, and where the verifier is."""
    items, bad_lines = count(result.items, "item"), count(result.bad_line_count, "bad line")
    skipped = f", skipping {bad_lines}" if result.bad_line_count else ""
    yield f"Trained {result.name!r}, version {result.version}, on {items}{skipped}."
    yield f"  Fields: {', '.join(result.fields) or 'none'}"
    yield from _describe_unjudged(result)
    yield f"  The verifier is in {models}."


def describe_check(result: FeedResult) -> Iterator[str]:
    """Yield a summary of the check, and then its alarms and the fields that it passed over."""
    if result.alarms:
        outcome = f"{count(len(result.alarms), 'alarm')}."
    elif not result.fields:
        outcome = "That is too few to judge."
    else:
        outcome = "No alarms." if result.bad_line_count or result.unjudged else "Nothing is wrong."
    if result.bad_line_count:
        outcome += f" {count(result.bad_line_count, 'bad line')} could not be checked."
    items = count(result.items, "item")
    yield f"{items} checked by {result.name!r}, version {result.version}. {outcome}"
    for alarm in result.alarms:
        yield f"  - {alarm.field} {alarm.reason}" if alarm.field else f"  - {alarm.reason}"
        yield from describe_examples(alarm.before, alarm.after, most_urls=3)
    yield from _describe_unjudged(result)
    if result.unknown:
        yield f"  Not in the baseline, so not judged: {', '.join(result.unknown)}"


def _describe_unjudged(result: FeedResult) -> Iterator[str]:
    if result.unjudged:
        yield f"  Too little evidence (under {MIN_VALUES} values): {', '.join(result.unjudged)}"
