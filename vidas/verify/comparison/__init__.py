"""Compares a whole run with the earlier ones, for damage that no single value shows.

`evidence` holds the two profiles and the records that are in both. `exchanges`, `scales`,
`rewrites` and `losses` each look for one kind of damage, and `alarms` picks one alarm for a field.
"""

from vidas.verify.comparison.alarms import compare

__all__ = ["compare"]
