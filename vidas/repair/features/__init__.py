"""Measuring the signs that some hits on the new pages are what a query used to read.

Each module has a `measure` function that yields raw features. `weights.FEATURES` says what each
feature means and what it counts for, and `scoring` adds them up.
"""

from typing import NamedTuple


class Evidence(NamedTuple):
    """One observation about a candidate, as features and in words for the operator."""

    features: dict[str, float]
    note: str
    #: Whether it says that these are the same values, not just similar ones in a similar place.
    identifies: bool = False
