"""A folder of answers, for writing a wrapper offline. Nothing in it expires."""

import hashlib
import json
import tempfile
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path

from pagelog.fetch import failures
from pagelog.fetch.errors import FetchError
from pagelog.fetch.messages import Message, Response

FORMAT = 1  # part of each file's name, so a later format never misreads these files
_KEPT_HEADERS = ("content-type", "etag", "last-modified")  # and so no cookies


class Cache:
    """Each file is a line of JSON and then the body. Only the owner can read it, as it may be from behind a login."""

    def __init__(self, folder: Path) -> None:
        self._folder = Path(folder)
        self._folder.mkdir(parents=True, exist_ok=True)

    async def answer(
        self, message: Message, credentials: Mapping[str, str], fetch: Callable[[], Awaitable[Response]]
    ) -> Response:
        identity = repr((message.method, message.url, message.body, sorted(credentials.items())))
        path = self._folder / f"{hashlib.sha256(identity.encode()).hexdigest()[:32]}.{FORMAT}"
        response = _load(path) or await self._store(path, fetch)
        if response.status >= 400:
            raise failures.from_status(response)
        return response

    async def _store(self, path: Path, fetch: Callable[[], Awaitable[Response]]) -> Response:
        try:
            response = await fetch()
        except FetchError as error:
            if not error.missing:
                raise
            response = Response(error.url, error.status or 404, {}, b"")  # a counter ends here, offline too
        if response.status != 304:
            _save(path, response)
        return response


def _load(path: Path) -> Response | None:
    try:
        head, _, body = path.read_bytes().partition(b"\n")
        url, status, headers, size = json.loads(head)
    except (FileNotFoundError, ValueError):
        return None
    return Response(url, status, headers, body) if len(body) == size else None


def _save(path: Path, response: Response) -> None:
    headers = {name: response.headers[name] for name in _KEPT_HEADERS if name in response.headers}
    head = json.dumps([response.url, response.status, headers, len(response.body)])
    with tempfile.NamedTemporaryFile(dir=path.parent, prefix=".", delete=False) as file:
        file.write(head.encode() + b"\n" + response.body)
    Path(file.name).replace(path)
