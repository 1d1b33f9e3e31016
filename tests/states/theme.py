"""What a site settles once: its subject, its phrases and its class names."""

import tomllib
from hashlib import sha256
from pathlib import Path
from random import Random

_WORDS = tomllib.loads(Path(__file__).with_name("words.toml").read_text("utf-8"))


class Theme:
    """The words and class names of one seed's site."""

    def __init__(self, seed):
        self.seed = seed
        chance = self.chance("theme")
        self.name = chance.choice(list(_WORDS["subjects"]))
        self.subject = _WORDS["subjects"][self.name]
        self.language = _WORDS["languages"][self.subject["language"]]
        self.naming = chance.choice(["plain", "plain", "prefixed", "meaningless"])

    def chance(self, *about):
        """Return a generator that depends only on the seed and on what it is `about`."""
        return Random(repr((self.seed, *about)))

    def say(self, phrase):
        """Return the site's wording of a phrase."""
        return self.chance("phrase", phrase).choice(self.language[phrase].split("|"))

    def css_class(self, meaning):
        """Return the site's class name for a meaning."""
        if self.naming == "meaningless":
            return "c" + sha256(f"{self.seed} {meaning}".encode()).hexdigest()[:5]
        return f"{self.subject['record']}__{meaning}" if self.naming == "prefixed" else meaning

    def element(self, tag, meanings, content="", **attributes):
        """Return an element whose classes stand for the space-separated `meanings`."""
        if meanings:
            attributes = {"class": " ".join(map(self.css_class, meanings.split()))} | attributes
        written = "".join(f' {name}="{value}"' for name, value in attributes.items())
        return f"<{tag}{written}>" if tag == "img" else f"<{tag}{written}>{content}</{tag}>"

    def title(self, record):
        chance = self.chance("title", record)
        return " ".join(chance.choice(words.split()) for words in self.subject["names"])

    def price(self, record, share=1):
        cents = int(self.chance("price", record).randrange(900, 24000) * share)
        return self.say("money").format(whole=cents // 100, cents=f"{cents % 100:02}")

    def date(self, record):
        chance = self.chance("date", record)
        month = chance.choice(self.language["months"].split())
        return self.say("date").format(day=chance.randint(1, 28), month=month)

    def sentence(self, *about):
        chance = self.chance("sentence", *about)
        words = chance.choices(self.language["prose"].split(), k=chance.randint(7, 16))
        return " ".join(words).capitalize() + "."
