"""Recognise an old price: one that is crossed out, or that a class or a label calls the former price."""

import re
from functools import lru_cache
from itertools import islice

from pagelog.page import Element, Page
from pagelog.page.selectors import is_identifier

STRUCK_TAGS = ("del", "s", "strike")
_STRUCK_STYLE = "[style*=line-through]"
_STRUCK = ", ".join([*STRUCK_TAGS, _STRUCK_STYLE])
_CLASS_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_OLD_CLASS = re.compile(
    r"\b(?:old|was|strike\w*|struck|crossed|compare|original|msrp|rrp|uvp|non sale|line ?through"
    r"|slashed|barre|tachado)\b"
    r"|\b(?:old|was|list|original|orig|compare(?:at)?|previous|prev|former|before|retail|market) ?price"
    r"|price ?(?:old|was|before|previous|del)\b|streichpreis|\b(?:precio|preco) (?:anterior|antes|antigo)"
)
_OLD_WORDS = (
    "was|were|rrp|msrp|mrp|m.r.p|srp|originally|previously|formerly|reg|orig|compare at|compare to"
    "|comp(?:.|arable) value(?: is)?|list"
    "|(?:list|regular|original|old|previous|retail|typical) ?price(?: was)?"
    "|uvp|statt|vorher|bisher|bisheriger preis|ursprünglich|(?:ursprünglicher|alter|normaler|regulärer) preis(?: war)?"
    "|avant|au lieu de|ancien prix|prix (?:initial|conseillé|habituel|de base|d.origine)(?: était)?"
    "|antes|pvpr?|precio (?:anterior|original|habitual|normal|recomendado)|preço (?:anterior|original|normal)"
    "|prima|anziché|invece di|prezzo (?:precedente|consigliato|di listino)|adviesprijs|normale prijs|før|førpris"
    "|ord. ?pris|tidigare|cena regularna|původně|было|старая цена|原价|原價|定価|通常価格|参考価格|정가|정상가"
)
_OLD_LABEL = re.compile(rf"(?<![a-z])(?:{_OLD_WORDS})[ :.*：]*$", re.IGNORECASE)
_LONE_CLASS = re.compile(r"\s*[a-z]*\.([\w-]+)\s*")
_RULE_LENGTH = 1000  # characters


def is_old_price(element: Element) -> bool:
    """Whether a price in this element is an old one, by its markup, that around it, or a label before it."""
    if element.closest(_STRUCK) is not None:
        return True
    text = element.text.strip()
    for node in (element, *element.ancestors):  # up to the first that holds more than this text
        if not isinstance(node, Element) or is_marked_old(node):
            return isinstance(node, Element)
        if node.text.strip() != text:
            return False
        before = next((sibling.text for sibling in node.previous_siblings if sibling.text.strip()), "")
        if ends_with_old_price_label(before) and _has_price_after(node):
            return True
    return False


def _has_price_after(element: Element) -> bool:
    """A "List price" that stands alone is the price."""
    return any(character.isdigit() for sibling in islice(element.next_siblings, 4) for character in sibling.text)


def is_marked_old(element: Element) -> bool:
    """Whether the element itself is crossed out, or has an old price's class."""
    return is_struck(element) or is_old_class(element.attr("class") or "")


def is_struck(element: Element) -> bool:
    """Whether the markup crosses the element out. Style sheets are not read."""
    if element.tag in STRUCK_TAGS or "line-through" in (element.attr("style") or ""):
        return True
    return any("strike" in name for name in element.attrs)


def old_price_parts(element: Element) -> list[Element]:
    """The elements inside this one that are marked as old."""
    return list(filter(is_marked_old, element.select("*")))


def old_price_selector(element: Element) -> str:
    """A selector for whatever marks this element as old."""
    if element.tag in STRUCK_TAGS:
        return element.tag
    classes = [
        f".{name}" for name in (element.attr("class") or "").split() if is_identifier(name) and is_old_class(name)
    ]
    attributes = [f"[{name}]" for name in element.attrs if is_identifier(name) and "strike" in name]
    return next(iter(classes + attributes), _STRUCK_STYLE)


@lru_cache(maxsize=4096)
def is_old_class(classes: str) -> bool:
    return any(_OLD_CLASS.search(class_words(name)) for name in classes.split())


@lru_cache(maxsize=8192)
def class_words(name: str) -> str:
    """A class name's words in lower case, whether dashes or capitals separate them."""
    return " ".join(_CLASS_WORDS.findall(name)).lower()


def struck_classes(page: Page) -> frozenset[str]:
    """The classes that the page's own style sheets cross out wherever they stand."""
    classes: set[str] = set()
    for sheet in (style.text for style in page.document.select("style")):
        end = -1
        while (end := sheet.find("line-through", end + 1)) >= 0:
            rule = sheet[max(0, end - _RULE_LENGTH) : end].rpartition("}")[2]
            selectors = rule.rpartition("{")[0].rpartition("*/")[2].split(",")
            classes.update(found[1] for found in map(_LONE_CLASS.fullmatch, selectors) if found)
    return frozenset(classes)


def ends_with_old_price_label(text: str) -> bool:
    """Whether a price that follows this text is labelled as an old one, as after "Was"."""
    return bool(_OLD_LABEL.search(text[-32:].rstrip()))
