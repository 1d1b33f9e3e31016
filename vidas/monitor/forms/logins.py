"""Noticing a login that is answered with the login form."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from vidas.monitor.forms.changes import FormChange, Weight
from vidas.monitor.forms.known import KnownForm
from vidas.monitor.forms.page import FormPage

_MAX_LOGINS = 100


@dataclass(slots=True)
class _Attempts:
    """The attempts at one login."""

    form: KnownForm
    passwords: set[str]
    replies: int = 0
    came_back: int = 0
    #: The last page that had the form again.
    url: str = ""


class Logins:
    """The logins of one run on one site, by the redacted URL that each is sent to."""

    def __init__(self) -> None:
        self._attempts: dict[str, _Attempts] = {}

    def __contains__(self, url: str) -> bool:
        return url in self._attempts

    def add(self, url: str, form: KnownForm, passwords: set[str]) -> None:
        """Note a login, with the names of its password fields."""
        if len(self._attempts) < _MAX_LOGINS:
            self._attempts.setdefault(url, _Attempts(form, passwords))

    def note_reply(self, url: str, page: FormPage | None) -> None:
        """Note whether the reply to a login asks for the password again."""
        attempts = self._attempts[url]
        attempts.replies += 1
        if page and attempts.passwords & page.passwords():
            attempts.came_back, attempts.url = attempts.came_back + 1, page.url

    def failed(self) -> dict[str, _Attempts]:
        """Return the logins that came back more often than not, by their form's name."""
        return {a.form.name: a for a in self._attempts.values() if a.came_back * 2 > a.replies}

    def changes(self, known: Collection[KnownForm]) -> Iterator[FormChange]:
        """Yield a change for each failed login whose form did not use to come back."""
        for name, attempts in self.failed().items():
            if attempts.form in known and not attempts.form.comes_back:
                reason = f"the login at {attempts.form.outline.target} came back as the login form"
                yield FormChange(form=name, weight=Weight.REFUSED, reason=reason, url=attempts.url)
