"""A loopback server that gives what a test tells it to, and misbehaves in named ways.

A route is text, bytes, a `Reply`, or a function from the request to one of those.
"""

import contextlib
import gzip
import itertools
import threading
from collections.abc import Iterable
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import brotli

PATIENCE = 20  # seconds, after which a held reply goes out anyway


@dataclass
class Reply:
    body: str | bytes | Iterable[bytes] = b""  # an iterable is sent with no length, until it or the client ends
    status: int = 200
    headers: dict = field(default_factory=dict)
    after: threading.Event | None = None  # held back until this is set


@dataclass
class Seen:
    method: str
    path: str
    headers: Message
    body: bytes


def redirect(location, status=302, **headers):
    return Reply(status=status, headers={"Location": location, **headers})


def in_turn(*replies):
    """Each reply once, and the last one from then on."""
    remaining = itertools.chain(replies, itertools.repeat(replies[-1]))
    return lambda seen: next(remaining)


def slow(body="<p>Late", until=None):
    """No answer until the event is set, or the server stops."""
    return Reply(body, after=until or threading.Event())


def cut_short(body="<p>Half a pa"):
    return Reply(body, headers={"Content-Length": str(len(body) + 100), "Connection": "close"})


def endless():
    return Reply(itertools.repeat(b"<p>More" * 4096))


def bomb(size, encoding="gzip"):
    """A small body that unpacks to `size` bytes."""
    packed = gzip.compress(b" " * size, 1) if encoding == "gzip" else brotli.compress(b" " * size, quality=1)
    return Reply(packed, headers={"Content-Encoding": encoding})


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, routes=None, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.routes = dict(routes or {})
        self.seen = []
        self.held = []
        self.scheme = "https" if tls else "http"
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)

    def url(self, path="/"):
        return f"{self.scheme}://127.0.0.1:{self.server_port}{path}"

    @property
    def paths(self):
        return [seen.path for seen in self.seen if seen.path != "/robots.txt"]

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        for event in self.held:
            event.set()
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(OSError):  # clients hang up on misbehaviour
            super().handle()

    def do_GET(self):
        seen = Seen(self.command, self.path, self.headers, self.rfile.read(int(self.headers["Content-Length"] or 0)))
        self.server.seen.append(seen)
        route = self.server.routes.get(self.path, Reply("<h1>Not found</h1>", 404))
        reply = route(seen) if callable(route) else route
        self.send(reply if isinstance(reply, Reply) else Reply(reply))

    do_POST = do_GET

    def send(self, reply):
        if reply.after:
            self.server.held.append(reply.after)
            reply.after.wait(PATIENCE)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        framing = {"Content-Length": str(len(body))} if isinstance(body, bytes) else {"Connection": "close"}
        self.send_response(reply.status)
        for name, value in {"Content-Type": "text/html", **framing, **reply.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        for chunk in [body] if isinstance(body, bytes) else body:
            self.wfile.write(chunk)

    def log_message(self, *args):
        pass
