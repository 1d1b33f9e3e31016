"""What the user has edited since the baseline was learned, and so what the edit may explain."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field

from vidas.verify.alarm import Alarm, Symptom

#: An edit may drop a field or clean it in a new way, but nobody means to cause these.
_NEVER_MEANT = frozenset({Symptom.EMPTY, Symptom.GARBLED, Symptom.REPEATED, Symptom.FROZEN})


@dataclass(frozen=True, slots=True, kw_only=True)
class CodeHashes:
    """Hashes of the code that a spider can reach. This class is stored."""

    #: Of the code that computes the value of a key, such as an item's field, by the key's hash.
    keys: dict[str, str] = field(default_factory=dict)
    #: Of all the rest.
    shared: str = ""


@dataclass(frozen=True, slots=True)
class Edit:
    """The reach of a change to the code. It is false if nothing that runs has changed."""

    #: Whether it may have changed anything, such as which pages are crawled.
    is_general: bool = False
    #: Otherwise, the hashes of the keys whose values it may have changed.
    keys: frozenset[str] = frozenset()

    def __bool__(self) -> bool:
        return self.is_general or bool(self.keys)

    def touches(self, path: str) -> bool:
        """Return whether the edit may have changed a field's values."""
        return self.is_general or (bool(self.keys) and not self.keys.isdisjoint(_keys_in(path)))

    def explains(self, alarm: Alarm) -> bool:
        """Return whether the user may have meant the change that `alarm` is about."""
        return self.touches(alarm.field) and alarm.symptom not in _NEVER_MEANT


def edit_between(old: CodeHashes | None, new: CodeHashes | None, fields: Iterable[str]) -> Edit:
    """Return the edit between two different sources, whose items have these `fields`."""
    if old is None or new is None or old.shared != new.shared:
        return Edit(is_general=True)
    changed = frozenset(key for key, _ in old.keys.items() ^ new.keys.items())
    # A key that no item has may be a request's parameter or a setting.
    of_fields = {key for path in fields for key in _keys_in(path)}
    return Edit(is_general=not changed <= of_fields, keys=changed)


def short_hash(text: str) -> str:
    """Return the hash under which a key, or a piece of code, is stored."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def _keys_in(path: str) -> list[str]:
    return [short_hash(key) for key in (path, *path.split("."))]
