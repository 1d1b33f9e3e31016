"""Listening on a port."""

from __future__ import annotations

import logging
import socket
from collections.abc import Sequence

from scrapy.settings import BaseSettings
from waitress.server import create_server

from vidas.console.app import MAX_BODY_BYTES, create_app
from vidas.console.guards import Access
from vidas.errors import VidasError
from vidas.settings import read_setting
from vidas.store.database import Database

LOOPBACK = "127.0.0.1"
_SHORTEST_TOKEN = 16


class Server:
    def __init__(
        self,
        database: Database,
        settings: BaseSettings,
        port: int,
        host: str = LOOPBACK,
        names: Sequence[str] = (),
    ) -> None:
        """Take the port, or any free one for 0. Requests wait until `run`."""
        token = _read_token(settings)
        if token is None and (host != LOOPBACK or names):
            raise VidasError(
                f"Others could reach the console at {names[0] if names else host}, so it needs a token. Set "
                "VIDAS_CONSOLE_TOKEN to a secret, such as the output of `openssl rand -hex 24`."
            )
        app = create_app(
            database, settings, Access(token, [name.lower() for name in (host, *names)])
        )
        try:
            family = socket.AF_INET6 if ":" in host else socket.AF_INET
            listener = socket.create_server((host, port), family=family)
        except (
            OSError,
            TypeError,
        ) as error:  # The latter is for a host name that cannot be encoded.
            cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
            raise VidasError(
                f"Cannot listen on port {port} of {host}: {cause}. Choose another with --port."
            ) from None
        # A page and its frames arrive together, which waitress would report as a queue.
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        self._server = create_server(
            app, sockets=[listener], threads=8, max_request_body_size=2 * MAX_BODY_BYTES
        )
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/"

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
            f"VIDAS_CONSOLE_TOKEN needs {_SHORTEST_TOKEN} or more characters, all of them plain ASCII."
        )
    return token
