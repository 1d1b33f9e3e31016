"""Judging a replay: old pages must give what they gave, and an incident's pages sound items."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from vidas.monitor.baseline import Baseline, PageOutput
from vidas.monitor.run import Run, SiteState
from vidas.monitor.site import SiteMonitor
from vidas.verify.items import Record, without
from vidas.verify.model import train
from vidas.verify.profile import Profile
from vidas.words import count


@dataclass(frozen=True, slots=True, kw_only=True)
class StoredPage:
    """A page that a callback once got."""

    callback: str
    url: str
    text: str
    format: Literal["html", "xml", "json"] = "html"
    #: What it gave in a healthy run, if that was recorded.
    output: PageOutput | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class SitePages:
    """One site's sample pages, the pages of its open incidents, and what its items are like."""

    old: Sequence[StoredPage]
    new: Sequence[StoredPage]
    profiles: dict[str, Profile]


@dataclass(frozen=True, slots=True, kw_only=True)
class CallbackResult:
    """What a callback makes of a stored page now."""

    #: Each item after its kind.
    items: tuple[tuple[str, Record], ...] = ()
    has_requests: bool = False
    error: str = ""
    #: What it wanted of its request, which is not stored. Without some of that it cannot run.
    lacked: tuple[str, ...] = ()
    has_run: bool = True


@dataclass(frozen=True, slots=True, kw_only=True)
class Problem:
    """A difference on an old page, or damage on a new one. ``--json`` prints these fields."""

    pages: Literal["old", "new"]
    callback: str
    url: str
    field: str = ""
    reason: str
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Replay:
    """The outcome of a replay. ``--json`` prints these fields."""

    #: How many pages were judged.
    old_pages: int
    new_pages: int
    problems: tuple[Problem, ...]
    #: What could not be judged, and why.
    notes: tuple[str, ...]


_Results = Sequence[tuple[StoredPage, CallbackResult]]


def replay(
    sites: Sequence[SitePages],
    call: Callable[[StoredPage], CallbackResult],
    run: Run,
    method: str,
    *,
    new_only: bool = False,
) -> Replay:
    """Return what is wrong with the items that `call` makes of the sites' pages."""
    problems: list[Problem] = []
    notes: Counter[str] = Counter()
    old_pages = new_pages = 0
    for site in sites:
        old = [] if new_only else [(page, call(page)) for page in site.old]
        new = [(page, call(page)) for page in site.new]
        notes.update(filter(None, (_note(page, result, is_old=True) for page, result in old)))
        notes.update(filter(None, (_note(page, result, is_old=False) for page, result in new)))
        old = [(page, result) for page, result in old if result.has_run and page.output]
        new = [(page, result) for page, result in new if result.has_run]
        for page, result in old:
            problems += _differences(page, result, run.ignored)
        problems += _failures(new, site.old)
        problems += _damage(new, site.profiles, run, method)
        old_pages, new_pages = old_pages + len(old), new_pages + len(new)
    return Replay(
        old_pages=old_pages,
        new_pages=new_pages,
        problems=tuple(problems),
        notes=tuple(f"{note} ({count(pages, 'page')})." for note, pages in notes.items()),
    )


def _note(page: StoredPage, result: CallbackResult, *, is_old: bool) -> str:
    lacked = ", ".join(result.lacked)
    if not result.has_run:
        return f"{page.callback} was not replayed, as it needs {lacked}, which vidas does not keep"
    if is_old and page.output is None and page.format == "json":
        return (
            f"What {page.callback} gave was not recorded, as for a last reply or one with secrets"
        )
    if is_old and page.output is None:
        return f"What {page.callback} gave was not recorded; the next healthy crawl records it"
    if lacked:
        return f"{page.callback} ran without {lacked}, which vidas does not keep"
    return ""


def _differences(
    page: StoredPage, result: CallbackResult, ignored: Sequence[str]
) -> Iterator[Problem]:
    """Yield how an old page's items differ from those that it gave."""
    gave = page.output
    assert gave

    def problem(reason: str, field: str = "", *values: tuple[str, ...]) -> Problem:
        before, after = values or ((), ())
        return Problem(
            pages="old",
            callback=page.callback,
            url=page.url,
            field=field,
            reason=reason,
            before=before,
            after=after,
        )

    if result.error:
        yield problem(result.error)
        return
    # How many requests a page gives often depends on the pages before it.
    if gave.has_requests and not result.has_requests:
        yield problem("it gives no requests any more")
    is_part = gave.is_excerpt and 0 < len(result.items) < gave.item_count
    if len(result.items) != gave.item_count and not is_part:
        yield problem(f"it gives {count(len(result.items), 'item')}, and gave {gave.item_count}")
        return
    for before, (_, after) in zip(gave.items, result.items, strict=False):
        for field in without(before | after, ignored):
            if before.get(field, ()) != after.get(field, ()):
                yield problem("differs", field, before.get(field, ()), after.get(field, ()))


def _failures(results: _Results, old: Sequence[StoredPage]) -> Iterator[Problem]:
    """Yield the new pages on which a callback raises, or gives none of what it used to give."""
    outputs = [page.output for page in old if page.output]
    gave_items = {output.callback for output in outputs if output.item_count}
    gave_requests = {output.callback for output in outputs if output.has_requests}
    # One page may well have no records, or be the last.
    gives_items = {page.callback for page, result in results if result.items}
    gives_requests = {page.callback for page, result in results if result.has_requests}
    for page, result in results:
        reason = result.error
        if not reason and page.callback in gave_items - gives_items:
            reason = "it gives no items"
        elif not reason and page.callback in gave_requests - gives_requests - gave_items:
            reason = "it gives no requests"
        if reason:
            yield Problem(pages="new", callback=page.callback, url=page.url, reason=reason)


def _damage(
    results: _Results, profiles: dict[str, Profile], run: Run, method: str
) -> Iterator[Problem]:
    """Yield the fields of the new pages' items that the verifier objects to."""
    items = [(page, kind, record) for page, result in results for kind, record in result.items]
    kinds = Counter(kind for _, kind, _ in items if kind in profiles)
    models = {kind: train(profiles[kind], method) for kind in kinds}
    site = SiteMonitor("", SiteState(baseline=Baseline(profiles=profiles), models=models), run)
    suspects: dict[tuple[str, str], list[Problem]] = {}
    for page, kind, record in items:
        if kind not in models:
            continue
        site.add_item(kind, record, page.url)
        # An item loader leaves out the key of a field that it found nothing for.
        whole = dict.fromkeys(profiles[kind].fields, ()) | record
        for field, reason in site.check_for_trial(kind, whole).suspects.items():
            problem = Problem(
                pages="new",
                callback=page.callback,
                url=page.url,
                field=field,
                reason=reason,
                after=whole.get(field, ()),
            )
            suspects.setdefault((kind, field), []).append(problem)
    # A healthy site has an unusual value now and then.
    damaged = {key: found for key, found in suspects.items() if 2 * len(found) > kinds[key[0]]}
    for (_, field), found in damaged.items():
        yield from () if run.ignores(field) else found
    for kind, seen in site.summary().kinds.items():
        page = next(page for page, its_kind, _ in items if its_kind == kind)
        for alarm in (alarm for alarm in seen.alarms if (kind, alarm.field) not in damaged):
            yield Problem(
                pages="new",
                callback=page.callback,
                url=page.url,
                field=alarm.field,
                reason=alarm.reason,
                before=alarm.before,
                after=tuple(example.value for example in alarm.after),
            )
