"""Stores what fields mean, so that forms can be found and fields clustered by it.

Each meaning has a row among the field texts. That row is the centroid of the cluster of all the
fields with the meaning, so clusters of either kind have their ids from one series.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import sqlalchemy as sa

from vidas.store.database import insert
from vidas.store.forms.rows import batches, digest
from vidas.store.schema import field_texts

_BY_DIGEST = sa.select(field_texts.c.label, field_texts.c.id).where(
    field_texts.c.digest.in_(sa.bindparam("keys", expanding=True))
)


def find_meanings(connection: sa.Connection, meanings: Iterable[str | None]) -> dict[str, int]:
    """Return the id of each of these meanings that is stored."""
    digests = {_digest(meaning) for meaning in meanings if meaning}
    return {
        meaning: id
        for batch in batches(digests)
        for meaning, id in connection.execute(_BY_DIGEST, {"keys": batch})
    }


def add_meanings(connection: sa.Connection, meanings: Sequence[str | None]) -> list[int | None]:
    """Store those of the meanings that are new, and return the ids of them all."""
    ids = find_meanings(connection, meanings)
    for meaning in meanings:
        if meaning and meaning not in ids:
            row = {"digest": _digest(meaning), "label": meaning, "options": ""}
            ids[meaning] = insert(connection, field_texts, **row)
    return [ids[meaning] if meaning else None for meaning in meanings]


def pack_meanings(meanings: Sequence[str | None]) -> str:
    """Return the meanings of a form's fields as its row holds them."""
    return "\n".join(meaning or "" for meaning in meanings)


def unpack_meanings(packed: str | None, field_count: int) -> list[str | None]:
    """Return the meaning of each of a form's fields. A form from an old store has none yet."""
    return [each or None for each in packed.split("\n")] if packed else [None] * field_count


def _digest(meaning: str) -> str:
    return digest(f"={meaning}")  # No field's text has punctuation.
