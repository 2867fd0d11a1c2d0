"""The other end of `slots.apart`: a pickled call comes in, and its result or its refusal goes out."""

import os
import pickle
import sys
from contextlib import redirect_stdout

from pagelog.errors import PagelogError
from pagelog.service.startup import start

MOST_MEMORY = 2 * 2**30
GRACE_SECONDS = 5


def main() -> None:
    if os.name == "posix":
        _limit(float(sys.argv[1]))
    start("pagelog.service.web.settings", migrate=False)
    with redirect_stdout(sys.stderr):
        function, args, kwargs = pickle.load(sys.stdin.buffer)
        try:
            result = function(*args, **kwargs)
        except PagelogError as error:
            result = error
    pickle.dump(result, sys.stdout.buffer)


def _limit(seconds: float) -> None:
    import resource
    import signal

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.setitimer(signal.ITIMER_REAL, seconds + GRACE_SECONDS)  # in case the server is killed first
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY, resource.getrlimit(resource.RLIMIT_DATA)[1]))


if __name__ == "__main__":
    main()
