"""What an index says of a form."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

#: The chance of each type or meaning. What is missing from 1 is the chance of something else.
Chances = Mapping[str, float]

_MAX_GUESSES = 3
_LEAST_CHANCE = 0.02


class Guess(NamedTuple):
    type: str
    #: From 0 to 1.
    confidence: float


@dataclass(frozen=True, slots=True)
class Classification:
    """The likeliest types of a form and of its controls, best first."""

    form_candidates: tuple[Guess, ...]
    #: By the control's position. A control with no guess is left out.
    field_candidates: Mapping[int, tuple[Guess, ...]]

    @property
    def form_type(self) -> str | None:
        return self.form_candidates[0].type if self.form_candidates else None

    @property
    def confidence(self) -> float:
        return self.form_candidates[0].confidence if self.form_candidates else 0.0

    @property
    def field_types(self) -> dict[int, str]:
        return {position: guesses[0].type for position, guesses in self.field_candidates.items()}

    @property
    def field_confidences(self) -> dict[int, float]:
        return {
            position: guesses[0].confidence for position, guesses in self.field_candidates.items()
        }


def best_guesses(chances: Chances) -> tuple[Guess, ...]:
    ranked = sorted(chances.items(), key=lambda pair: (-pair[1], pair[0]))[:_MAX_GUESSES]
    return tuple(
        Guess(name, round(chance, 3)) for name, chance in ranked if chance >= _LEAST_CHANCE
    )
