"""Who may use the console, from where, and what a browser may do with its answers."""

from __future__ import annotations

import hmac
from collections.abc import Collection
from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import urlsplit

from flask import Blueprint, Response, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import BadRequest, Forbidden, Unauthorized

from vidas.console.arguments import is_for_programs, local_path

POLICY = (
    "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; frame-src 'self'; form-action 'self'; "
    "base-uri 'none'; frame-ancestors 'none'"
)
#: For a scraped page. It holds even if the page is opened outside its frame.
STORED_PAGE_POLICY = (
    "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'none'; base-uri 'none'; "
    "frame-ancestors 'self'"
)
_HEADERS = {
    "Content-Security-Policy": POLICY,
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
    #: With none, whoever reaches the port under one of this machine's own names is let in.
    token: str | None = None
    #: The other names that the console goes by.
    names: Collection[str] = ()

    def knows(self, name: str) -> bool:
        """Another site can point a name of its own at this machine. It cannot do so with a bare IP address."""
        return (
            name in _OWN_NAMES
            or name in self.names
            or (self.token is not None and _is_ip_address(name))
        )

    def opens_with(self, token: str) -> bool:
        return self.token is not None and hmac.compare_digest(
            self.token.encode(), token.strip().encode()
        )


def guards(access: Access) -> Blueprint:
    blueprint = Blueprint("guards", __name__)

    @blueprint.before_app_request
    def admit() -> ResponseReturnValue | None:
        _check_host(access)
        if request.method not in ("GET", "HEAD"):
            refuse_other_sites()
        if (
            access.token is None
            or request.endpoint in ("static", "guards.sign_in")
            or session.get("signed_in")
        ):
            return None
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() == "bearer" and access.opens_with(token):
            return None
        if is_for_programs() or request.method != "GET":
            raise Unauthorized(
                "Sign in, or send the console's token as `Authorization: Bearer TOKEN`.",
                www_authenticate=WWWAuthenticate("bearer"),
            )
        return render_template("sign_in.html", back=request.full_path.rstrip("?")), 401

    @blueprint.post("/sign-in")
    def sign_in() -> ResponseReturnValue:
        back = local_path(request.form.get("back"))
        if not access.opens_with(request.form.get("token", "")):
            return render_template("sign_in.html", back=back, is_wrong=True), 401
        session["signed_in"] = True
        return redirect(back, 303)

    @blueprint.post("/sign-out")
    def sign_out() -> ResponseReturnValue:
        session.clear()
        return redirect(url_for("spiders.overview"), 303)

    @blueprint.after_app_request
    def instruct_browser(response: Response) -> Response:
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    return blueprint


def refuse_other_sites() -> None:
    """Go by the headers that a browser sets and no page can forge. Another port is another site."""
    site = request.headers.get("Sec-Fetch-Site")
    source = request.headers.get("Origin") or request.headers.get("Referer")
    if site:
        is_own = site in ("same-origin", "none")
    elif source:
        is_own = source.lower().partition("://")[2].partition("/")[0] == request.host.lower()
    else:  # A browser sends one of these with every POST, so this is a script, and scripts have the API.
        is_own = request.method in ("GET", "HEAD") or is_for_programs()
    if not is_own:
        raise Forbidden(
            "This request does not come from the console's own pages. Scripts can use the API, under /api."
        )


def _check_host(access: Access) -> None:
    try:
        name = urlsplit(f"//{request.host}").hostname or ""
    except ValueError:
        name = ""
    if not access.knows(name):
        raise BadRequest(
            "The console does not go by this host name. If it should, start it with --allow-host NAME."
        )


def _is_ip_address(name: str) -> bool:
    try:
        ip_address(name)
    except ValueError:
        return False
    return True
