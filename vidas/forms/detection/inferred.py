"""Labels that only the layout gives.

Ifrit (Santos, 2012) gives each field the text whose Dewey number is nearest to its own. Here that distance, the steps
up from the field and down to the text, is the start of a cost. Which side the text is on, what lies between and how it
is written add to it. The fields then get the labels that cost least in all, with no text used twice, and a field whose
every choice costs too much gets none.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice, zip_longest
from operator import attrgetter
from typing import NamedTuple

from vidas.forms.detection.document import TICKS, Element, Part
from vidas.forms.detection.outline import REGIONS, Box, Outline
from vidas.forms.detection.phrases import Phrase, Reader
from vidas.forms.detection.pieces import are_pieces
from vidas.forms.detection.stated import prompt
from vidas.forms.detection.text import BLOCKS, HEADINGS, has_word, is_concealed, text_of

#: A text has to cost less than this to be a label, and less than the second to win over a placeholder.
_NO_LABEL, _PROMPT = 7.0, 3.25
#: The costs of one step in the tree, of passing over a phrase, of going where other fields are, and of leaving a form.
_STEP, _PASSED, _SHARED, _OUTSIDE = 0.3, 1.0, 2.0, 5.0
#: The most that the way a text is written can take off.
_BEST_STYLE = -4.0
#: A text that costs no more than this is plainly the label.
_PLAIN = 0.6
_MAX_PHRASES = 4
_MAX_COLUMNS = 20
_MAX_NAME = 60

_CAPTION = re.compile(r"label|lbl|caption")
_REMARK = re.compile(
    r"error|valid|help|hint|desc|note|tip|warn|messag|feedback|info|prefix|suffix|addon|icon|counter|btn|submit"
)
_has_letter = re.compile(r"[^\W\d_]").search


class _Choice(NamedTuple):
    cost: float
    text: str | None
    #: The text and the gap between fields that it stands in, if a neighbour could claim it too.
    claim: object = None


class _Place(NamedTuple):
    """A field among those of its page."""

    field: Part
    number: int
    following: Part | None
    is_alone: bool


class _Plan(NamedTuple):
    """The cheapest labels for the fields so far that end in this choice."""

    cost: float
    choice: _Choice
    before: _Plan | None


def infer_labels(
    outline: Outline, fields: list[Part], spoken_for: set[Element], alone: set[Part]
) -> None:
    """Label those of the fields that have no label, where there is evidence of one. Those `alone` are a whole form."""
    plans = [_Plan(0, _Choice(0, None), None)]
    for number, (field, following) in enumerate(zip_longest(fields, fields[1:])):
        if field.label:
            choices = [_Choice(0, field.label)]
        else:
            choices = _choices(
                outline, _Place(field, number, following, field in alone), spoken_for
            )
        plans = [
            _Plan(best.cost + choice.cost, choice, best)
            for choice in choices
            for best in islice(
                (p for p in plans if choice.claim is None or p.choice.claim != choice.claim), 1
            )
        ]
        plans.sort(key=attrgetter("cost"))
    plan: _Plan | None = plans[0]
    for field in reversed(fields):
        assert plan
        field.label, plan = plan.choice.text, plan.before


def _choices(outline: Outline, place: _Place, spoken_for: set[Element]) -> list[_Choice]:
    field, own = place.field, prompt(place.field)
    fallback = _Choice(_PROMPT, own) if own else _Choice(_NO_LABEL, None)
    choices = [fallback, *_wrapping(outline[field.element], field)]
    is_tick = field.kind in TICKS
    # A box to tick stands before its label, and any other field after it, unless the label floats over the field.
    for forwards, cost in ((True, 0), (False, 2)) if is_tick else ((False, 0), (True, 2.5)):
        reader = Reader(outline, spoken_for, forwards=forwards)
        for distance, phrase in _near(reader, outline[field.element], fallback.cost - cost):
            if _is_heading(phrase) and not (
                is_tick if forwards else _heads_only(outline, place, phrase)
            ):
                break  # What lies beyond it is another section's.
            total = cost + distance + _style(phrase, field, own, forwards=forwards)
            choices.append(_Choice(total, phrase.text, (place.number + forwards, phrase.text)))
            if (
                total <= _PLAIN and distance < _SHARED
            ):  # No other field can claim it, so the search is over.
                return choices
    if (heading := _column_heading(outline, outline[field.element])) is not None:
        choices.append(heading)
    return [choice for choice in choices if choice.cost <= fallback.cost]


def _is_heading(phrase: Phrase) -> bool:
    """And not a label that is only set as one."""
    path = phrase.path[-3:]
    return (
        any(element.tag in HEADINGS for element in path)
        and not any(
            element.tag == "label" or _CAPTION.search(element.get("class", "").lower())
            for element in path
        )
        and not _ends_in_colon(phrase.text)
    )


def _ends_in_colon(text: str) -> bool:
    return text.rstrip("* ").endswith((":", "："))


def _heads_only(outline: Outline, place: _Place, heading: Phrase) -> bool:
    """Whether a heading stands over this one value, and not over a whole form or a section of one."""
    field, following, holder = place.field, place.following, heading.path[0].getparent()
    assert holder is not None
    if place.is_alone:
        return False
    if (
        following is None
        or outline.around(field.element, following.element).depth < outline[holder].depth
    ):
        return True
    ahead = _near(Reader(outline, set(), forwards=True), outline[field.element], _NO_LABEL)
    return any(_is_heading(phrase) for _, phrase in ahead) or are_pieces(
        outline, field, following, heading.text
    )


def _near(reader: Reader, box: Box, limit: float) -> Iterator[tuple[float, Phrase]]:
    """The first few phrases on one side of a control, each with its distance."""
    distance, count = 0.0, 0
    while (parent := box.parent) and not reader.is_done and distance + _BEST_STYLE < limit:
        tag = parent.element.tag
        is_shared = parent.fields > 1 or tag == "form"
        if is_shared and (parent.fields > box.fields or box.fields == 1):
            distance += _SHARED if box.fields <= 1 else _PASSED
        found = False
        for phrase in reader.read(parent.element, box.element):
            blocks = len(phrase.path) - (phrase.path[-1].tag not in BLOCKS) if phrase.path else 0
            yield distance + _STEP * blocks + _PASSED * (count + (is_shared and blocks > 0)), phrase
            count, found = count + 1, True
            if count == _MAX_PHRASES:
                return
        if tag in REGIONS:
            return
        distance += _STEP + _PASSED * found + _OUTSIDE * (tag == "form")
        box = parent


def _style(phrase: Phrase, field: Part, own: str, *, forwards: bool) -> float:
    """What the way that a phrase is written adds to its cost, or takes off."""
    text, is_tick = phrase.text, field.kind in TICKS
    cost = phrase.breaks * (2 if forwards or is_tick else _STEP)
    role = 0.0
    for element in phrase.path[-3:]:
        tag, names = element.tag, element.get("class", "").lower()
        if tag in ("label", "th", "dt") or _CAPTION.search(names):
            role = -2.5 if element is phrase.path[-1] else -2
        elif _REMARK.search(names):
            role = 3
        cost += 2 * (tag in HEADINGS) + 4 * (tag == "img") + 3 * is_concealed(element)
    if _ends_in_colon(text):
        cost += 2 if forwards and is_tick else -1.5 * (not forwards)
    if not is_tick:
        cost += min(6, 2 * (len(text) // _MAX_NAME)) + 4 * (text[0] + text[-1] == "()")
        cost += _NO_LABEL * (phrase.is_link or not _has_letter(text))
    if own and text.strip("*: ").lower() == own.strip("*: ").lower():
        cost -= 1.5
    elif text in field.options[1:]:
        cost += _NO_LABEL  # A widget that shows the select's choice.
    return cost + role


def _wrapping(box: Box, field: Part) -> Iterator[_Choice]:
    """An inline element around one field and some words is one phrase, with the field in the midst of it."""
    for _ in range(6):
        if box.parent is None or box.parent.fields > 1:
            return
        box = box.parent
        if has_word(text := text_of(box.element)):
            is_tick = field.kind in TICKS
            if (
                box.element.tag not in BLOCKS
                and (is_tick or _has_letter(text))
                and text not in field.options
            ):
                yield _Choice(-1.5 * is_tick, text)
            return


def _column_heading(outline: Outline, box: Box) -> _Choice | None:
    """The text above a field, in a row of texts that matches its row of fields: in a table, or in a grid like one."""
    while box.parent and box.parent.fields == 1:
        box = box.parent
    if box.parent is None:
        return None
    row = box.parent.element
    above = row.getprevious()
    if row.tag == "tr" and (above is None or above in outline):
        above = next(next(row.iterancestors("table"), row).iter("tr"))
    if above is None or above in outline:
        return None
    headings, cells = list(islice(above, _MAX_COLUMNS)), list(islice(row, _MAX_COLUMNS))
    if not len(headings) == len(cells) < _MAX_COLUMNS:
        return None
    columns = {
        cell: heading for heading, cell in zip(headings, cells, strict=True) if cell in outline
    }
    texts = {
        cell: text_of(heading)
        for cell, heading in columns.items()
        if outline[cell].fields and heading.tag != "a"
    }
    if not all(map(has_word, texts.values())) or box.element not in texts:
        return None
    return _Choice(_SHARED - _STEP, texts[box.element])


def text_before(outline: Outline, field: Part, used: set[str | None]) -> str | None:
    """The phrase that introduces a field, other than those in `used`."""
    phrases = _near(Reader(outline, set(), forwards=False), outline[field.element], _NO_LABEL)
    choices = [
        _Choice(
            distance + _style(phrase._replace(breaks=0), field, "", forwards=False), phrase.text
        )
        for distance, phrase in phrases
        if phrase.text not in used and not phrase.is_link
    ]
    return min([_Choice(_NO_LABEL, None), *choices], key=attrgetter("cost")).text
