"""What a path that the spider reads is usually like, and whether it still is."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from vidas.documents.json.paths import ABSENT, Every, Path, get, is_blank, is_collection, type_of


@dataclass(frozen=True, slots=True, kw_only=True)
class PathProfile:
    """What is known of a JSON path, besides its counts and values. It is stored."""

    #: The JSON types of its values, or of its members if it is a collection.
    types: tuple[str, ...] = ()
    #: Whether its values go into the spider's requests.
    is_sent: bool = False
    #: A hash of the code that reads it, if that spells out its key.
    reading: str = ""


class Presence(Enum):
    """How a path stands in one document."""

    HOLDS = auto()
    GONE = auto()
    #: It has values, and none of a type that it had before.
    RETYPED = auto()


def presence(holders: Iterable[Any], steps: Path, types: Collection[str]) -> Presence:
    """Return how the `steps` from some objects or rows stand. One usual value is enough to hold."""
    found = Presence.GONE
    for holder in holders:
        value = get(holder, steps[:-1] if is_collection(steps) else steps)
        if value is ABSENT:
            continue
        if is_collection(steps) and not is_blank(value):
            if not isinstance(value, list if steps[-1] is Every.ITEM else dict):
                found = Presence.RETYPED
                continue
            members = value.values() if isinstance(value, dict) else value
            if any(type_of(member) in types for member in members):
                return Presence.HOLDS
            value = next((member for member in members if not is_blank(member)), None)
        if is_blank(value):
            found = Presence.HOLDS if found is Presence.GONE else found
        elif not types or type_of(value) in types:
            return Presence.HOLDS
        else:
            found = Presence.RETYPED
    return found
