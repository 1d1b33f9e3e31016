"""A stored page made fit to look at: some elements marked, and nothing left that runs, loads or leads anywhere.

A Content-Security-Policy alone would not do, since it stops neither a click on a link nor ``rel="preconnect"``.
"""

from __future__ import annotations

import re
from collections.abc import Iterable

from lxml import etree, html

from vidas.documents.page import Element, Page

#: The id of the first marked element, for a browser to scroll to.
ANCHOR = "vidas-mark"

_KEPT = frozenset(
    """html head body style a abbr address article aside b bdi bdo big blockquote br button caption center cite code col
    colgroup data dd del details dfn div dl dt em fieldset figcaption figure font footer h1 h2 h3 h4 h5 h6 header hgroup
    hr i img input ins kbd label legend li main mark menu nav ol optgroup option p pre q rp rt ruby s samp section
    select small span strike strong sub summary sup table tbody td tfoot th thead time tr tt u ul var wbr""".split()  # noqa: SIM905
)
_DROPPED = frozenset(
    """script template title meta link base iframe frame frameset object embed applet svg math audio video canvas source
    noembed noframes""".split()  # noqa: SIM905
)
_ATTRIBUTES = frozenset(
    """id class style lang dir title alt width height align valign colspan rowspan type value placeholder checked
    selected open hidden media bgcolor color border cellpadding cellspacing""".split()  # noqa: SIM905
)
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_HIDING = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_PLAIN = """
:where(html) { font: 14px/1.45 system-ui, sans-serif; color: #222 }
:where(body) { margin: 16px } :where(a) { color: #2456c7 } :where(img) { max-width: 100% }
"""
_MARKS = """
html { scroll-behavior: auto !important }
[data-vidas] { visibility: visible !important; opacity: 1 !important }
[data-vidas=right], [data-vidas=wrong] { outline-offset: 1px !important; border-radius: 2px; scroll-margin: 140px }
[data-vidas=right] { outline: 2px solid #12854a !important; background: #12854a24 !important }
[data-vidas=wrong] { outline: 2px dashed #d0312d !important; background: #d0312d1f !important }
"""


def inert(page: Page, *, right: Iterable[Element] = (), wrong: Iterable[Element] = ()) -> str:
    """`page` as HTML, with those elements of its tree marked. The tree is used up."""
    root = page.root
    marks = dict.fromkeys(right, "right")
    marks |= {element: "wrong" for element in wrong if element not in marks}
    etree.strip_elements(
        root, etree.Comment, etree.ProcessingInstruction, *_DROPPED, with_tail=False
    )
    for element in root.iter("*"):
        _disarm(element)
    shown = [element for element in marks if root in element.iterancestors()]
    for element in shown:
        for around in (element, *element.iterancestors()):
            _reveal(around, marks.get(around, "around"))
    if shown:
        shown[0].set("id", ANCHOR)
    return f"<!doctype html><style>{_PLAIN}</style>{html.tostring(root, encoding='unicode')}<style>{_MARKS}</style>"


def _disarm(element: Element) -> None:
    if element.tag not in _KEPT:
        element.tag = "div" if element.tag in ("form", "dialog", "search") else "span"
    if (
        element.tag == "style"
    ):  # Its text is written out as it is, and a browser might find markup in it.
        css = _NOT_XML.sub("", element.text or "").replace("<!--", "").replace("<", r"\3c ")
        del element[:]
        element.text = css
    kept = {
        name: _NOT_XML.sub("", value)
        for name, value in element.items()
        if name in _ATTRIBUTES or (name == "src" and value.startswith("data:image/"))
    }
    element.attrib.clear()
    element.attrib.update(kept)


def _reveal(element: Element, mark: str) -> None:
    """A page often leaves it to a script to show what a spider reads."""
    element.set("data-vidas", mark)
    element.attrib.pop("hidden", "")
    if style := element.get("style"):
        element.set("style", _HIDING.sub("", style))
    if element.tag == "details":
        element.set("open", "")
