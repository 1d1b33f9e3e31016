"""The loopback server that answers with a scenario's `site` function."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass(frozen=True)
class Request:
    """A request as the server received it."""

    method: str
    path: str
    query: dict
    form: dict
    body: str = field(compare=False)
    cookie: str = field(compare=False)
    #: As in the Host header: 127.0.0.1:PORT, or localhost:PORT for a site that has moved.
    host: str = field(compare=False)


class Server(ThreadingHTTPServer):
    """Serves the current `version` of a site, and keeps the `requests`."""

    request_queue_size = 128

    def __init__(self, site):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.site = site
        self.lock = threading.Lock()
        self.version = None
        self.requests = []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def server_close(self):
        self.shutdown()
        super().server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        url = urlsplit(self.path)
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        request = Request(
            method=self.command,
            path=url.path,
            query=dict(parse_qsl(url.query)),
            form=dict(parse_qsl(sent)),
            body=sent,
            cookie=self.headers.get("Cookie", ""),
            host=self.headers["Host"],
        )
        with self.server.lock:
            self.server.requests.append(request)
            reply = self.server.site(self.server.version, request)
        if reply is None:
            reply = 404, {}, ""
        status, headers, body = reply if isinstance(reply, tuple) else (200, {}, reply)
        kind = "text/html; charset=utf-8"
        if isinstance(body, dict | list):
            kind, body = "application/json", json.dumps(body)
        elif isinstance(body, str) and body.startswith("<?xml"):
            kind = "application/xml"
        body = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        for name, value in {"Content-Type": kind, "Content-Length": len(body), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, *args):
        pass
