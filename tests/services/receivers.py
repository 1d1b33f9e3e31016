"""A webhook and a mail server, on loopback."""

import email
import email.policy
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import StreamRequestHandler, ThreadingTCPServer

SECRET = "s3cr3tT0ken"


class Hook(ThreadingHTTPServer):
    """Keeps what it answered with 200.

    `status` may be a function of the payload. None makes it hang.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Post)
        self.status, self.tries, self.received, self.release = 200, 0, [], threading.Event()
        self.host = f"127.0.0.1:{self.server_port}"
        self.address = f"json://ann:{SECRET}@{self.host}/hook/{SECRET}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    @property
    def titles(self):
        return [payload["title"].removeprefix("[vidas] ") for payload in self.received]

    def handle_error(self, request, client_address):
        """A sender that is cut off hangs up."""


class _Post(BaseHTTPRequestHandler):
    def do_POST(self):
        hook, payload = (
            self.server,
            json.loads(self.rfile.read(int(self.headers["Content-Length"]))),
        )
        hook.tries += 1
        status = hook.status(payload) if callable(hook.status) else hook.status
        if status is None:
            hook.release.wait()
            return
        if status == 200:
            hook.received.append(payload)
        self.send_response(status)
        self.send_header("Content-Length", "2")
        self.end_headers()
        self.wfile.write(b"ok")

    def log_message(self, *args):
        pass


class Mailbox(ThreadingTCPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Smtp)
        self.received = []
        server = f"127.0.0.1:{self.server_address[1]}"
        self.address = f"mailto://ann:{SECRET}@{server}?smtp=127.0.0.1&from=vidas@example.com&to=ops@example.com"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()


class _Smtp(StreamRequestHandler):
    def handle(self):
        replies = {
            b"EHLO": b"250-here\r\n250 AUTH PLAIN",
            b"AUTH": b"235 ok",
            b"DATA": b"354 ok",
            b"QUIT": b"221 ok",
        }
        self.wfile.write(b"220 here\r\n")
        for line in self.rfile:
            self.wfile.write(replies.get(verb := line[:4].upper(), b"250 ok") + b"\r\n")
            if verb == b"DATA":
                data = b"".join(iter(self.rfile.readline, b".\r\n"))
                self.server.received.append(
                    email.message_from_bytes(data, policy=email.policy.default)
                )
                self.wfile.write(b"250 ok\r\n")
