"""What a callback's paths found in this run, as the summary that a run is judged on."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from itertools import islice

from vidas.documents.json.paths import collect, format_path, is_blank, parent_of, type_of
from vidas.documents.json.shape import Presence
from vidas.documents.query import Query
from vidas.monitor.baseline import KnownQuery
from vidas.monitor.json.checker import Reading
from vidas.monitor.json.paths import path_of
from vidas.monitor.page import Anomaly
from vidas.monitor.query_stats import MAX_TOUCHED
from vidas.monitor.repairs import Repair
from vidas.monitor.summary import PageCount, QuerySummary
from vidas.words import some_of

_ARTICLES = {"object": "an object", "list": "a list", "number": "a number", "boolean": "a boolean"}


class PathStats:
    """Counts, for each path, the documents in which it held, failed or was repaired."""

    def __init__(self) -> None:
        self.pages = self.raised = self.idle = 0
        #: The documents that each repair was applied to, and how many it fitted.
        self.touched: dict[Repair, PageCount] = defaultdict(lambda: PageCount(MAX_TOUCHED))
        self.fitted: Counter[Repair] = Counter()
        self.refused = PageCount()
        self.held: Counter[Query] = Counter()
        #: How many rows lacked each path, in the documents that were not learned from.
        self.absences: Counter[Query] = Counter()
        self.failures: dict[tuple[Query, Anomaly], PageCount] = defaultdict(PageCount)
        #: What became of each failed path, in words.
        self.changes: dict[Query, str] = {}

    def summaries(
        self,
        known: Mapping[Query, KnownQuery],
        learned: Mapping[Query, KnownQuery],
        repaired: Collection[Query],
        carried: Collection[Query],
    ) -> list[QuerySummary]:
        """Return what was seen of each path, each after the one that holds it."""
        summaries = []
        for query, entry in {**known, **learned}.items():
            missing, lacking = (self.failures[query, a] for a in (Anomaly.MISSING, Anomaly.LACKING))
            if query in repaired:
                # The documents that it came too late for may have failed above or below it.
                related = [
                    pages
                    for (other, _), pages in self.failures.items()
                    if other in query.lineage or (query in other.lineage and self.held[query])
                    if other == query or other not in repaired or other in query.lineage
                ]
                missing = max(related, key=lambda pages: pages.count)
            elif any(query in other.lineage for other in repaired):
                missing = lacking = PageCount()  # What it held has been found.
            summaries.append(
                QuerySummary(
                    query=query,
                    source=entry.source,
                    reached=self.pages,
                    ran=self.pages,
                    scopes=self.pages,
                    filled=self.held[query] or int(query in learned),
                    missing=missing,
                    lacking=lacking,
                    different=PageCount(),
                    taught=learned.get(query),
                    may_be_sent=query in carried,
                    change=self.changes.get(query, ""),
                )
            )
        return summaries


def describe_change(query: Query, reading: Reading, new_keys: Collection[str]) -> str:
    """Return what has become of a path that fails, to follow its name."""
    path = path_of(query)
    if reading.failed[query] is Presence.GONE:
        names = some_of((format_path((key,))[:60] for key in new_keys), 5)
        return f"is gone (new beside it: {names})" if new_keys else "is gone"
    steps = path[len(parent_of(path)) :]
    values = collect(reading.holders[query], steps) or collect(reading.holders[query], steps[:-1])
    value = next((value for value in values if not is_blank(value)), None)
    kind = _ARTICLES.get(type_of(value), type_of(value))
    if isinstance(value, dict):
        kind += f" with {some_of((format_path((key,))[:60] for key in islice(value, 50)), 5)}"
    return f"is now {kind}"
