"""Telling, among a callback's odd pages, the walls from the redesigned ones."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property

from vidas.repair.page import Page
from vidas.repair.walls import is_wall
from vidas.watch.baseline import KnownQuery, Sample
from vidas.watch.visit import Visit

#: A product may have two addresses. A text that this many have, and most odd pages with them, is no product's.
_COPIES = 3
_REMEMBERED = 200


class Lookout:
    def __init__(self, queries: Sequence[KnownQuery], samples: Mapping[str, Sample]) -> None:
        self._regular = [known for known in queries if known.query.parent is None and known.usual.fill_rate >= 0.5]
        self._samples = samples
        #: A hash of each odd page's text, by its address without parameters.
        self._texts: dict[str, int] = {}

    def is_wall(self, visit: Visit) -> bool:
        if not self._regular or sum(known.query in visit.odd for known in self._regular) < len(self._regular) / 2:
            return False
        text = self._texts[visit.page.url.partition("?")[0]] = hash(tuple(visit.page.texts))
        if len(self._texts) > _REMEMBERED:
            del self._texts[next(iter(self._texts))]
        copies = list(self._texts.values()).count(text)
        return copies >= max(_COPIES, len(self._texts) / 2) or is_wall(visit.page, self._old_pages)

    @cached_property
    def _old_pages(self) -> list[Page]:
        digests = dict.fromkeys(digest for known in self._regular for digest in known.samples[:3])
        return [self._samples[digest].page() for digest in list(digests)[:4] if digest in self._samples]
