"""The thesis's method (WFIT, 3.3.2 and 4.6): a field takes its nearest cluster's type, a form its best match's."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache

from vidas.forms.clustering import RADIUS, Clusters
from vidas.forms.form import Form
from vidas.forms.inference.answers import Chances
from vidas.forms.inference.parts import parts
from vidas.forms.inference.typed import Typed
from vidas.forms.similarity import THRESHOLD, N, Space, Wording

#: A centroid and its similarity.
_Match = tuple[Wording, float]
_NO_MATCH = Wording(""), -1.0
#: Rounding must not keep a field from matching itself at a threshold of 1.
_SLACK = 1e-9


class Wfit:
    """Knows only the forms that it is given. A field that matches no centroid at `threshold` gets no type."""

    def __init__(
        self,
        typed: Sequence[Typed],
        *,
        n: int = N,
        threshold: float = THRESHOLD,
        radius: float = RADIUS,
    ) -> None:
        wordings = [Wording.of(part) for one in typed for part in parts(one.form)]
        self.clusters = Clusters(wordings, Space.learn(wordings, n=n), radius=radius)
        self.threshold = threshold
        #: By centroid: the types of its members, and the typed forms that have one.
        self._field_types: defaultdict[Wording, Counter[str]] = defaultdict(Counter)
        self._forms: defaultdict[Wording, set[int]] = defaultdict(set)
        #: By typed form.
        self._form_types: list[str] = []
        self._sizes: list[int] = []
        self._nearest = lru_cache(maxsize=8192)(self._search)
        for one in typed:
            self.insert(one)

    def insert(self, typed: Typed) -> None:
        """Add a form to the clusters as they stand (3.4.1.1)."""
        self._nearest.cache_clear()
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
        nearest = [self._nearest(Wording.of(part)) for part in parts(form)]
        return self._of_form([of_all for of_all, _ in nearest]), [
            self._of_field(*typed) for _, typed in nearest
        ]

    def _search(self, wording: Wording) -> tuple[_Match, _Match]:
        """The nearest centroid, and the nearest that has typed members."""
        matches = self.clusters.search(wording)
        typed = (match for match in matches if match[0] in self._field_types)
        return next(iter(matches), _NO_MATCH), next(typed, _NO_MATCH)

    def _of_field(self, centroid: Wording, similarity: float) -> Chances:
        types = self._field_types[centroid] if similarity + _SLACK >= self.threshold else Counter()
        return {name: similarity * count / types.total() for name, count in types.items()}

    def _of_form(self, matches: Sequence[_Match]) -> Chances:
        """The stored forms with the most matching fields vote, those with the fewest other fields loudest."""
        centroids = {
            centroid for centroid, similarity in matches if similarity + _SLACK >= self.threshold
        }
        matched = Counter(
            number for centroid in centroids for number in self._forms.get(centroid, ())
        )
        most = max(matched.values(), default=0)
        votes: defaultdict[str, float] = defaultdict(float)
        for number, count in sorted(matched.items()):
            if count == most:
                votes[self._form_types[number]] += 1 / self._sizes[number]
        return {
            name: vote / sum(votes.values()) * most / len(matches) for name, vote in votes.items()
        }
