"""Lets a project run vidas's spiders by name, without listing them among its own."""

from __future__ import annotations

import builtins
from typing import TYPE_CHECKING, Any, Self

from scrapy import Request, Spider
from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object

from vidas.crawl.older_scrapy import declared_spider_loader

if TYPE_CHECKING:
    from scrapy.spiderloader import SpiderLoaderProtocol

_OFFERED = {
    "forms": "vidas.crawl.spiders.forms.FormsSpider",
    "wrapper": "vidas.crawl.spiders.wrapper.WrapperSpider",
}
#: The setting in which the project's own ``SPIDER_LOADER_CLASS`` is kept.
_PROJECT_LOADER = "_VIDAS_SPIDER_LOADER_CLASS"


@declared_spider_loader
class OfferingLoader:
    """The project's spider loader, which also loads vidas's spiders if their names are free."""

    def __init__(self, loader: SpiderLoaderProtocol) -> None:
        self._loader = loader

    @classmethod
    def from_settings(cls, settings: BaseSettings) -> Self:
        """Return a loader that wraps the project's own."""
        return cls(load_object(settings[_PROJECT_LOADER]).from_settings(settings))

    def load(self, spider_name: str) -> type[Spider]:
        """Return the project's spider of that name, or else vidas's. Raise KeyError for neither."""
        try:
            return self._loader.load(spider_name)
        except KeyError:
            if spider_name not in _OFFERED:
                raise
        spider: type[Spider] = load_object(_OFFERED[spider_name])
        return spider

    def list(self) -> builtins.list[str]:
        """Return the names of the project's own spiders."""
        return self._loader.list()

    def find_by_request(self, request: Request) -> builtins.list[str]:
        """Return the names of the project's spiders that can handle a request."""
        return self._loader.find_by_request(request)

    def __getattr__(self, name: str) -> Any:
        # Copying and unpickling ask for attributes before there is a loader.
        return getattr(object.__getattribute__(self, "_loader"), name)


def spider_loader(settings: BaseSettings) -> SpiderLoaderProtocol:
    """Return the spider loader that the settings name."""
    kind = load_object(settings["SPIDER_LOADER_CLASS"])
    loader: SpiderLoaderProtocol = kind.from_settings(settings.frozencopy())
    return loader


def offer_spiders(settings: BaseSettings) -> None:
    """Put `OfferingLoader` around the spider loader that the settings name."""
    name, path = "SPIDER_LOADER_CLASS", f"{__name__}.{OfferingLoader.__name__}"
    if settings.frozen or settings[name] == path:
        return
    priority = settings.getpriority(name) or 0
    settings.set(_PROJECT_LOADER, settings[name], priority)
    settings.set(name, path, priority)
