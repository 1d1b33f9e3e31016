import datetime
import pickle
import random
import subprocess
import sys

import joblib
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.verify.goods import changed, checked, findings, goods, model_of, profile_of
from vidas.verify.alarm import Symptom
from vidas.verify.checker import RunChecker
from vidas.verify.items import flatten
from vidas.verify.model import train
from vidas.verify.profile import merge


@pytest.fixture(scope="module")
def model():
    return model_of(goods(200, seed=0))


DAMAGE = {
    "none": ("price", lambda item: None, Symptom.EMPTY),
    "other field": ("price", lambda item: item["maker"], Symptom.SWAPPED),
    "other text": ("maker", lambda item: item["title"], Symptom.SWAPPED),
    "enumeration": ("stock", lambda item: item["price"], Symptom.SWAPPED),
    "stuck": ("price", lambda item: "$19.99", Symptom.STUCK),
    "label": ("stock", lambda item: "Availability:", Symptom.UNLIKE),
    "label before": ("stock", lambda item: f"Availability: {item['stock']}", Symptom.GLUED),
    "words before": ("maker", lambda item: f"made by {item['maker']}", Symptom.GLUED),
    "words after": ("price", lambda item: f"{item['price']} Add to basket", Symptom.GLUED),
    "neighbour after": ("title", lambda item: item["title"] + item["price"], Symptom.GLUED),
    "neighbour before": ("price", lambda item: f"{item['maker']} {item['price']}", Symptom.GLUED),
    "one word": ("title", lambda item: item["title"].split()[1], Symptom.SHORTENED),
    "ellipsis": ("title", lambda item: item["title"][:18] + "…", Symptom.SHORTENED),
    "tail": ("tags", lambda item: item["tags"][:1], Symptom.SHORTENED),
    "tags": ("title", lambda item: f'<h1 class="name">{item["title"]}</h1>', Symptom.MARKUP),
    "entities": ("title", lambda item: item["title"].replace(" ", "&nbsp;"), Symptom.MARKUP),
    "junk": (
        "price",
        lambda item: f"var x{len(item['title'])} = load(this, 'a'); run();",
        Symptom.UNLIKE,
    ),
}


@pytest.mark.parametrize("size", [10, 120])
@pytest.mark.parametrize(("field", "change", "symptom"), DAMAGE.values(), ids=DAMAGE)
def test_damage_is_named_and_no_other_field_is_blamed(model, field, change, symptom, size):
    assert findings(model, changed(goods(size), field, change)) == {field: symptom}


@pytest.mark.parametrize(
    "name",
    ["none", "other field", "other text", "label", "neighbour after", "tags", "entities", "junk"],
)
def test_plain_damage_is_suspect_from_the_first_item(model, name):
    field, change, _ = DAMAGE[name]
    checker = RunChecker(model)
    for item in changed(goods(10), field, change):
        assert [path for path, _ in checker.suspect_fields(flatten(item))] == [field]


def test_a_suspicion_gives_its_reason_and_is_not_counted(model):
    checker = RunChecker(model)
    for item in goods(60):
        assert checker.suspect_fields(flatten(item | {"price": None, "maker": "RenÃ©e Ito"})) == [
            ("maker", "has garbled characters; the page's encoding is the likely fault"),
            ("price", "is empty; it was always filled"),
        ]
    assert checker.alarms() == []


@pytest.mark.parametrize(
    "name", ["stuck", "label before", "words before", "words after", "one word", "tail"]
)
def test_subtle_damage_is_suspect_once_its_alarm_is_raised(model, name):
    field, change, _ = DAMAGE[name]
    sound = goods(1, seed=5)[0]
    checker = checked(model, changed(goods(1000), field, change))
    assert [
        path for path, _ in checker.suspect_fields(flatten(sound | {field: change(sound)}))
    ] == [field]
    assert checker.suspect_fields(flatten(sound)) == []


def test_a_field_that_has_since_become_optional_is_not_suspect_when_empty():
    profile = profile_of(goods(100, seed=0))
    for run in (
        goods(100, 1),
        goods(100, 2),
        changed(goods(100, 3), "price", lambda item: None, share=0.1),
    ):
        profile = merge(profile, profile_of(run))
    assert RunChecker(train(profile)).suspect_fields(flatten(goods(1)[0] | {"price": None})) == []


@pytest.mark.parametrize(("share", "heard_from"), [(0.2, 4), (0.5, 1), (0.9, 0.25)])
def test_the_higher_the_sensitivity_the_less_damage_it_takes(model, share, heard_from):
    run = changed(goods(100), "price", lambda item: None, share=share)
    heard = [level for level in (0.25, 1, 4) if checked(model, run, sensitivity=level).alarms()]
    assert heard == [level for level in (0.25, 1, 4) if level >= heard_from]


def test_the_higher_the_sensitivity_the_sooner_the_alarm(model):
    def first_alarm(sensitivity):
        checker = RunChecker(model, sensitivity=sensitivity)
        run = changed(goods(600), "price", lambda item: None)
        return next(index for index, item in enumerate(run) if checker.add(flatten(item)))

    assert first_alarm(4) < first_alarm(1) < first_alarm(0.25)


def test_ten_items_are_enough_for_a_baseline():
    run = changed(goods(10), "price", lambda item: item["title"])
    assert findings(model_of(goods(10, seed=0)), run) == {"price": Symptom.SWAPPED}


def test_titles_cut_to_a_width():
    def items(count, seed):
        return changed(
            goods(count, seed), "title", lambda item: f"{item['title']} by {item['maker']}"
        )

    run = changed(items(50, 1), "title", lambda item: item["title"][:34])
    assert findings(model_of(items(200, 0)), run) == {"title": Symptom.SHORTENED}


def test_an_item_with_many_fields():
    def items(count, seed):
        shelves = [goods(count, seed + shelf) for shelf in range(6)]
        return [
            {f"shelf{number}": item for number, item in enumerate(row)}
            for row in zip(*shelves, strict=True)
        ]

    run = changed(
        items(30, 10), "shelf5", lambda item: item["shelf5"] | {"price": item["shelf5"]["maker"]}
    )
    assert findings(model_of(items(40, 0)), run) == {"shelf5.price": Symptom.SWAPPED}


def test_two_fields_that_trade_places_on_one_page_in_three(model):
    run = goods(60)
    for item in run[::3]:
        item["title"], item["maker"] = item["maker"], item["title"]
    title, maker = checked(model, run).alarms()
    assert (title.symptom, maker.symptom) == (Symptom.SWAPPED, Symptom.SWAPPED)
    assert "maker" in title.reason
    assert title.share == pytest.approx(1 / 3, abs=0.05)


def test_an_alarm_gives_its_evidence(model):
    run = changed(goods(50), "price", lambda item: f"<b>{item['price']}</b>", share=0.5)
    (alarm,) = checked(model, run).alarms()
    assert alarm.reason == "holds markup in 25 of 50 items; that was not seen before"
    assert alarm.share == 0.5
    assert alarm.before == tuple(item["price"] for item in goods(3, seed=0))
    assert [(example.value, example.url) for example in alarm.after] == [
        (run[index]["price"], f"https://shop.example/{index}") for index in (1, 3, 5)
    ]


def test_a_key_that_is_gone_is_absent(model):
    run = [{key: value for key, value in item.items() if key != "price"} for item in goods(30)]
    (alarm,) = checked(model, run).alarms()
    assert (alarm.symptom, alarm.reason) == (
        Symptom.ABSENT,
        "is absent in 30 of 30 items; it was always filled",
    )


def test_items_with_every_field_empty_are_not_called_repeats(model):
    assert set(findings(model, [dict.fromkeys(item) for item in goods(30)]).values()) == {
        Symptom.EMPTY
    }


def test_nested_fields():
    def seller(item):
        return {"name": item["maker"], "city": f"Port {item['maker'].split()[1]}"}

    model = model_of(changed(goods(100, seed=0), "seller", seller))
    assert findings(model, changed(goods(30), "seller", seller)) == {}
    run = changed(goods(30), "seller", lambda item: seller(item) | {"city": ""})
    assert findings(model, run) == {"seller.city": Symptom.EMPTY}
    run = changed(goods(30), "seller", lambda item: None)
    assert findings(model, run) == {"seller.name": Symptom.EMPTY, "seller.city": Symptom.EMPTY}
    assert findings(model, goods(30)) == {
        "seller.name": Symptom.ABSENT,
        "seller.city": Symptom.ABSENT,
    }


@pytest.mark.parametrize(
    ("written", "read"), [("utf-8", "latin-1"), ("utf-8", "cp1252"), ("latin-1", "utf-8")]
)
def test_the_wrong_encoding(model, written, read):
    run = changed(
        goods(60), "maker", lambda item: item["maker"].encode(written).decode(read, "replace")
    )
    (alarm,) = checked(model, run).alarms()
    assert (alarm.field, alarm.symptom) == ("maker", Symptom.GARBLED)
    assert "encoding" in alarm.reason


def test_pages_that_repeat_whenever_and_wherever_they_were_fetched():
    def fetched(items):
        start = datetime.datetime(2031, 1, 1)
        return [
            {
                **item,
                "at": start + datetime.timedelta(seconds=index),
                "page": f"https://shop.example/?p={index // 20}",
            }
            for index, item in enumerate(items)
        ]

    (alarm,) = checked(model_of(fetched(goods(200, seed=0))), fetched(goods(20) * 10)).alarms()
    assert (alarm.field, alarm.symptom, alarm.share) == ("", Symptom.REPEATED, 0.9)


def test_one_record_over_and_over_is_one_alarm(model):
    assert findings(model, goods(1) * 200) == {"": Symptom.REPEATED}


def test_records_with_few_possible_values_may_repeat_more_in_a_longer_run():
    chance = random.Random(0)
    items = [
        {"row": chance.randrange(30), "seat": chance.choice("ABCDEFGHIJKLMNOP")}
        for _ in range(3000)
    ]
    assert findings(model_of(items[:30]), items) == {}


HEALTHY = {
    "a sale": ("price", lambda item: f"${float(item['price'][1:]) / 10:.2f}"),
    "dearer goods": ("price", lambda item: f"${float(item['price'][1:]) * 100:,.2f}"),
    "one category": ("stock", lambda item: "Sold out"),
    "a new category": ("stock", lambda item: "Made to order, in 3 weeks"),
    "new accents": (
        "maker",
        lambda item: item["maker"].replace("a", "ã").replace("e", "é").replace("A", "Å"),
    ),
    "a new brand": ("title", lambda item: f"Zinc {item['title'].partition(' ')[2]}"),
    "a new field": ("colour", lambda item: "<b>Red:</b>"),
}


@pytest.mark.parametrize(("field", "change"), HEALTHY.values(), ids=HEALTHY)
def test_healthy_change_is_quiet(model, field, change):
    run = changed(goods(300), field, change)
    assert findings(model, run) == {}
    assert sum(bool(RunChecker(model).suspect_fields(flatten(item))) for item in run[:100]) <= 2


#: A field's value in the baseline and in the run, by the item's number.
KINDS = {
    "crawl date": (lambda n: "Fri 2 May 2031", lambda n: "Wednesday 24 September 2031"),
    "clock": (
        lambda n: datetime.datetime(2031, 1, 1, 9, *divmod(n, 60)),
        lambda n: datetime.datetime(2031, 2, 2),
    ),
    "flag": (lambda n: True, lambda n: False),
    "zero": (lambda n: n % 4, lambda n: 0),
    "counter": (lambda n: n, lambda n: n + 100_000),
    "url": (
        lambda n: f"http://shop.example/p/{n}",
        lambda n: f"https://www.shop.example/Garden/oak-bench-{n}?a=b",
    ),
    "optional": (lambda n: f"{n}% off" if n % 2 else None, lambda n: None),
    "optional in blocks": (lambda n: f"{n} kg" if n >= 30 else None, lambda n: None),
    "open table": (lambda n: {"Weight": n, f"Key {n % 40}": n}, lambda n: {"Key 1": "Yes"}),
    "other table": (lambda n: {"Weight": n, "Height": n}, lambda n: {"Pages": n}),
}


@pytest.mark.parametrize(("before", "after"), KINDS.values(), ids=KINDS)
def test_kinds_of_field_that_change_by_nature_are_quiet(before, after):
    def items(count, seed, value):
        return [
            {**item, "extra": value(n), "used": False} for n, item in enumerate(goods(count, seed))
        ]

    model, run = model_of(items(200, 0, before)), items(60, 1, after)
    assert findings(model, run) == {}
    assert [
        doubt for item in run for doubt in RunChecker(model).suspect_fields(flatten(item))
    ] == []


@pytest.mark.parametrize(
    ("letters", "space"),
    [("山川田中本木水火金土日月花鳥風雨空海森石", ""), ("ابتثجحخدذرزسشصضطعغفقكلمنهوي", " ")],
    ids=["chinese", "arabic"],
)
def test_other_scripts(letters, space):
    chance = random.Random(0)

    def words(least, most):
        return space.join(
            "".join(chance.choices(letters, k=3)) for _ in range(chance.randint(least, most))
        )

    items = [
        {"title": words(4, 8), "maker": words(1, 2), "price": f"{chance.randrange(999)}元"}
        for _ in range(300)
    ]
    model, run = model_of(items[:200]), items[200:]
    for field, change, symptom in [
        ("maker", lambda item: item["title"], Symptom.SWAPPED),
        ("maker", lambda item: f"{letters[:2]}：{item['maker']}", Symptom.GLUED),
        ("title", lambda item: item["title"].encode().decode("latin-1"), Symptom.GARBLED),
    ]:
        assert findings(model, changed(run, field, change)) == {field: symptom}
    assert findings(model, run) == {}


def test_damage_that_starts_late_is_reported_once_while_the_run_goes_on(model):
    run = goods(1000) + changed(goods(200, seed=2), "price", lambda item: None) + goods(300, seed=3)
    checker = RunChecker(model)
    raised = [
        (index, alarm) for index, item in enumerate(run) for alarm in checker.add(flatten(item))
    ]
    ((index, alarm),) = raised
    assert 1000 < index < 1200
    assert (alarm.field, alarm.symptom) == ("price", Symptom.EMPTY)
    (final,) = checker.alarms()
    assert final.reason.startswith("is empty in 200 of 1,500 items, from about item 1,001;")


def test_a_long_run_with_odd_corners_is_quiet_and_takes_bounded_memory(model):
    corner = changed(goods(120, seed=2), "maker", lambda item: None)
    short, long = (
        checked(model, goods(2500)),
        checked(model, goods(6000) + corner + goods(2380, seed=3)),
    )
    assert long.alarms() == []
    assert len(pickle.dumps(long)) < 1.2 * len(pickle.dumps(short))


def test_too_little_evidence_is_said_and_raises_nothing(model):
    few = checked(model, changed(goods(4), "price", lambda item: None))
    assert few.alarms() == []
    assert set(few.unjudged()) == set(goods(1)[0])
    assert checked(model, goods(20)).unjudged() == []
    assert checked(model, changed(goods(20), "price", lambda item: None)).unjudged() == []

    rare = model_of(changed(goods(100), "note", lambda item: "Last one", share=0.03))
    assert checked(rare, goods(20)).unjudged() == ["note"]


def test_a_saved_model_runs_without_scikit_learn_or_scrapy(model, tmp_path):
    joblib.dump(model, tmp_path / "model")
    script = """
import sys, joblib
from vidas.verify.checker import RunChecker
from vidas.verify.model import train
from vidas.verify.profile import merge
from vidas.verify.items import flatten
checker = RunChecker(joblib.load(sys.argv[1]))
for number in range(20):
    checker.add(flatten({"title": number / 7, "tags": [None]}))
print(len(checker.alarms()), *{"sklearn", "scipy", "scrapy"} & set(sys.modules))
"""
    result = subprocess.run(
        [sys.executable, "-c", script, tmp_path / "model"], capture_output=True, text=True
    )
    assert result.stdout.split() == ["5"], result.stderr


ITEMS = st.lists(
    st.dictionaries(
        st.sampled_from(["a", "b", "a.b"]), st.none() | st.text() | st.lists(st.text(":/ .1a"))
    ),
    min_size=12,
    max_size=25,
)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(ITEMS, ITEMS)
def test_any_items_give_well_formed_alarms(baseline, run):
    model = model_of(baseline * 2)
    alarms = checked(model, run * 3).alarms()
    assert len({alarm.field for alarm in alarms}) == len(alarms)
    assert all(0 < alarm.share <= 1 and 0 < len(alarm.after) <= 3 for alarm in alarms)
    assert findings(model, baseline * 2) == {}
