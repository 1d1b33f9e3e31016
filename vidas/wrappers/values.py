"""Choosing the selector of one field: it must give the examples, and should hold up on the other records."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache, cached_property
from typing import Any, NamedTuple

from parsel import Selector

from vidas.documents.labels import Label, label_key, label_of
from vidas.documents.page import Hit, Scope, texts_under
from vidas.errors import VidasError
from vidas.urls import canonical
from vidas.words import quoted
from vidas.wrappers.document import Node
from vidas.wrappers.drafting import Option, options
from vidas.wrappers.examples import Part, leaves, typed
from vidas.wrappers.extraction import Extractor
from vidas.wrappers.wrapper import Field

#: What it costs a selector to find nothing, something unlike the examples, or several things, in every record.
_MISSING, _MISSING_OPTIONAL, _STRAY, _CROWDED = 10, 4, 12, 8
#: No more than this many selectors that give the examples are tried on the other records.
_TRIALS = 80


class Lesson(NamedTuple):
    """An example record, and the page or the element that holds it."""

    scope: Scope
    record: Node


def selector(scope: Scope) -> Selector:
    return Selector(root=scope.element, type="html")


def read(field: Field, scope: Scope) -> list[Any]:
    value = Extractor(scope.page).value(field, selector(scope))
    return value if isinstance(value, list) else [value] if value else []


class Sample:
    """Records of one kind: the examples, and others whose values nobody gave."""

    def __init__(
        self, parts: tuple[Part, ...], lessons: Sequence[Lesson], others: Sequence[Scope]
    ) -> None:
        self._lessons = lessons
        self._scopes = list(dict.fromkeys([*(lesson.scope for lesson in lessons), *others]))
        self._values = {
            label_key(typed(node)) for lesson in lessons for _, node in leaves(parts, lesson.record)
        }
        self._traits = cache(self._traits_of)

    def learn(self, part: Part) -> tuple[Field, float]:
        """The best field for `part`, and its cost."""
        given = [
            (scope, record, nodes)
            for scope, record in self._lessons
            if (nodes := part.given(record)) is not None
        ]
        shown = [(scope, nodes) for scope, _, nodes in given if nodes]
        drafted = (
            option
            for scope, nodes in shown[:3]
            for option in options(part, nodes, scope, self._is_label)
        )
        ranked = sorted(drafted, key=lambda option: (option.cost, len(option.holders.text)))
        unique: dict[Field, Option] = {}
        for option in ranked:
            unique.setdefault(option.field, option)
        best, least, trials = None, math.inf, 0
        for option in unique.values():
            if option.cost >= least or trials == _TRIALS:
                break
            if all(_gives(option.field, scope, nodes) for scope, _, nodes in given):
                trials += 1
                has_more = any(
                    len(read(option.field, scope)) > len(nodes) for scope, nodes in shown
                )
                cost = (
                    option.cost
                    + 3 * has_more
                    + self._doubt(part, option, [scope for scope, _ in shown])
                )
                best, least = (option.field, cost) if cost < least else (best, least)
        if best is None:
            raise _failure(part, list(unique), given)
        return best, least

    def _doubt(self, part: Part, option: Option, shown: list[Scope]) -> float:
        field = option.field
        usual = frozenset.intersection(*(self._traits_in(field, scope) for scope in shown))
        values = {scope: tuple(found) for scope in self._scopes if (found := read(field, scope))}
        is_single = not field.many or bool(field.cut.split)
        faults = (
            (_MISSING_OPTIONAL if part.optional else _MISSING, len(self._scopes) - len(values)),
            (_STRAY, sum(not usual <= self._traits_in(field, scope) for scope in values)),
            (
                _CROWDED,
                sum(is_single and option.holders.count(scope.element) > 1 for scope in values),
            ),
        )
        is_constant = len(values) > 3 and len(set(values.values())) == 1
        # A fault that shows once in a few records will show often in a crawl.
        return 2 * is_constant + sum(
            weight * math.sqrt(count / len(self._scopes)) for weight, count in faults
        )

    def _traits_in(self, field: Field, scope: Scope) -> frozenset[str]:
        """What the field's hits have in common, apart from the label, which only the first has."""
        assert field.rule
        traits = [
            self._traits(hit, scope)
            for hit in field.rule.expression.hits(scope.element)[: 20 if field.many else 1]
        ]
        return (
            traits[0][0] | frozenset.intersection(*(looks for _, looks in traits))
            if traits
            else frozenset()
        )

    def _traits_of(self, hit: Hit, scope: Scope) -> tuple[frozenset[str], frozenset[str]]:
        """SG-WRAM's features, which a field keeps from record to record: its label, and its link and syntax."""
        label = label_of(hit, scope.element)
        is_number = sum(map(str.isdigit, hit.value)) > sum(map(str.isalpha, hit.value))
        looks = {"number" if is_number else "words"}
        if folder := hit.element.get("href", "").rstrip("/").rpartition("/")[0].lstrip("./"):
            looks.add(f"link to {folder}")
        return frozenset(
            [f"label {label.key}"] if label and self._is_label(label) else []
        ), frozenset(looks)

    def _is_label(self, label: Label) -> bool:
        """Whether the text belongs to the template, rather than to one record."""
        if label.key in self._values:
            return False
        is_marked = (
            label.is_heading
            or label.source.value.endswith(":")
            or label.source.element.tag in ("dt", "th")
        )
        return is_marked or self._texts[label.key] >= min(
            len(self._scopes), max(2, len(self._scopes) / 4)
        )

    @cached_property
    def _texts(self) -> Counter[str]:
        """How many of the records show each text."""
        texts = (
            {label_key(hit.value) for hit in texts_under(scope.element)} for scope in self._scopes
        )
        return Counter(key for keys in texts for key in keys)


def _gives(field: Field, scope: Scope, nodes: list[Node]) -> bool:
    """An example of a list may leave some of it out."""
    found, wanted = read(field, scope), [typed(node) for node in nodes]
    if field.is_link:
        found, wanted = (
            list(map(canonical, found)),
            [canonical(scope.page.resolve(link)) for link in wanted],
        )
    return set(wanted) <= set(found) if wanted else not found


def _failure(
    part: Part, fields: list[Field], given: list[tuple[Scope, Node, list[Node]]]
) -> VidasError:
    message = f"No selector gives every example of {quoted(part.name)}."
    if not fields:
        return part.node.error(message)
    best = max(
        fields[:500],
        key=lambda field: sum(_gives(field, scope, nodes) for scope, _, nodes in given),
    )
    scope, record = next(
        (scope, record) for scope, record, nodes in given if not _gives(best, scope, nodes)
    )
    assert best.rule
    found = ", ".join(map(quoted, read(best, scope)[:3])) or "nothing"
    return record.entries()[part.name].error(
        f"{message} The nearest, {best.rule.expression}, gives {found} here."
    )
