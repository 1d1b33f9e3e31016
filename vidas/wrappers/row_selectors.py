"""Choosing the selector for rows, which each hold one record, and learning nested records."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from vidas.documents.page import Element, Scope, lineage
from vidas.documents.query import Expression, are_nested, rows_of
from vidas.documents.tokens import words_in
from vidas.errors import VidasError
from vidas.repair.writer import SelectorWriter, cheapest_first
from vidas.wrappers.examples_file import FieldSpec, Schema, all_values
from vidas.wrappers.field_candidates import find_value
from vidas.wrappers.field_selectors import FieldLearner, KnownRecord, read
from vidas.wrappers.wrapper_file import Field, Rule
from vidas.wrappers.yaml_nodes import Node

#: Fields are learned under this many sets of rows, from about this many rows of each.
_MAX_TRIALS, _SAMPLE = 12, 40
#: A row may be this many levels above the smallest element that holds its values.
_MAX_LEVELS = 4


@dataclass(frozen=True, slots=True)
class Rows:
    """A selector for rows, the fields within them, and how well they do."""

    rule: Rule
    fields: tuple[Field, ...]
    cost: float
    #: How many rows hold a whole record.
    complete: int
    #: Whether some record has another beside it.
    repeats: bool


def learn_fields(
    schema: Schema, known: Sequence[KnownRecord], others: Sequence[Scope]
) -> tuple[tuple[Field, ...], float]:
    """Return the schema's fields and their mean cost. `others` are more records of this kind."""
    learner = FieldLearner(schema, known, others)
    learned = [
        _learn_nested(spec, known, others) if spec.nested else learner.learn(spec)
        for spec in schema
    ]
    return tuple(field for field, _ in learned), sum(cost for _, cost in learned) / len(learned)


def _learn_nested(
    spec: FieldSpec, known: Sequence[KnownRecord], others: Sequence[Scope]
) -> tuple[Field, float]:
    inner = [
        KnownRecord(scope, nested)
        for scope, values in known
        for nested in spec.values_in(values) or ()
    ]
    others = [*(record.scope for record in known), *others]
    lacking = [record for record in known if spec.values_in(record.values) == []]
    if spec.many:
        empty = [record.scope for record in lacking]
        rows = learn_rows(spec.nested, inner, others, name=spec.name, empty=empty)
        return Field(spec.name, rows.rule, many=True, fields=rows.fields), rows.cost
    # An example that lacks the record lacks each of its fields.
    for scope, values in lacking:
        location = values.mapping()[spec.name].location
        nothing = {nested.name: Node(None, location) for nested in spec.nested}
        inner.append(KnownRecord(scope, Node(nothing, location)))
    fields, cost = learn_fields(spec.nested, inner, others)
    return Field(spec.name, fields=fields), cost


def learn_rows(
    schema: Schema,
    known: Sequence[KnownRecord],
    others: Sequence[Scope],
    *,
    name: str = "",
    empty: Sequence[Scope] = (),
) -> Rows:
    """Return rows that hold each known record and as many more as can be, with none in `empty`."""
    scopes = list(dict.fromkeys([*(record.scope for record in known), *others]))
    containers = [_containers(schema, record) for record in known]
    tried: dict[tuple[Scope, ...], Rows | VidasError] = {}
    costs = _candidates(known, containers, name)
    for expression in cheapest_first(costs):
        rows = tuple(rows_of(expression, scopes))
        if rows in tried or any(expression.count(scope.element) for scope in empty):
            continue
        if in_rows := _assign_rows(known, containers, rows):
            try:
                tried[rows] = _try_rows(schema, Rule(expression), costs[expression], in_rows, rows)
            except VidasError as error:
                tried[rows] = error
        if len(tried) == _MAX_TRIALS:
            break
    if found := [rows for rows in tried.values() if isinstance(rows, Rows)]:
        most = max(1, *(rows.complete for rows in found))
        return min(found, key=lambda rows: rows.cost - 40 * rows.complete / most)
    errors = (error for error in tried.values() if isinstance(error, VidasError))
    message = (
        "No selector gives each of these records an element of its own. "
        "Are the values of each from one record?"
    )
    raise next(errors, known[-1].values.error(message))


def _containers(schema: Schema, record: KnownRecord) -> list[Element]:
    """Return the elements that hold every value of the record, in page order."""
    around_each = [
        {
            ancestor
            for place in find_value(spec, value, record.scope)
            for ancestor in lineage(place.hit.element)
        }
        for spec, value in all_values(schema, record.values)
    ]
    common = set.intersection(*around_each) if around_each else set()
    return [element for element in record.scope.element.iterdescendants("*") if element in common]


def _candidates(
    known: Sequence[KnownRecord], containers: list[list[Element]], name: str
) -> dict[Expression, float]:
    """Return selectors for the elements around the first few records, each with its cost."""
    costs: dict[Expression, float] = {}
    for record, elements in islice(zip(known, containers, strict=True), 3):
        writer = SelectorWriter(record.scope.element, words_in(name), positions=False)
        parents = {element.getparent() for element in elements}
        for smallest in [element for element in elements if element not in parents][:4]:
            for row in (each for each in lineage(smallest, 1 + _MAX_LEVELS) if each in elements):
                costs |= {draft.taking(""): draft.cost for draft in writer.drafts(row)}
    return costs


def _assign_rows(
    known: Sequence[KnownRecord], containers: list[list[Element]], rows: tuple[Scope, ...]
) -> list[KnownRecord] | None:
    """Return each record in a row of its own, or None if that fails or rows lie in rows."""
    if are_nested(rows):
        return None
    free = {row.element for row in rows}
    assigned = []
    for (scope, values), elements in zip(known, containers, strict=True):
        if (row := next((element for element in elements if element in free), None)) is None:
            return None
        free.remove(row)
        assigned.append(KnownRecord(Scope(scope.page, row), values))
    return assigned


def _try_rows(
    schema: Schema, rule: Rule, cost: float, known: list[KnownRecord], rows: tuple[Scope, ...]
) -> Rows:
    """Learn the fields within these rows, and count the rows that give a whole record."""
    # The first and last rows are the likeliest to differ.
    step = len(rows) // _SAMPLE + 1
    fields, field_cost = learn_fields(schema, known, [*rows[:3], *rows[3:-1:step], rows[-1]])
    known_paths = {_path_of(record.scope.element) for record in known}
    complete: list[Element] = []
    partial = 0
    for row in rows:
        filled = [bool(read(field, row)) for field in fields]
        has_required = all(has or spec.optional for spec, has in zip(schema, filled, strict=True))
        # A link in a menu can pass for a record of one field.
        is_record = sum(filled) > 1 or (any(filled) and _path_of(row.element) in known_paths)
        if has_required and is_record:
            complete.append(row.element)
        else:
            partial += any(filled)
    cost += field_cost + (60 * partial + 10 * (len(rows) - len(complete))) / len(rows)
    lists = [
        (element.getroottree().getroot(), path)
        for element in complete
        if (path := _path_of(element)) in known_paths
    ]
    return Rows(rule, fields, cost, len(complete), repeats=len(set(lists)) < len(lists))


def _path_of(element: Element) -> tuple[str, ...]:
    """Return what the rows of one list share: the tags up to the root, and the nearest class."""
    classes = (name for above in element.iterancestors() for name in above.get("class", "").split())
    return (*(str(above.tag) for above in lineage(element)), *islice(classes, 1))
