"""Choosing a field's selector: it must give the examples, and should hold on other records."""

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
from vidas.wrappers.examples_file import FieldSpec, Schema, all_values
from vidas.wrappers.extraction import Extractor
from vidas.wrappers.field_candidates import Candidate, candidates
from vidas.wrappers.wrapper_file import Field
from vidas.wrappers.yaml_nodes import Node

#: What it costs a selector if, in every record, it finds nothing, something unlike the examples,
#: or several elements where one is wanted.
_MISSING, _MISSING_OPTIONAL, _UNLIKE, _SEVERAL = 10, 4, 12, 8
#: No more than this many selectors that give the examples are tried on the other records.
_MAX_TRIALS = 80


class KnownRecord(NamedTuple):
    """A page or an element, with the values that an example gives for it."""

    scope: Scope
    values: Node


def read(field: Field, scope: Scope) -> list[Any]:
    """Return the field's values under `scope`."""
    return Extractor(scope.page).values(field, Selector(root=scope.element, type="html"))


class FieldLearner:
    """Learns fields from known records, and tries them on `others` whose values nobody gave."""

    def __init__(
        self, schema: Schema, known: Sequence[KnownRecord], others: Sequence[Scope]
    ) -> None:
        self._known = known
        self._scopes = list(dict.fromkeys([*(record.scope for record in known), *others]))
        self._example_texts = {
            label_key(value.squeezed())
            for record in known
            for _, value in all_values(schema, record.values)
        }
        self._label_in = cache(self._find_label)

    def learn(self, spec: FieldSpec) -> tuple[Field, float]:
        """Return the best way to read the field, and its cost. Raises `VidasError` if none fits."""
        stated = [
            (record, values)
            for record in self._known
            if (values := spec.values_in(record.values)) is not None
        ]
        filled = [(record.scope, values) for record, values in stated if values]
        written = (
            candidate
            for scope, values in filled[:3]
            for candidate in candidates(spec, values, scope, self._is_label)
        )
        ranked: dict[Field, Candidate] = {}
        for candidate in sorted(written, key=lambda each: (each.cost, len(each.elements.text))):
            ranked.setdefault(candidate.field, candidate)
        best, least, trials = None, math.inf, 0
        for field, candidate in ranked.items():
            if candidate.cost >= least or trials == _MAX_TRIALS:
                break
            if all(_gives(field, record.scope, values) for record, values in stated):
                trials += 1
                finds_more = any(len(read(field, scope)) > len(values) for scope, values in filled)
                risk = self._risk(spec, candidate, [scope for scope, _ in filled])
                if (cost := candidate.cost + 3 * finds_more + risk) < least:
                    best, least = field, cost
        if best is None:
            raise _failure(spec, list(ranked), stated)
        return best, least

    def _risk(self, spec: FieldSpec, candidate: Candidate, examples: list[Scope]) -> float:
        """Return a cost for what the candidate seems to get wrong across all the records."""
        field, total = candidate.field, len(self._scopes)
        usual = set.intersection(*(self._features(field, scope) for scope in examples))
        values = {scope: tuple(found) for scope in self._scopes if (found := read(field, scope))}
        wants_one = not field.many or bool(field.cut.split)
        unlike = sum(not usual <= self._features(field, scope) for scope in values)
        several = sum(wants_one and candidate.elements.count(scope.element) > 1 for scope in values)
        faults = (
            (_MISSING_OPTIONAL if spec.optional else _MISSING, total - len(values)),
            (_UNLIKE, unlike),
            (_SEVERAL, several),
        )
        is_constant = len(values) > 3 and len(set(values.values())) == 1
        # A fault that shows once in a few records will show often in a crawl.
        return 2 * is_constant + sum(weight * math.sqrt(count / total) for weight, count in faults)

    def _features(self, field: Field, scope: Scope) -> set[str]:
        """Return what SG-WRAM expects a field to keep between records: label, link and syntax."""
        assert field.rule
        hits = field.rule.expression.hits(scope.element)[: 20 if field.many else 1]
        if not hits:
            return set()
        # In a list, only the first value has the label beside it.
        return self._label_in(hits[0], scope) | set.intersection(*map(_value_features, hits))

    def _find_label(self, hit: Hit, scope: Scope) -> set[str]:
        label = label_of(hit, scope.element)
        return {f"label {label.key}"} if label and self._is_label(label) else set()

    def _is_label(self, label: Label) -> bool:
        """Return whether the text belongs to the template, rather than to one record."""
        if label.key in self._example_texts:
            return False
        source, total = label.source, len(self._scopes)
        if label.is_heading or source.value.endswith(":") or source.element.tag in ("dt", "th"):
            return True
        return self._text_counts[label.key] >= min(total, max(2, total / 4))

    @cached_property
    def _text_counts(self) -> Counter[str]:
        """How many of the records show each text."""
        texts = (
            {label_key(hit.value) for hit in texts_under(scope.element)} for scope in self._scopes
        )
        return Counter(key for keys in texts for key in keys)


def _value_features(hit: Hit) -> set[str]:
    is_number = sum(map(str.isdigit, hit.value)) > sum(map(str.isalpha, hit.value))
    features = {"number" if is_number else "words"}
    if folder := hit.element.get("href", "").rstrip("/").rpartition("/")[0].lstrip("./"):
        features.add(f"link to {folder}")
    return features


def _gives(field: Field, scope: Scope, values: list[Node]) -> bool:
    """Return whether the field reads an example's values, which may be only part of a list."""
    found, wanted = set(read(field, scope)), {value.squeezed() for value in values}
    if field.is_link:
        found = set(map(canonical, found))
        wanted = {canonical(scope.page.resolve(link)) for link in wanted}
    return wanted <= found if wanted else not found


def _failure(
    spec: FieldSpec, fields: list[Field], stated: list[tuple[KnownRecord, list[Node]]]
) -> VidasError:
    """Return an error that points at an example which the nearest selector gets wrong."""
    message = f"No selector gives every example of {quoted(spec.name)}."
    if not fields:
        return spec.node.error(message)

    def missed(field: Field) -> list[KnownRecord]:
        return [record for record, values in stated if not _gives(field, record.scope, values)]

    best = min(fields[:500], key=lambda field: len(missed(field)))
    record = missed(best)[0]
    assert best.rule
    found = ", ".join(map(quoted, read(best, record.scope)[:3])) or "nothing"
    return record.values.mapping()[spec.name].error(
        f"{message} The nearest, {best.rule.expression}, gives {found} here."
    )
