"""Decides how alike two fields are, from what they mean and how they are spelt."""

from __future__ import annotations

from collections.abc import Collection

from vidas.forms.classification.vocabulary import vocabulary

#: The similarity of two fields that mean the same and share no letters.
SAME_MEANING = 0.75
#: What their spelling counts if one field has a role and the other only a type.
_OTHER_LEVEL = 0.8


def field_similarity(meanings: Collection[str], other: str | None, spelling: float) -> float:
    """Return the similarity of a field that has any of `meanings` to one that has `other`.

    Where either meaning is not known, it is that of their spelling.

    >>> field_similarity({"origin"}, "origin", 0), field_similarity({"origin"}, "destination", 0.7)
    (0.75, 0.0)
    """
    if not meanings or not other:
        return spelling
    if other in meanings:
        return SAME_MEANING + (1 - SAME_MEANING) * spelling
    # A "city" may be an "origin", but it is no "country", and an "origin" is no "destination".
    types = vocabulary().type_of_meaning
    is_same_level = all((meaning in types) == (other in types) for meaning in meanings)
    return 0.0 if is_same_level else _OTHER_LEVEL * spelling
