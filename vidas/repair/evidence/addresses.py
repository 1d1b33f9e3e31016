"""Evidence about links, from where they lead."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from statistics import fmean

from vidas.documents.links import LinkRule, page_number
from vidas.documents.page import Hit, Page
from vidas.repair.evidence.judge import Evidence, Sign
from vidas.repair.new_pages import Column, ScoringContext

_ALLOWED = 5.0
#: A pager's links all look alike, so taking the wrong one costs more than taking the right one earns.
_ONWARD, _ASTRAY = 2.0, 4.0


def weigh(judge: ScoringContext, column: Column) -> Iterator[Evidence]:
    rule, cells = judge.target.link_rule, judge.scene.filled(column, len(column))
    if not all(rule.allows(hit, scope.page) for scope, hits in cells for hit in hits):
        yield Evidence(
            Sign.ADDRESSES, -math.inf, "some addresses are unlike those that the query gave"
        )
        return
    leads_away = any(hit.value != scope.page.url for scope, hits in cells for hit in hits)
    yield Evidence(
        Sign.ADDRESSES,
        _ALLOWED if leads_away else -math.inf,
        "the addresses are like those before",
        True,
    )
    if rule.is_paging:
        share = fmean(_leads_on(rule, scope.page, hits) for scope, hits in cells)
        yield Evidence(
            Sign.PAGER, _ONWARD * share - _ASTRAY * (1 - share), "it leads to the next page"
        )


def _leads_on(rule: LinkRule, page: Page, hits: Sequence[Hit]) -> bool:
    here = page_number(page.url) or 0
    links = (page.resolve(anchor.get("href", "")) for anchor in page.root.iter("a"))
    later = [n for n in map(page_number, filter(rule.resembles, links)) if n and n > max(here, 1)]
    numbers = {page_number(hit.value) or 0 for hit in hits}
    return min(later) in numbers if later else max(numbers) > here
