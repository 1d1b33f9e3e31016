"""Which site a request or an item belongs to, and which sites a run monitors."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Mapping
from functools import partial
from urllib.parse import urlsplit

from scrapy import Request

from vidas.monitor.run import NO_PAGE, Run, SiteState
from vidas.monitor.site import SiteMonitor
from vidas.safety import printable
from vidas.store.run_recorder import RunRecorder
from vidas.urls import host_of

logger = logging.getLogger(__name__)

#: Set only on requests that leave their site's domain.
SITE_META = "vidas_site"
#: An item is taken out again almost at once. The bound is for a project without the pipeline.
_MAX_WAITING = 10_000


def site_name_of(request: Request) -> str:
    """Return the name of the site whose start request led to this one. It has no port."""
    url = request.meta.get("redirect_urls", [request.url])[0]
    return str(request.meta.get(SITE_META) or host_of(url) or urlsplit(url).scheme)


def inherit_site(request: Request, site: str) -> None:
    """Make the request belong to `site`, wherever it goes."""
    if site_name_of(request) != site:
        request.meta[SITE_META] = site


class ItemOrigins:
    """Remembers which page an item came from, which Scrapy does not tell a pipeline."""

    def __init__(self) -> None:
        # The item is kept too, so that its id is not reused meanwhile.
        self._waiting: dict[int, list[tuple[object, Request, str]]] = {}

    def put(self, item: object, request: Request, url: str) -> None:
        """Note an item as its callback yields it."""
        if len(self._waiting) >= _MAX_WAITING:
            del self._waiting[next(iter(self._waiting))]
        self._waiting.setdefault(id(item), []).append((item, request, url))

    def take(self, item: object) -> tuple[Request | None, str]:
        """Return the item's request and page URL, unless ``start()`` or an errback gave it."""
        waiting = self._waiting.pop(id(item), None)
        if waiting is None:
            return None, ""
        if len(waiting) > 1:  # A spider may fill and yield one object again and again.
            self._waiting[id(item)] = waiting[1:]
        _, request, url = waiting[0]
        return request, url


class Sites:
    """The monitors of a run's sites, up to `most` of them."""

    def __init__(
        self, recorder: RunRecorder, states: Mapping[str, SiteState], run: Run, most: int
    ) -> None:
        #: Whether the run has visited a site past the limit.
        self.has_unwatched = False
        self._recorder, self._states, self._run, self._most = recorder, states, run, most
        self._monitors: dict[str, SiteMonitor] = {}
        # The last run's sites come first, or a broad crawl would watch others each time.
        self._admitted = set(recorder.current_sites[:most])

    def __iter__(self) -> Iterator[SiteMonitor]:
        return iter(self._monitors.values())

    def of(self, request: Request | None) -> SiteMonitor | None:
        """Return the monitor of the request's site, or None for a site past the limit."""
        domain = site_name_of(request) if request else NO_PAGE
        if domain not in self._monitors:
            if request and not self._admit(domain):
                return None
            state = self._states.get(domain, SiteState())
            others_repairs = partial(self._recorder.others_repairs, domain)
            self._monitors[domain] = SiteMonitor(domain, state, self._run, others_repairs)
        return self._monitors[domain]

    def _admit(self, domain: str) -> bool:
        if len(self._admitted) < self._most:
            self._admitted.add(domain)
        elif domain not in self._admitted and not self.has_unwatched:
            self.has_unwatched = True
            logger.warning(
                "Only %d sites are watched, and %s is not one of them. "
                "VIDAS_MAX_SITES raises the limit.",
                self._most,
                printable(domain),
            )
        return domain in self._admitted
