"""Recognising a consent page, a challenge or an error page served in place of the content."""

from __future__ import annotations

import re
from collections.abc import Sequence

from vidas.documents.page import Page

#: A block page has little to say: pages with more characters than this are content.
_MAX_TEXT = 2500
_BLOCKING_WORDS = re.compile(
    r"captcha|consent|cookies|your privacy|access denied|forbidden|unusual traffic"
    r"|too many requests|\brobot\b|are (?:a )?human|enable javascript|checking your browser"
    r"|maintenance|temporarily unavailable",
    re.IGNORECASE,
)


def is_block_page(page: Page, old: Sequence[Page]) -> bool:
    """Return whether a page on which the queries find nothing has lost the site's template too."""
    length = sum(map(len, page.texts))
    if length > _MAX_TEXT or not old:
        return False
    template = set(old[0].texts).intersection(*(other.texts for other in old[1:]))
    if len(template.intersection(page.texts)) > len(template) / 2:
        return False
    if length < min(sum(map(len, other.texts)) for other in old) / 5:
        return True
    is_short = len(page.texts) < min(len(other.texts) for other in old) / 2
    asks_for_password = page.root.find(".//input[@type='password']") is not None
    return is_short and (asks_for_password or bool(_BLOCKING_WORDS.search(" ".join(page.texts))))
