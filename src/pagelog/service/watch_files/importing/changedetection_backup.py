"""The files of a changedetection.io backup, gathered into one document.

The old layout is `url-watches.json`, with `settings` and `watching`. The new one has the settings in
`changedetection.json`, and a folder for each watch and tag, with `watch.json` or `tag.json`.
"""

import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import Any

from pagelog.errors import UsageError
from pagelog.service.watch_files.yaml_values import Place, decoded

LARGEST = 256 * 2**20  # of the files that are read, together and unpacked
_READ = ("changedetection.json", "url-watches.json", "watch.json", "tag.json", "restock_diff.json", "headers.txt")

Files = Mapping[PurePosixPath, bytes]


def from_zip(content: bytes, file: str) -> dict[str, Any]:
    try:
        with zipfile.ZipFile(BytesIO(content)) as archive:
            wanted = [member for member in archive.infolist() if PurePosixPath(member.filename).name in _READ]
            if sum(member.file_size for member in wanted) > LARGEST:
                raise UsageError(f"The settings in {file} unpack to more than {LARGEST >> 20} MB.")
            files = {}
            for member in wanted:
                with archive.open(member) as stream:
                    files[PurePosixPath(member.filename)] = stream.read(member.file_size)  # also if that is a lie
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise UsageError(f"{file} cannot be unpacked: {error}") from None
    return _gathered(files, file)


def from_json(content: bytes, path: Path) -> dict[str, Any]:
    """A backup's or a data folder's JSON file. What belongs to it is read from beside it."""
    document = _parsed(content, str(path))
    if "url" in document:
        beside = [path.with_name(name) for name in ("restock_diff.json", "headers.txt") if path.name == "watch.json"]
        files = {PurePosixPath("watch", each.name): each.read_bytes() for each in beside if each.is_file()}
        return _gathered(files | {PurePosixPath("watch/watch.json"): content}, str(path))
    beside = [each for name in _READ[2:] for each in sorted(path.parent.glob(f"*/{name}"))]
    files = {PurePosixPath(each.parent.name, each.name): each.read_bytes() for each in beside}
    if document.get("watching"):
        files = {name: each for name, each in files.items() if name.name != "watch.json"}
    return _gathered(files | {PurePosixPath("changedetection.json"): content}, str(path))


def mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _gathered(files: Files, file: str) -> dict[str, Any]:
    """The `watching`, `tags` and `settings`. After an upgrade the old file stays, with watches that are out of date."""

    def named(name: str) -> Iterator[tuple[str, dict[str, Any]]]:
        return ((path.parent.name, _parsed(files[path], f"{file}: {path}")) for path in files if path.name == name)

    _, main = next(named("changedetection.json"), None) or next(named("url-watches.json"), ("", {}))
    watching = dict(named("watch.json")) or {uuid: mapping(w) for uuid, w in mapping(main.get("watching")).items()}
    if not watching:
        raise UsageError(f"{file} holds no watches of changedetection.io. Give the whole backup, as its zip file.")
    for uuid, config in named("restock_diff.json"):
        watching.get(uuid, {})["processor_config_restock_diff"] = config.get("restock_diff")
    for path in files:
        if path.name == "headers.txt" and (watch := watching.get(path.parent.name)):
            watch["headers"] = mapping(watch.get("headers")) | _headers(decoded(files[path], f"{file}: {path}"))
    settings = mapping(main.get("settings"))
    tags = mapping(mapping(settings.get("application")).get("tags")) | dict(named("tag.json"))
    return {"watching": watching, "tags": tags, "settings": settings}


def _parsed(content: bytes, file: str) -> dict[str, Any]:
    try:
        return mapping(json.loads(decoded(content, file)))
    except json.JSONDecodeError as error:
        raise Place(file, error.lineno).error(f"this is not JSON: {error.msg}.") from None
    except RecursionError:
        raise UsageError(f"{file} is nested too deeply.") from None


def _headers(text: str) -> dict[str, str]:
    lines = [line.partition(":") for line in text.splitlines() if not line.startswith("#")]
    return {name.strip(): value.strip() for name, colon, value in lines if colon}
