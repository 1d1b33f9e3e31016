"""Listing, releasing and discarding the items in quarantine."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import sqlalchemy as sa
from scrapy.utils.serialize import ScrapyJSONEncoder

from vidas.crawl.item_codec import unpack
from vidas.errors import NotFoundError
from vidas.services.base import Service, find_one_spider, find_spiders
from vidas.store import quarantine
from vidas.store.records import QuarantineRecord
from vidas.store.spiders import Spider


class _ItemEncoder(ScrapyJSONEncoder):
    """Writes items as Scrapy's feeds do, and as text the values that those refuse."""

    def default(self, o: object) -> object:
        """Return a value that JSON can hold."""
        try:
            return super().default(o)
        except TypeError:
            return o.decode(errors="backslashreplace") if isinstance(o, bytes) else str(o)


class QuarantineService(Service):
    """Gives the items in quarantine, and releases or deletes them.

    A method that takes `ids`, a `spider` and a `project` acts on the items that meet all given.
    """

    def find(
        self, ids: Sequence[int] = (), *, spider: str | None = None, project: str | None = None
    ) -> list[tuple[QuarantineRecord, str]]:
        """Return items, oldest first, each as its record and its packed item."""
        with self._database.reading() as connection:
            condition = _condition(connection, ids, spider, project)
            return list(quarantine.records(connection, condition))

    def json_lines(
        self, ids: Sequence[int] = (), *, spider: str | None = None, project: str | None = None
    ) -> Iterator[str]:
        """Yield items as JSON, oldest first."""
        for _, packed in self.find(ids, spider=spider, project=project):
            yield _ItemEncoder().encode(unpack(packed, as_dicts=True))

    def of_spider(
        self, spider: Spider, limit: int, offset: int = 0
    ) -> list[tuple[QuarantineRecord, dict[Any, Any]]]:
        """Return some of a spider's items, oldest first, each as its record and a dict."""
        with self._database.reading() as connection:
            found = quarantine.records(connection, quarantine.page(spider.id, limit, offset))
            return [(record, unpack(packed, as_dicts=True)) for record, packed in found]

    def size(self, spider: Spider) -> int:
        """Return how many of a spider's items are in quarantine."""
        return self._read(quarantine.count, spider.id)

    def sizes(self) -> dict[tuple[str, str], int]:
        """Return the number of items by project and spider, for those that have any."""
        return self._read(quarantine.sizes)

    def release(
        self, ids: Sequence[int] = (), *, spider: str | None = None, project: str | None = None
    ) -> int:
        """Send items to the feed of their spider's next run, and return how many."""
        with self._database.writing() as connection:
            return quarantine.release(connection, _to_change(connection, ids, spider, project))

    def discard(
        self, ids: Sequence[int] = (), *, spider: str | None = None, project: str | None = None
    ) -> int:
        """Delete items, and return how many."""
        with self._database.writing() as connection:
            return quarantine.discard(connection, _to_change(connection, ids, spider, project))


def _to_change(
    connection: sa.Connection, ids: Sequence[int], spider: str | None, project: str | None
) -> sa.ColumnElement[bool]:
    """Return the SQL condition for items to change. It never reaches a spider's namesake."""
    if spider and not ids:
        project = find_one_spider(connection, spider, project).project
    return _condition(connection, ids, spider, project)


def _condition(
    connection: sa.Connection, ids: Sequence[int], spider: str | None, project: str | None
) -> sa.ColumnElement[bool]:
    """Return the SQL condition for the items. An id that is not there is an error."""
    spiders = find_spiders(connection, spider, project)
    condition = quarantine.chosen([found.id for found in spiders], ids)
    if ids:
        present = {record.id for record, _ in quarantine.records(connection, condition)}
        if missing := set(ids) - present:
            raise NotFoundError(
                f"There is no item {min(missing)} in quarantine. `vidas quarantine` lists them."
            )
    return condition
