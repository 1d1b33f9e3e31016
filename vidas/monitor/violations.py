"""Counting the items that break the rules of ``VIDAS_SCHEMA``, and the alarms that they raise."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field

from vidas.verify.alarm import Alarm, Example, Symptom
from vidas.words import count, shorten

#: Starts the subject of every alarm about a rule.
RULE_SUBJECT = "schema "
#: Keys that are data never run out, so only this many pairs of a field and a rule are counted.
_MAX_RULES = 50
_EXAMPLES = 3


@dataclass(frozen=True, slots=True, kw_only=True)
class Violation:
    """A rule that one field of an item breaks. The field is empty for a rule on the whole item."""

    field: str
    #: The keyword, with its value, such as ``minimum: 0``.
    rule: str
    value: str = ""

    @property
    def subject(self) -> str:
        """Return the name under which alarms and incidents refer to this rule for this field."""
        return f"{RULE_SUBJECT}{self.field}: {self.rule}"

    @property
    def reason(self) -> str:
        """Return what is wrong, without the field's name."""
        breaks = "breaks" if self.field else "the item breaks"
        return f"{breaks} the schema's rule `{shorten(self.rule, 80)}`"


@dataclass(slots=True)
class _BrokenRule:
    violation: Violation
    items: int = 0
    examples: list[Example] = field(default_factory=list)


@dataclass(slots=True)
class ViolationCounts:
    """How many items were validated, and how many broke each rule."""

    items: int = 0
    #: By subject.
    rules: dict[str, _BrokenRule] = field(default_factory=dict)

    def add(self, violations: Iterable[Violation], url: str) -> None:
        """Count one item, which breaks these rules."""
        self.items += 1
        for violation in violations:
            self._count(violation, 1, [Example(violation.value, url)])

    def _count(self, violation: Violation, items: int, examples: Collection[Example]) -> None:
        if violation.subject in self.rules or len(self.rules) < _MAX_RULES:
            rule = self.rules.setdefault(violation.subject, _BrokenRule(violation))
            rule.items += items
            rule.examples = [*rule.examples, *examples][:_EXAMPLES]

    def __add__(self, other: ViolationCounts) -> ViolationCounts:
        total = ViolationCounts(self.items + other.items)
        for rule in (*self.rules.values(), *other.rules.values()):
            total._count(rule.violation, rule.items, rule.examples)
        return total

    def alarms(self) -> Iterator[tuple[str, Alarm]]:
        """Yield the subject and the alarm of each rule that any item broke."""
        for subject, rule in self.rules.items():
            alarm = Alarm(
                field=rule.violation.field,
                symptom=Symptom.INVALID,
                reason=f"{rule.violation.reason} in {rule.items:,} of {count(self.items, 'item')}",
                share=rule.items / self.items,
                after=tuple(rule.examples),
            )
            yield subject, alarm
