"""urlwatch's `urls.yaml`: a YAML document for each job."""

import json
from collections.abc import Iterator

from pagelog.errors import UsageError
from pagelog.service.watch_files.importing.foreign_watch import ForeignWatch, Selector
from pagelog.service.watch_files.yaml_values import YamlValue

NOTE = (
    "urlwatch keeps its schedule in cron and its reporters in urlwatch.yaml, so neither was carried over. "
    "Set them with `pagelog watch edit NAME --every … --notify …`."
)
_LOCATIONS = ("url", "navigate", "command")
_SELECTING = {
    "css": lambda text: Selector(text),
    "xpath": lambda text: Selector(text, is_xpath=True),
    "element-by-id": lambda text: _by_attribute("id", text),
    "element-by-class": lambda text: _by_attribute("class", text),
    "element-by-style": lambda text: _by_attribute("style", text),
    "element-by-tag": lambda text: Selector(text),
}
# These only make text of a page or tidy it, which a text watch does anyway.
_NEEDLESS = ("html2text", "pdf2text", "strip", "striplines", "beautify", "format-json", "pretty-xml", "sha1sum")


def is_job(document: YamlValue) -> bool:
    return document.is_mapping and any(key in document.entries() for key in _LOCATIONS)


def read_job(document: YamlValue) -> ForeignWatch:
    watch = ForeignWatch("")
    try:
        _read(watch, {key: value for key, value in document.entries().items() if not value.is_empty})
    except UsageError as error:
        watch.refusal = str(error)
    if not watch.name and not watch.url:
        watch.name = f"the job in line {document.place.line}"
    return watch


def _read(watch: ForeignWatch, job: dict[str, YamlValue]) -> None:
    watch.name = job.pop("name").text() if "name" in job else ""
    if "command" in job:
        watch.refusal = "It is a shell job, and Pagelog runs no commands."
        return
    if not (location := job.get("url") or job.get("navigate")):
        watch.refusal = "It has no `url`."
        return
    watch.url = location.text()
    if "data" in job or ("method" in job and job["method"].text().upper() != "GET"):
        watch.refusal = "It is no GET request. That takes a wrapper with `post`."
        return
    _read_filters(watch, job.pop("filter", None))
    for key, value in job.items():
        _read_setting(watch, key, value)


def _read_setting(watch: ForeignWatch, key: str, value: YamlValue) -> None:
    match key:
        case "navigate":
            watch.set_option("render", True, "rendering")
        case "headers" | "cookies":
            watch.set_pairs(key, {name: each.text() for name, each in value.entries().items() if not each.is_empty})
        case "enabled":
            watch.settings["paused"] = not value.flag()
        case "ssl_no_verify":
            watch.set_option("verify_tls", not value.flag(), value.label)
        case "timeout":
            watch.set_option("timeout", value.number(), value.label)
        case "wait_for":
            watch.set_option("wait_for", value.text(), value.label)
        case "useragent":
            watch.set_option("user_agent", value.text(), value.label)
        case "http_proxy" | "https_proxy":
            if watch.url.lower().startswith(key.replace("_proxy", ":")):
                watch.set_option("proxy", value.text(), value.label)
        case "url" | "kind" | "method":
            pass
        case _:
            watch.lost.append(value.label)


def _read_filters(watch: ForeignWatch, chain: YamlValue | None) -> None:
    """The first filter that selects gives the selector. A later one works on its output, which no selector says."""
    selectors: list[Selector] = []
    unwanted: list[Selector] = []
    for kind, argument, options in _filters(chain) if chain else ():
        if kind in _SELECTING and argument and not selectors:
            selectors.append(_SELECTING[kind](argument))
            if "exclude" in options:
                unwanted.append(_SELECTING[kind](options.pop("exclude").text()))
            watch.lost += [f"`{name}` of the filter `{kind}`" for name in options if name != "method"]
        elif kind not in _NEEDLESS:
            watch.lost.append(f"the filter `{kind}`")
    watch.watch_text(selectors, unwanted)


def _by_attribute(name: str, value: str) -> Selector:
    return Selector(f"[{name}={json.dumps(value, ensure_ascii=False)}]")


def _filters(chain: YamlValue) -> Iterator[tuple[str, str, dict[str, YamlValue]]]:
    """Each filter's kind, its main argument and its other options. The old form is one text: `css:main,html2text`."""
    if not chain.is_list and not chain.is_mapping:
        for kind, _, argument in (part.partition(":") for part in chain.text().split(",")):
            yield kind.strip(), argument.strip(), {}
        return
    for member in chain.members():
        if not member.is_mapping:
            yield member.text(), "", {}
            continue
        for kind, value in member.entries().items():
            options = value.entries() if value.is_mapping else {}
            main = options.pop("selector", None) or options.pop("path", None) or value
            yield kind, main.text() if kind in _SELECTING else "", options
