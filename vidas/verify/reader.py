"""The signs that show in values alone, by each field's norm and by the likeness of the other fields."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from vidas.verify.classifier import fit_classifier
from vidas.verify.norm import Norm, blemishes
from vidas.verify.signs import Sign

#: A value may be another field's if the classifier gives its own field less than this.
_DOUBT = 0.1


class Reader:
    """Learns from the `texts` of each field, and from `later` ones how it has drifted."""

    def __init__(self, texts: Mapping[str, Sequence[str]], later: Mapping[str, Sequence[str]]) -> None:
        self.norms = {path: Norm(own, later.get(path, ())) for path, own in texts.items()}
        self._classifier = fit_classifier(texts)

    def read(self, path: str, texts: Sequence[str], previous: str = "") -> list[dict[Sign, str]]:
        """The signs in each of `texts`, with their details. They came in this order, after `previous`."""
        if not texts:
            return []
        norm, fields = self.norms[path], self._classifier.fields
        table = self._classifier.probabilities(texts)
        doubts, guesses = (table[:, fields.index(path)] < _DOUBT).tolist(), table.argmax(axis=1).tolist()
        found = []
        for text, is_doubted, guess in zip(texts, doubts, guesses, strict=True):
            signs = dict(blemishes(text))
            is_near = norm.is_near(text)
            if not is_near:
                signs.update(norm.signs(text, previous))
            if is_doubted and (other := self.norms[fields[guess]]) is not norm and not norm.knows(text):
                # A constant may take a new value that another field happens to know, as dates do.
                if other.knows(text) and not (norm.is_constant and text == previous):
                    signs[Sign.TAKEN] = signs[Sign.SWAPPED] = fields[guess]
                elif not is_near and other.shape.fits(text):
                    signs[Sign.SWAPPED] = fields[guess]
            found.append(signs)
            previous = text
        return found
