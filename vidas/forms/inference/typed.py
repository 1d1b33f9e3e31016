"""The forms that users have typed, and which of them to learn from."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from vidas.forms.form import Form

#: Learning stops at either, which bounds its time and memory, and the time of each answer.
MAX_FORMS, MAX_FIELDS = 2000, 12_000


@dataclass(frozen=True, eq=False)
class Typed:
    form: Form
    form_type: str | None
    #: By index into `parts(form)`.
    part_types: dict[int, str]


def sample(typed: Sequence[Typed]) -> list[Typed]:
    """As many as the limits allow, in their order: the newest of each type, then the second newest, and so on."""
    seen: Counter[tuple[str, str]] = Counter()
    turns: dict[Typed, int] = {}
    for one in reversed(typed):
        names = {("field", name) for name in one.part_types.values()}
        if one.form_type:
            names.add(("form", one.form_type))
        seen.update(names)
        turns[one] = min(seen[name] for name in names)
    chosen, fields = set(), 0
    for one in sorted(turns, key=turns.__getitem__)[:MAX_FORMS]:
        if fields < MAX_FIELDS:
            chosen.add(one)
            fields += len(one.part_types)
    return [one for one in typed if one in chosen]
