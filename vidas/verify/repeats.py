"""Records that come again, as when a site ignores the page number."""

from __future__ import annotations

import re

from vidas.verify.items import Record, TruncatedRecord

#: A record is known for a repeat if it came among this many different ones before it, or up to twice as many.
MEMORY = 1000

TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d")
#: When and from which page a record was fetched differ even if the record is the same.
_OF_THE_FETCH = re.compile(rf"{TIMESTAMP.pattern}|https?://[^?]*\?")


class Repeats:
    """Tells which records have been seen lately, in bounded memory."""

    def __init__(self) -> None:
        self._newer: set[int] = set()
        self._older: set[int] = set()

    def seen(self, record: Record) -> bool:
        if (
            isinstance(record, TruncatedRecord) and record.lacks_fields
        ):  # They may be what tells it from the others.
            return False
        content = frozenset(
            pair for pair in record.items() if pair[1] and not _OF_THE_FETCH.match(pair[1][0])
        )
        key = hash(content or frozenset(record.items()))
        found = key in self._newer or key in self._older
        if len(self._newer) == MEMORY:
            self._older, self._newer = self._newer, set()
        self._newer.add(key)
        return found


def chance_of_repeats(*, repeated: float, among: float, items: int) -> float:
    """The share of a healthy run of `items` that may be repeats, if a run of `among` items had `repeated`.

    Records with few possible values repeat more in a longer run, as birthdays do in a larger room.
    """
    alike = (
        2 * (repeated + 0.5) / among**2
    )  # Half a repeat more, as seeing none does not rule them out.
    reach, former_reach = min(items / 2, MEMORY), min(among / 2, MEMORY)
    return min(1.0, max(repeated / among * max(1, reach / former_reach), alike * reach))
