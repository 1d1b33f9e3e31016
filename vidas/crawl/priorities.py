"""Adding vidas's components to Scrapy's settings."""

from __future__ import annotations

from scrapy.settings import BaseSettings


def add_component(settings: BaseSettings, name: str, component: type, priority: int) -> None:
    """Add `component` to the component priority dictionary `name`, unless it is there already."""
    # Scrapy's own method for this imports every entry. One that is switched off need not exist, and
    # one that imports Twisted's reactor must not load before Scrapy has installed it.
    listed = settings.getdict(name)
    if component not in listed:
        listed.setdefault(f"{component.__module__}.{component.__qualname__}", priority)
        settings.set(name, listed, settings.getpriority(name) or 0)
