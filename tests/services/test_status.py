import csv

import pytest

from vidas.crawl.item_codec import pack
from vidas.store import quarantine, spiders


def daily(store, spider="shop", *, last=2):
    for day in reversed(range(10)):
        store.run(spider, hours_ago=last + 24 * day)


def test_the_worst_come_first_and_decide_the_exit_code(each_store):
    store = each_store
    store.run("well")
    store.run("new", "learning")
    store.run("first", ended=False)
    store.run("mended", "repaired")
    assert store.vidas("status").exit_code == 0
    daily(store, "late", last=40)
    store.run("killed", hours_ago=1, ended=False)
    store.open("seen")
    store.open("unseen")
    store.vidas("incidents", "acknowledge", 1)
    assert store.vidas("status").exit_code == 3
    store.run("blind", "unchecked")

    assert store.states() == [
        ("blind", "unchecked"),
        ("unseen", "broken"),
        ("seen", "broken"),
        ("killed", "unfinished"),
        ("late", "overdue"),
        ("mended", "repaired"),
        ("new", "learning"),
        ("first", "running"),
        ("well", "healthy"),
    ]
    assert [status["needs_attention"] for status in store.ask("status")] == [True] * 5 + [False] * 4
    assert [
        store.vidas("status", *name).exit_code for name in ([], ["late"], ["killed"], ["well"])
    ] == [1, 3, 3, 0]
    assert "the last run was healthy; a run was due 16 hours ago" in store.vidas("status").stdout


@pytest.mark.parametrize(("before", "code"), [("broken", 3), ("healthy", 0)])
def test_a_run_in_progress_leaves_the_last_verdict_standing_until_it_falls_silent(
    store, before, code
):
    store.open() if before == "broken" else store.run()
    store.run(hours_ago=-1, ended=False)

    (status,) = store.ask("status")
    assert (status["verdict"], status["running"], store.vidas("status").exit_code) == (
        before,
        True,
        code,
    )
    store.wait(hours=2)
    (status,) = store.ask("status")
    assert (status["verdict"], status["running"], store.vidas("status").exit_code) == (
        "unfinished",
        False,
        3,
    )


def test_a_sound_run_elsewhere_does_not_hide_an_open_incident(each_store):
    each_store.open("shop")
    each_store.run("shop")

    assert [(s["state"], s["verdict"]) for s in each_store.ask("status")] == [("broken", "healthy")]
    assert each_store.vidas("status").exit_code == 3
    each_store.vidas("incidents", "mute", 1, "--for", "1d")
    assert each_store.vidas("status").exit_code == 0


def test_a_stated_interval_comes_before_the_rhythm(each_store):
    store = each_store
    daily(store, last=5)

    for words, state in [
        (("--every", "4h"), "overdue"),
        (("--every", "6h"), "healthy"),
        (("--every", "1m"), "overdue"),
        (("--rhythm",), "healthy"),
    ]:
        assert store.vidas("schedule", "shop", *words).exit_code == 0
        assert store.states() == [("shop", state)], words
    store.wait(days=3)
    assert store.states() == [("shop", "overdue")]
    store.vidas("schedule", "shop", "--manual")
    assert store.states() == [("shop", "healthy")]


def test_a_retired_spider_is_left_out_until_it_runs_again(each_store):
    store = each_store
    daily(store, last=100)
    store.open()

    assert store.vidas("schedule", "shop", "--retire").exit_code == 0

    assert (store.states(), store.states("--all"), store.ids()) == ([], [("shop", "retired")], [])
    assert store.vidas("status", "--all").exit_code == 0
    store.run()
    store.wait(days=30)
    assert store.states() == [("shop", "healthy")]  # Its old rhythm is forgotten.


def test_spiders_of_one_name_are_told_apart_by_their_projects(store):
    store.run(project="one")
    store.open(project="two")

    assert [line.split()[0] for line in store.vidas("status").stdout.splitlines()[1:3]] == [
        "two/shop",
        "one/shop",
    ]
    assert store.vidas("status", "--project", "one").exit_code == 0
    assert "Name its project too: one, two" in store.vidas("schedule", "shop", "--retire").stderr
    store.vidas("schedule", "shop", "--retire", "--project", "one")
    assert (store.states(), store.ids()) == ([("shop", "broken")], [1])


def test_the_status_as_csv(store):
    store.run("=shop")

    (row,) = csv.DictReader(
        store.vidas("status", "--csv").stdout_bytes.decode("utf-8-sig").splitlines()
    )

    assert (row["spider"], row["items"], row["overdue"], row["due_at"]) == (
        "'=shop",
        "7",
        "false",
        "",
    )


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        (("status", "shoop"), 1, "no spider 'shoop'. It knows: shop."),
        (("status", "--notify"), 1, "Set VIDAS_NOTIFY"),
        (("status", "--json", "--csv"), 2, "Choose one"),
        (("schedule", "shoop", "--every", "1d"), 1, "no spider 'shoop'"),
        (("schedule", "shop"), 2, "Give one of"),
        (("schedule", "shop", "--manual", "--days", "mon"), 2, "--days goes with --every"),
        (("schedule", "shop", "--every", "1d", "--days", "workdays"), 2, "mon-fri"),
        *(
            (("schedule", "shop", "--every", text), 2, "30m")
            for text in ("5", "0h", "-1h", "1 month", "9999w", "")
        ),
    ],
)
def test_mistakes_are_named_with_their_fix(store, words, code, message):
    store.run()

    result = store.vidas(*words)

    assert (result.exit_code, message in result.stderr) == (code, True)


def test_a_decision_does_not_reach_a_namesake_in_another_project(store):
    for project in ("one", "two"):
        store.open(project=project)
        with store.database.writing() as connection:
            quarantine.add(
                connection,
                spiders.enrol(connection, project, "shop"),
                pack({"of": project}),
                "",
                ["odd"],
            )

    for words in (
        "quarantine discard --spider shop",
        "quarantine release --spider shop",
        "baselines reset shop",
    ):
        assert "Name its project too: one, two" in store.vidas(*words.split()).stderr
    assert (
        store.vidas("quarantine", "--project", "two", "discard", "--spider", "shop").exit_code == 2
    )
    assert store.vidas("quarantine", "discard", 1, "--project", "two").exit_code == 1
    store.vidas("quarantine", "discard", "--spider", "shop", "--project", "two")

    assert [(item["project"], item["released"]) for item in store.ask("quarantine")] == [
        ("one", False)
    ]
    assert store.ask("quarantine", "--project", "two") == []


@pytest.mark.parametrize(("decision", "state"), [("mute", "muted"), ("accept", "settled")])
def test_a_mended_incident_keeps_no_spider_broken(store, decision, state):
    store.open(field="name", mended=True)
    damage = store.open()

    store.vidas("incidents", decision, damage)

    assert (store.states(), store.vidas("status").exit_code) == ([("shop", state)], 0)


def test_an_empty_database_is_no_quiet_night(project, postgresql_url):
    project.store = postgresql_url

    for words in (["status"], ["incidents"], ["forms", "list"]):
        result = project.vidas(*words)
        assert (result.exit_code, "There is no store at postgresql://" in result.stderr) == (
            1,
            True,
        )
