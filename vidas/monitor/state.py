"""What earlier runs left behind for one site."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from vidas.monitor.baseline import Baseline, Sample
from vidas.monitor.repairs import Repair
from vidas.monitor.run import Run
from vidas.verify.alarm import Alarm, Symptom
from vidas.verify.model import Model


@dataclass(frozen=True, slots=True, kw_only=True)
class SiteState:
    baseline: Baseline | None = None
    samples: Mapping[str, Sample] = field(default_factory=dict)
    #: The trained verifiers, by kind of item.
    models: Mapping[str, Model] = field(default_factory=dict)
    #: The repairs in force, with their ids.
    repairs: Mapping[Repair, int] = field(default_factory=dict)
    accepted: frozenset[Repair] = frozenset()
    rejected: tuple[Repair, ...] = ()

    def is_edited(self, run: Run) -> bool:
        """Whether the user has changed the spider since."""
        return self.baseline is not None and self.baseline.code != run.code

    def is_users_doing(self, alarm: Alarm, run: Run) -> bool:
        """An edit may drop a field or clean it in a new way. Nobody means to leave one empty or garbled."""
        return self.is_edited(run) and alarm.symptom not in (
            Symptom.EMPTY,
            Symptom.GARBLED,
            Symptom.REPEATED,
        )
