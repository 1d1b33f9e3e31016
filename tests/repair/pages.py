"""Invented pages of a small tea shop."""

from parsel import Selector

from vidas import repair_selector
from vidas.documents.page import Page
from vidas.documents.query import Expression

NAMES = [
    "Amber Oolong",
    "Smoky Pine",
    "Silver Needle",
    "Moon Garden",
    "Iron Goddess",
    "Jade Spring",
    "Red Robe",
    "Snow Bud",
]


def framed(body, head=""):
    return (
        f"<html><head>{head}</head><body>"
        '<nav class="menu"><a href="/">Home</a><a href="/about">About us</a></nav>'
        f"<main>{body}</main>"
        '<footer class="legal"><p>All rights are reserved.</p></footer></body></html>'
    )


def tea(number):
    return {
        "name": NAMES[number],
        "price": f"${11 + 7 * number}.{number}5",
        "weight": f"{40 + 15 * number} g",
    }


def teas(template, numbers):
    return [framed(template.format(**tea(number))) for number in numbers]


def first(css, html):
    return Expression("css", css).hits(Page(html).root)[0]


def values(xpath, html):
    hits = Selector(html, type="html").xpath(xpath)
    return [
        (hit.get() if isinstance(hit.root, str) else hit.xpath("string()").get()).strip()
        for hit in hits
    ]


def repaired(css, old, new):
    """What the repair of `css` finds on the `new` pages, or None if there is no repair."""
    old, new = ([pages] if isinstance(pages, str) else pages for pages in (old, new))
    xpath = repair_selector(css=css, old=old, new=new)
    return xpath and [value for page in new for value in values(xpath, page)]
