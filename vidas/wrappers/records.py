"""Grouping fields as the schema does: finding the elements that each hold one record."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from vidas.documents.names import words_in
from vidas.documents.page import Element, Scope, lineage
from vidas.documents.query import Expression
from vidas.documents.scopes import are_nested, rows_of
from vidas.errors import VidasError
from vidas.repair.selectors import Writer, cheapest_first
from vidas.wrappers.document import Node
from vidas.wrappers.examples import Part, leaves
from vidas.wrappers.spots import spots
from vidas.wrappers.values import Lesson, Sample, read
from vidas.wrappers.wrapper import Field, Rule

#: Fields are learned under this many sets of rows, from this many rows of each.
_TRIALS, _SAMPLE = 12, 40
#: A row may be this many levels above the smallest element that holds its values.
_LEVELS = 4


@dataclass(frozen=True, slots=True)
class Rows:
    rule: Rule
    fields: tuple[Field, ...]
    cost: float
    #: How many rows hold a record.
    sound: int
    #: Whether some record has another beside it.
    repeats: bool


def learn_fields(
    parts: tuple[Part, ...], lessons: Sequence[Lesson], others: Sequence[Scope]
) -> tuple[tuple[Field, ...], float]:
    """A field for each part, and their mean cost. `others` are more scopes like those of the lessons."""
    sample = Sample(parts, lessons, others)
    learned = [
        _learn_nested(part, lessons, others) if part.parts else sample.learn(part) for part in parts
    ]
    return tuple(field for field, _ in learned), sum(cost for _, cost in learned) / len(learned)


def _learn_nested(
    part: Part, lessons: Sequence[Lesson], others: Sequence[Scope]
) -> tuple[Field, float]:
    inner = [Lesson(scope, node) for scope, record in lessons for node in part.given(record) or ()]
    others = [*(lesson.scope for lesson in lessons), *others]
    if part.many:
        empty = [scope for scope, record in lessons if part.given(record) == []]
        rows = learn_rows(part.parts, inner, others, name=part.name, empty=empty)
        return Field(part.name, rows.rule, many=True, fields=rows.fields), rows.cost
    # An example that lacks the record lacks each of its fields.
    for scope, record in lessons:
        if part.given(record) == []:
            place = record.entries()[part.name].place
            inner.append(
                Lesson(
                    scope, Node({nested.name: Node(None, place) for nested in part.parts}, place)
                )
            )
    fields, cost = learn_fields(part.parts, inner, others)
    return Field(part.name, fields=fields), cost


def learn_rows(
    parts: tuple[Part, ...],
    lessons: Sequence[Lesson],
    others: Sequence[Scope],
    *,
    name: str = "",
    empty: Sequence[Scope] = (),
) -> Rows:
    """The selector with a hit for each lesson's record and for as many more as can be, but none in `empty`."""
    scopes = list(dict.fromkeys([*(lesson.scope for lesson in lessons), *others]))
    holders = [_holders(parts, lesson) for lesson in lessons]
    tried: dict[tuple[Scope, ...], Rows | VidasError] = {}
    costs = _selectors(lessons, holders, name)
    for expression in cheapest_first(costs):
        rows = tuple(rows_of(expression, scopes))
        if rows in tried or any(expression.count(scope.element) for scope in empty):
            continue
        if own := _assign(lessons, holders, rows):
            try:
                tried[rows] = _trial(parts, Rule(expression), costs[expression], own, rows)
            except VidasError as error:
                tried[rows] = error
        if len(tried) == _TRIALS:
            break
    if found := [rows for rows in tried.values() if isinstance(rows, Rows)]:
        most = max(1, *(rows.sound for rows in found))
        return min(found, key=lambda rows: rows.cost - 40 * rows.sound / most)
    errors = (error for error in tried.values() if isinstance(error, VidasError))
    message = "No selector gives each of these records an element of its own. Are the values of each from one record?"
    raise next(errors, lessons[-1].record.error(message))


def _holders(parts: tuple[Part, ...], lesson: Lesson) -> list[Element]:
    """The elements that hold every value of the record, in page order."""
    common: set[Element] | None = None
    for part, node in leaves(parts, lesson.record):
        found = (spot.hit.element for spot in spots(part, node, lesson.scope))
        around = {above for element in found for above in lineage(element)}
        common = around if common is None else common & around
    return [
        element
        for element in lesson.scope.element.iterdescendants("*")
        if element in (common or ())
    ]


def _selectors(
    lessons: Sequence[Lesson], holders: list[list[Element]], name: str
) -> dict[Expression, float]:
    written: dict[Expression, float] = {}
    for lesson, elements in islice(zip(lessons, holders, strict=True), 3):
        writer = Writer(lesson.scope.element, words_in(name), positions=False)
        parents = {element.getparent() for element in elements}
        for smallest in [element for element in elements if element not in parents][:4]:
            for element in filter(elements.__contains__, lineage(smallest, 1 + _LEVELS)):
                written |= {draft.taking(""): draft.cost for draft in writer.drafts(element)}
    return written


def _assign(
    lessons: Sequence[Lesson], holders: list[list[Element]], rows: tuple[Scope, ...]
) -> list[Lesson] | None:
    """Each lesson in a row of its own; None if that cannot be, or if rows lie in rows."""
    if are_nested(rows):
        return None
    free = {row.element for row in rows}
    own = []
    for (scope, record), elements in zip(lessons, holders, strict=True):
        if (element := next(filter(free.__contains__, elements), None)) is None:
            return None
        free.remove(element)
        own.append(Lesson(Scope(scope.page, element), record))
    return own


def _trial(
    parts: tuple[Part, ...], rule: Rule, cost: float, lessons: list[Lesson], rows: tuple[Scope, ...]
) -> Rows:
    # The first and last rows are the likeliest to differ.
    sample = [*rows[:3], *rows[3 : -1 : len(rows) // _SAMPLE + 1], rows[-1]]
    fields, field_cost = learn_fields(parts, lessons, sample)
    places = {_place_of(lesson.scope.element) for lesson in lessons}
    sound: list[Element] = []
    odd = 0
    for row in rows:
        filled = [bool(read(field, row)) for field in fields]
        is_whole = any(filled) and all(
            has or part.optional for part, has in zip(parts, filled, strict=True)
        )
        # A menu's entry can pass for a record of one field.
        if is_whole and (sum(filled) > 1 or _place_of(row.element) in places):
            sound.append(row.element)
        else:
            odd += any(filled)
    cost += field_cost + (60 * odd + 10 * (len(rows) - len(sound))) / len(rows)
    alike = [
        (element.getroottree().getroot(), place)
        for element in sound
        if (place := _place_of(element)) in places
    ]
    return Rows(rule, fields, cost, len(sound), repeats=len(set(alike)) < len(alike))


def _place_of(element: Element) -> tuple[str, ...]:
    """The tags from the element up, and the first class above it: the same for the entries of one list."""
    classes = (name for above in element.iterancestors() for name in above.get("class", "").split())
    return (*(str(above.tag) for above in lineage(element)), *islice(classes, 1))
