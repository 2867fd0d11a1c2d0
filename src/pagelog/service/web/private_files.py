"""Files in the home that only their owner may read."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path


def write_once(path: Path, text: str) -> None:
    """Make a private file, whole or not at all. Of several processes that try, the first wins."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
        print(text, file=draft, flush=True)
        os.fsync(draft.fileno())
        os.link(draft.name, path)
