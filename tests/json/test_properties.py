"""Generated APIs: the feed is the truth, or has nothing made up and comes with an alarm."""

import json
import random

import pytest

from tests.json.generated import judge
from vidas.documents.json.paths import Every, format_path, parse_path
from vidas.documents.json.text import read_exactly, write


@pytest.mark.parametrize("seed", range(25))
def test_a_changed_api_gives_the_truth_or_an_alarm(tmp_path, seed):
    assert judge(seed, tmp_path)[1] not in ("wrong", "silent", "false alarm")


def test_any_path_survives_being_written():
    chance = random.Random(1)

    def step():
        key = "".join(chance.choices('ab.[]*$|" \\\n0é', k=chance.randint(0, 3)))
        return chance.choice([key, key, Every.ITEM, Every.VALUE, chance.randint(0, 9)])

    for _ in range(2000):
        path = tuple(step() for _ in range(chance.randint(0, 4)))
        assert parse_path(format_path(path)) == path


def test_any_number_survives_being_written():
    chance = random.Random(2)
    for _ in range(500):
        whole, part = chance.getrandbits(chance.randint(1, 200)), chance.getrandbits(90)
        text = f'{{"a":[{whole},-{whole}.{part}0,{whole}e{chance.randint(-400, 400)}]}}'
        assert write(read_exactly(text)) == text
        assert read_exactly(text) == json.loads(text)
