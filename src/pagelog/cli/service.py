"""Starting the service for a command, and finding the watch that the command names."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from django.contrib.auth.models import User

    from pagelog.service.models import Watch


def open_service() -> User:
    """Start the service, and give the owner of the command line's watches. Import its models only after this."""
    from pagelog.service.startup import start

    start()
    from pagelog.service.watches.owners import operator

    return operator()


def find_watch(name: str) -> Watch:
    owner = open_service()
    from pagelog.service.watches.states import find

    return find(owner, name)
