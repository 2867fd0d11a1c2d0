"""The draft that `pagelog build` opens, which has the operator's settings and is saved to files.

These rights exist only in that process's memory. Any other process treats the same draft as an account holder's.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path

from pagelog.errors import PagelogError
from pagelog.export.atomic_file import save
from pagelog.service.builder.page_cache import DraftAccess
from pagelog.service.builder.state import is_ontology

_DECLARED = re.compile(r"""\A(<\?xml[^>]*encoding\s*=\s*["'])[\w.-]+""")  # files are saved as UTF-8

local_drafts: dict[int, LocalDraft] = {}  # by the draft's primary key


@dataclass
class LocalDraft:
    access: DraftAccess
    path: Path  # of the wrapper, or of an ontology's root
    saved: str  # the text as last opened or saved
    folder: Path | None = None  # of a saved page, whose styles and images may lie beside it
    _seen: dict[Path, bytes | None] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._seen = {path: _bytes_of(path) for path in self._files(self.saved)}

    def save(self, text: str) -> None:
        """Write the files that changed. Refuse if something else has written one of them since it was opened."""
        old = self._files(self.saved)
        changed = {path: new for path, new in self._files(text).items() if new != old.get(path) or not path.exists()}
        for path in changed:
            if _bytes_of(path) not in (None, self._seen.get(path)):
                raise PagelogError(f"{path} was changed by something else, so it is left alone. Download the wrapper.")
        for path, new in changed.items():
            save(path, _DECLARED.sub(r"\1UTF-8", new))
            self._seen[path] = _bytes_of(path)
        self.saved = text

    def _files(self, text: str) -> dict[Path, str]:
        if is_ontology(text):
            from pagelog.wondel.bundle import unpack

            if (bundle := unpack(text)).root == self.path.name and not self._is_bundle():
                return {self._inside(name): document for name, document in bundle.documents.items()}
        return {self.path: text}

    def _is_bundle(self) -> bool:
        return b"<ONTOLOGY " in (_bytes_of(self.path) or b"")[:200]

    def _inside(self, name: str) -> Path:
        path = self.path.parent / name
        if not path.resolve().is_relative_to(self.path.parent.resolve()):
            raise PagelogError(f"{name} is outside the ontology's folder.")
        return path


def _bytes_of(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None
