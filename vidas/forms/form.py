"""A form as it was found on a page, with its fields and controls."""

from __future__ import annotations

from dataclasses import dataclass, replace

SUBMIT_KINDS = frozenset({"submit", "image"})
BUTTON_KINDS = SUBMIT_KINDS | {"reset", "button"}
CHECKABLE_KINDS = frozenset({"checkbox", "radio"})


@dataclass(frozen=True, slots=True, kw_only=True)
class Control:
    """One element of a form."""

    #: An input's type as a browser takes it, "select" or "textarea". Whatever submits the form is
    #: "submit" or "image".
    kind: str
    name: str = ""
    #: None if the page gives no evidence of one. A button's label is its text.
    label: str | None = None
    #: Its index among the page's input, select, textarea and button elements, if it is one.
    position: int | None = None
    #: A select's options, or an input's value. Never the value of a password or a hidden input.
    values: tuple[str, ...] = ()
    id: str = ""
    classes: str = ""
    placeholder: str = ""
    title: str = ""
    autocomplete: str = ""
    required: bool = False
    #: Whether it is read-only or disabled, as it also is in a disabled fieldset.
    readonly: bool = False
    max_length: int | None = None
    #: Whether the markup hides it from people, as with a honeypot. Style sheets are not read.
    concealed: bool = False
    #: Where and how a submit button sends its form, if it has a `formaction` or a `formmethod`.
    action: str = ""
    method: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Field:
    """One thing that a form asks for: a control, or a group of radio buttons or checkboxes.

    Buttons and hidden inputs are controls, but not fields.
    """

    kind: str
    name: str = ""
    label: str | None = None
    #: A select's options, or the labels of a group's members.
    values: tuple[str, ...] = ()
    controls: tuple[Control, ...] = ()

    @property
    def title(self) -> str:
        """What to call the field in a message."""
        return self.label or self.name or self.kind

    @property
    def positions(self) -> list[int]:
        """The positions of those of its controls that have one."""
        return [control.position for control in self.controls if control.position is not None]


@dataclass(frozen=True, slots=True, kw_only=True)
class Form:
    """A form, whether or not it has a form tag."""

    #: The page that it is on.
    url: str = ""
    #: The absolute URL that its first submit button sends it to. Empty if it has no form tag.
    action: str = ""
    #: "get", "post" or "dialog". Empty if it has no form tag.
    method: str = "get"
    has_tag: bool = True
    name: str = ""
    id: str = ""
    classes: str = ""
    #: The text in it and the heading before it, cut short, and the texts of its links.
    text: str = ""
    heading: str = ""
    links: tuple[str, ...] = ()
    controls: tuple[Control, ...] = ()
    fields: tuple[Field, ...] = ()

    @property
    def submit_labels(self) -> tuple[str, ...]:
        """The labels of those of its submit buttons that have one."""
        return tuple(c.label for c in self.controls if c.kind in SUBMIT_KINDS and c.label)


def fields_and_buttons(form: Form) -> list[Field]:
    """Return everything in a form that gets a type, as fields in page order.

    Each has at least one control, even if the form was written by hand.
    """
    found = []
    for field in form.fields:
        stand_in = Control(kind=field.kind, name=field.name, label=field.label, values=field.values)
        found.append(field if field.controls else replace(field, controls=(stand_in,)))
    in_fields = {control for field in form.fields for control in field.controls}
    found += [
        Field(
            kind=each.kind, name=each.name, label=each.label, values=each.values, controls=(each,)
        )
        for each in form.controls
        if each.kind != "hidden" and each not in in_fields
    ]
    order = {control: index for index, control in enumerate(form.controls)}
    return sorted(found, key=lambda field: order.get(field.controls[0], -1))
