"""A proxy on loopback that speaks TLS, and passes the bytes on to a plain server."""

import select
import socket
import socketserver
import ssl
import threading
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

import trustme


class _Relay(socketserver.BaseRequestHandler):
    def handle(self):
        with (
            suppress(OSError),
            self.server.context.wrap_socket(self.request, server_side=True) as outer,
            socket.create_connection(("127.0.0.1", self.server.inner_port)) as inner,
        ):
            while True:
                (source, *_), _, _ = select.select([outer, inner], [], [])
                # A read of this size takes a whole TLS record, so none is left unseen by `select`.
                if not (data := source.recv(65536)):
                    return
                (inner if source is outer else outer).sendall(data)


@contextmanager
def tls_proxy(url, authority_file):
    """Yield the HTTPS URL of the server at `url`, and write the certificate that vouches for it."""
    authority = trustme.CA()
    authority.cert_pem.write_to_path(authority_file)
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Relay) as server:
        server.daemon_threads, server.block_on_close = True, False
        server.inner_port = urlsplit(url).port
        server.context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert("127.0.0.1").configure_cert(server.context)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"https://127.0.0.1:{server.server_address[1]}"
        server.shutdown()
