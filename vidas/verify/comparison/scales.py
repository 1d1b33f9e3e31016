"""Finds numbers that have changed their size or their sign."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from statistics import fmean, median_low, mode

from vidas.verify.alarm import Alarm, Symptom
from vidas.verify.checks import Rate
from vidas.verify.comparison.evidence import MOST, SEVERAL, Evidence, Numbers
from vidas.verify.model import MIN_VALUES
from vidas.verify.quantities import number_of, numbers_in, unit_of
from vidas.verify.record_sample import Pair
from vidas.verify.units import has_vanished, replaced_unit

#: A slip of the decimal point is plain in this share of the known records, with this many values.
_SOME, _VALUES = 0.2, 5
#: Two rates are the same within this share, which leaves room for rounding.
_TOLERANCE = 0.005
#: Or within this one, for a shop that rounds its converted prices.
_ROUNDED = 0.1
#: A sale, its end or a price rise may multiply every price by any rate up to this, or divide it.
_PRICE_CHANGE = 9
#: But hardly by one of these: pounds to a kilogram, kilometres to a mile, centimetres to an inch,
#: feet to a metre, litres to a gallon and kilojoules to a kilocalorie.
_CONVERSIONS = 2.2046, 1.6093, 2.54, 3.2808, 3.7854, 4.184
#: A run's numbers are of another size if they are this many times beyond every earlier run's, and
#: this many times beyond the usual run's.
_BEYOND_RANGE, _BEYOND_USUAL = 8, 30
#: One region is at most this many times as wide as another.
_SPREAD = 10
#: Numbers mirror the earlier ones if their quartiles do within this share, or, before the field
#: has settled, within this one.
_MIRRORED, _CLOSELY_MIRRORED = 0.25, 0.05


def in_known_records(evidence: Evidence) -> Iterator[Alarm]:
    """Yield an alarm for each field whose known numbers were all multiplied by one rate."""
    for path in evidence.fields:
        rates = _rates(path, evidence.pairs_with(path))
        moved = [rate for rate, _ in rates if rate != 1]
        slips = [rate for rate in moved if _is_slip(rate)]
        # Other arguments may ask for another currency.
        for candidates in filter(None, [slips] if evidence.has_other_arguments else [slips, moved]):
            rate = median_low(candidates)
            pairs = [pair for own, pair in rates if _is_same(own, rate)]
            if len(pairs) < MOST * len(rates):  # Some prices may be 90% off, to the nearest cent.
                pairs = [pair for own, pair in rates if _is_same(own, rate) and _is_slip(own)]
            found = Rate(len(pairs), len(rates))
            is_damage = _is_damage(rate, {old.texts[path] for old, _ in pairs}, found.share)
            if is_damage and not _has_other_unit(evidence, path):
                change = "has changed its sign" if _is_same(rate, -1) else _times(rate)
                reason, damaged = f"{change} in {found} known records", [new for _, new in pairs]
                yield evidence.alarm(path, Symptom.RESCALED, reason, found.share, damaged)
                break
        else:
            yield from _in_other_degrees(evidence, path, [pair for _, pair in rates])


def _in_other_degrees(evidence: Evidence, path: str, pairs: Sequence[Pair]) -> Iterator[Alarm]:
    both = [numbers_in([old.texts[path], new.texts[path]]) for old, new in pairs]
    for values, unit in (both, "Fahrenheit"), ([pair[::-1] for pair in both], "Celsius"):
        fitting = [celsius for celsius, other in values if abs(1.8 * celsius + 32 - other) < 1]
        if len(set(fitting)) >= SEVERAL and len(fitting) >= MOST * len(pairs):
            found = Rate(len(fitting), len(pairs))
            reason = f"has been converted to {unit} in {found} known records"
            yield evidence.alarm(path, Symptom.UNIT, reason, found.share)


def in_another_unit(evidence: Evidence) -> Iterator[Alarm]:
    """Yield an alarm for each field of bare numbers that moved as the pages changed their unit."""
    units = evidence.old.sample.units, evidence.new.sample.units
    change = replaced_unit(*units)
    if change is None or evidence.has_other_arguments:
        return
    # By field, the share of the known records that moved by one rate.
    moved = {}
    for path in evidence.fields:
        pairs = evidence.pairs_with(path)
        rates = [rate for rate, _ in _rates(path, pairs) if not _is_same(rate, 1)]
        is_bare = not any(unit_of(new.texts[path]) for _, new in pairs)
        if is_bare and len(rates) >= max(SEVERAL, MOST * len(pairs)):
            usual = median_low(rates)
            moved[path] = fmean(math.isclose(rate, usual, rel_tol=_ROUNDED) for rate in rates)
    paths = [path for path, share in moved.items() if share >= MOST]
    if has_vanished(change[0], *units) and has_vanished(change[1], *units[::-1]):
        paths = paths or list(moved)
    else:  # A story may mention a currency on any day, and its votes move in every run.
        paths = [path for path in paths if not evidence.is_volatile(path)]
    for path in paths:
        reason = "seems to be in another unit: its pages say {1} where they said {0}"
        yield evidence.alarm(path, Symptom.UNIT, reason.format(*change))


def _rates(path: str, pairs: Sequence[Pair]) -> list[tuple[float, Pair]]:
    """Return the known records that have numbers other than zero, each with new over old."""
    rates = []
    for pair in pairs:
        old, new = number_of(pair.old.texts[path]), number_of(pair.new.texts[path])
        if old and new and 0 < abs(new / old) < math.inf:
            rates.append((new / old, pair))
    return rates


def in_ranges(evidence: Evidence) -> Iterator[Alarm]:
    """Yield an alarm for each field whose numbers are far outside the range of earlier runs."""
    for field in evidence.numbers:
        if evidence.has_other_arguments and not field.is_settled:
            continue
        is_resized = _has_changed_size(evidence, field) or _has_gained_zeros(evidence, field)
        if is_resized and not _has_other_unit(evidence, field.path):
            yield evidence.alarm(field.path, Symptom.RESCALED, f"has changed its size: {field}")
        elif _has_changed_sign(evidence, field):
            yield evidence.alarm(field.path, Symptom.RESCALED, f"has changed its sign: {field}")


def _has_other_unit(evidence: Evidence, path: str) -> bool:
    """Return whether the values say why their numbers differ, as 2 kg does after 900 g."""
    old, new = (
        [unit.word for text in texts if (unit := unit_of(text))]
        for texts in (evidence.old_texts(path), evidence.new_texts(path))
    )
    return bool(old and new) and mode(old) != mode(new)


def _is_damage(rate: float, old_texts: set[str], share: float) -> bool:
    """Return whether it is damage that these values, in this `share`, all moved by `rate`."""
    if not _is_slip(rate):
        return share >= MOST and len(old_texts) >= SEVERAL and not _is_price_change(rate)
    # 1 becomes 10 by chance, and 73.19 does not become 7319.
    digits = sum(len("".join(filter(str.isdigit, text)).strip("0")) for text in old_texts)
    is_plain = share >= _SOME and len(old_texts) >= _VALUES and digits >= 2 * _VALUES
    return is_plain or (share >= MOST and digits > SEVERAL)


def _is_slip(rate: float) -> bool:
    """Return whether `rate` only moves the decimal point or changes the sign."""
    power = math.log10(abs(rate))
    return (round(power) != 0 or rate < 0) and abs(power - round(power)) < 1e-6


def _is_price_change(rate: float) -> bool:
    """Return whether a sale or a price rise may have moved every value by `rate`."""
    if rate < 0:
        return False
    factor = max(rate, 1 / rate)
    # 38% off is near to a mile for each kilometre, but nearer to a whole percentage.
    off_percent = min(abs(100 * own - round(100 * own)) / (100 * own) for own in (rate, 1 / rate))
    tolerance = min(_TOLERANCE / 2, max(off_percent, _TOLERANCE / 10))
    is_conversion = any(math.isclose(factor, own, rel_tol=tolerance) for own in _CONVERSIONS)
    return factor <= _PRICE_CHANGE and not is_conversion


def _is_same(rate: float, other: float) -> bool:
    return math.isclose(rate, other, rel_tol=_TOLERANCE)


def _times(rate: float) -> str:
    return f"is {float(f'{rate:.3g}'):,.10g} times what it was"


def _has_changed_size(evidence: Evidence, field: Numbers) -> bool:
    sizes, usual, now = sorted(map(abs, field.earlier)), abs(field.usual), abs(field.now)
    has_grown = now >= max(_BEYOND_RANGE * sizes[-1], _BEYOND_USUAL * usual)
    has_shrunk = now <= min(sizes[0] / _BEYOND_RANGE, usual / _BEYOND_USUAL)
    # What is often zero, as rain is, is also often next to nothing.
    if not (has_grown or (has_shrunk and 0 not in _quartiles(field.new))):
        return False
    if _is_other_region(field):
        return False
    if evidence.fields[field.path].was_damaged:
        return True
    old, new = ([abs(number) for number in own if number] for own in (field.old, field.new))
    # A field whose own values span orders of magnitude needs some runs to show its range.
    lower, _, upper = _quartiles(sorted(old))
    if not field.is_settled and upper >= _BEYOND_RANGE * lower:
        return False

    def beyond(limit: float, numbers: Sequence[float]) -> Rate:
        return Rate(sum(n >= limit if has_grown else n <= limit for n in numbers), len(numbers))

    limits = now, math.sqrt(now) * math.sqrt(usual)
    return any(evidence.is_beyond_chance(beyond(at, new), beyond(at, old)) for at in limits)


def _is_other_region(field: Numbers) -> bool:
    """Return whether coordinates have moved as a whole, and lie as close together as before."""
    numbers = [*field.old, *field.new]
    is_precise = fmean(number != round(number, 2) for number in numbers) >= 0.5
    spreads = sorted(own[-1] - own[0] for own in (field.old, field.new))
    return is_precise and max(map(abs, numbers)) <= 180 and spreads[1] <= _SPREAD * spreads[0]


def _has_gained_zeros(evidence: Evidence, field: Numbers) -> bool:
    """Return whether numbers that swing widely, as counts may, are all larger and end in 00."""
    old, new = ([number for number in own if number] for own in (field.old, field.new))
    usual, found = (Rate(sum(n % 100 == 0 for n in own), len(own)) for own in (old, new))
    is_larger = abs(field.now) >= _BEYOND_RANGE * abs(field.usual)
    is_round = found.share == 1 and len(set(new)) >= SEVERAL and usual.share < _SOME
    return is_larger and is_round and evidence.is_beyond_chance(found, usual)


def _has_changed_sign(evidence: Evidence, field: Numbers) -> bool:
    if not (field.old[0] >= 0 >= field.new[-1] or field.old[-1] <= 0 <= field.new[0]):
        return False
    # Temperatures cross zero too, but they do not come out as a mirror image.
    mirrored = _quartiles([-number for number in reversed(field.new)])
    tolerance = _MIRRORED if field.is_settled else _CLOSELY_MIRRORED
    is_mirrored = all(
        math.isclose(old, new, rel_tol=tolerance)
        for old, new in zip(_quartiles(field.old), mirrored, strict=True)
    )
    if field.is_settled and len(field.new) < MIN_VALUES:  # Too few to have quartiles.
        lower, _, upper = _quartiles(field.old)
        is_mirrored |= lower <= mirrored[1] <= upper
    rates = [rate for rate, _ in _rates(field.path, evidence.pairs_with(field.path))]
    if len(rates) >= SEVERAL:
        is_mirrored &= fmean(math.isclose(-rate, 1, rel_tol=_MIRRORED) for rate in rates) >= MOST
    found, usual = Rate(len(field.new), len(field.new)), Rate(0, len(field.old))
    return is_mirrored and evidence.is_beyond_chance(found, usual)


def _quartiles(ordered: Sequence[float]) -> list[float]:
    return [ordered[len(ordered) * quarter // 4] for quarter in (1, 2, 3)]
