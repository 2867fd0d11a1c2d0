"""Limits on slow requests: how many threads they may take, and a process of their own with a time limit."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import ParamSpec, TypeVar

from django.conf import settings
from django.contrib.auth.models import User

from pagelog.service.isolation import IsolatedProcess
from pagelog.service.startup import start
from pagelog.service.web.errors import TooManyRequests

SLOTS = 6

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_holders: set[int] = set()
_lock = threading.Lock()


@contextmanager
def slot(user: User) -> Iterator[None]:
    """Take one of the slots for slow work, or raise TooManyRequests. A queue would hold a thread too."""
    with _lock:
        if user.pk in _holders:
            raise TooManyRequests("Your last request is still being worked on. Try again in a moment.")
        if len(_holders) >= SLOTS:
            raise TooManyRequests("The server is busy. Try again in a moment.")
        _holders.add(user.pk)
    try:
        yield
    finally:
        _holders.discard(user.pk)


def run_isolated(function: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
    """Call a function in a new process that has Django set up, within the limits on time and memory."""
    with IsolatedProcess(initializer=partial(start, "pagelog.service.web.settings", migrate=False)) as process:
        return process.call(partial(function, *args, **kwargs), settings.PAGELOG_SLOW_SECONDS)
