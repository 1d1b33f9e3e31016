"""The parts of a form that get a type: its fields, and its buttons as if they were fields."""

from __future__ import annotations

from dataclasses import replace

from vidas.forms.form import BUTTONS, Control, Field, Form

_SHAPES = {
    "password": "secret",
    "textarea": "area",
    "number": "number",
    "select": "list",
    "checkbox": "tick",
    "radio": "radio",
    **dict.fromkeys(("date", "datetime-local", "month", "week"), "date"),
    **dict.fromkeys(BUTTONS, "button"),
    **dict.fromkeys(("file", "color", "range", "time"), "other"),
}
#: The shapes that are typed into.
BOXES = frozenset(("line", "secret", "area", "number", "date"))


def parts(form: Form) -> list[Field]:
    """In the page's order. Each has at least one control."""
    found = [field if field.controls else _written(field) for field in form.fields]
    grouped = {control for field in form.fields for control in field.controls}
    found += [
        Field(
            kind=control.kind,
            name=control.name,
            label=control.label,
            values=control.values,
            controls=(control,),
        )
        for control in form.controls
        if control.kind != "hidden" and control not in grouped
    ]
    order = {control: number for number, control in enumerate(form.controls)}
    return sorted(found, key=lambda part: order.get(part.controls[0], -1))


def _written(field: Field) -> Field:
    control = Control(kind=field.kind, name=field.name, label=field.label, values=field.values)
    return replace(field, controls=(control,))


def shape(part: Field) -> str:
    """How it is filled in. Text, email, tel and the like are all a "line"."""
    return _SHAPES.get(part.kind, "line")


def positions(part: Field) -> list[int]:
    return [control.position for control in part.controls if control.position is not None]
