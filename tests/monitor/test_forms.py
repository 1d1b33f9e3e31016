"""What becomes of a submission when its form changes, with no crawl."""

import random
from dataclasses import replace
from urllib.parse import parse_qs

import pytest

from vidas.documents.page import Page
from vidas.monitor.baseline import Baseline, Sample
from vidas.monitor.conclusion import conclude
from vidas.monitor.forms.monitor import FormMonitor
from vidas.monitor.forms.page import FormPage, Submission
from vidas.monitor.repairs import Mode
from vidas.monitor.run import Ending, Run, SiteState
from vidas.monitor.summary import SiteSummary, Traffic
from vidas.store.database import dump

SITE = "https://rail.example"


def box(label, name, kind="text"):
    return f'<label>{label} <input name="{name}" type="{kind}"></label>'


def choice(label, name, **options):
    listed = "".join(f'<option value="{value}">{text}</option>' for value, text in options.items())
    return f'<label>{label} <select name="{name}">{listed}</select></label>'


def page(*fields, action="/find", path="/", callback="parse", id="", after=""):
    html = f'<form id="{id}" action="{action}">{"".join(fields)}<button>Go</button></form>{after}'
    return FormPage(Page(html, SITE + path), callback)


def sent(query, method="GET", action="/find"):
    return Submission(method=method, url=SITE + action, query=query, values=parse_qs(query))


def learned(*visits):
    monitor = FormMonitor(SiteState(), Run())
    for submission, form_page in visits:
        monitor.submit(submission, form_page)
    return SiteState(baseline=Baseline(provisional=False, forms=monitor.summary().taught))


def concluded(monitor, state, run=None):
    summary = SiteSummary(traffic=Traffic({"dict": 5}, 2), forms=monitor.summary())
    return conclude(summary, state, run or Run(), Ending.FINISHED, ())


def outcome(old, new, submission, run=None):
    state = learned((submission, old))
    monitor = FormMonitor(state, run or Run())
    renames = {one.old: one.new for one in monitor.submit(submission, new) or ()}
    return renames, concluded(monitor, state, run).verdict


FROM, TO = box("From", "a"), box("To", "b")
CITIES = {"ber": "Berlin", "par": "Paris", "rom": "Rome"}
CLASSES = choice("Class", "c", first="First", second="Second")


@pytest.mark.parametrize(
    ("old", "new", "query", "expected"),
    [
        pytest.param([FROM, TO], [TO, FROM], "a=x&b=y", ({}, "healthy"), id="reordered"),
        pytest.param([FROM, TO], [FROM, TO, CLASSES], "a=x", ({}, "healthy"), id="added"),
        pytest.param([FROM, TO], [FROM], "a=x&b=", ({}, "healthy"), id="unused one removed"),
        pytest.param([FROM], [FROM], "a=x&page=2", ({}, "healthy"), id="never in the form"),
        pytest.param([FROM, TO], [FROM], "a=x&b=y", ({}, "broken"), id="removed"),
        pytest.param(
            [FROM, TO],
            [box("To", "q2"), box("From:", "q1")],
            "a=x&b=y",
            ({"a": "q1", "b": "q2"}, "repaired"),
            id="renamed and reordered",
        ),
        pytest.param(
            [box("Flying from", "f1"), box("Flying to", "f2"), box("Departure date", "d")],
            [box("Origin", "y"), box("Destination", "x"), box("Departure date", "d")],
            "f1=x",
            ({"f1": "y"}, "repaired"),
            id="by meaning",
        ),
        pytest.param(
            [box("Author", "a"), box("Title", "t"), box("Topic", "p")],
            [box("Shelf", "s"), box("Author", "a"), box("Title", "t")],
            "p=x",
            ({}, "broken"),
            id="a synonym in another place",
        ),
        pytest.param(
            [choice("Zone", "z", **CITIES)],
            [choice("Gebiet", "g", **CITIES), box("Code", "k")],
            "z=rom",
            ({"z": "g"}, "repaired"),
            id="by options",
        ),
        pytest.param(
            [FROM, box("Operator", "o")],
            [FROM, box("Voucher", "v")],
            "o=x",
            ({}, "broken"),
            id="another field in its place",
        ),
        pytest.param(
            [box("Day", "d1"), box("Day", "d2")],
            [box("Day", "e2"), box("Day", "e1")],
            "d1=x",
            ({}, "broken"),
            id="two with one label",
        ),
        pytest.param(
            [box("Day", "d")], [box("Day", "e", "date")], "d=1.2.", ({}, "broken"), id="new kind"
        ),
        pytest.param(
            [CLASSES],
            [choice("Class", "k", one="First", two="Second")],
            "c=first",
            ({}, "broken"),
            id="renamed, with other values",
        ),
        pytest.param(
            [CLASSES],
            [choice("Class", "c", one="First", two="Second")],
            "c=first",
            ({}, "broken"),
            id="the option has a new value",
        ),
        pytest.param(
            [CLASSES],
            [choice("Class", "c", second="Second")],
            "c=first",
            ({}, "healthy"),
            id="the option is not on offer today",
        ),
        pytest.param(
            [FROM, '<input type="hidden" name="t" value="1">'],
            [FROM],
            "a=x&t=1",
            ({}, "healthy"),
            id="a token is no longer asked for",
        ),
        pytest.param([FROM], [box("From", "n")], "a=x&n=x", ({}, "healthy"), id="sends both"),
    ],
)
def test_a_get(old, new, query, expected):
    assert outcome(page(*old), page(*new), sent(query)) == expected


@pytest.mark.parametrize(
    ("method", "mode"), [("POST", Mode.APPLY), ("GET", Mode.SUGGEST), ("GET", Mode.OFF)]
)
def test_a_rename_is_not_applied_unasked(method, mode):
    found = outcome(page(FROM), page(box("From", "n")), sent("a=x", method), Run(mode=mode))

    assert found == ({}, "broken")


def test_a_rejected_repair_is_not_made_again_and_an_accepted_one_raises_no_alarm():
    state, new = learned((sent("a=x", "POST"), page(FROM))), page(box("From", "n"))
    monitor = FormMonitor(state, Run())
    monitor.submit(sent("a=x", "POST"), new)
    (repair,) = concluded(monitor, state).states
    rejected = replace(state, rejected=(repair,))
    accepted = replace(state, repairs={repair: 1}, accepted=frozenset([repair]))

    found = []
    for decided in (rejected, accepted):
        monitor = FormMonitor(decided, Run())
        renames = monitor.submit(sent("a=x", "POST"), new)
        conclusion = concluded(monitor, decided)
        found.append((len(renames), conclusion.verdict, conclusion.states, conclusion.retired))

    assert found == [(0, "broken", {}, set()), (1, "healthy", {}, set())]


def test_pages_that_differ_in_their_fields_are_no_change():
    visits = [
        (sent("size=4"), page(box("Size", "size"), path="/coats")),
        (sent("size=4"), page(box("Size", "shoe"), path="/shoes")),
    ]
    for order in (visits, visits[::-1]):
        state = learned(*order)
        monitor = FormMonitor(state, Run())

        assert [monitor.submit(*visit) or [] for visit in visits] == [[], []]
        assert concluded(monitor, state).verdict == "healthy"


def test_later_requests_are_repaired_too_and_earlier_ones_break_the_run():
    state, new = learned((sent("a=x"), page(FROM))), page(box("From", "n"))
    later, earlier = FormMonitor(state, Run()), FormMonitor(state, Run())

    later.submit(sent("a=x"), new)
    renames = later.submit_unseen(sent("a=x&page=2"))
    earlier.submit_unseen(sent("a=x"))
    earlier.submit(sent("a=x"), new)

    assert [(one.old, one.new) for one in renames] == [("a", "n")]
    assert [concluded(one, state).verdict for one in (later, earlier)] == ["repaired", "broken"]


def test_a_form_that_moves_and_renames_stays_known_as_it_was():
    state = learned((sent("a=x"), page(FROM)))
    monitor = FormMonitor(state, Run())

    renames = monitor.submit(sent("a=x", action="/v2"), page(box("From", "n"), action="/v2"))
    renames += monitor.submit_unseen(sent("a=x&page=2", action="/v2"))

    assert [one.new for one in renames] == ["n", "n"]
    assert concluded(monitor, state).baseline.forms == state.baseline.forms


def test_a_button_may_have_an_action_of_its_own():
    button = '<button formaction="/export">Export</button>'
    old, new = page(FROM, button), page(box("From", "n"), button)

    assert outcome(old, new, sent("a=x", action="/export")) == ({"a": "n"}, "repaired")


def test_a_new_action_is_an_alarm_only_if_the_old_one_fails():
    state, verdicts = learned((sent("a=x"), page(FROM))), []
    for fails in (False, True):
        monitor = FormMonitor(state, Run())
        monitor.submit(sent("a=x"), page(FROM, action="/v2"))
        if fails:
            monitor.note_failure(sent("a=x"))
        verdicts.append(concluded(monitor, state).verdict)

    assert verdicts == ["healthy", "broken"]


@pytest.mark.parametrize(("new", "verdict"), [(box("From", "n"), "broken"), (TO, "healthy")])
def test_a_form_that_only_the_results_show(new, verdict):
    monitor = FormMonitor(SiteState(), Run())
    monitor.read_reply(sent("a=x"), page(FROM, TO))
    state = SiteState(baseline=Baseline(forms=monitor.summary().taught))
    monitor = FormMonitor(state, Run())

    monitor.read_reply(sent("a=x"), page(new))

    assert concluded(monitor, state).verdict == verdict


@pytest.mark.parametrize(
    ("before", "after", "verdict"),
    [
        ([False], [True], "broken"),
        ([True], [True], "healthy"),  # The form is on every page.
        ([False], [True, False], "healthy"),  # The second attempt succeeds.
    ],
)
def test_a_login_that_comes_back(before, after, verdict):
    form, login = page(box("User", "u"), box("Password", "p", "password")), sent("u=a&p=b", "POST")
    state = SiteState()
    for replies in (before, after):
        monitor = FormMonitor(state, Run())
        for comes_back in replies:
            monitor.submit(login, form)
            monitor.logins.note_reply(login.url, form if comes_back else page(FROM))
        conclusion = concluded(monitor, state)
        state = SiteState(baseline=conclusion.baseline)

    assert conclusion.verdict == verdict


def test_what_was_typed_is_neither_learned_nor_kept_in_a_page():
    form = page(box("User", "u"), box("Password", "p", "password"))
    state = learned((sent("u=ann%40mail.example&p=tulips", "POST"), form))

    reply = Page('<p>Hello ann@mail.example, we sell tulips</p><input name="p" value="tulips">')

    assert "ann@" not in dump(state.baseline)
    assert "tulips" not in dump(state.baseline)
    assert Sample.of(reply).page().html == '<p>Hello -, we sell tulips</p><input name="p" value="">'


def test_a_link_of_the_sites_own_is_no_submission():
    form = page(FROM, after='<a href="/find?a=New%20York&amp;page=2#top">Next</a>')

    assert form.links_to(sent("a=New+York&page=2"))
    assert not form.links_to(sent("a=New+York&page=3"))


@pytest.mark.parametrize("seed", range(40))
def test_a_value_goes_to_the_field_with_its_label_or_the_run_is_broken(seed):
    draw = random.Random(seed)
    labels = draw.sample(["Author", "Title", "Year", "Publisher", "ISBN", "Series", "Topic"], 5)
    old = {label: f"f{index}" for index, label in enumerate(labels[:4])}
    kept = draw.sample(labels, draw.randint(3, 5))
    new = {label: draw.choice([old.get(label, "extra"), f"n_{draw.random()}"]) for label in kept}
    filled = draw.sample(sorted(old), 2)
    submission = sent("&".join(f"{old[label]}=x" for label in filled))

    pages = (page(*(box(*field) for field in form.items())) for form in (old, new))
    renames, verdict = outcome(*pages, submission)

    right = {old[label]: new.get(label) for label in filled if new.get(label) != old[label]}
    assert renames == {name: successor for name, successor in right.items() if successor}
    assert verdict == ("broken" if None in right.values() else "repaired" if right else "healthy")
