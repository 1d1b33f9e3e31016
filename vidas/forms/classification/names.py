"""Keeps one spelling of each type's name, as names that differ only in letter case are one."""

from __future__ import annotations

from collections.abc import Iterable

from vidas.forms.classification.vocabulary import subject_vocabulary, vocabulary


class TypeNames:
    """Names in use. The first spelling of each is kept.

    >>> names = TypeNames(["login"])
    >>> [names.spelling(name) for name in ("LOGIN", "Recipes", "recipes")]
    ['login', 'Recipes', 'Recipes']
    """

    def __init__(self, names: Iterable[str]) -> None:
        self._spellings: dict[str, str] = {}
        for name in names:
            self.spelling(name)

    @classmethod
    def of_forms(cls, in_use: Iterable[str] = ()) -> TypeNames:
        """Return the built-in types and subjects of forms, and some more."""
        return cls((*vocabulary().features, *subject_vocabulary().subjects, *in_use))

    @classmethod
    def of_fields(cls, in_use: Iterable[str] = ()) -> TypeNames:
        """Return the built-in types and roles of fields, and some more."""
        return cls((*vocabulary().type_of_meaning, *subject_vocabulary().roles, *in_use))

    def spelling(self, name: str) -> str:
        """Return a name as it was first spelt."""
        return self._spellings.setdefault(name.casefold(), name)
