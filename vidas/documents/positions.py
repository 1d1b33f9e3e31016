"""The order of a list whose hits a callback takes by position, as in ``cells[1]``.

An *order* is the labels of the first hits: their column headings, or the words that open their
rows. When a column or a row is inserted, it says how to put the hits back where they were.
"""

from __future__ import annotations

import calendar
from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import islice, takewhile
from typing import TypeAlias

from vidas.documents.arguments import holds_secret
from vidas.documents.labels import label_key, label_of, split_label
from vidas.documents.page import Element, Hit, texts_under

Order: TypeAlias = tuple[str, ...]

#: In an order, it follows the labels that matter. Those after it are only known to be others.
OTHERS = "..."
#: A longer list is one of records, and not of one record's fields.
MAX_POSITIONS = 60
_MAX_LABEL = 40
#: An order is that of at least this share of the pages or rows.
_STEADY = 0.9
#: The words that open a row are a label, and not a record's name, if this many pages have them.
_PAGES_TO_TELL = 3
#: Columns with such headings move on from day to day, and the spider means the place.
_TIMES = frozenset(
    word.casefold()
    for words in (calendar.day_name, calendar.day_abbr, calendar.month_name, calendar.month_abbr)
    for word in (*words, "today", "tomorrow", "yesterday")
)


def place_of(hit: Hit, scope: Element) -> tuple[str, bool]:
    """Return the label that tells a hit from the others in its list, or an empty string.

    With it comes whether it surely is a label: a column's heading, or a text with a colon.
    """
    label = label_of(hit, scope)
    opening = list(islice(texts_under(hit.element, 12), 2)) if hit.is_element else []
    if label and label.is_heading:
        text, is_sure = label.source.value, True
    elif _is_label_cell(hit.element):
        text, is_sure = hit.value, False
    elif label and label.is_marked and (len(opening) < 2 or hit.element.tag in ("td", "dd")):
        text, is_sure = label.source.value, False
    elif len(opening) > 1:
        text, is_sure = opening[0].value, False
    elif parts := split_label(hit.value):
        text, is_sure = parts[0], False
    else:
        text, is_sure = label.source.value if label and label.is_bound else "", False
    if len(text) > _MAX_LABEL or holds_secret(text):
        return "", False
    return label_key(text), is_sure or text.endswith((":", "："))


def _is_label_cell(element: Element) -> bool:
    """Return whether the element is a term, or the first of a row's two cells."""
    row = element.getparent()
    is_pair = row is not None and row.tag == "tr" and len(row) == 2
    return element.tag == "dt" or (is_pair and element.getprevious() is None)


class OrderCounter:
    """Learns the order in which a query's hits come."""

    def __init__(self) -> None:
        self._orders: Counter[Order] = Counter()
        self.pages = 0
        self._is_sure = True

    @property
    def is_hopeless(self) -> bool:
        """Whether the hits have shown that they have no order."""
        return self._orders[OTHERS,] >= _PAGES_TO_TELL and len(self._orders) == 1

    def add(self, lists: Sequence[tuple[Element, Sequence[Hit]]]) -> None:
        """Count the hits in some scopes of one more page."""
        self.pages += 1
        for scope, hits in lists:
            places = (place_of(hit, scope) for hit in hits[:MAX_POSITIONS])
            named = list(takewhile(lambda place: _is_name_of_field(place[0]), places))
            self._is_sure &= all(is_sure for _, is_sure in named)
            order = tuple(dict.fromkeys(key for key, _ in named))
            self._orders[order if len(named) == len(hits) else (*order, OTHERS)] += 1

    def order(self, positions: Collection[int]) -> Order:
        """Return as much of the usual order as a callback needs that takes these `positions`."""
        if not (positions and self._orders and (self._is_sure or self.pages >= _PAGES_TO_TELL)):
            return ()
        usual, count = self._orders.most_common(1)[0]
        least = _STEADY * self._orders.total()
        if min(positions) < 0 and count >= least and OTHERS not in usual:
            return usual
        labels = tuple(label for label in usual if label != OTHERS)
        for size in range(min(max(positions) + 1, len(labels)), 0, -1):
            if sum(n for order, n in self._orders.items() if order[:size] == usual[:size]) >= least:
                return (*labels[:size], OTHERS, *labels[size:])
        return ()


def _is_name_of_field(key: str) -> bool:
    words = key.split()
    is_time = any(word.isdigit() for word in words) or _TIMES.issuperset(words)
    return bool(words) and not is_time


def arrangement(order: Order, hits: Sequence[Hit], scope: Element) -> Sequence[int | None]:
    """Return the indexes of the hits in this order, with None for a label that has gone."""
    if len(hits) > 2 * MAX_POSITIONS:
        return range(len(hits))
    return _arrange(order, tuple(place_of(hit, scope)[0] for hit in hits))


def is_out_of_order(order: Order, hits: Sequence[Hit], scope: Element) -> bool:
    """Return whether any of the labels now has another position."""
    return list(arrangement(order, hits, scope)) != list(range(len(hits)))


@lru_cache(maxsize=256)
def _arrange(order: Order, keys: tuple[str, ...]) -> Sequence[int | None]:
    """Return the arrangement of hits with these labels.

    >>> _arrange(("name", "price", "stock"), ("code", "stock", "name"))
    [2, None, 1]
    """
    known, found = [key for key in order if key != OTHERS], list(dict.fromkeys(keys))
    wanted = order[: order.index(OTHERS)] if OTHERS in order else order
    # Labels that are merely reworded, or gone from the end, move nothing.
    places = [(known.index(key), found.index(key)) for key in known if key in found]
    has_moved = any(old != new and min(old, new) < len(wanted) for old, new in places)
    has_grown = OTHERS not in order and len(found) > len(known) == len(places)
    if not (has_moved or has_grown):
        return range(len(keys))
    chosen = [key if key in found else _reworded(key, known, found) for key in wanted]
    indexes: list[int | None] = []
    for key in chosen:
        indexes += [index for index, other in enumerate(keys) if other == key] or [None]
    others = [index for index, key in enumerate(keys) if key not in chosen]
    return indexes + others if OTHERS in order else indexes


def _reworded(key: str, known: Sequence[str], found: Sequence[str]) -> str | None:
    """Return the new label that stands alone between the two that stood around `key`, if any."""
    old, new = ["^", *known, "$"], ["^", *found, "$"]
    before, _, after = old[old.index(key) - 1 :][:3]
    if before not in new or after not in new:
        return None
    between = new[new.index(before) + 1 : new.index(after)]
    return between[0] if len(between) == 1 and between[0] not in known else None
