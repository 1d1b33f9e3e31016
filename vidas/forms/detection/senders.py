"""What sends a form that has no submit button: a link, an image or any other element with a script."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from vidas.forms.detection.document import CONTROL_TAGS, Element, Part, keyword
from vidas.forms.detection.text import text_of, tidy
from vidas.forms.form import SENDERS

#: How many elements after a field are looked at.
_REACH = 40
_HANDLERS = ("onclick", "onmousedown", "ng-click", "@click", "v-on:click", "x-on:click", "(click)")
_SUBMITS = re.compile(r"submit|postback", re.IGNORECASE)
_BUTTON = re.compile(r"btn|button", re.IGNORECASE)
_SENDS = re.compile(
    r"submit|search|send|subscribe|register|log.?[io]n|sign.?(?:in|up)|(?<![a-z])(?:go|ok|find|save|apply|enter|next)\b"
    r"|continu|buscar|pesquis|enviar|entrar|cherch|envoy|valider|connexion|suche|senden|anmeld|weiter|cerca|invia|zoek"
    r"|szukaj|wyślij|hledat|поиск|найти|войти|отправ|検索|送信|ログイン|搜索|提交|登录|검색|로그인|بحث",
    re.IGNORECASE,
)
_OTHER_JOBS = re.compile(
    r"cancel|reset|clear|close|help|forgot|calendar|picker|captcha|refresh|toggle|show|hide|advanced|remove|back\b",
    re.IGNORECASE,
)


def with_senders(parts: list[Part]) -> list[Part]:
    """The parts, with the scripted elements that act as submit buttons in their places."""
    served = {part.owner for part in parts if part.kind in SENDERS} - {None}
    found: list[Part] = []
    for part in parts:
        found.append(part)
        if part.owner in served:
            continue
        if part.kind == "button" and _sends(part.element, is_button=True):
            part.kind = "submit"
        elif part.is_field and (sender := _sender_after(part)) is not None:
            found.append(
                Part(sender, "image" if sender.tag == "img" else "submit", owner=part.owner)
            )
    return found


def button_text(element: Element) -> str:
    """What a button says: in words, or else in those that stand for its picture."""
    text = (
        element.get("value")
        if element.tag == "input" and keyword(element, "type") != "image"
        else None
    )
    text = (
        tidy(text)
        or text_of(element)
        or tidy(element.get("alt") or element.get("aria-label") or element.get("title"))
    )
    if not text and (image := next(element.iter("img"), None)) is not None:
        return tidy(image.get("alt") or image.get("title"))
    return text


def _sender_after(field: Part) -> Element | None:
    for element, is_outside in islice(_following(field), _REACH):
        if element.tag in CONTROL_TAGS or element.tag == "form":
            if keyword(element, "type") not in ("hidden", "button"):
                return None
        elif (
            _SUBMITS.search(_script(element)) if is_outside else _sends(element)
        ) and not _holds_control(element):
            return element
    return None


def _following(field: Part) -> Iterator[tuple[Element, bool]]:
    """The elements after a field, each with whether it lies beyond the field's form."""
    element, is_outside = field.element, False
    for parent in islice(element.iterancestors(), 6):
        for sibling in element.itersiblings():
            for inner in sibling.iter():
                yield inner, is_outside
        element, is_outside = parent, is_outside or parent is field.owner


def _holds_control(element: Element) -> bool:
    return next(element.iter(*CONTROL_TAGS), None) is not None


def _script(element: Element) -> str:
    for name, value in element.items():
        if name in _HANDLERS or (
            name == "href" and value[:11].lower() == "javascript:" and "void" not in value
        ):
            return value[:300]
    return ""


def _sends(element: Element, *, is_button: bool = False) -> bool:
    script, tag, names = _script(element), element.tag, element.get("class", "")
    if script and _SUBMITS.search(script):
        return not _OTHER_JOBS.search(button_text(element))
    href = element.get("href", "#").strip()
    if href and not href.lower().startswith(("#", "javascript:")):
        return False
    looks = (
        is_button
        or keyword(element, "role") == "button"
        or (len(element) < 2 and bool(_BUTTON.search(names)))
    )
    if not (script or looks or tag == "a"):
        return False
    text = button_text(element)
    words = f"{text} {names} {element.get('id', '')} {element.get('src', '')[-40:]} {script}"
    if len(text) > 40 or _OTHER_JOBS.search(words):
        return False
    return bool(
        _SENDS.search(words if script or looks else text) or (script and (looks or tag == "img"))
    )
