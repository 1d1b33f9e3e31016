"""Decides whether two sightings are of one form, where their fingerprints cannot."""

from __future__ import annotations

import re
from dataclasses import replace

from vidas.forms.changes import fingerprint, shared_fields, stable_action
from vidas.forms.classification.form_rules import FormAnalysis
from vidas.forms.classification.vocabulary import after_host, subject_vocabulary, words
from vidas.forms.form import Form

#: From this `same_form_score` up, two forms are taken to be one.
SAME_FORM = 0.5
#: The share of its fields that a form must have kept to be recognised away from its page.
_KEPT_FIELDS = 0.6
#: A form of these types is the same wherever it is sent, as each product or post has its own URL.
_SENT_ANYWHERE = (
    *("login", "registration", "password/login recovery"),
    *("contact/comment", "join mailing list", "order/add to cart"),
)
_WORD = re.compile(r"[^\W_]+")
#: The first part of a path, unless that is a language.
_SECTION = re.compile(r"(?:/[a-z]{2}(?:[-_][a-z]{2})?(?=/))?(/[^/]*)", re.IGNORECASE)


def same_form_score(old: Form, new: Form) -> float:
    """Return how surely `new` is what `old` has become on the same page."""
    same_name = bool((old.id and old.id == new.id) or (old.name and old.name == new.name))
    same_action = bool(old.action) and stable_action(old) == stable_action(new)
    # This only tells apart forms that are otherwise equal, such as a site's bus and train searches.
    first, second = (set(_WORD.findall(stable_action(form))) for form in (old, new))
    like_action = len(first & second) / (len(first | second) or 1)
    return shared_fields(old, new) + 0.5 * same_name + 0.3 * same_action + 0.01 * like_action


def is_sent_to_same_place(one: Form, other: Form) -> bool:
    """Return whether two forms with one fingerprint are one form, going by their actions.

    A site's flight and bus searches are two forms. A filter that is sent to whichever page it is
    on is one.
    """
    if not one.action or not other.action or stable_action(one) == stable_action(other):
        return True
    analysis = FormAnalysis(one)
    is_journey = analysis.topics.count("place") > 1
    is_common = sum(analysis.form_types.get(type, 0) for type in _SENT_ANYWHERE) > 0.5
    if is_common and not is_journey and not analysis.subject:
        return True
    if is_journey and _names_other_subject(one, other):
        return False
    targets = {_target(form, with_section=is_journey) for form in (one, other)}
    return len(targets) == 1 or "" in targets


def is_successor(old: Form, new: Form, *, old_is_gone: bool) -> bool:
    """Return whether a form on another page is what `old` has become.

    While the old one may still be there, other options alone do not count, since each product of a
    shop has its own. Nor does a change in a single box, which a site's pages often label their way.
    """
    if shared_fields(old, new) < _KEPT_FIELDS or _names_other_subject(old, new):
        return False
    is_sent_alike = bool(old.action) and stable_action(old) == stable_action(new)
    has_same_buttons = old.submit_labels == new.submit_labels
    if old_is_gone:
        follows_page = _below_page(old) == _below_page(new) is not None
        return is_sent_alike or (has_same_buttons and (follows_page or not old.action))
    has_other_fields = _without_options(old) != _without_options(new)
    return is_sent_alike and has_same_buttons and has_other_fields and len(old.fields) > 1


def _names_other_subject(one: Form, other: Form) -> bool:
    """Return whether two forms' actions name different things, such as "bus" and "train"."""
    first, second = _subject_words(one), _subject_words(other)
    return bool(first and second) and not first & second


def _subject_words(form: Form) -> set[str]:
    """Return the stems of the words in a form's action that name a subject."""
    match = subject_vocabulary().subject_phrases.match
    path = words(after_host(form.action or form.url).partition("?")[0])
    return {word[:3] for word in path if 1 in match(word).values()}


def _target(form: Form, *, with_section: bool) -> str:
    """Return a form's action, without the part that only repeats the URL of its page."""
    if (rest := _below_page(form)) is None:
        return stable_action(form)
    section = _SECTION.search(stable_action(form)) if with_section else None
    return (section[1] if section else "") + rest


def _below_page(form: Form) -> str | None:
    """Return what a form's action adds to its page's path, or None if it leads elsewhere."""
    page, action = stable_action(replace(form, action=form.url)), stable_action(form)
    page, action = page.rstrip("/"), action.rstrip("/")
    if action == page:
        return ""
    parent, slash, last = action.rpartition("/")
    return slash + last if parent == page and "/" in page else None


def _without_options(form: Form) -> object:
    return fingerprint(replace(form, fields=tuple(replace(f, values=()) for f in form.fields)))
