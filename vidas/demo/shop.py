"""A bookshop with two designs, and an API with two shapes.

To serve one for `scrapy crawl books`: ``python -m vidas.demo.shop [new]``.
"""

from __future__ import annotations

import json
import random
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import product

_PER_PAGE = 12


def _invent_books() -> list[dict[str, str]]:
    chance = random.Random(7)
    kinds = ("Silent", "Last", "Paper", "Winter", "Borrowed", "Hollow")
    things = ("Harbour", "Atlas", "Orchard", "Signal", "Garden", "Tide")
    first = ("Ana", "Bram", "Chidi", "Dora", "Emil", "Farah")
    last = ("Lind", "Okoro", "Reyes", "Sato", "Varga")
    titles = [f"The {kind} {thing}" for kind, thing in product(kinds, things)]
    return [
        {
            "title": title,
            "author": f"{chance.choice(first)} {chance.choice(last)}",
            "price": f"€{chance.randint(6, 40)}.{chance.choice((50, 90, 99))}",
            "year": str(chance.randint(1985, 2024)),
            "pages": str(chance.randint(120, 640)),
        }
        for title in chance.sample(titles, len(titles))
    ]


BOOKS = _invent_books()

_OLD = {
    "style": """
        body { margin: 0; padding: 0 24px; background: #fbf6ea; font: 15px/1.5 Georgia, serif }
        a { color: #7a3410 }
        #top { display: flex; justify-content: space-between; padding: 12px 0;
            border-bottom: 3px double #b9a57c }
        h1 { margin: 12px 0 0; font-size: 24px }
        p, ul { margin: 6px 0 }
        footer { margin-top: 12px; color: #776c55; font-size: 13px }""",
    "list": '<ul class="books">{rows}</ul>{pager}',
    "row": '<li><a class="book" href="/book/{number}">{title}</a></li>',
    "pager": '<a class="next" href="/page/{number}">Next</a>',
    "book": (
        '<div class="product"><h1>{title}</h1>\n'
        '<p class="byline">by <a class="author" href="/authors">{author}</a></p>'
        '<p class="price">{price}</p>\n'
        '<ul class="facts"><li><b>Year</b> <span>{year}</span></li>'
        "<li><b>Pages</b> <span>{pages}</span></li></ul>\n</div>"
    ),
}
# Every class is new. The facts have changed places, so the year's query still finds a number.
_NEW = {
    "style": """
        body { margin: 0; font: 15px/1.5 sans-serif }
        a { color: #0d5560 }
        h2, h3 { margin: 0 }
        #top { display: flex; justify-content: space-between; padding: 12px 24px;
            background: #0d3b44 }
        #top a { color: #fff }
        main, section, nav, footer { padding: 12px 24px }
        footer { color: #667; font-size: 13px }
        main, section { display: grid; grid-template-columns: 1fr auto; gap: 12px }
        h3 { font-size: 15px }
        aside { display: grid; padding: 10px 16px; border-radius: 8px; background: #eef4f5 }
        strong { font-size: 22px }
        .facts { display: flex; gap: 24px; margin: 0; padding: 0; list-style: none }""",
    "list": '<section class="grid">{rows}</section><nav>{pager}</nav>',
    "row": '<article class="card"><h3><a href="/book/{number}">{title}</a></h3></article>',
    "pager": '<a rel="next" href="/page/{number}">More books</a>',
    "book": (
        '<main><header><h2 class="book-title">{title}</h2>'
        '<span class="book-author">{author}</span></header>\n'
        '<aside><strong class="price-now">{price}</strong><small>Delivery €2.50</small></aside>\n'
        '<ul class="facts"><li><b>Pages</b> <span>{pages}</span></li>'
        "<li><b>Year</b> <span>{year}</span></li></ul>\n</main>"
    ),
}
_FRAME = """<!doctype html><html><head><meta charset="utf-8"><title>Corner Books</title>
    <style>{}</style></head><body>
    <div id="top"><a href="/page/1">Corner Books</a> <a href="/logout">Log out</a></div>{}
    <footer>Open every day but Monday</footer></body></html>"""


def render(path: str, *, is_redesigned: bool) -> str | None:
    """Return the page at `path`, or None if there is none."""
    design = _NEW if is_redesigned else _OLD
    kind, _, digits = path.strip("/").partition("/")
    number = int(digits) if digits.isdecimal() else 0
    if kind == "api" and 1 <= number <= len(BOOKS) / _PER_PAGE:
        return json.dumps(_reply(number, is_redesigned=is_redesigned))
    if kind == "book" and 1 <= number <= len(BOOKS):
        return _FRAME.format(design["style"], design["book"].format(**BOOKS[number - 1]))
    if kind != "page" or not 1 <= number <= len(BOOKS) / _PER_PAGE:
        return None
    shown = list(enumerate(BOOKS, 1))[(number - 1) * _PER_PAGE : number * _PER_PAGE]
    rows = "".join(design["row"].format(number=n, title=book["title"]) for n, book in shown)
    pager = design["pager"].format(number=number + 1) if number * _PER_PAGE < len(BOOKS) else ""
    return _FRAME.format(design["style"], design["list"].format(rows=rows, pager=pager))


def _reply(number: int, *, is_redesigned: bool) -> dict[str, object]:
    books = BOOKS[(number - 1) * _PER_PAGE : number * _PER_PAGE]
    link = f"/api/{number + 1}" if number * _PER_PAGE < len(BOOKS) else None
    if not is_redesigned:
        return {"books": books, "next": link}
    records = [
        {key: value for key, value in book.items() if key != "price"}
        | {"offer": {"amount": book["price"], "delivery": "€2.50"}}
        for book in books
    ]
    return {"books": records, "links": {"first": "/api/1", "next": link}}


class Shop(ThreadingHTTPServer):
    """The shop's server. Set `is_redesigned` to change its design."""

    request_queue_size = 64
    is_redesigned = False

    @property
    def url(self) -> str:
        """Return the URL of the list's first page."""
        return f"http://127.0.0.1:{self.server_port}/page/1"

    @property
    def api_url(self) -> str:
        """Return the URL of the API's first reply."""
        return f"http://127.0.0.1:{self.server_port}/api/1"


class _Handler(BaseHTTPRequestHandler):
    """Answers one request to the shop."""

    server: Shop

    def do_GET(self) -> None:
        """Send the page, or a 404."""
        page = render(self.path, is_redesigned=self.server.is_redesigned)
        body = (page or "Not found").encode()
        self.send_response(200 if page else 404)
        kind = "application/json" if body.startswith(b"{") else "text/html; charset=utf-8"
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """Log nothing."""


@contextmanager
def serve(port: int = 0) -> Iterator[Shop]:
    """Serve the shop on loopback, in a thread, for the length of a `with` block."""
    with Shop(("127.0.0.1", port), _Handler) as shop:
        threading.Thread(target=shop.serve_forever, daemon=True).start()
        try:
            yield shop
        finally:
            shop.shutdown()


if __name__ == "__main__":
    with serve(8765) as running, suppress(KeyboardInterrupt):
        running.is_redesigned = "new" in sys.argv[1:]
        print(f"Serving {running.url}; Ctrl-C stops it.", flush=True)
        threading.Event().wait()
