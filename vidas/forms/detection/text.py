"""An element's text, as a reader sees it."""

from __future__ import annotations

import re
from itertools import islice

from vidas.forms.detection.document import Element
from vidas.words import squeeze

#: Labels, values and a form's text are cut to this many characters.
MAX_TEXT = 1000
#: A select's options past this many are left out.
MAX_OPTIONS = 1000
#: Nothing is read from more elements than this, so the work for a control does not grow with its page.
MAX_ELEMENTS = 150

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6", "legend", "caption"})
BLOCKS = HEADINGS | {
    *(
        "html",
        "body",
        "main",
        "header",
        "footer",
        "nav",
        "aside",
        "section",
        "article",
        "address",
        "dialog",
        "search",
    ),
    *(
        "div",
        "p",
        "pre",
        "center",
        "blockquote",
        "figure",
        "figcaption",
        "details",
        "summary",
        "form",
        "fieldset",
    ),
    *(
        "ul",
        "ol",
        "li",
        "dl",
        "dt",
        "dd",
        "menu",
        "table",
        "thead",
        "tbody",
        "tfoot",
        "tr",
        "td",
        "th",
        "br",
        "hr",
    ),
}
UNREAD = frozenset(
    {"select", "textarea", "datalist", "svg", "iframe", "object", "video", "audio", "head", "title"}
)
_OUT_OF_SIGHT = re.compile(
    r"display\s*:\s*none|visibility\s*:\s*hidden|(?:left|top)\s*:\s*-\d{3}", re.IGNORECASE
)
has_word = re.compile(r"[^\W_]").search


def tidy(text: str | None) -> str:
    return squeeze(text[: 20 * MAX_TEXT])[:MAX_TEXT] if text else ""


def text_of(element: Element) -> str:
    """Its text on one line, without that of the controls in it."""
    if not len(element):
        return tidy(element.text)
    pieces = [element.text or ""]
    stack = [(element.iterchildren(), "")]
    for _ in range(2 * MAX_ELEMENTS):
        if (child := next(stack[-1][0], None)) is None:
            pieces.append(stack.pop()[1])
            if not stack:
                break
            continue
        tag, tail = child.tag, child.tail
        if tag in UNREAD:
            pieces += " ", tail or ""
            continue
        gap = " " if tag in BLOCKS else ""
        pieces += gap, child.text or ""
        stack.append((child.iterchildren(), gap + tail if tail else " "))
    return tidy("".join(pieces))


def options_of(select: Element) -> tuple[str, ...]:
    texts = [
        squeeze(text)
        if (text := option.text) and len(text) < MAX_TEXT
        else text_of(option) or tidy(option.get("label"))
        for option in islice(select.iter("option"), MAX_OPTIONS)
    ]
    return tuple(filter(None, texts))


def is_concealed(element: Element) -> bool:
    """Whether its own attributes hide it."""
    style = element.get("style")
    return element.get("hidden") is not None or bool(style and _OUT_OF_SIGHT.search(style))
