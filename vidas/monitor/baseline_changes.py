"""What differs between two versions of a baseline, in words."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from vidas.monitor.baseline import Baseline
from vidas.verify.profile import FieldStats
from vidas.words import some_of


def describe_changes(old: Baseline, new: Baseline) -> Iterator[str]:
    """Yield a phrase for each difference, other than that more values have been seen."""
    before, after = _fields(old), _fields(new)
    yield from _came_and_went("fields", before, after)
    # A field's first runs only ever grow in number, until the field is learned anew.
    anew = [path for path in before if path in after and _is_anew(before[path], after[path])]
    if anew:
        yield f"learned anew: {some_of(sorted(anew))}"
    yield from _came_and_went("queries", _queries(old), _queries(new))
    yield from _came_and_went("forms", {f.name for f in old.forms}, {f.name for f in new.forms})
    if old.code and old.code != new.code:
        yield "the spider was edited"
    if not old.counts.keys() <= new.counts.keys():
        yield "the size of a run is learned anew"
    for arguments in old.counts.keys() & new.counts.keys():
        first = new.counts[arguments][0]
        if first.total not in (size.total for size in old.counts[arguments]):
            yield f"a run of {first.total} items is normal"


def _fields(baseline: Baseline) -> dict[str, FieldStats]:
    profiles = baseline.profiles.values()
    return {path: field.origin for profile in profiles for path, field in profile.fields.items()}


def _queries(baseline: Baseline) -> set[str]:
    return {str(known.query.expression) for its in baseline.queries.values() for known in its}


def _is_anew(old: FieldStats, new: FieldStats) -> bool:
    return new.runs <= old.runs and (new.sample, new.filled) != (old.sample, old.filled)


def _came_and_went(what: str, old: Collection[str], new: Collection[str]) -> Iterator[str]:
    if came := sorted(set(new).difference(old)):
        yield f"new {what}: {some_of(came)}"
    if went := sorted(set(old).difference(new)):
        yield f"dropped {what}: {some_of(went)}"
