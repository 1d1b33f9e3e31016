"""Durations, times and days of the week, as people type them and as messages give them."""

from __future__ import annotations

import re
from datetime import UTC, datetime, timedelta

from vidas.errors import VidasError
from vidas.words import count

#: In seconds, the longest first.
UNITS = {
    "year": 365 * 86400,
    "month": 30 * 86400,
    "week": 7 * 86400,
    "day": 86400,
    "hour": 3600,
    "minute": 60,
    "second": 1,
}
WEEK, DAY, HOUR, MINUTE = UNITS["week"], UNITS["day"], UNITS["hour"], UNITS["minute"]

_TYPED_UNITS = ("second", "minute", "hour", "day", "week")
_SHORT_PLURALS = {"secs": "seconds", "mins": "minutes"}
#: A number and its unit.
_PART = r"(\d{1,9}(?:\.\d{1,9})?) ?([a-z]{1,7}) ?"
_LONGEST = 366 * DAY
_DAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")


def parse_duration(text: str) -> timedelta:
    """Return the duration that `text` gives, from a second to a year.

    >>> str(parse_duration("1h30m")), str(parse_duration("2 days")), str(parse_duration("5 mins"))
    ('1:30:00', '2 days, 0:00:00', '0:05:00')
    """
    typed = text.strip().lower()
    parts = re.findall(_PART, typed) if re.fullmatch(f"(?:{_PART}){{1,5}}", typed) else []
    seconds = round(sum(float(number) * _size_of(unit) for number, unit in parts))
    if not (all(_size_of(unit) for _, unit in parts) and 1 <= seconds <= _LONGEST):
        raise VidasError(
            f"{text[:40]!r} is not a duration of up to a year; write it as 30m, 6h, 2d or 1w."
        )
    return timedelta(seconds=seconds)


def _size_of(typed: str) -> int:
    """Return the seconds in the unit whose name starts with `typed`, or 0 if there is none."""
    typed = _SHORT_PLURALS.get(typed, typed)
    return next((UNITS[unit] for unit in _TYPED_UNITS if f"{unit}s".startswith(typed)), 0)


def parse_moment(text: str, *, end_of_day: bool = False) -> datetime:
    """Return the time that `text` gives: an ISO date or time, or a duration before now.

    It is in UTC unless it names a zone.

    >>> parse_moment("2026-03-01", end_of_day=True).isoformat()
    '2026-03-02T00:00:00+00:00'
    """
    try:
        return datetime.now(UTC) - parse_duration(text)
    except VidasError:
        pass
    is_date = len(text.strip()) <= len("2026-03-01")
    try:
        time = datetime.fromisoformat(text.strip())
        if end_of_day and is_date:
            time += timedelta(days=1)
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        raise VidasError(
            f"{text[:40]!r} is not a time; write it as 2026-03-01, 2026-03-01T18:00 or 7d."
        ) from None


def parse_days(text: str) -> tuple[int, ...]:
    """Return the days of the week that `text` names. Monday is 0.

    >>> parse_days("Sat-mon, wed")
    (0, 2, 5, 6)
    """
    days: set[int] = set()
    for part in text.lower().split(","):
        ends = part.split("-") if "-" in part else [part, part]
        try:
            first, last = (_DAYS.index(end.strip()) for end in ends)
        except ValueError:
            raise VidasError(
                f"{text[:40]!r} names no days; write them as mon-fri or mon,wed,fri."
            ) from None
        days.update((first + step) % 7 for step in range((last - first) % 7 + 1))
    return tuple(sorted(days))


def stamp(time: datetime) -> str:
    """Return a time to the minute, for a table whose heading names the zone."""
    return f"{time:%Y-%m-%d %H:%M}"


def moment(time: datetime) -> str:
    """Return a time to the minute, with its zone."""
    return f"{stamp(time)} UTC"


def span(seconds: float) -> str:
    """Return a duration roughly, in the largest unit that fits.

    >>> span(86_000), span(5400), span(20)
    ('1d', '1.5h', '20s')
    """
    fitting = (unit for unit in ("day", "hour", "minute") if seconds >= 0.97 * UNITS[unit])
    unit = next(fitting, "second")
    number = seconds / UNITS[unit]
    return f"{round(number, 1 if number < 10 else None):g}{unit[0]}"


def ago(time: datetime) -> str:
    """Return roughly how long ago a time was, or how far ahead it is."""
    seconds = (datetime.now(UTC) - time).total_seconds()
    for unit in ("year", "month", "day", "hour", "minute"):
        if abs(seconds) >= UNITS[unit]:
            length = count(int(abs(seconds) // UNITS[unit]), unit)
            return f"{length} ago" if seconds > 0 else f"in {length}"
    return "just now"
