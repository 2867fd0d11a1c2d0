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

_current: ContextVar["Confinement | None"] = ContextVar("confinement", default=None)


class Confinement:
    def __init__(self, allowed: Iterable[str]) -> None:
        self.refused: str | None = None
        self.timed_out = False
        self._allowed = allowed_hosts(allowed)
        self._name = ""  # the host that was looked up last, whose addresses are dialled next
        self._sockets: list[socket.socket] = []

    def hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "socket.getaddrinfo":
            self._name = str(arguments[0]).lower()
        elif event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
            self._admit(*arguments[1][:2])
            self._sockets.append(arguments[0].dup())  # TLS takes the original over

    def _admit(self, ip: str, port: int) -> None:
        if self.timed_out:
            raise TimeoutError
        places = [f"[{host}]:{port}" if ":" in host else f"{host}:{port}" for host in (self._name or ip, ip)]
        if not is_public(ip) and not any(is_allowed(place, self._allowed) for place in places):
            self.refused = places[0]
            raise PermissionError("not a public address")

    def cut_off(self) -> None:
        self.timed_out = True
        for connection in list(self._sockets):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        for connection in self._sockets:
            connection.close()


@contextmanager
def confined(allowed: Iterable[str], seconds: float) -> Iterator[Confinement]:
    """It holds for this thread alone."""
    _listen()
    confinement = Confinement(allowed)
    timer = threading.Timer(seconds, confinement.cut_off)
    timer.start()
    token = _current.set(confinement)
    try:
        yield confinement
    finally:
        _current.reset(token)
        timer.cancel()
        timer.join()
        confinement.close()


@cache
def _listen() -> None:
    """A hook cannot be removed, so there is one for the process."""

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if confinement := _current.get():
            confinement.hear(event, arguments)

    sys.addaudithook(hook)
