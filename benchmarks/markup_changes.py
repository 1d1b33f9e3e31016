"""Seeded changes to the markup of parsed pages, made alike on all the pages of a site.

Every change but `dropped` leaves the values on the page as they were. So what a query gave before
the change is what its repair should give after it.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from hashlib import sha1
from itertools import chain
from random import Random

from lxml.html import HtmlElement as Element

_WORDS = ["info", "meta", "item", "entry", "detail", "cell", "box", "text", "unit", "field", "data"]
_OTHER_THINGS = ["related", "previous", "sponsored", "other", "extra", "suggested"]
_TAGS = [
    {"h1": "h2", "h2": "h3", "h3": "h4", "h4": "h5", "h5": "h6"},
    {"h2": "div", "h3": "div", "h4": "p", "b": "strong", "strong": "b", "em": "i", "i": "em"},
    {"span": "div", "p": "div", "label": "span", "font": "span"},
    {"div": "section", "article": "div", "span": "em"},
    {"ul": "div", "ol": "div", "li": "div", "dl": "div", "dt": "b", "dd": "span"},
    dict.fromkeys(["table", "thead", "tbody", "tr", "th", "td"], "div"),
]
#: These cannot be put in another element without making invalid HTML.
_BOUND_TO_PARENT = {"td", "th", "tr", "li", "dt", "dd"}
_TERM = re.compile(r"\d+|[^\W\d_]+")


@dataclass
class Site:
    """Some pages, and for each query the elements that it reads in each page or row."""

    roots: Sequence[Element]
    values: Sequence[Sequence[Sequence[Element]]]
    rows: Sequence[Element] = ()
    #: The elements of which only their own text is read.
    read_as_text: Collection[Element] = ()

    def elements(self) -> Iterator[Element]:
        """Yield the elements of all the pages."""
        return chain.from_iterable(list(root.iter("*")) for root in self.roots)

    def some_values(self, chance: Random) -> list[list[Sequence[Element]]]:
        """Return the filled cells of about half the queries, and at least of one."""
        count = chance.randint(1, (len(self.values) + 1) // 2)
        chosen = chance.sample(list(self.values), count)
        return [[cell for cell in cells if cell] for cells in chosen]

    def blocks(self, cells: Sequence[Sequence[Element]]) -> list[Element]:
        """Return the block of each cell, and in a table those of its whole column."""
        found = (self.block(cell[0] if len(cell) == 1 else _around(cell)) for cell in cells)
        return list(dict.fromkeys(part for block in found for part in _column(block)))

    def block(self, element: Element) -> Element:
        """Return the largest element around a value that holds at most one other text."""
        size = len(_texts(element))
        while (parent := element.getparent()).tag != "body" and parent not in self.rows:
            if len(_texts(parent)) > size + 1 or parent.getparent() is None:
                break
            element = parent
        return element


class Rewriter:
    """Makes up another record's texts, with new digits and with other words from the same pages."""

    def __init__(self, root: Element) -> None:
        words = _TERM.findall(" ".join(root.xpath("//body//text()[not(parent::script)]")))
        self._words = sorted({word.lower() for word in words if word.isalpha()}) or _WORDS

    def rewrite(self, text: str, record: object) -> str:
        """Return a text of the same form, which is the same whenever `text` and `record` are."""
        chance = Random(f"{record} {text.strip()}")
        return _TERM.sub(lambda match: self._term_like(match[0], chance), text)

    def _term_like(self, term: str, chance: Random) -> str:
        if term.isdigit():
            return str(chance.randrange(10 ** (len(term) - 1), 10 ** len(term)))
        word = min(chance.choices(self._words, k=3), key=lambda word: abs(len(word) - len(term)))
        return word.upper() if term.isupper() else word.title() if term.istitle() else word


def renamed(site: Site, chance: Random) -> None:
    """Give new names to the elements around some values, and perhaps to others."""
    word, share = chance.choice(_WORDS), chance.choice([0, 0.3, 1])
    form = chance.choice(["{word}-{name}", "{name}__{word}", "{name}V2", "{other}-{word}"])
    cells = chain.from_iterable(site.some_values(chance))
    around = (e for cell in cells for e in [cell[0], *cell[0].iterancestors()][:4])
    near = {name for element in around for name in _names(element)}

    def rename(name: str) -> str:
        own = Random(f"{word} {name}")
        if name not in near and own.random() >= share:
            return name
        return form.format(word=word, name=name, other="-".join(own.sample(_WORDS, 2)))

    _rename_all(site, rename)


def hashed(site: Site, chance: Random) -> None:
    """Replace every class and id as a bundler does, with or without the old name in it."""
    salt, form = chance.random(), chance.choice(["css-{hash}", "_{hash}", "{name}_{hash}"])

    def rename(name: str) -> str:
        return form.format(name=name, hash=sha1(f"{salt}{name}".encode()).hexdigest()[:6])

    _rename_all(site, rename)


def retagged(site: Site, chance: Random) -> None:
    """Use other tags throughout, such as ``div`` for those of tables."""
    used = {element.tag for cells in site.values for cell in cells for element in cell}
    tags = chance.choice([tags for tags in _TAGS if used & tags.keys()] or _TAGS)
    for element in site.elements():
        if element.tag in tags:
            element.tag = tags[element.tag]


def wrapped(site: Site, chance: Random) -> None:
    """Put a new element around some values' elements, or inside them."""
    for cells in site.some_values(chance):
        is_inside, names = chance.random() < 0.5, chance.choice([{}, _some_class(chance)])
        for element in chain.from_iterable(cells):
            wrapper = element.makeelement("span", names)
            if is_inside or element.tag in _BOUND_TO_PARENT:
                wrapper.text, element.text = element.text, None
                wrapper.extend(element)
                element.append(wrapper)
            elif element.getparent() is not None:
                wrapper.tail, element.tail = element.tail, None
                element.addprevious(wrapper)
                wrapper.append(element)


def moved(site: Site, chance: Random) -> None:
    """Move some values, with their labels, to the start or the end of an element around them."""
    for cells in site.some_values(chance):
        levels, to_end = chance.randint(0, 2), chance.random() < 0.5
        for block in site.blocks(cells):
            parent = block.getparent()
            for _ in range(0 if block.tag in _BOUND_TO_PARENT else levels):
                if parent.tag not in ("body", "html", "td") and parent not in site.rows:
                    parent = parent.getparent()
            if block not in site.rows and block.tag != "body":
                _remove(block)
                parent.insert(len(parent) if to_end else 0, block)


def split(site: Site, chance: Random) -> None:
    """Divide a list between two elements, or a value between an element and a new child."""
    for cell in chain.from_iterable(site.some_values(chance)[:1]):
        element = cell[0]
        if len(cell) > 1 and (parent := _around(cell)).tag not in ("body", "html", "tr"):
            second = parent.makeelement(parent.tag, {"class": f"{parent.get('class', '')} more"})
            second.extend(parent[len(parent) // 2 :])
            parent.addnext(second)
        elif len(cell) == 1 and not len(element) and len(text := element.text or "") > 1:
            *_, last = _TERM.finditer(text) if _TERM.search(text) else [None]
            if last and text[: last.start()].strip():
                element.text = text[: last.start()]
                element.append(element.makeelement("span", {"class": "part"}))
                element[0].text = text[last.start() :]


def look_alikes(site: Site, chance: Random) -> None:
    """Add, beside some values, others of the same form with their own label and class."""
    rewriter = Rewriter(site.roots[0])
    for cells in site.some_values(chance):
        word, is_first = chance.choice(_OTHER_THINGS), chance.random() < 0.5
        for block in site.blocks(cells):
            if block in site.rows or block.tag == "body" or len(_texts(block)) > 40:
                continue
            copy = deepcopy(block)
            for element in copy.iter("*"):
                if names := _names(element):
                    element.attrib.pop("id", None)
                    element.set("class", f"{word}-{names[0]}")
                element.attrib.pop("itemprop", None)
                element.attrib.pop("href", None)
                element.text = element.text and rewriter.rewrite(element.text, word)
                element.tail = element.tail and rewriter.rewrite(element.tail, word)
            copy.tail = None
            copy.set("class", copy.get("class", word))
            (block.addprevious if is_first else block.addnext)(copy)


def badged(site: Site, chance: Random) -> None:
    """Add a note inside the element of each of one query's texts."""
    rewriter, note = Rewriter(site.roots[0]), chance.choice(["New", " Only 3 left", " (2 more)"])
    varies, names = chance.random() < 0.5, _some_class(chance)
    for element in chain.from_iterable(site.some_values(chance)[0]):
        if element in site.read_as_text:
            element.append(element.makeelement("span", names))
            element[-1].text = rewriter.rewrite(note, varies and element.text)


def dropped(site: Site, chance: Random) -> None:
    """Remove one query's values, with or without their labels."""
    with_label = chance.random() < 0.5
    for element in chain.from_iterable(site.some_values(chance)[0]):
        if element.getparent() is not None:
            parts = [element]
            if with_label or element.tag == "td":
                parts = _column(site.block(element))
            for part in parts:
                _remove(part)


#: In the order in which they are made, as each needs the tags and names that later ones change.
CHANGES = [look_alikes, moved, split, wrapped, badged, dropped, retagged, renamed, hashed]


def change(site: Site, chance: Random) -> list[str]:
    """Make from one to three changes, and return their names."""
    chosen = chance.sample(CHANGES, chance.randint(1, 3))
    made = [each for each in CHANGES if each in chosen]
    for each in made:
        each(site, chance)
    return [each.__name__ for each in made]


def _texts(element: Element) -> list[str]:
    return [text for text in element.itertext() if text.strip()]


def _names(element: Element) -> list[str]:
    return f"{element.get('class', '')} {element.get('id', '')}".split()


def _some_class(chance: Random) -> dict[str, str]:
    return {"class": chance.choice(_WORDS)}


def _rename_all(site: Site, rename: Callable[[str], str]) -> None:
    for element in site.elements():
        for attribute in ("class", "id"):
            if names := element.get(attribute, "").split():
                element.set(attribute, " ".join(map(rename, names)))


def _around(elements: Sequence[Element]) -> Element:
    """Return the smallest element that holds the first and the last of some."""
    last = set(elements[-1].iterancestors())
    return next(ancestor for ancestor in elements[0].iterancestors() if ancestor in last)


def _column(block: Element) -> list[Element]:
    """Return the cells of the column if `block` is in a table with headings, or else the block."""
    table = next(block.iterancestors("table"), None)
    if block.tag not in ("td", "th") or table is None or table.find("thead") is None:
        return [block]
    position = block.getparent().index(block)
    return [row[position] for row in table.iter("tr") if len(row) > position]


def _remove(element: Element) -> None:
    """Take an element out of its parent, and leave the text that follows it."""
    if element.getparent() is not None:
        element.drop_tree()
        element.tail = None
