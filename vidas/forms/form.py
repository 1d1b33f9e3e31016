"""A form as it was found on a page."""

from __future__ import annotations

from dataclasses import dataclass

#: The kinds of control that send a form, and those of all buttons.
SENDERS = frozenset({"submit", "image"})
BUTTONS = SENDERS | {"reset", "button"}


@dataclass(frozen=True, slots=True, kw_only=True)
class Control:
    """One element of a form."""

    #: An input's type as a browser takes it, "select" or "textarea". Whatever sends the form is "submit" or "image".
    kind: str
    name: str = ""
    #: None if the page gives no evidence of one. A button's label is its text.
    label: str | None = None
    #: Its index among the page's input, select, textarea and button elements. None for any other element.
    position: int | None = None
    #: What it shows or offers: a select's options, a box's value. Never that of a password or a hidden field.
    values: tuple[str, ...] = ()
    id: str = ""
    classes: str = ""
    placeholder: str = ""
    title: str = ""
    autocomplete: str = ""
    required: bool = False
    #: Whether it is read-only or disabled.
    readonly: bool = False
    max_length: int | None = None
    #: Whether the markup hides it from people, as with a trap for robots. Style sheets are not read.
    concealed: bool = False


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


@dataclass(frozen=True, slots=True, kw_only=True)
class Form:
    #: The page that it is on.
    url: str = ""
    #: The absolute address that it is sent to. Empty if it has no form tag.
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


def title(field: Field) -> str:
    """What to call a field in a message."""
    return field.label or field.name or field.kind
