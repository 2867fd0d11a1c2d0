"""Whether a shopper sees an element, as far as its markup and the page's own style elements tell."""

from __future__ import annotations

import re
from functools import lru_cache

from pagelog.page import Element, Node
from pagelog.page.selectors import css_mistake
from pagelog.page.text import is_hidden
from pagelog.roles.scope import ProductScope

_HIDING_CLASS = re.compile(
    r"(?:^|\s)(?:(?:is|js|u|tw|ng|w|[a-z]{1,3}ok|a|uk)-)?(?:hidden|hide|invisible|d-none|display-none)(?:\s|$)|--hidden\b"
)
_SHOWING_CLASS = re.compile(r"\b(?:sm|md|lg|xl)[:-](?:tw-)?(?:block|flex|inline|grid|table)")
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden|opacity\s*:\s*0\s*(?:[;!]|$)")
_SHOWING_STYLE = re.compile(r"display\s*:\s*(?!none)\w|visibility\s*:\s*visible|opacity\s*:\s*1")
_CLOSED = "dialog:not([open]), noscript, .modal:not(.show, .in, .open), [role=dialog], [role=tooltip]"
_RULE_END = re.compile(r"((?![\w-])[^\s,{}>+~]{0,200})\s*(?:,[^{}]{0,2000})?\{([^{}]{0,2000})\}")
_BLOCK = re.compile(r"[^{}]*+\{(?:[^{}]*+\{[^{}]*+\})*+[^{}]*+\}")
_STYLED_LEVELS = 4  # the element and its nearest ancestors are looked up in the style sheets
_RULES_OF_A_CLASS = 40


class Display:
    """Answers for one page, and remembers each answer."""

    def __init__(self, whole: ProductScope) -> None:
        self._document = whole.page.document
        self._removed = whole.removed
        self._css: str | None = None
        self._rules: dict[str, list[tuple[tuple[bool, int, int], str, bool]]] = {}

    def hides(self, element: Element, within: Node | None = None) -> bool:
        """Whether the element or an ancestor is hidden. Ancestors from `within` up do not count."""
        for level, node in enumerate((element, *element.ancestors)):
            if node == within or not isinstance(node, Element) or node.tag == "body":
                break
            if node in self._removed or is_hidden(node) or _has_hiding_class(node.attr("class") or ""):
                return True
            if _HIDING_STYLE.search(node.attr("style") or "") or node.matches(_CLOSED):
                return True
            if level < _STYLED_LEVELS and self._is_hidden_by_rule(node):
                return True
        return False

    def _is_hidden_by_rule(self, element: Element) -> bool:
        rules = [rule for name in (element.attr("class") or "").split() for rule in self._rules_of(name)]
        return next((hides for _, selector, hides in sorted(rules, reverse=True) if element.matches(selector)), False)

    def _rules_of(self, name: str) -> list[tuple[tuple[bool, int, int], str, bool]]:
        """The rules that show or hide a class on every screen, each with its precedence."""
        if self._css is None:
            self._css = "".join(style.text for style in self._document.select("style:not([media*=print], noscript *)"))
        if name not in self._rules:
            css, at, rules = self._css, -1, []
            for _ in range(_RULES_OF_A_CLASS):
                if (at := css.find(f".{name}", at + 1)) < 0:
                    break
                if not (rule := _RULE_END.match(css, at + len(name) + 1)):
                    continue
                hides = bool(_HIDING_STYLE.search(rule[2]))
                if (hides or _SHOWING_STYLE.search(rule[2])) and (not hides or _is_unconditional(css, at)):
                    start = max(css.rfind(mark, max(0, at - 500), at) for mark in "{},/") + 1
                    selector = css[start : rule.end(1)].strip()
                    if css_mistake(selector) is None:
                        weight = 100 * selector.count("#") + sum(map(selector.count, ".["))
                        rules.append((("!important" in rule[2], weight, at), selector, hides))
            self._rules[name] = rules
        return self._rules[name]


def display_of(scope: ProductScope) -> Display:
    return scope.whole.once(Display)


@lru_cache(maxsize=8192)
def _has_hiding_class(classes: str) -> bool:
    return bool(_HIDING_CLASS.search(classes)) and not _SHOWING_CLASS.search(classes)


def _is_unconditional(css: str, at: int) -> bool:
    """Whether a rule stands outside every `@media` block."""
    start = css.rfind("@media", 0, at)
    if start < 0:
        return True
    closed = _BLOCK.match(css, start)
    return closed is not None and closed.end() <= at
