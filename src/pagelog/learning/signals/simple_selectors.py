"""An element's simple selectors, such as `.price`, each costed by the risk that the site's next release changes it."""

import re
from functools import lru_cache
from typing import NamedTuple

from pagelog.page import Element
from pagelog.page.selectors import is_identifier
from pagelog.page.tree import tag_selector

Costed = tuple[float, str]  # a selector or regex after its cost

# A cost is the risk that a name changes or means something else. Positions are costed in selector_candidates.py.
TAG_COST = 0.2
DECLARED_COST = 0.4  # microdata, or a name for tests
CONTENT_CLASS_COST = 0.5
SPECIFIC_NAME_COST = 0.6  # an id, or a class such as product
NAME_COST = 0.7  # any other class, or a role
STEM_COST = 0.95  # the stable start of a numbered id or a hashed class
CRYPTIC_COST = 1.0
VARIANT_COST = 1.25  # a numbered class, a modifier such as card--wide, or a bare attribute
APPEARANCE_COST = 1.9  # a name for how the element looks, or a file's type
TIE_COST = 0.02  # it prefers an element's first class, and the nearer of two ancestors
SPELLING_COST = 0.05  # it prefers the plainer of two spellings
SELECTORS_TRIED = 4

GENERIC_TAGS = frozenset({"div", "span"})

_NAMING_ATTRIBUTES = {
    **dict.fromkeys(("itemprop", "itemtype", "property"), DECLARED_COST),
    **dict.fromkeys(("role", "rel", "name", "slot", "headers", "typeof", "data-label", "data-th"), NAME_COST),
}
_TEST_ID = re.compile(r"data-(.*test.*|qa.*|cy|e2e|hook|automation.*|component.*|role|type|field|.*-id)")
_FRAMEWORK_ATTRIBUTE = re.compile(r"data-(v-|react|ng-|src|lazy|original|toggle|bs-|aos|astro|ved|ga|gtm|track)")
_PLAIN_RELS = re.compile(r".*\b(nofollow|noopener|noreferrer|external|presentation|none)\b.*")
_CONTENT = re.compile(
    r"title|name|head(line|ing)|price|date|time|author|desc|summary|snippet|excerpt|abstract|rating"
    r"|ingredient|instruction|caption|location|company",
    re.I,
)
_RECORD = re.compile(r"result|product|item|card|post|entry|article|story|listing|comment|review", re.I)
_LAYOUT = re.compile(
    r"""(?:[a-z]{1,3}-)?-?(?:
      clear(?:fix|both)?|cf|fl|fr|(?:pull|float|align|justify|overflow|position|display)(?:-.*)?
    | (?:col|cols|span|grid|offset|order|push|gap|space|small|medium|large|column)(?:-[a-z]{1,6})*-?\d.*
    | col(?:-(?:xs|sm|md|lg|xl|auto))*|(?:flex|inline|d|bg|border|rounded|shadow|leading|tracking|object)-.*
    | [mp][trblxyse]?-?(?:(?:xs|sm|md|lg|xl)-)?(?:\d.*|auto|px)
    | (?:items|self|place|content)-(?:start|end|center|between|stretch|baseline)
    | (?:min-|max-)?[wh]-(?:\d.*|full|auto|screen|fit|[a-z]{2})
    | (?:top|left|right|bottom|inset|z|opacity|duration|line-clamp)-\d.*|(?:spacing|margin|padding|cursor|aspect)-.*
    | text-(?:left|right|center|justify|nowrap|truncate|\d?x[sl]|sm|md|lg|base|\w+-\d+)|transition.*|whitespace-.*
    | flex|grid|block|inline|relative|absolute|fixed|sticky|truncate|rounded|shadow|border|container-fluid
    | img-(?:fluid|responsive)|ng-.*|notranslate|wow|animated?
    )|.*[:\[\]/@!%.].*""",
    re.X | re.I,
)
_STATE = re.compile(
    r"""(?:.*[-_])?(?:active|selected|current|first|last|odd|even|alt|hover|focus|visited|open|closed|visible|loaded
      |loading|lazy\w*|disabled|enabled|(?:on[-_]?)?sale|reduced|discounted|sold[-_]?out|(?:in|out[-_]?of)[-_]?stock
      |(?:un)?available|purchasable|onbackorder)(?:[-_]?(?:row|child|item))?
    | product-type-.*|(?:is|has|no|not|with|category|tag|status|format)-.*""",
    re.X | re.I,
)
_APPEARANCE = re.compile(
    r"""(?:.*[-_])?(?:bold|italic|small(?:er)?|medium|large|big|tiny|mini|normal|light|dark|muted|left|right|center(?:ed)?
      |red|green|blue|gr[ae]y|black|white|orange|uppercase|underline|nowrap|hidden|hide|show|wide|full|xs|sm|md|lg|xl)
      |(?:.*-)?(?:font|size|colou?r|fs|fw)-.*|row|columns?|container|wrap(?:per)?|inner|outer|group""",
    re.X | re.I,
)
_GENERATOR = re.compile(r"(css|sc|jsx|jss|svelte|emotion|astro|tw|styled|ember|yui|ext-gen)[-_\d].*|_\w+", re.I)
_HASHED = re.compile(r"([A-Za-z][A-Za-z_-]{3,}?(?:___?|--|-sc-))([\w-]{5,10})")
_NUMBERED = re.compile(r"([A-Za-z][A-Za-z_-]{3,}?)[-_]?\d.*")


class SimpleSelector(NamedTuple):
    cost: float
    text: str  # such as .price or [itemprop=name]


def simple_selectors(element: Element) -> list[SimpleSelector]:
    """The selectors for the element's id, classes and attributes, best first."""
    found = list(_class_selectors(element.attr("class") or ""))
    for name in element.attrs:
        if name != "class" and (selector := _attribute_selector(name, element.attr(name) or "")):
            found.append(selector)
    return sorted(found)


def compound_selectors(element: Element) -> list[Costed]:
    """Selectors that name the element by itself: first its tag, then its best simple selectors with and without it."""
    tag = tag_selector(element)
    found = [(TAG_COST, tag)]
    for cost, text in simple_selectors(element)[:SELECTORS_TRIED]:
        if tag in GENERIC_TAGS or text[0] == "#":
            found += [(cost, text), (cost + SPELLING_COST, tag + text)][: 1 if text[0] == "#" else 2]
        else:
            found += [(cost, tag + text), (cost + SPELLING_COST, text)]
    return found


def naming_cost(*elements: Element) -> float:
    """How poorly the markup names records such as these: the cost of the best simple selector that they share."""
    shared = set.intersection(*(set(simple_selectors(element)) for element in elements))
    by_tag = CONTENT_CLASS_COST if elements[0].tag in ("article", "tr") else APPEARANCE_COST
    return min([by_tag, *(cost for cost, text in shared if text[0] != "#")])


def meaningful_classes(element: Element) -> list[str]:
    """The classes that say what the element is, best first."""
    found = sorted(_class_selectors(element.attr("class") or ""))
    return [text[1:] for cost, text in found if text[0] == "." and cost < APPEARANCE_COST]


def attribute_test(name: str, operator: str, value: str) -> str:
    if not is_identifier(value):
        value = "'" + re.sub(r"(['\\])", r"\\\1", value) + "'"
    return f"[{name}{operator}{value}]"


@lru_cache(maxsize=4096)
def is_generated(name: str) -> bool:
    """Whether a program made the name up: a hash, or the number of one item."""
    return bool(_GENERATOR.fullmatch(name)) or any(map(_is_random, re.split(r"[-_\W]+", name)))


def _is_random(word: str) -> bool:
    if re.search(r"\d{3}|\d[A-Za-z]+\d", word) or (len(word) > 4 and re.search(r"\d[a-z]|^\d", word)):
        return True
    humps = re.findall(r"[A-Z]+[a-z]*|[a-z]+", word)
    stubs = sum(len(hump) < 3 or not re.search("[aeiouy]", hump) or hump[:2].isupper() for hump in humps)
    is_jumbled = len(word) < 8 and re.match(r"[a-z][A-Z]|[A-Z]{2}[a-z]{2}", word) is not None
    return is_jumbled or (len(word) > 4 and stubs > 1 and stubs * 3 >= len(humps) * 2)


@lru_cache(maxsize=4096)
def _class_selectors(classes: str) -> tuple[SimpleSelector, ...]:
    found = filter(None, map(_class_selector, dict.fromkeys(classes.split())))
    return tuple(SimpleSelector(cost + TIE_COST * place, text) for place, (cost, text) in enumerate(found))


@lru_cache(maxsize=4096)
def _class_selector(name: str) -> SimpleSelector | None:
    if _LAYOUT.fullmatch(name) or _STATE.fullmatch(name):
        return None
    hashed = _HASHED.fullmatch(name)
    if hashed and not is_generated(hashed[1]) and (is_generated(hashed[2]) or re.search(r"\d.|.[A-Z]{2}", hashed[2])):
        return SimpleSelector(STEM_COST, attribute_test("class", "*=", hashed[1]))
    if is_generated(name) or not is_identifier(name) or name.endswith("-"):
        return None
    return SimpleSelector(_class_cost(name), "." + name)


def _class_cost(name: str) -> float:
    if _APPEARANCE.fullmatch(name):
        return APPEARANCE_COST
    if "--" in name or re.search(r"\d", name):
        return VARIANT_COST
    if len(name) < 3 or name.startswith("js-"):
        return CRYPTIC_COST
    return CONTENT_CLASS_COST if _CONTENT.search(name) else SPECIFIC_NAME_COST if _RECORD.search(name) else NAME_COST


@lru_cache(maxsize=4096)
def _attribute_selector(name: str, value: str) -> SimpleSelector | None:
    if name == "id":
        return _id_selector(value)
    if name == "href":
        return _link_selector(value)
    if name == "colspan":
        return SimpleSelector(VARIANT_COST, "[colspan]") if value.strip() != "1" else None
    if name not in _NAMING_ATTRIBUTES and not name.startswith("data-"):
        return None
    is_name = 1 < len(value) < 50 and value.isprintable() and not re.search(r"\d", value) and not is_generated(value)
    if name in _NAMING_ATTRIBUTES:
        fits = is_name and not _PLAIN_RELS.fullmatch(value)
        return SimpleSelector(_NAMING_ATTRIBUTES[name], attribute_test(name, "=", value)) if fits else None
    if not is_identifier(name) or _FRAMEWORK_ATTRIBUTE.match(name) or is_generated(name):
        return None
    if is_name and _TEST_ID.fullmatch(name) and is_identifier(value) and value not in ("true", "false"):
        return SimpleSelector(
            DECLARED_COST if re.search("test|qa", name) else NAME_COST, attribute_test(name, "=", value)
        )
    return SimpleSelector(VARIANT_COST, f"[{name}]")


def _link_selector(href: str) -> SimpleSelector | None:
    """A selector for the kind of thing that a link leads to."""
    if scheme := re.match(r"(mailto|tel):", href):
        return SimpleSelector(NAME_COST, attribute_test("href", "^=", scheme[0]))
    suffix = re.search(r"\.(pdf|docx?|xlsx?|csv|zip|mp[34])$", href)
    return SimpleSelector(APPEARANCE_COST, attribute_test("href", "$=", suffix[0])) if suffix else None


def _id_selector(value: str) -> SimpleSelector | None:
    if is_identifier(value) and not is_generated(value) and not re.search(r"\d", value):
        return SimpleSelector(SPECIFIC_NAME_COST, "#" + value)
    if (named := re.fullmatch(r".*\d.*?([-_][A-Za-z]{4,})", value)) and not is_generated(named[1][1:]):
        return SimpleSelector(STEM_COST, attribute_test("id", "$=", named[1]))
    if (numbered := _NUMBERED.fullmatch(value)) and not is_generated(numbered[1] + "-"):
        return SimpleSelector(STEM_COST + TIE_COST, attribute_test("id", "^=", numbered[1]))
    return None
