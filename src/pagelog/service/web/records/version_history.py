"""A record's versions, each with what it changed."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import zip_longest

from pagelog.service.alerts.formatting import FieldText, differences
from pagelog.service.models import Version, Watch


@dataclass(frozen=True, slots=True)
class HistoryEntry:
    kind: str
    when: datetime
    details: list[FieldText]


def history_entries(watch: Watch, versions: Sequence[Version]) -> list[HistoryEntry]:
    """An entry for each version, the newest first. One from before the person joined a search is their baseline."""
    return [
        HistoryEntry(
            version.kind if version.created_at >= watch.created_at else Version.Kind.BASELINE,
            max(version.created_at, watch.created_at),
            differences(before.data, version.data, version.fields) if before and version.kind != "gone" else [],
        )
        for version, before in zip_longest(versions, versions[1:])
    ]
