"""Puts the Flask application together, turns errors into responses, and serves it on a port."""

from __future__ import annotations

import logging
import secrets
import socket
import zlib
from collections.abc import Sequence
from urllib.parse import quote

from flask import Flask, Response, flash, redirect, render_template, request
from flask.typing import ResponseReturnValue
from scrapy.settings import BaseSettings
from waitress.server import create_server
from werkzeug.exceptions import BadRequest, HTTPException, NotFound, ServiceUnavailable
from werkzeug.routing import BaseConverter, IntegerConverter, Map

from vidas.console import api, decisions, forms, incidents, metrics, spiders, template_filters
from vidas.console.access import Access, access_blueprint
from vidas.console.arguments import LARGEST, is_api_request, return_path, url_with
from vidas.console.services import Services
from vidas.errors import NotFoundError, VidasError
from vidas.settings import read_setting
from vidas.store.database import Database, NoStoreError, StoreError
from vidas.words import shorten

LOOPBACK = "127.0.0.1"
_SHORTEST_TOKEN = 16
_MAX_BODY_BYTES = 256_000
_SECTIONS = (
    ("Spiders", "spiders.overview"),
    ("Incidents", "incidents.listing"),
    ("Forms", "forms.listing"),
)


class _Id(IntegerConverter):
    """Matches a record's id in a URL."""

    regex = "[0-9]{1,10}"

    def __init__(self, map: Map) -> None:
        super().__init__(map, min=1, max=LARGEST)


class _Name(BaseConverter):
    """Matches any text in a URL.

    A browser would resolve a name of ``..``, so a name that ends in a dot or a slash gets one
    slash more.
    """

    regex = "(?s:.+)"
    part_isolating = False

    def to_url(self, value: str) -> str:
        """Return the name as a part of a URL."""
        return quote(f"{value}/" if value.endswith((".", "/")) else value, safe="")

    def to_python(self, value: str) -> str:
        """Return the name that a part of a URL stands for."""
        return value.removesuffix("/")


class _Response(Response):
    """A response that can hold any scraped text."""

    def set_data(self, value: bytes | str) -> None:
        """Set the body, replacing any half of a surrogate pair, which UTF-8 cannot hold."""
        super().set_data(value.encode(errors="replace") if isinstance(value, str) else value)


def create_app(database: Database, settings: BaseSettings, access: Access) -> Flask:
    """Return the console as a WSGI application."""
    app = Flask(__package__)
    app.config.update(
        MAX_CONTENT_LENGTH=_MAX_BODY_BYTES,
        SECRET_KEY=secrets.token_bytes(32),
        # Consoles on several ports of one host share their cookies.
        SESSION_COOKIE_NAME=f"vidas-{zlib.crc32(ascii(database.name).encode()):x}",
        SESSION_COOKIE_SAMESITE="Lax",
    )
    app.extensions["vidas"] = Services(database, settings)
    app.response_class = _Response
    app.url_map.converters.update(id=_Id, name=_Name)
    app.url_map.merge_slashes = False
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.filters.update(template_filters.FILTERS)
    app.jinja_env.globals.update(url_with=url_with, sections=_SECTIONS)
    app.register_blueprint(access_blueprint(access))
    for module in (spiders, incidents, forms, decisions, api, metrics):
        app.register_blueprint(module.blueprint)
    app.register_error_handler(VidasError, _handle_vidas_error)
    app.register_error_handler(HTTPException, _handle_http_error)
    return app


def _handle_vidas_error(error: VidasError) -> ResponseReturnValue:
    # A decision that cannot be made leads back to its page, which says why.
    if request.method == "POST" and not is_api_request():
        flash(shorten(error, 600), "bad")
        return redirect(return_path(), 303)
    if isinstance(error, NoStoreError) and not is_api_request():
        return render_template(
            "error.html", heading="No spider has run yet", message=str(error), is_new=True
        )
    if isinstance(error, NotFoundError):
        return _handle_http_error(NotFound(str(error)))
    refusal = ServiceUnavailable if isinstance(error, StoreError) else BadRequest
    return _handle_http_error(refusal(str(error)))


def _handle_http_error(error: HTTPException) -> ResponseReturnValue:
    headers = [(name, value) for name, value in error.get_headers() if name != "Content-Type"]
    status, message = error.code or 500, error.description
    if message == NotFound.description:
        message = "The console has nothing at this URL."
    if is_api_request():
        return {"error": message}, status, headers
    heading = "That cannot be done" if isinstance(error, BadRequest) else error.name.capitalize()
    return render_template("error.html", heading=heading, message=message), status, headers


class Server:
    """Takes a port, or any free one for 0, and serves the console on it once it is run."""

    def __init__(
        self,
        database: Database,
        settings: BaseSettings,
        port: int,
        host: str = LOOPBACK,
        names: Sequence[str] = (),
    ) -> None:
        token = _read_token(settings)
        if token is None and (host != LOOPBACK or names):
            raise VidasError(
                f"Others could reach the console at {names[0] if names else host}, "
                "so it needs a token. Set VIDAS_CONSOLE_TOKEN to a secret, "
                "such as the output of `openssl rand -hex 24`."
            )
        app = create_app(
            database, settings, Access(token, [name.lower() for name in (host, *names)])
        )
        try:
            family = socket.AF_INET6 if ":" in host else socket.AF_INET
            listener = socket.create_server((host, port), family=family)
        except (OSError, TypeError) as error:  # TypeError is for a name that cannot be encoded.
            cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
            raise VidasError(
                f"Cannot listen on port {port} of {host}: {cause}. Choose another with --port."
            ) from None
        # A page and its frames arrive together, which waitress would report as a queue.
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        self._server = create_server(
            app, sockets=[listener], threads=8, max_request_body_size=2 * _MAX_BODY_BYTES
        )
        url_host = f"[{host}]" if ":" in host else host
        self.url = f"http://{url_host}:{listener.getsockname()[1]}/"

    def run(self) -> None:
        """Serve until Ctrl-C."""
        self._server.run()


def _read_token(settings: BaseSettings) -> str | None:
    token = read_setting(
        settings, "VIDAS_CONSOLE_TOKEN", lambda value: str(value).strip(), None, "a secret"
    )
    if token is not None and not (
        len(token) >= _SHORTEST_TOKEN and token.isascii() and token.isprintable()
    ):
        raise VidasError(
            f"VIDAS_CONSOLE_TOKEN needs {_SHORTEST_TOKEN} or more characters, "
            "all of them plain ASCII."
        )
    return token
