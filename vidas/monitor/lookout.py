"""Telling, among a callback's odd pages, the walls from the redesigned ones."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property

from vidas.documents.block_pages import is_block_page
from vidas.documents.page import Page
from vidas.monitor.baseline import KnownQuery, Sample
from vidas.monitor.page import Visit
from vidas.safety import scrub

#: A product may have two addresses, and many may be sold out in the same words. A wall is on nearly every page.
_COPIES, _SHARE = 3, 0.8
_REMEMBERED = 20


class BlockPageDetector:
    def __init__(self, queries: Sequence[KnownQuery], samples: Mapping[str, Sample]) -> None:
        self._regular = [
            known
            for known in queries
            if known.query.parent is None and known.usual.fill_rate >= 0.5
        ]
        self._samples = samples
        #: The latest pages, by address without parameters: a hash of the text, or None if the queries worked.
        self._texts: dict[str, int | None] = {}

    def is_wall(self, visit: Visit) -> bool:
        is_blank = (
            sum(known.query in visit.odd for known in self._regular) >= len(self._regular) / 2 > 0
        )
        text = self._texts[visit.page.url.partition("?")[0]] = (
            hash(tuple(visit.page.texts)) if is_blank else None
        )
        if len(self._texts) > _REMEMBERED:
            del self._texts[next(iter(self._texts))]
        if not is_blank:
            return False
        texts = [scrub(text) for text in visit.page.texts]
        if any(page.texts == texts for page in self._old_pages):
            return False
        copies = list(self._texts.values()).count(text)
        return copies >= max(_COPIES, _SHARE * len(self._texts)) or is_block_page(
            visit.page, self._old_pages
        )

    @cached_property
    def _old_pages(self) -> list[Page]:
        digests = dict.fromkeys(digest for known in self._regular for digest in known.samples)
        return [
            self._samples[digest].page() for digest in list(digests)[:8] if digest in self._samples
        ]
