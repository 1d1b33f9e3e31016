"""A small shop's queries, and the summaries that crawls of it would end with."""

from dataclasses import replace

from vidas.documents.layout import Layout
from vidas.documents.query import Expression, Query
from vidas.documents.query_profile import QueryProfile
from vidas.monitor.baseline import Baseline, KnownQuery, RunSize
from vidas.monitor.conclusion import conclude
from vidas.monitor.repairs import Repair
from vidas.monitor.run import Ending, Run, SiteState
from vidas.monitor.summary import (
    CallbackSummary,
    ItemSummary,
    PageCount,
    QuerySummary,
    RepairSummary,
    SiteSummary,
    Traffic,
)
from vidas.verify.alarm import Alarm, Symptom
from vidas.verify.profile import Profile

PAGES, URL = 20, "http://shop.example/?page=1"


def css(text, parent=None):
    return Query(Expression("css", text), parent)


def known(query, *fields, filled=PAGES, hits=PAGES, **usual):
    profile = QueryProfile(scopes=PAGES, filled=filled, hits=hits, **usual)
    return KnownQuery(query=query, usual=profile, source="spider.py:1", fields=fields)


ROWS, PAGER = css("li"), css("a.next")
NAME, PRICE, BADGE = (css(text, ROWS) for text in ("h3::text", "p::text", "b::text"))
KNOWN = (
    known(ROWS, hits=10 * PAGES),
    known(NAME, "name"),
    known(PRICE, "price"),
    known(BADGE, "badge", filled=2, hits=2),
    known(PAGER, filled=PAGES - 1, is_link=True, records={URL: ("http://shop.example/?page=2",)}),
)
SIZE = RunSize(items={"item": 200}, requests=PAGES, failed=0, raised=0)
BASELINE = Baseline(provisional=False, queries={"parse": KNOWN}, counts={"": (SIZE,)})


def pages(count):
    return PageCount(count=count, urls=[URL] if count else [])


def repair(query=PRICE, replacement=".new::text", **changes):
    values = {
        "callback": "parse",
        "misread": False,
        "layout": Layout(gained=(1, 2), lost=(3,)),
        "confidence": 0.9,
        "evidence": (),
        "source": "spider.py:1",
        "fields": next(each.fields for each in KNOWN if each.query == query),
        "examples": (),
        "arguments": "",
    }
    expression = replacement and Expression("css", replacement)
    return Repair(query=query, replacement=expression, **values | changes)


def use(repair, *, id=None, is_applied=True, failure=""):
    """A repair that fitted every page."""
    return RepairSummary(
        repair=repair,
        id=id,
        is_applied=is_applied,
        made_from=0 if id else 8,
        fitted=PAGES,
        touched=pages(PAGES if is_applied else 0),
        failure=failure,
    )


def callback(missing=None, *, unused=(), added=(), repairs=(), suggestions=()):
    """`missing` is the number of pages on which each query found nothing."""
    entries = []
    for each in (*KNOWN, *added):
        absent, ran = (missing or {}).get(each.query, 0), 0 if each.query in unused else PAGES
        entry = QuerySummary(
            query=each.query,
            source=each.source,
            reached=PAGES,
            ran=ran,
            scopes=ran,
            filled=min(each.usual.filled, ran - absent),
            missing=pages(absent),
            lacking=pages(0),
            different=pages(0),
            taught=replace(each, samples=("today",)),
            may_be_sent=False,
        )
        entries.append(entry)
    return CallbackSummary(
        pages=PAGES,
        raised=0,
        queries=tuple(entries),
        repairs=tuple(repairs),
        suggestions=tuple(suggestions),
        samples={},
        reviewed=(),
    )


def traffic(items=200, requests=PAGES, **troubles):
    """`troubles` are counts by symptom, and come with the last requests."""
    found = Traffic({"item": items} if items else {}, requests)
    for symptom, count in troubles.items():
        for _ in range(count):
            found.note(Symptom(symptom), symptom, URL)
    return found


def site(parse=None, *, items=200, alarms=None, unjudged=(), **counts):
    """`alarms` are the verifier's, as a symptom for each field."""
    alarms = alarms or {}
    raised = tuple(
        Alarm(field=field, symptom=Symptom(symptom), reason=f"is {symptom}", share=1)
        for field, symptom in alarms.items()
    )
    kind = ItemSummary(
        items=items,
        profile=Profile(items=items),
        alarms=raised,
        unjudged=frozenset(unjudged),
        filled={},
    )
    empty = {field for field, symptom in alarms.items() if symptom in ("empty", "absent")}
    return SiteSummary(
        traffic=traffic(items, **counts),
        callbacks={"parse": parse or callback()},
        kinds={"item": kind},
        filled=frozenset({"name", "price"} - empty - set(unjudged) if items else ()),
    )


def ended(summary, ending="finished", *, incidents=(), run=None, **state):
    """Conclude a run against the shop's baseline, unless `state` says otherwise."""
    state = SiteState(**{"baseline": BASELINE} | state)
    return conclude(summary, state, run or Run(), Ending[ending.upper()], incidents)
