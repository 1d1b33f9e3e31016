"""Makes a stored page safe to look at, with some of its elements marked.

Nothing is left that runs, loads or leads anywhere. The console's Content-Security-Policy is a
second guard, but would not do alone: it stops neither a click on a link nor ``rel="preconnect"``.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from html import escape

import nh3
from lxml import etree, html

from vidas.documents.page import Element, Page, attributes_of, lineage

#: The id of the first marked element, for a browser to scroll to.
ANCHOR = "vidas-mark"

_TAGS = nh3.ALLOWED_TAGS - {"area", "map"} | set(
    """style address big button fieldset font input label legend main optgroup option section
    select tfoot""".split()  # noqa: SIM905
)
#: These go with all that they hold.
_DROPPED_TAGS = set(
    """script template title meta link base iframe frame frameset object embed applet svg math
    audio video canvas source noembed noframes""".split()  # noqa: SIM905
)
_ATTRIBUTES = set(
    """id class style lang dir title alt width height align valign colspan rowspan type value
    placeholder checked selected open hidden media bgcolor color border cellpadding cellspacing
    data-vidas""".split()  # noqa: SIM905
)
_CLEANER = nh3.Cleaner(
    tags=_TAGS,
    clean_content_tags=_DROPPED_TAGS,
    attributes={"*": _ATTRIBUTES, "img": {"src"}},
    url_schemes={"data"},
    url_relative="deny",
    link_rel=None,
)
#: lxml parses these characters, but refuses to have them put back.
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_HIDING = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_DEFAULT_STYLE = """
:where(html) { font: 14px/1.45 system-ui, sans-serif; color: #222 }
:where(body) { margin: 16px } :where(a) { color: #2456c7 } :where(img) { max-width: 100% }
"""
MARK_STYLE = """
html { scroll-behavior: auto !important }
[data-vidas] { visibility: visible !important; opacity: 1 !important }
[data-vidas=right], [data-vidas=wrong] {
  outline-offset: 1px !important; border-radius: 2px; scroll-margin: 140px
}
[data-vidas=right] { outline: 2px solid #12854a !important; background: #12854a24 !important }
[data-vidas=wrong] { outline: 2px dashed #d0312d !important; background: #d0312d1f !important }
"""


def sanitize(page: Page, *, right: Iterable[Element] = (), wrong: Iterable[Element] = ()) -> str:
    """Return `page` as safe HTML, with those elements of its tree marked. The tree is changed."""
    root = page.root
    # These go first, so that nothing inside them is renamed or marked.
    etree.strip_elements(root, *_DROPPED_TAGS, with_tail=False)
    for element in root.iter("*"):
        _prepare(element)
    marks = dict.fromkeys(right, "right")
    marks |= {element: "wrong" for element in wrong if element not in marks}
    shown = [element for element in marks if root in element.iterancestors()]
    for element in shown:
        for around in lineage(element):
            _reveal(around, marks.get(around, "around"))
    if shown:
        shown[0].set("id", ANCHOR)
    # nh3 gives a fragment, but a page's styles often hang on the classes of its outermost tags.
    outermost = _start_tag("html", root) + _start_tag("body", root.find("body"))
    content = _CLEANER.clean(html.tostring(root, encoding="unicode"))
    return (
        f"<!doctype html>{outermost}<style>{_DEFAULT_STYLE}</style>"
        f"{content}<style>{MARK_STYLE}</style>"
    )


def _prepare(element: Element) -> None:
    element.attrib.pop("data-vidas", "")  # A page must not mark itself.
    if element.tag == "style":
        # nh3 leaves a style sheet as it is, and a browser might find markup in it.
        css = _NOT_XML.sub("", element.text or "")
        element.text = css.replace("<!--", "").replace("<", r"\3c ")
    elif element.tag in ("form", "dialog", "search"):
        element.tag = "div"
    elif element.tag not in _TAGS and element.tag not in ("html", "head", "body"):
        element.tag = "span"  # nh3 would keep only its content, without its mark or its styles.


def _start_tag(tag: str, element: Element | None) -> str:
    given = () if element is None else attributes_of(element)
    kept = (f' {name}="{escape(value)}"' for name, value in given if name in _ATTRIBUTES)
    return f"<{tag}{''.join(kept)}>"


def _reveal(element: Element, mark: str) -> None:
    """Mark `element` and unhide it: a page often leaves it to a script to show a value."""
    element.set("data-vidas", mark)
    element.attrib.pop("hidden", "")
    if style := element.get("style"):
        element.set("style", _HIDING.sub("", _NOT_XML.sub("", style)))
    if element.tag == "details":
        element.set("open", "")
