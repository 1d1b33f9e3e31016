"""Finds what submits a form that has no submit button: a scripted link, image or the like."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from vidas.forms.detection.parsing import CONTROL_TAGS, Element, PageControl, lower_attribute
from vidas.forms.detection.text import one_line, text_of
from vidas.forms.form import SUBMIT_KINDS

#: How many elements after a field are looked at, and from how many of its ancestors.
_MAX_FOLLOWING, _MAX_ANCESTORS = 40, 6
_MAX_BUTTON_TEXT = 40
_HANDLERS = ("onclick", "onmousedown", "ng-click", "@click", "v-on:click", "x-on:click", "(click)")
_SUBMITTING_SCRIPT = re.compile(r"submit|postback", re.IGNORECASE)
_BUTTON_CLASS = re.compile(r"btn|button", re.IGNORECASE)
_SUBMIT_WORDS = re.compile(
    r"submit|search|send|subscribe|register|log.?[io]n|sign.?(?:in|up)"
    r"|(?<![a-z])(?:go|ok|find|save|apply|enter|next)\b"
    r"|continu|buscar|pesquis|enviar|entrar|cherch|envoy|valider|connexion"
    r"|suche|senden|anmeld|weiter|cerca|invia|zoek"
    r"|szukaj|wyślij|hledat|поиск|найти|войти|отправ"
    r"|検索|送信|ログイン|搜索|提交|登录|검색|로그인|بحث",
    re.IGNORECASE,
)
_OTHER_ACTIONS = re.compile(
    r"cancel|reset|clear|close|help|forgot|calendar|picker|captcha|refresh"
    r"|toggle|show|hide|advanced|remove|back\b",
    re.IGNORECASE,
)


def add_scripted_buttons(controls: list[PageControl]) -> list[PageControl]:
    """Return the controls and, in their places, the elements that act as submit buttons."""
    has_button = {control.form_tag for control in controls if control.kind in SUBMIT_KINDS} - {None}
    found: list[PageControl] = []
    for control in controls:
        found.append(control)
        if control.form_tag in has_button:
            continue
        if control.kind == "button" and _submits(control.element, is_button=True):
            control.kind = "submit"
        elif control.is_field and (button := _button_after(control)) is not None:
            kind = "image" if button.tag == "img" else "submit"
            found.append(PageControl(button, kind, form_tag=control.form_tag))
    return found


def button_text(element: Element) -> str:
    """Return what a button says, or else the words that stand for its picture."""
    shows_value = element.tag == "input" and lower_attribute(element, "type") != "image"
    text = (
        one_line(element.get("value") if shows_value else None)
        or text_of(element)
        or one_line(element.get("alt") or element.get("aria-label") or element.get("title"))
    )
    if not text and (image := next(element.iter("img"), None)) is not None:
        return one_line(image.get("alt") or image.get("title"))
    return text


def _button_after(field: PageControl) -> Element | None:
    """Return the element that acts as a submit button between a field and the next, if any."""
    for element, is_outside in islice(_following(field), _MAX_FOLLOWING):
        if element.tag in CONTROL_TAGS or element.tag == "form":
            if lower_attribute(element, "type") not in ("hidden", "button"):
                return None
            continue
        # Outside the form tag, only a script that says so counts.
        submits = _SUBMITTING_SCRIPT.search(_script(element)) if is_outside else _submits(element)
        if submits and next(element.iter(*CONTROL_TAGS), None) is None:
            return element
    return None


def _following(field: PageControl) -> Iterator[tuple[Element, bool]]:
    """Yield the elements after a field, each with whether it is outside the field's form tag."""
    element, is_outside = field.element, False
    for parent in islice(element.iterancestors(), _MAX_ANCESTORS):
        for sibling in element.itersiblings():
            for inner in sibling.iter():
                yield inner, is_outside
        element, is_outside = parent, is_outside or parent is field.form_tag


def _script(element: Element) -> str:
    """Return the start of the script that a click on an element runs."""
    for name, value in element.items():
        is_script_link = name == "href" and value[:11].lower() == "javascript:"
        if name in _HANDLERS or (is_script_link and "void" not in value):
            return value[:300]
    return ""


def _submits(element: Element, *, is_button: bool = False) -> bool:
    """Return whether a click on an element seems to submit its form."""
    script, tag, classes = _script(element), element.tag, element.get("class", "")
    if script and _SUBMITTING_SCRIPT.search(script):
        return not _OTHER_ACTIONS.search(button_text(element))
    href = element.get("href", "#").strip()
    if href and not href.lower().startswith(("#", "javascript:")):
        return False
    looks_like_button = (
        is_button
        or lower_attribute(element, "role") == "button"
        or (len(element) < 2 and _BUTTON_CLASS.search(classes))
    )
    if not (script or looks_like_button or tag == "a"):
        return False
    text = button_text(element)
    words = f"{text} {classes} {element.get('id', '')} {element.get('src', '')[-40:]} {script}"
    if len(text) > _MAX_BUTTON_TEXT or _OTHER_ACTIONS.search(words):
        return False
    if script and (looks_like_button or tag == "img"):
        return True
    return bool(_SUBMIT_WORDS.search(words if script or looks_like_button else text))
