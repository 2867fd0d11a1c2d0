"""Comparing a watch file with the stored watches. Nothing is fetched or changed here."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any
from unicodedata import normalize

from pagelog.errors import UsageError
from pagelog.learning.discovery import text_wrapper
from pagelog.service.models import Source, Watch, WrapperVersion
from pagelog.service.models.sources import compiled
from pagelog.service.rules import parse_rules
from pagelog.service.runs.keys import choose_key
from pagelog.service.watch_files.export import key_fields, plain_options
from pagelog.service.watch_files.reading import Entry, SettingsReader, read_entries
from pagelog.service.watch_files.redaction import Redactor
from pagelog.service.watch_files.references import UnsetVariable
from pagelog.service.watch_files.steps import Step
from pagelog.service.watches.sources import absolute_database_url

if TYPE_CHECKING:
    from django.contrib.auth.models import User

_FILE_KEYS = {"rules": "when", "targets": "notify", "keep_days": "keep", "database_url": "db", "allow": "allow_hosts"}


def plan_apply(content: bytes, file: str, owner: User, environment: Mapping[str, str]) -> list[Step]:
    """A step for each watch of the file. A mistake anywhere in it raises."""
    watches = Watch.objects.filter(owner=owner).select_related("source")
    stored = {normalize("NFC", watch.name).casefold(): watch for watch in watches}
    return [_step(entry, stored.get(entry.name.casefold()), environment) for entry in read_entries(content, file)]


def _step(entry: Entry, watch: Watch | None, environment: Mapping[str, str]) -> Step:
    try:
        settings = SettingsReader(entry, watch, environment).settings()
    except UnsetVariable as error:
        return Step(entry.name, "fail", reason=str(error))
    except UsageError as error:  # it may quote a URL whose references are filled
        raise UsageError(Redactor(entry.name).text(error.message)) from None
    wrapper = settings.get("wrapper")
    if "text" in settings:
        with entry.place_of("text").blamed():
            wrapper = text_wrapper(settings["text"] or None).source
    if watch is None:
        _check_fields(entry, settings, wrapper)
        return Step(entry.name, "add", settings)
    is_repaired = bool(wrapper) and _plain(wrapper) in _before_repairs(watch.source)
    if not wrapper or is_repaired or _plain(wrapper) == _plain(watch.source.wrapper_text):
        wrapper = watch.source.wrapper_text
    _check_fields(entry, settings, wrapper)
    changes = _changes(watch, settings | {"name": entry.name, "wrapper": wrapper})
    notes = ["It keeps the repair of the file's wrapper. Export again to have that in the file."] * is_repaired
    changed = ", ".join(_changed_keys(watch.source, changes))
    return Step(entry.name, "change" if changes else "keep", changes, watch, changed, notes)


def _check_fields(entry: Entry, settings: dict[str, Any], wrapper: str | None) -> None:
    """Check the rules and the key against the wrapper's fields. Those of one to be discovered are not known yet."""
    if wrapper:
        for rule in entry.members("when"):
            with rule.place.blamed():
                parse_rules([rule.text()] if rule.text().strip() else [], compiled(wrapper).schema)
        with entry.place_of("key").blamed():
            choose_key(compiled(wrapper), [], settings.get("key", ()))


def _plain(wrapper: str | None) -> list[str]:
    """A wrapper's lines, without the white space that editors change."""
    return [line.rstrip() for line in (wrapper or "").strip().splitlines()]


def _before_repairs(source: Source) -> list[list[str]]:
    """The wrappers that the current one came from by repairs alone."""
    State = WrapperVersion.State
    found, later = [], None
    for version in source.wrappers.filter(state__in=[State.CURRENT, State.EARLIER]).order_by("-number"):
        if later and later.origin != "repaired":
            break
        if later:
            found.append(_plain(version.text))
        if later or version.state == State.CURRENT:
            later = version
    return [lines for lines in found if lines != _plain(source.wrapper_text)]


def _changes(watch: Watch, wanted: dict[str, Any]) -> dict[str, Any]:
    """The settings that differ from the stored ones."""
    source = watch.source
    url = wanted["database_url"]
    wanted = wanted | {"database_url": url and absolute_database_url(url)}
    stored = {name: getattr(watch, name) for name in ("name", "schedule", "zone", "rules", "paused")}
    stored |= {name: getattr(source, name) for name in ("params", "keep_days", "database_url", "table")}
    same = {name: wanted.get(name, value) == value for name, value in stored.items()} | {
        "wrapper": wanted["wrapper"] == source.wrapper_text,
        "key": _same_key(source, wanted.get("key", [])),
        "options": plain_options(wanted["options"]) == plain_options(source.options),
        "targets": _same_targets(watch, wanted),
        "allow": set(wanted["allow"]) <= set(source.allowed_hosts),
        "secrets": wanted["secrets"].items() <= source.secrets.items(),
    }
    changes = {name: wanted[name] for name, is_same in same.items() if not is_same} | _moves(source, wanted)
    if "database_url" in changes and "table" in wanted:
        changes["table"] = wanted["table"]
    if {"url", "urls", "params", "wrapper"} & set(changes) and wanted["secrets"]:
        changes["secrets"] = wanted["secrets"]  # on another site, a watch drops those that are not given anew
    return changes


def _moves(source: Source, wanted: dict[str, Any]) -> dict[str, Any]:
    urls = wanted.get("urls", [])
    if set(urls or [wanted["url"]]) == set(source.urls or [source.url]):
        return {}
    return ({"url": wanted["url"]} if wanted["url"] != source.url else {}) | (
        {"urls": urls} if urls or source.urls else {}
    )


def _same_key(source: Source, fields: list[str]) -> bool:
    """Whether the key has these fields. A kind of record that has none of them keeps its own."""
    for_kinds = {
        kind.name: [name for name in fields if any(field.name == name for field in kind.fields)]
        for kind in source.schema.kinds
    }
    if set(fields) - {name for names in for_kinds.values() for name in names}:
        return False
    return fields == key_fields(source) or all(own == source.key.get(kind) for kind, own in for_kinds.items() if own)


def _same_targets(watch: Watch, wanted: dict[str, Any]) -> bool:
    """A webhook that is given no secret keeps the one that it has."""
    stored = {target.url: target for target in watch.targets.all()}
    given = {target.url: target for target in wanted["targets"]}
    return set(stored) == set(given) and all(
        target.secret in ("", stored[url].secret) and target.digest == stored[url].digest
        for url, target in given.items()
    )


def _changed_keys(source: Source, changes: dict[str, Any]) -> list[str]:
    """The changes by the file's keys."""
    old = plain_options(source.options)
    new = plain_options(changes["options"]) if "options" in changes else old
    keys = [_FILE_KEYS.get(name, name) for name in changes if name != "options"]
    return keys + [name for name in old | new if old.get(name) != new.get(name)]
