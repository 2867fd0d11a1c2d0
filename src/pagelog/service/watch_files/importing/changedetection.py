"""changedetection.io's watches: those of a backup, and its list of URLs."""

import re
from decimal import Decimal
from typing import Any

from pagelog.service.watch_files.importing.changedetection_backup import mapping
from pagelog.service.watch_files.importing.foreign_watch import ForeignWatch, Selector, target_label

BACKUP_NOTE = "Earlier snapshots are not carried over: each watch's history begins with its first run."
DEFAULT_SECONDS = 3 * 3600
_UNITS = {"weeks": 604_800, "days": 86_400, "hours": 3600, "minutes": 60, "seconds": 1}
_TEMPLATE = re.compile(r"\{[{%]")
_LISTED = re.compile(r"(?:source:)?[a-z]+://", re.IGNORECASE)
_JSON_FILTERS = ("json:", "jq:", "jqraw:")
_DEFAULT_RESTOCK = {"in_stock_processing": "in_stock_only", "follow_price_changes": True}
_STOCK_RULES = {"in_stock_only": ["back in stock"], "all_changes": ["back in stock", "sold out"]}
# Settings with no counterpart. A watch's other keys are its state, or say how the other tool shows it.
_LOST_IF_SET = (
    *("ignore_text", "trigger_text", "text_should_not_be_present", "extract_text", "extract_lines_containing"),
    *("check_unique_lines", "sort_text_alphabetically", "remove_duplicate_lines", "ignore_status_codes", "proxy"),
    *("webdriver_delay", "webdriver_js_execute_code", "notification_title", "notification_body"),
    *("notification_screenshot", "llm_intent"),
)
_LOST_IF_OFF = ("filter_text_added", "filter_text_removed", "filter_text_replaced")


def is_url_list(text: str) -> bool:
    return any(_LISTED.match(line.strip()) for line in text.splitlines())


def read_url_list(text: str) -> list[ForeignWatch]:
    """A URL on each line, perhaps with a space and tags after it."""
    watches: dict[str, ForeignWatch] = {}
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if _LISTED.match(line):
            url, *tags = line.split(maxsplit=1)
            watch = watches[url] = _at(url, "")
            watch.watch_text()
            watch.lost += ["its tags"] * (tags not in ([], ["[]"], ["{}"]))
        elif line and not line.startswith("#"):
            watches[line] = ForeignWatch(f"line {number}", refusal="It does not begin with http:// or https://.")
    return list(watches.values())


def read_backup(backup: dict[str, Any]) -> list[ForeignWatch]:
    return [_watch(stored, backup) for stored in backup["watching"].values()]


def _at(url: str, name: str) -> ForeignWatch:
    watch = ForeignWatch(name, url.removeprefix("source:"))
    if url.startswith("source:"):
        watch.lost.append("`source:`, so the text is watched and not the markup")
    if _TEMPLATE.search(url):
        watch.refusal = "Its URL is a Jinja template."
    return watch


def _watch(stored: dict[str, Any], backup: dict[str, Any]) -> ForeignWatch:
    watch = _at(str(stored.get("url") or "").strip(), str(stored.get("title") or stored.get("page_title") or ""))
    if str(stored.get("method") or "GET").upper() != "GET":
        watch.refusal = "It is no GET request. That takes a wrapper with `post`."
    tags = [mapping(backup["tags"].get(uuid)) for uuid in _texts(stored.get("tags"))]
    settings = backup["settings"]
    application = mapping(settings.get("application"))
    watch.settings |= {
        "schedule": _interval(stored, mapping(settings.get("requests"))),
        "paused": bool(stored.get("paused")),
    }
    _read_fetching(watch, stored, settings)
    _read_targets(watch, stored, tags, application)
    processor = stored.get("processor") or "text_json_diff"
    if processor == "restock_diff":
        _read_restock(watch, stored, tags)
    else:
        _read_filters(watch, [stored, *tags], application)
        watch.lost += [f"the processor `{processor}`, so the text is watched"] * (processor != "text_json_diff")
    watch.lost += _lost_settings(stored, tags, application)
    return watch


def _texts(value: Any) -> list[str]:
    members = value if isinstance(value, list) else [value]
    return [member.strip() for member in members if isinstance(member, str) and member.strip()]


def _amount(value: Any) -> Decimal:
    """A number, which a form may have stored as text. Zero stands for none, as it does there."""
    return Decimal(str(value)) if re.fullmatch(r"\d{1,15}(?:\.\d+)?", str(value)) else Decimal(0)


def _interval(stored: dict[str, Any], requests: dict[str, Any]) -> str:
    def seconds_of(settings: dict[str, Any]) -> int:
        parts = mapping(settings.get("time_between_check")) or {"minutes": settings.get("minutes_between_check")}
        return int(sum(_amount(parts.get(unit)) * size for unit, size in _UNITS.items()))

    own = 0 if stored.get("time_between_check_use_default") else seconds_of(stored)
    seconds = own or seconds_of(requests) or DEFAULT_SECONDS
    return next(f"{seconds // size}{unit[0]}" for unit, size in _UNITS.items() if seconds % size == 0)


def _read_fetching(watch: ForeignWatch, stored: dict[str, Any], settings: dict[str, Any]) -> None:
    headers = mapping(settings.get("headers")) | mapping(stored.get("headers"))
    watch.set_pairs("headers", {name.title(): str(value) for name, value in headers.items()})
    backend = stored.get("fetch_backend") or "system"
    if backend == "system":
        backend = mapping(settings.get("application")).get("fetch_backend") or "html_requests"
    if backend != "html_requests":
        watch.set_option("render", True, "rendering")


def _read_targets(
    watch: ForeignWatch, stored: dict[str, Any], tags: list[dict[str, Any]], application: dict[str, Any]
) -> None:
    """The watch's own notification URLs, else those of its first tag that has some, else the general ones."""
    levels = [stored, *(tag for tag in tags if not tag.get("notification_muted")), application]
    urls = next(filter(None, (_texts(level.get("notification_urls")) for level in levels)), [])
    if urls and stored.get("notification_muted"):
        watch.lost.append("its notification URLs, as it is muted")
        return
    for url in urls:
        if _TEMPLATE.search(url):
            watch.lost.append(f"{target_label(url)}, which is a Jinja template")
        elif post := re.fullmatch(r"post(s?://.*)", url):
            watch.add_target(f"http{post[1]}")
            watch.lost.append(
                f"the body and headers of {target_label(url)}, which is now a webhook with Pagelog's JSON"
            )
        elif not url.startswith("#"):
            watch.add_target(url)


def _read_filters(watch: ForeignWatch, levels: list[dict[str, Any]], application: dict[str, Any]) -> None:
    filters = [text for level in levels for text in _texts(level.get("include_filters") or level.get("css_filter"))]
    unwanted = [text for level in levels for text in _texts(level.get("subtractive_selectors"))]
    unwanted += _texts(application.get("global_subtractive_selectors"))
    watch.lost += [f"the filter `{text}`" for text in filters if text.startswith(_JSON_FILTERS)]
    selectors = [_selector(text) for text in filters if not text.startswith(_JSON_FILTERS)]
    watch.watch_text(selectors, [_selector(text) for text in unwanted])


def _selector(text: str) -> Selector:
    bare = re.sub(r"^xpath1?:", "", text).strip()
    return Selector(bare, is_xpath=bare != text or text.startswith("/"))


def _read_restock(watch: ForeignWatch, stored: dict[str, Any], tags: list[dict[str, Any]]) -> None:
    level = next((tag for tag in tags if tag.get("overrides_watch")), stored)
    config = mapping(level.get("processor_config_restock_diff") or level.get("restock_settings"))
    if not config:  # the first releases had these on the watch itself
        stock = "all_changes" if stored.get("in_stock_only") is False else "in_stock_only"
        config = _DEFAULT_RESTOCK | {"in_stock_processing": stock} | stored
    rules = list(_STOCK_RULES.get(str(config.get("in_stock_processing")), ()))
    if config.get("follow_price_changes"):
        rules.append(_price_rule(config))
    if not rules:
        watch.lost.append("having neither stock nor price alerts, so it tells only when the product is gone")
    watch.is_product, watch.settings["rules"] = True, rules or ["gone"]
    watch.lost += [f"`{key}`" for key in ("include_filters", "subtractive_selectors") if _texts(stored.get(key))]


def _price_rule(config: dict[str, Any]) -> str:
    """A move of the price, by at least the threshold, to outside the limits."""
    low, high, percent = (_amount(config.get(f"price_change_{name}")) for name in ("min", "max", "threshold_percent"))
    by = f" {percent.normalize():f}%" if percent else ""
    moves = f"price drops{by} or price rises{by}"
    limits = [f"price {sign} {limit.normalize():f}" for sign, limit in (("<", low), (">", high)) if limit]
    return f"({moves}) and ({' or '.join(limits)})" if limits else moves


def _lost_settings(stored: dict[str, Any], tags: list[dict[str, Any]], application: dict[str, Any]) -> list[str]:
    lost = [key for key in _LOST_IF_SET if any(level.get(key) for level in (stored, *tags))]
    lost += [key for key in _LOST_IF_OFF if stored.get(key) is False]
    lost += ["global_ignore_text"] * bool(application.get("global_ignore_text"))
    lost += ["time_schedule_limit"] * bool(mapping(stored.get("time_schedule_limit")).get("enabled"))
    lost += ["tags"] * bool(tags or stored.get("tag"))
    # The forms store their empty rows too.
    for key, part, empty in (("browser_steps", "operation", ("Choose one", "Goto site")), ("conditions", "field", ())):
        rows = stored[key] if isinstance(stored.get(key), list) else []
        lost += [key] * any(mapping(row).get(part) not in (None, "", "None", *empty) for row in rows)
    return [f"`{key}`" for key in lost]
