"""The method of the WFIT thesis (3.3.2 and 4.6), which knows only the examples that it is given.

A field takes the type of its nearest cluster, and a form that of the forms that it matches best.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from vidas.forms.classification.form_rules import Prediction
from vidas.forms.clustering import RADIUS, Clusters
from vidas.forms.form import Form, fields_and_buttons
from vidas.forms.similarity import THRESHOLD, FieldText, N, VectorSpace

if TYPE_CHECKING:
    from vidas.forms.classification import Example
    from vidas.forms.classification.field_rules import Probabilities

#: A centroid and its similarity.
_Match = tuple[FieldText, float]
_NO_MATCH = FieldText(""), -1.0
#: Rounding must not keep a field from matching itself at a threshold of 1.
_TOLERANCE = 1e-9


class WfitModel:
    """The examples' fields in clusters. A field that matches no centroid gets no type."""

    def __init__(
        self,
        examples: Sequence[Example],
        *,
        n: int = N,
        threshold: float = THRESHOLD,
        radius: float = RADIUS,
    ) -> None:
        texts = [text for example in examples for text in _field_texts(example.form)]
        self.clusters = Clusters(texts, VectorSpace.learn(texts, n=n), radius=radius)
        self.threshold = threshold
        #: The type and the number of fields of each form that has a type.
        self._forms: list[tuple[str, int]] = []
        #: By centroid: the types of its members, and the indices of the forms that have a member.
        self._field_types: defaultdict[FieldText, Counter[str]] = defaultdict(Counter)
        self._forms_with: defaultdict[FieldText, set[int]] = defaultdict(set)
        self._nearest = lru_cache(maxsize=8192)(self._find_nearest)
        for example in examples:
            self.insert(example)

    def insert(self, example: Example) -> None:
        """Add an example to the clusters as they stand (3.4.1.1)."""
        self._nearest.cache_clear()
        centroids = [self.clusters.insert(text) for text in _field_texts(example.form)]
        for index, type in example.field_types.items():
            self._field_types[centroids[index]][type] += 1
        if example.form_type:
            for centroid in centroids:
                self._forms_with[centroid].add(len(self._forms))
            self._forms.append((example.form_type, len(centroids)))

    def predict(self, form: Form) -> Prediction:
        """Return the probabilities of the types of a form and of its fields."""
        nearest = [self._nearest(text) for text in _field_texts(form)]
        form_types = self._vote_on_form([match for match, _ in nearest])
        field_types = [self._vote_on_field(*typed_match) for _, typed_match in nearest]
        return Prediction(form_types, field_types, None, [None] * len(field_types))

    def _find_nearest(self, text: FieldText) -> tuple[_Match, _Match]:
        """Return the nearest centroid, and the nearest that has typed members."""
        matches = self.clusters.search(text)
        typed = (match for match in matches if match[0] in self._field_types)
        return next(iter(matches), _NO_MATCH), next(typed, _NO_MATCH)

    def _vote_on_field(self, centroid: FieldText, similarity: float) -> Probabilities:
        if similarity + _TOLERANCE < self.threshold:
            return {}
        types = self._field_types[centroid]
        return {type: similarity * count / types.total() for type, count in types.items()}

    def _vote_on_form(self, matches: Sequence[_Match]) -> Probabilities:
        """Let the forms with the most matching fields vote. A smaller form has a larger vote."""
        centroids = {c for c, similarity in matches if similarity + _TOLERANCE >= self.threshold}
        matched = Counter(index for c in centroids for index in self._forms_with.get(c, ()))
        most = max(matched.values(), default=0)
        votes: defaultdict[str, float] = defaultdict(float)
        for type, size in (self._forms[i] for i in sorted(matched) if matched[i] == most):
            votes[type] += 1 / size
        total = sum(votes.values())
        return {type: vote / total * most / len(matches) for type, vote in votes.items()}


def _field_texts(form: Form) -> list[FieldText]:
    return [FieldText.of(field) for field in fields_and_buttons(form)]
