"""A spider's stored pages, for a replay: from the store, or as an incident exported to a folder."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
import sqlalchemy as sa

from vidas.documents.page import MAX_PAGE_BYTES, is_xml
from vidas.errors import VidasError
from vidas.files import read_bytes
from vidas.monitor.baseline import Baseline, Sample
from vidas.monitor.json.paths import callback_of, is_of_scripts, is_page
from vidas.monitor.replay import SitePages, StoredPage
from vidas.reporting.text import describe_incident
from vidas.safety import escaped
from vidas.services.base import Service, find_one_spider, find_open_incident, find_sites
from vidas.store import baselines, incidents
from vidas.store.records import IncidentRecord
from vidas.verify.profile import Profile

_INDEX, _REPORT, _PATCH = "pages.json", "report.md", "repairs.patch"
_FILE = re.compile(r"(?:old|new)/\d+\.\w+")
_MAX_INDEX_BYTES = 100_000_000


@dataclass(frozen=True, slots=True, kw_only=True)
class _Index:
    """The format of ``pages.json``. Pages go by their files' names, and have no text here."""

    spider: str
    pages: dict[str, StoredPage]
    profiles: dict[str, Profile]


class StoredPagesService(Service):
    """Gives the pages that baselines and open incidents keep."""

    def of_spider(self, spider: str, project: str | None) -> list[SitePages]:
        """Return the pages of each of a spider's sites."""
        with self._database.reading() as connection:
            found = find_one_spider(connection, spider, project)
            return [
                _pages(connection, site.id, [i.id for i in incidents.open_on(connection, site.id)])
                for site in find_sites(connection, found.name, found.project)
            ]

    def of_incident(self, incident: int) -> SitePages:
        """Return an open incident's pages, with the sample pages of its site."""
        with self._database.reading() as connection:
            site, _ = find_open_incident(connection, incident)
            return _pages(connection, site, [incident])


def _pages(connection: sa.Connection, site: int, incident_ids: Iterable[int]) -> SitePages:
    version = baselines.newest_version(connection, site)
    baseline = baselines.get(connection, site, version) or Baseline()
    samples = baselines.samples_of(connection, site, baseline)
    old = {
        digest: _stored(callback, samples[digest])
        for callback, digests in baseline.samples_by_callback.items()
        for digest in digests
        if digest in samples and not is_of_scripts(callback)
    }
    new = {
        sample.digest: _stored(callback, sample)
        for incident in incident_ids
        for callback in incidents.callbacks_with_pages(connection, incident)
        for sample in incidents.pages_of(connection, incident, callback)
        if not is_of_scripts(callback) or is_page(sample)
    }
    # Queries that still work go on taking samples after a change, and those are no old pages.
    earlier = [
        page for page in old.values() if not (new and page.output and page.output.is_repaired)
    ]
    return SitePages(old=earlier, new=[*new.values()], profiles=baseline.profiles)


def _stored(name: str, sample: Sample) -> StoredPage:
    callback = callback_of(name)
    output = sample.output if sample.output and sample.output.callback == callback else None
    page = StoredPage(callback=callback, url=sample.url, text=sample.page().html, output=output)
    if is_xml(page.text):
        return replace(page, format="xml")
    return page if name == callback or is_of_scripts(name) else replace(page, format="json")


def write_folder(folder: Path, incident: IncidentRecord, site: SitePages, patch: str) -> None:
    """Write an incident's pages, its patch and a report into a folder that is new or empty."""
    pages = {
        f"{side}/{number}.{page.format}": page
        for side, its_pages in (("old", site.old), ("new", site.new))
        for number, page in enumerate(its_pages, 1)
    }
    listed = {name: replace(page, text="") for name, page in pages.items()}
    index = _Index(spider=incident.spider, pages=listed, profiles=site.profiles)
    files = {name: page.text for name, page in pages.items()}
    files[_INDEX] = json.dumps(msgspec.to_builtins(index), indent=1)
    files[_REPORT] = "\n".join(_report(incident, pages, patch))
    if patch:
        files[_PATCH] = patch
    try:
        if folder.exists() and any(folder.iterdir()):
            raise VidasError(f"{folder} is not empty. Name a new folder.")
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(text.encode(errors="replace"))
    except OSError as error:
        raise VidasError(f"Cannot write to {folder}: {error.strerror}. Name another.") from None


def _report(incident: IncidentRecord, pages: dict[str, StoredPage], patch: str) -> Iterator[str]:
    """Yield the lines of a report in Markdown. All that was scraped stands in blocks of code."""
    yield f"# Repair the spider {escaped(incident.spider)}: {incident.cause}\n"
    yield "## What vidas saw\n"
    yield _code(map(escaped, describe_incident(incident)), "text")
    if patch:
        yield f"## The change\n\nThis is `{_PATCH}`.\n"
        yield _code(patch.splitlines(), "diff")
    yield "## Checking it\n"
    yield f"Run `vidas replay SPIDER --from FOLDER`. `{_INDEX}` has the old pages' items.\n"
    yield _code((escaped(f"{name}  {page.url}") for name, page in pages.items()), "text")


def _code(lines: Iterable[str], language: str) -> str:
    text = "\n".join(lines)
    fence = "```" + max(re.findall("`+", text), key=len, default="")
    return f"{fence}{language}\n{text}\n{fence}\n"


def read_folder(folder: Path) -> Sequence[SitePages]:
    """Return the pages that `write_folder` wrote."""
    advice = "Give a folder that `vidas incidents export` wrote."
    if not (folder / _INDEX).is_file():
        raise VidasError(f"There is no {_INDEX} in {folder}. {advice}")
    try:
        index = msgspec.convert(json.loads(read_bytes(folder / _INDEX, _MAX_INDEX_BYTES)), _Index)
    except ValueError as error:
        raise VidasError(f"{folder / _INDEX} is damaged: {error}. {advice}") from None
    sides: dict[str, list[StoredPage]] = {"old": [], "new": []}
    for name, page in index.pages.items():
        if not _FILE.fullmatch(name):
            raise VidasError(f"{folder / _INDEX} names {name!r}, which is no page of its. {advice}")
        text = read_bytes(folder / name, 4 * MAX_PAGE_BYTES).decode("utf-8-sig", errors="replace")
        sides[name.partition("/")[0]].append(replace(page, text=text))
    return [SitePages(old=sides["old"], new=sides["new"], profiles=index.profiles)]
