"""Slow work for a request. It gets only some of the server's threads, and only for a while."""

import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import ParamSpec, TypeVar

from django.conf import settings
from django.contrib.auth.models import User

from pagelog.errors import PagelogError
from pagelog.service.web.errors import TooMuch

SLOTS = 6

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_holders: set[int] = set()
_lock = threading.Lock()


@contextmanager
def slot(user: User) -> Iterator[None]:
    """Nobody queues for a slot, since waiting would hold a thread too."""
    with _lock:
        if user.pk in _holders:
            raise TooMuch("Your last request is still being worked on. Try again in a moment.")
        if len(_holders) >= SLOTS:
            raise TooMuch("The server is busy. Try again in a moment.")
        _holders.add(user.pk)
    try:
        yield
    finally:
        _holders.discard(user.pk)


def apart(function: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
    """Call a function in a process of its own. Unlike a thread, that can be stopped whatever a page or wrapper does."""
    seconds = settings.PAGELOG_SLOW_SECONDS
    command = [sys.executable, "-P", "-m", "pagelog.service.web.child", str(seconds)]
    call = pickle.dumps((function, args, kwargs))
    try:
        done = subprocess.run(command, input=call, stdout=subprocess.PIPE, timeout=seconds, check=True)
    except subprocess.TimeoutExpired:
        raise PagelogError(f"That took more than {seconds:g} seconds, and was stopped.") from None
    except subprocess.CalledProcessError:
        raise PagelogError("Pagelog itself failed at that. The server's log says why.") from None
    result: Result | PagelogError = pickle.loads(done.stdout)
    if isinstance(result, PagelogError):
        raise result
    return result
