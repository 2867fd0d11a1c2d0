"""Atomic file writes: a file is replaced only once its new content is complete."""

from __future__ import annotations

import errno
import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

from pagelog.errors import PagelogError

if sys.platform != "win32":
    import fcntl

_TEMPORARY_NAME = re.compile(r"\.pagelog-[0-9a-f]{12}\.tmp")


class AtomicFile:
    """Writes to a hidden file that `complete` renames over the target. A pipe or a device is written directly.

    The hidden file is locked while its run lives. Those that a killed run left in the folder are removed.
    """

    def __init__(self, path: str | Path, private: bool = False) -> None:
        self.path = Path(path).expanduser()
        self._temporary: Path | None = None
        self._lock: int | None = None
        with reporting_write_errors(self.path):
            exists = self.path.exists()
            if exists and not os.access(self.path, os.W_OK):
                raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
            self.stream = self._open_temporary(private) if self.path.is_file() or not exists else self.path.open("wb")
            if self._temporary and exists and not private:
                with suppress(OSError):  # some file systems have no modes
                    shutil.copymode(self.path, self._temporary)

    def _open_temporary(self, private: bool) -> BinaryIO:
        folder = Path(os.path.realpath(self.path)).parent
        _remove_stale_files(folder)
        while True:
            self._temporary = folder / f".pagelog-{os.urandom(6).hex()}.tmp"
            stream = open(self._temporary, "xb", opener=partial(os.open, mode=0o600 if private else 0o666))  # noqa: SIM115
            if sys.platform == "win32":  # where no open file can be removed
                return stream
            with suppress(OSError):  # where there are no locks, no file is taken for stale either
                fcntl.flock(stream, fcntl.LOCK_EX)
            if self._temporary.exists():  # another run may have removed it before it was locked
                self._lock = os.dup(stream.fileno())  # so that the lock outlasts the stream
                return stream
            stream.close()

    def complete(self, partial: bool = False) -> Path:
        """Replace the target or, if `partial`, save as NAME.partial.EXT beside it. Returns the path."""
        self.stream.flush()
        if self._temporary is None:
            return self.path
        os.fsync(self.stream.fileno())
        self.stream.close()
        return self._temporary.replace(partial_path(self.path) if partial else _target(self.path))

    def close(self) -> None:
        """Close the stream, and delete the temporary file if it was not completed."""
        with suppress(OSError):  # a full disk has been reported already
            self.stream.close()
        if self._temporary:
            self._temporary.unlink(missing_ok=True)
        if self._lock is not None:
            os.close(self._lock)
            self._lock = None


def partial_path(path: Path) -> Path:
    target = _target(path.expanduser())
    return target.with_name(f"{target.stem}.partial{target.suffix}")


def _target(path: Path) -> Path:
    return Path(os.path.realpath(path)) if path.is_symlink() else path


def _remove_stale_files(folder: Path) -> None:
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if _TEMPORARY_NAME.fullmatch(entry.name) and entry.is_file(follow_symlinks=False):
                with suppress(OSError):  # it is locked, or not ours
                    _remove_unless_locked(Path(entry))


def _remove_unless_locked(path: Path) -> None:
    if sys.platform == "win32":
        path.unlink()
        return
    with path.open("r+b") as file:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        path.unlink()


def save(path: str | Path, text: str) -> None:
    """Write a text file atomically."""
    with closing(AtomicFile(path)) as file, reporting_write_errors(path):
        file.stream.write(text.encode(errors="replace"))
        file.complete()


@contextmanager
def reporting_write_errors(where: object) -> Iterator[None]:
    """Turn an OSError into an error that names the file. A broken pipe, as from `head`, is left to the caller."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        reason = "its folder does not exist" if error.errno == errno.ENOENT else error.strerror or error
        raise PagelogError(f"Cannot write {where}: {reason}.") from None
