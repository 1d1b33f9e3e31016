"""Weighing the evidence that some hits on the new pages are what a query used to read.

Each weight is roughly a log-odds: the sum is compared between candidates and with a threshold.
"""

from __future__ import annotations

from vidas.repair.evidence import addresses, amount, identity, looks, setting, succession
from vidas.repair.evidence.judge import Evidence, Sign
from vidas.repair.new_pages import Column, NewPages, ScoringContext

__all__ = ["Evidence", "NewPages", "ScoringContext", "Sign", "weigh"]

_FOR_VALUES = (identity, looks, setting, amount, succession)
_FOR_LINKS = (identity, addresses, setting, amount)


def weigh(judge: ScoringContext, column: Column) -> tuple[Evidence, ...]:
    """The evidence for and against a column with at least one hit."""
    sources = _FOR_LINKS if judge.target.usual.is_link else _FOR_VALUES
    return tuple(evidence for source in sources for evidence in source.weigh(judge, column))
