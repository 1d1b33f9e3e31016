"""Durations, dates and days of the week, as an operator types them."""

from __future__ import annotations

import re
from datetime import UTC, datetime, timedelta

from vidas.errors import VidasError

_UNITS = {
    "seconds": 1,
    "secs": 1,
    "minutes": 60,
    "mins": 60,
    "hours": 3600,
    "days": 86400,
    "weeks": 604800,
}
_PART = r"(\d{1,9}(?:\.\d{1,9})?) ?([a-z]{1,7}) ?"
_LONGEST = timedelta(days=366)
_DAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")


def parse_duration(text: str) -> timedelta:
    """From a second to a year.

    >>> str(parse_duration("1h30m")), str(parse_duration("2 days"))
    ('1:30:00', '2 days, 0:00:00')
    """
    typed = text.strip().lower()
    parts = re.findall(_PART, typed) if re.fullmatch(f"(?:{_PART}){{1,5}}", typed) else []
    sizes = [
        next((size for name, size in _UNITS.items() if name.startswith(unit)), 0)
        for _, unit in parts
    ]
    seconds = round(
        sum(float(number) * size for (number, _), size in zip(parts, sizes, strict=True))
    )
    if not (all(sizes) and 1 <= seconds <= _LONGEST.total_seconds()):
        raise VidasError(
            f"{text[:40]!r} is not a duration of up to a year; write it as 30m, 6h, 2d or 1w."
        )
    return timedelta(seconds=seconds)


def parse_moment(text: str, *, end_of_day: bool = False) -> datetime:
    """An ISO date or time, in UTC unless it names a zone, or a duration before now.

    >>> parse_moment("2026-03-01", end_of_day=True).isoformat()
    '2026-03-02T00:00:00+00:00'
    """
    try:
        return datetime.now(UTC) - parse_duration(text)
    except VidasError:
        pass
    try:
        moment = datetime.fromisoformat(text.strip())
        moment += timedelta(days=end_of_day and len(text.strip()) <= len("2026-03-01"))
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        raise VidasError(
            f"{text[:40]!r} is not a time; write it as 2026-03-01, 2026-03-01T18:00 or 7d."
        ) from None


def parse_days(text: str) -> tuple[int, ...]:
    """Monday is 0.

    >>> parse_days("Sat-mon, wed")
    (0, 2, 5, 6)
    """
    days: set[int] = set()
    for part in text.lower().split(","):
        try:
            first, last = (
                _DAYS.index(end.strip())
                for end in (part.split("-") if "-" in part else [part, part])
            )
        except ValueError:
            raise VidasError(
                f"{text[:40]!r} names no days; write them as mon-fri or mon,wed,fri."
            ) from None
        days.update((first + step) % 7 for step in range((last - first) % 7 + 1))
    return tuple(sorted(days))
