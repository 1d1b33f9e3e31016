"""Reading forms from the web and from files, and storing them."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from scrapy.settings import BaseSettings

from vidas.errors import VidasError
from vidas.forms import detect_forms
from vidas.forms.form import Form
from vidas.safety import scrub
from vidas.services.fetching import Fetcher, FetchError
from vidas.services.forms.queries import is_html, read_text
from vidas.store.forms.catalog import Catalog
from vidas.store.forms.records import Saved


@dataclass(frozen=True, slots=True)
class Added:
    #: The address or the file, as it was given.
    source: str
    #: What became of each form that the page has, or has lost.
    forms: tuple[Saved, ...] = ()
    #: Why no form was found.
    error: str | None = None


def _detect(html: str, url: str, source: str) -> list[Form]:
    if not is_html(html):
        raise VidasError(f"{source} is {'not HTML' if html.strip() else 'empty'}.")
    try:
        return detect_forms(html, url)
    except VidasError as error:
        raise VidasError(f"{source}: {error}") from None


def find_in(html: str, url: str, source: str) -> list[Form]:
    """The forms to search by."""
    if not (forms := [form for form in _detect(html, url, source) if form.fields]):
        raise VidasError(_no_form(source))
    return forms


def _no_form(source: str) -> str:
    return (
        f"{source} has no form. If a script draws one, save the page from a browser and give "
        "`vidas forms` that file."
    )


class Intake:
    """A page that cannot be read is a result. Only a failure of the store is raised."""

    def __init__(self, catalog: Catalog, settings: BaseSettings) -> None:
        self._catalog, self._settings = catalog, settings

    def find_at(self, url: str) -> list[Form]:
        return find_in(*Fetcher(self._settings).fetch(url), scrub(url))

    def address(self, url: str) -> Added:
        try:
            html, final = Fetcher(self._settings).fetch(url)
        except FetchError as error:
            lost = dict.fromkeys((url, error.missing)) if error.missing else ()
            gone = [saved for page in lost for saved in self._catalog.save_page(page, [])]
            return Added(scrub(url), tuple(gone), scrub(str(error)))
        return self.html(html, final, scrub(url))

    def file(self, path: Path, url: str | None) -> Added:
        try:
            html = read_text(path)
        except VidasError as error:
            return Added(str(path), error=str(error))
        return self.html(html, url or path.resolve().as_uri(), str(path))

    def html(self, html: str, url: str, source: str) -> Added:
        try:
            forms = _detect(html, url, source)
        except VidasError as error:
            return Added(source, error=str(error))
        return Added(
            source, tuple(self._catalog.save_page(url, forms)), None if forms else _no_form(source)
        )
