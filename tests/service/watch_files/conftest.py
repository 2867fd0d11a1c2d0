import os

import pytest

from tests.service.commands.test_commands import pagelog


@pytest.fixture(autouse=True)
def no_variables(monkeypatch):
    for name in [name for name in os.environ if name.startswith("WATCH_")]:
        monkeypatch.delenv(name)


@pytest.fixture
def given(db, tmp_path):
    """Runs `watch apply` or `watch import` on a text."""

    def run(command, content, *flags, status=0, name="watches.yaml"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return pagelog("watch", command, tmp_path / name, *flags, status=status).output

    return run
