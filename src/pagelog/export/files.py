"""Replacing a file only once its successor is complete."""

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


class Successor:
    """A hidden file beside the one that it will replace. A pipe or a device cannot be replaced, and is written to."""

    def __init__(self, path: str | Path, private: bool = False) -> None:
        self.path = Path(path).expanduser()
        self._draft: Path | None = None
        with writing(self.path):
            exists = self.path.exists()
            if exists and not os.access(self.path, os.W_OK):
                raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
            if self.path.is_file() or not exists:
                self._draft = Path(os.path.realpath(self.path)).with_name(f".pagelog-{os.urandom(6).hex()}.tmp")
            opener = partial(os.open, mode=0o600 if private else 0o666)
            self.stream: BinaryIO = open(self._draft or self.path, "xb" if self._draft else "wb", opener=opener)  # noqa: SIM115
            if self._draft and exists and not private:
                with suppress(OSError):  # some file systems have no modes
                    shutil.copymode(self.path, self._draft)

    def complete(self, partial: bool = False) -> Path:
        """Put the file in its place, or if it is partial, beside it."""
        self.stream.flush()
        if self._draft is None:
            return self.path
        os.fsync(self.stream.fileno())
        self.stream.close()
        target = Path(os.path.realpath(self.path)) if self.path.is_symlink() else self.path
        return self._draft.replace(target.with_name(f"{target.stem}.partial{target.suffix}") if partial else target)

    def close(self) -> None:
        """Drop what was not completed."""
        with suppress(OSError):  # a full disk has been reported already
            self.stream.close()
        if self._draft:
            self._draft.unlink(missing_ok=True)


def save(path: str | Path, text: str) -> None:
    with closing(Successor(path)) as successor, writing(path):
        successor.stream.write(text.encode(errors="replace"))
        successor.complete()


@contextmanager
def writing(where: object) -> Iterator[None]:
    """Says which file could not be written. A reader that has gone, as `head` does, is left to the caller."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        reason = "its folder does not exist" if error.errno == errno.ENOENT else error.strerror or error
        raise PagelogError(f"Cannot write {where}: {reason}.") from None
