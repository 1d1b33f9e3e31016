"""Counting the requests that redirects and filters lose, and deciding when that is an alarm."""

from __future__ import annotations

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from statistics import median
from urllib.parse import urlsplit

from vidas.monitor.baseline import RunSize
from vidas.safety import scrub
from vidas.urls import host_of
from vidas.verify.alarm import Alarm, Example, Symptom

#: For each kind of loss, this many forms of URL are counted apart. The rest count together.
_MAX_FORMS = 30
#: A form of URL is unusual if it has this many times as many losses as in any earlier run.
_GROWTH = 1.5
#: Unusual losses are widespread if they take this share of the requests, and are this many.
_MARGIN, _SEVERAL = 0.15, 3
#: A run with this share of the usual items has lost next to nothing.
_NEARLY_ALL = 0.9
_LOGIN = re.compile(
    r"(?:^|[/.])(?:(?:wp-)?log[-_]?[io]n|sign[-_]?in|sso|auth|authorize|authwall|captcha|consent)"
    r"(?:$|[/.])",
    re.IGNORECASE,
)


class Loss(StrEnum):
    """How a request missed the page that it was meant for. The values are stored."""

    #: It was redirected: to a login page, to a URL that was already requested, in a circle, to a
    #: host outside ``allowed_domains``, or to any other page.
    LOGIN = "login"
    DUPLICATE = "duplicate"
    LOOP = "loop"
    OFFSITE = "offsite"
    ELSEWHERE = "elsewhere"
    #: It was never made: the link leaves ``allowed_domains``, or matches none of the rules.
    OFFSITE_LINK = "offsite-link"
    UNMATCHED_URL = "unmatched-url"


_REASONS = {
    Loss.LOGIN: "{} of the requests were redirected to a login page or a challenge",
    Loss.DUPLICATE: "{} of the requests were redirected to pages already requested",
    Loss.LOOP: "{} of the requests were lost in a redirect loop",
    Loss.OFFSITE: "{} of the requests were redirected to a host outside allowed_domains",
    Loss.ELSEWHERE: "{} of the requests were redirected to other pages, and items are missing",
    Loss.OFFSITE_LINK: "the offsite filter dropped {} of the links, which is more than usual",
    Loss.UNMATCHED_URL: "{} of the site's URLs have a new form, which no rule matches",
}
#: A spider may be meant to pass these over, so they only explain a run that is too small.
_NEVER_REQUESTED = frozenset({Loss.OFFSITE_LINK, Loss.UNMATCHED_URL})


@dataclass(frozen=True, slots=True)
class _Count:
    """The requests that were lost in one way, on their way to URLs of one form."""

    loss: Loss
    form: str
    requests: int
    #: Where the first of them led, and from which URL.
    example: Example

    @property
    def key(self) -> str:
        return f"{self.loss} {self.form}"


@dataclass(slots=True)
class LostRequests:
    """A site's lost requests, by how they were lost and by the form of the URL they led to."""

    by_loss: dict[Loss, dict[str, _Count]] = field(default_factory=dict)

    def note(self, loss: Loss, target: str, origin: str) -> None:
        """Count a request or a link that led from `origin` to `target`."""
        try:
            if loss not in _NEVER_REQUESTED and _is_login(target) and not _is_login(origin):
                loss = Loss.LOGIN
            if loss is Loss.ELSEWHERE and _place(target) == _place(origin):
                return
            form = _form(target, loss)
        except ValueError:  # A site may link or redirect to anything.
            return
        self._add(_Count(loss, form, 1, Example(scrub(target), scrub(origin))))

    def _add(self, new: _Count) -> None:
        forms = self.by_loss.setdefault(new.loss, {})
        form = new.form if new.form in forms or len(forms) < _MAX_FORMS else ""
        old = forms.get(form) or replace(new, form=form, requests=0)
        forms[form] = replace(old, requests=old.requests + new.requests)

    def __add__(self, other: LostRequests) -> LostRequests:
        total = LostRequests()
        for forms in (*self.by_loss.values(), *other.by_loss.values()):
            for one in forms.values():
                total._add(one)
        return total

    def __iter__(self) -> Iterator[_Count]:
        # Of the requests sent to one login page, only the first gets to see that it is one.
        logins = self.by_loss.get(Loss.LOGIN, {})
        for loss, forms in self.by_loss.items():
            for form, one in forms.items():
                is_login = loss is Loss.DUPLICATE and form in logins
                yield replace(one, loss=Loss.LOGIN) if is_login else one

    @property
    def counts(self) -> dict[str, int]:
        """Return the counts that a baseline keeps. They hold no URL."""
        counts = Counter[str]()
        for one in self:
            counts[one.key] += one.requests
        return dict(counts)


def loss_alarms(
    lost: LostRequests,
    now: RunSize,
    earlier: Sequence[RunSize],
    *,
    is_comparable: bool,
    is_too_small: bool,
    is_edited: bool,
) -> Iterator[Alarm]:
    """Yield an alarm for each way in which the run lost more requests than the `earlier` ones.

    `is_comparable` says that it should have given as many items as they did.
    """
    counted = [run for run in earlier if run.lost is not None]
    if now.total and not counted:  # It may always have had these losses.
        return
    usual = median(run.total for run in earlier) if is_comparable else 0
    for loss, counts in _unusual(lost, counted).items():
        number = sum(one.requests for one in counts)
        share = number / (number + now.requests)
        is_widespread = share >= _MARGIN and number >= _SEVERAL
        if loss is Loss.ELSEWHERE:
            share = min(1, number / max(1, now.requests))
            is_alarm = is_too_small and not now.total and share >= 0.5
        elif loss in _NEVER_REQUESTED:
            is_enough = is_widespread or (loss is Loss.OFFSITE_LINK and not now.total)
            # An edit may have narrowed the rules or the domains.
            is_alarm = is_too_small and is_enough and not is_edited
        elif loss is Loss.DUPLICATE:
            # A new alias of a page is dropped as a duplicate too, and nothing is lost.
            is_alarm = is_too_small or (is_widespread and now.total < _NEARLY_ALL * usual)
        else:
            is_alarm = is_too_small or is_widespread or not now.requests
        if is_alarm:
            counts.sort(key=lambda one: -one.requests)
            yield Alarm(
                symptom=Symptom.BLOCKED if loss is Loss.LOGIN else Symptom.REDIRECTED,
                reason=_REASONS[loss].format(number),
                share=share,
                after=tuple(one.example for one in counts[:_SEVERAL]),
            )


def _unusual(lost: LostRequests, runs: Sequence[RunSize]) -> dict[Loss, list[_Count]]:
    """Return the counts that are well above those of any of the `runs`."""
    now, before, unusual = lost.counts, [run.lost or {} for run in runs], defaultdict(list)
    usual_losses = {key.partition(" ")[0] for counts in before for key in counts}
    for one in lost:
        most = max((counts.get(one.key, 0) for counts in before), default=0)
        # An aggregator links to new hosts every day, but to each only once or twice.
        is_scattered = one.loss in usual_losses and now[one.key] < _SEVERAL
        if now[one.key] > _GROWTH * most and not is_scattered:
            unusual[one.loss].append(one)
    return unusual


def _form(url: str, loss: Loss) -> str:
    """Return a hash of what a URL has in common with others of its sort."""
    *folders, name = urlsplit(url).path.strip("/").split("/")
    parts = [host_of(url)]
    if loss is not Loss.OFFSITE_LINK:
        parts += [*folders[:1], "/" * len(folders), re.sub(r"[^\d.]+", "a", name)]
    form = " ".join([parts[0], *(re.sub(r"\d+", "0", part) for part in parts[1:])])
    return f"{zlib.crc32(form.encode(errors='replace')):08x}"


def _place(url: str) -> tuple[str, str]:
    return host_of(url), urlsplit(url).path.rstrip("/")


def _is_login(url: str) -> bool:
    return any(map(_LOGIN.search, _place(url)))
