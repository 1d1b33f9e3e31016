"""Reads what a user gives to add or to search by: URLs, saved pages, lists and written forms."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from scrapy.settings import BaseSettings

from vidas.crawl.url_list import read_url_list
from vidas.documents.page import MAX_PAGE_BYTES
from vidas.errors import VidasError
from vidas.files import read_bytes
from vidas.forms.classification.field_rules import usual_kind
from vidas.forms.detection import detect_forms
from vidas.forms.form import Control, Field, Form
from vidas.forms.similarity import normalize
from vidas.safety import scrub
from vidas.services.fetching import Fetcher, FetchError, decode
from vidas.store.database import Database
from vidas.store.forms.records import SavedForm
from vidas.store.forms.rows import clean
from vidas.store.forms.saving import save_page
from vidas.urls import typed_url

_TAG = re.compile(r"<(?:!doctype|[a-z][a-z\d]*)(?:\s[^<>]{0,2000})?/?>", re.IGNORECASE)
_WEB_ARCHIVE = re.compile(
    r"^Content-Transfer-Encoding: quoted-printable", re.MULTILINE | re.IGNORECASE
)
_PAGE_SUFFIXES = (".html", ".htm", ".xhtml")
_FILE_NAME_OR_URL = re.compile(
    r".*\.(?:x?html?|txt|[ct]sv|json)|\.{0,2}/\S+|\w+://.*", re.IGNORECASE | re.DOTALL
)
_COMMA = "[,，、\t]"
#: A colon starts a label's values, unless it only ends a label that another follows.
_VALUES_START = re.compile(rf"[:：](?!\s*{_COMMA})")
#: So many lines without a URL never make a file something other than a list of URLs.
_FEW_BAD_LINES = 3


@dataclass(frozen=True, slots=True)
class ImportResult:
    """What came of adding one page."""

    #: The URL or the file, as it was given.
    source: str
    #: What became of each form that the page has, or has lost.
    forms: tuple[SavedForm, ...] = ()
    #: Why no form was found.
    error: str | None = None
    #: The page's URL after any redirect, if it was read.
    url: str | None = None


class FormImporter:
    """Stores the forms of single pages.

    A page that cannot be read gives a result with an error. Only a failure of the store is raised.
    Where several pages are added in one go, `seen` are the ids of the forms on the earlier ones.
    """

    def __init__(self, database: Database, settings: BaseSettings) -> None:
        self._database, self._settings = database, settings

    def add_url(self, url: str, *, seen: Collection[int] = ()) -> ImportResult:
        """Store the forms on one page of the web. It never reads a file, and follows no link."""
        try:
            html, final_url = Fetcher(self._settings).fetch(url)
        except FetchError as error:
            missing = dict.fromkeys((url, error.missing)) if error.missing else ()
            gone = [saved for page in missing for saved in save_page(self._database, page, [])]
            return ImportResult(scrub(url), tuple(gone), _with_losses(scrub(str(error)), gone))
        return self.add_html(html, final_url, source=scrub(url), moved_from=[url], seen=seen)

    def add_file(
        self, path: Path, url: str | None = None, *, seen: Collection[int] = ()
    ) -> ImportResult:
        """Store the forms of a saved page. `url` is where it came from."""
        try:
            html = _read_text(path)
        except VidasError as error:
            return ImportResult(str(path), error=str(error))
        return self.add_html(html, url or path.resolve().as_uri(), source=str(path), seen=seen)

    def add_html(
        self,
        html: str,
        url: str,
        *,
        source: str | None = None,
        moved_from: Sequence[str] = (),
        seen: Collection[int] = (),
    ) -> ImportResult:
        """Store the forms in the HTML of the page at `url`. Messages call it `source`."""
        source = source or scrub(url)
        try:
            forms = _detect(html, url, source)
        except VidasError as error:
            return ImportResult(source, error=str(error))
        saved = save_page(self._database, url, forms, moved_from=moved_from, just_seen=seen)
        problem = None if forms else _with_losses(_no_form(source), saved)
        return ImportResult(source, tuple(saved), problem, clean(url))


def pages_to_add(arguments: Sequence[str]) -> list[str | Path | ImportResult]:
    """Return each URL and saved page that the arguments name, and an error for anything else.

    Folders and lists of URLs are opened.
    """
    found: list[str | Path | ImportResult] = []
    for argument in arguments:
        try:
            found += _expand(argument)
        except VidasError as error:
            found.append(ImportResult(argument, error=str(error)))
    return list(dict.fromkeys(found))


def query_forms(argument: str, settings: BaseSettings) -> list[Form]:
    """Return the forms to search by: those of a URL, a file or some HTML, or one written form."""
    if os.path.exists(argument) and not os.path.isdir(argument):
        path = Path(argument)
        text = _read_text(path)
        is_page = _is_saved_page(path) if path.is_file() else _TAG.search(text)
        if is_page:
            return _forms_with_fields(text, path.resolve().as_uri(), argument)
        if text.lstrip().startswith(("{", "[")):
            raise VidasError(
                f"{argument} is neither HTML nor a written form. "
                "Put one field's label on each line."
            )
        return [written_form([text])]
    if _TAG.search(argument):
        return _forms_with_fields(argument, "", "That HTML")
    if typed_url(argument) or _FILE_NAME_OR_URL.fullmatch(argument):
        return fetch_forms(_url(argument), settings)
    return [written_form([argument])]


def fetch_forms(url: str, settings: BaseSettings) -> list[Form]:
    """Return the forms on one page of the web. Raises `VidasError` if there are none."""
    html, final_url = Fetcher(settings).fetch(url)
    return _forms_with_fields(html, final_url, scrub(url))


def written_form(texts: Iterable[str]) -> Form:
    """Return a form from labels that lines, commas or semicolons part. A colon starts the values.

    >>> form = written_form(["From, To, Class: Economy | First"])
    >>> [(field.label, field.values) for field in form.fields]
    [('From', ()), ('To', ()), ('Class', ('Economy', 'First'))]
    """
    fields: list[Field] = []
    for line in re.sub("[;；]", "\n", "\n".join(texts)).splitlines():
        head, tail = [*_VALUES_START.split(line, maxsplit=1), ""][:2]
        if labels := _split(head, _COMMA):
            values = _split(tail, "[|]" if "|" in tail else _COMMA)
            for label, own in zip(labels, [()] * (len(labels) - 1) + [values], strict=True):
                kind = "select" if own else usual_kind(label)
                control = Control(kind=kind, label=label, values=own, position=len(fields))
                fields.append(Field(kind=kind, label=label, values=own, controls=(control,)))
    if not fields:
        raise VidasError(
            "There is nothing to search for. "
            "Give the labels of one or more fields, such as: From, To"
        )
    controls = tuple(field.controls[0] for field in fields)
    return Form(has_tag=False, controls=controls, fields=tuple(fields))


def _split(text: str, separator: str) -> tuple[str, ...]:
    return tuple(part.strip().strip('"') for part in re.split(separator, text) if normalize(part))


def _expand(argument: str) -> Sequence[str | Path | ImportResult]:
    if not os.path.exists(argument):
        return [_url(argument)]
    if (path := Path(argument)).is_dir():
        pages = sorted(page for page in path.glob("*") if page.suffix.lower() in _PAGE_SUFFIXES)
        if not pages:
            raise VidasError(f"The folder {argument} holds no .html file.")
        return pages
    # A pipe can be read only once, and is taken for a list.
    if path.is_file() and _is_saved_page(path):
        return [path]
    listed = read_url_list(path)
    # Any text has a word or two with a dot in it, which must not be fetched.
    if len(listed.problems) > max(len(listed.urls), _FEW_BAD_LINES):
        raise VidasError(
            f"{argument} is not a list of URLs: most of its lines have none. Put one on each line."
        )
    return [*(ImportResult(argument, error=problem) for problem in listed.problems), *listed.urls]


def _url(argument: str) -> str:
    if not (url := typed_url(argument)):
        raise VidasError(f"{argument[:200]!r} is neither a file nor an http:// or https:// URL.")
    return url


def _read_text(path: Path) -> str:
    text = decode(read_bytes(path, MAX_PAGE_BYTES))
    if text.startswith("%PDF") or text[:1000].count("\0") > 3:
        raise VidasError(f"{path} is not HTML or text. Save the page from a browser as HTML.")
    if _WEB_ARCHIVE.search(text[:5000]):
        raise VidasError(f"{path} is a web archive. Save the page from a browser as HTML only.")
    return text


def _is_saved_page(path: Path) -> bool:
    """Return whether a file is a page. A list of URLs or of fields may have a tag in it too."""
    if path.suffix.lower() in _PAGE_SUFFIXES:
        return True
    text = _read_text(path)
    return text.lstrip().startswith("<") and bool(_TAG.search(text))


def _detect(html: str, url: str, source: str) -> list[Form]:
    if not _TAG.search(html):
        raise VidasError(f"{source} is {'not HTML' if html.strip() else 'empty'}.")
    try:
        return detect_forms(html, url)
    except VidasError as error:
        raise VidasError(f"{source}: {error}") from None


def _forms_with_fields(html: str, url: str, source: str) -> list[Form]:
    if not (forms := [form for form in _detect(html, url, source) if form.fields]):
        raise VidasError(_no_form(source))
    return forms


def _with_losses(message: str, gone: Sequence[SavedForm]) -> str:
    """Return why a page gave no form, and which stored forms are gone with that."""
    ids = ", ".join(str(each.id) for each in gone)
    if len(gone) > 1:
        return f"{message} The stored forms {ids} are now gone."
    return f"{message} The stored form {ids} is now gone." if gone else message


def _no_form(source: str) -> str:
    return (
        f"{source} has no form. If a script draws one, save the page from a browser and give "
        "`vidas forms` that file."
    )
