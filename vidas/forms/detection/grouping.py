"""Forms with no form tag: which loose controls belong together.

Neighbours are joined from the leaves of the tree upwards, unless they are too far apart. Their distance is that of
their Dewey numbers, made longer by what tends to lie between two forms and shorter by what tends to hold one together.
All the figures here are in steps through the tree.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from itertools import islice, pairwise

from vidas.forms.detection.document import TICKS, Part, keyword
from vidas.forms.detection.outline import REGIONS, Box, Outline
from vidas.forms.detection.text import is_concealed
from vidas.forms.form import SENDERS

#: Fields this far apart are in two forms, and a button this far from a field is not its own.
_FIELDS_APART, _BUTTON_APART = 18, 16
#: Nothing joins a group that lies further down than this, which bounds the work on a deep page.
_OUT_OF_REACH = 40
#: An element that only wraps another is less than a full step.
_WRAPPER = 0.6
_REGION_EDGE = 5
_PER_LINK = 7

_REGION_ROLES = frozenset(
    {"banner", "contentinfo", "navigation", "main", "complementary", "dialog", "search", "form"}
)
_FAMILY = re.compile(r"[^\W_]+(?=[\[$._:-])")


class _Group:
    """Controls that are known to belong together."""

    __slots__ = (
        "distance",
        "families",
        "fields",
        "hidden",
        "is_enclosed",
        "is_fenced",
        "is_login",
        "names",
        "parts",
        "senders",
    )

    def __init__(self, part: Part) -> None:
        self.parts = [part]
        self.fields = int(part.is_field)
        self.senders = int(part.kind in SENDERS)
        self.hidden = int(part.kind == "hidden")
        self.is_login = part.kind == "password"
        #: The names of its fields, other than boxes to tick, and their first words: "billing" of "billing[city]".
        self.names = (
            {part.element.get("name", "")} if part.is_field and part.kind not in TICKS else set()
        )
        self.families = {found[0] for name in self.names if (found := _FAMILY.match(name))}
        #: How far it lies below the element that is being looked at.
        self.distance = 0.0
        #: Whether it is inside a region of the page, such as the header or a dialog, that has been left.
        self.is_fenced = False
        #: Whether it is all that an element holds which has hidden inputs of its own, as forms do.
        self.is_enclosed = False

    def take(self, other: _Group) -> None:
        self.parts += other.parts
        self.fields += other.fields
        self.senders += other.senders
        self.hidden += other.hidden
        self.is_login |= other.is_login
        self.names |= other.names
        self.families |= other.families

    @property
    def is_form(self) -> bool:
        """With nothing to send them, boxes to tick are the page's own switches, and nobody fills in a hidden field."""
        if self.senders or self.hidden:
            return self.fields > 0
        fields = (part.element for part in self.parts if part.is_field)
        is_open = (not is_concealed(field) and field.get("readonly") is None for field in fields)
        return self.fields > 2 or (bool(self.names) and any(is_open))


def group(outline: Outline, loose: list[Part]) -> list[list[Part]]:
    """The controls of each form that `loose` holds. Those that are in none are left out."""
    if not any(part.is_field for part in loose):
        return []
    #: For each box, its children's groups, the last first.
    held: dict[Box, list[_Group]] = defaultdict(
        list, {outline[part.element]: [_Group(part)] for part in loose}
    )
    branches: Counter[Box] = Counter()
    links = _Links(outline)
    done: list[_Group] = []
    for box in reversed(outline.values()):
        if not (groups := held.pop(box, None)):
            continue
        element = box.element
        if branches.get(box, 0) > 1:
            groups = _join(box, groups[::-1], links.under(box) / max(box.fields, 1))[::-1]
        if box.parent is None:
            done += groups
            break
        step = 1 if len(element) > 1 else _WRAPPER
        is_region = element.tag in REGIONS or keyword(element, "role") in _REGION_ROLES
        above = held[box.parent]
        for one in groups:
            one.distance += step
            one.is_fenced |= is_region
            (above if one.distance < _OUT_OF_REACH else done).append(one)
        branches[box.parent] = branches.get(box.parent, 0) + 1
    return [one.parts for one in done if one.is_form]


class _Links:
    """Counts the links in a box. The boxes in it are not searched again."""

    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._counts: dict[Box, int] = {}

    def under(self, box: Box) -> int:
        count, enough, pending = 0, 2 * box.fields + 2, [box.element]
        while pending and count < enough:
            for child in pending.pop():
                if (inner := self._outline.get(child)) is None:
                    count += (
                        len(list(islice(child.iter("a"), enough)))
                        if len(child)
                        else child.tag == "a"
                    )
                elif inner in self._counts:
                    count += self._counts[inner]
                else:
                    pending.append(child)
        self._counts[box] = count
        return count


def _join(box: Box, groups: list[_Group], links_per_field: float) -> list[_Group]:
    """The groups in `box`, in page order, after those that belong together have been joined."""
    spare = [one for one in groups if not one.fields and not one.is_fenced]
    hidden = (
        sum(one.hidden for one in spare if one.distance <= 2) if box.element.tag != "body" else 0
    )
    has_sender = any(one.senders and one.distance <= 8 for one in spare)
    clutter = _PER_LINK * links_per_field
    limit = _FIELDS_APART + _pull(box, hidden, has_sender=has_sender) - min(clutter, 12)
    joined: list[_Group] = []
    last: _Group | None = None
    endings, is_ended = _endings(groups), False
    for one in groups:
        if last and one in endings:
            last.take(one)
            is_ended = True
        elif one.fields and last and not is_ended and _gap(last, one) < limit:
            while joined[-1] is not last:
                last.take(joined.pop())
            last.take(one)
            last.distance, last.is_enclosed, last.is_fenced = 0, False, False
        else:
            joined.append(one)
            last, is_ended = (one, False) if one.fields else (last, is_ended)
    joined = _attach(joined, _BUTTON_APART - min(clutter, 5)) if spare and last else joined
    if hidden and last and sum(bool(one.fields) for one in joined) == 1:
        last.is_enclosed = True
    return joined


def _endings(groups: list[_Group]) -> set[_Group]:
    """The submit buttons that each end a run of fields, if an element holds several such runs side by side."""
    shown = [one for one in groups if one.fields or one.senders]
    endings = {
        one
        for before, one in pairwise(shown)
        if before.names and not before.senders and not one.fields
    }
    return endings if len(endings) > 1 else set()


def _pull(box: Box, hidden: int, *, has_sender: bool) -> float:
    """How much an element looks like one form: by hidden inputs and a submit button of its own, its name, its place."""
    element = box.element
    pull = 8 * has_sender + 4 * ("form" in f"{element.get('class')} {element.get('id')}".lower())
    if hidden:
        pull += 8 if hidden < 3 else 12
    return pull + (min(box.depth, 16) - 8) / 4 - 6 * (element.tag == "body")


def _gap(first: _Group, second: _Group) -> float:
    """The distance between two groups of fields."""
    gap = first.distance + second.distance + _REGION_EDGE * (first.is_fenced or second.is_fenced)
    # A submit button ends a form, and each form has its own hidden inputs.
    gap += (
        9 * bool(first.senders)
        + 2 * bool(second.senders)
        + 8 * bool(first.senders and second.senders)
    )
    for one in (first, second):
        gap += 2 * bool(one.hidden) + 4 * one.is_enclosed + 4 * (one.is_login and one.senders > 0)
    # Boxes to tick are seldom a form by themselves.
    gap -= 4 * any(not one.names and not one.senders for one in (first, second))
    # One form asks for each thing once, and names its fields alike.
    twins = len((first.names & second.names) - {""})
    gap += 8 * (2 * twins > min(len(first.names), len(second.names)))
    return gap - 3 * (not first.families.isdisjoint(second.families))


def _attach(groups: list[_Group], limit: float) -> list[_Group]:
    """Give each button and hidden input to the nearer of the groups of fields beside it, if that is near enough."""
    kept: list[_Group] = []
    ahead = [one for one in reversed(groups) if one.fields]
    behind: list[_Group] = []
    for one in groups:
        if one.fields:
            behind = [ahead.pop()]
        elif not one.is_fenced:
            nearest = min(behind + ahead[-1:], key=_reluctance)
            if _reluctance(nearest) + one.distance + 2 * (not one.senders) < limit:
                nearest.take(one)
                nearest.distance = 0 if one.senders else nearest.distance
                continue
        kept.append(one)
    return kept


def _reluctance(fields: _Group) -> float:
    return fields.distance + 4 * bool(fields.senders) + _REGION_EDGE * fields.is_fenced
