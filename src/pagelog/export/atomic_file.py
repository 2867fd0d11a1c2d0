"""Atomic file writes: a file is replaced only once its new content is complete."""

from __future__ import annotations

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

from pagelog.errors import PagelogError


class AtomicFile:
    """Writes to a hidden file that `complete` renames over the target. A pipe or a device is written directly."""

    def __init__(self, path: str | Path, private: bool = False) -> None:
        self.path = Path(path).expanduser()
        self._temporary: Path | None = None
        with reporting_write_errors(self.path):
            exists = self.path.exists()
            if exists and not os.access(self.path, os.W_OK):
                raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
            if self.path.is_file() or not exists:
                self._temporary = Path(os.path.realpath(self.path)).with_name(f".pagelog-{os.urandom(6).hex()}.tmp")
            opener = partial(os.open, mode=0o600 if private else 0o666)
            self.stream: BinaryIO = open(self._temporary or self.path, "xb" if self._temporary else "wb", opener=opener)  # noqa: SIM115
            if self._temporary and exists and not private:
                with suppress(OSError):  # some file systems have no modes
                    shutil.copymode(self.path, self._temporary)

    def complete(self, partial: bool = False) -> Path:
        """Replace the target or, if `partial`, save as NAME.partial.EXT beside it. Returns the path."""
        self.stream.flush()
        if self._temporary is None:
            return self.path
        os.fsync(self.stream.fileno())
        self.stream.close()
        target = Path(os.path.realpath(self.path)) if self.path.is_symlink() else self.path
        return self._temporary.replace(target.with_name(f"{target.stem}.partial{target.suffix}") if partial else target)

    def close(self) -> None:
        """Close the stream, and delete the temporary file if it was not completed."""
        with suppress(OSError):  # a full disk has been reported already
            self.stream.close()
        if self._temporary:
            self._temporary.unlink(missing_ok=True)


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
