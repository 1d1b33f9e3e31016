"""Finds the labels that only the layout gives: the text beside or above a field.

Ifrit (Santos, 2012) gives each field the text whose Dewey number is nearest to its own. Here that
distance, the steps up from the field and down to the text, is the start of a cost. Which side the
text is on, what lies between and how it is written add to it. The fields then get the labels that
cost least in all, with no text used twice. A field whose every candidate costs too much gets none.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice, pairwise, zip_longest
from operator import attrgetter
from typing import NamedTuple

from vidas.forms.detection.markup_labels import placeholder
from vidas.forms.detection.parsing import REGION_TAGS, ControlTree, Element, Node, PageControl
from vidas.forms.detection.text import (
    BLOCK_TAGS,
    HEADING_TAGS,
    Phrase,
    PhraseReader,
    has_word,
    is_concealed,
    text_of,
)
from vidas.forms.form import CHECKABLE_KINDS

#: A text must cost less than the first to be a label, and than the second to beat a placeholder.
_NO_LABEL, _PLACEHOLDER = 7.0, 3.25
#: The costs of a step in the tree, of passing over a phrase, of entering an element that other
#: fields share, and of leaving the form tag.
_STEP, _PASSED, _SHARED, _OUTSIDE = 0.3, 1.0, 2.0, 5.0
#: The most that the way a text is written can take off.
_BEST_STYLE = -4.0
#: A text that costs no more than this is plainly the label.
_OBVIOUS = 0.6
_MAX_PHRASES = 4
_MAX_COLUMNS = 20
_USUAL_LABEL_LENGTH = 60
#: One value, such as a date, is split over at most this many fields.
_MAX_SPLIT = 6

_LABEL_CLASS = re.compile(r"label|lbl|caption")
_MESSAGE_CLASS = re.compile(
    r"error|valid|help|hint|desc|note|tip|warn|messag|feedback|info|prefix|suffix|addon|icon"
    r"|counter|btn|submit"
)
#: What stands between the fields of a split value, and the part of their names that differs.
_SPLIT_SEPARATOR = re.compile(r"\s*[-–/.:)@]\s*")
_SPLIT_NAME = re.compile(r"\d+|(?:day|month|year|hour|minute|dd|mm|yy|yyyy)\W*$", re.IGNORECASE)
_has_letter = re.compile(r"[^\W\d_]").search


class _Candidate(NamedTuple):
    """A text that might be a field's label."""

    cost: float
    text: str | None
    #: The gap between two fields that the text stands in, and the text, if either could take it.
    place: tuple[int, str] | None = None


class _FieldContext(NamedTuple):
    """A field, and where it stands among those of its page."""

    field: PageControl
    number: int
    next_field: PageControl | None
    is_only_field: bool


class _Path(NamedTuple):
    """The cheapest labels for the fields so far that end in one candidate."""

    cost: float
    last: _Candidate
    previous: _Path | None


def label_from_layout(
    tree: ControlTree, fields: list[PageControl], used: set[Element], only_fields: set[PageControl]
) -> None:
    """Label the fields that have no label yet, where the layout suggests one.

    `used` holds the elements that are labels already, and `only_fields` the fields that are a
    whole form. The cheapest labels are found by the Viterbi algorithm.
    """
    paths = [_Path(0, _Candidate(0, None), None)]  # The cheapest first.
    for number, (field, next_field) in enumerate(zip_longest(fields, fields[1:])):
        context = _FieldContext(field, number, next_field, field in only_fields)
        options = [_Candidate(0, field.label)] if field.label else _candidates(tree, context, used)
        longer = []
        for candidate in options:
            for path in paths:
                if candidate.place is None or candidate.place != path.last.place:
                    longer.append(_Path(path.cost + candidate.cost, candidate, path))
                    break
        paths = sorted(longer, key=attrgetter("cost"))
    best: _Path | None = paths[0]
    for field in reversed(fields):
        assert best
        field.label, best = best.last.text, best.previous


def label_split_values(tree: ControlTree, fields: list[PageControl]) -> None:
    """Give a field without a label that of the one before it, if the two hold one value."""
    for first, second in pairwise(fields):
        is_open = not second.label and (first.is_out_of_sight or not _is_hidden_box(second))
        if first.label and is_open and _is_split_value(tree, first, second, first.label):
            second.label = first.label


def text_before(tree: ControlTree, field: PageControl, used: set[str | None]) -> str | None:
    """Return the phrase that introduces a field, other than the texts in `used`."""
    reader = PhraseReader(tree, set(), forwards=False)
    candidates = [_Candidate(_NO_LABEL, None)]
    for distance, phrase in _nearby_phrases(reader, tree[field.element], _NO_LABEL):
        if phrase.text not in used and not phrase.is_link:
            style = _style_cost(phrase._replace(breaks=0), field, "", forwards=False)
            candidates.append(_Candidate(distance + style, phrase.text))
    return min(candidates, key=attrgetter("cost")).text


def _candidates(tree: ControlTree, context: _FieldContext, used: set[Element]) -> list[_Candidate]:
    """Return the texts that might label a field. The first is its placeholder, or no text."""
    field, node = context.field, tree[context.field.element]
    shown, is_checkable = placeholder(field), field.kind in CHECKABLE_KINDS
    fallback = _Candidate(_PLACEHOLDER, shown) if shown else _Candidate(_NO_LABEL, None)
    candidates = [fallback, *_wrapping_text(node, field)]
    is_hidden_box = _is_hidden_box(field)
    # A checkbox stands before its label. Any other field stands after it, unless the label floats
    # over the field.
    sides = ((True, 0), (False, 2)) if is_checkable else ((False, 0), (True, 2.5))
    for forwards, side_cost in sides:
        reader = PhraseReader(tree, used, forwards=forwards)
        for distance, phrase in _nearby_phrases(reader, node, fallback.cost - side_cost):
            if is_hidden_box and distance >= _SHARED and not _is_set_as_label(phrase):
                break
            if _is_heading(phrase):
                may_label = is_checkable if forwards else _heads_one_value(tree, context, phrase)
                if not may_label:
                    break  # What lies beyond it belongs to another section.
            cost = side_cost + distance + _style_cost(phrase, field, shown, forwards=forwards)
            gap = context.number + 1 if forwards else context.number
            candidates.append(_Candidate(cost, phrase.text, (gap, phrase.text)))
            if cost <= _OBVIOUS and distance < _SHARED:
                return candidates  # No other field can take it, so the search is over.
    if not is_hidden_box and (heading := _column_heading(tree, node)):
        candidates.append(_Candidate(_SHARED - _STEP, heading))
    return [candidate for candidate in candidates if candidate.cost <= fallback.cost]


def _is_hidden_box(field: PageControl) -> bool:
    """Return whether a field may be a trap, which the loose text of its form does not label."""
    return field.is_out_of_sight and field.kind not in (*CHECKABLE_KINDS, "select")


def _nearby_phrases(
    reader: PhraseReader, node: Node, limit: float
) -> Iterator[tuple[float, Phrase]]:
    """Yield the first few phrases on one side of a control, each with its distance."""
    distance, count = 0.0, 0
    while (parent := node.parent) and not reader.is_done and distance + _BEST_STYLE < limit:
        tag = parent.element.tag
        is_shared = parent.field_count > 1 or tag == "form"
        if is_shared and (parent.field_count > node.field_count or node.field_count == 1):
            distance += _SHARED if node.field_count <= 1 else _PASSED
        count_before = count
        for phrase in reader.read(parent.element, node.element):
            blocks = sum(element.tag in BLOCK_TAGS for element in phrase.path)
            passed = count + 1 if is_shared and blocks else count
            yield distance + _STEP * blocks + _PASSED * passed, phrase
            count += 1
            if count == _MAX_PHRASES:
                return
        if tag in REGION_TAGS:
            return
        distance += _STEP + _PASSED * (count > count_before) + _OUTSIDE * (tag == "form")
        node = parent


def _style_cost(phrase: Phrase, field: PageControl, shown: str, *, forwards: bool) -> float:
    """Return what the way a phrase is written adds to its cost. `shown` is the placeholder."""
    text, is_checkable = phrase.text, field.kind in CHECKABLE_KINDS
    cost = phrase.breaks * (2 if forwards or is_checkable else _STEP)
    role_cost = 0.0  # The innermost element that has a role decides it.
    for element in phrase.path[-3:]:
        tag, classes = element.tag, element.get("class", "").lower()
        if tag in ("label", "th", "dt") or _LABEL_CLASS.search(classes):
            role_cost = -2.5 if element is phrase.path[-1] else -2
        elif _MESSAGE_CLASS.search(classes):
            role_cost = 3
        cost += 2 * (tag in HEADING_TAGS) + 4 * (tag == "img") + 3 * is_concealed(element)
    if _ends_in_colon(text):  # It points to the field after it.
        cost += 2 * is_checkable if forwards else -1.5
    if not is_checkable:
        is_bracketed = text.startswith("(") and text.endswith(")")
        cost += min(6, 2 * (len(text) // _USUAL_LABEL_LENGTH)) + 4 * is_bracketed
        cost += _NO_LABEL * (phrase.is_link or not _has_letter(text))
    if shown and text.strip("*: ").lower() == shown.strip("*: ").lower():
        cost -= 1.5
    elif text in field.options[1:]:
        cost += _NO_LABEL  # It is a widget that shows the select's choice.
    return cost + role_cost


def _is_heading(phrase: Phrase) -> bool:
    """Return whether a phrase is a heading, and not a label that is only set as one."""
    is_in_heading = any(element.tag in HEADING_TAGS for element in phrase.path[-3:])
    return is_in_heading and not _ends_in_colon(phrase.text) and not _is_set_as_label(phrase)


def _is_set_as_label(phrase: Phrase) -> bool:
    return any(
        element.tag == "label" or _LABEL_CLASS.search(element.get("class", "").lower())
        for element in phrase.path[-3:]
    )


def _ends_in_colon(text: str) -> bool:
    return text.rstrip("* ").endswith((":", "："))


def _heads_one_value(tree: ControlTree, context: _FieldContext, heading: Phrase) -> bool:
    """Return whether a heading stands over this one value, and not over a form or a section."""
    field, next_field, section = context.field, context.next_field, heading.path[0].getparent()
    assert section is not None
    if context.is_only_field:
        return False
    if next_field is None:
        return True
    ahead = _nearby_phrases(
        PhraseReader(tree, set(), forwards=True), tree[field.element], _NO_LABEL
    )
    return (
        tree.common_ancestor(field.element, next_field.element).depth < tree[section].depth
        or any(_is_heading(phrase) for _, phrase in ahead)
        or _is_split_value(tree, field, next_field, heading.text)
    )


def _is_split_value(tree: ControlTree, first: PageControl, second: PageControl, label: str) -> bool:
    """Return whether two neighbouring fields hold one value, as a day and a month do."""
    if first.form_tag is not second.form_tag or {first.kind, second.kind} & CHECKABLE_KINDS:
        return False
    node = tree.common_ancestor(first.element, second.element)
    if tree[second.element].depth - node.depth > 3:
        return False
    stem, other = (_SPLIT_NAME.sub("", each.element.get("name", "")) for each in (first, second))
    if (stem and stem == other) or _SPLIT_SEPARATOR.fullmatch(first.element.tail or ""):
        return True
    # They have a small element to themselves, which says nothing but the label.
    return (
        node.field_count <= _MAX_SPLIT
        and node.element.tag not in ("form", "fieldset", "body")
        and first.kind == second.kind
        and text_of(node.element).strip("*: ") in ("", label.strip("*: "))
    )


def _wrapping_text(node: Node, field: PageControl) -> Iterator[_Candidate]:
    """Yield the text of an inline element that holds this one field among its words, if any."""
    for _ in range(6):
        if node.parent is None or node.parent.field_count > 1:
            return
        node = node.parent
        if has_word(text := text_of(node.element)):
            is_checkable = field.kind in CHECKABLE_KINDS
            is_inline = node.element.tag not in BLOCK_TAGS
            if is_inline and (is_checkable or _has_letter(text)) and text not in field.options:
                yield _Candidate(-1.5 if is_checkable else 0, text)
            return


def _column_heading(tree: ControlTree, node: Node) -> str | None:
    """Return the text above a field, in a table or a grid whose row of texts matches its row."""
    while node.parent and node.parent.field_count == 1:
        node = node.parent
    if node.parent is None:
        return None
    row = node.parent.element
    above = row.getprevious()
    if row.tag == "tr" and (above is None or above in tree):
        table = next(row.iterancestors("table"), row)
        above = next(table.iter("tr"))
    if above is None or above in tree:
        return None
    headings, cells = list(islice(above, _MAX_COLUMNS)), list(islice(row, _MAX_COLUMNS))
    if len(headings) != len(cells) or len(cells) == _MAX_COLUMNS:
        return None
    texts = {
        cell: text_of(heading)
        for heading, cell in zip(headings, cells, strict=True)
        if cell in tree and tree[cell].field_count and heading.tag != "a"
    }
    return texts.get(node.element) if all(map(has_word, texts.values())) else None
