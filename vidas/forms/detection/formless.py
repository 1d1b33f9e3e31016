"""Groups the controls that are in no form tag into forms.

Neighbouring controls are joined from the leaves of the tree upwards, unless they are too far
apart. Their distance is that of their Dewey numbers. What tends to lie between two forms makes it
longer, and what tends to hold a form together makes it shorter. All the numbers here are steps
through the tree.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from itertools import islice, pairwise

from vidas.forms.detection.parsing import (
    REGION_TAGS,
    ControlTree,
    Node,
    PageControl,
    lower_attribute,
)
from vidas.forms.detection.text import is_concealed
from vidas.forms.form import CHECKABLE_KINDS, SUBMIT_KINDS

#: Fields this far apart are in two forms, and a button this far from a field is not its own.
_FIELD_LIMIT, _BUTTON_LIMIT = 18, 16
#: Nothing joins a group that lies further down than this, which bounds the work on a deep page.
_MAX_DISTANCE = 40
#: An element that only wraps another is less than a full step.
_WRAPPER_STEP = 0.6
_REGION_EDGE = 5
_PER_LINK = 7

_REGION_ROLES = frozenset(
    {"banner", "contentinfo", "navigation", "main", "complementary", "dialog", "search", "form"}
)
#: The "billing" of "billing[city]".
_NAME_PREFIX = re.compile(r"[^\W_]+(?=[\[$._:-])")


class _Group:
    """Controls that are known to belong together."""

    def __init__(self, control: PageControl) -> None:
        self.controls = [control]
        self.field_count = int(control.is_field)
        self.submit_count = int(control.kind in SUBMIT_KINDS)
        self.hidden_count = int(control.kind == "hidden")
        self.has_password = control.kind == "password"
        #: The names of its fields, other than checkboxes and radio buttons.
        self.names: set[str] = set()
        if control.is_field and control.kind not in CHECKABLE_KINDS:
            self.names.add(control.element.get("name", ""))
        self.prefixes = {found[0] for name in self.names if (found := _NAME_PREFIX.match(name))}
        #: How far it lies below the element that is being looked at.
        self.distance = 0.0
        #: Whether a region, such as the header or a dialog, ends between it and that element.
        self.is_in_region = False
        #: Whether it is the only group in an element that has hidden inputs, as a form tag does.
        self.is_enclosed = False

    def merge(self, other: _Group) -> None:
        """Take in the controls of another group."""
        self.controls += other.controls
        self.field_count += other.field_count
        self.submit_count += other.submit_count
        self.hidden_count += other.hidden_count
        self.has_password |= other.has_password
        self.names |= other.names
        self.prefixes |= other.prefixes

    def is_form(self) -> bool:
        """Return whether these controls are a form, and not just the page's own switches."""
        if self.submit_count or self.hidden_count:
            return self.field_count > 0
        fields = (control.element for control in self.controls if control.is_field)
        can_be_filled = any(not is_concealed(f) and f.get("readonly") is None for f in fields)
        return self.field_count > 2 or (bool(self.names) and can_be_filled)


def group_controls(tree: ControlTree, controls: list[PageControl]) -> list[list[PageControl]]:
    """Return the controls of each form among these. Those that are in no form are left out."""
    if not any(control.is_field for control in controls):
        return []
    # The groups that have come up to each node from its children, the last first.
    groups_at: dict[Node, list[_Group]] = defaultdict(list)
    groups_at.update((tree[control.element], [_Group(control)]) for control in controls)
    branches: Counter[Node] = Counter()
    link_counts: dict[Node, int] = {}
    finished: list[_Group] = []
    for node in reversed(tree.values()):
        if not (groups := groups_at.pop(node, None)):
            continue
        if branches[node] > 1:
            link_counts[node] = _count_links(tree, node, link_counts)
            links_per_field = link_counts[node] / max(node.field_count, 1)
            groups = _join(node, groups[::-1], links_per_field)[::-1]
        if node.parent is None:
            finished += groups
            break
        element = node.element
        is_region = element.tag in REGION_TAGS or lower_attribute(element, "role") in _REGION_ROLES
        step = 1 if len(element) > 1 else _WRAPPER_STEP
        for group in groups:
            group.distance += step
            group.is_in_region |= is_region
            if group.distance < _MAX_DISTANCE:
                groups_at[node.parent].append(group)
            else:
                finished.append(group)
        branches[node.parent] += 1
    return [group.controls for group in finished if group.is_form()]


def _count_links(tree: ControlTree, node: Node, counted: dict[Node, int]) -> int:
    """Count the links in a node, up to as many as matter. Those in `counted` are known already."""
    count, enough, pending = 0, 2 * node.field_count + 2, [node.element]
    while pending and count < enough:
        for child in pending.pop():
            if (inner := tree.get(child)) is None:
                count += len(list(islice(child.iter("a"), enough)))
            elif inner in counted:
                count += counted[inner]
            else:
                pending.append(child)
    return count


def _join(node: Node, groups: list[_Group], links_per_field: float) -> list[_Group]:
    """Join those of a node's groups that belong together, and return them all in page order."""
    fieldless = [group for group in groups if not group.field_count and not group.is_in_region]
    near = [group for group in fieldless if group.distance <= 2 and node.element.tag != "body"]
    hidden_count = sum(group.hidden_count for group in near)
    has_submit = any(group.submit_count and group.distance <= 8 for group in fieldless)
    link_penalty = _PER_LINK * links_per_field
    limit = _FIELD_LIMIT + _form_bonus(node, hidden_count, has_submit) - min(link_penalty, 12)

    joined: list[_Group] = []
    current: _Group | None = None  # The latest group that has fields.
    closing_buttons, is_closed = _closing_buttons(groups), False
    for group in groups:
        if current and group in closing_buttons:
            current.merge(group)
            is_closed = True
        elif group.field_count and current and not is_closed and _distance(current, group) < limit:
            while joined[-1] is not current:
                current.merge(joined.pop())
            current.merge(group)
            current.distance, current.is_enclosed, current.is_in_region = 0, False, False
        else:
            joined.append(group)
            if group.field_count:
                current, is_closed = group, False
    if fieldless and current:
        joined = _attach_buttons(joined, _BUTTON_LIMIT - min(link_penalty, 5))
    if hidden_count and current and sum(group.field_count > 0 for group in joined) == 1:
        current.is_enclosed = True
    return joined


def _closing_buttons(groups: list[_Group]) -> set[_Group]:
    """Return the submit buttons that each end a run of fields, if there are several such runs."""
    visible = [group for group in groups if group.field_count or group.submit_count]
    buttons = {
        group
        for before, group in pairwise(visible)
        if before.names and not before.submit_count and not group.field_count
    }
    return buttons if len(buttons) > 1 else set()


def _form_bonus(node: Node, hidden_count: int, has_submit: bool) -> float:
    """Return how much further apart fields may be in an element that looks like one form."""
    element = node.element
    is_called_form = "form" in f"{element.get('class')} {element.get('id')}".lower()
    bonus = 8 * has_submit + 4 * is_called_form
    if hidden_count:
        bonus += 8 if hidden_count < 3 else 12
    # The nearer an element is to the root, the likelier it is to hold several forms.
    return bonus + (min(node.depth, 16) - 8) / 4 - 6 * (element.tag == "body")


def _distance(first: _Group, second: _Group) -> float:
    """Return the distance between two groups of fields."""
    distance = first.distance + second.distance
    distance += _REGION_EDGE * (first.is_in_region or second.is_in_region)
    # A submit button ends a form, and each form has hidden inputs of its own.
    first_submits, second_submits = first.submit_count > 0, second.submit_count > 0
    distance += 9 * first_submits + 2 * second_submits + 8 * (first_submits and second_submits)
    for group in (first, second):
        is_login = group.has_password and group.submit_count > 0
        distance += 2 * (group.hidden_count > 0) + 4 * group.is_enclosed + 4 * is_login
    # Checkboxes and radio buttons are seldom a form by themselves.
    distance -= 4 * any(not group.names and not group.submit_count for group in (first, second))
    # One form asks for each thing once, and names its fields alike.
    repeated = len((first.names & second.names) - {""})
    distance += 8 * (2 * repeated > min(len(first.names), len(second.names)))
    return distance - 3 * bool(first.prefixes & second.prefixes)


def _attach_buttons(groups: list[_Group], limit: float) -> list[_Group]:
    """Give each button and hidden input to the nearer group of fields, if that is near enough."""
    kept: list[_Group] = []
    ahead = [group for group in reversed(groups) if group.field_count]
    behind: list[_Group] = []
    for group in groups:
        if group.field_count:
            behind = [ahead.pop()]
        elif not group.is_in_region:
            nearest = min(behind + ahead[-1:], key=_attachment_cost)
            if _attachment_cost(nearest) + group.distance + 2 * (not group.submit_count) < limit:
                nearest.merge(group)
                nearest.distance = 0 if group.submit_count else nearest.distance
                continue
        kept.append(group)
    return kept


def _attachment_cost(fields: _Group) -> float:
    return fields.distance + 4 * (fields.submit_count > 0) + _REGION_EDGE * fields.is_in_region
