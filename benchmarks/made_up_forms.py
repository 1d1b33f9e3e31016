"""Made-up forms that vary as the web's do: a few labels are everywhere, and many are rare."""

import random
from itertools import accumulate

from vidas.forms import Control, Field, Form

ALPHABETS = [
    ("bcdfghjklmnprstvwz", "aeiou"),
    ("bcçdfglmnpqrstvx", "aeiouáéãõ"),
    ("бвгджзклмнпрстфхчш", "аеиоуыя"),
]
EVERYDAY = [
    ["Search"],
    ["Email"],
    ["Email", "Password"],
    ["User name", "Password", "Remember me"],
    ["Name", "Email", "Subject", "Message"],
    ["First name", "Last name", "Email", "Password", "Confirm password"],
    ["First name", "Last name", "Address", "City", "Postcode", "Country", "Phone"],
    ["From", "To", "Departure date", "Return date", "Adults", "Children"],
]


class Web:
    """Makes up forms. Each is of a kind, which has its usual fields.

    Kinds, fields and words are drawn by how often they have been before, or are new. A site then
    drops, adds, rewords and misspells fields.
    """

    def __init__(self, seed=0):
        self.random = random.Random(seed)
        self.languages = [[self._word(*alphabet) for _ in range(20_000)] for alphabet in ALPHABETS]
        self.zipf = list(accumulate(1 / (rank + 3) for rank in range(20_000)))
        self.kinds = [(0, [(label, ()) for label in labels]) for labels in EVERYDAY] * 20
        self.fields = [[field for _, fields in self.kinds for field in fields], [], []]

    def form(self):
        chance = self.random.random
        if chance() < 0.1:
            language = self.random.choices(range(3), (6, 2, 2))[0]
            self.kinds.append(
                (language, [self._field(language) for _ in range(self.random.randint(1, 9))])
            )
        else:
            self.kinds.append(self.random.choice(self.kinds))
        language, usual = self.kinds[-1]
        own = [field for field in usual if chance() < 0.85] or usual[:1]
        while chance() < 0.35:
            own.append(self._field(language))
        controls = [
            Control(
                kind="select" if values else "text",
                label=self._reword(label, language),
                values=values,
                position=n,
            )
            for n, (label, values) in enumerate(own)
        ]
        fields = (
            Field(kind=c.kind, label=c.label, values=c.values, controls=(c,)) for c in controls
        )
        return Form(controls=tuple(controls), fields=tuple(fields))

    def _field(self, language):
        known = self.fields[language]
        if known and self.random.random() < 0.5:
            known.append(self.random.choice(known))
        else:
            values = (
                self._words(language, self.random.randint(2, 15))
                if self.random.random() < 0.2
                else ()
            )
            known.append(
                (
                    " ".join(self._words(language, self.random.choice((1, 2, 2, 3, 4)))),
                    tuple(values),
                )
            )
        return known[-1]

    def _reword(self, label, language):
        luck, place = self.random.random(), self.random.randrange(len(label))
        if luck < 0.1:
            return " ".join(self.random.sample([label, *self._words(language, 1)], 2))
        return label[:place] + label[place + 1 :] if luck < 0.13 and len(label) > 3 else label

    def _words(self, language, count):
        return self.random.choices(self.languages[language], cum_weights=self.zipf, k=count)

    def _word(self, consonants, vowels):
        def letter(letters):
            return self.random.choices(letters, [1 / (rank + 2) for rank in range(len(letters))])[0]

        syllables = range(self.random.choice((1, 2, 2, 3, 3, 4)))
        return "".join(
            letter(consonants) + letter(vowels) + letter(consonants) * (self.random.random() < 0.4)
            for _ in syllables
        )
