"""Seeded JSON APIs with their spiders, and changes to their shape."""

import random
import string
from dataclasses import dataclass

from tests.json.api import Api, plain_feed

_SYLLABLES = ("ba", "ren", "to", "mil", "ka", "dor", "vi", "lun", "so", "pet", "ra", "gun")


def _word(chance):
    return "".join(chance.choices(_SYLLABLES, k=chance.randint(2, 3))).title()


#: Each key with what makes its values, and with other names for it.
_KEYS = {
    "name": (lambda c: f"{_word(c)} {_word(c)}", ["title", "display_name", "Name"]),
    "brand": (lambda c: c.choice(["Acme", "Norda", "Pilo", "Quill"]), ["maker", "brandName"]),
    "seller": (lambda c: f"{_word(c)} {_word(c)}", ["vendor", "sellerName"]),
    "price": (lambda c: round(c.uniform(5, 90), 2), ["unit_price", "cost", "amount"]),
    "list_price": (lambda c: round(c.uniform(5, 90), 2), ["listPrice", "msrp"]),
    "weight": (lambda c: round(c.uniform(5, 90), 2), ["mass", "weight_kg"]),
    "stock": (lambda c: c.randint(0, 40), ["inventory", "stock_level"]),
    "reviews": (lambda c: c.randint(0, 40), ["review_count", "votes"]),
    "added": (lambda c: f"2026-{c.randint(1, 12):02}-{c.randint(1, 28):02}", ["addedAt", "since"]),
    "sku": (lambda c: f"{c.choice('ABC')}-{c.randint(10**4, 10**5)}", ["code", "SKU"]),
    "active": (lambda c: c.random() < 0.7, ["isActive", "enabled"]),
    "tags": (lambda c: c.sample(_SYLLABLES, c.randint(1, 3)), ["labels", "tag_list"]),
}
_ENVELOPES = [(), ("items",), ("data", "results"), ("payload", "hits"), ("products",)]


@dataclass
class Case:
    spider: str
    before: object
    after: object
    #: The items that the spider would give if the shape had held, less the keys that are gone.
    truth: list
    has_known_records: bool
    is_recoverable: bool


def _nested(path, value):
    for key in reversed(path):
        value = {key: value}
    return value


def _reply(envelope, records, paths, wrapper=()):
    rows = []
    for record in records:
        row = {}
        for key, path in paths.items():
            holder = row
            for step in path[:-1]:
                holder = holder.setdefault(step, {})
            if key in record:
                holder[path[-1]] = record[key]
        rows.append(_nested(wrapper, row))
    return _nested(envelope, rows)


def _spider(envelope, paths, read, is_strict):
    def lookup(name, path):
        if is_strict:
            return name + "".join(f"[{key!r}]" for key in path)
        return name + "".join(f".get({key!r}, {{}})" for key in path[:-1]) + f".get({path[-1]!r})"

    rows = "response.json()" + "".join(f"[{key!r}]" for key in envelope)
    fields = ", ".join(f"{key!r}: {lookup('row', paths[key])}" for key in read)
    return f"def parse(response):\n    for row in {rows}:\n        yield {{{fields}}}\n"


def case(seed):
    """An API whose keys are renamed, moved, wrapped, removed and added."""
    chance = random.Random(seed)
    keys = chance.sample(sorted(_KEYS), chance.randint(4, 9))
    size, has_known_records = chance.choice([8, 30, 60]), chance.random() < 0.5
    everything = [
        {"id": 5000 + n} | {key: make(chance) for key, (make, _) in _KEYS.items()}
        for n in range(2 * size)
    ]
    old, new = everything[:size], everything[size // 3 if has_known_records else size :][:size]
    paths = {"id": ("id",)} | {k: ("info", k) if chance.random() < 0.3 else (k,) for k in keys}
    read = ["id", *chance.sample(keys, chance.randint(2, len(keys)))]
    envelope, is_strict = chance.choice(_ENVELOPES), chance.random() < 0.3
    moved, new_envelope, wrapper = dict(paths), envelope, ()
    for change in chance.choices(range(8), k=chance.randint(1, 3)):
        key = chance.choice([key for key in read[1:] if key in moved] or ["id"])
        path = moved[key]
        if change <= 1 and key != "id":
            moved[key] = (*path[:-1], chance.choice(_KEYS[key][1]))
        elif change == 2:
            moved[key] = (*path[:-1], "".join(chance.choices(string.ascii_lowercase, k=3)))
        elif change == 3:
            moved[key] = path[-1:] if len(path) > 1 else ("details", *path)
        elif change == 4:
            moved = {k: ("attributes", *p[1:]) if p[0] == "info" else p for k, p in moved.items()}
        elif change == 5:
            new_envelope = chance.choice(_ENVELOPES)
        elif change == 6:
            wrapper = ("node",)
        elif key != "id":  # One key goes, and another comes that may look the same.
            del moved[key]
            other = chance.choice(sorted(_KEYS.keys() - paths.keys()))
            moved[other] = (*path[:-1], other)
    return Case(
        spider=_spider(envelope, paths, read, is_strict),
        before=_reply(envelope, old, paths),
        after=_reply(new_envelope, new, moved, wrapper),
        truth=[{key: row[key] if key in moved else None for key in read} for row in new],
        has_known_records=has_known_records,
        is_recoverable=all(key in moved for key in read),
    )


def judge(seed, folder):
    """The case, and in a word how its changed reply went."""
    found = case(seed)
    api = Api(folder, found.spider)
    api.crawl(found.before)
    run, plain = api.crawl(found.after), plain_feed(found.spider, found.after)
    is_alarmed = run.verdict == "broken"
    for number, item in enumerate(run.items):
        unrepaired = plain[number] if number < len(plain) else {}
        for key, value in item.items():
            if value not in (found.truth[number][key], unrepaired.get(key), None):
                return found, "wrong"
    if not found.is_recoverable:
        return found, "gone, with an alarm" if is_alarmed else "silent"
    if run.items != found.truth:
        return found, "not mended, with an alarm" if is_alarmed else "silent"
    if plain == found.truth:
        return found, "unharmed" if run.verdict == "healthy" else "false alarm"
    return found, "mended, but called broken" if is_alarmed else "mended"
