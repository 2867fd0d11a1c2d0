import asyncio

import pytest

from pagelog.fetch.sync import iterate


@pytest.mark.parametrize("gather_seconds", [0, 0.02])
def test_every_item_before_an_error_is_given(gather_seconds, monkeypatch):
    async def items():
        for number in range(50):
            await asyncio.sleep(0)
            yield number
        raise KeyError

    monkeypatch.setattr("pagelog.fetch.sync.GATHER_SECONDS", gather_seconds)
    taken = []
    with pytest.raises(KeyError):
        taken.extend(iterate(items()))
    assert taken == list(range(50))
