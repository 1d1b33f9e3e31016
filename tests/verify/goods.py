"""An invented shop's items, and short ways to learn and judge them."""

import random

from vidas.verify.checker import RunChecker
from vidas.verify.items import flatten
from vidas.verify.model import train
from vidas.verify.profile import Profiler

ADJECTIVES = [
    "Quiet",
    "Folding",
    "Brass",
    "Little",
    "Heavy",
    "Woven",
    "Northern",
    "Plain",
    "Tall",
    "Painted",
]
NOUNS = [
    "Lamp",
    "Kettle",
    "Ladder",
    "Basket",
    "Mirror",
    "Stool",
    "Clock",
    "Blanket",
    "Spade",
    "Teapot",
    "Shelf",
]
USES = [
    "for the Garden",
    "with a Lid",
    "in Oak",
    "for Two",
    "with Spare Parts",
    "of the Old Kind",
    "on Wheels",
]
FIRST_NAMES = [
    "Ada",
    "Bo",
    "Cleo",
    "Dag",
    "Edith",
    "Farid",
    "Greta",
    "Hugo",
    "Ines",
    "Jun",
    "Renée",
    "Zoë",
]
LAST_NAMES = [
    "Quill",
    "Marsh",
    "Fernandez",
    "Oyelaran",
    "Stone",
    "Haddad",
    "Lindqvist",
    "Ito",
    "Novak",
    "Müller",
]
TAGS = ["home", "gift", "outdoor", "kitchen", "sturdy", "handmade", "light", "classic"]


def goods(count, seed=1):
    chance = random.Random(seed)
    return [
        {
            "title": " ".join(map(chance.choice, (ADJECTIVES, NOUNS, USES))),
            "maker": " ".join(map(chance.choice, (FIRST_NAMES, LAST_NAMES))),
            "price": f"${chance.randrange(10, 400)}.{chance.randrange(100):02}",
            "stock": chance.choice(["In stock", "Sold out", "Back soon"]),
            "tags": chance.sample(TAGS, chance.randint(2, 4)),
        }
        for _ in range(count)
    ]


def changed(items, field, change, *, share=1.0):
    """`items` with `change(item)` in `field`, in an evenly spread `share` of them."""
    return [
        {**item, field: change(item)} if int((index + 1) * share) > int(index * share) else item
        for index, item in enumerate(items)
    ]


def profile_of(items):
    profiler = Profiler()
    for item in items:
        profiler.add(flatten(item))
    return profiler.profile()


def model_of(items):
    return train(profile_of(items))


def checked(model, items, **options):
    checker = RunChecker(model, **options)
    for index, item in enumerate(items):
        checker.add(flatten(item), f"https://shop.example/{index}")
    return checker


def findings(model, items):
    return {alarm.field: alarm.symptom for alarm in checked(model, items).alarms()}
