"""Writing watches as YAML, without their secrets."""

from collections.abc import Iterable
from typing import Any

import yaml

from pagelog.fetch import Settings
from pagelog.page.templates import fill
from pagelog.service.models import Source, Target, Watch
from pagelog.service.runs.limits import OPTIONS
from pagelog.service.schedules import read_span
from pagelog.service.watch_files.redaction import Redactor

_HEADING = (
    "# Read by `pagelog watch apply`. Each ${...} is an environment variable; if it is unset, what is stored stays.\n"
)
_DEFAULTS = Settings()


class _Dumper(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:str", data, "|" if "\n" in data else None)

    def ignore_aliases(self, data: Any) -> bool:
        return True


_Dumper.add_representer(str, _Dumper.represent_str)


def export(watches: Iterable[Watch]) -> str:
    entries = [entry_of(watch, Redactor(watch.name)) for watch in watches]
    return _HEADING + yaml.dump({"watches": entries}, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=10**6)


def entry_of(watch: Watch, redactor: Redactor) -> dict[str, Any]:
    """A watch's settings by the file's keys, less those that are empty."""
    source = watch.source
    declared = {kind.name: list(kind.key) for kind in source.schema.kinds}
    url, urls = redactor.url(source.url), [redactor.url(url) for url in source.urls]
    wrapper = redactor.text(source.wrapper_text)
    entry = {
        "name": watch.name,
        "url": url,
        "urls": urls,
        "params": {name: redactor.param(name, value) for name, value in sorted(source.params.items())},
        "every" if read_span(watch.schedule) else "cron": watch.schedule,
        "zone": watch.zone,
        "paused": watch.paused,
        "when": watch.rules,
        "notify": [_target(target, redactor) for target in watch.targets.order_by("pk")],
        "keep": source.keep_days and f"{source.keep_days}d",
        "db": redactor.database(source.database_url),
        "table": source.table,
        "allow_hosts": _other_hosts(source),
        "secrets": {name: redactor.whole(value, name) for name, value in sorted(source.secrets.items())},
        "key": source.key != declared and key_fields(source),
    }
    options = {name: _option(name, value, redactor) for name, value in plain_options(source.options).items()}
    return {key: value for key, value in entry.items() if value} | options | {"wrapper": wrapper}


def key_fields(source: Source) -> list[str]:
    return list(dict.fromkeys(name for names in source.key.values() for name in names))


def plain_options(options: dict[str, Any]) -> dict[str, Any]:
    """The fetch options that differ from their defaults, each in the one form that the file gives it."""
    forms: dict[str, Any] = {"headers": dict, "cookies": dict, "auth": ":".join, "ignored_requests": list}
    given = {name: options[name] for name in OPTIONS if options.get(name) not in (None, [], {}, ())}
    return {
        name: forms[name](value) if name in forms else value
        for name, value in given.items()
        if value != getattr(_DEFAULTS, name)
    }


def _option(name: str, value: Any, redactor: Redactor) -> Any:
    match name:
        case "headers":
            return {header: redactor.header(header, text) for header, text in sorted(value.items())}
        case "cookies":
            return {cookie: redactor.whole(text, f"cookie {cookie}") for cookie, text in sorted(value.items())}
        case "auth":
            return redactor.whole(value, name)
        case "proxy":
            return redactor.url(value)
    return value


def _target(target: Target, redactor: Redactor) -> str | dict[str, Any]:
    url = redactor.target(target.url)
    more = {"secret": redactor.whole(target.secret, "webhook secret"), "digest": target.digest}
    return {"url": url} | {key: value for key, value in more.items() if value} if any(more.values()) else url


def _other_hosts(source: Source) -> list[str]:
    """The allowed hosts, less those of the watch's addresses, which `apply` allows by itself."""
    addresses = [fill(url, source.params) for url in (source.url, *source.urls) if url]
    return sorted(set(source.allowed_hosts) - _DEFAULTS.allowing(*addresses).allowed)
