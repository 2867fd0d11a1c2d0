"""The address guard and a time limit, for libraries that open their own sockets.

An audit hook sees the very address that is dialled, so neither a redirect nor a second DNS answer gets past it.
"""

import socket
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from typing import Any

from pagelog.fetch.guard import allowed_hosts, is_allowed, is_public

_current: ContextVar["SocketGuard | None"] = ContextVar("socket_guard", default=None)


class SocketGuard:
    def __init__(self, allowed: Iterable[str]) -> None:
        self.refused: str | None = None
        self.timed_out = False
        self._allowed = allowed_hosts(allowed)
        self._name = ""  # the host that was looked up last, whose addresses are dialled next
        self._sockets: list[socket.socket] = []

    def audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "socket.getaddrinfo":
            self._name = str(arguments[0]).lower()
        elif event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
            self._check_address(*arguments[1][:2])
            self._sockets.append(arguments[0].dup())  # TLS takes the original over

    def _check_address(self, ip: str, port: int) -> None:
        if self.timed_out:
            raise TimeoutError
        places = [f"[{host}]:{port}" if ":" in host else f"{host}:{port}" for host in (self._name or ip, ip)]
        if not is_public(ip) and not any(is_allowed(place, self._allowed) for place in places):
            self.refused = places[0]
            raise PermissionError("not a public address")

    def time_out(self) -> None:
        self.timed_out = True
        for connection in list(self._sockets):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        for connection in self._sockets:
            connection.close()


@contextmanager
def guarded_sockets(allowed: Iterable[str], seconds: float) -> Iterator[SocketGuard]:
    """Apply the address guard and the time limit to every socket that this thread opens."""
    _install_hook()
    guard = SocketGuard(allowed)
    timer = threading.Timer(seconds, guard.time_out)
    timer.start()
    token = _current.set(guard)
    try:
        yield guard
    finally:
        _current.reset(token)
        timer.cancel()
        timer.join()
        guard.close()


@cache
def _install_hook() -> None:
    """Install the audit hook, once for the process, since a hook cannot be removed."""

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if guard := _current.get():
            guard.audit(event, arguments)

    sys.addaudithook(hook)
