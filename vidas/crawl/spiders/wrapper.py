"""``scrapy crawl wrapper -a wrapper=FILE``"""

from __future__ import annotations

from collections.abc import AsyncIterator, Callable, Iterator
from pathlib import Path
from typing import Any

from parsel import Selector, SelectorList
from scrapy import Request
from scrapy.http import HtmlResponse, Response
from scrapy.utils.conf import closest_scrapy_cfg

from vidas.crawl import source
from vidas.crawl.spiders.base import OfferedSpider
from vidas.documents.page import Page
from vidas.errors import VidasError
from vidas.files import read_bytes
from vidas.safety import printable
from vidas.settings import project_root
from vidas.urls import site_of
from vidas.wrappers.extraction import Extractor, Item, select, unsafe_urls
from vidas.wrappers.wrapper_file import Rule, read_wrapper, write_wrapper
from vidas.wrappers.yaml_nodes import MAX_FILE_BYTES, Node, parse


class WrapperSpider(OfferedSpider, source.Scripted):
    """Runs a wrapper file. ``-a start=URL`` takes the place of the file's own start."""

    name = "wrapper"

    def __init__(self, wrapper: str | Path = "", start: str = "", **kwargs: Any) -> None:
        super().__init__(**kwargs)
        if not wrapper:
            raise VidasError(
                "Name the wrapper file: scrapy crawl wrapper -a wrapper=FILE. "
                "`vidas wrap` writes one."
            )
        self.script_name = _name_in_project(Path(wrapper))
        shown = self.script_name if closest_scrapy_cfg() else str(wrapper)
        document = parse(read_bytes(Path(wrapper), MAX_FILE_BYTES), shown)
        self._wrapper = read_wrapper(document)
        self.script = write_wrapper(self._wrapper)
        self.start_urls = [Node(start, "-a start").url()] if start else list(self._wrapper.start)
        if not self.start_urls:
            raise document.error(
                "The wrapper has no 'start'. Add one, or give it with -a start=URL."
            )
        self._sites = {site for url in self.start_urls if (site := site_of(url))}
        self.allowed_domains = sorted({host for host, _ in self._sites})
        self._lists: set[int] = set()

    async def start(self) -> AsyncIterator[Request]:
        # Filtered like any other request, since pagers lead back to the start.
        for url in self.start_urls:
            yield Request(url)

    def parse(self, response: Response, **kwargs: Any) -> Iterator[Item | Request]:
        if not isinstance(response, HtmlResponse):
            return
        if self._wrapper.links:
            yield from self._follow(response, self._wrapper.links, self.parse_item)
        elif items := _extractor(response).items(self._wrapper, response.selector):
            # The first page often has two addresses, such as / and /?page=1.
            is_repeat = self._wrapper.pager is not None and hash(repr(items)) in self._lists
            self._lists.add(hash(repr(items)))
            yield from () if is_repeat else items
        yield from self._follow(response, self._wrapper.pager, self.parse)

    def parse_item(self, response: Response) -> Iterator[Item]:
        if isinstance(response, HtmlResponse):
            yield from _extractor(response).items(self._wrapper, response.selector)

    def _follow(
        self, response: HtmlResponse, rule: Rule | None, callback: Callable[..., Any]
    ) -> Iterator[Request]:
        extractor = _extractor(response)
        urls = [
            url for url in extractor.urls(rule, response.selector) if site_of(url) in self._sites
        ]
        refused = unsafe_urls(urls, extractor.page) if urls else set()
        for url in urls:
            if url in refused:
                self.logger.warning(
                    "Not following %s, which seems to log out or change something.", printable(url)
                )
            else:
                yield Request(url, callback)


def _extractor(response: HtmlResponse) -> Extractor:
    return Extractor(
        Page(response.text, response.url, parse=lambda: response.selector.root), _select
    )


def _select(scope: Selector, rule: Rule) -> SelectorList[Selector]:
    with source.running(rule.location):
        try:
            return select(scope, rule)
        except (
            ValueError
        ) as error:  # XPath finds an unknown function only when it comes to call it.
            raise VidasError(printable(f"{rule.location}: {error}")) from None


def _name_in_project(path: Path) -> str:
    """The same from any folder of the project, and wherever the project is put."""
    path = path.resolve()
    if closest_scrapy_cfg() and path.is_relative_to(project := project_root()):
        path = path.relative_to(project)
    return path.as_posix()
