"""The thesis's method (WFIT, 3.3.2 and 4.6): a field takes its nearest cluster's type, a form its best match's."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence

from vidas.forms.clustering import Clusters
from vidas.forms.form import Form
from vidas.forms.inference.answers import Chances
from vidas.forms.inference.parts import parts
from vidas.forms.inference.typed import Typed
from vidas.forms.similarity import THRESHOLD, N, Space, Wording


class Wfit:
    """Knows only the forms that it is given. A field that matches no centroid at `threshold` gets no type."""

    def __init__(self, typed: Sequence[Typed], *, n: int = N, threshold: float = THRESHOLD) -> None:
        wordings = [Wording.of(part) for one in typed for part in parts(one.form)]
        self.clusters = Clusters(wordings, Space.learn(wordings, n=n))
        self.threshold = threshold
        self._form_types: list[str] = []
        #: By centroid: the types of its members, and the typed forms that have one.
        self._field_types: defaultdict[Wording, Counter[str]] = defaultdict(Counter)
        self._forms: defaultdict[Wording, set[int]] = defaultdict(set)
        self._sizes: list[int] = []
        for one in typed:
            self.insert(one)

    def insert(self, typed: Typed) -> None:
        """Add a form to the clusters as they stand (3.4.1.1)."""
        found = parts(typed.form)
        centroids = [self.clusters.insert(Wording.of(part)) for part in found]
        for number, name in typed.part_types.items():
            self._field_types[centroids[number]][name] += 1
        if typed.form_type:
            for centroid in centroids:
                self._forms[centroid].add(len(self._form_types))
            self._form_types.append(typed.form_type)
            self._sizes.append(len(found))

    def chances(self, form: Form) -> tuple[Chances, list[Chances]]:
        """Of the form's types, and of each part's."""
        matches = [self.clusters.search(Wording.of(part), threshold=self.threshold) for part in parts(form)]
        return self._of_form(matches), [self._of_field(found) for found in matches]

    def _of_field(self, matches: Sequence[tuple[Wording, float]]) -> Chances:
        for centroid, similarity in matches:
            if types := self._field_types.get(centroid):
                return {name: similarity * count / types.total() for name, count in types.items()}
        return {}

    def _of_form(self, matches: Sequence[Sequence[tuple[Wording, float]]]) -> Chances:
        """The stored forms with the most matching fields vote, those with the fewest other fields loudest."""
        matched = Counter(number for found in matches if found for number in self._forms.get(found[0][0], ()))
        most = max(matched.values(), default=0)
        votes: defaultdict[str, float] = defaultdict(float)
        for number, count in sorted(matched.items()):
            if count == most:
                votes[self._form_types[number]] += 1 / self._sizes[number]
        return {name: vote / sum(votes.values()) * most / len(matches) for name, vote in votes.items()}
