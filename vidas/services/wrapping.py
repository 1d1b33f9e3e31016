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
from vidas.wrappers.addresses import address_in
from vidas.wrappers.document import MAX_FILE_BYTES, parse
from vidas.wrappers.examples import Example, read_examples
from vidas.wrappers.extraction import Extractor, Item
from vidas.wrappers.induction import induce
from vidas.wrappers.wrapper import Wrapper
from vidas.wrappers.wrapper_file import write_wrapper


@dataclass(frozen=True, slots=True)
class Wrapping:
    wrapper: Wrapper
    #: What the wrapper extracts from each example page, by the page's name in the examples file.
    items: dict[str, list[Item]]


def wrap(
    source: Path, target: Path, settings: BaseSettings, *, overwrite: bool = False
) -> Wrapping:
    """Write a wrapper to `target` from the examples file at `source`."""
    examples = read_examples(parse(read_bytes(source, MAX_FILE_BYTES), str(source)))
    if target.exists() and target.samefile(source):
        raise VidasError(f"{target} is the examples file. Name another with -o.")
    if target.exists() and not overwrite:  # Said before any page is fetched.
        raise VidasError(f"{target} exists. Name another file with -o, or replace it with --force.")
    browser = _Browser(settings, source.parent)
    pages = [browser.page_of(record) for record in examples.records]
    wrapper = induce(examples, pages, browser.fetch)
    try:
        with target.open("w" if overwrite else "x", encoding="utf-8") as file:
            file.write(write_wrapper(wrapper))
    except OSError as error:
        raise VidasError(f"Cannot write {target}: {error.strerror}.") from None
    items = {
        record.page.text(): Extractor(page).items(wrapper, Selector(root=page.root, type="html"))
        for record, page in zip(examples.records, pages, strict=True)
    }
    return Wrapping(wrapper, items)


class _Browser:
    """Gets each page once, from the web or from `folder`."""

    def __init__(self, settings: BaseSettings, folder: Path) -> None:
        self._fetcher = Fetcher(settings, same_site=True)
        self._delay = settings.getfloat("DOWNLOAD_DELAY")
        self._folder = folder
        self._pages: dict[str, Page] = {}

    def page_of(self, example: Example) -> Page:
        name = example.page.text()
        url = address_in(example.page) if "://" in name else None
        try:
            if url:
                return self.fetch(url)
            if (key := canonical(example.url) or name) not in self._pages:
                self._pages[key] = saved_page(self._folder / name, example.url)
            return self._pages[key]
        except VidasError as error:
            raise example.page.error(str(error)) from None

    def fetch(self, url: str) -> Page:
        if canonical(url) not in self._pages:
            time.sleep(self._delay if self._pages else 0)
            page = Page(*self._fetcher.fetch(url))
            self._pages[canonical(url)] = self._pages.setdefault(canonical(page.url), page)
        return self._pages[canonical(url)]
