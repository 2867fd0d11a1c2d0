"""An on-disk cache of responses, for writing a wrapper offline. Nothing in it expires."""

import hashlib
import json
import tempfile
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path

from pagelog.fetch import failures
from pagelog.fetch.errors import FetchError
from pagelog.fetch.http import HttpRequest, Response
from pagelog.page.page import PAGING_HEADERS

FORMAT = 1  # part of each file's name, so a later format never misreads these files
_KEPT_HEADERS = ("content-type", "etag", "last-modified", *PAGING_HEADERS)  # cookies are never stored


class ResponseCache:
    """Stores each response as a line of JSON and then the body. The files are private, as pages may need a login."""

    def __init__(self, folder: Path) -> None:
        self._folder = Path(folder)
        self._folder.mkdir(parents=True, exist_ok=True)

    async def get_or_fetch(
        self, message: HttpRequest, variant: Mapping[str, str], fetch: Callable[[], Awaitable[Response]]
    ) -> Response:
        identity = repr((message.method, message.url, message.body, sorted(variant.items())))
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
            response = Response(error.url, error.status or 404, {}, b"")  # so numbered pages end offline too
        if response.status != 304:
            _save(path, response)
        return response


def _load(path: Path) -> Response | None:
    try:
        head, _, body = path.read_bytes().partition(b"\n")
        url, status, headers, size, *doubt = json.loads(head)  # older files have no doubt
    except (FileNotFoundError, ValueError):
        return None
    return Response(url, status, headers, body, *doubt) if len(body) == size else None


def _save(path: Path, response: Response) -> None:
    headers = {name: response.headers[name] for name in _KEPT_HEADERS if name in response.headers}
    head = json.dumps([response.url, response.status, headers, len(response.body), response.doubt])
    with tempfile.NamedTemporaryFile(dir=path.parent, prefix=".", delete=False) as file:
        file.write(head.encode() + b"\n" + response.body)
    Path(file.name).replace(path)
