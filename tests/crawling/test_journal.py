import asyncio

import pytest

from pagelog.crawling.journal import Journal
from pagelog.fetch import Response
from pagelog.records.wrapper import Request


@pytest.mark.parametrize(
    ("asked", "reached"),
    [
        ("https://a.example/p?token=hush", "https://a.example/p?token=hush"),
        ("https://a.example/hush/p#top", "https://a.example/hush/p"),
        ("http://a.example/p?token=hush", "https://a.example/p/?token=hush"),
        ("https://a.example/p?a", "https://a.example/a"),
    ],
)
def test_an_address_is_not_stored_and_comes_back(tmp_path, asked, reached):
    async def fetch():
        return Response(reached, 200, {}, b"<p>Lamp")

    first = Journal(path := tmp_path / "journal")
    asyncio.run(first.get_or_fetch(Request(asked), fetch))
    first.close()
    second = Journal(path)
    second.resume()
    kept = asyncio.run(second.get_or_fetch(Request(asked), None))
    second.close()
    assert (kept.url, b"hush" in path.read_bytes()) == (reached, False)
