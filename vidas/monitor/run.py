"""What a run starts from, and the ways in which it can turn out."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, StrEnum, auto

from vidas.monitor.baseline import Baseline, KnownQuery, Sample
from vidas.monitor.edits import CodeHashes, Edit, edit_between
from vidas.monitor.repairs import Mode, Repair
from vidas.verify.items import without
from vidas.verify.model import Model

#: Stands for the site of the items that come from ``start()`` or an errback.
NO_PAGE = "(no page)"


@dataclass(frozen=True, slots=True, kw_only=True)
class Run:
    """The spider's arguments, code and settings in one run."""

    #: Hashes of the spider's arguments and of its code.
    arguments: str = ""
    code: str = ""
    #: Hashes of the parts of that code which run, and of the user's item pipelines.
    hashes: CodeHashes | None = None
    pipelines: str = ""
    #: Whether Scrapy exports the items to a feed.
    has_feed: bool = False
    mode: Mode = Mode.APPLY
    check_counts: bool = True
    sensitivity: float = 1.0
    #: Paths of fields, each with the fields nested under it.
    ignored: tuple[str, ...] = ()
    #: The spider's source code.
    modules: tuple[ast.Module, ...] = ()
    #: The file of each module, as messages name it.
    files: tuple[str, ...] = ()

    def for_site(self, domain: str) -> Run:
        """Return this run, with count checks off for the items that come from no page."""
        # How many items errbacks give depends on the day's failures.
        return replace(self, check_counts=False) if domain == NO_PAGE else self

    def ignores(self, field: str) -> bool:
        """Return whether the settings leave a field unchecked."""
        return not without({field: ()}, self.ignored)

    def watched(self, queries: Iterable[KnownQuery]) -> list[KnownQuery]:
        """Return those that this run's arguments can run, unless only for ignored fields."""
        return [
            known
            for known in queries
            if known.query.can_run and not (known.fields and all(map(self.ignores, known.fields)))
        ]


@dataclass(frozen=True, slots=True, kw_only=True)
class SiteState:
    """What earlier runs and the operator have left in the store for one site."""

    baseline: Baseline | None = None
    samples: Mapping[str, Sample] = field(default_factory=dict)
    #: The trained verifiers, by kind of item.
    models: Mapping[str, Model] = field(default_factory=dict)
    #: The repairs in force, with their ids.
    repairs: Mapping[Repair, int] = field(default_factory=dict)
    accepted: frozenset[Repair] = frozenset()
    rejected: tuple[Repair, ...] = ()

    def edit(self, run: Run, new_fields: Iterable[str] = ()) -> Edit:
        """Return the user's edit of the spider since the baseline was learned."""
        if self.baseline is None or self.baseline.code == run.code:
            return Edit()
        fields = [path for profile in self.baseline.profiles.values() for path in profile.fields]
        return edit_between(self.baseline.hashes, run.hashes, [*fields, *new_fields])


class Ending(Enum):
    """How a crawl came to its end. A worker's summary stores the numbers."""

    FINISHED = auto()
    #: Stopped by a limit on its size or time. The baseline learns its fields, but not its size.
    LIMITED = auto()
    #: Stopped by the spider, or by a limit on errors or on waiting. It counts as limited, unless
    #: failed requests or exceptions explain it.
    STOPPED = auto()
    #: Stopped from outside. The baseline learns nothing from it.
    INTERRUPTED = auto()


class Verdict(StrEnum):
    """How a run went, from the worst to the best. `vidas.monitor.verdict` decides it."""

    UNCHECKED = "unchecked"
    BROKEN = "broken"
    UNFINISHED = "unfinished"
    REPAIRED = "repaired"
    LEARNING = "learning"
    HEALTHY = "healthy"

    @property
    def rank(self) -> int:
        """Return the verdict's position, counting from 0 for the worst."""
        return list(Verdict).index(self)

    @staticmethod
    def worst(verdicts: Iterable[Verdict]) -> Verdict:
        """Return the worst verdict, as a run takes that of its worst site."""
        return min(verdicts, key=lambda verdict: verdict.rank)
