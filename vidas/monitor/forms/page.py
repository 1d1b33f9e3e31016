"""A request as the submission of a form, and the forms on the page that it came from."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING
from urllib.parse import unquote_plus

from vidas.documents.page import Element, Page, text_of
from vidas.errors import VidasError
from vidas.monitor.edits import short_hash
from vidas.monitor.forms.known import FormOutline, KnownField, target_of

if TYPE_CHECKING:
    from vidas.forms.form import Control

#: A form keeps this many fields, and a field this many options.
_MAX_FIELDS, _MAX_OPTIONS = 200, 300
_MAX_LABEL = 100
_NAMED = "(//input|//select|//textarea)[@name]"


@dataclass(frozen=True, kw_only=True)
class Submission:
    """A request with parameters, which may be those of a form."""

    method: str
    #: It is redacted, but the query and the values are as they are sent.
    url: str
    query: str
    values: dict[str, list[str]]
    #: Whether its parameters are in an encoding that vidas can write.
    can_rewrite: bool = True

    @cached_property
    def target(self) -> str:
        """Where it is sent."""
        return target_of(self.url)

    @property
    def name(self) -> str:
        """The `KnownForm.name` of the forms that it may submit."""
        return f"{self.method} {self.target}"

    @cached_property
    def filled(self) -> list[str]:
        """The names that it sends a value for."""
        return [name for name, values in self.values.items() if any(values)]


class FormPage:
    """A page's forms, which are read only as far as they are asked for."""

    def __init__(self, page: Page, callback: str) -> None:
        self.callback = callback
        self._page = page

    @property
    def url(self) -> str:
        """The page's redacted URL."""
        return self._page.url

    @cached_property
    def _controls(self) -> dict[str, list[Element]]:
        controls: dict[str, list[Element]] = {}
        for control in self._page.root.xpath(_NAMED):
            controls.setdefault(control.get("name"), []).append(control)
        return controls

    @cached_property
    def _link_queries(self) -> set[str]:
        links = self._page.root.xpath("//a/@href[contains(., '?')]")
        return {unquote_plus(link.partition("?")[2].partition("#")[0].strip()) for link in links}

    @cached_property
    def _targets(self) -> list[str]:
        actions = (form.get("action", "") for form in self._page.root.iter("form"))
        return [target_of(self._page.resolve(action)) for action in actions]

    @property
    def signature(self) -> tuple[str, ...]:
        """What is equal for pages that have the same forms, and is quick to compute."""
        return *self._targets, *self._controls

    def links_to(self, submission: Submission) -> bool:
        """Return whether the site itself wrote the request's parameters, in a link."""
        return submission.method == "GET" and unquote_plus(submission.query) in self._link_queries

    def has_form_for(self, target: str) -> bool:
        """Return whether a form tag on the page has this action."""
        return target in self._targets

    def has_control(self, name: str) -> bool:
        """Return whether any control on the page has this name."""
        return name in self._controls

    def passwords(self) -> set[str]:
        """Return the names of the page's password inputs."""
        return {name for name, (one, *_) in self._controls.items() if _kind(one) == "password"}

    def typed(self, submission: Submission, *, is_reply: bool = False) -> Iterator[str]:
        """Yield the values that the spider put into the text boxes of this page or reply."""
        for name in submission.filled:
            for control in self._controls.get(name, ())[:1]:
                if _kind(control) not in ("hidden", "select", "radio", "checkbox", "submit"):
                    prefilled = None if is_reply else control.get("value")
                    yield from (value for value in submission.values[name] if value != prefilled)

    def options(self, name: str) -> dict[str, str]:
        """Return the options of a field on this very page, as `KnownField` keeps them."""
        pairs = islice(self._options(name), _MAX_OPTIONS)
        return {short_hash(value): short_hash(text) for value, text in pairs}

    def _options(self, name: str) -> Iterator[tuple[str, str]]:
        for control in self._controls.get(name, ()):
            if _kind(control) in ("radio", "checkbox"):
                label = next(control.iterancestors("label"), None)
                value = control.get("value", "on")
                yield value, value if label is None else text_of(label)
            for option in control.iter("option"):
                yield option.get("value", text_of(option)), text_of(option)

    def outlines(self) -> list[FormOutline]:
        """Return the forms, once for each action. This takes some times as long as parsing."""
        from vidas.forms.detection import detect_forms  # Most spiders submit no form.

        outlines = []
        with suppress(VidasError):  # The page is past the limits of detection.
            for form in detect_forms(self._page.html, self.url):
                labels = {c.name: field.label for field in form.fields for c in field.controls}
                fields = {
                    control.name: KnownField(
                        name=control.name,
                        kind="hidden" if control.concealed else control.kind,
                        label=(labels.get(control.name) or "")[:_MAX_LABEL],
                        options=self.options(control.name),
                    )
                    for control in _one_for_each_name(form.controls)
                }
                actions = [form.action, *(control.action for control in form.controls)]
                for action in dict.fromkeys(filter(None, actions)):
                    outline = FormOutline(
                        target=target_of(action), id=form.id or form.name, fields=fields
                    )
                    outlines.append(outline)
        return outlines


def _one_for_each_name(controls: Sequence[Control]) -> list[Control]:
    # A checkbox often has a hidden namesake, which is sent when it is not ticked.
    visible_last = sorted(controls, key=lambda control: control.kind != "hidden")
    chosen = {control.name: control for control in visible_last if control.name}
    return [control for control in controls if chosen.get(control.name) is control][:_MAX_FIELDS]


def _kind(control: Element) -> str:
    return control.get("type", "text").lower() if control.tag == "input" else str(control.tag)
