"""A record's versions, each with what it changed."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import zip_longest

from pagelog.service.alerts.formatting import Detail, differences
from pagelog.service.models import Version, Watch


@dataclass(frozen=True, slots=True)
class Change:
    kind: str
    when: datetime
    details: list[Detail]


def changes(watch: Watch, versions: Sequence[Version]) -> list[Change]:
    """From versions, the newest first. What a shared search knew before the person joined is simply their first."""
    return [
        Change(
            version.kind if version.created_at >= watch.created_at else Version.Kind.BASELINE,
            max(version.created_at, watch.created_at),
            differences(before.data, version.data, version.fields) if before and version.kind != "gone" else [],
        )
        for version, before in zip_longest(versions, versions[1:])
    ]
