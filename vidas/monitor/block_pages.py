"""Telling a block page from a redesigned one, among pages on which a callback's queries fail."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

from vidas.documents.block_pages import is_block_page, is_content, says_nothing_found
from vidas.documents.page import Page
from vidas.documents.query import Query
from vidas.monitor.baseline import KnownQuery, Sample
from vidas.safety import scrub

#: A product may have two URLs, and many may be sold out in the same words. A block page has at
#: least this many copies, which are this share of the pages remembered.
_COPIES, _SHARE = 3, 0.8
_REMEMBERED = 20


class BlockPageDetector:
    """Recognises the block pages that one callback gets, by their looks or by their copies."""

    def __init__(self, queries: Sequence[KnownQuery], samples: Mapping[str, Sample]) -> None:
        self._regular = [
            known for known in queries if not known.query.parent and known.usual.fill_rate >= 0.5
        ]
        self._samples = samples
        #: The latest pages by URL without parameters: a hash of the text, or None if it was fine.
        self._texts: dict[str, int | None] = {}

    def is_block_page(self, page: Page, failed: Collection[Query]) -> bool:
        """Return whether a page on which these queries `failed` is served in place of content."""
        failures = sum(known.query in failed for known in self._regular)
        is_blank = 2 * failures >= len(self._regular) > 0
        digest = hash(tuple(page.texts)) if is_blank else None
        self._texts[page.url.partition("?")[0]] = digest
        if len(self._texts) > _REMEMBERED:
            del self._texts[next(iter(self._texts))]
        if not is_blank:
            return False
        texts = [scrub(text) for text in page.texts]
        if any(old.texts == texts for old in self._old_pages):
            return False
        copies = list(self._texts.values()).count(digest)
        is_everywhere = copies >= max(_COPIES, _SHARE * len(self._texts))
        if is_everywhere and not is_content(page, self._old_pages):
            return True
        return is_block_page(page, self._old_pages)

    def says_empty(self, page: Page, failed: Collection[Query]) -> bool:
        """Return whether a page on which these queries `failed` says it has nothing to list."""
        is_list_gone = any(known.query in failed for known in self._regular)
        return is_list_gone and says_nothing_found(page, self._old_pages)

    @cached_property
    def _old_pages(self) -> list[Page]:
        digests = list(dict.fromkeys(digest for known in self._regular for digest in known.samples))
        return [self._samples[digest].page() for digest in digests[:8] if digest in self._samples]
