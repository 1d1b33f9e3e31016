"""Putting the application together."""

from __future__ import annotations

import secrets
import zlib
from urllib.parse import quote

from flask import Flask, Response, flash, redirect, render_template, request
from flask.typing import ResponseReturnValue
from scrapy.settings import BaseSettings
from werkzeug.exceptions import BadRequest, HTTPException, NotFound, ServiceUnavailable
from werkzeug.routing import BaseConverter, IntegerConverter, Map

from vidas.console import api, decisions, filters, forms, incidents, metrics, spiders
from vidas.console.arguments import LARGEST, here, is_for_programs, way_back
from vidas.console.guards import Access, guards
from vidas.console.office import Office
from vidas.errors import NotFoundError, VidasError
from vidas.store.database import Database, NoStoreError, StoreError
from vidas.words import shorten

MAX_BODY_BYTES = 256_000
_SECTIONS = (
    ("Spiders", "spiders.overview"),
    ("Incidents", "incidents.listing"),
    ("Forms", "forms.listing"),
)


class _Id(IntegerConverter):
    regex = "[0-9]{1,10}"

    def __init__(self, map: Map) -> None:
        super().__init__(map, min=1, max=LARGEST)


class _Name(BaseConverter):
    """Any text. A browser would resolve a name of ``..``, so one that ends in a dot or a slash gets one slash more."""

    regex = "(?s:.+)"
    part_isolating = False

    def to_url(self, value: str) -> str:
        return quote(f"{value}/" if value.endswith((".", "/")) else value, safe="")

    def to_python(self, value: str) -> str:
        return value.removesuffix("/")


class _Response(Response):
    def set_data(self, value: bytes | str) -> None:
        """Scraped text can hold half of a surrogate pair, which UTF-8 cannot."""
        super().set_data(value.encode(errors="replace") if isinstance(value, str) else value)


def create_app(database: Database, settings: BaseSettings, access: Access) -> Flask:
    app = Flask(__package__)
    app.config.update(
        MAX_CONTENT_LENGTH=MAX_BODY_BYTES,
        SECRET_KEY=secrets.token_bytes(32),
        # Consoles on several ports of one host share their cookies.
        SESSION_COOKIE_NAME=f"vidas-{zlib.crc32(ascii(database.name).encode()):x}",
        SESSION_COOKIE_SAMESITE="Lax",
    )
    app.extensions["vidas"] = Office(database, settings)
    app.response_class = _Response
    app.url_map.converters.update(id=_Id, name=_Name)
    app.url_map.merge_slashes = False
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.filters.update(filters.FILTERS)
    app.jinja_env.globals.update(here=here, sections=_SECTIONS)
    app.register_blueprint(guards(access))
    for module in (spiders, incidents, forms, decisions, api, metrics):
        app.register_blueprint(module.blueprint)
    app.register_error_handler(VidasError, _explain)
    app.register_error_handler(HTTPException, _refuse)
    return app


def _explain(error: VidasError) -> ResponseReturnValue:
    """A decision that cannot be made leads back to its page, which says why."""
    if request.method == "POST" and not is_for_programs():
        flash(shorten(error, 600), "bad")
        return redirect(way_back(), 303)
    if isinstance(error, NoStoreError) and not is_for_programs():
        return render_template(
            "error.html", heading="No spider has run yet", message=str(error), is_new=True
        )
    kinds = ((NotFoundError, NotFound), (StoreError, ServiceUnavailable))
    return _refuse(
        next((http for own, http in kinds if isinstance(error, own)), BadRequest)(str(error))
    )


def _refuse(error: HTTPException) -> ResponseReturnValue:
    headers = [(name, value) for name, value in error.get_headers() if name != "Content-Type"]
    message = (
        "The console has nothing at this address."
        if error.description == NotFound.description
        else None
    )
    message = message or error.description
    if is_for_programs():
        return {"error": message}, error.code or 500, headers
    heading = "That cannot be done" if isinstance(error, BadRequest) else error.name.capitalize()
    return (
        render_template("error.html", heading=heading, message=message),
        error.code or 500,
        headers,
    )
