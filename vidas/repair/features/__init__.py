"""Measuring the signs that some hits on the new pages are what a query used to read.

Each module has a `measure` function that yields raw features. `weights.SIGNS` and `weights.RULES`
say what each feature means, and `scoring` adds them up.
"""

from typing import NamedTuple


class Evidence(NamedTuple):
    """One observation about a candidate, as features and in words for the operator."""

    features: dict[str, float]
    #: Empty if it would tell the operator nothing.
    note: str
    #: Whether it says that these are the same values, not just similar ones in a similar place.
    identifies: bool = False
