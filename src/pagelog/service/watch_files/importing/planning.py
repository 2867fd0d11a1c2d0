"""Telling which tool wrote a file, and which of its watches are not here yet."""

from __future__ import annotations

import re
from collections import defaultdict
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from pagelog.errors import PagelogError, UsageError
from pagelog.fetch.errors import without_userinfo
from pagelog.service.alerts.targets import parse_target
from pagelog.service.models import Watch
from pagelog.service.rules.parser import stock_field
from pagelog.service.stored_records import is_single_record, storable
from pagelog.service.watch_files.export import plain_options
from pagelog.service.watch_files.importing import changedetection, changedetection_backup, urlwatch
from pagelog.service.watch_files.importing.foreign_watch import ForeignWatch
from pagelog.service.watch_files.redaction import Redactor
from pagelog.service.watch_files.steps import Step
from pagelog.service.watch_files.yaml_values import decoded, documents
from pagelog.service.watches.editing import LONGEST_NAME
from pagelog.service.watches.previews import Preview

if TYPE_CHECKING:
    from django.contrib.auth.models import User

_NUMBER_ROOM = len(" (1000)")
_JOB_LINE = re.compile(r"""^["']?(?:url|navigate|command|watches)["']?\s*:(?:\s|$)|^\{""")


def plan_import(content: bytes, path: Path, owner: User) -> tuple[list[Step], str]:
    """A step for each watch of the file, and a note on them all."""
    foreign, note = _read(content, path)
    for watch in foreign:
        if not watch.refusal and not re.match(r"(?i)https?://", watch.url):
            watch.refusal = "Its address does not begin with http:// or https://."
        watch.name = _name_of(watch)
        watch.url = watch.url.strip().replace("{", "%7B").replace("}", "%7D")  # here, braces would be a parameter
    stored = list(Watch.objects.filter(owner=owner).select_related("source").order_by("pk"))
    known, taken = _imported_before(foreign, stored), {watch.name.casefold() for watch in stored}
    return [_step(watch, known.get(index), taken) for index, watch in enumerate(foreign)], note


def _read(content: bytes, path: Path) -> tuple[list[ForeignWatch], str]:
    if content.startswith(b"PK"):
        backup = changedetection_backup.from_zip(content, str(path))
        return changedetection.read_backup(backup), changedetection.BACKUP_NOTE
    text = decoded(content, str(path))
    if re.match(r'\s*\{\s*"', text):
        return changedetection.read_backup(changedetection_backup.from_json(content, path)), changedetection.BACKUP_NOTE
    if any(map(_JOB_LINE.match, text.splitlines())):
        jobs = documents(text, str(path))
        if any(map(urlwatch.is_job, jobs)):
            return list(map(urlwatch.read_job, jobs)), urlwatch.NOTE
    elif changedetection.is_url_list(text):
        return changedetection.read_url_list(text), ""
    raise UsageError(
        f"{path} is not urlwatch's urls.yaml, a backup of changedetection.io or a list of URLs. "
        "Pagelog's own file is for `pagelog watch apply`."
    )


def _name_of(watch: ForeignWatch) -> str:
    """Its own name, else its address without the query and the secrets."""
    name = storable(watch.name).strip()
    if not name or "://" in name:
        address = re.sub(r"^\w+://(?:www\.)?|[?#].*", "", without_userinfo(name or watch.url))
        name = re.sub(r"\$\{\w+\}", "…", Redactor("").url(address)).rstrip("/")
    words = "".join(char if char.isprintable() else " " for char in name).split()
    return " ".join(words)[: LONGEST_NAME - _NUMBER_ROOM].strip() or "unnamed"


def _imported_before(foreign: list[ForeignWatch], stored: list[Watch]) -> dict[int, Watch]:
    """Pair the file's watches, by their index, with stored ones of the same address and the same name or settings."""
    by_url = defaultdict(list)
    for watch in stored:
        by_url[watch.source.url].append(watch)
    pairs: dict[int, Watch] = {}
    for tests in ((_same_name, _same_settings), (_same_name, _same_wrapper), (_same_settings,), (_same_name,)):
        for index, one in enumerate(foreign):
            if index not in pairs and not one.refusal:
                alike = (watch for watch in by_url[one.url] if all(test(one, watch) for test in tests))
                if match := next(alike, None):
                    pairs[index] = match
                    by_url[one.url].remove(match)
    return pairs


def _same_name(one: ForeignWatch, watch: Watch) -> bool:
    return one.name.casefold() in (watch.name.casefold(), re.sub(r" \(\d+\)$", "", watch.name.casefold()))


def _same_wrapper(one: ForeignWatch, watch: Watch) -> bool:
    if one.is_product:
        return is_single_record(watch.source.wrapper) and stock_field(watch.source.schema) is not None
    return one.settings["wrapper"] in watch.source.wrappers.values_list("text", flat=True)


def _same_settings(one: ForeignWatch, watch: Watch) -> bool:
    return not _lacking(one, watch)


def _lacking(one: ForeignWatch, watch: Watch) -> list[str]:
    """What the file asks for, and the stored watch does not have."""
    wanted, options = one.settings, plain_options(watch.source.options)
    targets = {parse_target(url, trusted=True).url for url in wanted.get("targets", ())}
    same = {
        "choice of what to read": _same_wrapper(one, watch),
        "targets": targets <= {target.url for target in watch.targets.all()},
        "rules": wanted.get("rules", []) == watch.rules,
        "interval": wanted.get("schedule", watch.schedule) == watch.schedule,
        "paused state": wanted.get("paused", watch.paused) == watch.paused,
        "fetch options": plain_options(wanted.get("options", {})).items() <= options.items(),
    }
    return [f"its {name}" for name, is_same in same.items() if not is_same]


def _kept(one: ForeignWatch, watch: Watch) -> Step:
    notes = [f"Not carried over, as the watch exists: {lacking}." for lacking in _lacking(one, watch)]
    if not _same_name(one, watch):
        notes += [f"The file calls it {one.name}.", *_losses(one)]
    return Step(watch.name, "keep", notes=notes)


def _losses(watch: ForeignWatch) -> list[str]:
    return [f"Not carried over: {lost}." for lost in watch.lost]


def _step(watch: ForeignWatch, stored: Watch | None, taken: set[str]) -> Step:
    if watch.refusal:
        return Step(watch.name, "skip", reason=watch.refusal)
    if stored:
        return _kept(watch, stored)
    names = (f"{watch.name} ({number})" if number > 1 else watch.name for number in count(1))
    name = next(name for name in names if name.casefold() not in taken)
    taken.add(name.casefold())
    check = _require_product if watch.is_product else None
    return Step(name, "add", watch.settings | {"url": watch.url}, notes=_losses(watch), check=check)


def _require_product(preview: Preview) -> None:
    if not is_single_record(preview.wrapper) or not stock_field(preview.wrapper.schema):
        raise PagelogError("It watches a product's price and stock, and the page is not about one product.")
