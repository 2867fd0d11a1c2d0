"""Another tool's watch, as far as it can be carried over."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from pagelog.elog.printer import quote
from pagelog.errors import PagelogError
from pagelog.learning.discovery import text_wrapper
from pagelog.page.selectors import css_mistake, xpath_mistake
from pagelog.service.alerts.targets import MOST_TARGETS, parse_target
from pagelog.service.runs.limits import check_options


@dataclass(frozen=True, slots=True)
class Selector:
    text: str
    is_xpath: bool = False

    @property
    def mistake(self) -> str | None:
        return xpath_mistake(self.text) if self.is_xpath else css_mistake(self.text)


@dataclass(slots=True)
class ForeignWatch:
    name: str
    url: str = field(default="", repr=False)
    settings: dict[str, Any] = field(default_factory=dict, repr=False)  # for `editing.add`, and `paused`
    is_product: bool = False
    lost: list[str] = field(default_factory=list)  # what is not carried over
    refusal: str = ""  # why it is not imported at all

    def watch_text(self, selectors: Sequence[Selector] = (), unwanted: Sequence[Selector] = ()) -> None:
        """Watch the text of these parts of the page, or else its main text, less the unwanted parts."""
        usable = self._usable(selectors)
        alike = [selector for selector in usable if selector.is_xpath == usable[0].is_xpath]
        self.lost += [f"the selector `{s.text}`, as CSS and XPath cannot be mixed" for s in usable if s not in alike]
        if selectors and not usable:
            self.lost[-1] += ", so the main text is watched"
        if alike and alike[0].is_xpath:
            union = " | ".join(selector.text for selector in alike)
            joined = union if union.startswith(("/", "(")) else f"({union})"  # or it might be taken for CSS
        else:
            joined = ", ".join(selector.text for selector in alike)
        removals = [f"@remove {'xpath' if s.is_xpath else 'css'}({quote(s.text)})\n" for s in self._usable(unwanted)]
        self.settings["wrapper"] = text_wrapper(joined or None).source + "".join(removals)

    def set_option(self, name: str, value: object, label: str) -> None:
        try:
            check_options({name: value}, trusted=True)
        except PagelogError:
            self.lost.append(f"{label}, whose value cannot be used")
        else:
            self.settings.setdefault("options", {})[name] = value

    def set_pairs(self, option: str, pairs: Mapping[str, str]) -> None:
        """Set the headers or the cookies. The fetcher names the encodings that it can decode by itself."""
        for name, value in pairs.items():
            if name.lower() != "accept-encoding":
                earlier = self.settings.get("options", {}).get(option, [])
                self.set_option(option, [*earlier, [name, value]], f"`{name}` in {option}")

    def add_target(self, url: str) -> None:
        targets = self.settings.setdefault("targets", [])
        try:
            parse_target(url, trusted=True)
        except PagelogError:
            self.lost.append(f"{target_label(url)}, which Pagelog cannot send to")
        else:
            if len(targets) == MOST_TARGETS:
                self.lost.append(f"{target_label(url)}, as a watch has {MOST_TARGETS} targets at most")
            elif url not in targets:
                targets.append(url)

    def _usable(self, selectors: Sequence[Selector]) -> list[Selector]:
        self.lost += [f"the selector `{s.text}`, which Pagelog cannot read" for s in selectors if s.mistake]
        return list(dict.fromkeys(selector for selector in selectors if not selector.mistake))


def target_label(url: str) -> str:
    scheme, slashes, _ = url.partition("://")
    return f"the notification URL {scheme}://…" if slashes and scheme.isalnum() else "a notification URL"
