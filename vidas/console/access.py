"""Who may use the console, from where, and what a browser may do with its answers."""

from __future__ import annotations

import hmac
import secrets
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import urlsplit

from flask import Blueprint, Response, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import BadRequest, Forbidden, Unauthorized

from vidas.console.arguments import is_api_request, local_path, return_path

_POLICY = (
    "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; frame-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
#: For a scraped page. It holds even if the page is opened outside its frame.
STORED_PAGE_POLICY = (
    "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'none'; "
    "base-uri 'none'; frame-ancestors 'self'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    # With "no-referrer", a browser would send "Origin: null" along with the console's own forms.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
}
_OWN_NAMES = ("localhost", "127.0.0.1", "::1")


@dataclass(frozen=True, slots=True)
class Access:
    """The token that the console asks for, and the host names that it answers to."""

    #: With none, whoever reaches the port under one of this machine's own names is let in.
    token: str | None = None
    #: The other names that the console goes by.
    names: Collection[str] = ()

    def allows_host(self, host: str) -> bool:
        """Return whether the console answers to this value of the Host header."""
        with suppress(ValueError):  # The header is malformed, or is not an IP address.
            name = urlsplit(f"//{host}").hostname or ""
            if name in _OWN_NAMES or name in self.names:
                return True
            # Another site can point a name of its own at this machine, but not a bare IP address.
            ip_address(name)
            return self.token is not None
        return False

    def accepts(self, token: str) -> bool:
        """Return whether `token` is the console's."""
        given = token.strip().encode()
        return self.token is not None and hmac.compare_digest(self.token.encode(), given)


def access_blueprint(access: Access) -> Blueprint:
    """Return the blueprint that checks every request, and signs browsers in and out."""
    blueprint = Blueprint("access", __name__)
    # A cookie alone would go on working after Sign out, for whoever had copied it.
    signed_in: set[str] = set()

    @blueprint.before_app_request
    def admit() -> ResponseReturnValue | None:
        """Return None if the request may go on, or else ask for the token."""
        if not access.allows_host(request.host):
            raise BadRequest(
                "The console does not go by this host name. "
                "If it should, start it with --allow-host NAME."
            )
        if request.method not in ("GET", "HEAD"):
            refuse_other_sites()
        if (
            access.token is None
            or request.endpoint in ("static", "access.sign_in")
            or session.get("id") in signed_in
        ):
            return None
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() == "bearer" and access.accepts(token):
            return None
        if is_api_request():
            raise Unauthorized(
                "Sign in, or send the console's token as `Authorization: Bearer TOKEN`.",
                www_authenticate=WWWAuthenticate("bearer"),
            )
        # A button may be pressed on a page that was opened before the console was restarted.
        back = request.full_path.rstrip("?") if request.method == "GET" else return_path()
        return render_template("sign_in.html", back=back), 401

    @blueprint.post("/sign-in")
    def sign_in() -> ResponseReturnValue:
        """Start a session if the form holds the right token."""
        back = local_path(request.form.get("back"))
        if not access.accepts(request.form.get("token", "")):
            return render_template("sign_in.html", back=back, is_wrong=True), 401
        session["id"] = secrets.token_hex(16)
        signed_in.add(session["id"])
        return redirect(back, 303)

    @blueprint.post("/sign-out")
    def sign_out() -> ResponseReturnValue:
        """End the session."""
        signed_in.discard(session.get("id", ""))
        session.clear()
        return redirect(url_for("spiders.overview"), 303)

    @blueprint.after_app_request
    def add_security_headers(response: Response) -> Response:
        """Add the headers that limit what a browser does with the response."""
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    return blueprint


def refuse_other_sites() -> None:
    """Raise `Forbidden` if another site, or another port, caused the request."""
    # A browser sets these headers, and no page can forge them.
    site = request.headers.get("Sec-Fetch-Site")
    source = request.headers.get("Origin") or request.headers.get("Referer")
    if site:
        is_own = site in ("same-origin", "none")
    elif source:
        _, _, host_and_path = source.lower().partition("://")
        is_own = host_and_path.partition("/")[0] == request.host.lower()
    else:  # A browser sends one with every POST, so this is a script, and scripts have the API.
        is_own = request.method in ("GET", "HEAD") or is_api_request()
    if not is_own:
        raise Forbidden(
            "This request does not come from the console's own pages. "
            "Scripts can use the API, under /api."
        )
