"""Comparing each submission with its form as the page has it now, and as the baseline knows it."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass, replace

from vidas.documents import typed_values
from vidas.monitor.edits import short_hash
from vidas.monitor.forms.changes import FormChange, FormsSummary, Weight
from vidas.monitor.forms.known import MAX_FORMS, FormOutline, KnownForm, field_query, target_of
from vidas.monitor.forms.logins import Logins
from vidas.monitor.forms.page import FormPage, Submission
from vidas.monitor.forms.repairs import accepted_change, source_of, with_repair
from vidas.monitor.forms.successors import Successor, moved_form, resemblance, successor, visible
from vidas.monitor.run import Run, SiteState

#: This many different pages of a site are read for their forms.
_MAX_PAGES = 100
#: For each of some addresses, a few replies are searched for the form that was submitted.
_MAX_TARGETS, _REPLIES_READ = 20, 3


@dataclass(frozen=True, slots=True)
class Rename:
    """A change to a request: the values of one name go under another."""

    old: str
    new: str
    #: Whether the old name is sent too, as nothing has shown yet which one the site takes today.
    keeps_old: bool = False


class FormMonitor:
    """Learns the forms that a spider submits on one site, and notices when they stop fitting."""

    def __init__(self, state: SiteState, run: Run) -> None:
        self.logins = Logins()
        self._state, self._run = state, run
        self._known = state.baseline.forms if state.baseline else ()
        self._taught: dict[object, KnownForm] = {}
        #: For each of those, the names that were sent to a form that did not have them.
        self._absent = defaultdict[object, set[str]](set)
        #: The known forms that the spider has followed to another action, by their new names.
        self._followed: dict[str, KnownForm] = {}
        self._outlines: dict[object, list[FormOutline]] = {}
        #: These two are by the names of the form and the field. Sound fields were seen in place.
        self._changes: dict[tuple[str, str], FormChange] = {}
        self._sound: set[tuple[str, str]] = set()
        self._unchecked = defaultdict[str, Counter[str]](Counter)
        self._replies_read = Counter[str]()

    def submit(self, submission: Submission, page: FormPage) -> list[Rename] | None:
        """Return what to change in a request, or None if its form is not on the `page` before."""
        if not (found := self._find(submission, page, is_on_reply=False)):
            if page.has_form_for(submission.target) and len(self._absent) < _MAX_PAGES:
                self._absent[page.callback, False, submission.name].update(submission.filled)
            return None
        known, form = found
        is_login = _is_login(form, submission)
        typed_values.register(page.typed(submission), are_credentials=is_login)
        taught = self._learn(submission, page, form, known, is_on_reply=False)
        if is_login:
            passwords = page.passwords().intersection(submission.filled)
            self.logins.add(submission.url, known or taught, passwords)
        if known is None:
            return []
        if taught.name != known.name:
            self._followed[taught.name] = known
        if form.target != submission.target:
            reason = f"the form for {known.name} is now sent to {form.target}"
            self._note(
                FormChange(form=known.name, weight=Weight.POSSIBLE, reason=reason, url=page.url)
            )
        renames = (self._check(name, submission, page, known, form) for name in submission.filled)
        return [rename for rename in renames if rename]

    def submit_unseen(self, submission: Submission) -> list[Rename]:
        """Return what to change in a request whose form was not on the page before it."""
        forms = [known for known in self._known if known.name == submission.name]
        forms += filter(None, [self._followed.get(submission.name)])
        renames = []
        for name in submission.filled:
            if not (known := next((form for form in forms if _watches(form, name)), None)):
                continue
            key = known.name, name
            if key not in self._changes and (
                accepted := accepted_change(*key, self._state, self._run)
            ):
                self._changes[key] = accepted
            change = None if key in self._sound else self._changes.get(key)
            if change and change.repair and change.is_applied and submission.can_rewrite:
                renames.append(_use(change, keeps_old=not change.url))
            else:
                self._unchecked[known.name][name] += 1
        return renames

    def wants_reply(self, submission: Submission) -> bool:
        """Return whether to look for a request's form on the page that will answer it."""
        if submission.target not in self._replies_read and len(self._replies_read) >= _MAX_TARGETS:
            return False
        self._replies_read[submission.target] += 1
        return self._replies_read[submission.target] <= _REPLIES_READ

    def read_reply(self, submission: Submission, page: FormPage) -> None:
        """Check a request that has been sent against the form that its results repeat, if any."""
        if found := self._find(submission, page, is_on_reply=True):
            known, form = found
            typed_values.register(page.typed(submission, is_reply=True), are_credentials=False)
            self._learn(submission, page, form, known, is_on_reply=True)
            if known:
                for name in submission.filled:
                    self._check(name, submission, page, known, form)

    def note_failure(self, submission: Submission) -> None:
        """Note that a request failed, or lost its parameters in a redirect."""
        if moved := self._changes.get((submission.name, "")):
            moved.weight = Weight.CERTAIN

    def explain_exception(self, page: FormPage) -> None:
        """Note which of its forms a callback that raised may have failed to find."""
        forms = (k for k in self._known if (k.callback, k.is_on_reply) == (page.callback, False))
        for known in forms:
            old, new = known.outline, moved_form(known.outline, self._forms_on(page))
            if new is None:
                reason = f"the form for {known.name} is no longer on the page"
            elif new.id != old.id:
                reason = f"the form for {known.name} had the id {old.id!r}, and now has {new.id!r}"
            else:
                continue
            self._note(
                FormChange(form=known.name, weight=Weight.ABSENT, reason=reason, url=page.url)
            )

    def summary(self) -> FormsSummary:
        """Return all that was seen, once the crawl has ended."""
        changes = [
            change
            for key, change in self._changes.items()
            # A field that is in place on other pages has not gone, unless a new one has its place.
            if key not in self._sound or (change.repair and change.url and not change.repair.doubt)
        ]
        changed, failed = {change.form for change in changes}, self.logins.failed()
        sound = (
            replace(form, comes_back=form.name in failed, ignored=self._ignored(form))
            for form in self._taught.values()
            if self._followed.get(form.name, form).name not in changed
        )
        return FormsSummary(
            taught=tuple(sound),
            changes=(*changes, *self.logins.changes(self._known)),
            unchecked={form: dict(counts) for form, counts in self._unchecked.items()},
        )

    def _ignored(self, form: KnownForm) -> tuple[str, ...]:
        return tuple(sorted(self._absent[form.key].intersection(form.outline.fields)))

    def _forms_on(self, page: FormPage) -> list[FormOutline]:
        if page.signature not in self._outlines and len(self._outlines) < _MAX_PAGES:
            self._outlines[page.signature] = page.outlines()
        return self._outlines.get(page.signature, [])

    def _find(
        self, submission: Submission, page: FormPage, *, is_on_reply: bool
    ) -> tuple[KnownForm | None, FormOutline] | None:
        """Return the submitted form as the baseline has it, if it does, and as the page has it."""
        place = page.callback, is_on_reply, submission.method
        own = [k for k in self._known if (k.callback, k.is_on_reply, k.method) == place]
        known = next((k for k in own if k.outline.target == submission.target), None)
        if not (
            known or (own and not is_on_reply) or any(map(page.has_control, submission.filled))
        ):
            return None
        # A spider that takes the action from the page follows the form wherever it moves.
        here = (k for k in own if k.filled and k.page == target_of(page.url))
        known = known or next((k for k in here if set(k.filled) <= set(submission.filled)), None)
        forms = self._forms_on(page)
        there = [form for form in forms if form.target == submission.target]
        if known is None:
            form = max(there, key=lambda form: len(_sent(form, submission)), default=None)
            return (None, form) if form and _sent(form, submission) else None
        old = known.outline
        form = max(there, key=lambda form: resemblance(old, form), default=None)
        if form is None and old.target == submission.target and not is_on_reply:
            form = moved_form(old, forms)
        return (known, form) if form else None

    def _learn(
        self,
        submission: Submission,
        page: FormPage,
        form: FormOutline,
        known: KnownForm | None,
        *,
        is_on_reply: bool,
    ) -> KnownForm:
        """Return the form as the next baseline will know it, if this run is sound."""
        sent = set(submission.filled)
        taught = KnownForm(
            callback=page.callback,
            method=submission.method,
            outline=replace(form, target=submission.target),
            page=target_of(page.url),
            is_on_reply=is_on_reply,
            filled=tuple(field.name for field in visible(form) if field.name in sent),
            arguments=self._run.arguments,
        )
        self._absent[taught.key].update(sent - form.fields.keys(), known.ignored if known else ())
        if taught.key in self._taught or len(self._taught) < MAX_FORMS:
            self._taught[taught.key] = taught
        return taught

    def _check(
        self, name: str, submission: Submission, page: FormPage, known: KnownForm, form: FormOutline
    ) -> Rename | None:
        """Check one name that the spider sends against the form, and return its repair, if any."""
        if not _watches(known, name):
            return None
        key, values = (known.name, name), submission.values[name]
        if name in form.fields:
            if _has_new_value(values, known.outline.fields[name].options, page.options(name)):
                reason = f"of {known.name} has a new value for the option that the spider picks"
                self._note(self._change(name, page, known, Weight.CERTAIN, reason))
            else:
                self._sound.add(key)
            return None
        new = successor(name, known.outline, form)
        if new and submission.values.get(new.field.name) == values:
            return None  # The spider sends both names.
        if known.is_on_reply and (new is None or new.doubt):
            return None  # A page with few results may well have fewer filters.
        if key not in self._changes or not self._changes[key].url:
            self._changes[key] = self._loss(name, new, submission, page, known)
        change = self._changes[key]
        if known.is_on_reply:
            return None
        is_same = (
            new
            and change.repair
            and change.repair.replacement == field_query(new.field.name).expression
        )
        if new and is_same and change.is_applied and _takes(values, page.options(new.field.name)):
            return _use(change)
        change.missed += 1
        return None

    def _loss(
        self,
        name: str,
        new: Successor | None,
        submission: Submission,
        page: FormPage,
        known: KnownForm,
    ) -> FormChange:
        """Return the change for a name that the form no longer has."""
        # Other arguments may lead to another form, and sites drop the tokens that they do not need.
        is_hidden = known.outline.fields[name].kind == "hidden"
        is_certain = not is_hidden and (new is not None or known.arguments == self._run.arguments)
        weight = Weight.CERTAIN if is_certain else Weight.POSSIBLE
        if new is None:
            return self._change(
                name, page, known, weight, f"is no longer in the form for {known.name}"
            )
        verb = "may now be" if new.doubt else "is now"
        reason = f"of {known.name} {verb} {new.field.name!r}: {new.evidence}"
        change = self._change(name, page, known, weight, reason)
        if not _takes(submission.values[name], page.options(new.field.name)):
            new = replace(new, doubt="the new field has no option for what the spider sends")
        elif known.is_on_reply:
            new = replace(new, doubt="the spider sends its request before it has loaded the form")
        return with_repair(change, new, submission, self._state, self._run)

    def _change(
        self, name: str, page: FormPage, known: KnownForm, weight: Weight, reason: str
    ) -> FormChange:
        source = source_of(name, known.callback, self._run)
        return FormChange(
            form=known.name, field=name, weight=weight, reason=reason, url=page.url, source=source
        )

    def _note(self, change: FormChange) -> None:
        self._changes.setdefault((change.form, change.field), change)


def _use(change: FormChange, *, keeps_old: bool = False) -> Rename:
    assert change.repair
    assert change.repair.replacement
    change.repaired += 1
    return Rename(change.field, change.repair.replacement.text, keeps_old)


def _watches(known: KnownForm, name: str) -> bool:
    field = known.outline.fields.get(name)
    return field is not None and field.kind not in ("submit", "image") and name not in known.ignored


def _sent(form: FormOutline, submission: Submission) -> set[str]:
    return form.fields.keys() & set(submission.filled)


def _is_login(form: FormOutline, submission: Submission) -> bool:
    return any(form.fields[name].kind == "password" for name in _sent(form, submission))


def _takes(values: list[str], options: dict[str, str]) -> bool:
    """Return whether a field with these options, or a free one with none, takes the values."""
    return not options or all(short_hash(value) in options for value in values)


def _has_new_value(values: list[str], old: dict[str, str], new: dict[str, str]) -> bool:
    """Return whether an option that the spider picks is still there, but with another value."""
    lost = {short_hash(value) for value in values} - new.keys()
    return any(old[value] in new.values() for value in lost & old.keys())
