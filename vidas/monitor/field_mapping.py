"""Working out what a query is for, by finding its hits in what the callback yielded."""

from __future__ import annotations

import re
from collections.abc import Sequence
from urllib.parse import unquote, unquote_plus

from vidas.documents.links import links_in
from vidas.documents.page import Hit, Page, normalize_text
from vidas.monitor.page import CallbackTrace, SentRequest
from vidas.safety import scrub
from vidas.verify.items import Record

_MAX_VALUES = 12
_LEAST_CLOSENESS = 0.5


def fields_fed(hits: Sequence[Hit], records: Sequence[Record]) -> dict[str, float]:
    """Return for each field how closely its values follow the hits, from 0 to 1.

    The usual kinds of cleaning, such as stripping a currency sign, are allowed for.
    """
    values = [scrub(hit.value).casefold() for hit in hits[:_MAX_VALUES] if hit.value]
    columns: dict[str, list[str]] = {}
    for record in records:
        for name, field in record.items():
            texts = (normalize_text(text).casefold() for text in field[:_MAX_VALUES])
            columns.setdefault(name, []).extend(texts)
    scores = {}
    for name, column in columns.items():
        best = [max((_closeness(value, text) for text in column), default=0) for value in values]
        if any(best):
            scores[name] = sum(best) / len(values)
    return scores


def attribute_used(hits: Sequence[Hit], page: Page, trace: CallbackTrace) -> str | None:
    """Return the hits' attribute whose values best match what the callback yielded, if any."""
    columns: dict[str, list[Hit]] = {}
    for hit in hits[:_MAX_VALUES]:
        for name, value in hit.element.items() if hit.is_element else ():
            if value := normalize_text(value):
                columns.setdefault(name, []).append(Hit(hit.element, value, name))
    ranks = {}
    for name, column in columns.items():
        scores = fields_fed(column, [*trace.items, *trace.carried]).values()
        is_sent = is_followed(column, page, trace.requests)
        score = max(scores, default=0)
        if is_sent or score >= _LEAST_CLOSENESS:
            # Of several that are used, the longest says most about the element.
            ranks[name] = (is_sent, score, len(column[0].value))
    return max(ranks, key=ranks.__getitem__, default=None)


def _closeness(value: str, text: str) -> float:
    if value == text:
        return 1.0
    short, long = sorted((value, text), key=len)
    if len(short) >= 3 and short in long:
        return 0.5 + 0.4 * len(short) / len(long)
    digits = _digits(text)
    return 0.6 if digits and digits == _digits(value) and not any(map(str.isalpha, text)) else 0.0


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text).strip("0")


def is_followed(hits: Sequence[Hit], page: Page, requests: Sequence[SentRequest]) -> bool:
    """Return whether the callback asked for a URL that the hits give."""
    requested = {unquote(request.url.partition("#")[0]) for request in requests}
    return any(
        unquote(scrub(link.value)) in requested
        for hit in hits[:30]
        for link in links_in(hit, page)[:30]
    )


def is_posted(hits: Sequence[Hit], requests: Sequence[SentRequest]) -> bool:
    """Return whether a hit's value is in one of the requests other than GET."""
    sent = [
        unquote_plus(f"{request.url} {request.payload}")
        for request in requests
        if not request.is_get
    ]
    values = [unquote_plus(hit.value) for hit in hits[:30] if hit.value]
    return any(value in text for text in sent[:30] for value in values)
