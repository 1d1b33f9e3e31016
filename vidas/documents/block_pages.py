"""Recognising a consent page, a challenge or an error page served in place of the content."""

from __future__ import annotations

import re
from collections.abc import Sequence

from vidas.documents.page import Page

#: A wall has little to say: pages with more characters than this are content.
_MAX_TEXT = 2500
_TELLING = re.compile(
    r"captcha|consent|cookies|your privacy|access denied|forbidden|unusual traffic|too many requests|\brobot\b"
    r"|are (?:a )?human|enable javascript|checking your browser|maintenance|temporarily unavailable",
    re.IGNORECASE,
)


def is_block_page(page: Page, old: Sequence[Page]) -> bool:
    """Whether `page`, on which the queries find nothing, has lost the site's template along with the content."""
    length = sum(map(len, page.texts))
    if length > _MAX_TEXT or not old:
        return False
    template = set(old[0].texts).intersection(*(other.texts for other in old[1:]))
    if len(template.intersection(page.texts)) > len(template) / 2:
        return False
    if length < min(sum(map(len, other.texts)) for other in old) / 5:
        return True
    asks = page.root.find(".//input[@type='password']") is not None or _TELLING.search(
        " ".join(page.texts)
    )
    return bool(asks) and len(page.texts) < min(len(other.texts) for other in old) / 2
