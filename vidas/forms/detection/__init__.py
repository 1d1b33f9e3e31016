"""Finding the forms on a page."""

from __future__ import annotations

from urllib.parse import urljoin

from lxml.html import HtmlElement
from parsel import Selector

from vidas.forms.form import Control, Field, Form

_BUTTONS = frozenset({"submit", "image", "reset", "button"})


def detect_forms(html: str, url: str = "") -> list[Form]:
    """The forms on a page, in page order."""
    root = Selector(html or "<html/>", type="html").root
    labels = {label.get("for"): _text(label) for label in root.iter("label") if label.get("for")}
    owned: dict[HtmlElement | None, list[Control]] = {}
    for position, element in enumerate(root.iter("input", "select", "textarea", "button")):
        owned.setdefault(next(element.iterancestors("form"), None), []).append(_control(element, position, labels))
    forms = [_form(tag, controls, url) for tag, controls in owned.items()]
    return [form for form in forms if form.has_tag or form.fields]


def _text(element: HtmlElement) -> str:
    return " ".join(element.text_content().split())[:500]


def _control(element: HtmlElement, position: int, labels: dict[str | None, str]) -> Control:
    get = element.get
    kind = get("type", "").lower() or {"input": "text", "button": "submit"}.get(str(element.tag), str(element.tag))
    around = next(element.iterancestors("label"), None)
    label = labels.get(get("id")) or (around is not None and _text(around)) or get("aria-label") or get("placeholder")
    if kind in _BUTTONS:
        label = _text(element) or get("value") or get("alt")
    values = tuple(_text(option) for option in element.iter("option"))
    return Control(
        kind=kind,
        name=get("name", ""),
        label=label or None,
        position=position,
        values=(get("value", "on"),) if kind in ("radio", "checkbox") else values,
        id=get("id", ""),
        classes=get("class", ""),
        placeholder=get("placeholder", ""),
        title=get("title", ""),
        autocomplete=get("autocomplete", ""),
        required=get("required") is not None,
    )


def _form(tag: HtmlElement | None, controls: list[Control], url: str) -> Form:
    groups: dict[object, list[Control]] = {}
    for control in controls:
        if control.kind not in _BUTTONS and control.kind != "hidden":
            is_tick = control.kind in ("radio", "checkbox") and control.name
            groups.setdefault(control.name if is_tick else control.position, []).append(control)
    fields = tuple(
        Field(
            kind=group[0].kind,
            name=group[0].name,
            label=None if group[1:] else group[0].label,
            values=tuple(member.label or member.values[0] for member in group) if group[1:] else group[0].values,
            controls=tuple(group),
        )
        for group in groups.values()
    )
    if tag is None:
        return Form(url=url, method="", has_tag=False, controls=tuple(controls), fields=fields)
    try:
        action = urljoin(url, tag.get("action", ""))
    except ValueError:
        action = ""
    return Form(
        url=url,
        action=action,
        method=tag.get("method", "get").lower(),
        name=tag.get("name", ""),
        id=tag.get("id", ""),
        classes=tag.get("class", ""),
        text=_text(tag),
        links=tuple(_text(link) for link in tag.iter("a")),
        controls=tuple(controls),
        fields=fields,
    )
