"""A published method in the reader's place: it accepts or rejects each value, and the majority decides."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

from vidas.verify.checks import Check
from vidas.verify.methods import TWO_CLASS
from vidas.verify.published import published_model
from vidas.verify.reader import peer_groups

#: A two-class method has no negatives for a field that stands alone, so this one-class method judges it.
_WHEN_ALONE = "mave:gaussian"


class Voter:
    """Fits `method` to the `texts` of each field. To a two-class method, the other fields are the wrong values."""

    def __init__(self, texts: Mapping[str, Sequence[str]], method: str) -> None:
        self._models = {
            path: _fit(
                method,
                texts[path],
                [*chain.from_iterable(texts[peer] for peer in peers if peer != path)],
            )
            for peers in peer_groups(list(texts))
            for path in peers
        }

    def read(self, path: str, texts: Sequence[str], previous: str = "") -> list[dict[Check, str]]:
        votes = self._models[path].predict(texts) if texts else ()
        return [{} if vote == 1 else {Check.REJECTED: ""} for vote in votes]


def _fit(method: str, own: Sequence[str], others: Sequence[str]) -> Any:
    if method not in TWO_CLASS:
        return published_model(method, size=len(own), seed=0).fit(own)
    if not others:
        return _fit(_WHEN_ALONE, own, others)
    labels = [1] * len(own) + [-1] * len(others)
    return published_model(method, size=len(labels), seed=0).fit([*own, *others], labels)
