"""Making a wrapper: reading the examples, getting their pages and writing the file."""

from __future__ import annotations

import time
from dataclasses import dataclass
from pathlib import Path

from parsel import Selector
from scrapy.settings import BaseSettings

from vidas.documents.page import Page
from vidas.errors import VidasError
from vidas.files import read_bytes
from vidas.services.fetching import Fetcher, saved_page
from vidas.urls import canonical
from vidas.wrappers.examples_file import Example, read_examples
from vidas.wrappers.extraction import Extractor, Item
from vidas.wrappers.learning import learn_wrapper
from vidas.wrappers.wrapper_file import Wrapper, write_wrapper
from vidas.wrappers.yaml_nodes import MAX_FILE_BYTES, parse


@dataclass(frozen=True, slots=True)
class WrapResult:
    """A new wrapper, and what it extracts from the examples' pages."""

    wrapper: Wrapper
    #: By each page's name in the examples file.
    items: dict[str, list[Item]]


def wrap(
    source: Path, target: Path, settings: BaseSettings, *, overwrite: bool = False
) -> WrapResult:
    """Write a wrapper to `target` from the examples file at `source`."""
    given = read_examples(parse(read_bytes(source, MAX_FILE_BYTES), str(source)))
    if target.exists() and target.samefile(source):
        raise VidasError(f"{target} is the examples file. Name another with -o.")
    if target.exists() and not overwrite:  # Said before any page is fetched.
        raise VidasError(f"{target} exists. Name another file with -o, or replace it with --force.")
    cache = _PageCache(settings, source.parent)
    pages = [cache.page_of(example) for example in given.examples]
    wrapper = learn_wrapper(given, pages, cache.fetch)
    try:
        with target.open("w" if overwrite else "x", encoding="utf-8") as file:
            file.write(write_wrapper(wrapper))
    except OSError as error:
        raise VidasError(f"Cannot write {target}: {error.strerror}.") from None
    items = {
        example.page.text(): Extractor(page).items(wrapper, Selector(root=page.root, type="html"))
        for example, page in zip(given.examples, pages, strict=True)
    }
    return WrapResult(wrapper, items)


class _PageCache:
    """Gets each page once, from the web or from `folder`."""

    def __init__(self, settings: BaseSettings, folder: Path) -> None:
        self._fetcher = Fetcher(settings, same_site=True)
        self._delay = settings.getfloat("DOWNLOAD_DELAY")
        self._folder = folder
        self._pages: dict[str, Page] = {}

    def page_of(self, example: Example) -> Page:
        """Return the example's page. An error names the example's line."""
        name = example.page.text()
        url = example.page.url() if "://" in name else None
        try:
            if url:
                return self.fetch(url)
            if (key := canonical(example.url) or name) not in self._pages:
                self._pages[key] = saved_page(self._folder / name, example.url)
            return self._pages[key]
        except VidasError as error:
            raise example.page.error(str(error)) from None

    def fetch(self, url: str) -> Page:
        """Return the page at `url`. URLs that redirect to one page share it."""
        if canonical(url) not in self._pages:
            time.sleep(self._delay if self._pages else 0)
            page = Page(*self._fetcher.fetch(url))
            self._pages[canonical(url)] = self._pages.setdefault(canonical(page.url), page)
        return self._pages[canonical(url)]
