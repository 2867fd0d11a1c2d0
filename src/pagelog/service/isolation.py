"""Running functions in a child process, which unlike a thread can be killed whatever a page or a wrapper does.

Only the child itself is killed. Playwright's driver then sees its pipe close, and ends Chromium and removes its files.
"""

from __future__ import annotations

import atexit
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any, Self, TypeVar, cast

from pagelog.errors import PagelogError

GRACE_SECONDS = 5  # past a call's time limit, a child whose parent has died ends itself
IDLE_SECONDS = 20 * 60  # without a call, after which a child ends itself
MAX_MEMORY = 2 * 2**30

T = TypeVar("T")

_open_processes: set[IsolatedProcess] = set()


class ProcessTimedOut(PagelogError):
    """The call passed its time limit, so its process was killed."""


class ProcessDied(PagelogError):
    """The process ended without a result. If an exception ended it, the traceback is on stderr."""


class IsolatedProcess:
    """A child process that runs any number of calls, one at a time, and keeps its globals between them.

    Functions, arguments and results are pickled. A PagelogError is raised again in the parent, and the child lives on.
    Any other exception ends the child.

    By default the child is a new interpreter, with this process's present environment. With `preload`, it is forked
    from a server that has imported that module. That is far quicker, but a process has only one such server, which
    keeps the module and the environment of its first use.

    `initializer` runs within the first call's time limit, before that call is unpickled. `max_memory` holds on Linux.
    """

    def __init__(
        self,
        *,
        preload: str | None = None,
        initializer: Callable[[], object] | None = None,
        max_memory: int | None = MAX_MEMORY,
    ) -> None:
        self.connection, child_end = multiprocessing.Pipe()  # it is readable once `result` would not block
        with child_end:
            self._child = _start_child(child_end, preload, max_memory)
        self._initializer = initializer
        self._timer: threading.Timer | None = None  # from `submit` until `result`
        self._timed_out = False
        _open_processes.add(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def is_alive(self) -> bool:
        if isinstance(self._child, subprocess.Popen):
            return self._child.poll() is None
        return self._child.is_alive()

    def call(self, function: Callable[[], T], seconds: float) -> T:
        """Run a function in the child, and wait for its result. Give it arguments with `functools.partial`."""
        self.submit(function, seconds)
        return cast(T, self.result())

    def submit(self, function: Callable[[], object], seconds: float) -> None:
        """Start a call. The child is killed after `seconds`, even if nobody is waiting for the result."""
        assert self._timer is None, "the last call's result has not been taken"
        message = seconds, self._initializer, pickle.dumps(function)
        self._initializer = None
        self._timer = threading.Timer(seconds, self._time_out)
        self._timer.daemon = True
        self._timer.start()
        with suppress(OSError):  # the child has died, which `result` reports
            self.connection.send(message)

    def result(self) -> Any:
        """Wait for the submitted call. If it raises ProcessTimedOut or ProcessDied, the process is closed."""
        assert self._timer, "no call was submitted"
        seconds = self._timer.interval
        try:
            value, error = self.connection.recv()
        except (EOFError, OSError):
            self.close()
            if self._timed_out:
                raise ProcessTimedOut(f"That took more than {seconds:g} seconds, and was stopped.") from None
            raise ProcessDied("Pagelog itself failed at that. The server's log says why.") from None
        finally:
            self._stop_timer()
        if error:
            raise error
        return value

    def close(self) -> None:
        """Kill the child, even in the middle of a call, and wait until it has gone."""
        self._stop_timer()
        self._kill()
        if isinstance(self._child, subprocess.Popen):
            self._child.wait()
        else:
            self._child.join()
        self.connection.close()
        _open_processes.discard(self)

    def _time_out(self) -> None:
        self._timed_out = self._timed_out or self.is_alive
        self._kill()

    def _kill(self) -> None:
        if self.is_alive:  # or its id may be another process's by now
            self._child.kill()

    def _stop_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer.join()
            self._timer = None


@atexit.register
def _kill_open_processes() -> None:
    for process in list(_open_processes):
        process._kill()


def _start_child(connection: Any, preload: str | None, max_memory: int | None) -> subprocess.Popen[bytes] | BaseProcess:
    if os.name == "posix" and not preload:
        # Not multiprocessing's `spawn`, which would import from the working folder. -P prevents that.
        code = f"import {__name__} as i; i._serve(i.Connection({connection.fileno()}), {max_memory})"
        return subprocess.Popen(
            [sys.executable, "-P", "-c", code],
            stdin=subprocess.DEVNULL,
            stdout=2,  # the parent's stdout may be a command's output
            pass_fds=[connection.fileno()],
            start_new_session=True,
        )
    context: Any = multiprocessing.get_context("forkserver" if os.name == "posix" else "spawn")
    context.set_forkserver_preload([preload] if preload else [])
    child: BaseProcess = context.Process(target=_serve, args=(connection, max_memory))
    child.start()
    return child


def _serve(connection: Connection, max_memory: int | None) -> None:
    """The child's main loop. It ends when the parent has gone."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which ends its children
    if os.name == "posix":
        os.set_inheritable(connection.fileno(), False)  # or a grandchild would hide this process's death
    _limit_memory(max_memory)
    while True:
        _exit_after(IDLE_SECONDS)
        try:
            seconds, initializer, call = connection.recv()
        except (EOFError, OSError):
            os._exit(0)  # at once, since calls may have left threads and sessions open
        _exit_after(seconds + GRACE_SECONDS)
        outcome = _outcome_of(call, initializer)
        for stream in filter(None, (sys.stdout, sys.stderr)):  # the parent may kill this process once it has the result
            stream.flush()
        with suppress(OSError):
            connection.send(outcome)


def _outcome_of(call: bytes, initializer: Callable[[], object] | None) -> tuple[object, PagelogError | None]:
    try:
        if initializer:
            initializer()
        return pickle.loads(call)(), None
    except PagelogError as error:
        return None, error


def _exit_after(seconds: float) -> None:
    """Have SIGALRM end this process. Unlike a Python handler, that works while native code is running."""
    if os.name == "posix":
        signal.setitimer(signal.ITIMER_REAL, seconds)


def _limit_memory(size: int | None) -> None:
    if sys.platform == "linux" and size:
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (size, resource.getrlimit(resource.RLIMIT_DATA)[1]))
